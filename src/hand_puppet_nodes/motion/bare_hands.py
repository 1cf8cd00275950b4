"""Exporting captured hands with no body, on a skeleton of the performer's own size."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from hand_puppet_nodes.geometry.compiled import Floats
from hand_puppet_nodes.geometry.quaternions import IDENTITY, Quat, inverse, multiply
from hand_puppet_nodes.geometry.rotations import Rotation, unroll
from hand_puppet_nodes.geometry.vectors import FORWARD, vec
from hand_puppet_nodes.ik.finger_angles import angles_to, bent, seat
from hand_puppet_nodes.motion.finger_track import FingerTrack
from hand_puppet_nodes.motion.motion import (
    END_SITE,
    JOINT,
    ROTATION,
    TRANSLATION,
    UNMOVED,
    Motion,
    between_keys,
    require_room,
)
from hand_puppet_nodes.performance.hands.frame import PALM, TIPS, WRIST
from hand_puppet_nodes.performance.hands.model import local_joints
from hand_puppet_nodes.performance.hands.shape import in_palm_frame, shape_of
from hand_puppet_nodes.rig.roles import FINGER_BONES

_APART = 0.05  # metres from the origin to each wrist, at rest
_REST_ANGLES = np.radians([(-18, 22), (0, 6), (0, 0), (0, -6), (0, -14)])  # a flat, open hand


class _Node(NamedTuple):
    name: str
    parent: str
    offset: Floats  # at rest, in the world's axes
    rotations: Rotation | None  # for each frame of its track; None for a fingertip
    places: Floats | None = None  # for each frame, for a wrist only


def bare_hands(tracks: list[FingerTrack], times: Floats, space: Floats) -> Motion:
    """The hands' motion, with a T-pose at rest. A hidden hand glides to where it is next seen."""
    nodes = [(track, node) for track in tracks for node in _nodes(track)]
    require_room(len(times), len(nodes))
    names, axes = [node.name for _, node in nodes], space[:3, :3]
    rest = np.tile(UNMOVED, (len(nodes), 1))
    rest[:, TRANSLATION] = np.array([node.offset for _, node in nodes]) @ axes
    poses = np.tile(rest.astype(np.float32), (len(times), 1, 1))
    for index, (track, node) in enumerate(nodes):
        if node.rotations is not None:
            rotations = node.rotations.as_quat()
            rotations[:, :3] = rotations[:, :3] @ axes
            poses[:, index, ROTATION] = between_keys(track.times, rotations, times)
        if node.places is not None:
            poses[:, index, TRANSLATION] = between_keys(track.times, node.places @ axes, times)
    unroll(poses[..., ROTATION])
    parents = np.array([names.index(node.parent) if node.parent else -1 for _, node in nodes])
    kinds = np.array([END_SITE if node.rotations is None else JOINT for _, node in nodes])
    return Motion(tuple(names), parents, kinds, space, rest, times, poses)


def _nodes(track: FingerTrack) -> Iterator[_Node]:
    flip = -1.0 if track.side == "left" else 1.0
    mirror, palm = np.array([1, flip, 1]), Rotation.from_euler("z", -flip * np.pi / 2)
    local = np.array([in_palm_frame(hand) for hand in track.hands])
    usual = local_joints(np.zeros(5))
    places = np.array([_typical(local[:, joint], usual[joint]) for joint in range(len(usual))])

    rotations = Rotation.from_quat([hand.rotation for hand in track.hands])
    palms = np.array([hand.joints[PALM] for hand in track.hands])
    wrists, hand = palms + rotations.apply(places[WRIST] * mirror), track.side + "Hand"
    yield _Node(hand, "", np.array([0, -flip * _APART, 0]), rotations * palm.inv(), wrists)

    shapes = np.array([shape_of(one) for one in track.hands])
    for finger, (name, bones) in enumerate(FINGER_BONES.items()):
        span = slice(TIPS[finger] - 3, TIPS[finger] + 1)
        steps, usual_steps = np.diff(local[:, span], axis=1), np.diff(usual[span], axis=0)
        rest = bent(seat(finger), *_REST_ANGLES[finger])
        parent, offset = hand, places[span.start] - places[WRIST]
        own = _own_rotations(finger, steps, shapes[:, finger], inverse(rest)) * (flip, 1, flip, 1)
        for bone, role in enumerate(track.side + name + bone for bone in bones):
            rotation = palm * Rotation.from_quat(own[:, bone]) * palm.inv()
            yield _Node(role, parent, palm.apply(offset * mirror), rotation)
            bone_length = _typical(
                *(np.linalg.norm(s[..., bone, :], axis=-1) for s in (steps, usual_steps))
            )
            parent, offset = role, bone_length * Rotation.from_quat(rest).apply(FORWARD)
        yield _Node(f"{track.side}{name}Tip", parent, palm.apply(offset * mirror), None)


def _typical(values: Floats, usual: Floats) -> Floats:
    known = values[np.isfinite(values.reshape(len(values), -1)).all(axis=1)]
    return np.median(known, axis=0) if len(known) else usual


def _own_rotations(finger: int, steps: Floats, shapes: Floats, from_rest: Quat) -> Floats:
    """(frames, 3, 4): a finger's local rotations, as captured or else from `shapes`."""
    rotations, whole = np.empty((len(steps), 3, 4)), np.isfinite(steps.sum(axis=(1, 2)))
    for index, (bones, guesses) in enumerate(zip(steps, shapes.tolist(), strict=True)):
        frame, above = seat(finger), IDENTITY
        for bone in range(3):
            angles = guesses[2 * bone : 2 * bone + 2]
            frame = bent(frame, *(angles_to(frame, vec(bones[bone])) if whole[index] else angles))
            rotation = multiply(frame, from_rest)
            rotations[index, bone], above = multiply(inverse(above), rotation), rotation
    return rotations
