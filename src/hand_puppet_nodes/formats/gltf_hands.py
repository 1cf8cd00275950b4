"""A model of two bare hands, like an artist's wooden ones, built to fit any finger bones."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from hand_puppet_nodes.formats.gltf import Gltf
from hand_puppet_nodes.formats.gltf_pieces import wooden_primitive
from hand_puppet_nodes.formats.gltf_skeleton import skeleton_gltf
from hand_puppet_nodes.geometry.vectors import lerp, vec
from hand_puppet_nodes.motion.motion import Motion
from hand_puppet_nodes.motion.standing import skeleton_in
from hand_puppet_nodes.rig.lathe import LathedMesh, ball, turned
from hand_puppet_nodes.rig.skeleton import Skeleton

_Piece = tuple[int, str, LathedMesh]  # its joint and its finish

_GIRTHS = (1.25, 1.0, 1.0, 0.95, 0.86)  # thumb first
_RADIUS = 0.105  # of the middle finger's length
_TAPER = 0.9  # from one joint to the next


def hands_gltf(motion: Motion) -> Gltf:
    """A skinned glTF for `motion`, whose roots are wrists with five fingers, thumb first."""
    gltf, skeleton = skeleton_gltf(motion), skeleton_in(motion, motion.rest)
    wrists = np.flatnonzero(motion.parents < 0).tolist()
    pieces = [piece for wrist in wrists for piece in _pieces(skeleton, wrist)]
    axes = motion.space[:3, :3]
    primitives = [
        wooden_primitive(gltf, finish, [(j, s) for j, own, s in pieces if own == finish], axes)
        for finish in ("maple", "walnut")
    ]
    mesh = gltf.add("meshes", {"name": "Hands", "primitives": primitives})
    node = gltf.add("nodes", {"name": "Hands", "mesh": mesh, "skin": 0})
    gltf.tree["scenes"][0]["nodes"].append(node)
    return gltf


def _pieces(skeleton: Skeleton, wrist: int) -> Iterator[_Piece]:
    at, fingers = skeleton.position, [skeleton.subtree(j) for j in skeleton.children[wrist]]
    unit = _RADIUS * skeleton.distance(fingers[2][0], fingers[2][-1])
    knuckles = vec(skeleton.positions[[finger[0] for finger in fingers[1:]]].mean(axis=0))
    breadth = (skeleton.distance(fingers[1][0], fingers[4][0]) / 2 + unit) / (1.35 * unit)
    palm = tuple(unit * fraction for fraction in (1.05, 1.35, 1.4, 1.25))
    yield wrist, "walnut", ball(at(wrist), 1.9 * unit)
    yield wrist, "maple", turned(lerp(at(wrist), knuckles, 0.06), knuckles, palm, breadth, 0.16)
    for girth, joints in zip(_GIRTHS, fingers, strict=True):
        radius = unit * girth
        root = lerp(at(wrist), at(joints[0]), 0.3)
        yield wrist, "maple", turned(root, at(joints[0]), (radius, radius), 1, 0.15, 14)
        for joint, end in pairwise(joints):
            yield joint, "walnut", ball(at(joint), 0.92 * radius, 1, 12)
            radii = (radius, radius, _TAPER * radius)
            if skeleton.distance(joint, end) > 1e-6:
                yield joint, "maple", turned(at(joint), at(end), radii, 1, 0.25, 14)
            radius *= _TAPER
