"""Learning a walking style from a clip's strides, whether it travels or stays in place."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.geometry.compiled import Flags, Floats
from hand_puppet_nodes.geometry.rotations import Rotation, dots, units
from hand_puppet_nodes.geometry.signals import runs
from hand_puppet_nodes.geometry.vectors import FORWARD, LEFT
from hand_puppet_nodes.motion.actor import MocapActor
from hand_puppet_nodes.performance.marionette.stance import OUTWARD, STANDING_REACH
from hand_puppet_nodes.performance.marionette.walking.style import LEARNT, POINTS, Stride
from hand_puppet_nodes.rig.roles import SIDES

_SAMPLES, _HARMONICS = 4 * POINTS, 8
_SECONDS = (0.25, 4.0)  # of a stride
_MOST_STRIDES = 60
# In leg lengths.
_SHORTEST_STEP, _LEAST_LIFT, _DOWN = 0.25, 0.015, 0.04
_ROLLED = 0.02  # by which an ankle is ahead of its footprint, on average
_TRAVELS, _RUNNING = 0.3, 2.4  # the least travel in a stride, and a run's least in a second
_WALKING_DUTY, _RUNNING_DUTY = (0.52, 0.68), (0.2, 0.45)
_NO_STEPS = "has no steps in it: "


class _Measured(NamedTuple):
    numbers: dict[str, float]
    curves: dict[str, Floats]


def learn_stride(actor: MocapActor, name: str) -> Stride:
    """The mean of those of a clip's strides that are near its usual pace."""
    if len(actor.motion.times) < 6:
        raise PuppetError(_NO_STEPS + "it is only a pose")
    body, found, reason = _Body(actor), [], ""
    for start, end in [*body.strides()][:_MOST_STRIDES]:
        try:
            found.append(body.measured(start, end))
        except PuppetError as error:
            reason = str(error)
    if not found:
        raise PuppetError(reason)
    found.sort(key=lambda one: one.numbers["step"] / one.numbers["seconds"])
    usual = found[len(found) // 2].numbers
    alike = [
        one
        for one in found
        if all(abs(one.numbers[key] / usual[key] - 1) < 0.2 for key in ("step", "seconds", "duty"))
    ]
    numbers = {key: round(float(np.mean([one.numbers[key] for one in alike])), 4) for key in usual}
    curves = {key: _typical(np.array([one.curves[key] for one in alike])) for key in LEARNT}
    return Stride(1, name[:200], curves=curves, clips=[], **numbers)


def _typical(curves: Floats) -> list[float]:
    """The smoothed mean of several curves, scaled back up to their usual amplitude."""
    spectrum = np.fft.rfft(curves.mean(axis=0))[: _HARMONICS + 1] * POINTS / _SAMPLES
    curve = np.fft.irfft(spectrum, POINTS)
    gain = min(np.median(np.ptp(curves, axis=1)) / max(np.ptp(curve), 1e-9), 1.5)
    return [
        round(value, 3) + 0.0 for value in (curve + (gain - 1) * (curve - curve.mean())).tolist()
    ]


class _Body:
    """An actor's parts on every frame, in leg lengths."""

    def __init__(self, actor: MocapActor) -> None:
        self._times, roles, skeleton = actor.motion.times, actor.roles, actor.standing
        hips, arms = ([roles[side + part] for side in SIDES] for part in ("UpperLeg", "UpperArm"))
        joints = {"pelvis": skeleton.fork(*hips), "chest": skeleton.fork(*arms, roles["head"])}
        joints |= {"head": roles["head"]} | {side: roles[side + "Foot"] for side in SIDES}
        self._rotations = {
            part: actor.rotation(roles["hips"] if joint is None else joint)
            for part, joint in joints.items()
        }
        self._hips, self._pelvis = skeleton.distance(*hips) / actor.leg, actor.pelvis / actor.leg
        self._at = {
            side + part: (actor.at(side + part) - actor.pelvis) / actor.leg
            for side in SIDES
            for part in ("Foot", "UpperArm", "LowerArm", "Hand")
        }
        self._soles = {side: actor.sole(side) / actor.leg for side in SIDES}
        left = self._rotations["pelvis"].apply(LEFT)
        self._yaw = np.unwrap(np.arctan2(-left[:, 0], left[:, 1]))

    def strides(self) -> Iterator[tuple[float, float]]:
        """Each stride's start and end in seconds, measured where one foot passes the other."""
        times = self._times
        lead = _from(self._yaw).apply(self._at["leftFoot"] - self._at["rightFoot"])[:, 0]
        if min(lead.max(), -lead.min()) < 0.4 * _SHORTEST_STEP:
            raise PuppetError(_NO_STEPS + "its feet do not take turns to go in front")
        apart = np.flatnonzero(abs(lead) > 0.3 * min(lead.max(), -lead.min()))
        passes = [
            float(times[a] + (times[b] - times[a]) * lead[a] / (lead[a] - lead[b]))
            for a, b in pairwise(apart)
            if lead[a] * lead[b] < 0
        ]
        frame, gap = times[1] - times[0], lead[0] - lead[-1]
        if len(passes) > 2:
            yield from zip(passes, passes[2:], strict=False)
        elif abs(gap) < 0.02 * np.ptp(lead):  # a cycle
            yield times[0], times[-1]
        elif passes[1:] and (period := 2 * (passes[1] - passes[0])) < np.ptp(times) + 2 * frame:
            yield times[0], times[0] + period
        elif abs(gap) < 1.5 * abs(np.diff(lead)).max():  # a cycle without its last frame
            yield times[0], times[-1] + frame
        else:
            raise PuppetError("has less than one whole stride, which is a step with each foot")

    def measured(self, start: float, end: float) -> _Measured:
        if not _SECONDS[0] <= end - start <= _SECONDS[1]:
            raise PuppetError(_NO_STEPS + "its feet do not keep up a walk's or a run's beat")
        moments = np.linspace(start, end, _SAMPLES + 1)

        def sampled(values: Floats) -> Floats:
            """Values resampled over this stride, and closed into a cycle."""
            return _steadied(_resampled(values, self._times, moments))

        yaw = _resampled(self._yaw, self._times, moments)
        heading = yaw - (steady := _steadied(yaw, whole=True)) + steady.mean()
        headings = np.interp(self._times, moments, heading)
        soles = {side: sampled(self._soles[side]) for side in SIDES}
        feet = [sampled(_from(headings).apply(self._at[side + "Foot"])) for side in SIDES]
        stances = [_stance(soles[side], foot) for side, foot in zip(SIDES, feet, strict=True)]
        sweep = _slopes(feet[0])[stances[0]].mean(axis=0) + _slopes(feet[1])[stances[1]].mean(
            axis=0
        )
        bearing = np.arctan2(-sweep[1], -sweep[0])
        back = _from(headings + bearing)
        feet = [_from(bearing).apply(foot) for foot in feet]

        path = _resampled(self._pelvis, self._times, moments)
        moves = _from(heading[1:] + bearing).apply(np.diff(path, axis=0))
        way = np.vstack([np.zeros(3), moves.cumsum(axis=0)])
        travels = np.hypot(*way[-1, :2]) > _TRAVELS
        step = way[-1, 0] / 2 if travels else np.hypot(*sweep[:2]) * _SAMPLES / 4
        spans = [np.ptp(foot[:, 0]) for foot in feet]
        in_turn = (
            min(spans) > 0.6 * _SHORTEST_STEP
            and np.corrcoef(feet[0].T[0], feet[1].T[0])[0, 1] < -0.5
        )
        if abs(bearing) > np.pi / 4 and in_turn:
            raise PuppetError(
                "goes backwards or sideways, and a style is learnt from going forwards"
            )
        if step < _SHORTEST_STEP or not in_turn:
            raise PuppetError(_NO_STEPS + "its feet move, but do not carry it forwards in turn")

        offset = (offset := _steadied(way)) - offset.mean(axis=0)
        height = np.mean([-(foot[:, 2] + offset[:, 2]).min() for foot in feet]) - STANDING_REACH
        curves = {"surge": offset[:, 0], "sway": offset[:, 1], "rise": offset[:, 2] + height}
        for part in ("pelvis", "chest", "head"):
            rotations = sampled((back * self._rotations[part]).as_rotvec())
            curves |= {
                f"{part}_{n}": rotations[:, at] for at, n in enumerate(("roll", "pitch", "yaw"))
            }
        for side, outward in zip(SIDES, OUTWARD, strict=True):
            arm = self._arm(side, outward, back)
            curves |= {f"{side}_{name}": sampled(angles) for name, angles in arm.items()}

        strikes = [int(np.argmax(on & ~np.roll(on, 1))) for on in stances]
        late = (strikes[1] - strikes[0]) % _SAMPLES - _SAMPLES // 2  # a limp's is shared out
        curves = {name: np.roll(one, -strikes[0] - late // 2) for name, one in curves.items()}
        seen = float(np.mean(stances))
        # A cycle that was keyed by hand may hover, and is a walk all the same if it is slow.
        is_run = seen < 0.5 and 2 * step / (end - start) > _RUNNING
        if not is_run and seen < 0.45 and seen * step < 0.35:
            raise PuppetError(_NO_STEPS + "its feet move, but do not carry it forwards in turn")
        duty = float(np.clip(seen, *(_RUNNING_DUTY if is_run else _WALKING_DUTY)))
        if not (travels or is_run):  # a foot that stays down longer must not go farther
            step *= min(seen / duty, 1.0)
        places, toes_out = [], []
        for side, outward, foot, on, strike in zip(
            SIDES, OUTWARD, feet, stances, strikes, strict=True
        ):
            toes = sampled((back * self._rotations[side]).apply(FORWARD))
            pitch = np.arctan2(-toes[:, 2], toes[:, 0])
            flat = (strike + int(0.4 * on.sum())) % _SAMPLES
            pitch -= np.clip(pitch[flat], -0.35, 0.1)  # a capture's flat foot is often tilted
            clear = soles[side] - np.percentile(soles[side][on], 30) - 0.04 * np.sin(pitch).clip(0)
            curves[f"{side}_pitch"] = np.roll(pitch, -strike)
            curves[f"{side}_clearance"] = np.roll(clear, -strike)
            ahead, across, _ = (foot + offset)[on].mean(axis=0)
            places.append(((ahead - _ROLLED) / (2 * step) + duty / 2, outward * across))
            toes_out.append(outward * np.arcsin(np.clip(toes[flat, 1], -1, 1)))
        ahead, track = np.mean(places, axis=0)
        numbers = {
            "step": min(step, 5.0),
            "seconds": (end - start) / 2,
            "hips": self._hips,
            "duty": duty,
            "lead": np.clip(ahead / duty, 0.3, 0.55),
            "track": track - self._hips / 2,
            "toe_out": np.clip(np.mean(toes_out), -0.1, 0.4),
        }
        return _Measured(numbers, curves)

    def _arm(self, side: str, outward: float, back: Rotation) -> dict[str, Floats]:
        shoulder, elbow, wrist = (
            self._at[side + part] for part in ("UpperArm", "LowerArm", "Hand")
        )
        upper, lower, (x, y, z) = elbow - shoulder, wrist - elbow, back.apply(wrist - shoulder).T
        bend = np.arctan2(
            np.linalg.norm(np.cross(upper, lower), axis=1), (upper * lower).sum(axis=1)
        )
        swing, line = np.arctan2(x, -z), units(np.column_stack([x, y, z]))
        behind = np.column_stack([-np.cos(swing), 0 * swing, -np.sin(swing)])
        out = units(upper := back.apply(upper)) - line * dots(units(upper), line)
        # A straight arm's elbow points nowhere, so it counts as pointing back.
        elbow = np.arctan2(outward * dots(out, np.cross(line, behind)), dots(out, behind) + 0.02)
        flare = np.arctan2(outward * y, np.hypot(x, z))
        return {"swing": swing, "flare": flare, "bend": bend, "elbow": elbow[:, 0]}


def _from(yaw: Floats) -> Rotation:
    return Rotation.from_rotvec(np.multiply.outer(-yaw, (0, 0, 1)))


def _resampled(values: Floats, times: Floats, moments: Floats) -> Floats:
    """Interpolates values at `moments`, extrapolating up to one frame past their end."""
    beyond = np.concatenate([values, 2 * values[-1:] - values[-2:-1]])
    times = np.append(times, 2 * times[-1] - times[-2])
    return np.apply_along_axis(lambda one: np.interp(moments, times, one), 0, beyond)


def _steadied(values: Floats, whole: bool = False) -> Floats:
    """Removes the drift between the first and last samples. Unless `whole`, drops the last."""
    drift = np.multiply.outer(np.linspace(-0.5, 0.5, len(values)), values[-1] - values[0])
    return np.asarray(values - drift)[: None if whole else -1]


def _slopes(cycle: Floats) -> Floats:
    return (np.roll(cycle, -1, axis=0) - np.roll(cycle, 1, axis=0)) / 2


def _stance(sole: Floats, foot: Floats) -> Flags:
    """A foot's stance phase: the longest run in which it is low and moves as when lowest."""
    if np.ptp(sole) < _LEAST_LIFT:
        raise PuppetError(_NO_STEPS + "a foot never leaves the floor")
    low = sole < sole.min() + np.clip(_DOWN, 0.35 * np.ptp(sole), 0.6 * np.ptp(sole))
    moves = _slopes(foot)[:, :2]
    way = moves[sole <= np.percentile(sole, 20)].mean(axis=0)
    twice = runs(np.tile(low & (moves @ way > 0.1 * way @ way), 2))
    longest = max(twice, key=lambda run: run.stop - run.start, default=slice(0, 0))
    if not 0.08 * len(sole) < longest.stop - longest.start < 0.85 * len(sole):
        raise PuppetError(_NO_STEPS + "its feet move, but do not carry it forwards in turn")
    return np.isin(np.arange(len(sole)), np.arange(longest.start, longest.stop) % len(sole))
