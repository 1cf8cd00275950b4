"""The real recordings and rigs, which are read in place and are not part of the project."""

import json
import os
from functools import cache
from pathlib import Path

import pytest

from hand_puppet_nodes.formats.character import load_character
from hand_puppet_nodes.formats.leap_recording import read_recording

ROOT = Path(__file__).parents[2]
DATA = ROOT.parent / "shared" / "data"

HUMANOIDS = [
    *("cesium_man.glb", "cesium_man_unnamed_joints.gltf", "cryptovoxels.vrm", "kaykit_knight.glb"),
    *("kenney_zombie.glb", "mixamo.glb", "quaternius_male.glb"),
]
# Frames and seconds, as listed with the files.
RECORDINGS = {
    "two_hands_enter_leave.json": (1058, 14.21),
    "two_hands_flapping.json": (328, 3.1),
    "fingers_bending.json": (500, 4.41),
    "pinch.json": (307, 2.69),
    "grab.json": (374, 3.3),
    "pinch_packed.json": (133, 2.35),
    "pinch_packed.json.lz": (133, 2.35),
    "finger_tap_54fps_packed.json": (89, 1.64),
    "v1_two_hands_unlabelled.json": (744, 8.84),
    "orion_hands_enter_leave.json": (132, 2.77),
    "orion_three_hands.json": (144, 1.26),
    "orion_pinch.json": (501, 4.41),
}
LABELLED = [name for name in RECORDINGS if name.endswith(".json") and "unlabelled" not in name]


def need(present, what):
    if not present and os.environ.get("CI"):
        pytest.fail(f"needs {what}")
    if not present:
        pytest.skip(f"needs {what}", allow_module_level=True)


def data_file(name):
    need((DATA / name).exists(), f"../shared/data/{name}")
    return DATA / name


@cache
def character(name):
    return load_character(name if name == "mannequin" else str(data_file(f"rigs/{name}")))


@cache
def recording(name):
    return read_recording(data_file(f"leap/{name}"))


def service_frames(name):
    """A recording's frames as dictionaries, read without the product's code."""
    document = json.loads(data_file(f"leap/{name}").read_text())
    frames = document if isinstance(document, list) else document.get("data", document["frames"])
    if isinstance(frames[0], dict):
        return frames
    _, _, hands, fingers, _ = frames[0]
    return [
        {
            "timestamp": row[1],
            "hands": [dict(zip(hands["hands"][0], hand, strict=True)) for hand in row[2]],
            "pointables": [dict(zip(fingers["pointables"][0], f, strict=True)) for f in row[3]],
        }
        for row in frames[1:]
    ]
