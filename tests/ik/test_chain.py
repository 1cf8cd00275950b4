import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from hand_puppet_nodes.ik.chain import solve_chain

HINGE = (0.0, 1.0, 0.0)
counts, seeds = st.integers(1, 8), st.integers(0, 2**32)
many = settings(max_examples=200)


def direction(random, *shape):
    values = random.normal(size=(*shape, 3))
    return values / np.linalg.norm(values, axis=-1, keepdims=True)


def chain(count, seed):
    """Its points, its bones' lengths, the least and most that it can reach, and more chance."""
    random = np.random.default_rng(seed)
    lengths = random.uniform(0.02, 0.5, count)
    points = np.cumsum([random.normal(size=3), *(direction(random, count) * lengths[:, None])], 0)
    return points, lengths, (max(2 * lengths.max() - lengths.sum(), 0), lengths.sum()), random


def solved(points, target):
    rotations = solve_chain(np.array(points, float), tuple(map(float, target)), HINGE)
    assert np.linalg.norm(rotations, axis=1) == pytest.approx(1)
    return np.cumsum([points[0], *Rotation.from_quat(rotations).apply(np.diff(points, axis=0))], 0)


@many
@given(counts, seeds, st.floats(0, 1))
def test_a_reachable_target_is_met_and_lengths_are_kept(count, seed, fraction):
    points, lengths, reach, random = chain(count, seed)
    target = points[0] + direction(random) * np.interp(fraction, (0, 1), reach)
    after = solved(points, target)
    assert np.linalg.norm(after[-1] - target) < 1e-4
    assert np.linalg.norm(np.diff(after, axis=0), axis=1) == pytest.approx(lengths)


@given(counts, seeds)
def test_it_points_straight_at_a_target_out_of_reach(count, seed):
    points, lengths, _, random = chain(count, seed)
    way = direction(random)
    after = solved(points, points[0] + 1.5 * lengths.sum() * way)
    assert after[1:] == pytest.approx(points[0] + np.cumsum(lengths)[:, None] * way, abs=1e-6)


@many
@given(counts, seeds)
def test_a_target_at_the_tip_changes_nothing(count, seed):
    points = chain(count, seed)[0]
    assert solved(points, points[-1]) == pytest.approx(points, abs=1e-6)


@many
@given(counts, seeds)
def test_small_steps_of_the_target_give_small_steps_of_the_pose(count, seed):
    points, lengths, _, random = chain(count, seed)
    span = np.linalg.norm(points[-1] - points[0])
    targets = points[-1] + np.linspace(0, 0.5 * span, 200)[:, None] * direction(random)
    poses = np.array([solved(points, target) for target in targets])
    assert np.linalg.norm(np.diff(poses, axis=0), axis=2).max() < 0.1 * lengths.sum()


@many
@given(st.lists(st.sampled_from([-1.0, -0.5, 0.0, 0.5, 1.0]), min_size=1, max_size=8), st.data())
def test_straight_and_folded_chains_stay_finite(steps, data):
    axes = st.sampled_from(np.eye(3).tolist())
    points = np.cumsum([0, *steps])[:, None] * data.draw(axes)
    target = np.multiply(data.draw(axes), data.draw(st.sampled_from([-9, -1, 0, 0.25, 1, 9])))
    after, lengths = solved(points, target), np.abs(steps)
    distance, least = np.linalg.norm(target), max(2 * lengths.max() - lengths.sum(), 0)
    shortfall = max(distance - lengths.sum(), least - distance, 0)
    assert np.linalg.norm(after[-1] - target) == pytest.approx(shortfall, abs=1e-4)


def test_two_bones_make_the_triangle_and_a_zigzag_stays_one():
    elbow = solved([(0, 0, 0), (1.8, 0, 2.4), (1.8, 0, -1.6)], (5, 0, 0))[1]
    assert elbow == pytest.approx((1.8, 0, 2.4))  # 3, 4, 5
    zigzag = np.array([(0, 0, 0), (1, 0, 0.5), (2, 0, -0.5), (3, 0, 0.5), (4, 0, 0)])
    for reach in (3.0, 4.5):
        bones = np.diff(solved(zigzag, (reach, 0, 0)), axis=0)
        assert np.sign(np.cross(bones[:-1], bones[1:])[:, 1]).tolist() == [1, -1, 1]
