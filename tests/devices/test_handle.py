"""The tracker on real recordings, and on synthetic motion that SciPy integrates."""

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from hand_puppet_nodes.devices.imu import Imu
from hand_puppet_nodes.performance.hands.wiimote import Button
from tests.support.orientation import drift, handle_rotations, inclination_error, tracker

METHODS = pytest.mark.parametrize("method", ["vqf", "paper"])


class Hand:
    """It holds a biased remote, whose readings come unevenly. Turns are in degrees."""

    def __init__(self, facing=(0, 0, 0), **settings):
        self.tracker, self.poses, self.stamp = tracker(**settings), [], 0
        self.facing, self.bias = rotation(*facing), np.radians((9, -14, 5))
        self.move(2)

    def move(self, seconds, by=(0, 0, 0), held=()):
        """About the room's axes. Gives the poses that came of it."""
        self.tracker.press(frozenset(Button[name.upper()] for name in held))
        steps = np.resize([0.001, 0.009], round(seconds * 200))
        facings = Rotation.from_rotvec(np.outer(steps.cumsum() / seconds, by), True) * self.facing
        spin = self.facing.inv().apply(np.radians(by) / seconds) + self.bias
        self.facing, count = facings[-1], len(self.poses)
        for step, pull in zip(steps, facings.inv().apply((0, 0, 9.81)), strict=True):
            self.stamp += round(step * 1e9)
            self.poses += filter(None, [self.tracker.step(Imu(self.stamp, (*spin,), (*pull,)))])
        return self.poses[count:]

    def misses(self, expected):
        handle = Rotation.from_quat(self.poses[-1].rotation)
        return np.degrees((handle * expected.inv()).magnitude())


def rotation(*degrees):
    return Rotation.from_rotvec(degrees, degrees=True)


def test_inclination_on_broad_is_within_a_degree():
    assert inclination_error("vqf") < 1


@METHODS
def test_a_real_remote_at_rest_drifts_under_half_a_degree(method):
    assert drift(method) < 0.5


@pytest.mark.parametrize(("name", "axis"), [("wiimote_yaw.csv", 2), ("wiimote_pitch.csv", 1)])
def test_a_real_log_turns_it_once_round_though_it_never_rests_for_long(name, axis):
    rotations = handle_rotations(name, "vqf")
    total = (rotations[:-1].inv() * rotations[1:]).as_rotvec(degrees=True).sum(axis=0)
    assert total[axis] == pytest.approx(360, abs=35)


def test_a_real_remote_that_trembles_has_a_bias_from_the_start():
    rotations = handle_rotations("wiimote_two_remotes_tap_dance.csv", "vqf")[:200]
    assert np.degrees(rotations.magnitude().max()) < 4


@METHODS
def test_all_six_degrees_of_freedom_at_once(method):
    hand = Hand(facing=(20, -10, 0), method=method)
    assert not hand.poses
    poses = hand.move(1.5, (50, -40, 70), ["b", "plus", "right", "up"]) + hand.move(0.1)
    assert (poses[0].position, poses[0].rotation) == ((0, 0, 0), (0, 0, 0, 1))
    assert len(poses) == pytest.approx(90, abs=3)
    heading = Rotation.from_euler("z", rotation(20, -10, 0).as_euler("xyz")[2])
    assert hand.misses(heading.inv() * rotation(50, -40, 70) * heading) < 0.7
    # Half a second from a fifth of 0.3 m/s up to that, and then a second at it.
    assert poses[-1].position == pytest.approx((0.39, -0.39, 0.39), abs=0.005)
    turned = Rotation.from_quat([pose.rotation for pose in poses]).as_rotvec()
    moved = np.array([pose.position for pose in poses])
    assert (np.diff(np.hstack([turned, moved])[:-1], axis=0) * (1, -1, 1, 1, -1, 1) > 0).all()


@METHODS
def test_the_clutch_ratchets_and_the_pad_alone_only_moves(method):
    hand = Hand(method=method)
    for _ in range(2):
        hand.move(0.5, (0, 0, 60), ["b"])
        assert len(hand.move(0.5, (0, 0, -60))) == 1  # where it was let go
    hand.move(0.5, (30, 0, 0), ["left", "minus", "down"])
    assert hand.misses(rotation(0, 0, 120)) < 0.7
    assert np.sign(hand.poses[-1].position).tolist() == [-1, 1, -1]


@pytest.mark.parametrize("elevation", [0, 85])
def test_home_makes_where_it_points_the_way_into_the_screen(elevation):
    hand = Hand(facing=(0, -elevation, 0))
    hand.tracker.camera = (*rotation(0, 0, 180).as_quat(),)
    hand.move(1, (0, 0, 90))
    hand.move(0.1, held=["home"])
    hand.move(0.5, (0, 40, 0), ["b", "plus"])  # a roll to the right, as it now points
    hand.move(0.1)
    assert hand.misses(rotation(-40, 0, 0)) < 0.7
    assert hand.poses[-1].position == pytest.approx((-0.09, 0, 0), abs=0.003)


def test_the_papers_method_ignores_a_creep_and_levels_only_when_still():
    hand = Hand(method="paper")
    hand.move(2, (0, 0, 1), ["b"])
    assert hand.misses(rotation(0, 0, 0)) < 1e-6
    hand.bias += np.radians((10, 0, 0))
    hand.move(1, (0, 0, 30), ["b"])
    tilted = Rotation.from_quat(hand.tracker.orientation).as_euler("xyz", degrees=True)
    hand.bias -= np.radians((10, 0, 0))
    hand.move(0.5, held=["b"])
    level = Rotation.from_quat(hand.tracker.orientation).as_euler("xyz", degrees=True)
    assert tilted[0] > 9
    assert level == pytest.approx((0, 0, tilted[2]), abs=0.01)


@pytest.mark.parametrize("jump", [5, -5])
def test_after_a_break_it_learns_the_new_bias_and_the_handle_stays(jump):
    hand = Hand()
    hand.move(0.5, (0, 0, 45), ["b"])
    hand.move(0.1)
    hand.stamp, hand.bias, hand.facing = hand.stamp + jump * 10**9, -hand.bias, rotation(40, 20, 0)
    hand.move(1, held=["b"])
    assert not hand.tracker.bias.known
    hand.move(1, held=["b"])
    assert hand.tracker.bias.known
    assert hand.misses(rotation(0, 0, 45)) < 0.7


def test_a_bias_that_is_learnt_again_is_not_taken_off_twice():
    hand = Hand()
    hand.bias += np.radians((0, 0, 1.5))
    hand.move(10)
    hand.tracker.bias.forget()
    hand.move(2)
    hand.move(3, held=["b"])
    assert hand.misses(rotation(0, 0, 0)) < 0.3
