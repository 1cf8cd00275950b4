import csv
import json
import shutil
import subprocess
import sys

import numpy as np
import pytest

from hand_puppet_nodes.cli.call import parse_argument
from tests.support import graph
from tests.support.commands import handpuppet
from tests.support.data import ROOT, data_file, service_frames
from tests.support.hands import RAISED, Script, leap_frame
from tests.support.leap_service import LeapService
from tests.support.motion import Player
from tests.support.rigs import Variant


@pytest.fixture
def take(tmp_path, mannequin):
    """Two seconds in which the right index finger rises."""
    script = Script(mannequin).enter("right").wait(1.11).move("right", 0.2, 0.7, index=RAISED)
    (tmp_path / "take.json").write_text(json.dumps([leap_frame(frame) for frame in script.frames]))
    return tmp_path / "take.json"


def report(*arguments, program=handpuppet):
    result = program(*arguments, "--json")
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout)


@pytest.mark.parametrize(
    ("options", "lifted"),
    [([], {"rightFoot"}), (["--view", "back"], {"leftFoot"}), (["--left-handed"], set())],
)
def test_perform_on_whole_frames(take, tmp_path, options, lifted):
    said = report("perform", take, "-o", tmp_path / "out.GLB", "--fps", 30, *options)
    player = Player((tmp_path / "out.GLB").read_bytes())
    assert (said["frames"], said["duration"]) == (61, 2.0)
    assert np.allclose(player.times, np.arange(61) / 30 if lifted else [0, 2])
    heights = {player.tree["nodes"][n]["name"]: m[0, 1, 3] for n, m in player.matrices([2]).items()}
    assert {foot for foot in ("leftFoot", "rightFoot") if heights[foot] > 0.2} == lifted


def test_perform_writes_a_bvh_in_centimetres(take, tmp_path):
    report("perform", take, "-o", path := tmp_path / "out.bvh", "--fps", 2, "--bvh-units", "cm")
    assert 80 < float(path.read_text().splitlines()[-1].split()[1]) < 110  # the hips' height


def test_perform_takes_the_graphs_parameter_file_and_says_if_nothing_moved(take, tmp_path):
    (tmp_path / "p.yaml").write_text("/**:\n  ros__parameters:\n    settle_time: 5\n    port: 1\n")
    result = handpuppet(
        "perform", take, "-o", tmp_path / "out.glb", "--params-file", tmp_path / "p.yaml"
    )
    assert result.returncode == 0
    assert "No hand stayed the 5 s" in result.stderr


def test_identify_has_a_row_for_every_fingertip(tmp_path):
    name = "orion_three_hands.json"
    report("identify", data_file(f"leap/{name}"), "-o", tmp_path / "out.csv")
    header, *rows = csv.reader((tmp_path / "out.csv").read_text().splitlines())
    frames, fingers = service_frames(name), ("thumb", "index", "middle", "ring", "little")
    expected = {
        (
            f"{(frame['timestamp'] - frames[0]['timestamp']) / 1e6:.6f}",
            str(h["id"]),
            h["type"],
            str(f["id"]),
            fingers[f["type"]],
        ): f["extended"]
        for frame in frames
        for h in frame["hands"]
        for f in frame["pointables"]
        if f["handId"] == h["id"]
    }
    assert header == ["time", "hand_id", "side", "finger_id", "finger", "flexion"]
    assert sorted(tuple(row[:5]) for row in rows) == sorted(expected)
    assert (
        np.mean(
            [
                (float(row[5]) > -0.5) == expected[tuple(row[:5])]
                for row in rows
                if row[4] != "thumb"
            ]
        )
        > 0.95
    )


def test_inspect_a_recording_a_humanoid_and_a_fox():
    hands = report("inspect", data_file("leap/two_hands_enter_leave.json"))
    assert hands["frames_by_hand_count"] == {"1": 150, "2": 908}
    hero = report("inspect", data_file("rigs/mixamo.glb"))
    assert hero["roles"]["leftLowerArm"] == "mixamorig:LeftForeArm"
    assert "mixamorig:HeadTop_End" in hero["unmatched_joints"]
    fox = report("inspect", data_file("rigs/fox.glb"))
    assert (hero["humanoid"], fox["humanoid"], "leftHand" in fox["missing_roles"]) == (
        True,
        False,
        True,
    )


def test_a_bones_name_stays_text_in_a_terminal(tmp_path):
    hero = Variant().renamed(lambda name: "\x1b[2J[red]\n" * (name == "neck") + name)
    assert " [2J[red] neck" in handpuppet("inspect", hero.save(tmp_path / "hero.glb")).stdout


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("perform cut.json -o out.glb", "cut.json: is not a whole Leap recording"),
        ("perform absent.json -o out.glb", "absent.json: no such file"),
        ("perform . -o out.glb", "is not a bag; give a rosbag2 folder"),
        ("perform take.json --character take.json -o out.glb", "take.json: is not a glTF"),
        ("perform take.json -o out.obj", "out.obj: this command writes .glb"),
        ("perform take.json -o absent/out.glb", "the folder absent does not exist"),
        ("perform take.json --character out.glb -o out.glb", "is also an input"),
        ("perform take.json -o out.glb --fps nan", "--fps must be from 1 to 1000"),
        ("perform take.json", "Missing option '--output'"),
        ("export old.puppet -o out.glb --timeline --fps 30", "a timeline has its rate"),
        ("export old.puppet -o out.glb --timeline --take 1", "give one of --layers, --take"),
        ("identify cut.json -o out.csv", "cut.json: is not a whole Leap recording"),
        ("inspect notes.pdf", "notes.pdf: is not a character"),
        ("doctor --leap-url nowhere", "must be like ws://"),
    ],
)
def test_bad_input_gets_one_line_and_leaves_no_output(
    take, tmp_path, arguments, message, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "cut.json").write_text(take.read_text()[:999])
    shutil.copy(ROOT / "tests/recordings/version_1.puppet", "old.puppet")
    result = handpuppet(*arguments.split())
    (line,) = result.stderr.splitlines()
    assert result.returncode != 0
    assert message in line
    assert {path.name for path in tmp_path.iterdir()} == {"take.json", "cut.json", "old.puppet"}


def test_call_sends_files_by_their_whole_paths_and_leaves_names_alone(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("path", "clip_roles", "contacts_file", "scheme"):
        assert parse_argument(f"{name}=a.yaml") == (name, str(tmp_path / "a.yaml"))
    for word in ("scheme=walk", "character=mannequin", "roles=", "path=~/a.glb", "name=a.yaml"):
        assert "=".join(parse_argument(word)) == word


def test_doctor_tries_the_devices_and_leaves_their_mode_alone(tmp_path, monkeypatch):
    (tmp_path / "leap.py").write_text("")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=":")
    with LeapService([{"timestamp": 1, "hands": []}]) as service:
        silent = report("doctor", "--leap-url", service.url, "--port", 0, program=graph.handpuppet)
        service.start()
        working = report("doctor", "--leap-url", service.url, "--port", service.port)
    assert "Nothing answers" in silent["leap_ws"]["message"]
    assert "unrelated library" in silent["leap"]["message"]
    assert [(one["leap_ws"]["ok"], one["port"]["ok"]) for one in (silent, working)] == [
        (False, True),
        (True, False),
    ]
    assert not any("optimize" in request for request in service.heard)


def test_without_ros_perform_works_and_isolating_says_what_is_missing(take, tmp_path):
    code = "import sys; sys.modules['rclpy'] = None\n"
    code += "from hand_puppet_nodes.cli.main import handpuppet; handpuppet()"
    results = [
        subprocess.run([sys.executable, "-c", code, *words], capture_output=True, text=True)
        for words in (
            ["perform", take, "-o", tmp_path / "out.glb"],
            ["launch", "live", "--isolate"],
        )
    ]
    assert [result.returncode for result in results] == [0, 1]
    assert "rclpy is not installed" in results[1].stderr
