"""What an FBX holds of a material, as ufbx itself reads it."""

import io
import json
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image

from hand_puppet_nodes.formats.character import read_model
from hand_puppet_nodes.formats.gltf import VERTICES, read_gltf
from tests.support.commands import run, saved
from tests.support.data import data_file

READ = """
import io, json, os, sys
from PIL import Image
from hand_puppet_nodes.formats.fbx.from_process import load
scene = load(sys.stdin.buffer.read())
seen = {
    use.material_prop: Image.open(io.BytesIO(use.texture.content)).convert("RGB").getpixel((0, 0))
    for use in scene.materials[0].textures
}
print(json.dumps(seen | {"vertex": scene.meshes[0].vertex_color.values[0]}), flush=True)
os._exit(0)
"""


def test_an_export_has_every_map_and_the_vertex_colours(tmp_path):
    gltf = read_gltf(data_file("rigs/cesium_man.glb"))

    def texture(*colour):
        Image.new("RGB", (2, 2), colour).save(png := io.BytesIO(), "PNG")
        image = gltf.add("images", {"bufferView": gltf.add_view(png.getvalue())})
        return {"index": gltf.add("textures", {"source": image})}

    packed = texture(30, 100, 200)
    gltf.tree["materials"][0] = {
        "pbrMetallicRoughness": {"metallicRoughnessTexture": packed, "metallicFactor": 0.5},
        "occlusionTexture": packed,
        "normalTexture": texture(128, 128, 255),
        "emissiveTexture": texture(250, 10, 10),
        "emissiveFactor": [1, 1, 1],
    }
    own = gltf.tree["meshes"][0]["primitives"][0]["attributes"]
    colours = np.tile(np.array([1, 0.218, 0], "<f4"), (len(gltf.read(own["POSITION"])), 1))
    own["COLOR_0"] = gltf.add_accessor(colours, VERTICES)
    run("convert", saved(tmp_path / "in.glb", gltf.to_glb()), "-o", fbx := tmp_path / "out.fbx")
    seen = json.loads(subprocess.check_output([sys.executable, "-c", READ], input=fbx.read_bytes()))
    assert seen.pop("vertex") == pytest.approx([1, 0.5, 0, 1], abs=0.01)
    assert seen == {
        "NormalMap": [128, 128, 255],
        "EmissiveColor": [250, 10, 10],
        "ShininessExponent": [100] * 3,
        "ReflectionFactor": [100] * 3,
        "AmbientColor": [30] * 3,
    }
    assert {"normalTexture", "emissiveTexture"} <= read_model(str(fbx)).tree["materials"][0].keys()


def test_a_character_without_its_texture_files_is_not_black():
    for material in read_model(str(data_file("fbx/rocketbox_biped.fbx"))).tree["materials"]:
        assert min(material["pbrMetallicRoughness"]["baseColorFactor"]) > 0.3
