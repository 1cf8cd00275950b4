"""Models of props and sets, written by hand."""

import io
import itertools

import numpy as np
from PIL import Image

from hand_puppet_nodes.formats.gltf import INDICES, VERTICES, Gltf

_CORNERS = np.array([*itertools.product((-0.5, 0.5), repeat=3)], "<f4")
_FACES = [(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)]


def block(size=(0.08, 0.1, 0.06), name="Cup"):
    """A box that stands on the origin, with its size in glTF's axes."""
    gltf = Gltf({"asset": {"version": "2.0"}, "scene": 0, "scenes": [{"nodes": [0]}]})
    points = ((_CORNERS + np.array([0, 0.5, 0])) * size).astype("<f4")
    triangles = np.array(_FACES, "<u2")[:, [0, 1, 2, 0, 2, 3]].ravel()
    attributes = {
        "POSITION": gltf.add_accessor(points, VERTICES),
        "TEXCOORD_0": gltf.add_accessor(_CORNERS[:, :2] + 0.5, VERTICES),
    }
    primitive = {"attributes": attributes, "indices": gltf.add_accessor(triangles, INDICES)}
    gltf.add("nodes", {"name": name, "mesh": gltf.add("meshes", {"primitives": [primitive]})})
    return gltf


def saved(gltf, path):
    path.write_bytes(gltf.to_glb())
    return str(path)


def add_texture(gltf, colour):
    png = io.BytesIO()
    Image.new("RGB", (2, 2), colour).save(png, "PNG")
    image = {"name": colour, "bufferView": gltf.add_view(png.getvalue()), "mimeType": "image/png"}
    sampler = gltf.add("samplers", {"name": colour})
    return gltf.add("textures", {"source": gltf.add("images", image), "sampler": sampler})


def furnished_room():
    """Metre cubes in a set with a bit of everything. As shown, it spans x -0.5 to 6.5, y 0 to 3."""
    gltf = block((1, 1, 1), "Table")
    tree, primitive = gltf.tree, gltf.tree["meshes"][0]["primitives"][0]
    _, red, green = (add_texture(gltf, colour) for colour in ("black", "red", "green"))
    moved = {"index": red, "extensions": {"KHR_texture_transform": {"offset": [0.5, 0]}}}
    coat = {"KHR_materials_clearcoat": {"clearcoatFactor": 1, "clearcoatTexture": {"index": green}}}
    gltf.add("materials", {"name": "Unused"})
    varnish = {"name": "Varnish", "pbrMetallicRoughness": {"baseColorTexture": moved}}
    primitive["material"] = gltf.add("materials", varnish | {"extensions": coat})
    primitive["extensions"] = {
        "KHR_materials_variants": {"mappings": [{"material": 0, "variants": [0]}]}
    }
    tree["extensions"] = {
        "KHR_materials_variants": {"variants": [{"name": "Bare"}]},
        "KHR_lights_punctual": {"lights": [{"type": "point"}, {"type": "directional"}]},
    }
    rows = {"TRANSLATION": gltf.add_accessor(np.array([(2, 0, 0), (6, 0, 0)], "<f4"))}
    gltf.add("cameras", {"type": "perspective", "perspective": {"yfov": 1, "znear": 0.1}})
    shelf = np.eye(4)
    shelf[3, 1] = 2
    for node in (
        {"name": "Lamp", "extensions": {"KHR_lights_punctual": {"light": 1}}},
        {
            "name": "Chairs",
            "mesh": 0,
            "extensions": {"EXT_mesh_gpu_instancing": {"attributes": rows}},
        },
        {"name": "Shelf", "mesh": 0, "matrix": shelf.ravel().tolist()},
        {"name": "Eye", "camera": 0},
    ):
        tree["scenes"][0]["nodes"].append(gltf.add("nodes", node))
    attic = gltf.add("nodes", {"name": "Attic", "mesh": 0, "translation": [0, 50, 0]})
    tree["scenes"].insert(0, {"nodes": [attic]})
    times, places = np.array([0, 1], "<f4"), np.array([(0, 0, 0), (0, 9, 0)], "<f4")
    sampler = {"input": gltf.add_accessor(times), "output": gltf.add_accessor(places)}
    channel = {"sampler": 0, "target": {"node": 0, "path": "translation"}}
    gltf.add("animations", {"samplers": [sampler], "channels": [channel]})
    used = [*tree["extensions"], *coat, *moved["extensions"], "EXT_mesh_gpu_instancing"]
    tree |= {"scene": 1, "extensionsUsed": used}
    return gltf
