"""Keys for each part, under one bound on every joint's error in the world.

Parts are fitted from the root outwards, each over those before it as their own keys play them. Then
each joint does without those of its part's keys that it has no need of.
"""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from hand_puppet_nodes.geometry.compiled import Floats, Indices
from hand_puppet_nodes.motion.clip import Progress
from hand_puppet_nodes.motion.keys import optimal
from hand_puppet_nodes.motion.keys.curves import Curves, Part
from hand_puppet_nodes.motion.keys.fitter import Fitter
from hand_puppet_nodes.motion.motion import Motion

# Of the tolerance, that the root, a part on that, and any other may use of what hangs from it.
_FRACTIONS = (0.9, 0.95, 0.97)


def grouped(motion: Motion, tops: Mapping[int, str]) -> dict[str, list[int]]:
    """Groups the nodes into parts. Each goes with the nearest of `tops` above it, or the first."""
    names, groups = {-1: next(iter(tops.values()))}, dict[str, list[int]]()
    for node, parent in enumerate(motion.parents.tolist()):
        names[node] = tops.get(node, names[parent])
        groups.setdefault(names[node], []).append(node)
    return groups


def fewest_by_part(
    whole: Fitter,
    groups: Mapping[str, list[int]],
    allowed: Indices,
    favour: Floats,
    tolerance: float,
    progress: Progress,
) -> Curves:
    motion, parts, depths = whole.motion, list[Part](), dict[int, int]()
    others = motion.poses.copy(), motion.poses.copy()
    for number, (name, nodes) in enumerate(groups.items()):
        progress(number / len(groups) / 2)
        depth = depths.get(int(motion.parents[nodes[0]]), -1) + 1
        depths |= dict.fromkeys(nodes, depth)
        fitter, keys = (
            whole.part(nodes, others, _FRACTIONS[min(depth, 2)]),
            np.unique(allowed[[0, -1]]),
        )
        if motion.moving[nodes].any():
            keys = optimal.fewest(fitter, allowed, favour, tolerance, lambda _: None)
        parts.append(Part(name, nodes, fitter.curves(keys, tolerance)))
        _play(parts[-1], motion, others)
    for number, part in enumerate(parts):
        progress((1 + number / len(groups)) / 2)
        parts[number] = _thinned(part, whole, others, tolerance)
    return _together(parts)


def _thinned(part: Part, whole: Fitter, others: tuple[Floats, Floats], tolerance: float) -> Part:
    motion, (name, nodes, shared) = whole.motion, part
    moving, joints = [node for node in nodes if motion.moving[node].any()], list[Part]()
    if not moving or len(shared.frames) < 3:
        return part
    for node in moving:
        fitter, unfavoured = whole.part([node], others, 1.0), np.zeros(len(motion.times))
        keys = optimal.fewest(fitter, shared.frames, unfavoured, tolerance, lambda _: None)
        curves = fitter.curves(keys, tolerance)
        if curves.slopes is not None and shared.slopes is not None:
            # A span that stays as it was is known to hold, and one that is fitted again is not.
            slopes, places = curves.slopes[:, :, [node]], np.searchsorted(shared.frames, keys)
            kept = np.flatnonzero(np.diff(places) == 1)
            slopes[1, kept, 0] = shared.slopes[1, places[kept], node]
            slopes[0, kept + 1, 0] = shared.slopes[0, places[kept + 1], node]
            curves = replace(curves, slopes=np.broadcast_to(slopes, curves.slopes.shape))
        joints.append(Part(name, [node], curves))
        _play(joints[-1], motion, others)
    if still := [node for node in nodes if node not in moving]:
        level = None if shared.slopes is None else np.zeros_like(shared.slopes[:, :2])
        joints.append(Part(name, still, Curves(shared.frames[[0, -1]], shared.shape, level)))
    return Part(name, nodes, _together(joints))


def _play(part: Part, motion: Motion, others: tuple[Floats, Floats]) -> None:
    """Writes a part's keyed motion into `others`: as Blender plays it, and as it is specified."""
    others[0][:, part.nodes] = others[1][:, part.nodes] = part.played(motion)
    if part.curves.slopes is None:
        others[0][:, part.nodes] = part.blended(motion, slice(None))


def _together(parts: list[Part]) -> Curves:
    frames = np.unique(np.concatenate([part.curves.frames for part in parts]))
    return Curves(frames, parts[0].curves.shape, parts=tuple(parts))
