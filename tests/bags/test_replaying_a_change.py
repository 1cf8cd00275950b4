import pytest

from hand_puppet_nodes.messages import topics
from hand_puppet_nodes.motion.cues import EVERY_STEP, Cue
from tests.support.commands import run
from tests.support.data import data_file


@pytest.mark.parametrize("scheme", ["marionette", "walk"])
def test_a_replay_gives_the_recorded_poses_across_a_change_of_character(stepped, scheme):
    live = stepped.launch("source:=demo", "record:=bag", f"scheme:={scheme}").collect(topics.POSE)
    for character in (data_file("rigs/cesium_man.glb"), "mannequin"):
        stepped.run(2)
        assert stepped.set("ik_solver", character=str(character)).ok
    stepped.run(1)
    assert_replayed(stepped, live[60:-5])


@pytest.mark.parametrize("frames", [1, 3, 10])
def test_a_change_in_a_bags_first_frames_is_replayed_at_its_frame(stepped, tmp_path, frames):
    stepped.launch("source:=demo", "record:=bag")
    live, hands = stepped.collect(topics.POSE), stepped.collect(topics.RAW_HANDS)
    stepped.until(lambda: hands)
    for action in ("restart", "settle"):
        stepped.send(topics.CUES, Cue(EVERY_STEP, hands[0].stamp + frames * 10**9 // 120, action))
    stepped.run(2)
    assert_replayed(stepped, live[60:-5])
    assert run("bag", "check", tmp_path / "bag")["largest_mm"] < 0.01


def assert_replayed(stepped, live):
    recorded = {pose.stamp: pose for pose in live}
    replayed = stepped.launch("bag:=bag", "namespace:=again", name="replay").collect(topics.POSE)
    stepped.until(lambda: replayed and replayed[-1].stamp >= max(recorded))
    again = {pose.stamp: pose for pose in replayed}
    assert recorded.keys() <= again.keys()
    for stamp, pose in recorded.items():
        assert again[stamp].rig == pose.rig
        assert abs(again[stamp].joints - pose.joints).max() < 1e-5
