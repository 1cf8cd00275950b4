"""What the role editor is told: twins, the test motion, and picks that outlive a role map."""

import numpy as np
import pytest

from hand_puppet_nodes.formats.character import load_character
from hand_puppet_nodes.pipeline.role_review import Reviewer, written_out
from hand_puppet_nodes.project.characters import keep_character, stored_settings
from hand_puppet_nodes.project.store import Store
from tests.support.families import family_gltf
from tests.support.misnamed import ODD, head_on_the_neck, pair


def reviewed(tmp_path, content, roles=""):
    (path := tmp_path / "hero.glb").write_bytes(content)
    rig = load_character(str(path), roles).rig
    return rig, Reviewer(rig, str(path), roles).review()


@pytest.mark.parametrize("named", [True, False])
def test_twins_are_found_by_name_or_by_place(tmp_path, named):
    _, review = reviewed(tmp_path, family_gltf("makehuman", named).to_glb())
    for joint in review.joints:
        x, y, z = joint.position
        if abs(x) < 1e-6 and not joint.name.endswith((".L", ".R")):
            assert joint.twin == -1
        else:
            assert review.joints[joint.twin].position == pytest.approx((-x, y, z))
    assert review.needs_a_look != named


def test_each_move_shows_its_own_part(tmp_path):
    rig, review = reviewed(tmp_path, family_gltf("unreal").to_glb())
    travel = {
        move.name: np.subtract(move.poses[-1], move.poses[0]).reshape(-1, 7)[:, :3]
        for move in review.moves
    }
    for name, role, still, least in (
        ("The left hand rises", "leftHand", "rightHand", 0.2),
        ("The right knee rises", "rightFoot", "leftFoot", 0.2),
        ("The hips sink, and the feet stay", "hips", "leftFoot", -0.2),
        ("The index fingers curl", "rightIndexDistal", "rightRingDistal", -0.02),
        ("The thumbs curl", "leftThumbDistal", "leftIndexDistal", -0.01),
    ):
        assert travel[name][rig.roles[role], 2] / least > 1, name
        assert np.linalg.norm(travel[name][rig.roles[still]]) < 0.01, name


@pytest.mark.parametrize(
    ("content", "picks"), [(head_on_the_neck, {"head": ODD}), (pair, {"character": "Bob"})]
)
def test_a_stored_character_keeps_its_picks_without_its_role_map(tmp_path, content, picks):
    rig, review = reviewed(tmp_path, content(), written_out(picks))
    assert review.picks == picks
    (store := Store(tmp_path / "one.puppet")).create()
    keep_character(store, rig)
    copy = stored_settings(store, rig.id)["character"]
    assert Reviewer(rig, copy, "").review().roles == review.roles
