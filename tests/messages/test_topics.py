"""Values through plain fields and back. The graph's tests do the same over DDS."""

from dataclasses import fields
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.hands.frame import HandFrame
from hand_puppet_nodes.messages import topics
from hand_puppet_nodes.pipeline.performance import Performer
from hand_puppet_nodes.pipeline.tuning import Tuning
from tests.support.data import recording
from tests.support.hands import hand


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
