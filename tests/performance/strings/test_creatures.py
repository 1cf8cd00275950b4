import numpy as np
import pytest

from hand_puppet_nodes.devices.demo import Demo
from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.formats.character import load_character
from hand_puppet_nodes.performance.strings.mapper import SchemeMapper
from hand_puppet_nodes.performance.strings.scheme import SchemeSettings
from hand_puppet_nodes.posing.grabbing.parts import GrabbableParts
from hand_puppet_nodes.posing.motions import refitted
from hand_puppet_nodes.rig.description import describe, rig_of
from hand_puppet_nodes.rig.skeleton import RigPose
from tests.support.commands import paths_in, run
from tests.support.creatures import creature, creature_file, surface
from tests.support.data import character, data_file
from tests.support.posing import Animator, body_of
from tests.support.takes import Session

PAWS = ("leftForepaw", "rightForepaw", "leftHindpaw", "rightHindpaw")


def parts_of(rig):
    return {part: rig.skeleton.names[joint] for part, joint in rig.parts.items()}


def test_the_fox_has_the_same_parts_with_its_names_stripped(tmp_path):
    fox = character("fox.glb")
    assert [parts_of(fox.rig)[part] for part in ("hips", "head", "tail", *PAWS[::3])] == [
        *("b_Hip_01", "b_Head_05", "b_Tail03_014", "b_LeftHand_011", "b_RightFoot02_022")
    ]
    gltf = fox.gltf.copy()
    for node in gltf.tree["nodes"]:
        node.pop("name", None)
    (tmp_path / "bare.glb").write_bytes(gltf.to_glb())
    bare = load_character(str(tmp_path / "bare.glb")).rig
    assert rig_of(describe(bare)).parts == fox.rig.parts
    assert not bare.is_humanoid
    assert not fox.rig.nearly_humanoid


@pytest.mark.parametrize(("heading", "scale"), [(0, 1), (180, 100), (-90, 0.1), (37, 1)])
@pytest.mark.parametrize(
    ("shape", "expected"),
    [
        ("cat", {"head": "s4", "jaw": "j0", "tail": "t2", "leftForepaw": "fA3", "chest": "s2"}),
        ("lizard", {"head": "s3", "tail": "t2", "leftForepaw": "fA2", "rightHindpaw": "hB2"}),
    ],
)
def test_parts_are_found_by_shape_whatever_the_facing(tmp_path, shape, expected, heading, scale):
    assert (
        parts_of(creature(tmp_path, shape, heading=heading, scale=scale).rig).items()
        >= expected.items()
    )


@pytest.mark.parametrize("shape", ["stick", "snake", "lamp"])
def test_any_skeleton_is_performed_exported_and_reduced(tmp_path, shape):
    out, file = tmp_path / "out.glb", creature_file(tmp_path, shape)
    run("perform", data_file("leap/pinch.json"), "--character", file, "-o", out)
    assert max(np.ptp(path, axis=0).max() for path in paths_in(out).values()) > 0.005
    assert run("keys", out, "--character", file, "-o", tmp_path / "k.bvh")["worst_error_mm"] <= 10


@pytest.mark.parametrize(
    ("command", "given", "options", "message"),
    [
        ("retarget", "bvh/cmu_12_01_walk.bvh", [], "retargeting needs a humanoid, and fox.glb"),
        ("perform", "leap/pinch.json", ["--scheme", "arms"], "the scheme arms needs a humanoid"),
    ],
)
def test_what_needs_a_humanoid_says_so(tmp_path, command, given, options, message):
    fox = data_file("rigs/fox.glb")
    with pytest.raises(PuppetError, match=message):
        run(command, data_file(given), "--character", fox, *options, "-o", tmp_path / "out.glb")


def test_the_fox_is_posed_over_planted_paws():
    animator = Animator("fox.glb")
    paws, start = [animator.at(paw) for paw in PAWS], animator.at("leftForepaw")
    animator.seek(10)
    animator.drag("hips", (0.05, 0.1, -0.3))
    animator.drag("tail", (0, 0.3, -2), spot=(-0.1, 0, -0.1))
    for frame in (5, 10):
        assert np.allclose([animator.at(paw, frame) for paw in PAWS], paws, atol=1e-3)
        pose = animator.body.pose(animator.player.local_pose(frame))
        assert surface(animator.character, pose)[:, 2].min() > -0.003
    animator.drag("leftForepaw", (0.3, 0, 0.4))
    assert np.allclose(animator.at("leftForepaw"), np.add(start, (0.3, 0, 0.4)), atol=1e-3)
    animator.mirror([])
    assert np.allclose(
        animator.at("rightForepaw"), (np.add(start, (0.3, 0, 0.4))) * (1, -1, 1), atol=5e-3
    )

    assert len(refitted(animator.timeline, animator.body, body_of("mannequin")).keys) == 1
    again = refitted(animator.timeline, animator.body, animator.body)
    assert np.allclose(again.keys[1].local_pose, animator.timeline.keys[1].local_pose, atol=1e-3)


def test_a_hand_finds_the_part_of_a_creature_that_it_is_at():
    body = body_of("fox.glb")
    rig, rest = body.rig, body.pose(Animator("fox.glb").local_pose())
    tail = rig.parts["tail"]
    spot = GrabbableParts(rig, digits=False).nearest(
        RigPose(0, rig.id, rest), rig.skeleton.position(tail), (0, 0, 0)
    )
    assert spot.joint == tail


def test_a_take_of_a_creature_reduces_to_keys_but_is_not_retargeted(tmp_path):
    session = Session(path := tmp_path / "fox.puppet", character("fox.glb").rig, count_in=0)
    demo = Demo()
    session.perform([demo.frame(0, 0)])
    session.recorder.record()
    session.perform([demo.frame(step / 30, step * 10**9 // 30) for step in range(90)])
    session.recorder.stop()
    session.project.close()
    report = run("keys", path, "-o", tmp_path / "keys.glb")
    assert (2 < report["keys"] < 30, report["worst_error_mm"] <= 10) == (True, True)
    with pytest.raises(PuppetError, match="not a humanoid"):
        run("retarget", path, "-o", tmp_path / "out.glb")


def test_a_scheme_chosen_for_a_humanoid_gives_way_in_silence_to_a_creature(mannequin):
    mapper = SchemeMapper(mannequin, SchemeSettings(scheme="marionette"))
    mapper.change_rig(character("fox.glb").rig)
    assert (mapper.scheme.name, mapper.note()) == ("quadruped", "")
    mapper.configure(SchemeSettings(scheme="arms"))
    assert "needs a humanoid" in mapper.note()
