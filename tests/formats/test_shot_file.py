"""Several actors in one file, against an independent player, the validator and Blender."""

import itertools

import numpy as np
import pytest

from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.formats.bvh_reading import read_bvh
from hand_puppet_nodes.shot.model import Placement
from tests.support.blender import blender_imports
from tests.support.data import character, data_file
from tests.support.members import (
    FRAMES,
    TIMES,
    TO_Y_UP,
    carried,
    joint_miss,
    standing,
    swaying,
    thrown,
    written,
    zooming,
)
from tests.support.motion import Player, validator_errors
from tests.support.props import block, furnished_room, saved

CUP = [*itertools.product((-0.03, 0.03), (-0.04, 0.04), (0, 0.1))]  # its corners, with z up
SIGHT = [(0, 0, 0), (1, 0, 0), (0, 0, 1)]  # a camera's place, and a metre ahead and above


@pytest.fixture(scope="module")
def cast(tmp_path_factory):
    folder = tmp_path_factory.mktemp("props")
    members = [
        swaying("Ann", character("cesium_man.glb"), Placement(1, 2, 0, 0.7)),
        swaying("Twin", character("cesium_man.glb"), Placement(-1, 0, 0.5, -2)),
        swaying("Bo", character("cryptovoxels.vrm"), Placement(0, -3, 0, 3)),
        swaying("Mannequin", character("mannequin"), Placement()),
        swaying("Fox", character("fox.glb"), Placement(3, 3, 0, 1.5, 0.2, 0.1)),
        thrown("Cup", saved(block(), folder / "cup.glb"), 1.5),
        thrown("Statue", str(data_file("rigs/kenney_zombie.glb")), 0.5),
        standing("Room", saved(furnished_room(), folder / "room.glb")),
        zooming(),
    ]
    return {member.name: member for member in members}


@pytest.fixture(scope="module")
def glb(cast):
    return written([*cast.values()])


def characters(cast):
    return [member for member in cast.values() if member.kind == "character"]


def named(player):
    return {node["name"]: number for number, node in enumerate(player.tree["nodes"])}


def moved(matrices, points):
    return np.einsum("fij,nj->fni", np.array(matrices)[:, :3], np.insert(points, 3, 1, axis=1))


def box_of(points):
    return np.stack([points.min(axis=-2), points.max(axis=-2)], axis=-2)


def test_one_valid_animation_plays_every_actor_as_the_stage_does(cast, glb):
    assert validator_errors(glb) == []
    player = Player(glb)
    nodes, world = named(player), player.matrices(TIMES)
    assert len(nodes) == len(player.tree["nodes"])
    assert [one["name"] for one in player.tree["animations"]] == ["Scene 1"]
    assert player.tree["scenes"] == [{"nodes": [nodes[name] for name in cast]}]
    for member in characters(cast):
        assert joint_miss(member, player.paths(TIMES), f"{member.name}:") < 1e-4
    assert world[nodes["Ann"]][0, :3, 3] == pytest.approx((2, 0, 1))
    cup = moved(world[nodes["Cup:Cup"]], np.array(CUP)[:, TO_Y_UP])
    assert cup == pytest.approx(carried(cast["Cup"], CUP), abs=1e-5)
    sight = moved(world[nodes["Camera"]], [(0, 0, 0), (0, 0, -1), (0, 1, 0)])
    assert sight == pytest.approx(carried(cast["Camera"], SIGHT), abs=1e-5)
    (camera,) = player.tree["cameras"]
    assert (camera["perspective"]["aspectRatio"], camera["perspective"]["yfov"]) == (2, 0.5)
    assert player.tracks[None, "pointer"][1][:, 0] == pytest.approx(0.5 + TIMES)


def test_what_is_still_has_at_most_two_keys(glb):
    player = Player(glb)
    counts = {len(keys) for keys, values in player.tracks.values() if not np.ptp(values, 0).any()}
    assert counts == {2}
    assert not {node for node, _ in player.tracks} & {named(player)[n] for n in ("Ann", "Room")}


def test_a_model_that_is_used_twice_is_stored_once(cast):
    once, twice = (
        Player(written([cast[n] for n in ("Ann", other)])) for other in ("Camera", "Twin")
    )
    for kind in ("meshes", "images", "materials"):
        assert len(twice.tree[kind]) == len(once.tree[kind]) == 1
    first, second = twice.tree["skins"]
    assert not {*first["joints"]} & {*second["joints"]}
    assert len(twice.buffer) < 1.05 * len(once.buffer)


def test_extensions_lead_to_the_same_things_or_are_dropped(glb):
    tree = (player := Player(glb)).tree
    varnish = next(one for one in tree["materials"] if one.get("name") == "Varnish")
    base = varnish["pbrMetallicRoughness"]["baseColorTexture"]
    coat = varnish["extensions"]["KHR_materials_clearcoat"]["clearcoatTexture"]
    for use, colour in ((base, "red"), (coat, "green")):
        texture = tree["textures"][use["index"]]
        assert tree["images"][texture["source"]]["name"] == colour
        assert tree["samplers"][texture["sampler"]]["name"] == colour
    assert base["extensions"] == {"KHR_texture_transform": {"offset": [0.5, 0]}}
    lamp = tree["nodes"][named(player)["Room:Lamp"]]["extensions"]["KHR_lights_punctual"]["light"]
    assert tree["extensions"]["KHR_lights_punctual"]["lights"][lamp] == {"type": "directional"}
    assert not [name for name in tree["extensionsUsed"] if "VRM" in name or "variants" in name]


def test_an_actor_alone_keeps_its_place_its_names_and_all_of_its_model(cast):
    player = Player(glb := written([cast["Bo"]]))
    assert joint_miss(cast["Bo"], player.paths(TIMES), "") < 1e-4
    assert player.tree["extensions"]["VRM"] == cast["Bo"].gltf.tree["extensions"]["VRM"]
    assert validator_errors(glb) == []
    for only, names in ((False, ["Mine", "Run", "Survey", "Walk"]), (True, ["Mine"])):
        animations = Player(written([cast["Fox"]], name="Mine", only=only)).tree["animations"]
        assert [one["name"] for one in animations] == names


def test_a_shot_in_which_nothing_moves_is_valid(cast):
    assert validator_errors(written([cast["Room"]])) == []


def test_bvh_holds_one_character_in_its_place(cast, tmp_path):
    (path := tmp_path / "ann.bvh").write_bytes(written([cast["Ann"]], ".bvh"))
    motion = read_bvh(path, [])
    paths = dict(zip(motion.names, motion.world[..., TO_Y_UP].swapaxes(0, 1), strict=True))
    assert joint_miss(cast["Ann"], paths, "") < 1e-4
    with pytest.raises(PuppetError, match=r"BVH holds one character.*\(Ann, Bo\)"):
        written([cast["Ann"], cast["Bo"], cast["Cup"]], ".bvh")


def test_blender_plays_glb_and_fbx_as_the_stage_does(cast, glb, tmp_path):
    (tmp_path / "shot.glb").write_bytes(glb)
    (tmp_path / "shot.fbx").write_bytes(written([*cast.values()], ".fbx"))
    imports = blender_imports(dict.fromkeys(sorted(tmp_path.glob("shot.*")), TIMES))
    for path, seen in imports.items():
        assert seen.duration == pytest.approx(TIMES[-1], abs=1e-4)
        assert seen.objects.keys() >= cast.keys()
        for member in characters(cast):
            assert joint_miss(member, seen.heads, f"{member.name}:") < 1e-3, (path, member.name)
        assert seen.boxes["Cup:Cup"] == pytest.approx(box_of(carried(cast["Cup"], CUP)), abs=1e-3)
        (camera,) = seen.cameras
        sight = moved(seen.objects[camera], [(0, 0, 0), (0, 0, -1), (0, 1, 0)])
        sight = sight[..., [0, 2, 1]] * (1, 1, -1)
        ways = sight[:, 1:] - sight[:, :1]
        sight[:, 1:] = sight[:, :1] + ways / np.linalg.norm(ways, axis=2, keepdims=True)
        assert sight == pytest.approx(carried(cast["Camera"], SIGHT), abs=1e-3)
        assert seen.zooms[camera][0] == pytest.approx(0.5, abs=1e-4)
    fbx, gltf = imports.values()
    assert fbx.zooms["Camera_camera"] == pytest.approx(0.5 + TIMES, abs=1e-4)
    for name in cast.keys() - {"Camera"}:  # the skins too, which no joint's place vouches for
        boxes = [
            box_of(np.hstack([box for own, box in seen.boxes.items() if own.startswith(name)]))
            for seen in (fbx, gltf)
        ]
        assert boxes[0].shape == (FRAMES, 2, 3)
        assert boxes[0] == pytest.approx(boxes[1], abs=1e-3), name
