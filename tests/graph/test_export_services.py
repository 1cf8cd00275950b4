"""The export services in the real graph: names, retimed keys, and the files that they spare."""

import shutil
from importlib.util import find_spec

import numpy as np

from tests.support.data import data_file, need
from tests.support.motion import Player

need(find_spec("rclpy"), "rclpy")


def test_exports_are_named_as_asked_and_spare_the_projects_files(launch, tmp_path):
    hero = shutil.copyfile(data_file("rigs/cesium_man.glb"), tmp_path / "hero.glb")
    project = shutil.copyfile(data_file("released/shot.puppet"), tmp_path / "shot.puppet")
    (link := tmp_path / "link.glb").symlink_to(hero)
    launch("source:=none", f"character:={hero}", f"project:={project}")
    probe, out = launch.probe(), tmp_path / "out.glb"
    clip, jobs, overview = map(probe.latched, ("clip", "jobs", "project"))

    def ask(verb, **values):
        return probe.ask(f"keyframe_recorder/{verb}", **values)

    def finished(verb, **values):
        count = len(jobs()["jobs"])
        assert (answer := ask(verb, **values)).successful, answer.reason
        probe.until(lambda: jobs()["jobs"][count:] and jobs()["jobs"][count]["state"] != "running")
        assert jobs()["jobs"][count]["state"] == "done", jobs()["jobs"][count]

    def exported(verb, **values):
        finished(verb, path=str(out), **values)
        return [one.get("name") for one in Player(out.read_bytes()).tree["animations"]]

    walk = str(data_file("bvh/cmu_12_01_walk.bvh"))
    probe.until(lambda: ask("open_clip", path=walk, curves="cubic").successful)
    probe.until(lambda: (clip()["result"] or {}).get("report", {}).get("character") == hero.name)
    for verb in ("export", "layers/export", "export_clip"):
        assert "choose another name" in ask(verb, path=str(link)).reason
    assert exported("export_clip", name="Walk") == ["Walk", "Anim_0"]
    assert exported("export", name="Wave", fps=5.0) == ["Wave"]

    finished("timeline/load")
    probe.until(lambda: ask("timeline/seek", frame=0).successful)
    assert "choose another name" in ask("timeline/export", path=str(link)).reason
    later = [key["frame"] for key in overview()["keys"]][10:]
    assert ask("timeline/move_keys", frames=",".join(map(str, later)), by=48).successful
    assert exported("timeline/export", only=True) == ["Timeline"]
    player = Player(out.read_bytes())
    hips = player.paths(player.times)["Skeleton_torso_joint_1"]
    ahead = hips @ (hips[-1] - hips[0]) / np.linalg.norm(hips[-1] - hips[0])
    assert (np.maximum.accumulate(ahead) - ahead).max() < 0.002
    assert hero.read_bytes() == data_file("rigs/cesium_man.glb").read_bytes()
