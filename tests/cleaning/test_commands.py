"""`edit`, `check`, and the range that other commands take."""

import pytest

from tests.support.cleaning import WALK, apart, at, clip
from tests.support.commands import handpuppet, paths_in, run
from tests.support.data import data_file
from tests.support.motion import validator_errors


def test_the_commands_edit_and_check_a_file_and_a_folder(tmp_path):
    (folder := tmp_path / "in").mkdir()
    for name in ("mixamo.bvh", "mixed_orders_z_up.bvh"):
        (folder / name).symlink_to(data_file(f"bvh/{name}"))
    words = ("--start", 0.5, "--end", 1.5, "--trim", "--mirror", "--smooth", "--stretch", 2)
    report = run("edit", folder, *words, "--to", "bvh", "-o", tmp_path / "out")
    assert [one["frames"] for one in report["clips"].values()] == [61, 61]
    assert len(paths_in(tmp_path / "out/mixamo.bvh")["mixamorig:Hips"]) == 61
    output = tmp_path / "a.glb"
    run(
        "edit", folder / "mixamo.bvh", "--character", "mannequin", "--exaggerate", 1.2, "-o", output
    )
    assert validator_errors(output.read_bytes()) == []
    counts = [len(one["findings"]) for one in run("check", folder)["clips"].values()]
    assert counts == [0, 1]
    printed = handpuppet("check", folder / "mixed_orders_z_up.bvh").stdout
    assert "foot slide" in printed
    run(
        "edit",
        folder / "mixed_orders_z_up.bvh",
        *printed.split("edit with")[1].split(),
        "-o",
        output,
    )
    assert run("check", output)["findings"] == []


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("edit --smooth --start 9", "from 0 to 2.267 s"),
        ("edit --smooth --start 2 --end 1", "from 0 to 2.267 s"),
        ("edit --smooth --start -1", "from 0 to the clip's end"),
        ("edit --smooth --parts wing", "the parts are legs, trunk"),
        ("edit", "give a tool"),
        ("edit --stretch 2 --parts arms", "whole body"),
        ("edit --stretch 0", "from 0.05 to 20"),
        ("edit --speed 1:0", "seconds:speed"),
        ("edit --offset 1,nan,0", "three numbers"),
        ("edit --plant --parts head", "leftFoot, rightFoot, leftHand"),
        ("keys --end 30", "from 0 to 2.267 s"),
        ("keys --per-part --count 5", "by tolerance"),
    ],
)
def test_a_refusal_says_what_would_do(words, message, tmp_path):
    done = handpuppet(*words.split(), data_file("bvh/mixamo.bvh"), "-o", tmp_path / "a.glb")
    assert (done.returncode, message in done.stderr) == (1, True), done.stderr
    assert not [*tmp_path.iterdir()]


@pytest.mark.parametrize("command", ["convert", "retarget", "keys", "cycle"])
def test_start_and_end_trim_the_input_of_other_commands(command, tmp_path):
    report = run(command, data_file(WALK), "--start", 1, "--end", 2.25, "-o", tmp_path / "a.bvh")
    assert report["frames"] == 151
    if command == "convert":
        hips = paths_in(tmp_path / "a.bvh")["Hips"][:, [2, 0, 1]]
        assert apart(hips, at(clip(), "hips")[120:271]).max() < 1e-4
