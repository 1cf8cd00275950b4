"""Values through plain fields and back. The graph's tests do the same over DDS."""

import json
from dataclasses import fields
from types import SimpleNamespace

import msgspec
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.messages import topics
from hand_puppet_nodes.messages.joy import Joy
from hand_puppet_nodes.performance.hands.frame import HandFrame
from hand_puppet_nodes.pipeline.performance import Performer
from hand_puppet_nodes.pipeline.tuning import Tuning
from hand_puppet_nodes.posing.gamepad.remote import Remote
from hand_puppet_nodes.posing.state import TimelineState
from hand_puppet_nodes.rig.skeleton import RigPose
from tests.support.data import recording
from tests.support.hands import hand
from tests.support.takes import Session


def build(kind, /, **values):
    return SimpleNamespace(**values)


def through(topic, value):
    return topic.decode(topic.encode(value, build))


def raw_cloud():
    return topics.RAW_HANDS.encode(HandFrame(5, "", (hand("left"), hand("right"))), build)


@pytest.mark.parametrize("take", ["v1_two_hands_unlabelled.json", "orion_three_hands.json"])
def test_poses_are_the_same_with_every_value_sent_as_a_message(mannequin, take):
    direct, wired = (
        Performer(mannequin, Tuning()),
        Performer(mannequin, Tuning()),
    )
    for frame in recording(take):
        hands = through(topics.HANDS, wired.identifier.step(through(topics.RAW_HANDS, frame)))
        goals = wired.balance.step(through(topics.RAW_GOALS, wired.mapper.step(hands)))
        pose = through(topics.POSE, wired.solver.step(through(topics.GOALS, goals)))
        assert (pose.stamp, pose.rig) == (frame.stamp, mannequin.id)
        assert np.array_equal(pose.joints, direct.step(frame).joints)


def test_a_rig_survives_as_json(any_rig):
    twin = through(topics.RIG, any_rig)
    for entry in fields(twin):
        assert entry.name == "skeleton" or getattr(twin, entry.name) == getattr(any_rig, entry.name)
    assert np.allclose(twin.skeleton.positions, any_rig.skeleton.positions)


def test_a_big_endian_cloud_of_doubles_in_padded_rows_with_no_palm():
    rows = np.array([(0.1, 0.2, 0.3, 1, 0), (0.2, 0.2, 0.3, 12, 0)], ">f8")
    cloud = raw_cloud()
    names = enumerate(("x", "y", "z", "joint"))
    cloud.fields = [build("", name=name, offset=8 * n, datatype=8) for n, name in names]
    vars(cloud).update(
        height=2, width=1, point_step=32, row_step=40, is_bigendian=True, data=rows.tobytes()
    )
    (one,) = topics.RAW_HANDS.decode(cloud).hands
    assert np.allclose(one.joints[0], (0.15, 0.2, 0.3))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"fields": []}, "no field x, y, z, joint"),
        ({"data": b"123"}, "do not match its data"),
        ({"point_step": 3}, "do not match its data"),
        ({"width": 10**9}, "more than 10,000 points"),
    ],
)
def test_a_malformed_cloud_is_refused(change, message):
    with pytest.raises(PuppetError, match=message):
        topics.RAW_HANDS.decode(build("", **vars(raw_cloud()) | change))


@given(st.lists(st.tuples(st.integers(0, 143), st.floats(width=32)), min_size=1, max_size=12))
def test_garbage_in_a_cloud_never_spoils_a_pose(mannequin, changes):
    tuning = Tuning(Tuning().identifier.updated({"settle_time": 0}))
    performer, cloud = Performer(mannequin, tuning), raw_cloud()
    sound, words = cloud.data, np.frombuffer(cloud.data, "<f4").copy()
    for place, value in changes:
        words[place] = value
    for step, data in enumerate([sound, sound, words.tobytes(), words.tobytes(), sound]):
        cloud.data, cloud.header.stamp.nanosec = data, step * 10**7
        assert np.isfinite(performer.step(topics.RAW_HANDS.decode(cloud)).joints).all()


@pytest.mark.parametrize("text", ["", "{}", '{"version": 2}', "[" * 100_000], ids=range(4))
def test_a_malformed_rig_is_refused(text):
    with pytest.raises(PuppetError):
        topics.RIG.decode(build("", data=text))


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda rig: rig["joints"][3].update(translation=[1e300, 0, 0]), "far too large"),
        (lambda rig: rig["bulk"].update(hull=[[0, [0, 0, 1e30]]]), "far too large"),
        (lambda rig: rig["bulk"].update(hull=[[999, [0, 0, 0]]]), "has no joint"),
        (lambda rig: rig["joints"][-1].update(role="tailToes"), "no role tailToes"),
        (lambda rig: rig["mesh"]["nodes"].pop(), "a node for each joint"),
        (lambda rig: rig["mesh"].update(path="a\0"), "needs a file"),
    ],
)
def test_an_impossible_rig_is_refused(mannequin, spoil, message):
    spoil(rig := json.loads(topics.RIG.encode(mannequin, build).data))
    with pytest.raises(PuppetError, match=message):
        topics.RIG.decode(build("", data=json.dumps(rig)))


@pytest.mark.parametrize("w", [0.0, 5.0])
def test_a_pose_that_would_scale_a_joint_is_refused(w):
    with pytest.raises(PuppetError, match="not of length 1"):
        through(topics.TIMELINE_POSE, RigPose(1, 1, np.float32([[0, 0, 0, 0, 0, 0, w]])))


def test_axes_and_stamps_are_brought_within_their_ranges():
    joy = through(topics.JOY, Joy(2**62, [np.nan, np.inf, -7.0, 0.5], [1]))
    assert joy == Joy(2**31 * 10**9 - 1, [0.0, 1.0, -1.0, 0.5], [1])


def test_an_impossible_timeline_is_refused_or_selects_the_hips(mannequin):
    state = TimelineState(
        "pose", True, mannequin.id, 24.0, 9, 0, *[False] * 4, [999], [], [], False
    )
    assert Remote(through(topics.TIMELINE, state)).joint(mannequin) == mannequin.roles["hips"]
    with pytest.raises(PuppetError, match="fps"):
        through(topics.TIMELINE, msgspec.structs.replace(state, fps=0.0))


def test_a_pose_of_the_wrong_size_does_not_spoil_a_project(tmp_path, mannequin):
    session = Session(tmp_path / "a.puppet", mannequin, count_in=0, from_mark=False)
    frames = [HandFrame(number * 10**7, "") for number in range(5)]
    session.perform(frames)
    session.recorder.record()
    session.perform(frames)
    session.recorder.hear_pose(
        RigPose(session.stamp + 1, mannequin.id, np.ones((3, 7), np.float32))
    )
    session.perform(frames)
    assert len({joints.shape for joints in session.stored(session.stop()).values()}) == 1
    session.project.close()
    assert len(session.project.store.takes()) == 1
