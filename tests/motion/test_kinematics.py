"""Forward kinematics, beside products of scipy's matrices."""

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from hand_puppet_nodes.geometry.quaternions import from_axes
from hand_puppet_nodes.motion.kinematics import world_matrices, world_poses

PARENTS = np.array([-1, 0, 1, 1, -1, 4, 3])
SPACE = np.array([[0, 0, 2, 1], [2, 0, 0, 2], [0, 2, 0, 3], [0, 0, 0, 1.0]])


def random_poses(frames):
    """With mirrors, uneven scales, and quaternions of any length."""
    return np.random.default_rng(frames).normal(size=(frames, len(PARENTS), 10)).astype("f")


def products(pose):
    matrices = {-1: SPACE}
    for node, row in enumerate(pose.astype(float)):
        local = np.eye(4)
        local[:3, :3], local[:3, 3] = Rotation.from_quat(row[3:7]).as_matrix() * row[7:], row[:3]
        matrices[node] = matrices[PARENTS[node]] @ local
    return np.array([matrices[node][:3].T for node in (*range(len(PARENTS)), -1)])


@pytest.mark.parametrize("frames", [1, 3, 4, 9])
@pytest.mark.parametrize("flattened", [False, True])
def test_any_number_of_frames_is_placed_as_each_is_alone(frames, flattened):
    poses = random_poses(frames)
    poses[-1, 1, 7:] *= not flattened
    for pose, world in zip(poses, world_poses(PARENTS, SPACE, poses), strict=True):
        matrices = world_matrices(PARENTS, SPACE, pose)
        assert matrices == pytest.approx(products(pose))
        for (x, y, z, position), row in zip(matrices[:-1], world, strict=True):
            mirror = -1 if np.cross(x, y) @ z < 0 else 1
            rotation = from_axes((*mirror * x,), (*mirror * z,))
            assert row.tolist() == np.array([*position, *rotation], "f").tolist()
