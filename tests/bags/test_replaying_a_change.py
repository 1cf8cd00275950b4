import pytest

from hand_puppet_nodes.messages import topics
from tests.support.data import data_file


@pytest.mark.parametrize("scheme", ["marionette", "walk"])
def test_a_replay_gives_the_recorded_poses_across_a_change_of_character(stepped, scheme):
    live = stepped.launch("source:=demo", "record:=bag", f"scheme:={scheme}").collect(topics.POSE)
    for character in (data_file("rigs/cesium_man.glb"), "mannequin"):
        stepped.run(2)
        assert stepped.set("ik_solver", character=str(character)).ok
    stepped.run(1)
    recorded = {pose.stamp: pose for pose in live[60:-5]}

    replayed = stepped.launch("bag:=bag", "namespace:=again", name="replay").collect(topics.POSE)
    stepped.until(lambda: replayed and replayed[-1].stamp >= max(recorded))
    again = {pose.stamp: pose for pose in replayed}
    assert recorded.keys() <= again.keys()
    for stamp, pose in recorded.items():
        assert again[stamp].rig == pose.rig
        assert abs(again[stamp].joints - pose.joints).max() < 1e-5
