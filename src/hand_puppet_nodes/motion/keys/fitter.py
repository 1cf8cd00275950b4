"""Packing a motion into the arrays that the fitting kernels work on."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np
from scipy import ndimage

from hand_puppet_nodes.geometry.compiled import Flags, Floats, Indices
from hand_puppet_nodes.geometry.signals import norms, runs
from hand_puppet_nodes.motion.keys.curves import ANGLES, Curves, CurveShape, key_times
from hand_puppet_nodes.motion.keys.fitting import Limits, Problem, fit
from hand_puppet_nodes.motion.kinematics import room_for
from hand_puppet_nodes.motion.motion import FRAME, ROTATION, Motion
from hand_puppet_nodes.motion.standing import extent

_ROUNDING = 0.998  # of the tolerance, the rest being for the file's float32
_LEVER, _LAST_LEVER = 0.02, 0.06  # of the body's size; the second where no joint hangs from it
_SLACK, _TIGHT_UP_TO = 0.002, 0.025  # metres; past that tolerance a foot may give a little too
_STANDING_STILL = 0.002  # metres a second
_USUAL, _FINEST = 0.01, 0.0005  # metres: the tolerance that suits a large motion, and a tiny one
_OF_THE_MOTION, _NEARBY = (
    0.1,
    3.0,
)  # between those, this fraction of how far it goes in so many seconds
_USUAL_LEVER = _USUAL / np.radians(6)  # metres; with those, no joint turns astray by over 6°
_ENOUGH = 15  # frames a second, to tell that


class Fitter:
    def __init__(
        self,
        motion: Motion,
        shape: CurveShape,
        planted: Mapping[int, Flags],
        nodes: Sequence[int] | None = None,
        others: Sequence[Floats] = (),
        fraction: float = 1.0,
        tightening: Floats | None = None,
    ) -> None:
        """`planted` says when each of some nodes rests on the floor.

        If the keys hold only some `nodes`, the rest are as in `others`, the poses that Blender
        plays and those that are specified; or else as in the motion. What hangs from those
        nodes may stray by a `fraction` of the tolerance, which leaves room for keys of its own.
        With the `tightening` of the default tolerance, which is the fraction of it that holds on
        each frame, rotations are held more closely too.
        """
        self._tightening = tightening
        self.motion, self._shape, self._planted = motion, shape, planted
        self._keyed = keyed = motion.moving.copy()
        weights: Floats = np.ones(len(keyed))
        if nodes is not None:
            keyed[np.setdiff1d(range(len(keyed)), nodes)] = False
            weights = _weights(motion, nodes, fraction)
            planted = {node: flags for node, flags in planted.items() if weights[node]}
        turning, given = np.flatnonzero(keyed[:, ROTATION.start]), motion.moving & ~keyed
        eulers = [motion.euler_angles(node) for node in turning.tolist() if shape.is_euler]
        values = np.ascontiguousarray(motion.poses[:, keyed])
        for node, (_, angles) in (
            zip(turning.tolist(), eulers, strict=True) if shape is CurveShape.CUBIC_EULER else ()
        ):
            first = keyed[:node].sum() + keyed[node, : ANGLES.start].sum()
            values[:, first : first + 3] = angles
        boxes = np.empty((len(motion.times), len(planted), 2, 3), np.float32)
        for index, (node, flags) in enumerate(planted.items()):
            boxes[:, index] = _boxes(motion.world[:, node, :3], flags, motion.times)
        reaches = _reaches(motion)
        self.problem = Problem(
            int(shape),
            motion.parents.astype(np.int64),
            np.ascontiguousarray(motion.rest),
            np.ascontiguousarray(motion.times, float),
            key_times(motion),
            np.ascontiguousarray(motion.poses),
            motion.world,
            np.ascontiguousarray(np.argwhere(keyed)),
            values,
            np.ascontiguousarray(np.argwhere(given)),
            np.ascontiguousarray(
                np.stack([one[:, given] for one in others or [motion.poses] * 2], 1)
            ),
            weights,
            np.ones(len(motion.times)) if tightening is None else np.array(tightening, float),
            turning,
            np.maximum(
                _levers(motion, reaches)[turning], 0 if tightening is None else _USUAL_LEVER
            ),
            reaches[turning] + (0.0 if nodes is None else np.inf),
            np.array([[*map("xyz".index, order)] for order, _ in eulers], np.int64).reshape(-1, 3),
            np.array([angles for _, angles in eulers], np.float32).reshape(-1, len(boxes), 3),
            np.array([*planted], np.int64),
            boxes.reshape(len(boxes), len(planted), 6),
            *room_for(motion.space, motion.poses[0]),
            np.zeros((2, 2, values.shape[1])),
            *np.zeros((2, len(motion.times))),
        )

    def only(self, frames: Indices) -> "Fitter":
        some = replace(
            self.motion, times=self.motion.times[frames], poses=self.motion.poses[frames]
        )
        planted = {node: on[frames] for node, on in self._planted.items()}
        tightening = None if self._tightening is None else self._tightening[frames]
        return Fitter(some, self._shape, planted, tightening=tightening)

    def part(self, nodes: Sequence[int], others: Sequence[Floats], fraction: float) -> "Fitter":
        return Fitter(
            self.motion, self._shape, self._planted, nodes, others, fraction, self._tightening
        )

    def misfit(self, tolerance: float, first: int, last: int, enough: float = np.inf) -> float:
        return fit(self.problem, limits(tolerance), first, last, enough)

    def curves(self, frames: Indices, tolerance: float) -> Curves:
        """Fits curves through keys on these frames, which were chosen for this `tolerance`."""
        if not self._shape.is_cubic or len(frames) < 2:
            return Curves(frames, CurveShape.EULER if self._shape.is_euler else CurveShape.LINEAR)
        problem = self.problem
        bends = np.empty((len(frames) - 1, *problem.bends.shape[1:]))
        for span, (first, last) in enumerate(pairwise(frames.tolist())):
            self.misfit(tolerance, first, last, 1.0)
            bends[span] = problem.bends[0]
        rises = np.diff(problem.values[frames].astype(float), axis=0)
        spans = np.maximum(np.diff(problem.knots[frames]), 1e-9)[:, None]
        into, out_of = (rises - bends[:, 1]) / spans, (rises + bends[:, 0]) / spans
        slopes = np.zeros((2, len(frames), *self.motion.rest.shape), np.float32)
        slopes[:, :, self._keyed] = (
            np.vstack([out_of[:1], into]),
            np.vstack([out_of, into[-1:]]),
        )
        return Curves(frames, self._shape, slopes)


def suited_tolerances(motion: Motion) -> Floats:
    """The default tolerance on each frame, in metres. It is finer where the motion is small."""
    step = max(int(motion.rate // _ENOUGH), 1)
    times = motion.times[::step]
    width = 2 * round(_NEARBY * motion.rate / step / 2) + 1

    def ranges(values: Floats) -> Floats:
        highest = ndimage.maximum_filter1d(values, width, axis=0, mode="nearest")
        lowest = ndimage.minimum_filter1d(values, width, axis=0, mode="nearest")
        return np.asarray(np.linalg.norm(highest - lowest, axis=2))

    ways = ranges(motion.world[::step, :, :3])
    arcs = 2 * _USUAL_LEVER * ranges(motion.poses[::step, :, ROTATION])
    farthest = np.interp(motion.times, times, np.maximum(ways, arcs).max(axis=1))
    return np.asarray(np.clip(_OF_THE_MOTION * farthest, _FINEST, _USUAL))


def limits(tolerance: float) -> Limits:
    slack = min(tolerance, _SLACK) + max(tolerance - _TIGHT_UP_TO, 0) / 4
    return Limits(_ROUNDING * tolerance, slack)


def _weights(motion: Motion, nodes: Sequence[int], fraction: float) -> Floats:
    weights, own = np.zeros(len(motion.names) + 1), {*nodes}
    for node, parent in enumerate(motion.parents.tolist()):
        if node in own or weights[parent]:
            weights[node] = 1.0 if node in own else fraction**-2
    return weights[:-1]


def _reaches(motion: Motion) -> Floats:
    """For each node, the length of the longest chain that hangs from it, on any frame."""
    reaches, places = np.zeros(len(motion.names)), motion.world[..., :3]
    for node in np.flatnonzero(motion.parents >= 0)[::-1].tolist():
        parent = motion.parents[node]
        bone = norms(places[:, node] - places[:, parent]).max()
        reaches[parent] = max(reaches[parent], reaches[node] + bone)
    return reaches


def _levers(motion: Motion, reaches: Floats) -> Floats:
    """For each node, the radius at which an error of its own rotation is measured."""
    size = extent(motion, motion.world)
    last = (reaches < 1e-4 * size) & (motion.kinds != FRAME)
    return size * np.where(last, _LAST_LEVER, _LEVER)


def _boxes(path: Floats, planted: Flags, times: Floats) -> Floats:
    """(frames, 2, 3): the corners of the box that a foot must keep within while it is planted."""
    boxes = np.tile(np.array([[-np.inf] * 3, [np.inf] * 3]), (len(path), 1, 1))
    still = np.linalg.norm(np.diff(path, axis=0), axis=1) < _STANDING_STILL * np.diff(times)
    standing = [slice(run.start, run.stop + 1) for run in runs(still & planted[1:])]
    for run in runs(planted) + [
        run for run in standing if times[run.stop - 1] - times[run.start] > 0.1
    ]:
        boxes[run] = path[run].min(axis=0), path[run].max(axis=0)
    return boxes
