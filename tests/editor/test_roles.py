"""Corrected roles are kept by the project, are undone, and cost no take or key."""

import json
import shutil

from tests.support.editor import Editor
from tests.support.misnamed import ODD, head_on_the_neck

RIGHT = f"head: {json.dumps(ODD)}"


def head_is(editor, name):
    editor.until(lambda: {j["role"]: j["name"] for j in editor.rig()["joints"]}["head"] == name)
    editor.until(lambda: editor.project()["settings"].get("ik_solver"))


def test_a_correction_is_one_step_and_outlives_its_files(stepped, tmp_path):
    (hero := tmp_path / "hero.glb").write_bytes(head_on_the_neck())
    editor = Editor(stepped, f"character:={hero}")

    def restart(*arguments, gone=()):
        stepped.run(0.3)
        stepped.close()
        for folder in gone:
            shutil.rmtree(folder, ignore_errors=True)
        return Editor(stepped, *arguments)

    head_is(editor, "head")
    editor.take(0.3)
    editor.set("keyframe_recorder", mode="pose")
    editor.do("timeline/seek", frame=10)
    editor.do("timeline/drag", part="leftHand", z=0.2)
    assert "no joint is called" in editor.ask("correct_roles", roles="head: nose").message
    editor.do("correct_roles", roles=RIGHT)
    head_is(editor, ODD)
    editor.until(lambda: editor.project()["undo"] == "Corrected the roles of hero.glb")
    assert [key["frame"] for key in editor.project()["keys"]] == [0, 10]
    assert editor.ask("undo").message == "Undone: Corrected the roles of hero.glb"
    head_is(editor, "head")
    editor.ask("redo")
    head_is(editor, ODD)

    # The take plays on the rig that it was made on.
    editor.do("play", loop=True)
    head_is(editor, "head")
    editor.ask("stop")
    head_is(editor, ODD)
    editor.set("ik_solver", character="mannequin")
    editor.shows("mannequin")
    editor.set("ik_solver", character=str(hero))
    head_is(editor, ODD)

    editor = restart(f"character:={hero}")
    head_is(editor, ODD)
    hero.unlink()
    editor = restart(gone=[tmp_path / "xdg_cache_home"])
    head_is(editor, ODD)
    assert editor.names() == ["Take 1"]
    editor.until(lambda: [key["frame"] for key in editor.project()["keys"]] == [0, 10])

    # The project's own copy is corrected too.
    editor.do("correct_roles", roles="head: head")
    head_is(editor, "head")
    editor.ask("undo")
    head_is(editor, ODD)
    editor.do("correct_roles", roles=f"{RIGHT}, leftEye: ik_foot_l, leftToes: ball_l, neck: head")
    editor.until(lambda: "leftEye" in [joint["role"] for joint in editor.rig()["joints"]])
    editor = restart(gone=[tmp_path / "xdg_cache_home"])
    editor.until(lambda: "leftEye" in [joint["role"] for joint in editor.rig()["joints"]])
