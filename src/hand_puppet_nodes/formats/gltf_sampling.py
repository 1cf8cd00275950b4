"""Sampling a glTF's animation on every frame."""

from dataclasses import replace
from typing import Any

import numpy as np

from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.formats.footage import Footage
from hand_puppet_nodes.formats.gltf import Gltf
from hand_puppet_nodes.formats.gltf_scene import FROM_GLTF, Scene, decompose
from hand_puppet_nodes.formats.tracks import GltfTrack
from hand_puppet_nodes.geometry.clock import LONGEST_CLIP
from hand_puppet_nodes.geometry.compiled import Floats
from hand_puppet_nodes.geometry.rotations import units, unroll
from hand_puppet_nodes.motion.keys.curves import hermite
from hand_puppet_nodes.motion.motion import (
    END_SITE,
    FRAME,
    JOINT,
    MOST_POSES,
    ROTATION,
    SCALE,
    STILL,
    TRANSLATION,
    UNMOVED,
    Motion,
    between_keys,
    require_room,
)
from hand_puppet_nodes.rig.skeleton import MOST_JOINTS

PATHS = {"translation": TRANSLATION, "rotation": ROTATION, "scale": SCALE}

_MOST_KEYS = len(PATHS) * MOST_POSES
_BYTE = 5121
_USUAL_RATES = (30, 24, 25, 60, 50, 48, 120, 100, 90, 240)
# So many evenly spaced keys, at this rate or more, are taken for the frames themselves.
_FEWEST_FRAMES, _LOWEST_RATE = 8, 11.9


def at_rest(gltf: Gltf, scene: Scene, animated: frozenset[int] = frozenset()) -> Footage:
    """A one-frame footage at rest, of the joints, the `animated` nodes and their ancestors."""
    joints, wanted = set(scene.joint_nodes), set()
    for node in joints | animated:
        while node >= 0 and node not in wanted:
            wanted.add(node)
            node = scene.parents[node]
    if len(wanted) > 2 * MOST_JOINTS:
        raise PuppetError(f"moves more than {2 * MOST_JOINTS:,} nodes")
    nodes = [node for node in scene.matrices if node in wanted]
    places, entries = {node: place for place, node in enumerate(nodes)}, gltf.tree["nodes"]
    rest = np.array([_transform(entries[node]) for node in nodes])
    motion = Motion(
        tuple(scene.names[node] for node in nodes),
        np.array([places.get(scene.parents[node], -1) for node in nodes]),
        np.array([_kind(entries[node]) if node in joints else FRAME for node in nodes]),
        FROM_GLTF,
        rest,
        np.zeros(1),
        rest[None].astype(np.float32),
    )
    return Footage("", gltf, nodes, motion)


def sampled(gltf: Gltf, animation: dict[str, Any], name: str, notes: list[str]) -> Footage:
    """Samples an animation from its first key, at the rate it was made at.

    Warnings go in `notes`.
    """
    scene, samplers, channels = Scene(gltf), animation["samplers"], []
    for channel in animation["channels"]:
        if channel["sampler"] >= len(samplers):
            raise ValueError("an animation lacks the sampler of a channel")
        if "node" in (target := channel["target"]) or "extensions" in target:
            channels.append((target, samplers[channel["sampler"]]))
    still = at_rest(gltf, scene)
    if sum(gltf.tree["accessors"][one["output"]]["count"] for _, one in channels) > _MOST_KEYS:
        raise PuppetError(f"has more than the limit of {_MOST_KEYS:,} keys in one clip")
    keys = {index: _key_times(gltf, index) for index in {one["input"] for _, one in channels}}
    places = {node: place for place, node in enumerate(still.nodes)}
    posing = {
        (target["node"], target["path"]): sampler
        for target, sampler in channels
        if target.get("node") in places and target["path"] in PATHS
    }
    curved = any(one.get("interpolation") == "CUBICSPLINE" for _, one in channels)
    # The skeleton's keys give the rate, and the others count only where they start or end later.
    ends = np.concatenate([one[[0, -1]] for one in keys.values()] or [np.zeros(1)])
    timing = [keys[one["input"]] for one in posing.values()] or [*keys.values()]
    every_key = np.unique(np.concatenate([*timing, [ends.min(), ends.max()]]))
    times = _frames(every_key, _extra(animation, "fps"), curved, len(still.nodes))
    require_room(len(times), len(still.nodes))
    poses, stepped = np.tile(still.motion.poses, (len(times), 1, 1)), set()
    for (node, path), sampler in posing.items():
        values, method = _values(gltf, sampler, path), sampler.get("interpolation", "LINEAR")
        played = poses[:, places[node], PATHS[path]]
        played[:] = _played(keys[sampler["input"]], values, method, times, path)
        if method == "STEP" and np.ptp(played, axis=0).max() > STILL:
            stepped.add((node, path))
    tracks = tuple(
        _track(gltf, target, sampler, keys[sampler["input"]], times)
        for target, sampler in channels
        if (target.get("node"), target["path"]) not in posing
        or _is_camera(gltf.tree["nodes"][target["node"]])
    )
    if stepped:
        notes.append(
            "It moves in steps. Converting to glTF keeps them; otherwise each takes a frame"
        )
    unroll(poses[..., ROTATION])
    motion = replace(still.motion, times=times - times[0], poses=poses)
    return replace(still, name=name, motion=motion, stepped=frozenset(stepped), tracks=tracks)


def _track(
    gltf: Gltf, target: dict[str, Any], sampler: dict[str, Any], keys: Floats, frames: Floats
) -> GltfTrack:
    """A channel that is not a joint's, as a track with the same keys.

    A cubic one is sampled on every frame, since not all programs play cubic keys.
    """
    values, method = _values(gltf, sampler, target["path"]), sampler.get("interpolation", "LINEAR")
    width, accessor = values.shape[1], gltf.tree["accessors"][sampler["output"]]
    if len(values) % (rows := len(keys) * (3 if method == "CUBICSPLINE" else 1)):
        raise ValueError("an animation's values do not match its times")
    values = values.reshape(rows, -1)
    if method == "CUBICSPLINE":
        require_room(len(frames), values.shape[1] // len(UNMOVED))
        keys, values = frames, _played(keys, values, method, frames, target["path"])
    is_switch = accessor["componentType"] == _BYTE and not accessor.get("normalized")
    values = values.reshape(len(keys), -1, width).astype("u1" if is_switch else "<f4")
    return GltfTrack(target, keys - frames[0], values, method == "STEP" or is_switch)


def _values(gltf: Gltf, sampler: dict[str, Any], path: str) -> Floats:
    values = gltf.read(sampler["output"])
    if path in PATHS and values.shape[1] != (4 if path == "rotation" else 3):
        raise ValueError(f"an animation gives {values.shape[1]} numbers for a {path}")
    if not (abs(values) < 1e9).all():
        raise ValueError("an animation holds an impossible value")
    return values


def _is_camera(node: dict[str, Any]) -> bool:
    """Whether a node is a camera with no children.

    In a file with no skin it counts as a joint, but it needs a track too, since a joint's keys
    would not hold its aim.
    """
    return "camera" in node and not node.get("children")


def _transform(node: dict[str, Any]) -> list[float]:
    decompose(node := dict(node))
    return [x for path, part in PATHS.items() for x in node.get(path, UNMOVED[part])]


def _kind(node: dict[str, Any]) -> int:
    return END_SITE if _extra(node, "endSite") and not node.get("children") else JOINT


def _extra(entry: dict[str, Any], name: str) -> Any:
    return extras.get(name) if isinstance(extras := entry.get("extras"), dict) else None


def _key_times(gltf: Gltf, accessor: int) -> Floats:
    times = gltf.read(accessor)[:, 0]
    if not (np.isfinite(times).all() and (np.diff(times) >= 0).all()):
        raise ValueError("an animation's times do not rise")
    return times


def _frames(keys: Floats, stated: object, curved: bool, nodes: int) -> Floats:
    """The times to sample at: the frames of a rate that fits every key.

    If no rate fits, they are the keys themselves, with their gaps filled.
    """
    since, span = keys - keys[0], float(keys[-1] - keys[0])
    if not span:
        return keys
    if span > LONGEST_CLIP:
        raise PuppetError(f"lasts longer than the limit of {LONGEST_CLIP // 60} minutes")
    rates = [stated] if isinstance(stated, int | float) and 0 < stated <= 10_000 else []
    own = (len(keys) - 1) / span
    rates += [own] if len(keys) >= _FEWEST_FRAMES and own >= _LOWEST_RATE and not curved else []
    for rate in (*rates, *_USUAL_RATES):
        if abs(since * rate - np.round(since * rate)).max() < 0.02 and span * rate > 0.5:
            require_room(count := round(span * rate) + 1, nodes)
            frames = np.linspace(keys[0], keys[-1], count)
            return keys if len(frames) == len(keys) else frames
    steps = np.r_[0, np.cumsum(np.maximum(np.round(np.diff(keys) * _USUAL_RATES[0]), 1))]
    filled: Floats = np.interp(np.arange(steps[-1] + 1), steps, keys)
    return filled


def _played(keys: Floats, values: Floats, method: str, times: Floats, path: str) -> Floats:
    """Interpolates a sampler's values at these times."""
    if len(values) != len(keys) * (3 if method == "CUBICSPLINE" else 1):
        raise ValueError("an animation's values do not match its times")
    if method == "STEP":
        played = values[np.maximum(np.searchsorted(keys, times + 1e-5, "right") - 1, 0)]
    elif method == "CUBICSPLINE":
        played = hermite(keys, values[1::3], values[::3], values[2::3], times)
    else:
        played = between_keys(keys, values, times)
    if path == "rotation" and not played.any(axis=1).all():
        raise ValueError("an animation holds a rotation of length 0")
    return units(played) if path == "rotation" else played
