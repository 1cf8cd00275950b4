"""The export services: names, retimed keys, and the files that they spare."""

import shutil

import numpy as np

from hand_puppet_nodes.messages import topics
from tests.support.data import data_file
from tests.support.editor import Editor
from tests.support.motion import Player


def test_exports_are_named_as_asked_and_spare_the_projects_files(stepped, tmp_path):
    hero = shutil.copyfile(data_file("rigs/cesium_man.glb"), tmp_path / "hero.glb")
    project = shutil.copyfile(data_file("released/shot.puppet"), tmp_path / "shot.puppet")
    (link := tmp_path / "link.glb").symlink_to(hero)
    editor, out = Editor(stepped, f"character:={hero}", f"project:={project}"), tmp_path / "out.glb"
    clip, jobs, overview, ask = stepped.json(topics.CLIP), editor.jobs, editor.project, editor.ask

    def finished(verb, **values):
        count = len(jobs()["jobs"])
        assert (answer := ask(verb, **values)).ok, answer.message
        stepped.until(
            lambda: jobs()["jobs"][count:] and jobs()["jobs"][count]["state"] != "running"
        )
        assert jobs()["jobs"][count]["state"] == "done", jobs()["jobs"][count]

    def exported(verb, **values):
        finished(verb, path=str(out), **values)
        return [one.get("name") for one in Player(out.read_bytes()).tree["animations"]]

    walk = str(data_file("bvh/cmu_12_01_walk.bvh"))
    stepped.until(lambda: ask("open_clip", path=walk, curves="cubic").ok)
    stepped.until(lambda: (clip()["result"] or {}).get("report", {}).get("character") == hero.name)
    for verb in ("export", "layers/export", "export_clip"):
        assert "choose another name" in ask(verb, path=str(link)).message
    assert exported("export_clip", name="Walk") == ["Walk", "Anim_0"]
    assert exported("export", name="Wave", fps=5.0) == ["Wave"]

    finished("timeline/load")
    stepped.until(lambda: ask("timeline/seek", frame=0).ok)
    assert "choose another name" in ask("timeline/export", path=str(link)).message
    later = [key["frame"] for key in overview()["keys"]][10:]
    assert ask("timeline/move_keys", frames=",".join(map(str, later)), by=48).ok
    assert exported("timeline/export", only=True) == ["Timeline"]
    player = Player(out.read_bytes())
    hips = player.paths(player.times)["Skeleton_torso_joint_1"]
    ahead = hips @ (hips[-1] - hips[0]) / np.linalg.norm(hips[-1] - hips[0])
    assert (np.maximum.accumulate(ahead) - ahead).max() < 0.002
    assert hero.read_bytes() == data_file("rigs/cesium_man.glb").read_bytes()
