"""The markers on the back of the hand, as one rigid body."""

import numpy as np

from hand_puppet_nodes.geometry.compiled import Floats


def cluster_of(points: Floats) -> Floats:
    """(markers, 3) about their middle, from (frames, markers, 3) in which all are seen."""
    cluster: Floats = points[len(points) // 2]
    for _ in range(2):
        cluster = np.median(into(points, *locate(cluster - cluster.mean(axis=0), points)), axis=0)
    return cluster


def locate(cluster: Floats, points: Floats, hint: Floats | None = None) -> tuple[Floats, Floats]:
    """Its (frames, 3, 3) turns and (frames, 3) places. `hint` is for under three markers."""
    seen = np.isfinite(points[..., :1])
    shares = seen / np.maximum(seen.sum(axis=1, keepdims=True), 1)
    points = np.where(seen, points, 0.0)
    there, here = (shares * points).sum(axis=1), (shares * cluster).sum(axis=1)
    spread = (shares * (points - there[:, None])).mT @ (cluster - here[:, None])
    left, _, right = np.linalg.svd(spread if hint is None else spread + 1e-9 * hint)
    left[..., 2] *= np.linalg.det(left @ right)[:, None]
    turns = left @ right
    return turns, there - (turns @ here[..., None])[..., 0]


def into(points: Floats, turns: Floats, places: Floats) -> Floats:
    return (points - places[:, None]) @ turns


def out_of(points: Floats, turns: Floats, places: Floats) -> Floats:
    return points @ turns.mT + places[:, None]
