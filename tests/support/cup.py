"""A synthetic prop."""

import numpy as np

from hand_puppet_nodes.formats.gltf import VERTICES
from hand_puppet_nodes.formats.gltf_merging import empty_gltf

HEIGHT = 0.12
_OUTLINE = [(0, 0), (0.036, 0), (0.05, HEIGHT), (0.045, HEIGHT), (0.032, 0.008), (0, 0.008)]


def cup_glb(sides=20):
    """A blue beaker that stands on its origin, with no rig."""
    angles = np.linspace(0, 2 * np.pi, sides + 1)
    rings = np.array([[(r * np.sin(a), y, r * np.cos(a)) for a in angles] for r, y in _OUTLINE])
    a, b, c, d = rings[:-1, :-1], rings[:-1, 1:], rings[1:, 1:], rings[1:, :-1]
    corners = np.stack([a, b, c, a, c, d], axis=2).reshape(-1, 3).astype("<f4")
    gltf = empty_gltf()
    blue = {"baseColorFactor": [0.02, 0.2, 0.9, 1], "metallicFactor": 0, "roughnessFactor": 0.5}
    primitive = {
        "attributes": {"POSITION": gltf.add_accessor(corners, VERTICES)},
        "material": gltf.add("materials", {"pbrMetallicRoughness": blue}),
    }
    mesh = gltf.add("meshes", {"primitives": [primitive]})
    gltf.tree |= {"scene": 0, "scenes": [{"nodes": [gltf.add("nodes", {"mesh": mesh})]}]}
    return gltf.to_glb()
