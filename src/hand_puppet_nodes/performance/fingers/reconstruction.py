"""Reconstructing one hand over a whole take, offline."""

from dataclasses import replace

import numpy as np

from hand_puppet_nodes.geometry.compiled import Floats
from hand_puppet_nodes.performance.fingers.cleaning import cleaned
from hand_puppet_nodes.performance.fingers.marked_hand import MarkedHand
from hand_puppet_nodes.performance.fingers.markers import HandMap, MarkerTake
from hand_puppet_nodes.performance.fingers.paper import solve_as_published
from hand_puppet_nodes.performance.fingers.sets import FULL, SETS, STATIC
from hand_puppet_nodes.performance.fingers.settings import Reconstructing
from hand_puppet_nodes.performance.fingers.solved import MIRRORS, Solved
from hand_puppet_nodes.performance.fingers.tracking import FingerTracker

Source = tuple[MarkerTake, HandMap]

_ILL_FITTING = 500  # real hands come to between 30 and 250


class Reconstruction:
    """One hand's cleaned and calibrated take, ready to solve with any marker set."""

    def __init__(self, source: Source, reference: Source | None, settings: Reconstructing) -> None:
        """Calibrates on `reference`, a range-of-motion take, or else on the take itself."""
        self.side, self.rate, self._settings = source[1].side, source[0].rate, settings
        raw, hand = MarkedHand.of(source[0].points, source[1]), self._cleaned(source)
        self.captured = (raw.markers * MIRRORS[self.side]).reshape(-1, 5, 4, 3)
        other = self._cleaned(reference) if reference else hand
        self.calibration = other.calibrated()
        cluster = self.calibration.cluster
        self._palm = hand.palm(cluster)
        self._markers = self._reference = hand.in_palm(cluster, self._palm)
        if reference:
            self._reference = other.in_palm(cluster, other.palm(cluster))

    def solved(self, name: str, solver: str) -> Solved:
        used, shape = SETS[FULL if name == STATIC else name], self.calibration.shape
        if solver == "paper":
            shape, angles, offsets = solve_as_published(shape, self._reference, self._markers, used)
        else:
            tracker = FingerTracker(shape, self.calibration.habit, used)
            angles, offsets = tracker.follow(self._markers, 1 / self.rate)
        if name == STATIC:
            still = [self._still_frame(angles)] * len(angles)
            angles, offsets = angles[still], offsets[still]
        return Solved(self.side, shape, self.calibration.scale, angles, offsets, self._palm)

    def doubt(self) -> str | None:
        """A warning for the user if the markers fit a hand badly."""
        if self.calibration.misfit < _ILL_FITTING:
            return None
        return "its markers fit a hand badly; check the map's side and roles, and --units"

    def _cleaned(self, source: Source) -> MarkedHand:
        (take, hand_map), settings = source, self._settings
        hand = MarkedHand.of(take.points, hand_map)
        rigid, markers = (
            cleaned(points, take.rate, settings.cutoff, settings.gap)
            for points in (hand.rigid, hand.markers)
        )
        return replace(hand, rigid=rigid, markers=markers)

    def _still_frame(self, angles: Floats) -> int:
        if self._settings.pose_at >= 0:
            return min(round(self._settings.pose_at * self.rate), len(angles) - 1)
        return int(abs(angles - np.median(angles, axis=0)).sum(axis=(1, 2)).argmin())
