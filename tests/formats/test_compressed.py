"""Compressed and quantised files give what the plain ones do."""

import io
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from scipy.spatial import KDTree

from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.formats.character import load_character
from hand_puppet_nodes.formats.gltf import read_gltf
from hand_puppet_nodes.formats.meshes import glb
from hand_puppet_nodes.formats.props import load_prop
from tests.support.blender import blender_imports
from tests.support.commands import paths_in, run, saved
from tests.support.compression import with_draco
from tests.support.data import ROOT, data_file, need
from tests.support.members import thrown, written, zooming
from tests.support.motion import validator_errors
from tests.support.skinning import Skinner

ZOMBIE, WALK = "rigs/kenney_zombie.glb", "bvh/bandai_walk_turn_left.bvh"
TIMES = [0.0, 1.0, 2.0]
PACKINGS = ["gltfpack", "gltfpack -c", "gltfpack -cc", "gltfpack -cz", "gltfpack -cf", "draco"]


def packed(source, packing, folder):
    path = folder / f"{packing.replace(' ', '')}.glb"
    if packing == "draco":
        return saved(path, with_draco(read_gltf(source)).to_glb())
    program = ROOT / "web/node_modules/gltfpack/cli.js"
    need(program.exists() and shutil.which("node"), "gltfpack, which `make test` installs")
    command = ["node", program, "-i", source, "-o", path, *packing.split()[1:]]
    subprocess.run(command, check=True, capture_output=True)
    return path


def with_image(content, extension):
    gltf = read_gltf(data_file("rigs/cesium_man.glb"))
    kind = "image/webp" if "webp" in extension else "image/ktx2"
    gltf.tree["images"] = [{"bufferView": gltf.add_view(content), "mimeType": kind}]
    gltf.tree["textures"] = [{"extensions": {extension: {"source": 0}}}]
    gltf.tree |= {"extensionsUsed": [extension], "extensionsRequired": [extension]}
    return gltf.to_glb()


def walked(character, output):
    run("retarget", data_file(WALK), "--character", character, "--fps", 24, "-o", output)
    return output


def vertices(path):
    return Skinner(path.read_bytes()).vertices(TIMES, most=10**6)


def gap(ours, theirs):
    """Between two clouds on each frame, as packing reorders and merges vertices."""
    pairs = [*zip(ours, theirs, strict=True), *zip(theirs, ours, strict=True)]
    return max(KDTree(one).query(other)[0].max() for one, other in pairs)


@pytest.fixture(scope="module")
def plain(tmp_path_factory):
    return walked(data_file(ZOMBIE), tmp_path_factory.mktemp("plain") / "walk.glb")


@pytest.mark.parametrize("packing", PACKINGS)
def test_a_packed_character_walks_as_the_plain_one(packing, plain, tmp_path):
    source = packed(data_file(ZOMBIE), packing, tmp_path)
    walk = walked(source, tmp_path / "walk.glb")
    assert validator_errors(walk.read_bytes()) == []
    assert gap(vertices(walk), vertices(plain)) < 0.003
    ours, theirs = (
        load_character(str(one)).rig.collision_shapes for one in (source, data_file(ZOMBIE))
    )
    assert ours.trunk.half == pytest.approx(theirs.trunk.half, abs=0.01)


def test_a_packed_clip_is_read_and_converted(plain, tmp_path):
    source = packed(plain, "gltfpack -cc -af 24", tmp_path)
    ours, theirs = paths_in(source), paths_in(plain)
    assert abs(ours["hand_l"] - theirs["hand_l"]).max() < 0.01
    run("convert", source, "-o", tmp_path / "again.glb")
    assert validator_errors((tmp_path / "again.glb").read_bytes()) == []
    assert gap(vertices(tmp_path / "again.glb"), vertices(plain)) < 0.01


@pytest.mark.parametrize("packing", ["gltfpack -cc", "draco"])
@pytest.mark.parametrize("name", ["released/mesh.glb", ZOMBIE])
def test_a_packed_mesh_has_its_shape_and_can_be_bent(name, packing, tmp_path):
    ours, theirs = glb.read(packed(data_file(name), packing, tmp_path)), glb.read(data_file(name))
    size = np.ptp(theirs.vertices, axis=0).max()
    assert gap([ours.vertices], [theirs.vertices]) < size / 1000
    moved = ours.vertices * (1, 1.5, 1)
    bent = ours.rewrite(moved, np.tile(np.eye(3), (len(moved), 1, 1)))
    assert validator_errors(bent) == []
    assert abs(glb.read(saved(tmp_path / "bent.glb", bent)).vertices - moved).max() < size / 1000


def test_blender_plays_the_exports_of_packed_meshes_and_images(plain, tmp_path):
    sources = [packed(data_file(ZOMBIE), one, tmp_path) for one in ("gltfpack -cc", "draco")]
    ktx2 = (Path(__file__).parent / "samples/red_over_blue_etc1s.ktx2").read_bytes()
    sources.append(saved(tmp_path / "ktx2.glb", with_image(ktx2, "KHR_texture_basisu")))
    walks = [
        walked(s, tmp_path / f"{s.stem}_walk.{end}") for s in sources for end in ("glb", "fbx")
    ]
    for path, seen in blender_imports(dict.fromkeys(walks, TIMES)).items():
        points = vertices(path.with_suffix(".glb") if "ktx2" in path.name else plain)
        bounds = np.stack([points.min(axis=1), points.max(axis=1)], axis=1)
        assert abs(seen.bounds - bounds).max() < 0.005, path.name
        assert seen.pictures == 1, path.name


@pytest.mark.parametrize("codec", ["etc1s", "uastc", "webp"])
def test_a_packed_image_goes_out_as_png(codec, tmp_path):
    expected = np.repeat([[(220, 40, 40)] * 8, [(40, 40, 220)] * 8], 4, axis=0)
    if codec == "webp":
        Image.fromarray(expected.astype("u1")).save(file := io.BytesIO(), "WEBP", lossless=True)
        content = with_image(file.getvalue(), "EXT_texture_webp")
    else:
        sample = Path(__file__).parent / f"samples/red_over_blue_{codec}.ktx2"
        content = with_image(sample.read_bytes(), "KHR_texture_basisu")
    run("convert", saved(tmp_path / "in.glb", content), "-o", output := tmp_path / "out.glb")
    assert validator_errors(output.read_bytes()) == []
    gltf = read_gltf(output)
    picture = Image.open(io.BytesIO(gltf.view(gltf.tree["images"][0]["bufferView"])))
    assert picture.format == "PNG"
    assert abs(np.array(picture.convert("RGB")) - expected).max() < 16


def test_damaged_packing_is_named(tmp_path):
    draco = with_draco(read_gltf(data_file(ZOMBIE)))
    draco.tree["bufferViews"][-1]["byteLength"] = 40
    meshopt = packed(data_file(ZOMBIE), "gltfpack -c", tmp_path).read_bytes()
    for content, words in [
        (draco.to_glb(), "Draco mesh cannot be decoded"),
        (meshopt.replace(b'"mode":"ATTRIBUTES"', b'"mode":"TRIANGLES" '), "meshopt .* decoded"),
        (meshopt.replace(b'"mode":"TRIANGLES","count":', b'"mode":"","count":999999999'), "limit"),
        (with_image(b"\xabKTX 20", "KHR_texture_basisu"), "KTX2 image cannot be decoded"),
    ]:
        with pytest.raises(PuppetError, match=words):
            load_character(str(saved(tmp_path / "bad.glb", content)))


@pytest.mark.parametrize("packing", ["gltfpack -cc", "draco"])
def test_a_compressed_prop_has_its_size_and_is_valid_in_a_shot(packing, tmp_path):
    prop = thrown("Statue", str(packed(source := data_file(ZOMBIE), packing, tmp_path)))
    assert prop.rig.collision_shapes.trunk.half == pytest.approx(
        load_prop(str(source))[0].collision_shapes.trunk.half, abs=1e-3
    )
    assert validator_errors(written([prop, zooming()])) == []
