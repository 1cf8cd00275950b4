"""Whether a hand pinches, and where."""

import math
from collections import deque

import numpy as np

from hand_puppet_nodes.geometry.clock import SECOND
from hand_puppet_nodes.geometry.vectors import Vec, clamp, lerp, vec
from hand_puppet_nodes.performance.hands.frame import INDEX, PALM, THUMB, TIPS, Hand
from hand_puppet_nodes.posing.grabbing.settings import GrabberSettings

# How long a threshold must stay crossed. Letting go can wait longer: the part is already still.
_TO_CLOSE, _TO_OPEN = 8 * SECOND // 100, 12 * SECOND // 100
_CLOSED_STRENGTH, _OPEN_STRENGTH = 0.9, 0.5  # a device's own `pinch` at the two thresholds
_WIDE = 0.04  # metres past the release gap at which a hand shows as wide open

_RECENT = SECOND // 4
_TREMBLE = 0.001  # metres by which the fingers may part unnoticed
_SLIP = 0.25  # and how much more for each metre that the hand travels, as tracking is then worse


def index_tip(hand: Hand) -> Vec:
    """The index finger's tip, or the palm if the device does not see that."""
    tip = hand.joints[TIPS[INDEX]]
    return vec(hand.joints[PALM] if math.isnan(tip[0]) else tip)


def pinch_point(hand: Hand) -> Vec:
    thumb, index = vec(hand.joints[TIPS[THUMB]]), index_tip(hand)
    return index if math.isnan(thumb[0]) else lerp(thumb, index, 0.5)


def gap_of(hand: Hand, settings: GrabberSettings) -> float:
    """Metres between the thumb and index tips, or less if the device's own `pinch` says so.

    It is NaN if neither is known.
    """
    tips = math.dist(vec(hand.joints[TIPS[THUMB]]), vec(hand.joints[TIPS[INDEX]]))
    fraction = (_CLOSED_STRENGTH - hand.pinch) / (_CLOSED_STRENGTH - _OPEN_STRENGTH)
    reported = settings.close_gap + fraction * (settings.release_gap - settings.close_gap)
    return float(np.fmin(tips, reported))


def closure(hand: Hand, settings: GrabberSettings) -> float:
    """How closed a pinch is, from 0 (wide open) to 1 (at the closing threshold)."""
    gap, wide = gap_of(hand, settings), settings.release_gap + _WIDE
    return 0.0 if math.isnan(gap) else clamp((wide - gap) / (wide - settings.close_gap), 0.0, 1.0)


class Pinch:
    """Detects a pinch, with hysteresis in both distance and time."""

    def __init__(self) -> None:
        self.closed = False
        self.opening = False  # the fingers are parting, though they may yet close again
        self._crossed: tuple[int, Hand] | None = None
        self._recent: deque[tuple[int, float, Vec]] = deque(maxlen=256)

    def step(self, now: int, hand: Hand, settings: GrabberSettings) -> Hand | None:
        """When a pinch is confirmed, returns the hand as it was when the fingers met."""
        gap = gap_of(hand, settings)
        crossed = gap > settings.release_gap if self.closed else gap < settings.close_gap
        self.opening = self._parting(now, gap, vec(hand.joints[PALM])) or gap > settings.release_gap
        self._crossed = (self._crossed or (now, hand)) if crossed else None
        if not self._crossed or now - self._crossed[0] < (_TO_OPEN if self.closed else _TO_CLOSE):
            return None
        (_, first), self._crossed, self.closed = self._crossed, None, not self.closed
        return first if self.closed else None

    def lose(self) -> None:
        """Forgets any unconfirmed change, since tracking is at its worst around a dropout."""
        self._crossed = None

    def _parting(self, now: int, gap: float, palm: Vec) -> bool:
        self._recent.append((now, gap, palm))
        while now - self._recent[0][0] > _RECENT:
            self._recent.popleft()
        return any(
            gap - before > _TREMBLE + _SLIP * math.dist(palm, place)
            for _, before, place in self._recent
        )
