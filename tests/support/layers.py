import numpy as np

from tests.support.motion import Player


def play_three_layers(probe, seconds=3.0):
    """In a graph with hands: records legs, arms and head, and loops them with the trunk armed."""
    from std_srvs.srv import Trigger

    transport = probe.latched("transport")
    assert probe.set("keyframe_recorder", count_in=0.0, from_mark=False).successful
    for parts in ("legs", "arms", "head"):
        assert probe.ask("keyframe_recorder/layers/arm", parts=parts).successful
        probe.until(lambda: probe.call(Trigger, "keyframe_recorder/record").success)
        if parts == "legs":
            probe.until(lambda: transport()["state"] == "recording")
            probe.until(lambda: transport()["seconds"] > seconds)
            assert probe.call(Trigger, "keyframe_recorder/stop").success
        # Refused until the layer has ended.
        probe.until(lambda: probe.ask("keyframe_recorder/layers/arm", parts="trunk").successful)


def places_in(glb, mesh, times):
    """(times, joints, 3), in the world, as an independent player has a file."""
    world = Player(glb).matrices(times)
    places = [(np.array(mesh["placement"]) @ world[node])[:, :3, 3] for node in mesh["nodes"]]
    return np.transpose(places, (1, 0, 2))
