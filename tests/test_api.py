"""The Python API, against its page, the commands and a glTF player of the tests' own."""

import inspect
import re
import subprocess
import sys

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

import hand_puppet_nodes as puppet
from tests.support.commands import run
from tests.support.data import ROOT, data_file
from tests.support.motion import Player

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
    for kind in (puppet.Character, puppet.Clip, puppet.Keys):
        public = {written(name, one) for name, one in vars(kind).items() if name[0] != "_"}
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
