"""Converting the clips to export, and the model's own animations, to the curves of FBX takes."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial

import numpy as np

from hand_puppet_nodes.formats.fbx.to_layout import Layout
from hand_puppet_nodes.formats.fbx.to_nodes import channels_of, lens_values, rest_values
from hand_puppet_nodes.formats.fbx.to_take import FbxCurve
from hand_puppet_nodes.formats.fbx.transforms import PATHS, ROTATION, Floats
from hand_puppet_nodes.formats.footage import Footage, Keyed
from hand_puppet_nodes.formats.gltf_clips import clip_names
from hand_puppet_nodes.formats.gltf_sampling import sampled
from hand_puppet_nodes.formats.tracks import zoom_of
from hand_puppet_nodes.geometry.rotations import unroll
from hand_puppet_nodes.motion.keys.curves import Curves
from hand_puppet_nodes.motion.motion import FRAME, Motion


@dataclass
class FbxTake:
    name: str
    duration: float
    nodes: dict[tuple[int, str], FbxCurve] = field(default_factory=dict)  # by node and property
    weights: dict[int, FbxCurve] = field(default_factory=dict)  # morph weights, by mesh node
    lenses: dict[tuple[int, str], FbxCurve] = field(default_factory=dict)  # as `nodes`


def takes_of(clips: Sequence[Keyed], layout: Layout) -> tuple[list[FbxTake], dict[int, str]]:
    """The takes, and each node's Euler order, which is set by the first take that rotates it."""
    if not (footage := clips[0].footage).name:
        return [], {}
    gltf, orders = footage.gltf, dict[int, str]()
    takes = [_take(*clip, layout, orders) for clip in clips]
    for animation, name in zip(gltf.tree.get("animations", []), clip_names(gltf), strict=True):
        own = sampled(gltf, animation, name, [])
        takes.append(_take(own, Curves.on_every_frame(own.motion), layout, orders))
    # Blender gives each object the first take that moves it, so the first must hold them all.
    ends = np.unique([0, (first := takes[0]).duration])
    for take in takes[1:]:
        for node, slot in take.nodes:
            held = np.tile(rest_values(layout.rest[node], slot), (len(ends), 1))
            first.nodes.setdefault((node, slot), FbxCurve(ends, held))
        for node in take.weights:
            held = np.tile(layout.weights[node], (len(ends), 1))
            first.weights.setdefault(node, FbxCurve(ends, held))
    return takes, orders


def _take(footage: Footage, curves: Curves, layout: Layout, orders: dict[int, str]) -> FbxTake:
    motion = footage.motion
    take = FbxTake(footage.name, float(footage.motion.times[curves.frames[-1]]))
    sources = {node: (motion, own, curves.of(own)) for own, node in enumerate(footage.nodes)}
    for node in {track.target["node"] for track in footage.tracks if track.target["path"] in PATHS}:
        alone = _tracked(footage, node, layout.saved[node])
        sources[node] = alone, 0, Curves.on_every_frame(alone)
    for node, (source, own, keys) in sources.items():
        if not layout.is_skinned(node):
            converted = partial(layout.converted, node)
            order, slots = channels_of(source, own, keys, converted, orders.get(node, ""))
            orders |= {node: order} if order else {}
            take.nodes |= {(node, slot): curve for slot, curve in slots.items()}
    for track in footage.tracks:
        node = layout.mesh_nodes.get(track.target.get("node", -1), -1)
        if track.target["path"] == "weights" and node >= 0:
            times = track.corners(take.duration)
            weights = track.at(times).reshape(len(times), len(layout.weights[node]))
            take.weights[node] = FbxCurve(times, weights)
        for node, camera in layout.cameras.items():
            if track.target == zoom_of(camera):
                times = track.corners(take.duration)
                lenses = lens_values(layout.lenses[node], track.at(times)[:, 0])
                take.lenses |= {(node, slot): FbxCurve(times, one) for slot, one in lenses.items()}
    return take


def _tracked(footage: Footage, node: int, rest: Floats) -> Motion:
    """A prop's or a camera's motion, sampled on its keys and on every frame.

    FBX interpolates Euler angles, so the keys alone would not play the same.
    """
    own = [one for one in footage.tracks if one.channel in [(node, path) for path in PATHS]]
    times = np.concatenate([one.corners(footage.motion.duration) for one in own])
    times = np.unique(np.r_[times, footage.motion.times].round(6))
    poses = np.tile(rest.astype(np.float32), (len(times), 1, 1))
    for track in own:
        poses[:, 0, PATHS[track.target["path"]]] = track.at(times)[:, 0]
    unroll(poses[..., ROTATION])
    return Motion(("",), np.array([-1]), np.array([FRAME]), np.eye(4), rest[None], times, poses)
