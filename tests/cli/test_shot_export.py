"""`handpuppet export --shot`, and what `inspect` says of shots."""

import shutil

import numpy as np
import pytest
from msgspec.structs import replace

from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.pipeline.sources import load_actor
from hand_puppet_nodes.project.migration import migrate
from hand_puppet_nodes.project.project import Project
from hand_puppet_nodes.project.store import Store
from hand_puppet_nodes.shot.model import Actor, Constraint, Placement
from hand_puppet_nodes.shot.rigs import CAMERA
from tests.support.commands import handpuppet, run
from tests.support.data import data_file
from tests.support.motion import Player, validator_errors
from tests.support.props import block, saved

TIMES = np.arange(25) / 24


def offsets_in(bvh):
    lines = [line.split() for line in bvh.read_text().splitlines()]
    return np.array([words[1:] for words in lines if words[0] == "OFFSET"], float)


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    """The released one, with a second shot in which its character has a twin, who holds a cup."""
    folder = tmp_path_factory.mktemp("shots")
    shutil.copyfile(data_file("released/shot.puppet"), path := folder / "film.puppet")
    migrate(Store(path))
    project, cup = Project(path), folder / "cup.glb"
    kind, rig, *_ = load_actor(project.store, saved(block(), cup), "auto", "", lambda _: None)
    (first,) = project.work.shots
    ann = replace(first.actors[0], name="Ann")
    twin = replace(ann, id=901, name="Twin", placement=Placement(2, 1, 0, np.pi / 2))
    hold = Constraint(904, "hold", twin.id, target_part="rightHand")
    actors = (
        *(ann, twin),
        Actor(902, "Cup", kind, rig.id, Placement(2.3, 1, 1), constraints=(hold,)),
        Actor(903, "Camera", "camera", CAMERA.id, Placement(5, 0, 1, np.pi)),
    )
    second = replace(first, id=900, name="Two", actors=actors, fps=24, length=1.0, camera=903)
    project.edit("Added a shot", project.work.with_shot(second))
    project.close()
    cup.unlink()
    return path


def test_inspect_lists_shots_and_actors(project):
    first, second = run("inspect", project)["shots"].values()
    assert (first["open"], second["open"], second["duration"]) == (True, False, 1)
    actors = [(one["name"], one["kind"], one["constraints"]) for one in second["actors"].values()]
    assert actors[1:] == [
        ("Twin", "character", []),
        ("Cup", "prop", ["hold"]),
        ("Camera", "camera", []),
    ]
    assert "cup.glb" in handpuppet("inspect", project).stdout


def test_inspect_gives_an_older_projects_own_version_layers_and_timeline():
    report = run("inspect", data_file("released/shot.puppet"))
    assert report["version"] == 2
    assert report["layers"]
    assert report["timeline"]["keys"] > 1


def test_a_named_shot_has_every_actor_with_its_constraints_baked(project, tmp_path):
    report = run("export", project, "--shot", "two", "-o", path := tmp_path / "two.glb")
    assert (report["actors"], report["frames"]) == (["Ann", "Twin", "Cup", "Camera"], 25)
    assert validator_errors(path.read_bytes()) == []
    paths = Player(path.read_bytes()).paths(TIMES)
    bones = [name.removeprefix("Ann:") for name in paths if name.startswith("Ann:")]
    for bone in bones:  # a quarter turn to the left, with y up
        x, y, z = paths[f"Ann:{bone}"].T
        assert paths[f"Twin:{bone}"] == pytest.approx(np.c_[1 + z, y, 2 - x], abs=1e-5)
    gaps = [np.linalg.norm(paths["Cup"] - paths[f"Twin:{bone}"], axis=1) for bone in bones]
    assert paths["Cup"][0] == pytest.approx((1, 1, 2.3))
    assert np.ptp(paths["Cup"], axis=0).max() > 1e-3 > 100 * np.ptp(gaps, axis=1).min()

    report = run(
        "export", project, "900", "--actor", "cup", "--fps", 48, "--name", "Sip", "-o", path
    )
    alone = Player(path.read_bytes())
    assert (report["frames"], alone.tree["animations"][0]["name"]) == (49, "Sip")
    nodes = alone.matrices(TIMES)
    assert nodes[alone.tree["scenes"][0]["nodes"][0]][:, :3, 3] == pytest.approx(
        paths["Cup"], abs=1e-5
    )


@pytest.mark.parametrize("what", ["--shot", "--timeline", "--layers", "--take 1"])
def test_a_bvh_can_be_in_centimetres(project, tmp_path, what):
    for unit in ("m", "cm"):
        run("export", project, *what.split(), "-o", tmp_path / f"{unit}.bvh", "--bvh-units", unit)
    metres, centimetres = (offsets_in(tmp_path / f"{unit}.bvh") for unit in ("m", "cm"))
    assert 0.2 < metres.max() < 2
    assert centimetres == pytest.approx(100 * metres, abs=1e-3)


def test_the_open_shot_goes_beside_its_project_and_over_nothing(project):
    reports = [run("export", project, "--shot", "--fps", 2) for _ in range(2)]
    name = reports[0]["shot"]
    assert name != "Two"
    assert [one["output"] for one in reports] == [
        str(project.resolve().with_name(f"{name}{count}.glb")) for count in ("", " (2)")
    ]


@pytest.mark.parametrize(
    ("words", "suffix", "refusal"),
    [
        ("--shot Three", "glb", r"no shot 'Three'; there are .*900 \(Two\)"),
        ("--shot Two --actor Bo", "glb", "no actor 'Bo'"),
        ("--shot Two", "bvh", r"BVH holds one character.*\(Ann, Twin\)"),
        ("--shot Two --in-place", "glb", "in place is for a character alone"),
        ("--shot --layers", "glb", "give one of"),
        ("--actor Ann --take 1", "glb", "give one of"),
        ("Two --actor Cup --timeline", "glb", "Cup is a prop; export it with --shot"),
    ],
)
def test_what_cannot_be_exported_is_refused(project, tmp_path, words, suffix, refusal):
    with pytest.raises(PuppetError, match=refusal):
        run("export", project, *words.split(), "-o", tmp_path / f"out.{suffix}")
    assert not [*tmp_path.iterdir()]
