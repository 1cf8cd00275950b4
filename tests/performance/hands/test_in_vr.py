"""A headset's own hands, and a Leap that is worn on one."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from rosbags.rosbag2 import StoragePlugin, Writer
from scipy.spatial.transform import Rotation, Slerp

from hand_puppet_nodes.bags.programme import Programme
from hand_puppet_nodes.bags.reader import open_bag
from hand_puppet_nodes.bags.replay import Performance
from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.messages.topics import HEAD, RAW_HANDS
from hand_puppet_nodes.performance.hands.frame import HandFrame, Side
from hand_puppet_nodes.performance.hands.identifier import HandIdentifier
from hand_puppet_nodes.performance.hands.room import Tracked
from hand_puppet_nodes.performance.hands.settings import IdentifierSettings
from hand_puppet_nodes.performance.hands.wearing import WornSensor
from hand_puppet_nodes.pipeline.performance import Performer
from hand_puppet_nodes.pipeline.takes import take_inputs
from hand_puppet_nodes.pipeline.tuning import Tuning
from tests.support.bags import TYPES, build
from tests.support.hands import STEP
from tests.support.takes import Session, farthest
from tests.support.xr import CURLED, curled, in_room, track, xr_hand

STILL = (0.3, -0.9, 1.2)


def identified(frames, **settings):
    identifier = HandIdentifier(IdentifierSettings(**settings), {})
    return [identifier.step(frame).hands for frame in frames]


@pytest.mark.parametrize("told", [True, False])
@pytest.mark.parametrize("shape", CURLED)
def test_real_poses_give_their_flexions_and_sides_however_they_are_turned(shape, told):
    for rotation in Rotation.from_rotvec(np.random.default_rng(1).normal(size=(4, 3))):
        sides = (("right", -0.3), ("left", 0.3))
        hands = tuple(xr_hand(shape, side, (0, y, 1), rotation, told) for side, y in sides)
        ((left, right),) = identified([HandFrame(0, "world", hands)])
        assert (left.side, right.side, left.joints[1, 1] > 0) == (Side.LEFT, Side.RIGHT, True)
        assert curled(left) == curled(right) == CURLED[shape]


@pytest.mark.parametrize(
    ("place", "pitch"), [((0, -0.2, 1.4), -20), ((-0.15, -0.2, 0.55), 25)], ids=["up", "seated"]
)
def test_a_headsets_hands_perform_the_marionette(mannequin, place, pitch):
    rotation = Rotation.from_euler("y", pitch, degrees=True)

    def frame(number):
        lowered = np.clip((number - 120) / 50, 0, 1) * 0.08
        raised = np.clip((number - 250) / 50, 0, 1) * 0.15
        body = xr_hand(
            "fist" if number < 400 else "point", "right", np.add(place, (0, 0, -lowered)), rotation
        )
        arm = xr_hand("point", "left", np.add(place, (0, 0.4, raised)), rotation)
        return HandFrame(number * STEP, "world", (body, arm))

    joints = Performer(mannequin, Tuning()).perform(map(frame, range(500))).joints
    heights = {role: joints[:, joint, 2] for role, joint in mannequin.roles.items()}
    assert 0.12 < heights["hips"][110] - heights["hips"][240] < 0.2
    assert max(heights[hand][390] - heights[hand][240] for hand in ("leftHand", "rightHand")) > 0.4
    lifts = sorted(heights[foot][-1] - heights[foot][390] for foot in ("leftFoot", "rightFoot"))
    assert abs(lifts[0]) < 0.002 < 0.05 < lifts[1]


def recorded(moments):
    times, places, rotations = track("camera")
    times, (places, rotations) = times - times[0] + 0.9, in_room(places, rotations)
    between = [np.interp(moments, times, axis) for axis in places.T]
    return np.transpose(between), Slerp(times, rotations)(moments)


def shaken(moments):
    """Half a metre from the hand, turning at up to 250 degrees a second, nodding and swaying."""
    swing = np.sin(2 * np.pi * moments[:, None] * (1.0, 0.7, 1.3))
    places = np.add(STILL, (-0.4, 0, 0.3)) + 0.1 * swing
    return places, Rotation.from_euler("zyx", swing * (40, 25, 10), degrees=True)


@cache
def worn(path=recorded, seconds=3.0):
    """A head's poses, and a still hand as a Leap 8 cm in front of it sees that at 115 Hz."""
    times = track("camera")[0] - track("camera")[0][0] + 0.9
    times = (times if path is recorded else np.arange(0.9, 30, 1 / 90))[: round(90 * seconds) + 40]
    places, rotations = path(times)
    heads = [
        Tracked(round(time * 1e9), tuple(place), tuple(rotation))
        for time, place, rotation in zip(
            times, places.tolist(), rotations.as_quat().tolist(), strict=True
        )
    ]
    places, rotations = path(moments := np.arange(1, seconds + 1, 1 / 115))
    seen = rotations.inv().apply(STILL - places) - (0.08, 0, 0)
    frames = [
        HandFrame(round(moment * 1e9), "head", (xr_hand("flat", "right", place, rotation),))
        for moment, place, rotation in zip(moments, seen, rotations.inv(), strict=True)
    ]
    return heads, frames


def carry(heads, frames, lateness=0.0):
    """As they would arrive, with the hands that many seconds later than the head."""
    wearer, carried = WornSensor(), []
    for item in sorted(
        [*heads, *frames], key=lambda i: i.stamp + 1e9 * lateness * isinstance(i, HandFrame)
    ):
        carried += (wearer.hear_hands if isinstance(item, HandFrame) else wearer.hear_head)(item)
    return carried


@pytest.mark.parametrize("path", [recorded, shaken])
def test_with_a_moving_head_a_still_hand_stays_still_whichever_arrives_first(path):
    heads, frames = worn(path, 8.0)
    late, early = carry(heads, frames, 0.03), carry(heads, frames, -0.05)
    assert [(f.stamp, f.head) for f in late] == [(f.stamp, f.head) for f in early]
    assert len(late) == len(frames)
    true = xr_hand("flat", "right", STILL).joints

    def strays(frames):
        joints = np.array([hands[0].joints for hands in identified(frames, filter="none")])
        return np.linalg.norm(joints - true, axis=2).max()

    assert strays(late) < 0.002
    assert strays([replace(a, head=b.head) for a, b in zip(late[1:], late, strict=False)]) > 0.005


def test_hands_go_on_when_the_head_is_lost_or_was_never_tracked():
    heads, frames = worn()
    carried = carry(heads[:100], frames)
    assert [frame.stamp for frame in carried] == [frame.stamp for frame in frames]
    assert carried[-1].head == (heads[99].position, heads[99].rotation)
    assert carry([], frames) == frames
    other = [replace(frame, frame_id="world") for frame in frames]
    assert carry(heads, other) == other


@pytest.mark.parametrize("offset", [-(10**12), 10**12])
def test_a_head_on_another_clock_gives_its_newest_pose(offset):
    (heads, frames), wearer = worn(), WornSensor()
    for head, frame in zip(heads[:20], frames, strict=False):
        wearer.hear_head(replace(head, stamp=head.stamp + offset))
        assert [one.head[0] for one in wearer.hear_hands(frame)] == [head.position]


def test_a_bad_head_mount_is_refused():
    with pytest.raises(PuppetError, match="'head_mount': '0 0' must be"):
        IdentifierSettings(head_mount="0 0")


def test_a_bag_gives_the_head_again(tmp_path):
    heads, frames = worn()
    with Writer(tmp_path / "bag", version=9, storage_plugin=StoragePlugin.MCAP) as writer:
        for topic, values in ((HEAD, heads), (RAW_HANDS, frames)):
            channel = writer.add_connection(
                f"/puppet/{topic.name}", topic.ros_type, typestore=TYPES
            )
            for value in values:
                data = TYPES.serialize_cdr(topic.encode(value, build), topic.ros_type)
                writer.write(channel, 10**18 + value.stamp, data)
    bag = open_bag(tmp_path / "bag")
    wrists = [hands[0].joints[1] for hands in identified(Performance(bag).inputs())]
    assert len(wrists) == len(frames)
    assert np.allclose(wrists, STILL, atol=1e-4)
    assert {*Programme(bag, "", "/new").names(bool).values()} == {"/new/head", "/new/hands/raw"}


def test_a_take_keeps_the_head_and_solves_again(tmp_path, mannequin):
    frames = carry(*worn())
    session = Session(tmp_path / "a.puppet", mannequin, count_in=0.5)
    session.perform(frames[:5])
    session.recorder.record()
    session.perform(frames[5:])
    take = session.stop()
    stored, inputs = session.stored(take), [*take_inputs(session.project.store, take)]

    def solved(inputs):
        return {pose.stamp: pose.joints for pose in Performer(mannequin, Tuning()).poses(inputs)}

    assert farthest(stored, solved(inputs)) < 1e-6
    headless = [replace(i, head=None) if isinstance(i, HandFrame) else i for i in inputs]
    assert farthest(stored, solved(headless)) > 0.01
    session.project.close()
