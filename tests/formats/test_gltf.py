import base64
import contextlib
import json
import random

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.formats.character import load_character
from hand_puppet_nodes.formats.exports import on_frames
from hand_puppet_nodes.formats.gltf import Gltf, read_gltf
from hand_puppet_nodes.formats.gltf_scene import local_matrix
from hand_puppet_nodes.formats.rig_motion import footage_of
from hand_puppet_nodes.motion.clip import RigClip
from hand_puppet_nodes.pipeline.performance import Performer
from hand_puppet_nodes.pipeline.tuning import Tuning
from tests.support.hands import RAISED, Script
from tests.support.motion import Player, animated_glb, validator_errors
from tests.support.rigs import Variant


@pytest.fixture(scope="module")
def frames(mannequin):
    script = Script(mannequin).enter("right").enter("left").wait(1.1)
    script.move("left", 0.3, 0, offset=(0.02, 0.05, 0.1))
    return script.move(
        "right", 0.3, 0.6, offset=(0.02, 0, -0.04), angles=(0, 30, 20), index=RAISED
    ).frames


def exported(character, frames):
    clip = Performer(character.rig, Tuning()).perform(frames)
    return clip, animated_glb(character, clip, "take")


def test_a_rig_in_centimetres_under_a_turned_armature_skins_as_its_plain_twin(tmp_path, frames):
    plain, odd = Variant().load(tmp_path), Variant().in_centimetres().load(tmp_path)
    assert np.allclose(odd.rig.skeleton.positions, plain.rig.skeleton.positions, atol=1e-5)
    assert np.allclose(
        odd.rig.collision_shapes.trunk.half, plain.rig.collision_shapes.trunk.half, atol=1e-5
    )
    before = [Player(one.gltf.to_glb()).skinned_vertices(0) for one in (plain, odd)]
    after = [Player(exported(one, frames)[1]).skinned_vertices(9) for one in (plain, odd)]
    assert np.allclose(*before, atol=1e-4)
    assert np.allclose(*after, atol=1e-4)
    assert abs(after[0] - before[0]).max() > 0.3


@pytest.mark.parametrize(
    ("degrees", "scale"),
    [((0, -88, 0), (1, 1, 1)), ((90, 0, 0), (100, 100, 100)), ((0, 30, 0), (-1, 1, 1))],
)
def test_limbs_point_the_same_way_whatever_the_rest_pose_facing_and_scale(
    tmp_path, frames, degrees, scale
):
    variant = Variant().under(degrees, scale, (1, 2, 3))
    variant.posed(leftUpperArm=(0, 0, -45), rightUpperArm=(0, 0, 45), rightLowerArm=(0, 20, 0))
    variant.rebound()
    for node in variant.nodes.values():  # some exporters write matrices
        if "translation" in node:
            node["matrix"] = local_matrix(node).T.ravel().tolist()
            del node["translation"]
            node.pop("rotation", None)
    directions = []
    for character in (Variant().load(tmp_path), variant.load(tmp_path)):
        rig, glb = character.rig, exported(character, frames)[1]
        world = Player(glb).matrices([9])
        at = {
            role: rig.mesh.placement @ world[rig.mesh.nodes[j]][0, :, 3]
            for role, j in rig.roles.items()
        }
        bones = np.array(
            [
                np.diff([at[side + part][:3] for part in parts], axis=0)
                for side in ("left", "right")
                for parts in (("UpperArm", "LowerArm", "Hand"), ("UpperLeg", "LowerLeg", "Foot"))
            ]
        )
        directions.append(bones / np.linalg.norm(bones, axis=-1, keepdims=True))
    assert np.degrees(np.linalg.norm(np.subtract(*directions), axis=-1)).max() < 1
    assert validator_errors(glb) == []


def test_a_character_saved_in_mid_stride_stands_as_it_was_modelled(tmp_path, frames):
    striding = Variant().posed(
        rightUpperLeg=(20, 0, 0), rightLowerLeg=(45, 0, 0), spine=(0, 15, 10)
    )
    clips = [exported(one.load(tmp_path), frames)[0] for one in (Variant(), striding)]
    assert np.allclose(clips[0].joints, clips[1].joints, atol=1e-4)


def test_a_foot_modelled_on_tiptoe_stays_above_the_floor(tmp_path, frames):
    character = (
        Variant().posed(rightFoot=(40, 0, 0), rightLowerLeg=(50, 0, 0)).rebound().load(tmp_path)
    )
    assert exported(character, frames)[0].joints[..., 2].min() > 0


def test_a_root_on_the_floor_that_carries_legs_and_spine_does_not_tip_the_body(tmp_path, frames):
    variant = Variant()
    for child in variant.nodes["hips"]["children"]:
        variant.gltf.tree["nodes"][child]["translation"][1] += 0.95
    variant.nodes["hips"]["translation"] = [0, 0, 0]
    character = variant.rebound().load(tmp_path)
    hips = exported(character, frames)[0].joints[:, character.rig.roles["hips"], 2]
    assert hips.min() > 0.5
    assert (
        character.rig.skeleton.distance(
            character.rig.roles["hips"], character.rig.roles["leftUpperLeg"]
        )
        < 0.2
    )


def test_alternating_signs_change_neither_resampling_nor_the_export(tmp_path, frames):
    character = Variant().load(tmp_path)
    clip = exported(character, frames)[0]
    flipped = RigClip(clip.times, clip.joints.copy())
    flipped.joints[1::2, :, 3:] *= -1
    rotations = [
        Rotation.from_quat(on_frames(motion, ".glb", 24).poses[..., 3:7].reshape(-1, 4))
        for motion in (footage_of(character, one, "take").motion for one in (clip, flipped))
    ]
    assert (rotations[0] * rotations[1].inv()).magnitude().max() < 1e-5
    for (_, path), (_, keys) in Player(animated_glb(character, flipped, "take")).tracks.items():
        assert path != "rotation" or ((keys[1:] * keys[:-1]).sum(axis=1) > 0).all()


def test_a_single_frame_exports(tmp_path, frames):
    assert validator_errors(exported(Variant().load(tmp_path), frames[:1])[1]) == []


def test_slips_that_viewers_forgive_are_repaired(tmp_path, frames):
    variant = Variant()
    attributes = variant.gltf.tree["meshes"][0]["primitives"][0]["attributes"]
    for name in ("NORMAL", "WEIGHTS_0"):
        attributes[name] = variant.gltf.add_accessor(
            (0.7 * variant.gltf.read(attributes[name])).astype("<f4")
        )
    variant.nodes["Mannequin"]["rotation"] = [0, 0, 0, 0.9]
    assert validator_errors(variant.gltf.to_glb())
    assert validator_errors(exported(variant.load(tmp_path), frames)[1]) == []


def as_text(folder, uri="my mesh.bin"):
    gltf = Variant().gltf
    (folder / "my mesh.bin").write_bytes(gltf.buffer)
    tree = gltf.tree | {"buffers": [{"uri": uri, "byteLength": len(gltf.buffer)}]}
    (folder / "hero.gltf").write_text(
        json.dumps(tree, indent=1), encoding="utf-8-sig", newline="\r\n"
    )
    return folder / "hero.gltf"


def test_a_gltf_with_its_files_beside_it_becomes_one_glb(tmp_path):
    path = as_text(tmp_path, "my%20mesh.bin")
    tree = json.loads(path.read_text("utf-8-sig"))
    view = tree["bufferViews"][tree["images"][0]["bufferView"]]
    png = (tmp_path / "my mesh.bin").read_bytes()[view["byteOffset"] :][: view["byteLength"]]
    (tmp_path / "maps").mkdir()
    (tmp_path / "maps/wood.png").write_bytes(png)
    tree["images"] = [
        {"uri": "maps/wood.png"},
        {"uri": "data:;base64," + base64.b64encode(png).decode()},
    ]
    path.write_text(json.dumps(tree))
    glb = load_character(str(path)).gltf.to_glb()
    assert glb.count(png) == 3
    assert validator_errors(glb) == []


@pytest.mark.parametrize(
    "uri", ["../secret.bin", "%2E%2E/secret.bin", "link.bin", "file:///secret.bin"]
)
def test_a_gltf_cannot_read_outside_its_folder(tmp_path, uri):
    (tmp_path / "secret.bin").write_bytes(Variant().gltf.buffer)
    (tmp_path / "hero").mkdir()
    (tmp_path / "hero/link.bin").symlink_to(tmp_path / "secret.bin")
    with pytest.raises(PuppetError, match="outside the character's folder"):
        read_gltf(as_text(tmp_path / "hero", uri))


def test_interleaved_normalised_and_sparse_accessors():
    gltf = Gltf({})
    view = gltf.add_view(bytes([0, 255, 9, 9, 51, 102, 9, 9]))
    gltf.tree["bufferViews"][view]["byteStride"] = 4
    accessor = {
        "bufferView": view,
        "componentType": 5121,
        "type": "VEC2",
        "count": 2,
        "normalized": True,
    }
    assert gltf.read(gltf.add("accessors", accessor)).tolist() == [[0, 1], [0.2, 0.4]]
    indices = {"bufferView": gltf.add_view(bytes([1])), "componentType": 5121}
    sparse = {
        "count": 1,
        "indices": indices,
        "values": {"bufferView": gltf.add_view(bytes([255, 0]))},
    }
    assert gltf.read(gltf.add("accessors", accessor | {"sparse": sparse})).tolist() == [
        [0, 1],
        [1, 0],
    ]


def chain(length):
    return [{"children": [n + 1]} for n in range(length)] + [{}]


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda v: v.nodes["head"].update(children=[0]), "damaged glTF .*loop"),
        (lambda v: v.nodes["head"].update(translation=[1e300, 0, 0]), "impossible transform"),
        (lambda v: v.gltf.tree["accessors"][0].update(count=10**10), "over 10,000,000 elements"),
        (lambda v: v.gltf.tree["bufferViews"][0].update(byteLength=10**9), "outside its buffer"),
        (lambda v: v.gltf.tree.update(nodes=chain(300)), "nested more than 256 deep"),
        (lambda v: v.gltf.tree.update(nodes=[{}] * 60_000), "more than 50,000 nodes"),
        (lambda v: v.gltf.tree.update(nodes=[], skins=[], scenes=[]), "has no skeleton"),
        (lambda v: v.gltf.tree["asset"].update(version="1.0"), "not glTF 2.0"),
    ],
    ids=range(8),
)
def test_a_wrong_character_is_named_with_its_fault(tmp_path, spoil, message):
    variant = Variant()
    spoil(variant)
    with pytest.raises(PuppetError, match=rf"variant\.glb: .*{message}"):
        variant.load(tmp_path)


@pytest.mark.parametrize("size", [0, 3, 15, 500, 100_000])
def test_a_truncated_glb(tmp_path, size):
    (tmp_path / "cut.glb").write_bytes(Variant().gltf.to_glb()[:size])
    with pytest.raises(PuppetError, match=r"cut\.glb: is (cut off|not a whole glTF)"):
        load_character(str(tmp_path / "cut.glb"))


def places(tree):
    for key, value in tree.items() if isinstance(tree, dict) else enumerate(tree):
        yield tree, key
        if isinstance(value, dict | list):
            yield from places(value)


def test_a_spoiled_document_performs_or_gives_a_clear_error(tmp_path, frames):
    chooser, original, refused = random.Random(5), Variant().gltf, 0
    for _ in range(80):
        gltf = original.copy()
        holder, key = chooser.choice(list(places(gltf.tree)))
        holder[key] = chooser.choice([None, -1, 0, 7, 10**12, 0.5, "x", [], {}, [0, 0, 0]])
        (tmp_path / "spoiled.glb").write_bytes(gltf.to_glb())
        refused += 1
        with contextlib.suppress(PuppetError):
            clip, _ = exported(load_character(str(tmp_path / "spoiled.glb")), frames[::40])
            assert np.isfinite(clip.joints).all()
            refused -= 1
    assert 10 < refused < 70
