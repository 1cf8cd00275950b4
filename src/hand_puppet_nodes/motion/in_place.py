"""A motion without its travel, for an engine that moves the character itself."""

import numpy as np

from hand_puppet_nodes.geometry.compiled import Floats
from hand_puppet_nodes.geometry.rotations import Rotation
from hand_puppet_nodes.geometry.signals import smoothed
from hand_puppet_nodes.geometry.vectors import LEFT
from hand_puppet_nodes.motion.clip import RigClip
from hand_puppet_nodes.rig.rig import Rig

_RATE = 60
_STEP = 0.35  # seconds; what comes and goes within a step or two is not travel


def without_travel(rig: Rig, clip: RigClip) -> RigClip:
    """The clip at the origin and facing +x throughout, with its sway, bob and twist kept.

    Travel is the path of the feet, so a character that stands and bows is left as it is.
    """
    skeleton, hips = rig.skeleton, rig.roles["hips"]
    guides = list(rig.pair("Foot")) if rig.is_humanoid else [hips]
    left = sum(_rotation(rig, clip, skeleton.lineage(joint)).apply(LEFT) for joint in guides)
    headings = steadied(np.unwrap(np.arctan2(*(np.asarray(left)[:, :2] * (-1, 1)).T)), clip.times)
    middles = clip.joints[:, guides, :3].mean(axis=1)
    path = np.column_stack([steadied(axis, clip.times) for axis in middles.T]) * (1, 1, 0)

    back, joints = Rotation.from_rotvec(np.outer(-headings, (0, 0, 1))), clip.joints.copy()
    home = np.zeros(3) if rig.is_humanoid else skeleton.positions[hips] * (1, 1, 0)
    body, parent = skeleton.subtree(hips), skeleton.parents[hips]
    away = joints[:, body, :3] - path[:, None]
    joints[:, body, :3] = away @ back.as_matrix().transpose(0, 2, 1) + home
    above = Rotation.from_quat(skeleton.rotations[parent]) if parent >= 0 else Rotation.identity()
    own = Rotation.from_quat(joints[:, hips, 3:])
    joints[:, hips, 3:] = (above.inv() * back * above * own).as_quat()
    return RigClip(clip.times, joints, clip.face)


def _rotation(rig: Rig, clip: RigClip, lineage: list[int]) -> Rotation:
    """The world rotation from rest of the lineage's last joint, on every frame."""
    rotation = Rotation.from_quat(rig.skeleton.rotations[lineage[-1]]).inv()
    for joint in reversed(lineage):
        rotation = Rotation.from_quat(clip.joints[:, joint, 3:]) * rotation
    return rotation


def steadied(values: Floats, times: Floats) -> Floats:
    """Smooths out what happens within a step, with a second pass to restore turns and starts."""
    even = np.arange(int(times[-1] * _RATE) + 2) / _RATE
    once = smoothed(np.interp(even, times, values), _STEP * _RATE)
    return np.asarray(np.interp(times, even, 2 * once - smoothed(once, _STEP * _RATE)))
