"""Walking styles, either preset or learnt from a clip, and their tables of cycles for a rig."""

import math
from functools import cache
from typing import Annotated, Literal

import msgspec
import numpy as np

from hand_puppet_nodes.errors import PuppetError, listing
from hand_puppet_nodes.geometry.compiled import Floats
from hand_puppet_nodes.geometry.easing import eased
from hand_puppet_nodes.performance.marionette.stance import Stance
from hand_puppet_nodes.performance.marionette.walking import curves, cycle
from hand_puppet_nodes.performance.marionette.walking.curves import NAMES, PHASES, PRESETS, Curves
from hand_puppet_nodes.performance.marionette.walking.gait import GaitBuild
from hand_puppet_nodes.performance.marionette.walking.pacing import JOGGING, usual_time

POINTS = 32  # of a learnt curve
MOST_CLIPS = 40
LEARNT = tuple(name for name in NAMES[: cycle.DUTY] if not name.endswith("advance"))

_Value = Annotated[float, msgspec.Meta(ge=-10, le=10)]
_Curve = Annotated[list[_Value], msgspec.Meta(min_length=POINTS, max_length=POINTS)]

_FULL_AT, _RUNS_FROM, _RUNS_AT = 0.62, 1.08, 1.42  # speeds, as in pacing.py
_USUAL_HIPS = 0.22
_POSTURE = ("pelvis_pitch", "chest_pitch", "head_pitch")
_LEAST_CLEARANCE = 0.012


class Stride(msgspec.Struct, frozen=True):
    """A stride learnt from a clip, in the units of curves.py, so that it suits any rig."""

    version: Literal[1]
    name: Annotated[str, msgspec.Meta(max_length=200)]
    step: Annotated[float, msgspec.Meta(ge=0.05, le=5)]
    seconds: Annotated[float, msgspec.Meta(ge=0.05, le=5)]  # for a step
    hips: Annotated[float, msgspec.Meta(ge=0, le=10)]  # their width
    duty: Annotated[float, msgspec.Meta(ge=0.15, le=0.75)]
    lead: Annotated[float, msgspec.Meta(ge=0, le=1)]
    track: _Value
    toe_out: _Value
    curves: dict[str, _Curve]
    # The other gaits that its file offers.
    # The clips of its file that could be chosen.
    clips: Annotated[list[str], msgspec.Meta(max_length=MOST_CLIPS)] = []

    def __post_init__(self) -> None:
        if self.curves.keys() != {*LEARNT}:
            raise ValueError(f"its curves must be {listing(LEARNT, 30)}")

    @property
    def runs(self) -> bool:
        return self.duty < 0.5


def is_settled(style: str) -> bool:
    """Whether a style is a preset's name or a learnt stride's JSON, and so needs no file."""
    return style.strip().lower() in ("", *PRESETS) or style.lstrip().startswith("{")


def read_style(style: str) -> Stride | str:
    if not is_settled(style):
        raise PuppetError(f"there is no style '{style}'; there are {listing(PRESETS)}")
    if not style.lstrip().startswith("{"):
        return style.strip().lower() or "neutral"
    try:
        return msgspec.json.decode(style, type=Stride)
    except (ValueError, RecursionError) as error:
        raise PuppetError(f"the style cannot be read: {error}") from error


def style_table(style: str, stance: Stance, build: GaitBuild) -> Floats:
    """A rig's table of cycles for a style. Gaits that the style lacks take on its posture."""
    chosen, usual = read_style(style), _usual()
    full_at, runs_from, runs_at, hips = _FULL_AT, _RUNS_FROM, _RUNS_AT, _USUAL_HIPS
    if isinstance(chosen, str):
        own, given = PRESETS[chosen](), [cycle.WALK]
    else:
        speed, hips = chosen.step / chosen.seconds * build.step_time, chosen.hips
        own = _unpacked(chosen, chosen.seconds / build.step_time / usual_time(speed))
        if chosen.runs:
            given, runs_at = [cycle.JOG, cycle.RUN], min(runs_at, 0.95 * speed)
            runs_from = runs_at * _RUNS_FROM / _RUNS_AT
            full_at = min(full_at, runs_from)
        else:
            given = [cycle.WALK]
            full_at = min(speed, JOGGING)
            runs_from = max(runs_from, 1.1 * speed)
            runs_at = runs_from * _RUNS_AT / _RUNS_FROM
    posture = {name: 0.6 * float((own[name] - usual[given[0]][name]).mean()) for name in _POSTURE}
    cycles = [
        own if at in given else curves.adjusted(one, {}, posture) for at, one in enumerate(usual)
    ]
    cycles[cycle.BACK] = curves.backwards(cycles[cycle.WALK])

    table = np.zeros(cycle.TABLE)
    for at, one in enumerate(cycles):
        learnt = at in given and not isinstance(chosen, str)
        fitted = _fitted(one, stance, build, hips if learnt else _USUAL_HIPS, learnt)
        if at == cycle.SPOT:
            apart = stance.home[0][1] / stance.leg
            fitted |= {"track": curves.wave(apart), "sway": one["sway"] * min(0.45 * apart, 0.09)}
        table[at, : len(NAMES), : cycle.MEAN] = [_closed(name, fitted) for name in NAMES]
    table[:, cycle.FULL_AT :] = np.array([full_at, runs_from, runs_at])[:, None]
    table[..., cycle.MEAN] = table[..., : cycle.SAMPLES].mean(axis=2)
    return table


@cache
def _usual() -> list[Curves]:
    walk = curves.walk()
    return [curves.spot(), walk, walk, curves.sneak(), curves.jog(), curves.run()]


def _unpacked(stride: Stride, tempo: float) -> Curves:
    usual = _usual()[cycle.JOG if stride.runs else cycle.WALK]
    own = {
        name: curves.wave(getattr(stride, name)) for name in ("duty", "lead", "track", "toe_out")
    }
    own["tempo"] = curves.wave(min(max(tempo, 0.3), 3.0))
    swung = (PHASES - stride.duty) / (1 - stride.duty)
    for name, points in stride.curves.items():
        own[name] = np.fft.irfft(np.fft.rfft(points), len(PHASES)) * len(PHASES) / POINTS
    for side in ("left", "right"):  # however the clip's feet drag or sink, these must not
        least = _LEAST_CLEARANCE * eased(swung / 0.07) * eased((1 - swung) / 0.08)
        free = eased(swung / 0.2) * eased((1 - swung) / 0.2)
        own[f"{side}_clearance"] = np.hypot(least, free * np.maximum(own[f"{side}_clearance"], 0))
        phases = usual["duty"] + swung * (1 - usual["duty"])
        own[f"{side}_advance"] = np.interp(phases, PHASES, usual[f"{side}_advance"])
    return own


def _fitted(own: Curves, stance: Stance, build: GaitBuild, hips: float, learnt: bool) -> Curves:
    """Curves adapted to a rig, relative to how it stands. They were made for `hips` that wide."""
    width = (stance.hip_offsets[0][1] - stance.hip_offsets[1][1]) / stance.leg
    narrowest = (0.15 if learnt else 1.0) * build.track / stance.leg
    fitted = own | {
        "pelvis_roll": own["pelvis_roll"] * min(1.3 * hips / max(width, 1e-3), 1.0),
        "track": np.maximum(width / 2 + own["track"], narrowest),
    }
    swing, slim, bend, _ = curves.HANGING
    flare = math.asin(stance.hanging[0][1] / math.hypot(*stance.hanging[0]))
    for side in ("left", "right"):  # a broad trunk holds the arms out
        out, pitch = own[f"{side}_flare"], own[f"{side}_pitch"]
        fitted[f"{side}_flare"] = np.maximum(out - flare, np.minimum(out - slim, 0))
        fitted[f"{side}_swing"] = own[f"{side}_swing"] - swing
        fitted[f"{side}_bend"] = own[f"{side}_bend"] - bend
        rolled = pitch * np.where(pitch < 0, build.strike, build.push)
        if learnt:  # it may be this very rig's, so it is only kept within what its foot can do
            most = np.where(pitch < 0, 0.6 * build.strike, 2.5 * build.push)
            rolled = most * np.tanh(pitch / most)
        fitted[f"{side}_pitch"] = rolled
    return fitted


def _closed(name: str, own: Curves) -> Floats:
    """A curve with its closing sample added. A foot's is stretched to lift at LIFT_OFF."""
    phases, curve = np.linspace(0, 1, cycle.MEAN), own[name]
    if cycle.FEET <= NAMES.index(name) < cycle.DUTY:
        lifts = math.floor(own["duty"][0] * cycle.SAMPLES) / cycle.SAMPLES
        phases = np.interp(phases, (0, cycle.LIFT_OFF, 1), (0, lifts, 1))
    return np.interp(phases, np.r_[PHASES, 1], np.r_[curve, curve[-name.endswith("advance")]])
