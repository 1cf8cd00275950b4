"""Sampling an FBX scene's takes on every frame, as glTF animations. Takes that move come first."""

from typing import Any

import numpy as np
import ufbx

from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.formats.fbx.from_morphs import Morphs
from hand_puppet_nodes.formats.fbx.from_nodes import Tree, poses_of
from hand_puppet_nodes.formats.fbx.transforms import PATHS, ROTATION, Floats
from hand_puppet_nodes.formats.gltf import Gltf

MOST_POSES = 10_000_000  # frames times nodes, over all takes

_POSES_AT_ONCE = 200_000
_STILL = 1e-9


def add_takes(gltf: Gltf, tree: Tree, scene: Any, at_least_one: bool) -> None:
    fps = round(scene.settings.frames_per_second, 4)  # ufbx has 29.97 in single precision
    every_take = [(take, *_span(take)) for take in scene.anim_stacks]
    # Exporters add an empty take, which counts only where it is all there is.
    takes = [one for one in every_take if _keyed(tree, one[0]) or _morphed(tree, one[0])]
    takes = takes or every_take[:at_least_one]
    if takes and not fps > 0:
        raise PuppetError(f"has a frame rate of {fps:g}; set one and export it again")
    counts = [round((end - start) * fps) + 1 for _, start, end in takes]
    if sum(counts) * len(tree.nodes) > MOST_POSES:
        raise PuppetError(
            f"{sum(counts):,} frames of {len(tree.nodes)} nodes are over the limit of "
            f"{MOST_POSES:,} in all; export fewer takes, or shorter ones"
        )
    moving: list[dict[str, Any]] = []
    held: list[dict[str, Any]] = []
    for (take, start, _), count in zip(takes, counts, strict=True):
        times = np.arange(count) / fps
        batches = np.array_split(start + times, count * len(tree.nodes) // _POSES_AT_ONCE + 1)
        poses = np.concatenate([_sampled(tree, take, batch) for batch in batches], axis=1)
        _unroll(poses[..., ROTATION], tree.rest[:, None, ROTATION])
        weights = {n: one.sampled(take, start + times) for n, one in _morphed(tree, take).items()}
        tracks = _tracks(gltf, tree.rest, times, poses, weights)
        clip = {"name": take.name, "extras": {"fps": fps}} | tracks
        (moving if np.ptp(poses, axis=1).max() > _STILL else held).append(clip)
    if moving or held:
        gltf.tree["animations"] = moving + held


def _keyed(tree: Tree, take: Any) -> set[int]:
    return {tree.number(prop.element) for layer in take.layers for prop in layer.anim_props} - {-1}


def _morphed(tree: Tree, take: Any) -> dict[int, Morphs]:
    """The morph targets of each mesh whose blend shapes have keys in this take, by node."""
    keyed = {prop.element.element_id for layer in take.layers for prop in layer.anim_props}
    every = {tree.number(node): Morphs(node.mesh) for node in tree.shown}
    return {n: one for n, one in every.items() if keyed & {c.element_id for c in one.channels}}


def _span(take: Any) -> tuple[float, float]:
    """A take's start and end in seconds: as it states them, or else its first and last key."""
    if take.time_end > take.time_begin:
        return take.time_begin, take.time_end
    curves = [c for layer in take.layers for value in layer.anim_values for c in value.curves if c]
    ends = [time for curve in curves for time in (curve.min_time, curve.max_time)]
    return min(ends, default=0.0), max(ends, default=0.0)


def _sampled(tree: Tree, take: Any, times: Floats) -> Floats:
    """Every node's local pose at these times of a take, as (nodes, frames, 10)."""
    poses = np.repeat(tree.defaults[:, None], len(times), axis=1)
    anim, moments = take.anim, times.tolist()
    for number in _keyed(tree, take):
        node = tree.nodes[number]
        poses[number] = poses_of([ufbx.evaluate_transform(anim, node, at) for at in moments])
    return tree.inheriting(poses)


def _unroll(rotations: Floats, rest: Floats) -> None:
    """Choose signs so that each key is near the one before it, and the first is near rest."""
    opposed = (rotations * np.concatenate([rest, rotations[:, :-1]], axis=1)).sum(axis=2) < 0
    rotations[np.logical_xor.accumulate(opposed, axis=1)] *= -1


def _tracks(
    gltf: Gltf, rest: Floats, times: Floats, poses: Floats, weights: dict[int, Floats]
) -> dict[str, Any]:
    keys = gltf.add_accessor(times.astype("<f4"))
    samplers: list[dict[str, Any]] = []
    channels: list[dict[str, Any]] = []

    def add(node: int, path: str, values: Floats) -> None:
        channels.append({"sampler": len(samplers), "target": {"node": node, "path": path}})
        output = gltf.add_accessor(values.astype("<f4"))
        samplers.append({"input": keys, "output": output, "interpolation": "LINEAR"})

    for node, track in enumerate(poses):
        for path, part in PATHS.items():
            # An animation must have a channel.
            if abs(track[:, part] - rest[node, part]).max() > _STILL or not channels:
                add(node, path, track[:, part])
    for node, values in weights.items():
        add(node, "weights", values.ravel())
    return {"samplers": samplers, "channels": channels}
