"""The built-in gaits. Their shapes follow the published curves that docs/method.md cites.

A gait is a set of named curves over one stride, from a strike of the left foot. Lengths are in leg
lengths, and angles in radians. An arm's swing and flare are those of the line from its shoulder to
its wrist.
"""

from collections.abc import Callable

import numpy as np

from hand_puppet_nodes.geometry.compiled import Floats
from hand_puppet_nodes.geometry.easing import through
from hand_puppet_nodes.performance.marionette.walking import cycle

Curves = dict[str, Floats]
Keys = dict[float, float]

SIDED = ("swing", "flare", "bend", "elbow"), ("pitch", "clearance", "advance")
NAMES = (
    *("surge", "sway", "rise"),
    *(
        f"{part}_{angle}"
        for part in ("pelvis", "chest", "head")
        for angle in ("roll", "pitch", "yaw")
    ),
    *(f"{side}_{name}" for names in SIDED for side in ("left", "right") for name in names),
    *("duty", "tempo", "lead", "track", "toe_out"),
)
PHASES = np.arange(cycle.SAMPLES) / cycle.SAMPLES
# The swing, flare, bend and elbow of a slim figure's arm at ease.
HANGING = (0.1, 0.12, 0.568, 0.15)

_DEGREE = np.pi / 180


def wave(mean: float, amplitude: float = 0.0, peak: float = 0.0, times: int = 1) -> Floats:
    """A cosine with `times` periods in a stride, and a maximum at the phase `peak`."""
    return mean + amplitude * np.cos(2 * np.pi * times * (PHASES - peak))


def keyed(keys: Keys) -> Floats:
    """A smooth curve over one stride, through keys by phase that repeat."""
    return through(
        {time + lap: value for time, value in keys.items() for lap in (-1, 0, 1)}, PHASES
    )


def _degrees(mean: float, amplitude: float = 0.0, peak: float = 0.0, times: int = 1) -> Floats:
    return _DEGREE * wave(mean, amplitude, peak, times)


def _arms(upper: Floats, bend: Floats, flare: Floats, elbow: float = 0.15) -> Curves:
    """Both arms' curves, from the left's. The right swings a little less, as most people's does."""
    curves: Curves = {}
    for side, delay, gain, more in (("left", 0, 1.05, 0.0), ("right", 0.51, 0.93, 0.04)):
        own, bent, out = (np.roll(one, round(delay * len(one))) for one in (upper, bend, flare))
        swing = own.mean() + gain * (own - own.mean()) + (bent + more) / 2
        curves |= {f"{side}_swing": swing, f"{side}_bend": bent + more, f"{side}_flare": out}
        curves[f"{side}_elbow"] = wave(elbow)
    return curves


def _feet(duty: float, pitch: Keys, clearance: Keys, advance: Keys) -> Curves:
    """Both feet's curves, each from its own strike. A foot moves only while clear of the floor."""
    sets_out, arrives = duty + 0.04 * (1 - duty), 1 - 0.045 * (1 - duty)
    lifted = through({0: 0, duty: 0, **clearance, 1: 0}, PHASES)
    way = through({sets_out: 0, **advance, arrives: 1}, PHASES)
    own = dict(zip(SIDED[1], (keyed(pitch), lifted, way), strict=True))
    feet = {f"{side}_{name}": curve for side in ("left", "right") for name, curve in own.items()}
    return feet | {"duty": wave(duty)}


def walk() -> Curves:
    """A walk, which vaults over a nearly straight leg, and is lowest with both feet down."""
    return {
        "surge": wave(0, 0.017, 0.11, 2),
        "sway": wave(0, 0.03, 0.3),
        "rise": wave(-0.014, 0.029, 0.295, 2) + wave(0, 0.001, 0.3),
        "pelvis_roll": _degrees(0, 2.4, 0.18) + _degrees(0, 0.7, 0.13, 3),
        "pelvis_pitch": _degrees(2, 1.5, 0.42, 2) + _degrees(0, 0.3, 0.4),
        "pelvis_yaw": _degrees(0, 4.8, 0.53),
        "chest_roll": _degrees(0, 1.3, 0.72),
        "chest_pitch": _degrees(2, 1.42, 0.1, 2) + _degrees(0, 0.2, 0.6),
        "chest_yaw": _degrees(0, 5.2, 0.84),
        "head_roll": _degrees(0, 0.7, 0.82),
        "head_pitch": _degrees(1.5, 1.35, 0.24, 2),
        "head_yaw": _degrees(0, 1.1, 0.93),
        **_arms(_degrees(-7, 12, 0.47), _degrees(27, 10, 0.53), _degrees(8, 1.5, 0.95)),
        **_feet(
            0.57,
            {0: -0.3, 0.1: 0, 0.33: 0, 0.44: 0.1, 0.51: 0.33, 0.58: 0.78, 0.66: 1.12, 0.77: 0.6}
            | {0.87: 0, 0.96: -0.31},
            {0.605: 0.018, 0.68: 0.05, 0.82: 0.026, 0.92: 0.014, 0.975: 0.008},
            {0.625: 0.041, 0.7: 0.23, 0.8: 0.57, 0.9: 0.89},
        ),
        **_constants(lead=0.43, track=-0.03, toe_out=0.09),
    }


def spot() -> Curves:
    """Stepping on the spot. `style_table` scales its sway and its track for each rig."""
    return {
        **dict.fromkeys(NAMES, wave(0)),
        "sway": wave(0, 1, 0.28),
        "pelvis_roll": _degrees(0, 1.2, 0.25),
        "chest_roll": _degrees(0, 1, 0.8),
        **{
            f"{side}_{name}": wave(value)
            for side in ("left", "right")
            for name, value in zip(SIDED[0], HANGING, strict=True)
        },
        **_feet(
            0.57,
            {0: 0, 0.5: 0, 0.58: 0.15, 0.7: 0.32, 0.95: 0},
            {0.605: 0.015, 0.69: 0.043, 0.82: 0.026, 0.92: 0.015, 0.975: 0.007},
            {0.625: 0.041, 0.7: 0.23, 0.8: 0.57, 0.9: 0.89},
        ),
        **_constants(lead=0.4, track=0, toe_out=0),
    }


def backwards(forwards: Curves) -> Curves:
    """A backward walk: the forward one reversed in time, with shorter steps."""
    phases = forwards["duty"][0] - PHASES
    curves = {name: np.interp(phases, PHASES, one, period=1) for name, one in forwards.items()}
    curves = adjusted(curves, dict.fromkeys(NAMES[: cycle.FEET], 0.6), {"chest_pitch": 0.04})
    for side in ("left", "right"):
        curves[f"{side}_pitch"] *= 0.5
        curves[f"{side}_advance"] = forwards[f"{side}_advance"]
    return curves | _constants(lead=0.5, track=forwards["track"][0] + 0.03, toe_out=0, tempo=0.82)


def sneak() -> Curves:
    """A walk on tiptoe with the hands up, pausing over each foot. It includes no crouch."""
    return walk() | {
        "surge": wave(0, 0.04, 0.2, 2),
        "sway": wave(0, 0.045, 0.33),
        "rise": wave(-0.03, 0.018, 0.33, 2),
        "chest_pitch": _degrees(5, 2.5, 0.12, 2),
        "head_pitch": _degrees(-5, 1.5, 0.3, 2),
        "head_yaw": _degrees(0, 5, 0.45),
        **_arms(_degrees(-8, 9, 0.5), _degrees(92, 8, 0.58), _degrees(17, 2, 0), 0.35),
        **_feet(
            0.62,
            {0: 0.32, 0.14: 0.1, 0.38: 0.12, 0.54: 0.4, 0.68: 0.9, 0.8: 0.62, 0.93: 0.36},
            {0.65: 0.025, 0.76: 0.13, 0.86: 0.11, 0.95: 0.03, 0.98: 0.01},
            {0.7: 0.1, 0.8: 0.55, 0.9: 0.92},
        ),
        **_constants(lead=0.42, track=-0.01, toe_out=0.05, tempo=1.05),
    }


def jog() -> Curves:
    """A jog, which is lowest in the middle of a stance and highest in flight."""
    return {
        "surge": wave(0, 0.012, 0.06, 2),
        "sway": wave(0, 0.016, 0.22),
        "rise": wave(-0.048, 0.055, 0.43, 2),
        "pelvis_roll": _degrees(0, 2.6, 0.17) + _degrees(0, 0.8, 0.15, 3),
        "pelvis_pitch": _degrees(6, 1.6, 0.36, 2),
        "pelvis_yaw": _degrees(0, 4, 0.76),
        "chest_roll": _degrees(0, 1.6, 0.72),
        "chest_pitch": _degrees(7, 2.6, 0.2, 2),
        "chest_yaw": _degrees(0, 12, 0.92),
        "head_roll": _degrees(0, 0.8, 0.8),
        "head_pitch": _degrees(4, 2, 0.32, 2),
        "head_yaw": _degrees(0, 2.5, 0.97),
        **_arms(_degrees(-21, 21, 0.43), _degrees(82, 13, 0.47), _degrees(9, 9, 0.95), 0.25),
        **_feet(
            0.38,
            {0: -0.14, 0.06: 0, 0.18: 0, 0.27: 0.25, 0.38: 0.92, 0.53: 1.3, 0.68: 0.85}
            | {0.83: 0.15, 0.94: -0.15},
            {0.41: 0.022, 0.56: 0.13, 0.68: 0.125, 0.83: 0.06, 0.93: 0.04, 0.975: 0.016},
            {0.48: 0.075, 0.6: 0.29, 0.72: 0.57, 0.86: 0.88},
        ),
        **_constants(lead=0.35, track=-0.045, toe_out=0.07),
    }


def run() -> Curves:
    return jog() | {
        "rise": wave(-0.06, 0.052, 0.395, 2),
        "pelvis_pitch": _degrees(10, 2.2, 0.32, 2),
        "pelvis_yaw": _degrees(0, 5.5, 0.68),
        "chest_pitch": _degrees(12, 2.8, 0.17, 2),
        "chest_yaw": _degrees(0, 14, 0.9),
        "head_pitch": _degrees(5, 2, 0.29, 2),
        **_arms(_degrees(-18, 36, 0.4), _degrees(92, 15, 0.44), _degrees(8, 11, 0.92), 0.25),
        **_feet(
            0.3,
            {0: -0.08, 0.04: 0, 0.12: 0, 0.2: 0.3, 0.3: 1.1, 0.42: 1.7, 0.54: 1.85, 0.68: 1.05}
            | {0.82: 0.2, 0.93: -0.12},
            {
                0.33: 0.035,
                0.37: 0.125,
                0.44: 0.26,
                0.56: 0.35,
                0.7: 0.26,
                0.84: 0.14,
                0.93: 0.07,
                0.975: 0.025,
            },
            {0.37: 0.04, 0.55: 0.31, 0.7: 0.61, 0.85: 0.88},
        ),
        **_constants(lead=0.345, track=-0.05, toe_out=0.05),
    }


def _constants(lead: float, track: float, toe_out: float, tempo: float = 1.0) -> Curves:
    """The curves that are constant. `track` is how far outside its hip a foot lands."""
    return {
        "lead": wave(lead),
        "track": wave(track),
        "toe_out": wave(toe_out),
        "tempo": wave(tempo),
    }


def adjusted(curves: Curves, gains: dict[str, float], offsets: dict[str, float]) -> Curves:
    """Curves scaled about their means, and offset. A name with no side applies to both."""

    def changed(name: str, curve: Floats) -> Floats:
        both = name.removeprefix("left_").removeprefix("right_")
        gain, offset = gains.get(name, gains.get(both, 1)), offsets.get(name, offsets.get(both, 0))
        centre = 0 if both in SIDED[1] else curve.mean()  # a foot's 0 is the floor
        return np.asarray(centre + gain * (curve - centre) + offset)

    return {name: changed(name, curve) for name, curve in curves.items()}


def _preset(gains: dict[str, float], **offsets: float) -> Callable[[], Curves]:
    return lambda: adjusted(walk(), gains, offsets)


PRESETS: dict[str, Callable[[], Curves]] = {
    "neutral": walk,
    "proud": _preset(
        {"chest_yaw": 1.9, "swing": 1.5, "rise": 1.1, "head_pitch": 0.5, "clearance": 1.2},
        chest_pitch=-0.16,
        head_pitch=-0.17,
        swing=-0.07,
        flare=0.08,
        toe_out=0.1,
        track=0.02,
        tempo=0.07,
    ),
    "tired": _preset(
        {"swing": 0.35, "bend": 0.3, "sway": 1.6, "chest_roll": 2.6, "head_roll": 4, "pitch": 0.55}
        | {"head_pitch": 2, "chest_pitch": 1.5, "clearance": 0.7, "rise": 0.7, "chest_yaw": 0.6},
        pelvis_pitch=-0.05,
        chest_pitch=0.3,
        head_pitch=0.5,
        rise=-0.025,
        bend=-0.2,
        swing=-0.03,
        track=0.035,
        tempo=-0.13,
    ),
    "sneaking": lambda: adjusted(
        sneak(), {}, {"rise": -0.13, "surge": -0.06, "pelvis_pitch": 0.22, "chest_pitch": 0.36}
    ),
    "cartoon": _preset(
        {"rise": 2.4, "swing": 2.7, "bend": 2.4, "chest_yaw": 2.2, "pelvis_yaw": 1.8, "pitch": 1.15}
        | {"clearance": 2.8, "head_pitch": 3, "chest_pitch": 2.4, "pelvis_roll": 1.7}
        | {"head_roll": 6, "chest_roll": 2.5},
        chest_pitch=-0.07,
        head_pitch=-0.1,
        bend=0.35,
        swing=0.08,
        flare=0.12,
        toe_out=0.2,
        tempo=0.1,
    ),
}
