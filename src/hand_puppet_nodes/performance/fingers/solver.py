"""The live step from markers to hands. It cannot look ahead, so it fills no gaps and lags."""

import math

import numpy as np

from hand_puppet_nodes.geometry.clock import StampClock
from hand_puppet_nodes.geometry.compiled import Floats
from hand_puppet_nodes.performance.fingers.calibration import Calibration
from hand_puppet_nodes.performance.fingers.cleaning import LowPass
from hand_puppet_nodes.performance.fingers.cluster import locate, sightings
from hand_puppet_nodes.performance.fingers.marked_hand import MarkedHand
from hand_puppet_nodes.performance.fingers.markers import HandMap, MarkerFrame
from hand_puppet_nodes.performance.fingers.sets import SETS
from hand_puppet_nodes.performance.fingers.settings import Solving
from hand_puppet_nodes.performance.fingers.solved import Solved
from hand_puppet_nodes.performance.fingers.tracking import FingerTracker
from hand_puppet_nodes.performance.hands.frame import GRACE, WORLD, Hand, HandFrame


class FingerSolver:
    def __init__(
        self, count: int, hands: list[tuple[HandMap, Calibration]], settings: Solving
    ) -> None:
        """`count` is the number of named markers in the stream."""
        self._count, self._hands, self._settings = count, hands, settings
        self._restart()

    def step(self, frame: MarkerFrame) -> HandFrame:
        if self._clock.restarts_at(frame.stamp):
            self._restart()
        dt = max(self._clock.advance(frame.stamp), 1e-4)
        points = self._filter.step(frame.all(self._count), dt)[None]
        hands = (follower.step(points, dt) for follower in self._followers)
        return HandFrame(frame.stamp, WORLD, tuple(filter(None, hands)))

    def warm_up(self) -> None:
        """Compiles now, and not on the first frame."""
        for follower in self._followers:
            follower.tracker.follow(np.zeros((1, 5, 4, 3)), 1.0)
        self._restart()

    def _restart(self) -> None:
        self._clock, self._filter = StampClock(), LowPass(self._count, self._settings.cutoff)
        self._followers = [_Follower(*hand, self._settings) for hand in self._hands]


class _Follower:
    def __init__(self, hand: HandMap, calibration: Calibration, settings: Solving) -> None:
        self._map, self._calibration = hand, calibration
        self.tracker = FingerTracker(calibration.shape, calibration.habit, SETS[settings.set])
        self._rotation: Floats | None = None
        self._guessing = math.inf  # seconds since three markers showed how it is turned

    def step(self, points: Floats, dt: float) -> Hand | None:
        hand, known = MarkedHand.of(points, self._map), self._calibration
        seen = sightings(known.cluster, hand.rigid)[0]
        self._guessing = 0.0 if seen >= 3 else self._guessing + dt
        if not seen or self._guessing > GRACE:
            return None
        palm = locate(known.cluster, hand.rigid, self._rotation)
        self._rotation, fingers = (
            palm[0],
            self.tracker.follow(hand.in_palm(known.cluster, palm), dt),
        )
        return Solved(self._map.side, known.shape, known.scale, *fingers, palm).hands(np.eye(3))[0]
