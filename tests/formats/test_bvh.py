import re
from itertools import permutations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.formats.clip_settings import Reading
from hand_puppet_nodes.formats.clips import open_footage
from tests.support.bvh import CLIPS, XYZ, ZXY, Bvh, bvh_text, farthest, real, walk
from tests.support.commands import run, saved
from tests.support.data import data_file
from tests.support.motion import Player, validator_errors

ARM = [
    (0, "Hips", (0, 0, 0), f"{XYZ} {ZXY}"),
    (1, "Arm", (1, 0, 0), ZXY),
    (2, None, (0, 0.5, 0), ""),
]
CLEAN = bvh_text(ARM, [(0.5, -1.25, 2, 10, -20, 30, -4, 5, 6 * frame) for frame in range(3)])


def read(tmp_path, text, **reading):
    """Each node's path in the file's axes, and what else was found."""
    opened = open_footage(saved(tmp_path / "clip.bvh", text), Reading(**{"units": "m"} | reading))
    motion = opened.footage.motion
    return dict(
        zip(motion.names, motion.world[..., [1, 2, 0]].transpose(1, 0, 2), strict=True)
    ), opened


@pytest.mark.parametrize("name", CLIPS)
def test_a_real_file_converts_within_a_tenth_of_a_millimetre_and_back(name, tmp_path):
    source, glb, back = real(name), tmp_path / "clip.glb", tmp_path / "back.bvh"
    report = run("convert", data_file(f"bvh/{name}"), "-o", glb)
    assert (report["frames"], report["t_pose"] is not None, report["notes"]) == (
        *CLIPS[name][1:],
        [],
    )
    player = Player(glb.read_bytes())
    assert player.times == pytest.approx(source.times, abs=1e-5)
    assert farthest(player.paths(player.times), source.paths) < 1e-4
    assert not name.startswith(("mixed", "jackson")) or validator_errors(glb.read_bytes()) == []
    run("convert", glb, "-o", back)
    again = Bvh(back.read_text())
    assert again.names == source.names
    assert again.times == pytest.approx(source.times, abs=1e-5)
    assert farthest(again.paths, source.paths) < 1e-4


def test_joints_with_no_three_and_six_channels(tmp_path):
    joints = [
        (0, "A", (0, 1, 0), ""),
        (1, "B", (9, 9, 9), f"{XYZ} {ZXY}"),
        (2, "C", (1, 0, 0), ZXY),
        (3, "D", (9, 9, 9), f"{XYZ} {ZXY}"),
        (4, None, (0, 0, 1), ""),
    ]
    text = bvh_text(joints, [(2, 0, 0, 90, 0, 0, 90, 0, 0, 3, 0, 0, 0, 0, 90)])
    expected = {
        "A": (0, 1, 0),
        "B": (2, 1, 0),
        "C": (2, 2, 0),
        "D": (-1, 2, 0),
        "D_End": (-2, 2, 0),
    }
    expected = {name: np.array([place]) for name, place in expected.items()}
    assert farthest(read(tmp_path, text)[0], expected) < 1e-6
    run("convert", tmp_path / "clip.bvh", "-o", tmp_path / "out.bvh", "--units", "m")
    assert farthest(Bvh((tmp_path / "out.bvh").read_text()).paths, expected) < 1e-5


def test_position_channels_that_are_only_padding_leave_the_offset(tmp_path):
    padded = [ARM[0], (1, "Arm", (1, 0, 0), f"{XYZ} {ZXY}"), ARM[2]]
    assert read(tmp_path, bvh_text(padded, [[0] * 12]))[0]["Arm"][0] == pytest.approx((1, 0, 0))


@pytest.mark.parametrize("first", [*permutations("XYZ")], ids="".join)
def test_every_rotation_order_gives_the_same_pose(first, tmp_path):
    rotations, orders = Rotation.random(2, rng=1), ["".join(first), "".join(first[::-1])]
    names = [" ".join(f"{axis}rotation" for axis in order) for order in orders]
    joints = [
        (0, "A", (0, 0, 0), names[0]),
        (1, "B", (1, 2, 3), names[1]),
        (2, None, (3, 1, 2), ""),
    ]
    row = np.hstack(
        [rotation.as_euler(order, True) for rotation, order in zip(rotations, orders, strict=True)]
    )
    tip = rotations[0].apply(np.add((1, 2, 3), rotations[1].apply((3, 1, 2))))
    assert read(tmp_path, bvh_text(joints, [row]))[0]["B_End"][0] == pytest.approx(tip, abs=1e-5)


def test_names_survive_a_read_and_a_write(tmp_path):
    names = ["Bip01 Neck", "Model:Hips", "Head_End", "End Site Marker", "Größe"]
    joints = [(depth, name, (0, 0.3, 0), ZXY) for depth, name in enumerate(names)]
    text = bvh_text([*joints, (5, None, (0, 0.1, 0), "")], [[5] * 15] * 2)
    run("convert", saved(tmp_path / "a.bvh", text), "-o", tmp_path / "b.gltf")
    run("convert", tmp_path / "b.gltf", "-o", tmp_path / "c.bvh")
    assert re.findall("(?:ROOT|JOINT) (.*)", (tmp_path / "c.bvh").read_text()) == names


AS_SAVED = {
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "cr": lambda text: text.replace("\n", "\r"),
    "tabs": lambda text: text.replace(" ", "\t"),
    "padding": lambda text: text.replace(" ", "   ").replace("\n", " \t\n"),
    "blank lines": lambda text: "\n" + text.replace("\n", "\n\n"),
    "a byte order mark": lambda text: "\ufeff" + text,
    "a title": lambda text: "Take 12, the good one\n" + text,
    "comments": lambda text: text.replace("MOTION\n", "# by hand\nMOTION\n"),
    "lower case": lambda text: text.lower().replace("hips", "Hips").replace("arm", "Arm"),
    "upper case": lambda text: text.upper().replace("HIPS", "Hips").replace("ARM", "Arm"),
    "braces after names": lambda text: re.sub(r"\n *\{", " {", text),
    "decimal commas": lambda text: text.replace(".", ","),
    "commas": lambda text: re.sub(r"(\d) (?=[-\d])", r"\1,", text),
    "semicolons": lambda text: re.sub(r"(\d) (?=[-\d])", r"\1;", text).replace(".", ","),
    "exponents": lambda text: text.replace("0.500000", "5.0E-1").replace("Frames:", "Frames:    "),
    "no last line end": str.rstrip,
}
NOTED = {
    "too many stated": (
        lambda text: text.replace("Frames: 3", "Frames: 4"),
        "states 4 frames but holds 3",
    ),
    "too few stated": (
        lambda text: text.replace("Frames: 3", "Frames: 0"),
        "states 0 frames but holds 3",
    ),
    "run together": (
        lambda text: text.replace(" -1.25", "-1.25"),
        "run together, first on line 19",
    ),
    "cut off": (lambda text: text + "0.5 -1.2", "Line 22 is cut off"),
}


@pytest.mark.parametrize("way", [*AS_SAVED, *NOTED])
def test_it_reads_the_same_however_it_was_saved(way, tmp_path):
    change, note = NOTED.get(way) or (AS_SAVED[way], None)
    paths, opened = read(tmp_path, change(CLEAN))
    assert farthest(paths, Bvh(CLEAN).paths) < 1e-6
    assert opened.footage.motion.duration == pytest.approx(2 / 30)
    assert [note in one for one in opened.notes] == [True] * bool(note)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("HIERARCHY", "", "no HIERARCHY"),
        ("MOTION", "", "line 17: 'Frames: 3' does not belong"),
        ("}\nMOTION", "MOTION", "line 15: MOTION comes before the skeleton is whole"),
        ("OFFSET 1 0 0", "OFFSET 1 0", "line 8: has 2 numbers where 3 belong"),
        ("OFFSET 1 0 0", "", "'Arm' has no OFFSET"),
        ("CHANNELS 3", "CHANNELS 4", "line 9: CHANNELS must have a count"),
        ("Yrotation\n", "Wrotation\n", "line 5: CHANNELS must have a count"),
        (" 6.000000", "", "line 20: has 8 numbers where 9 belong"),
        (" 6.000000", " nan", "line 20: holds nan"),
        (" 6.000000", " six", "line 20: .*'six'"),
        ("0.033333333", "0", "line 18: Frame Time must be"),
        ("Frame Time: 0.033333333", "", "has no Frame Time"),
    ],
)
def test_damage_is_named_with_its_line(old, new, message, tmp_path):
    with pytest.raises(PuppetError, match=f"clip.bvh: .*{message}"):
        read(tmp_path, CLEAN.replace(old, new))


@given(st.integers(0, len(CLEAN)), st.integers(0, 30), st.text("{}\n -.e0#:,", max_size=4))
def test_no_edit_gives_anything_but_a_clip_or_a_message(tmp_path_factory, start, size, filler):
    try:
        paths = read(
            tmp_path_factory.mktemp("edit"), CLEAN[:start] + filler + CLEAN[start + size :]
        )[0]
    except PuppetError:
        return
    assert np.isfinite([*paths.values()]).all()


def test_nesting_past_the_limit_is_refused(tmp_path):
    with pytest.raises(PuppetError, match="nested 256 deep"):
        read(tmp_path, bvh_text([(depth, f"j{depth}", (0, 1, 0), "") for depth in range(300)], []))


@pytest.mark.parametrize(
    ("unit", "metres"), {"m": 1, "cm": 0.01, "mm": 0.001, "in": 0.0254}.items()
)
def test_units_are_inferred_announced_and_overridden(unit, metres, tmp_path):
    source, scaled = saved(tmp_path / "m.bvh", walk(1)[0]), tmp_path / "scaled.bvh"
    run("convert", source, "-o", scaled, "--bvh-units", "cm")
    text = scaled.read_text()
    if unit != "cm":
        head, rows = text.split("Frame Time:")
        head = re.sub(r"-?\d+\.\d+", lambda number: str(float(number[0]) / 100 / metres), head)
        step, *rows = rows.splitlines()
        table = np.loadtxt(rows)
        table[:, :3] /= 100 * metres
        text = f"{head}Frame Time:{step}\n" + "\n".join(" ".join(map(str, row)) for row in table)
    paths, opened = read(tmp_path, text, units="auto")
    assert (opened.units, opened.up) == (f"{unit} (from its size)", "y (from its posture)")
    assert farthest(paths, Bvh(source.read_text()).paths) < 1e-4
    paths, opened = read(tmp_path, text, units="ft", up="z")
    assert (opened.units, opened.up) == ("ft (as told)", "z (as told)")
    assert paths["Hips"][-1, 1] == pytest.approx(0.8 / metres * 0.3048, rel=1e-4)
