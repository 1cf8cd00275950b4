"""Captured hands as files, played by a reader that shares no code with the writer."""

import numpy as np
import pytest

from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.formats.clip_settings import Reading
from hand_puppet_nodes.formats.clips import open_footage
from hand_puppet_nodes.performance.hands.frame import TIPS, HandFrame, Side
from hand_puppet_nodes.pipeline.finger_clips import export_hands
from hand_puppet_nodes.rig.roles import FINGER_BONES
from tests.support.data import character, data_file
from tests.support.fingers import framed, leap_hands, on_side, xr_hand
from tests.support.motion import Player, validator_errors


def both(hands):
    return [(on_side(hand, Side.LEFT), on_side(hand, Side.RIGHT)) for hand in hands]


def fist_frames(seconds, side=Side.LEFT):
    return framed([xr_hand("fist", side)] * round(60 * seconds + 1))


def read(path):
    opened = open_footage(
        path, Reading(units="m" if path.suffix == ".bvh" else "auto", t_pose="keep")
    )
    motion = opened.footage.motion
    return motion.times, dict(zip(motion.names, motion.world[..., :3].swapaxes(0, 1), strict=True))


def test_bare_hands_go_where_they_were_captured(tmp_path):
    hands = both(leap_hands("pinch.json")[::6])
    report = export_hands(framed(hands), tmp_path / "hands.glb", None, None, 0.0, 0.0)
    assert (report["hands"], report["frames"]) == (["left", "right"], len(hands))
    glb = (tmp_path / "hands.glb").read_bytes()
    assert validator_errors(glb) == []
    player = Player(glb)
    paths, skin = player.paths(player.times), player.skinned_vertices(0.0)[:, [2, 0, 1]]
    for column, side in enumerate(("left", "right")):
        for finger, tip in zip(FINGER_BONES, TIPS, strict=True):
            captured = np.array([pair[column].joints[tip] for pair in hands])
            assert abs(paths[f"{side}{finger}Tip"][:, [2, 0, 1]] - captured).max() < 0.001
            assert np.linalg.norm(skin - captured[0], axis=1).min() < 0.001


@pytest.mark.parametrize("suffix", [".bvh", ".fbx", ".gltf"])
def test_bare_hands_in_other_formats(tmp_path, suffix):
    hands, output = both(leap_hands("pinch.json")[:186:6]), tmp_path / f"hands{suffix}"
    assert export_hands(framed(hands), output, None, None, 0.0, 30.0)["frames"] == 16
    captured = [left.joints[9] for left, _ in hands[::2]]
    assert abs(read(output)[1]["leftIndexDistal"] - captured).max() < 0.001


def test_a_gap_is_bridged(tmp_path):
    hands = [(hand,) if not 10 < n < 30 else () for n, hand in enumerate(leap_hands("grab.json"))]
    for who in (None, character("mannequin")):
        export_hands(framed(hands[:40]), tmp_path / "gap.glb", who, None, 0.0, 0.0)
        times, paths = read(tmp_path / "gap.glb")
        assert len(times) == 40
        assert max(abs(np.diff(path, axis=0)).max() for path in paths.values()) < 0.01


def test_a_character_stands_at_ease_and_only_its_fingers_move(tmp_path):
    hands = [xr_hand(pose, Side.LEFT) for pose in ("flat", "fist")]
    report = export_hands(framed(hands, 2), tmp_path / "a.glb", character("mannequin"), None, 0, 0)
    paths = read(tmp_path / "a.glb")[1]
    moving = {name for name, path in paths.items() if np.ptp(path, axis=0).max() > 1e-4}
    assert moving == {"left" + f + bone for f, bones in FINGER_BONES.items() for bone in bones[1:]}
    assert paths["leftHand"][0, 2] < paths["leftUpperArm"][0, 2] - 0.4
    assert report["finger_joints"] == 15
    report = export_hands(
        framed(hands), tmp_path / "b.bvh", character("cesium_man.glb"), None, 0, 0
    )
    assert report["notes"] == ["Its left hand has no finger joints"]


@pytest.mark.parametrize("onto", [None, "mannequin"])
def test_fingers_merge_onto_a_body_from_the_offset(tmp_path, onto):
    body, who = data_file("bvh/mixamo.bvh"), onto and character(onto)
    wrist, last = (
        ("leftHand", "leftMiddleDistal")
        if onto
        else ("mixamorig:LeftHand", "mixamorig:LeftHandMiddle3")
    )
    results = []
    for pose in ("flat", "fist"):
        frames = framed([xr_hand(pose, Side.LEFT)] * 19)
        export_hands(frames, tmp_path / "merged.glb", who, body, 0.5, 0.0)
        results.append(read(tmp_path / "merged.glb"))
    (times, flat), (_, fist) = results
    during, outside = (times >= 0.5) & (times <= 0.8), (times < 0.2) | (times > 1.1)
    reach = [np.linalg.norm(paths[last] - paths[wrist], axis=1) for paths in (flat, fist)]
    assert (reach[1][during] < 0.7 * reach[0][during]).all()
    assert np.allclose(reach[0][outside], reach[1][outside])
    assert np.ptp(flat[wrist], axis=0).max() > 0.05
    changed = [name for name in flat if not np.allclose(flat[name], fist[name], atol=1e-5)]
    assert all("left" in name.lower() and name != wrist for name in changed)


def test_what_cannot_be_done_is_explained_and_writes_nothing(tmp_path):
    output, frames = tmp_path / "out.glb", fist_frames(0.1)
    for reason, given, body, offset in (
        ("no finger joints", frames, "bvh/bandai_run.bvh", 0),
        ("not a humanoid", frames, "rigs/fox.glb", 0),
        ("change --offset", frames, "bvh/bandai_run.bvh", 99),
        ("change --offset", frames, "bvh/bandai_run.bvh", float("nan")),
        ("no frame has", [HandFrame(0, "world")], "bvh/bandai_run.bvh", 0),
    ):
        with pytest.raises(PuppetError, match=reason):
            export_hands(given, output, None, data_file(body), offset, 0.0)
    assert not [*tmp_path.iterdir()]
