"""A model and its keys as one glTF, in the model's own space and units."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from hand_puppet_nodes.formats.footage import Footage
from hand_puppet_nodes.formats.gltf import Gltf, reporting_damage
from hand_puppet_nodes.formats.gltf_clips import add_channel
from hand_puppet_nodes.formats.gltf_pruning import prune
from hand_puppet_nodes.formats.gltf_sampling import PATHS
from hand_puppet_nodes.formats.gltf_scene import decompose
from hand_puppet_nodes.formats.tracks import CHANNEL, GltfTrack
from hand_puppet_nodes.geometry.compiled import Floats
from hand_puppet_nodes.motion.keys.curves import Curves
from hand_puppet_nodes.motion.motion import JOINT, STILL, Motion


def animated_gltf(footage: Footage, curves: Curves, fps: float) -> Gltf:
    """The model with these keys as its first animation, which programs play. `fps` may be 0."""
    gltf = footage.gltf.copy()
    if footage.name:
        animation: dict[str, Any] = {"name": footage.name, "samplers": [], "channels": []}
        gait = footage.measured_gait
        if extras := (gait.extras if gait else {}) | ({"fps": fps} if fps else {}):
            animation["extras"] = extras
        for target, sampler in _motion_samplers(gltf, footage, curves):
            add_channel(animation, target, sampler)
        for track in (one for one in footage.tracks if one.target["path"] != CHANNEL):
            add_channel(animation, track.target, _track_sampler(gltf, track))
        gltf.tree.setdefault("animations", []).insert(0, animation)
    with reporting_damage():
        prune(gltf)
    return gltf


def _motion_samplers(
    gltf: Gltf, footage: Footage, curves: Curves
) -> Iterator[tuple[dict[str, Any], dict[str, Any]]]:
    motion, tracked = footage.motion, {track.channel for track in footage.tracks}
    times = _distinct(motion.times[curves.frames])[0]
    inputs = {curves: gltf.add_accessor(times)}
    both_ends = gltf.add_accessor(np.unique(times[[0, -1]]))
    for place, path in _channels(motion):
        node, part = footage.nodes[place], PATHS[path]
        if (node, path) in tracked:
            continue
        decompose(gltf.tree["nodes"][node])
        times, kept = _distinct(motion.times[(own := curves.of(place)).frames])
        if own not in inputs:
            inputs[own] = gltf.add_accessor(times)
        values = motion.poses[own.frames[kept], place, part]
        sampler: dict[str, Any] = {"input": inputs[own]}
        if not motion.moving[place, part.start]:
            sampler, values = {"input": both_ends}, values[:2]
        elif own.slopes is not None:
            into, out_of = own.slopes[:, :, place, part][:, kept]
            values = np.stack([into, values, out_of], axis=1).reshape(-1, values.shape[1])
            sampler["interpolation"] = "CUBICSPLINE"
        elif (node, path) in footage.stepped:
            sampler["interpolation"] = "STEP"
        sampler["output"] = gltf.add_accessor(values.astype("<f4"))
        yield {"node": node, "path": path}, sampler


def _track_sampler(gltf: Gltf, track: GltfTrack) -> dict[str, Any]:
    if track.target["path"] in PATHS:
        decompose(gltf.tree["nodes"][track.target["node"]])
    times, kept = _distinct(track.times)
    values = track.values[kept].reshape(-1, track.values.shape[2])
    sampler = {"input": gltf.add_accessor(times), "output": gltf.add_accessor(values)}
    return sampler | ({"interpolation": "STEP"} if track.stepped else {})


def _distinct(times: Floats) -> tuple[Floats, Any]:
    """The times that still differ in float32, and flags for which those are."""
    kept = np.concatenate([[True], np.diff(times := times.astype("<f4")) > 0])
    return times[kept], kept


def _channels(motion: Motion) -> Iterator[tuple[int, str]]:
    """The channels to write: every joint's rotation, for blending, and whatever leaves rest."""
    displaced = abs(motion.poses[0] - motion.rest) > STILL * np.maximum(abs(motion.rest), 1)
    for place, changes in enumerate((motion.moving | displaced).tolist()):
        for path, part in PATHS.items():
            if any(changes[part]) or (path == "rotation" and motion.kinds[place] == JOINT):
                yield place, path
