"""A clip in the graph, through its services and topics."""

import numpy as np
import psutil

from hand_puppet_nodes.messages import topics
from tests.support.data import data_file
from tests.support.editor import Editor
from tests.support.graph import call, until

WALK = "bvh/cmu_12_01_walk.bvh"


def test_a_clip_plays_follows_the_character_and_exports(stepped, tmp_path, capfd):
    editor, walk = Editor(stepped), str(data_file(WALK))
    clip, rig, transport, jobs = (
        stepped.json(topics.CLIP),
        editor.rig,
        editor.transport,
        editor.jobs,
    )
    poses, originals = map(stepped.collect, (topics.POSE, topics.ORIGINAL_POSE))
    ask = editor.ask

    def met(verb, **values):
        revision = int(ask(verb, **values).message.split()[-1])
        stepped.until(lambda: clip()["revision"] >= revision)
        return clip()["result"]["report"]

    def strays():
        """Millimetres, at the newest stamp that both topics have."""
        shown = {pose.stamp: pose for pose in poses[-20:]}
        pairs = [(shown[one.stamp], one) for one in originals[-20:] if one.stamp in shown]
        gaps = [np.linalg.norm((a.joints - b.joints)[:, :3], axis=1).max() for a, b in pairs]
        return 1000 * gaps[-1] if gaps else np.inf

    assert "no clip is open" in ask("adjust_clip", tolerance=5).message
    stepped.until(lambda: ask("open_clip", path=walk, curves="linear").ok)
    report = met("adjust_clip", tolerance=50)
    assert (report["curves"], report["tolerance_mm"]) == ("linear", 50)
    ask("play_clip", at=report["worst_time"], paused=True)
    stepped.until(lambda: abs(strays() - report["worst_error_mm"]) < 1)
    stepped.until(lambda: (transport()["state"], transport()["take"]) == ("paused", None))

    report = met("adjust_clip", per_part=True)
    assert report["keys_by_part"]["head"] < report["keys_by_part"]["legs"]

    editor.set("ik_solver", character=str(data_file("rigs/kenney_zombie.glb")))
    stepped.until(lambda: clip()["result"]["report"]["character"] == "kenney_zombie.glb")
    stepped.until(
        lambda: len(originals[-1].joints) == len(poses[-1].joints) == len(rig()["joints"])
    )
    ask("export_clip", path=str(output := tmp_path / "walk.bvh"))
    stepped.until(lambda: [job["state"] for job in jobs()["jobs"]] == ["done"])
    assert output.read_text().startswith("HIERARCHY")

    editor.do("stop")
    stepped.until(lambda: (clip()["state"], transport()["state"]) == ("closed", "idle"))
    assert "Traceback" not in capfd.readouterr().err


def test_its_process_ends_with_the_clip_and_with_the_graph(local_launch):
    running, walk = local_launch.headless("source:=none"), str(data_file(WALK))

    def worker():
        call("keyframe_recorder/open_clip", path=walk)
        (child,) = until(running.process.children)
        return child

    first = worker()
    call("keyframe_recorder/stop")
    until(lambda: not first.is_running())
    second = worker()
    running.process.kill()
    until(lambda: not second.is_running() or second.status() == psutil.STATUS_ZOMBIE)
    assert "Traceback" not in running.output
