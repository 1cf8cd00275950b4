"""Four-legged gaits: a creature walks, trots and gallops after the mark.

The footfalls are Hildebrand's, and the gait goes by the Froude number, as Alexander and Jayes
found. docs/method.md cites both.
"""

import math
from dataclasses import dataclass

import numpy as np

from hand_puppet_nodes.geometry.clock import StampClock
from hand_puppet_nodes.geometry.quaternions import from_rotation_vector, multiply, quat
from hand_puppet_nodes.geometry.vectors import (
    ZERO,
    Vec,
    add,
    clamp,
    length,
    lerp,
    scale,
    shortened,
    smoothstep,
    sub,
)
from hand_puppet_nodes.ik.goals import JOINT, Goal, Goals
from hand_puppet_nodes.performance.marionette.steering import Paces
from hand_puppet_nodes.performance.marionette.tracking import LONGEST_STEP, eased_by
from hand_puppet_nodes.performance.marionette.walking.gait import RUNS
from hand_puppet_nodes.performance.marionette.walking.jump import GRAVITY
from hand_puppet_nodes.performance.marionette.walking.mark import (
    SLIDES,
    Place,
    desired_mark,
    facing,
    into,
    out_of,
    turned,
)
from hand_puppet_nodes.performance.strings.rigging import usual_bones
from hand_puppet_nodes.rig.rig import Rig

# Each triple is for a walk, a trot and a gallop. Lengths are in leg lengths.
_LANDS = {  # the fraction of a stride at which each paw lands
    "leftHindpaw": (0.0, 0.0, 0.0),
    "leftForepaw": (0.25, 0.5, 0.5),
    "rightHindpaw": (0.5, 0.5, 0.12),
    "rightForepaw": (0.75, 1.0, 0.63),
}
# The fraction of a stride that a paw is down, and the distance covered meanwhile.
_DUTY, _STANCE = (0.68, 0.44, 0.27), (0.68, 0.7, 0.76)
_LIFT, _LOW = (0.13, 0.24, 0.34), (0.1, 0.12, 0.12)  # of a paw, and of the body
_TROTS, _GALLOPS = (0.9, 1.35), (2.3, 2.85)  # the paces over which each gait blends in

_SLOWEST = 1.9  # step times for a stride
_AT_EASE, _FARTHEST, _STRAINED = 0.03, 0.4, 0.42  # leg lengths from a paw's place
_LAG = 0.08  # seconds


def can_walk(rig: Rig) -> bool:
    return rig.is_humanoid or (len(rig.build.legs) == 4 and _LANDS.keys() <= rig.parts.keys())


def creature_paces(rig: Rig) -> Paces:
    leg = rig.leg_length
    step_time = 1.85 * math.sqrt(leg / GRAVITY)
    farthest = max(map(length, _homes(rig)), default=leg)
    top_yaw_rate = min(0.6, 0.42 * leg / max(farthest, 1e-3 * leg)) / step_time
    return Paces(leg, step_time, 0.5 * math.sqrt(GRAVITY * leg), top_yaw_rate)


def _homes(rig: Rig) -> list[Vec]:
    places = (rig.skeleton.position(rig.parts[name]) for name in _LANDS if name in rig.parts)
    return [(x, y, 0.0) for x, y, _ in places]


@dataclass
class _Paw:
    joint: int
    home: Place
    lands: Vec
    place: Place  # in the world
    phase: float  # of its stride, since it landed or would have
    lifted: float | None = None  # the phase at which it lifted, while in the air
    advance: float = 0.0


class Trotter:
    """Replaces the mark among the goals with the hips' place, and pulls on the paws and spine."""

    def __init__(self, rig: Rig) -> None:
        self._rig, self._paces, self._hips = rig, creature_paces(rig), rig.roles["hips"]
        ends = (self._hips, rig.chest, rig.parts["head"], rig.build.tail or self._hips)
        self._bones = {joint: usual_bones(rig, joint, pulled=False) for joint in ends}
        self.restart()

    def restart(self) -> None:
        self._clock, self._paws = StampClock(), list[_Paw]()
        self._mark: Place = ZERO
        self._velocity = self._leaning = ZERO
        self._gait: Vec = (1.0, 0.0, 0.0)
        self._phase = self._alive = 0.0
        self._engaged = False  # until there has been a mark, it adds nothing

    def step(self, goals: Goals) -> Goals:
        if self._clock.restarts_at(goals.stamp):
            self.restart()
        dt = min(self._clock.advance(goals.stamp), LONGEST_STEP)
        goal, walks, _ = desired_mark(goals.table)
        if not self._paws:  # a node that starts late joins the puppet where it is
            self._mark = goal
            for (name, lands), home in zip(_LANDS.items(), _homes(self._rig), strict=True):
                paw = _Paw(self._rig.parts[name], home, lands, out_of(goal, home), -lands[0] % 1)
                self._paws.append(paw)
        self._engaged = self._engaged or walks or any(goal)
        if not self._engaged:
            return goals
        self._follow(goal, dt)
        own = Goals.of(0, 0, [*self._step_paws(dt), *self._carriage()]).table
        return Goals(
            goals.stamp, goals.rig, np.vstack([goals.table[goals.table[:, JOINT] < SLIDES], own])
        )

    def _follow(self, goal: Place, dt: float) -> None:
        if not dt:
            return
        paces = self._paces
        x, y, yaw_rate = scale(into(self._mark, goal), eased_by(dt, _LAG) / dt)
        most = math.hypot(*self._velocity[:2]) + 4 * paces.top_speed * dt / paces.step_time
        x, y, _ = shortened((x, y, 0.0), min(most, 1.15 * RUNS * paces.top_speed))
        own = (x, y, clamp(yaw_rate, -1.15 * paces.top_yaw_rate, 1.15 * paces.top_yaw_rate))
        pull = ((x - self._velocity[0]) / dt / GRAVITY, x * own[2] / GRAVITY, 0.0)
        self._leaning = lerp(self._leaning, shortened(pull, 0.4), eased_by(dt, 0.2))
        self._mark, self._velocity = out_of(self._mark, scale(own, dt)), own
        trots, gallops = (smoothstep(x / paces.top_speed, *span) for span in (_TROTS, _GALLOPS))
        self._gait = lerp(self._gait, (1 - trots, trots - gallops, gallops), eased_by(dt, 0.15))

    def _mixed(self, values: Vec) -> float:
        return sum(weight * value for weight, value in zip(self._gait, values, strict=True))

    def _step_paws(self, dt: float) -> list[Goal]:
        leg, duty, (x, y, yaw_rate) = self._paces.leg, self._mixed(_DUTY), self._velocity
        speed = max(
            math.hypot(x - yaw_rate * p.home[1], 2 * (y + yaw_rate * p.home[0])) for p in self._paws
        )
        speed = max(min(speed, math.hypot(x, y) + 0.8 * self._paces.top_speed), 1e-9)
        seconds = min(self._mixed(_STANCE) * leg / duty / speed, _SLOWEST * self._paces.step_time)
        down = (math.hypot(*self._astray(paw)[:2]) for paw in self._paws if paw.lifted is None)
        strain = max(down, default=0.0)
        beat = dt / seconds * (1 + smoothstep(strain / leg, _STRAINED, 1.3 * _STRAINED))
        self._phase = (self._phase + beat) % 1
        stepping = any(paw.lifted is not None for paw in self._paws)
        self._alive += (stepping - self._alive) * eased_by(dt, 0.2)
        goals = []
        for paw in self._paws:  # each keeps its own time, and so changes gait without a skip
            late = (self._phase - self._mixed(paw.lands) - paw.phase - beat + 0.5) % 1 - 0.5
            paw.phase += beat + clamp(late, -0.3 * beat, 0.3 * beat)
            lift = leg * self._swing(paw, duty, seconds) * (0.55 + 0.45 * min(speed / leg, 1))
            ahead, left, twist = self._astray(paw)
            goals.append(Goal(paw.joint, (ahead, left, lift), facing(twist), bones=1))
        return goals

    def _astray(self, paw: _Paw) -> Place:
        return sub(into(self._mark, paw.place), paw.home)

    def _swing(self, paw: _Paw, duty: float, seconds: float) -> float:
        """Advances a paw's swing, and returns its lift. One that need not move stays down."""
        ahead = seconds * (1 - min(paw.phase, 1) + 0.47 * duty)
        x, y, yaw = scale(self._velocity, ahead)
        landing = out_of(out_of(self._mark, turned((x, y, yaw), yaw / 2)), paw.home)
        is_away = math.dist(landing[:2], paw.place[:2]) > _AT_EASE * self._paces.leg
        if paw.lifted is None and duty < paw.phase < (1 + duty) / 2 and is_away:
            paw.lifted, paw.advance = paw.phase, 0.0
        swung = 0.0
        if paw.lifted is not None:
            swung = min((paw.phase - paw.lifted) / (1 - paw.lifted), 1.0)
            if (advance := smoothstep(swung, 0.02, 0.98)) > paw.advance:
                paw.place = lerp(paw.place, landing, (advance - paw.advance) / (1 - paw.advance))
                paw.advance = advance
                x, y, twist = self._astray(paw)  # it never reaches out farther than it could
                most = self._paces.leg * (_FARTHEST + 0.12 * math.sin(math.pi * swung))
                paw.place = out_of(self._mark, add(paw.home, (min(x, most), y, twist)))
        if paw.phase >= 1:
            paw.phase, paw.lifted = paw.phase - 1, None
        return self._mixed(_LIFT) * math.sin(math.pi * swung) ** 1.25 if swung < 1 else 0.0

    def _carriage(self) -> list[Goal]:
        """The body's goals.

        A walk rolls, a trot bounces, and a gallop rocks and arches the back.
        """
        rig = self._rig
        leg = self._paces.leg
        alive = self._alive
        ahead, inwards, _ = self._leaning
        walks, trots, gallops = scale(self._gait, alive * min(abs(self._velocity[0]) / leg, 1))

        def wave(peak: float, times: int = 1) -> float:
            return math.cos(math.tau * times * (self._phase - peak))

        rise = (
            0.01 * walks * wave(0.35, 2)
            + 0.03 * trots * wave(0.47, 2)
            + 0.04 * gallops * wave(0.95)
        )
        pitch = 0.012 * walks * wave(0.1, 2) + 0.07 * gallops * wave(0.68) + 0.15 * ahead
        arch = 0.17 * gallops * wave(0.93)
        roll = 0.035 * walks * wave(0.3) + 0.02 * trots * wave(0.2) - 0.6 * inwards
        wag = (0.045 * walks + 0.02 * trots) * wave(0.5)
        bend = 0.22 * self._velocity[2] / self._paces.top_yaw_rate
        hips, chest = rig.skeleton.position(self._hips), rig.skeleton.position(rig.chest)
        tipped = 0.45 * (chest[0] - hips[0]) * pitch  # so that it rocks about its middle
        offset = (
            0.0,
            0.3 * leg * inwards,
            leg * (rise - alive * self._mixed(_LOW) * (0.6 + 0.4 * (walks + trots + gallops)))
            + tipped,
        )
        nod = (
            0.04 * walks * wave(0.45, 2) + 0.035 * trots * wave(0.35, 2) + 0.12 * (trots + gallops)
        )
        rotations = {
            self._hips: (roll, pitch - 0.6 * arch, wag - 0.3 * bend),
            rig.chest: (-0.5 * roll, arch, 0.7 * bend - 1.7 * wag),
            rig.parts["head"]: (
                -0.3 * roll,
                nod - 0.7 * pitch - 0.4 * arch,
                1.2 * bend + 0.7 * wag,
            ),
        }
        if rig.build.tail is not None and rig.build.tail not in rotations:
            carried = 0.25 * trots + gallops * (0.45 + 0.25 * wave(0.2))
            rotations[rig.build.tail] = (0.0, carried, 0.18 * (walks + trots) * wave(0.7) - bend)
        x, y, heading = self._mark
        rest = multiply(facing(heading), quat(rig.skeleton.rotations[self._hips]))
        return [
            Goal(self._hips, add((x, y, 0.0), turned(hips, heading)), rest),
            Goal(self._hips, offset, bones=1),
            *(
                Goal(j, None, from_rotation_vector(rotation), bones=self._bones[j])
                for j, rotation in rotations.items()
            ),
        ]
