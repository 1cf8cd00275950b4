"""A motion made ready for its keys to be chosen."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from hand_puppet_nodes.geometry.compiled import Flags, Floats, Indices
from hand_puppet_nodes.geometry.signals import runs
from hand_puppet_nodes.motion.keys.curves import Curves, Shape, key_times
from hand_puppet_nodes.motion.keys.fitting import Limits, Problem, fit
from hand_puppet_nodes.motion.motion import FRAME, TURN, Motion
from hand_puppet_nodes.motion.standing import stature

_ROUNDING = 0.998  # of the tolerance, the rest being for the file's float32
_LEVER, _LAST_LEVER = 0.02, 0.06  # of the body's size; the second where no joint hangs from it
_SLACK, _TIGHT_UP_TO = 0.002, 0.025  # metres; past that tolerance a foot may give a little too
_STANDING_STILL = 0.002  # metres a second


class Fitter:
    def __init__(
        self,
        motion: Motion,
        shape: Shape,
        planted: Mapping[int, Flags],
        nodes: Sequence[int] | None = None,
        others: Sequence[Floats] = (),
        share: float = 1.0,
    ) -> None:
        """`planted` says when each of some nodes rests on the floor.

        If the keys hold only some `nodes`, the rest are as in `others`, the poses that Blender
        plays and those that are specified; or else as in the motion. What hangs from those
        nodes may stray by a `share` of the tolerance, which leaves room for keys of its own.
        """
        self.motion, self._shape, self._planted = motion, shape, planted
        self._keyed = keyed = motion.moving.copy()
        weights: Floats = np.ones(len(keyed))
        if nodes is not None:
            keyed[np.setdiff1d(range(len(keyed)), nodes)] = False
            weights = _weights(motion, nodes, share)
            planted = {node: flags for node, flags in planted.items() if weights[node]}
        turning, given = np.flatnonzero(keyed[:, TURN.start]), motion.moving & ~keyed
        eulers = [motion.euler_angles(node) for node in turning.tolist() if shape is Shape.EULER]
        boxes = np.empty((len(motion.times), len(planted), 2, 3), np.float32)
        for index, (node, flags) in enumerate(planted.items()):
            boxes[:, index] = _boxes(motion.world[:, node, :3], flags, motion.times)
        self.problem = Problem(
            int(shape),
            motion.parents.astype(np.int64),
            np.ascontiguousarray(motion.space),
            np.ascontiguousarray(motion.rest),
            np.ascontiguousarray(motion.times, float),
            key_times(motion),
            np.ascontiguousarray(motion.poses),
            motion.world,
            np.ascontiguousarray(np.argwhere(keyed)),
            np.ascontiguousarray(motion.poses[:, keyed]),
            np.ascontiguousarray(np.argwhere(given)),
            np.ascontiguousarray([poses[:, given] for poses in others or [motion.poses] * 2]),
            weights,
            turning,
            _levers(motion)[turning],
            np.array([[*map("xyz".index, order)] for order, _ in eulers], np.int64).reshape(-1, 3),
            np.array([angles for _, angles in eulers], np.float32).reshape(-1, len(boxes), 3),
            np.array([*planted], np.int64),
            boxes,
        )

    def only(self, frames: Indices) -> "Fitter":
        some = replace(
            self.motion, times=self.motion.times[frames], poses=self.motion.poses[frames]
        )
        return Fitter(some, self._shape, {node: on[frames] for node, on in self._planted.items()})

    def part(self, nodes: Sequence[int], others: Sequence[Floats], share: float) -> "Fitter":
        return Fitter(self.motion, self._shape, self._planted, nodes, others, share)

    def misfit(self, tolerance: float, first: int, last: int, enough: float = np.inf) -> float:
        return fit(self.problem, limits(tolerance), first, last, enough)[0]

    def curves(self, frames: Indices, tolerance: float) -> Curves:
        """`tolerance` is the one that the keys were chosen for."""
        if self._shape is not Shape.CUBIC or len(frames) < 2:
            return Curves(frames, Shape.LINEAR if self._shape is Shape.CUBIC else self._shape)
        problem, pairs = self.problem, pairwise(frames.tolist())
        bends = np.array([fit(problem, limits(tolerance), a, b, 1.0)[1] for a, b in pairs])
        rises = np.diff(problem.values[frames].astype(float), axis=0)
        spans = np.maximum(np.diff(problem.knots[frames]), 1e-9)[:, None]
        into, out_of = (rises - bends[:, 1]) / spans, (rises + bends[:, 0]) / spans
        slopes = np.zeros((2, len(frames), *self.motion.rest.shape), np.float32)
        slopes[:, :, self._keyed] = (
            np.vstack([out_of[:1], into]),
            np.vstack([out_of, into[-1:]]),
        )
        return Curves(frames, self._shape, slopes)


def limits(tolerance: float) -> Limits:
    slack = min(tolerance, _SLACK) + max(tolerance - _TIGHT_UP_TO, 0) / 4
    return Limits(_ROUNDING * tolerance, slack)


def _weights(motion: Motion, nodes: Sequence[int], share: float) -> Floats:
    weights, own = np.zeros(len(motion.names) + 1), {*nodes}
    for node, parent in enumerate(motion.parents.tolist()):
        if node in own or weights[parent]:
            weights[node] = 1.0 if node in own else share**-2
    return weights[:-1]


def _levers(motion: Motion) -> Floats:
    places, below = motion.world[0, :, :3], np.flatnonzero(motion.parents >= 0)
    size, reach = stature(motion, {}), np.zeros(len(places))
    for node in below[::-1]:
        parent = motion.parents[node]
        reach[parent] = max(
            reach[parent], reach[node] + np.linalg.norm(places[node] - places[parent])
        )
    last = (reach < 1e-4 * size) & (motion.kinds != FRAME)
    return size * np.where(last, _LAST_LEVER, _LEVER)


def _boxes(path: Floats, planted: Flags, times: Floats) -> Floats:
    """Round where it goes in each contact, or round the very spot where it stands quite still."""
    boxes = np.tile(np.array([[-np.inf] * 3, [np.inf] * 3]), (len(path), 1, 1))
    still = np.linalg.norm(np.diff(path, axis=0), axis=1) < _STANDING_STILL * np.diff(times)
    standing = [slice(run.start, run.stop + 1) for run in runs(still & planted[1:])]
    for run in runs(planted) + [
        run for run in standing if times[run.stop - 1] - times[run.start] > 0.1
    ]:
        boxes[run] = path[run].min(axis=0), path[run].max(axis=0)
    return boxes
