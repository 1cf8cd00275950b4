"""The rig as versioned JSON."""

from typing import Annotated, Literal

import msgspec
import numpy as np

from hand_puppet_nodes.errors import PuppetError, listing
from hand_puppet_nodes.geometry.quaternions import (
    IDENTITY,
    Quat,
    inverse,
    multiply,
    normalised,
    quat,
    rotate,
)
from hand_puppet_nodes.geometry.vectors import ZERO, Vec, add, sub
from hand_puppet_nodes.rig.collision_shapes import CollisionShapes
from hand_puppet_nodes.rig.creature import CREATURE_ROLES
from hand_puppet_nodes.rig.humanoid import require_humanoid
from hand_puppet_nodes.rig.rig import MeshSource, Rig
from hand_puppet_nodes.rig.roles import ROLES
from hand_puppet_nodes.rig.skeleton import MOST_JOINTS, Skeleton

_LARGEST = 1e9  # as in a stored pose


class Joint(msgspec.Struct):
    name: str
    parent: int  # -1 for a root
    role: str | None
    translation: Vec  # at rest, in the parent's frame
    rotation: Quat


class Description(msgspec.Struct):
    """A rig as it is published and stored."""

    version: Literal[1]
    id: Annotated[int, msgspec.Meta(ge=0, lt=2**32)]
    name: str
    mesh: MeshSource
    shapes: CollisionShapes = msgspec.field(name="bulk")
    joints: Annotated[list[Joint], msgspec.Meta(min_length=1, max_length=MOST_JOINTS)]
    problem: str = ""  # why it is not a humanoid


def describe(rig: Rig) -> Description:
    skeleton, roles = rig.skeleton, {joint: role for role, joint in rig.roles.items()}
    joints = []
    for joint, parent in enumerate(skeleton.parents.tolist()):
        origin = skeleton.position(parent) if parent >= 0 else ZERO
        undo = inverse(quat(skeleton.rotations[parent])) if parent >= 0 else IDENTITY
        translation = rotate(undo, sub(skeleton.position(joint), origin))
        rotation = multiply(undo, quat(skeleton.rotations[joint]))
        joints.append(Joint(skeleton.names[joint], parent, roles.get(joint), translation, rotation))
    return Description(1, rig.id, rig.name, rig.mesh, rig.collision_shapes, joints, rig.problem)


def rig_of(description: Description) -> Rig:
    """The rig that a description gives. Raises PuppetError if that is inconsistent."""
    _require_sound(description)
    positions: list[Vec] = []
    rotations: list[Quat] = []
    for index, joint in enumerate(description.joints):
        if not -1 <= joint.parent < index:
            raise PuppetError(f"joint {index} comes before its parent")
        origin = positions[joint.parent] if joint.parent >= 0 else ZERO
        above = rotations[joint.parent] if joint.parent >= 0 else IDENTITY
        positions.append(add(origin, rotate(above, joint.translation)))
        rotations.append(multiply(above, normalised(joint.rotation)))
    skeleton = Skeleton(
        tuple(joint.name for joint in description.joints),
        np.array([joint.parent for joint in description.joints]),
        np.array(positions),
        np.array(rotations),
    )
    roles = {joint.role: index for index, joint in enumerate(description.joints) if joint.role}
    if not description.problem:
        require_humanoid(skeleton, roles)
    elif "hips" not in roles or not roles.keys() <= {*CREATURE_ROLES}:
        raise PuppetError("a rig that is no humanoid has hips, and may have a head and a jaw")
    shapes, mesh = description.shapes, description.mesh
    return Rig(description.id, description.name, skeleton, roles, shapes, mesh, description.problem)


def _require_sound(description: Description) -> None:
    joints, shapes, mesh = description.joints, description.shapes, description.mesh
    if not all(0 <= joint < len(joints) for joint, _ in shapes.hull):
        raise PuppetError("a point of the hull has no joint")
    if unknown := {joint.role for joint in joints} - {None, *ROLES, *CREATURE_ROLES}:
        raise PuppetError(f"there is no role {listing(unknown)}")
    if len(mesh.nodes) not in (0, len(joints)) or "\0" in mesh.path:
        raise PuppetError("its mesh needs a file, and a node for each joint")
    for one in mesh.followers:
        is_limb = 0 <= one.joint < len(joints) and -1 <= one.end < len(joints)
        is_limb &= one.pivot in (-1, one.joint, one.end)
        if not is_limb or one.node < 0 or max(abs(one.own), abs(one.onward)) > 1:
            raise PuppetError("a follower needs a node, a joint and shares of at most 1")
    if face := mesh.face:
        roles = {joint.role for joint in joints}
        if not all(gains.keys() <= face.shapes.keys() for gains in face.links.values()):
            raise PuppetError("a channel of its face works a shape that it lacks")
        if face.eye_turn and not {"leftEye", "rightEye"} <= roles:
            raise PuppetError("its face turns eyes that it lacks")
    boxes = (shapes.trunk, shapes.head, shapes.left_foot)
    rows = [
        *((*joint.translation, *joint.rotation) for joint in joints),
        *((*box.centre, *box.half, shapes.arm_radius, *shapes.heel) for box in boxes),
        *(point for _, point in shapes.hull),
    ]
    if max(abs(number) for row in rows for number in row) > _LARGEST:
        raise PuppetError("a number is far too large")
