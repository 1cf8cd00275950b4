import json

import numpy as np
import pytest

from hand_puppet_nodes.cli.app import app
from hand_puppet_nodes.errors import PuppetError
from tests.support.commands import run, saved
from tests.support.data import DATA, data_file
from tests.support.markers import GLOVE, GUITAR, marked, real_take
from tests.support.motion import Player


def mapped(folder, **sides):
    return "--map", saved(folder / "map.yaml", json.dumps(sides))


def test_the_table_has_every_mapped_role_in_metres_in_the_files_axes(tmp_path):
    source, output = data_file("markers/guitar_Pick1.csv"), tmp_path / "out.csv"
    report = run(
        "fingers", source, *mapped(tmp_path, right=GUITAR), "--rate", 120, "--compare", "-o", output
    )
    table, given = (np.genfromtxt(path, delimiter=",", names=True) for path in (output, source))
    roles = [role for role in GUITAR if role != "back"]
    assert table.dtype.names == ("time", *(f"right_{r}_{axis}" for r in roles for axis in "xyz"))
    assert table["time"] == pytest.approx(np.arange(2718) / 120, abs=1e-6)
    assert np.isfinite(table.tolist()).all()
    for role, name in (("little_tip", "RE1"), ("thumb_middle", "RA2")):
        apart = [table[f"right_{role}_{a}"] - given[name + a.upper()] / 1000 for a in "xyz"]
        assert np.median(np.linalg.norm(apart, axis=0)) < 0.003
    apart = [one["from_full_set_mm"] for one in report["right"]["sets"].values()]
    assert (len(apart), apart) == (7, sorted(apart))


def test_two_hands_of_one_actor_among_several(tmp_path):
    take, hand, _ = marked("pinch.json")
    right = take.points[:60]
    columns = {"Ann:R": right, "Ann:L": right * (1, -1, 1), "Bo:R": right + 1, "Bo:L": right + 2}
    names = [f"{who}{name}_{axis}" for who in columns for name in take.names for axis in "xyz"]
    rows = 1000 * np.hstack([*columns.values()]).reshape(60, -1)
    np.savetxt(
        source := tmp_path / "two.csv", rows, "%.3f", ",", header=",".join(names), comments=""
    )
    sides = {
        side: {role: letter + role for role in hand.roles} | {"back": [letter + n for n in "abcd"]}
        for side, letter in (("left", "L"), ("right", "R"))
    }
    options = (*mapped(tmp_path, **sides), "--rate", 100, "--actor", "ann")
    run("fingers", source, *options, "--calibration", source, "-o", tmp_path / "out.csv")
    table = np.loadtxt(tmp_path / "out.csv", delimiter=",", skiprows=1)[:, 1:].reshape(60, 2, 20, 3)
    assert table[:, 0] == pytest.approx(table[:, 1] * (1, -1, 1), abs=1e-5)
    assert np.median(np.linalg.norm(table[:, 1] - right[:, :20], axis=2)) < 0.002


def test_an_animated_hand_has_its_tips_under_the_markers(tmp_path, capsys):
    source, output = data_file("markers/glove_qualisys.tsv"), tmp_path / "hand.glb"
    words = ("fingers", source, *mapped(tmp_path, right=GLOVE), "--fps", 10, "-o", output)
    app(args=[*map(str, words)], standalone_mode=False)
    assert "tips_mm:" in capsys.readouterr().out
    (take, hand), paths = real_take("glove"), Player(output.read_bytes()).paths(np.arange(600) / 10)
    apart = paths["rightIndexDistal"][:, [2, 0, 1]] - take.points[::10, hand.roles["index_tip"]]
    distances = np.linalg.norm(apart, axis=1)
    assert (np.nanmedian(distances) < 0.03, np.nanstd(distances) < 0.001) == (True, True)


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        ({"index_tip": "index_top"}, (), "index_top.*pillow_left"),
        ({"back": ["hand_top"]}, (), "right hand needs three markers"),
        ({"back": ["hand_top", "right_elbow", "back_top"]}, (), "m apart; check the map"),
        ({}, ("--set", "5F-2T"), "one of 16f-4t"),
        ({}, ("--units", "m"), "--units"),
        ({}, ("--calibration", DATA / "markers/Gait.c3d"), "Gait.c3d: .*there is no marker"),
        ({}, ("--fps", 30), "for animations"),
    ],
)
def test_bad_input_names_its_cure_and_leaves_no_output(change, options, message, tmp_path):
    arguments = (*mapped(tmp_path, right=GLOVE | change), *options, "-o", tmp_path / "out.csv")
    with pytest.raises(PuppetError, match=message):
        run("fingers", data_file("markers/glove_qualisys.tsv"), *arguments)
    assert not (tmp_path / "out.csv").exists()
