"""Guided calibration: three held shapes give each finger's four points."""

import math
from collections import defaultdict
from collections.abc import Mapping

import msgspec
import numpy as np

from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.geometry.compiled import Floats
from hand_puppet_nodes.geometry.vectors import Vec, vec
from hand_puppet_nodes.performance.hands.flexion import (
    DEFAULT_RANGES,
    MEASURES,
    Calibration,
    FourPoints,
    HandRanges,
    measure_of,
)
from hand_puppet_nodes.performance.hands.frame import FINGERS, INDEX, MIDDLE, Side

PROMPTS = {
    "relaxed": "Hold your hands over the sensor, palms down, and let the fingers relax.",
    "extended": "Straighten your fingers and lift them as high as is comfortable.",
    "bent": "Curl your fingers down into a loose fist.",
}
STEP_SECONDS = 3.0  # the first half is for getting into the shape
_RELAXED_BAND = 0.3  # of the way from relaxed to each extreme


class Progress(msgspec.Struct, frozen=True):
    step: str  # a key of PROMPTS, or "idle", "done" or "failed"
    message: str = ""
    share: float = 0.0
    version: int = 1


class CalibrationSession:
    """Collects fingertips through the three prompts. Time passes only with a hand in view."""

    def __init__(self) -> None:
        self._elapsed = 0.0
        self._tips: dict[tuple[Side, int, str], list[Vec]] = defaultdict(list)

    @property
    def finished(self) -> bool:
        return self._elapsed >= STEP_SECONDS * len(PROMPTS)

    def progress(self) -> Progress:
        step, fraction = self._place()
        return Progress(step, PROMPTS[step], round(fraction, 1))

    def observe(self, tips: Mapping[Side, Floats], dt: float) -> None:
        """Records one frame.

        `tips` are each hand's (5, 3) fingertips, in a right hand's palm frame.
        """
        step, fraction = self._place()
        if tips:
            self._elapsed += min(dt, 0.1)
        if fraction >= 0.5:
            for side, five in tips.items():
                for finger, tip in enumerate(map(vec, five)):
                    if not math.isnan(tip[0]):
                        self._tips[side, finger, step].append(tip)

    def result(self) -> Calibration:
        sides = sorted({side for side, _, step in self._tips if step == "relaxed"})
        if not sides:
            raise PuppetError("No fingertips were seen. Hold a hand over the sensor and try again.")
        for side in sides:
            for finger in (INDEX, MIDDLE):
                if self._points(side, finger, "angle") is None:
                    raise PuppetError(
                        f"The {side.name.lower()} {FINGERS[finger]} finger hardly moved between "
                        "the shapes. Try again with larger movements."
                    )
        return {side: {name: self._ranges(side, name) for name in MEASURES} for side in sides}

    def _place(self) -> tuple[str, float]:
        number, fraction = divmod(self._elapsed / STEP_SECONDS, 1.0)
        return list(PROMPTS)[min(int(number), len(PROMPTS) - 1)], fraction

    def _ranges(self, side: Side, measure: str) -> HandRanges:
        usual = enumerate(DEFAULT_RANGES[measure])
        return tuple(self._points(side, finger, measure) or points for finger, points in usual)

    def _points(self, side: Side, finger: int, measure: str) -> FourPoints | None:
        usual = DEFAULT_RANGES[measure][finger]
        span = usual.range_max - usual.range_min
        held = {
            step: float(np.median([measure_of(finger, tip, measure == "angle") for tip in tips]))
            for step in PROMPTS
            if (tips := self._tips.get((side, finger, step)))
        }
        if "relaxed" not in held or "extended" not in held:
            return None
        relaxed, extended = held["relaxed"], held["extended"]
        bent = held.get("bent", relaxed - span / 2)  # some trackers lose a bent finger
        if min(extended - relaxed, relaxed - bent) < 0.08 * span:
            return None
        low, high = (relaxed + _RELAXED_BAND * (extreme - relaxed) for extreme in (bent, extended))
        return FourPoints(bent, low, high, extended)
