"""Keys for each part, under one bound on every joint's error in the world.

Parts are fitted from the root outwards, each over those before it as their own keys play them.
"""

from collections.abc import Mapping

import numpy as np

from hand_puppet_nodes.geometry.compiled import Floats, Indices
from hand_puppet_nodes.motion.clip import Progress
from hand_puppet_nodes.motion.keys import optimal
from hand_puppet_nodes.motion.keys.curves import Curves, Part
from hand_puppet_nodes.motion.keys.fitter import Fitter
from hand_puppet_nodes.motion.motion import Motion

# Of the tolerance, that the root, a part on that, and any other may use of what hangs from it.
_SHARES = (0.9, 0.95, 0.97)


def grouped(motion: Motion, tops: Mapping[int, str]) -> dict[str, list[int]]:
    """Each node goes with the nearest of `tops` above it, or else with the first of them."""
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
        progress(number / len(groups))
        depth = depths.get(int(motion.parents[nodes[0]]), -1) + 1
        depths |= dict.fromkeys(nodes, depth)
        fitter, keys = (
            whole.part(nodes, others, _SHARES[min(depth, 2)]),
            np.unique(allowed[[0, -1]]),
        )
        if motion.moving[nodes].any():
            keys = optimal.fewest(fitter, allowed, favour, tolerance, lambda share: None)
        parts.append(Part(name, nodes, curves := fitter.curves(keys, tolerance)))
        others[0][:, nodes] = others[1][:, nodes] = curves.played(motion).poses[:, nodes]
        if not curves.shape.is_cubic:
            others[0][:, nodes] = curves.blended(motion, slice(None))[:, nodes]
    frames = np.unique(np.concatenate([part.curves.frames for part in parts]))
    return Curves(frames, parts[0].curves.shape, parts=tuple(parts))
