"""The Python API, against its page, the commands and a glTF player of the tests' own."""

import inspect
import re
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from scipy.spatial.distance import pdist
from scipy.spatial.transform import Rotation

import hand_puppet_nodes as puppet
from tests.support.commands import run
from tests.support.data import ROOT, data_file
from tests.support.motion import Player, validator_errors
from tests.support.props import block, saved

PAGE = (ROOT / "docs/api.md").read_text()
FILES = {
    "walk.bvh": "bvh/bandai_walk_turn_left.bvh",
    "hero.glb": "rigs/kenney_zombie.glb",
    "hands.json": "leap/pinch.json",
}


@pytest.fixture(scope="module")
def examples(tmp_path_factory):
    """The variables that the page's examples leave, and their folder."""
    names = {"folder": tmp_path_factory.mktemp("examples")}
    for name, real in FILES.items():
        (names["folder"] / name).symlink_to(data_file(real))
    saved(block(), names["folder"] / "cup.glb")
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(names["folder"])
        patch.setenv("XDG_CONFIG_HOME", str(names["folder"]))
        exec("\n".join(re.findall(r"```python\n(.*?)```", PAGE, re.DOTALL)), names)
    return names


def written(name, member):
    """As the page shows it: a function has its arguments and their defaults."""
    if not inspect.isfunction(member):
        return name
    signature = inspect.signature(member)
    bare = [p.replace(annotation=p.empty) for p in signature.parameters.values()]
    return name + str(inspect.Signature([p for p in bare if p.name != "self"])).replace("'", '"')


def test_the_page_has_every_name_argument_and_member_and_no_other():
    sections = dict(re.findall(r"^### `(.*?)`\n(.*?)(?=^#|\Z)", PAGE, re.MULTILINE | re.DOTALL))
    assert sections.keys() == {written(name, getattr(puppet, name)) for name in puppet.__all__}
    for kind in (puppet.Character, puppet.Clip, puppet.Keys, puppet.Shot, puppet.Pose):
        members = dict.fromkeys(inspect.get_annotations(kind)) | dict(vars(kind))
        public = {written(name, one) for name, one in members.items() if name[0] != "_"}
        assert {*re.findall(r"^\| `(.*?)`", sections[kind.__name__], re.MULTILINE)} == public


def test_importing_the_package_loads_no_library():
    code = """
import sys, hand_puppet_nodes as puppet
assert not hasattr(puppet, "Performer") and "numpy" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.parametrize(
    ("command", "name"),
    [
        ("keys walk.bvh --tolerance 20 --name Walk", "walk.glb"),
        ("perform hands.json --fps 30", "one_euro.bvh"),
    ],
)
def test_the_examples_write_what_the_commands_do(examples, command, name, monkeypatch):
    monkeypatch.chdir(folder := examples["folder"])
    run(*command.split(), "--character", "hero.glb", "-o", f"command_{name}")
    assert (folder / f"command_{name}").read_bytes() == (folder / name).read_bytes()
    assert (folder / "moving_average.bvh").read_bytes() != (folder / name).read_bytes()


def test_the_arrays_are_what_the_exported_keys_play(examples):
    keys, played = examples["keys"], examples["keys"].played
    player = Player((examples["folder"] / "walk.glb").read_bytes())
    nodes = {node["name"]: number for number, node in enumerate(player.tree["nodes"])}
    placed = player.matrices(played.times)
    z_up = np.stack([placed[nodes[name]] for name in played.joints], axis=1)[:, :, [2, 0, 1]]
    assert np.allclose(z_up[..., 3], played.positions, atol=1e-4)
    axes = z_up[..., :3] / np.linalg.norm(z_up[..., :3], axis=2, keepdims=True)
    assert np.allclose(axes, Rotation.from_quat(played.rotations).as_matrix(), atol=1e-3)
    assert np.allclose(player.times, keys.times)
    assert 5 < 1000 * examples["misses"].max() <= keys.worst_error_mm + 1e-3 <= 20.001
    for name, parent in zip(played.joints[1:], played.parents[1:], strict=True):
        assert nodes[name] in player.tree["nodes"][nodes[played.joints[parent]]]["children"]
    assert played.roles == examples["hero"].roles


def test_contacts_can_be_edited_and_a_retargeted_clip_goes_on_to_another_character(examples):
    again = puppet.retarget(examples["on_hero"], "mannequin", contacts={"leftFoot": []})
    assert not again.contacts["leftFoot"]
    assert again.contacts["rightFoot"]
    assert again.roles["leftHand"] == "leftHand"


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("puppet.read_clip('absent.bvh')", "absent.bvh: no such file"),
        ("puppet.perform('hands.json', parameters={'filtre': 1})", "no parameter 'filtre'"),
        ("puppet.retarget(walk, hero, root='feet')", "root must be one of auto, clip"),
        ("puppet.retarget(walk, hero, contacts={'nose': []})", "'nose' is not a part"),
        ("puppet.reduce_to_keys(walk, count=5, tolerance_mm=5)", "not both"),
        ("puppet.reduce_to_keys(walk, format='obj')", "format must be one of glb"),
        ("puppet.reduce_to_keys(walk, count=0)", "count must be at least 2"),
        ("keys.export('out.fbx')", "reduce the clip with format='fbx'"),
        ("puppet.retarget(walk, hero, contacts={'leftFoot': (0, 1)})", "a start and a later end"),
        ("walk.export(folder / 'walk.bvh')", "is also an input"),
        ("keys.export(folder / 'hero.glb')", "is also an input"),
        ("take.export(folder / 'hero.glb')", "is also an input"),
        ("walk.export('out.glb', fps=0)", "fps must be from 1 to 1000"),
    ],
)
def test_bad_input_is_named_and_writes_nothing(examples, code, message, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(puppet.PuppetError, match=re.escape(message)):
        exec(code, examples)
    assert not [*tmp_path.glob("out.*")]


def place_of(pose, role=None):
    return pose.positions[pose.joints.index(pose.roles[role]) if role else 0]


def test_the_example_hands_a_cup_over_and_its_file_plays_as_it_evaluates(examples):
    shot, content = examples["shot"], (examples["folder"] / "hand_over.glb").read_bytes()
    assert validator_errors(content) == []
    times, player = np.arange(6 * 24 + 1) / 24, Player(content)
    assert player.times == pytest.approx(times)
    frames, paths = [*map(shot.evaluate, times)], player.paths(times)
    for name in shot.actors:
        pose = frames[0][name]
        for role, node in {r: f"{name}:{j}" for r, j in pose.roles.items()}.items() or [
            (None, name)
        ]:
            wanted = np.array([place_of(frame[name], role) for frame in frames])
            assert paths[node][:, [2, 0, 1]] == pytest.approx(wanted, abs=1e-4), node
    lenses = [frame["Camera"].field_of_view for frame in frames]
    assert player.tracks[None, "pointer"][1][:, 0] == pytest.approx(lenses)
    assert (lenses[0], lenses[-1]) == pytest.approx((0.6, 0.4))
    assert place_of(frames[-1]["Camera"]) == pytest.approx((4, 3, 1.2))

    cup = np.array([place_of(frame["Cup"]) for frame in frames])
    assert cup[:25] == pytest.approx(np.tile((0.3, -0.3, 1.1), (25, 1)))
    assert np.linalg.norm(cup[-1] - cup[0]) > 0.2
    assert np.linalg.norm(cup[-1] - place_of(frames[-1]["Bo"], "leftHand")) < 0.2
    assert np.linalg.norm(place_of(frames[-1]["Ann"], "hips")[:2]) > 0.5
    camera, middle = frames[-1]["Camera"], frames[-1]["Cup"]
    way = (
        cup[-1]
        + Rotation.from_quat(middle.rotations[0].copy()).apply((0, 0, 0.05))
        - place_of(camera)
    )
    ahead = Rotation.from_quat(camera.rotations[0].copy()).apply((1, 0, 0))
    assert ahead == pytest.approx(way / np.linalg.norm(way), abs=1e-4)


def test_a_clip_that_was_made_on_a_character_is_not_retargeted_again(examples):
    shot, take = puppet.Shot(), examples["take"]
    shot.add_strip(name := shot.add_character(examples["hero"], y=2), take, speed=2)
    assert name == "hero"
    assert shot.span == pytest.approx((0, take.times[-1] / 2))
    pose, roles = shot.evaluate(take.times[200] / 2)[name], ("leftHand", "rightFoot", "head")
    theirs = [take.positions[200, take.joints.index(take.roles[role])] for role in roles]
    ours = [place_of(pose, role) for role in roles]
    assert pdist(ours) == pytest.approx(pdist(theirs), abs=1e-4)


def test_a_props_keys_are_in_the_world_and_bad_calls_change_nothing(examples, tmp_path):
    shot, cup = puppet.Shot(fps=30), examples["folder"] / "cup.glb"
    assert [shot.add_prop(cup, x=1, heading=1) for _ in range(2)] == ["cup", "cup 2"]
    shot.add_character()
    shot.key("cup", 0, interpolation="linear")
    shot.key("cup", 2, x=3, z=1)
    shot.hold("mannequin", "cup 2", 1)
    for call, words in (
        (lambda: shot.key("cup", 1, x=np.nan), "x must be from"),
        (lambda: shot.key("cup", 1, field_of_view=1), "cup is a prop, and this is for a camera"),
        (lambda: shot.key("cup 2", 2), "is being held"),
        (lambda: shot.key("mug", 1), "no actor 'mug'"),
        (lambda: shot.add_strip("cup", examples["walk"]), "this is for a character"),
        (lambda: shot.add_strip("mannequin", examples["walk"], last=900), "has only"),
        (lambda: shot.add_strip("mannequin", examples["walk"], repeats=9e4), "at most 60 minutes"),
        (lambda: shot.add_camera("Cup"), "there is an actor called Cup already"),
        (lambda: shot.hold("mannequin", "cup", part="tail"), "mannequin: .*tail"),
        (lambda: shot.reach("mannequin", "cup", part="head"), "no hand or foot"),
        (lambda: shot.export(cup), "cup.glb"),
        (lambda: shot.export(tmp_path / "all.bvh"), "BVH holds one character"),
    ):
        with pytest.raises(puppet.PuppetError, match=words):
            call()
    assert (shot.span, len(shot.actors), [*tmp_path.iterdir()]) == ((0, 2), 3, [])
    pose = shot.evaluate(0.5)["cup"]
    assert pose.positions[0] == pytest.approx((1.5, 0, 0.25))
    assert pose.rotations[0] == pytest.approx((0, 0, np.sin(0.5), np.cos(0.5)))


def test_a_projects_shot_exports_as_the_command_does_and_can_be_added_to(tmp_path):
    project = shutil.copy(data_file("released/shot.puppet"), tmp_path)
    before, shot = Path(project).read_bytes(), puppet.read_shot(project)
    shot.export(tmp_path / "ours.glb")
    run("export", project, "--shot", "-o", tmp_path / "command.glb")
    assert (tmp_path / "ours.glb").read_bytes() == (tmp_path / "command.glb").read_bytes()
    shot.key(shot.add_camera(), 1, x=2)
    assert shot.evaluate(1)["camera"].positions[0] == pytest.approx((2, 0, 1.2))
    assert Path(project).read_bytes() == before
    with pytest.raises(puppet.PuppetError, match="no shot 'Finale'"):
        puppet.read_shot(project, shot="Finale")
