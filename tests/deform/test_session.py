import math
import shutil

import numpy as np
import pytest
from msgspec.structs import replace

from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.formats.clip_settings import Naming
from hand_puppet_nodes.formats.meshes import obj, read_mesh
from hand_puppet_nodes.geometry.quaternions import IDENTITY
from hand_puppet_nodes.pipeline.mesh_export import export_mesh
from hand_puppet_nodes.project.outputs import check_mesh
from tests.support.commands import saved
from tests.support.data import data_file
from tests.support.deforming import OpenMesh, do, morphed
from tests.support.meshes import bar, ends
from tests.support.motion import Player, validator_errors

BAR = bar(24)  # three long, so 1.75 m on the stage


@pytest.fixture
def mesh(tmp_path, monkeypatch):
    mesh = OpenMesh(tmp_path / "p.puppet", monkeypatch)
    mesh.open(saved(tmp_path / "bar.obj", obj.write(BAR)))
    yield mesh.do("paint", layer="fixed", vertices="0-3").do("paint", vertices="92-95")
    mesh.project.close()


def export(mesh, name, frame=None):
    project, deformation = mesh.project.store.path, mesh.session.editor.deformation
    export_mesh(str(project), deformation, frame, project.with_name(name), Naming(), id)
    return project.with_name(name)


def test_a_slow_solver_gets_only_the_newest_place_and_factors_once(mesh):
    editor, requests, rest = mesh.session.editor, mesh.solver.requests, mesh.places()
    requests.clear()
    mesh.solver.doing.clear()
    for step in range(1, 31):
        editor.hold("mouse", 1, (step / 100, 0, 1.75), IDENTITY)
        mesh.session.step(0.01, 0.06)
    assert len(requests) == 1
    assert not mesh.session.state().shown.settled
    mesh.settle()
    assert {round(one[-1][1].shift[1] * -1.75 / 3, 6) for one in requests} == {0.01, 0.3}
    assert mesh.places()[92:] == pytest.approx(rest[92:] + np.array([0.3, 0, 0]), abs=1e-6)
    assert (mesh.solver.doing, mesh.session.state().shown.settled) == ([], True)


def test_undo_goes_back_through_paint_and_another_mesh(mesh):
    rest = mesh.places()
    bent = mesh.do("drag", x=0.5, z=-0.3).places()
    mesh.do("paint", layer="region", vertices="48-95")
    assert mesh.session.state().shown.free == 44
    assert mesh.places()[:48] == pytest.approx(rest[:48])
    assert mesh.open().session.state().shown.vertices > 1000
    for _ in range(2):
        mesh.project.step(-1)
    assert mesh.settle().places() == pytest.approx(bent, abs=0.01)
    assert mesh.project.step(-1) == "Undone: Moved handle 1"
    assert mesh.settle().places() == pytest.approx(rest, abs=1e-6)
    mesh.project.step(1)
    assert mesh.settle().places() == pytest.approx(bent, abs=0.01)


def test_the_first_mesh_that_is_opened_is_a_step_and_the_sample_is_none(mesh):
    name = mesh.meshes.in_use.mesh.name
    while mesh.project.history.undoable:
        said = mesh.project.step(-1)
    assert said == f"Undone: Opened {name}"
    assert mesh.settle().session.state().shown.vertices > 1000
    assert (mesh.project.history.undoable, mesh.project.step(1)) == (None, f"Redone: Opened {name}")
    assert mesh.settle().session.state().shown.vertices == 96


def test_a_late_echo_does_not_take_back_a_newer_edit(mesh):
    stale = mesh.do("drag", x=0.1).settle().session.kept
    do(mesh.session.editor, "drag", x=0.1)
    mesh.session.hear(stale)
    assert mesh.session.state().handles[0].position == pytest.approx((0.2, 0, 1.75))


def test_a_new_handle_begins_where_each_key_has_it(mesh):
    rest = mesh.places()
    bent = mesh.do("seek", seconds=1).do("drag", x=0.9, z=-0.6, pitch=1.4).places()
    mesh.do("seek", seconds=0).do("paint", handle=2, vertices="44-51")
    assert mesh.places() == pytest.approx(rest, abs=1e-6)
    assert mesh.do("seek", seconds=1).places() == pytest.approx(bent, abs=0.03)


def test_three_quarters_of_a_twist_is_not_a_quarter_back(mesh):
    corners = mesh.do("drag", yaw=1.5 * math.pi).places()[::4]
    angles = np.unwrap(np.arctan2(corners[:, 1], corners[:, 0]))
    assert angles[-1] - angles[0] == pytest.approx(1.5 * math.pi, abs=1e-4)


def test_the_clock_runs_from_the_first_move_until_the_target_is_close(mesh):
    def trial():
        now = mesh.session.state().trial
        return now.close, now.seconds, now.reached

    mesh.do("drag", x=0.6, z=-0.2).do("set_target").settle(5.0)
    assert mesh.session.state().shown.miss == pytest.approx(math.hypot(0.6, 0.2), abs=0.05)
    assert trial() == (False, 0.0, False)
    mesh.do("drag", x=0.5, z=-0.2).settle(2.0)
    assert trial() == (False, 2.0, False)
    mesh.do("drag", x=0.08).settle(9.0)
    assert trial() == (True, 2.0, True)
    mesh.do("reset")
    assert trial() == (False, 0.0, False)


def test_the_project_opens_with_its_mesh_gone(mesh, tmp_path, monkeypatch):
    mesh.do("paint", layer="stiffness", vertices="0-47").do("seek", seconds=2)
    bent = mesh.do("drag", x=0.7, z=-0.3).places()
    mesh.project.close()
    (tmp_path / "bar.obj").unlink()
    shutil.rmtree(tmp_path / "xdg_cache_home")
    again = OpenMesh(tmp_path / "p.puppet", monkeypatch).settle()
    assert again.do("seek", seconds=2).places() == pytest.approx(bent, abs=0.01)
    again.project.close()


def test_what_cannot_be_opened_loses_nothing(mesh, tmp_path):
    before = mesh.do("drag", x=0.4).meshes.in_use
    mesh.open(saved(tmp_path / "cut.off", "OFF\n4 1 0\n0 0 0\n"))
    assert mesh.problems == ["cut.off: is cut off: it has 1 of 5 vertices and faces"]
    assert mesh.open(tmp_path / "bar.obj").session.editor.deformation == before
    mesh.meshes.open("Damaged", replace(before, marks=b"not deflated"))
    assert "does not fit the mesh" in mesh.settle().problems[-1]
    mesh.project.step(-1)
    assert mesh.settle().session.editor.deformation == before


def test_exports_are_in_the_files_units_and_a_turn_does_not_shrink(mesh):
    # Half a turn about its foot in a quarter of a second, as one rigid piece.
    mesh.do("paint", layer="fixed", vertices="all", erase=True).do("paint", vertices="0-3")
    mesh.do("seek", seconds=0.25).do("drag", pitch=math.pi)
    turned = BAR.vertices * (1, -1, -1)
    shape = read_mesh(export(mesh, "shape.obj", frame=6))
    assert shape.vertices == pytest.approx(turned, abs=1e-6)
    assert shape.corners.tolist() == BAR.corners.tolist()
    glb = export(mesh, "keys.glb").read_bytes()
    assert validator_errors(glb) == []
    for time, shape in ((0, BAR.vertices), (3, turned)):  # it stands on z, and a GLB on y
        assert morphed(glb, time) == pytest.approx(shape[:, [0, 2, 1]] * (1, 1, -1), abs=1e-5)
    lengths = [np.linalg.norm(morphed(glb, time)[-1]) for time in np.linspace(0, 0.25, 41)]
    assert lengths == pytest.approx([np.linalg.norm(BAR.vertices[-1])] * 41, rel=0.0025)


def test_an_animated_glb_keeps_its_materials(mesh):
    source = data_file("rigs/fox.glb")
    rest = mesh.open(source).session.editor.vertices
    for layer, end in zip(("fixed", "handle"), ends(rest), strict=True):
        mesh.do("paint", layer=layer, vertices=",".join(map(str, end)))
    mesh.do("seek", seconds=0.2).do("drag", z=0.3)
    glb = export(mesh, "fox.glb").read_bytes()
    assert validator_errors(glb) == []
    assert Player(glb).tree["materials"] == Player(source.read_bytes()).tree["materials"]
    shape = read_mesh(export(mesh, "fox.off", frame=24)).vertices
    assert abs(morphed(glb, 1) - shape).max() < 0.05 * abs(shape - rest).max()


def test_an_animated_glb_keeps_its_own_targets_and_animations(mesh):
    source = data_file("reported/morph_keys.glb")
    rest = mesh.open(source).session.editor.vertices
    for layer, end in zip(("fixed", "handle"), ends(rest), strict=True):
        mesh.do("paint", layer=layer, vertices=",".join(map(str, end)))
    mesh.do("seek", seconds=0.1).do("drag", z=0.1)
    glb = export(mesh, "bent.glb").read_bytes()
    assert validator_errors(glb) == []
    before, after = Player(source.read_bytes()), Player(glb, 1)
    assert [one["name"] for one in after.tree["animations"]] == ["Bending", "a"]
    assert after.tracks.keys() == before.tracks.keys()
    times, weights = after.tracks[42, "weights"]
    own, *others = weights.reshape(len(times), -1).T
    assert (own.tolist(), np.any(others)) == (
        before.tracks[42, "weights"][1].ravel().tolist(),
        False,
    )
    offsets = (
        one.read(one.tree["meshes"][0]["primitives"][0]["targets"][0]["POSITION"])
        for one in (before, after)
    )
    assert np.array_equal(*offsets)


def test_an_export_never_overwrites_the_mesh_that_was_opened(mesh, tmp_path):
    source = shutil.copyfile(data_file("rigs/fox.glb"), tmp_path / "fox.glb")
    file = mesh.open(source).session.editor.deformation.mesh
    with pytest.raises(PuppetError, match="the project's own mesh"):
        check_mesh(source, file)
