"""Samples of clips, characters, props and meshes."""

import struct
from dataclasses import replace

import numpy as np

from hand_puppet_nodes.blender_extension.studio import RefusalError
from hand_puppet_nodes.blender_extension.unfolding import unfolded
from hand_puppet_nodes.errors import PuppetError, concerning
from hand_puppet_nodes.formats.character import load_character
from hand_puppet_nodes.formats.clip_settings import Reading
from hand_puppet_nodes.formats.clips import open_footage
from hand_puppet_nodes.formats.exports import export
from hand_puppet_nodes.formats.gltf import read_gltf
from hand_puppet_nodes.formats.meshes import read_mesh, reshaped
from hand_puppet_nodes.formats.props import is_character, triangles_of
from hand_puppet_nodes.formats.vrma import face_of
from tests.support.bvh import about_x, body_text
from tests.support.commands import saved
from tests.support.compression import with_draco, with_meshopt
from tests.support.data import ROOT
from tests.support.members import standing, written
from tests.support.meshes import bar
from tests.support.mutation import (
    in_bytes,
    in_glb,
)
from tests.support.props import add_texture, block, furnished_room
from tests.support.samples.sample import GLB, JSON, TEXT, Sample


def body_gltf(folder):
    """A nodding body, with a skinned triangle on its hips, and VRM roles of both versions."""
    (folder / "body.bvh").write_text(nodding_text())
    export(open_footage(folder / "body.bvh", Reading()).footage, folder / "body.glb")
    gltf = read_gltf(folder / "body.glb")
    columns = {
        "POSITION": np.eye(3, dtype="<f4") / 10,
        "NORMAL": np.eye(3, dtype="<f4"),
        "TEXCOORD_0": np.eye(3, 2, dtype="<f4"),
        "JOINTS_0": np.zeros((3, 4), "u1"),
        "WEIGHTS_0": np.tile(np.eye(1, 4, dtype="<f4"), (3, 1)),
    }
    attributes = {name: gltf.add_accessor(values) for name, values in columns.items()}
    primitive = {"attributes": attributes, "indices": gltf.add_accessor(np.arange(3, dtype="u1"))}
    primitive["material"] = gltf.add("materials", {"name": "skin"})
    mesh = {"mesh": gltf.add("meshes", {"primitives": [primitive]}), "skin": 0}
    gltf.tree["scenes"][0]["nodes"].append(gltf.add("nodes", mesh))
    gltf.tree["extensions"] = {
        "VRMC_vrm": {"humanoid": {"humanBones": {"hips": {"node": 0}}}},
        "VRM": {"humanoid": {"humanBones": [{"bone": "leftUpperLeg", "node": 1}]}},
    }
    return gltf


def faced_gltf(folder):
    """That body with a texture, and a morph target that has expressions and cubic keys."""
    gltf = body_gltf(folder)
    tree, node = gltf.tree, len(gltf.tree["nodes"]) - 1
    texture = {"index": add_texture(gltf, "red")}
    tree["materials"][0]["pbrMetallicRoughness"] = {"baseColorTexture": texture}
    places = {"bufferView": gltf.add_view(b"\1"), "componentType": 5121}
    offsets = {"bufferView": gltf.add_view(np.full(3, 0.01, "<f4").tobytes())}
    target = {"count": 3, "type": "VEC3", "componentType": 5126}
    target["sparse"] = {"count": 1, "indices": places, "values": offsets}
    tree["meshes"][0]["primitives"][0]["targets"] = [{"POSITION": gltf.add("accessors", target)}]
    tree["meshes"][0] |= {"weights": [0.1], "extras": {"targetNames": ["jawOpen"]}}
    happy = {
        "morphTargetBinds": [{"node": node, "index": 0, "weight": 1}],
        "overrideMouth": "block",
    }
    tree["extensions"]["VRMC_vrm"] |= {"expressions": {"preset": {"happy": happy}}}
    blink = {"presetName": "blink", "binds": [{"mesh": 0, "index": 0, "weight": 50}]}
    tree["extensions"]["VRM"] |= {"blendShapeMaster": {"blendShapeGroups": [blink]}}
    animation, times = tree["animations"][0], gltf.add_accessor(np.array([0, 1 / 30], "<f4"))
    weights = gltf.add_accessor(np.array([0, 0, 1, 1, 1, 0], "<f4"))
    channel = {"sampler": len(animation["samplers"]), "target": {"node": node, "path": "weights"}}
    animation["channels"].append(channel)
    animation["samplers"].append(
        {"input": times, "output": weights, "interpolation": "CUBICSPLINE"}
    )
    return gltf


def nodding_text():
    return body_text(np.tile((0, 0.92, 0), (3, 1)), {"Head": about_x([0, 10, 20])})


def clips(folder):
    def as_clip(path):
        footage = open_footage(path, Reading()).footage
        for suffix in (".glb", ".bvh", ".fbx") if footage.motion.duration < 10 else ():
            with concerning(path):
                export(footage, folder / f"out{suffix}")
        face = face_of(footage, footage.motion.times)
        return [footage.motion.times, footage.motion.world, *face.values()]

    def as_character(path):
        loaded = load_character(str(path))
        skeleton, weights = loaded.rig.skeleton, loaded.rig.face.weights({"happy": 1, "blink": 1})
        return [skeleton.positions, skeleton.rotations, loaded.skin.points, [*weights.values()]]

    def for_blender(path):
        try:
            return [unfolded(path)[1]]
        except RefusalError as error:
            raise PuppetError(str(error)) from error

    gltf, fbx = body_gltf(folder), folder / "body.fbx"
    yield "clip.bvh", Sample(nodding_text().encode(), TEXT, as_clip, 10)
    yield "character.bvh", Sample(nodding_text().encode(), TEXT, as_character, 10)
    yield "clip.glb", Sample(gltf.to_glb(), GLB, as_clip, 15)
    export(open_footage(saved(folder / "body.glb", gltf.to_glb()), Reading()).footage, fbx)
    yield "clip.fbx", Sample(fbx.read_bytes(), (in_bytes,), as_clip, 2)
    yield "character.vrm", Sample(gltf.to_glb(), GLB, as_character)
    yield "character.gltf", Sample(gltf.to_text(), JSON, as_character)
    faced = faced_gltf(folder).to_glb()
    yield "face.vrm", Sample(faced, GLB, as_character, 10)
    yield "face.glb", Sample(faced, GLB, as_clip, 10)
    yield "blender.glb", Sample(faced, GLB, for_blender)
    yield "blender.gltf", Sample(faced_gltf(folder).to_text(), JSON, for_blender)
    opened = open_footage(saved(folder / "faced.glb", faced), Reading())
    export(replace(opened.footage, roles=opened.roles), vrma := folder / "body.vrma")
    yield "clip.vrma", Sample(vrma.read_bytes(), GLB, as_clip, 10)


def props(_):
    def read(path):
        is_character(str(path))
        member = standing("Prop", str(path))
        with concerning(path):
            for suffix in (".glb", ".fbx"):
                written([member], suffix)
            return [triangles_of(member.gltf)]

    ktx2 = block()
    picture = (ROOT / "tests/formats/samples/red_over_blue_etc1s.ktx2").read_bytes()
    ktx2.add("images", {"bufferView": ktx2.add_view(picture), "mimeType": "image/ktx2"})
    ktx2.add("textures", {"extensions": {"KHR_texture_basisu": {"source": 0}}})
    packed = {"draco": with_draco(block()), "meshopt": with_meshopt(block()), "ktx2": ktx2}
    yield "prop.glb", Sample(furnished_room().to_glb(), GLB, read)
    for name, gltf in packed.items():
        yield f"{name}.glb", Sample(gltf.to_glb(), (in_bytes, in_glb), read, 15)


def meshes(_):
    def read(path):
        mesh = read_mesh(path)
        rotations = np.tile(np.eye(3), (len(mesh.vertices), 1, 1))
        for suffix in {path.suffix, ".glb"}:
            with concerning(path):
                reshaped(mesh, mesh.vertices, rotations, suffix)
        return [mesh.vertices, 0 if mesh.uvs is None else mesh.uvs]

    mesh = replace(bar(2), uvs=np.linspace(0, 1, 32).reshape(16, 2))
    for suffix, damages in {".ply": TEXT, ".stl": (in_bytes,), ".glb": GLB}.items():
        yield f"mesh{suffix}", Sample(reshaped(mesh, mesh.vertices, None, suffix), damages, read)
    corners = ("0 0 0", "1 0 0", "0 1 0")
    fields = "".join(f"property float {name}\n" for name in ("x", "y", "z", "nx", "ny", "nz"))
    texts = {
        "mesh.obj": "".join(f"v {at}\n" for at in corners)
        + "vt 0 1\nvn 0 0 1\nf 1/1/1 2/1/1 -1//1",
        "mesh.off": "STNOFF\n3 1 0\n" + "".join(f"{at} 0 0 1 0 1\n" for at in corners) + "3 0 1 2",
        "text.stl": "solid\nfacet\n" + "".join(f"vertex {at}\n" for at in corners) + "endsolid\n",
        "binary.ply": f"ply\nformat binary_big_endian 1.0\nelement vertex 3\n{fields}"
        "element face 1\nproperty list uchar int vertex_indices\nend_header\n",
    }
    numbers = np.tile(np.eye(3, dtype=">f4"), 2).tobytes() + struct.pack(">B3i", 3, 0, 1, 2)
    for name, text in texts.items():
        yield name, Sample(text.encode() + numbers * (name == "binary.ply"), TEXT, read)
