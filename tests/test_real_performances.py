"""Every real recording on every humanoid, measured as the exported file plays."""

import numpy as np
import pytest

from hand_puppet_nodes.formats.character import read_model
from hand_puppet_nodes.formats.gltf_pruning import prune
from hand_puppet_nodes.pipeline.performance import Performer
from hand_puppet_nodes.pipeline.tuning import Tuning
from tests.support.data import HUMANOIDS, RECORDINGS, character, recording
from tests.support.motion import Player, animated_glb, foot_slide, rotation_steps, validator_errors

CHARACTERS = pytest.mark.parametrize("name", ["mannequin", *HUMANOIDS])


def perform(name, take):
    clip = Performer(character(name).rig, Tuning()).perform(recording(take))
    return clip, animated_glb(character(name), clip, "take")


@CHARACTERS
@pytest.mark.parametrize("take", RECORDINGS)
def test_the_export_is_sound(name, take):
    rig, (clip, glb) = character(name).rig, perform(name, take)
    player = Player(glb)
    assert player.times[0] == 0
    assert player.times[-1] == pytest.approx(RECORDINGS[take][1], abs=0.006)
    assert (rotation_steps(clip.joints) / np.diff(clip.times)[:, None]).max() < 1200

    between_keys = np.sort([*player.times, *(player.times[1:] + player.times[:-1]) / 2])
    matrices = player.matrices(between_keys)
    in_file = np.array([matrices[node][:, :, 3] for node in rig.mesh.nodes]).transpose(1, 0, 2)
    joints = (in_file @ np.transpose(rig.mesh.placement))[..., :3]
    assert np.allclose(joints[::2], clip.joints[..., :3], atol=1e-4)
    body = rig.skeleton.subtree(rig.roles["hips"])
    bones = joints[:, body[1:]] - joints[:, rig.skeleton.parents[body[1:]]]
    assert np.ptp(np.linalg.norm(bones, axis=2), axis=0).max() < 1e-5
    assert min(joints[:, body, 2].min(), in_file[:, body, 1].min()) > 0
    for ankle in rig.pair("Foot"):
        foot = joints[:, rig.skeleton.subtree(ankle)]
        assert foot_slide(foot, foot[:, 0, 2], 0.01) < 0.002


@CHARACTERS
def test_the_export_moves_keeps_its_looks_and_passes_the_validator(name):
    clip, glb = perform(name, "two_hands_enter_leave.json")
    rig, before, after = character(name).rig, read_model(character(name).rig.mesh.path), Player(glb)
    assert np.ptp(clip.joints[:, rig.roles["leftHand"], :3], axis=0).max() > 0.3 * rig.arm_length
    prune(before)  # as an export is
    assert after.buffer.startswith(before.buffer)
    for mesh in (*after.tree["meshes"], *before.tree["meshes"]):
        for primitive in mesh["primitives"]:
            primitive["attributes"].pop(
                "WEIGHTS_0", None
            )  # scaled to sum to one, where they did not
    for kind in ("meshes", "materials", "skins", "images", "textures", "extensions"):
        assert after.tree.get(kind) == before.tree.get(kind)
    assert [n.get("name") for n in after.tree["nodes"]] == [
        n.get("name") for n in before.tree["nodes"]
    ]
    assert validator_errors(glb) == []


def test_the_validator_can_fail():
    broken = character("mannequin").gltf.copy()
    broken.tree["nodes"][0]["rotation"] = [0, 0, 0.5, 0.5]
    assert [error["code"] for error in validator_errors(broken.to_glb())] == ["ROTATION_NON_UNIT"]
