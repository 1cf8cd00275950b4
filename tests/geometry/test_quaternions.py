"""Against scipy's rotations."""

import numpy as np
from hypothesis import example, given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation, Slerp

from hand_puppet_nodes.geometry import quaternions as q

vectors = st.tuples(*[st.floats(-3.1, 3.1)] * 3)
rotations = vectors.map(Rotation.from_rotvec)


def assert_same(ours, theirs):
    assert (Rotation.from_quat(ours) * theirs.inv()).magnitude() < 1e-6
    assert abs(np.linalg.norm(ours) - 1) < 1e-9


@given(rotations, rotations, vectors)
def test_multiply_and_rotate(a, b, v):
    product = q.multiply(q.quat(a.as_quat()), q.quat(b.as_quat()))
    assert_same(product, a * b)
    assert np.allclose(q.rotate(product, v), (a * b).apply(v))


@given(vectors)
def test_rotation_vectors_go_both_ways(v):
    assert_same(q.from_rotation_vector(v), Rotation.from_rotvec(v))
    assert np.allclose(
        q.to_rotation_vector(q.from_rotation_vector(v)), Rotation.from_rotvec(v).as_rotvec()
    )


@given(rotations)
@example(Rotation.from_rotvec((np.pi, 0, 0)))
@example(Rotation.from_rotvec((0, np.pi, 0)))
@example(Rotation.from_rotvec((0, 0, np.pi)))
def test_from_axes_recovers_a_rotation(rotation):
    assert_same(
        q.from_axes(*(tuple(rotation.apply(v)) for v in ((2, 0, 0), (0.4, 0, 3)))), rotation
    )


@given(rotations, vectors, st.floats(0, 1))
def test_slerp_takes_the_short_way_whatever_the_sign(a, step, fraction):
    b = a * Rotation.from_rotvec(np.multiply(step, 0.5))
    theirs = Slerp([0, 1], Rotation.concatenate([a, b]))(fraction)
    assert_same(q.slerp(q.quat(a.as_quat()), q.quat(-b.as_quat()), fraction), theirs)


@given(vectors)
def test_euler_angles(v):
    angles = (v[0], v[1] * 0.48, v[2])
    assert_same(q.from_euler(angles), Rotation.from_euler("xyz", angles))
    assert np.allclose(q.to_euler(q.from_euler(angles)), angles)


def test_the_arc_between_opposites_is_half_a_turn():
    for axis in np.eye(3):
        assert np.allclose(q.rotate(q.arc(tuple(axis), tuple(-axis)), tuple(axis)), -axis)
