"""A clip in the real graph, through its services and topics."""

from importlib.util import find_spec

import numpy as np
import psutil

from tests.support.data import data_file, need
from tests.support.graph import until

need(find_spec("rclpy"), "rclpy")


def test_a_clip_plays_follows_the_character_exports_and_ends_with_the_graph(launch, tmp_path):
    from std_srvs.srv import Trigger

    from tests.support.probe import joints, stamp

    running, probe = launch("source:=none"), launch.probe()
    clip, rig, transport, jobs = map(probe.latched, ("clip", "rig", "transport", "jobs"))
    poses, originals = probe.collect("pose"), probe.collect("timeline/original")
    walk = str(data_file("bvh/cmu_12_01_walk.bvh"))

    def ask(verb, **values):
        return probe.ask(f"keyframe_recorder/{verb}", **values)

    def met(verb, **values):
        revision = int(ask(verb, **values).reason.split()[-1])
        probe.until(lambda: clip()["revision"] >= revision)
        return clip()["result"]["report"]

    def strays():
        """Millimetres, at the newest stamp that both topics have."""
        shown = {stamp(pose): pose for pose in poses[-20:]}
        pairs = [(shown[stamp(one)], one) for one in originals[-20:] if stamp(one) in shown]
        gaps = [np.linalg.norm((joints(a) - joints(b))[:, :3], axis=1).max() for a, b in pairs]
        return 1000 * gaps[-1] if gaps else np.inf

    assert "no clip is open" in ask("adjust_clip", tolerance=5).reason
    probe.until(lambda: ask("open_clip", path=walk, curves="linear").successful)
    report = met("adjust_clip", tolerance=50)
    assert (report["curves"], report["tolerance_mm"]) == ("linear", 50)
    ask("play_clip", at=report["worst_time"], paused=True)
    probe.until(lambda: abs(strays() - report["worst_error_mm"]) < 1)
    probe.until(lambda: (transport()["state"], transport()["take"]) == ("paused", None))

    probe.set("ik_solver", character=str(data_file("rigs/kenney_zombie.glb")))
    probe.until(lambda: clip()["result"]["report"]["character"] == "kenney_zombie.glb")
    probe.until(lambda: originals[-1].width == poses[-1].width == len(rig()["joints"]))
    ask("export_clip", path=str(output := tmp_path / "walk.bvh"))
    probe.until(lambda: [job["state"] for job in jobs()["jobs"]] == ["done"])
    assert output.read_text().startswith("HIERARCHY")

    (first,) = running.process.children()
    probe.call(Trigger, "keyframe_recorder/stop")
    probe.until(lambda: (clip()["state"], transport()["state"]) == ("closed", "idle"))
    until(lambda: not first.is_running())
    ask("open_clip", path=walk)
    (second,) = probe.until(running.process.children)
    running.process.kill()
    until(lambda: not second.is_running() or second.status() == psutil.STATUS_ZOMBIE)
    assert "Traceback" not in running.output
