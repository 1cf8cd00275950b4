"""Cancelling through the services, and a solver that gives its memory back."""

import shutil

import psutil

from hand_puppet_nodes.messages.topics import DEFORM, JOBS
from hand_puppet_nodes.nodes import mesh_deformer
from tests.support.data import data_file


def test_a_cancelled_export_leaves_no_file(stepped, tmp_path):
    project = shutil.copyfile(data_file("released/shot.puppet"), tmp_path / "shot.puppet")
    jobs = stepped.launch(f"project:={project}").latched(JOBS)
    (folder := tmp_path / "out").mkdir()
    job = stepped.do("keyframe_recorder/export", path=str(folder / "a.glb")).split()[-1]
    stepped.do("keyframe_recorder/cancel", job=job)
    (ended,) = stepped.until(lambda: [one for one in jobs().jobs if one.state != "running"])
    assert (ended.state, ended.output, [*folder.iterdir()]) == ("cancelled", "", [])
    assert stepped.ask("keyframe_recorder/cancel") == (False, "no job is running")


def test_a_meshs_export_is_cancelled_and_its_solver_rests_off_the_stage(
    stepped, tmp_path, monkeypatch
):
    monkeypatch.setattr(mesh_deformer, "IDLE", 1.0)
    others = {*psutil.Process().children()}
    state = stepped.launch("project:=a.puppet", "mode:=deform").latched(DEFORM)
    stepped.until(lambda: state().shown)
    stepped.do("mesh_deformer/export", path=str(tmp_path / "a.obj"))
    stepped.do("mesh_deformer/cancel")
    stepped.until(lambda: state().export.state == "cancelled")
    assert not (tmp_path / "a.obj").exists()
    stepped.set("keyframe_recorder", mode="perform")
    stepped.until(lambda: not state().shown and {*psutil.Process().children()} <= others)
    stepped.set("keyframe_recorder", mode="deform")
    assert stepped.until(lambda: state().shown).vertices > 1000
