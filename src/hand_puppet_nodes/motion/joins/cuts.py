"""The frames at which two motions, or two moments of one, are most alike."""

import numpy as np
from scipy.spatial.distance import cdist

from hand_puppet_nodes.geometry.compiled import Floats, Indices
from hand_puppet_nodes.geometry.rotations import Rotation, twists
from hand_puppet_nodes.geometry.signals import slopes, smoothed
from hand_puppet_nodes.geometry.vectors import UP
from hand_puppet_nodes.motion.joins.body import JoinMotion, as_complex, as_points
from hand_puppet_nodes.motion.standing import skeleton_in

_SEARCH = 1.2  # seconds that a join may drop from either side, which is over a stride
_AHEAD, _NOISE = 0.15, 0.02  # seconds: what a velocity is multiplied by, and smoothed over
_STIR = 0.01  # leg lengths of movement, below which a loop is as good as still
_MOST_TRIED = 1500  # frames, each against all


def best_cut(before: JoinMotion, after: JoinMotion) -> tuple[int, int]:
    """The last frame to keep of `before` and the first of `after`, where they are most alike."""
    ends, starts = (min(round(_SEARCH * one.rate), one.last // 3) for one in (before, after))
    own, its = features_of(before, before)[before.last - ends :], features_of(after, before)
    dropped = np.add.outer(np.arange(ends, -1, -1), np.arange(starts + 1)) / before.rate
    costs = cdist(own, its[: starts + 1]) + _STIR * dropped
    last, first = np.unravel_index(costs.argmin(), costs.shape)
    return before.last - ends + int(last), int(first)


def best_loop(body: JoinMotion, shortest: float) -> tuple[int, int]:
    """The first and last frames of the best loop of at least `shortest` seconds.

    Their difference is divided by how much happens between them, so that a pause is not chosen.
    """
    features, least = features_of(body, body), min(round(shortest * body.rate), body.last)
    sums, squares = np.cumsum(features, axis=0), np.cumsum((features**2).sum(axis=1))

    def best(firsts: Indices, lasts: Indices) -> tuple[int, int]:
        lengths = lasts - firsts[:, None]
        counts = np.maximum(lengths, 1)
        variances = (squares[lasts] - squares[firsts, None]) / counts
        variances -= (cdist(sums[firsts], sums[lasts]) / counts) ** 2
        unlike = cdist(features[firsts], features[lasts]) + _STIR
        costs = unlike / (np.sqrt(np.maximum(variances, 0)) + _STIR)
        costs[lengths < least] = np.inf
        row, column = np.unravel_index(costs.argmin(), costs.shape)
        return int(firsts[row]), int(lasts[column])

    stride = body.last // _MOST_TRIED + 1
    tried, about = np.r_[0 : body.last : stride, body.last], np.arange(-stride, stride + 1)
    return best(*(np.clip(frame + about, 0, body.last) for frame in best(tried, tried)))


def features_of(body: JoinMotion, model: JoinMotion) -> Floats:
    """(frames, k): the joints' positions and velocities relative to the hips' place and heading.

    Each joint is weighted by the length of its bone in `model`.
    """
    motion, rest = body.motion, skeleton_in(model.motion, model.motion.poses[0])
    joints = rest.subtree(body.hips)
    bones = np.array([0, *(rest.distance(j, int(rest.parents[j])) for j in joints[1:])]) + 1e-9
    hips = Rotation.from_quat(motion.world[:, body.hips, 3:])
    facing = twists(hips * Rotation.from_quat(rest.rotations[body.hips]).inv(), np.array(UP))
    places = motion.world[:, joints, :3].astype(float)
    speeds = _AHEAD * slopes(smoothed(places, _NOISE * body.rate), motion.times)
    places[..., :2] -= places[:, :1, :2].copy()
    places[..., 2] -= body.floor
    for vectors in (places, speeds):
        vectors[..., :2] = as_points(as_complex(vectors) * np.exp(-1j * facing)[:, None])
    weights = np.sqrt(bones / bones.sum())[:, None] / body.size
    features: Floats = (np.concatenate([places, speeds], axis=2) * weights).reshape(len(places), -1)
    return features
