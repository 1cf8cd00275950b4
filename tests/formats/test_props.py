"""Any model as a prop or a set."""

import numpy as np
import pytest

from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.formats.gltf_mannequin import mannequin_gltf
from hand_puppet_nodes.formats.gltf_merging import Copier
from hand_puppet_nodes.formats.props import is_character, load_prop
from tests.support.data import character, data_file
from tests.support.members import TIMES, thrown, written, zooming
from tests.support.motion import Player, validator_errors
from tests.support.props import block, furnished_room, saved


def corners(rig):
    centre, half = np.array(rig.collision_shapes.trunk.centre), rig.collision_shapes.trunk.half
    return np.array([centre - half, centre + half])


def test_a_set_is_the_scene_that_it_opens_with_standing_still(tmp_path):
    rig, gltf = load_prop(saved(furnished_room(), tmp_path / "room.glb"))
    assert corners(rig) == pytest.approx(np.array([(-0.5, -0.5, 0), (0.5, 6.5, 3)]))
    assert not {"animations", "cameras"} & gltf.tree.keys()
    assert sum("mesh" in node for node in gltf.tree["nodes"]) == 4
    assert validator_errors(gltf.to_glb()) == []
    assert not is_character(str(tmp_path / "room.glb"))


def test_its_id_follows_its_content_and_is_not_the_characters(tmp_path):
    cups = [saved(block(), tmp_path / name) for name in ("a.glb", "b.glb")]
    floor = saved(block((9, 0, 9)), tmp_path / "floor.glb")
    assert load_prop(cups[0])[0].id == load_prop(cups[1])[0].id != load_prop(floor)[0].id
    assert load_prop("mannequin")[0].id != character("mannequin").rig.id


def test_a_skinned_prop_is_measured_as_its_joints_hold_it(tmp_path):
    gltf = mannequin_gltf()
    gltf.tree["nodes"][0] |= {"translation": [3, 0, 0], "rotation": [0.6, 0, 0, 0.8]}
    del gltf.tree["meshes"][0]["primitives"][1:]
    points = Player(gltf.to_glb()).skinned_vertices(0)[:, [2, 0, 1]]
    rig, _ = load_prop(saved(gltf, tmp_path / "fallen.glb"))
    assert corners(rig) == pytest.approx(np.array([points.min(0), points.max(0)]), abs=1e-5)


@pytest.mark.parametrize("suffix", [".glb", ".fbx"])
def test_a_set_may_have_more_nodes_than_a_character_has_joints(tmp_path, suffix):
    gltf = block((1, 1, 1))
    gltf.tree["nodes"] += [{"name": "Post", "translation": [x, 0, 0]} for x in range(2500)]
    gltf.tree["nodes"][-1]["mesh"] = 0
    del gltf.tree["scenes"], gltf.tree["scene"]
    path = saved(gltf, tmp_path / "fence.glb")
    assert not is_character(path)
    fence = thrown("Fence", path)
    assert corners(fence.rig)[1, 1] == pytest.approx(2499.5)
    content = written([fence, zooming()], suffix)
    assert content.count(b"Fence:Post") >= 2500
    if suffix == ".glb":
        assert len(Player(content).matrices(TIMES[:1])) == 2503


def test_auto_takes_skeletons_for_characters_but_not_a_set_with_one_in_it(tmp_path):
    for name in ("rigs/fox.glb", "rigs/cryptovoxels.vrm", "bvh/bandai_walk_turn_left.bvh"):
        assert is_character(str(data_file(name)))
    assert not is_character(saved(block(), tmp_path / "cup.glb"))
    zoo, fox = block((900, 1, 900)), character("fox.glb").gltf
    roots = fox.tree["scenes"][0]["nodes"]
    zoo.tree["scenes"][0]["nodes"] += map(Copier(fox, zoo).nodes(roots).get, roots)
    assert not is_character(saved(zoo, tmp_path / "zoo.glb"))


def test_a_file_with_nothing_to_show_or_a_bad_index_is_refused(tmp_path):
    empty, damaged = block(), furnished_room()
    del empty.tree["nodes"][0]["mesh"]
    damaged.tree["textures"][1]["sampler"] = 99
    for gltf, words in ((empty, "has no mesh"), (damaged, "is damaged glTF")):
        with pytest.raises(PuppetError, match=f"bad.glb: {words}"):
            load_prop(saved(gltf, tmp_path / "bad.glb"))
