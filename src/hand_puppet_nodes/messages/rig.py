"""The rig as versioned JSON."""

from typing import Annotated, Literal

import msgspec
import numpy as np

from hand_puppet_nodes.errors import PuppetError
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
from hand_puppet_nodes.rig.bulk import Bulk
from hand_puppet_nodes.rig.creature import CREATURE_ROLES
from hand_puppet_nodes.rig.humanoid import require_humanoid
from hand_puppet_nodes.rig.rig import MeshSource, Rig
from hand_puppet_nodes.rig.skeleton import MOST_JOINTS, Skeleton


class Joint(msgspec.Struct):
    name: str
    parent: int  # -1 for a root
    role: str | None
    translation: Vec  # at rest, in the parent's frame
    rotation: Quat


class Description(msgspec.Struct):
    version: Literal[1]
    id: Annotated[int, msgspec.Meta(ge=0, lt=2**32)]
    name: str
    mesh: MeshSource
    bulk: Bulk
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
    return Description(1, rig.id, rig.name, rig.mesh, rig.bulk, joints, rig.problem)


def rig_of(description: Description) -> Rig:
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
    bulk, mesh = description.bulk, description.mesh
    if not all(0 <= joint < len(positions) for joint, _ in bulk.hull):
        raise PuppetError("a point of the hull has no joint")
    return Rig(description.id, description.name, skeleton, roles, bulk, mesh, description.problem)
