"""Secondary motion: loose parts follow through, and an idle chest breathes."""

import math
import re
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from hand_puppet_nodes.geometry.clock import SECOND, StampClock
from hand_puppet_nodes.geometry.compiled import Floats
from hand_puppet_nodes.geometry.quaternions import (
    from_rotation_vector,
    inverse,
    multiply,
    quat,
    rotate,
)
from hand_puppet_nodes.geometry.vectors import (
    DOWN,
    FORWARD,
    LEFT,
    ZERO,
    Vec,
    add,
    cross,
    length,
    lerp,
    moved,
    scale,
    shortened,
    sub,
    unit,
    vec,
)
from hand_puppet_nodes.ik.goals import JOINT, SIDE, Goal, Goals
from hand_puppet_nodes.ik.solver import IkSolver
from hand_puppet_nodes.rig.rig import Rig

_LOOSE = {"tail", "ear", "hair", "ponytail", "braid", "antenna", "cape", "scarf"}
_WORDS = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_MOST_JOINTS = 48
_PERIOD = 1.5  # seconds for a swing to and fro, of a part as long as the body is tall
_DAMPING = 0.3
_WIDEST = 0.7  # radians
_WAVE = 0.1  # seconds for a bend to run to a strand's end
_FADE = 0.4  # seconds in which a part goes slack, or the breath comes back
_BREATH, _HEAVE, _SHRUG = 4.2, 0.035, 0.04  # seconds; radians of the chest and of the shoulders


@dataclass(eq=False)
class _Strand:
    """An arm, a tail or an ear, whose end trails its place as if on a spring."""

    joints: list[int]
    weight: float  # the fraction of the swing that each joint takes
    reach: Vec  # at rest, from its first joint to its end
    outward: float = 0.0  # along y, for an arm
    end: Vec | None = None
    lag: Vec = ZERO
    speed: Vec = ZERO
    slack: float = 1.0

    def __post_init__(self) -> None:
        self.bends = [ZERO] * len(self.joints)

    def trail(self, end: Vec, rate: float, dt: float) -> None:
        """Advances the spring implicitly, so that no frame rate makes it unstable."""
        travel, self.end = sub(end, self.end or end), end
        drag = 2 * _DAMPING * rate
        pulled = moved(moved(self.speed, sub(travel, self.lag), rate**2 * dt), travel, drag)
        self.speed = scale(pulled, 1 / (1 + drag * dt + (rate * dt) ** 2))
        self.lag = shortened(moved(sub(self.lag, travel), self.speed, dt), length(self.reach))

    def bend(self, swing: Vec, dt: float) -> list[Vec]:
        self.bends[0] = swing
        catch_up = 1 - math.exp(-dt * len(self.joints) / _WAVE)
        for at in range(1, len(self.bends)):
            self.bends[at] = lerp(self.bends[at], self.bends[at - 1], catch_up)
        return [scale(bend, self.weight) for bend in self.bends]


class Life:
    """Adds follow-through and breathing to goals. With both at 0, the goals are unchanged."""

    def __init__(self, rig: Rig) -> None:
        self._rig = rig
        self.restart()

    def restart(self) -> None:
        self._clock, self._idle = StampClock(), 0.0
        self._strands: list[_Strand] | None = None

    def step(self, goals: Goals, follow_through: float, breathing: float) -> Goals:
        if not (follow_through or breathing):
            self._strands = None
            return goals
        if self._clock.restarts_at(goals.stamp):
            self.restart()
        dt, held = self._clock.advance(goals.stamp), goals.table[goals.table[:, SIDE] > 0, JOINT]
        fade = 1 - math.exp(-dt / _FADE)
        rotations: list[tuple[int, Vec]] = []
        if follow_through:
            self._strands = self._strands or _find_strands(self._rig)
            pose = self._solver.step(goals).joints
            for strand in self._strands:
                is_held = strand.outward and strand.joints[-1] in held
                strand.slack += fade * ((not is_held) - strand.slack)
                swing = scale(self._swing(strand, pose, dt), follow_through * strand.slack)
                rotations += zip(strand.joints, strand.bend(swing, dt), strict=True)
        if breathing:
            self._idle += fade * ((not len(held)) - self._idle)
            rotations += self._breath(breathing * self._idle)
        added = [
            Goal(joint, None, from_rotation_vector(rotation), bones=1)
            for joint, rotation in rotations
        ]
        table = np.vstack([goals.table, Goals.of(0, 0, added).table])
        return Goals(goals.stamp, goals.rig, table)

    @cached_property
    def _solver(self) -> IkSolver:
        return IkSolver(self._rig)

    def _swing(self, strand: _Strand, pose: Floats, dt: float) -> Vec:
        """A strand's swing as a rotation vector, in the axes of the joint that it hangs from."""
        skeleton, top, span = self._rig.skeleton, strand.joints[0], length(strand.reach)
        carrier = int(skeleton.parents[top])
        above = inverse(quat(skeleton.rotations[carrier]))
        for joint in reversed(skeleton.lineage(carrier)):
            above = multiply(quat(pose[joint, 3:]), above)
        along = unit(sub(vec(pose[strand.joints[-1]]), vec(pose[top])), ZERO)
        along = along if any(along) else rotate(above, unit(strand.reach, DOWN))
        rate = math.tau / (_PERIOD * math.sqrt(span / self._rig.stature))
        strand.trail(moved(vec(pose[top]), along, span), rate, dt)
        x, y, z = rotate(inverse(above), strand.lag)
        y = 0.0 if y * strand.outward < 0 else y  # an arm never swings into the body
        swing = scale(cross(rotate(inverse(above), along), (x, y, z)), 1 / span)
        return scale(unit(swing, ZERO), _WIDEST * math.tanh(length(swing) / _WIDEST))

    def _breath(self, depth: float) -> list[tuple[int, Vec]]:
        phase = math.tau * self._clock.elapsed / SECOND / _BREATH
        full = depth * (1 - math.cos(phase + 0.4 * (1 - math.cos(phase)))) / 2  # in fast, out slow
        rig, heave = self._rig, scale(LEFT, -_HEAVE * full)
        rotations = [(rig.chest, heave), (rig.parts["head"], scale(heave, -0.6))]
        for side, outward in (("left", 1), ("right", -1)):
            if side + "Shoulder" in rig.roles:
                shrug = scale(FORWARD, outward * _SHRUG * full)
                rotations += [
                    (rig.roles[side + "Shoulder"], shrug),
                    (rig.roles[side + "UpperArm"], scale(shrug, -0.8)),
                ]
        return rotations


def _find_strands(rig: Rig) -> list[_Strand]:
    skeleton, strands = rig.skeleton, []
    if rig.is_humanoid:
        arms = zip(rig.pair("UpperArm"), rig.pair("Hand"), (1.0, -1.0), strict=True)
        reach = scale(DOWN, rig.arm_length)
        strands = [_Strand([top, hand], 1.0, reach, outward) for top, hand, outward in arms]
    firm = {j for part, end in rig.parts.items() if part != "tail" for j in skeleton.lineage(end)}
    tail = skeleton.lineage(rig.parts["tail"]) if not rig.is_humanoid and rig.build.tail else []
    sprung = [joint for joint, node in enumerate(rig.mesh.nodes) if node in rig.mesh.springs]
    for top in skeleton.subtree(rig.roles["hips"]):
        words = {*map(str.lower, _WORDS.findall(skeleton.names[top]))}
        is_loose = top in tail or top in sprung or _LOOSE & words
        if is_loose and top not in firm:
            firm |= {*(below := skeleton.subtree(top))}
            line = [top, *skeleton.chain(top, max(below, key=lambda j: skeleton.distance(top, j)))]
            before = line[-2] if line[1:] else int(skeleton.parents[top])
            last = sub(skeleton.position(line[-1]), skeleton.position(before))
            reach = add(sub(skeleton.position(line[-1]), skeleton.position(top)), last)
            room = _MOST_JOINTS - sum(len(strand.joints) for strand in strands)
            if length(reach) > 0.01 * rig.stature and len(line) <= room:
                strands.append(_Strand(line, 2 / (len(line) + 1), reach))
    return strands
