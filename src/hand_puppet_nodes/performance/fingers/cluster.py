"""The markers on the back of the hand, as one rigid body."""

import numpy as np

from hand_puppet_nodes.geometry.compiled import Floats, Indices

_MOST_FRAMES = 500


def cluster_of(points: Floats) -> Floats:
    """(markers, 3): the cluster's rigid shape about its middle, from a take.

    A marker that is never seen with three of the others is NaN.
    """
    points = points[np.isfinite(points[..., 0]).sum(axis=1) >= 3]
    points = points[:: len(points) // _MOST_FRAMES + 1]
    counts = np.isfinite(points[..., 0]).sum(axis=1)
    fullest = points[counts == counts.max()]
    spans = np.nan_to_num(np.linalg.norm(fullest[:, None] - fullest[:, :, None], axis=3))
    # The most ordinary frame, and so not one whose labels are swapped.
    cluster: Floats = fullest[abs(spans - np.median(spans, axis=0)).sum(axis=(1, 2)).argmin()]
    for _ in range(2):
        told = points[sightings(cluster, points) >= 3]
        local = into(told, *locate(cluster - np.nanmean(cluster, axis=0), told))
        cluster, known = np.full(cluster.shape, np.nan), np.isfinite(local).any(axis=(0, 2))
        cluster[known] = np.nanmedian(local[:, known], axis=0)
    return cluster


def sightings(cluster: Floats, points: Floats) -> Indices:
    """How many of the cluster's markers each frame shows."""
    return np.asarray(np.isfinite(points[..., 0] + cluster[:, 0]).sum(axis=1))


def locate(cluster: Floats, points: Floats, hint: Floats | None = None) -> tuple[Floats, Floats]:
    """The cluster's (frames, 3, 3) rotations and (frames, 3) positions, by Kabsch's method.

    `hint` is the rotation to stay near where fewer than three markers are seen.
    """
    seen = np.isfinite(points[..., :1] + cluster[:, :1])
    weights = seen / np.maximum(seen.sum(axis=1, keepdims=True), 1)
    points, cluster = np.where(seen, points, 0.0), np.nan_to_num(cluster)
    there, here = (weights * points).sum(axis=1), (weights * cluster).sum(axis=1)
    spread = (weights * (points - there[:, None])).mT @ (cluster - here[:, None])
    left, _, right = np.linalg.svd(spread if hint is None else spread + 1e-9 * hint)
    left[..., 2] *= np.linalg.det(left @ right)[:, None]
    rotations = left @ right
    return rotations, there - (rotations @ here[..., None])[..., 0]


def into(points: Floats, rotations: Floats, places: Floats) -> Floats:
    """(frames, k, 3) world points in the moving frame that `locate` gave."""
    return (points - places[:, None]) @ rotations


def out_of(points: Floats, rotations: Floats, places: Floats) -> Floats:
    """The inverse of `into`."""
    return points @ rotations.mT + places[:, None]
