"""From a rig's poses to its local poses. `Body.pose` is the way back."""

from functools import lru_cache

import numpy as np

from hand_puppet_nodes.geometry.compiled import Floats
from hand_puppet_nodes.geometry.quaternions import IDENTITY, inverse, multiply, quat
from hand_puppet_nodes.rig.rig import Rig


def local_poses_of(rig: Rig, joints: Floats) -> Floats:
    """Converts (..., n, 7) joints of poses to (..., n + 1, 4) float32 local poses."""
    local_poses = np.zeros((*joints.shape[:-2], joints.shape[-2] + 1, 4), np.float32)
    local_poses[..., :-1, :] = (_changes_of_axes(rig) @ joints[..., 3:, None])[..., 0]
    local_poses[..., -1, :3] = joints[..., rig.roles["hips"], :3]
    return local_poses


@lru_cache(16)
def _changes_of_axes(rig: Rig) -> Floats:
    """(n, 4, 4): the linear map from each joint's quaternion in a pose to that in a local pose."""
    rests, axes = [*map(quat, rig.skeleton.rotations), IDENTITY], [*map(quat, np.eye(4))]
    columns = [
        [multiply(multiply(rests[parent], axis), inverse(rests[joint])) for axis in axes]
        for joint, parent in enumerate(rig.skeleton.parents)
    ]
    return np.array(columns, np.float32).transpose(0, 2, 1)
