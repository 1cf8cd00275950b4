"""Faces, as a file has them, and as a tracker sends them."""

import json
import struct

import numpy as np

from hand_puppet_nodes.face.channels import FaceFrame
from hand_puppet_nodes.messages import topics


def morph_curves(path):
    """By node and target's name, its times and weights. Read without the product's code."""
    glb = path.read_bytes()
    (size,) = struct.unpack("<I", glb[12:16])
    tree, buffer = json.loads(glb[20 : 20 + size]), glb[28 + size :]

    def read(index):
        accessor = tree["accessors"][index]
        start = tree["bufferViews"][accessor["bufferView"]].get("byteOffset", 0)
        return np.frombuffer(
            buffer, "<f4", accessor["count"], start + accessor.get("byteOffset", 0)
        )

    curves, animation = {}, tree["animations"][0]
    for channel in animation["channels"]:
        if channel["target"]["path"] == "weights":
            node = tree["nodes"][channel["target"]["node"]]
            mesh, sampler = tree["meshes"][node["mesh"]], animation["samplers"][channel["sampler"]]
            extras = mesh.get("extras") or mesh["primitives"][0].get("extras") or {}
            times = read(sampler["input"])
            for place, column in enumerate(read(sampler["output"]).reshape(len(times), -1).T):
                name = extras["targetNames"][place] if "targetNames" in extras else place
                curves[node["name"], name] = times, column
    return curves


def weight_at(path, node, target, seconds):
    return np.interp(seconds, *morph_curves(path)[node, target])


def track(graph, seconds, source="camera", **values):
    for _ in range(round(30 * seconds)):
        graph.send(topics.FACE, FaceFrame(graph.node.now(), source, values))
        graph.run(1 / 30)
