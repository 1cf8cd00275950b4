"""A scheme's ties on one character: from what hands and devices do, to goals."""

import math
from dataclasses import dataclass

from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.geometry.quaternions import from_euler
from hand_puppet_nodes.geometry.vectors import ZERO, Vec, add, length, moved, scale, sub
from hand_puppet_nodes.ik.figure import begins_branch
from hand_puppet_nodes.ik.goals import Goal
from hand_puppet_nodes.performance.hands.frame import FINGERS, PALM, TIPS
from hand_puppet_nodes.performance.strings.holds import TiedHand
from hand_puppet_nodes.performance.strings.paws import Paws
from hand_puppet_nodes.performance.strings.scheme import MOVES, TURNS, Tie
from hand_puppet_nodes.rig.rig import Rig
from hand_puppet_nodes.rig.roles import SIDES

_REACH = 0.25  # leg lengths that a joint moves for each unit of its source
_SLACK, _STIFFENING = 0.3, 0.15  # seconds: the lag with no hand, and the time to lose it
_SOFT = 0.75  # the fraction of a limit from which it is eased into
_STILL, _TAUT = 1e-5, 0.01


@dataclass
class _String:
    """One tie's state. Its value follows the source as a critically damped spring."""

    tie: Tie
    joint: int
    bones: int
    value: Vec = ZERO  # radians, or leg lengths
    speed: Vec = ZERO
    lag: float = _SLACK
    cut: bool = False  # it is no longer in the scheme, and goes once it is slack

    def follow(self, hold: TiedHand | None, dt: float) -> None:
        wanted, lag = (
            (self._wanted(hold), self.tie.lag) if hold else (ZERO, max(_SLACK, self.tie.lag))
        )
        self.lag = max(lag, lag + (self.lag - lag) * math.exp(-dt / _STIFFENING))
        rate, gap = 2 / self.lag, sub(self.value, wanted)
        drift, decay = moved(self.speed, gap, rate), math.exp(-rate * dt)
        self.value = moved(wanted, moved(gap, drift, dt), decay)
        self.speed = scale(moved(self.speed, drift, -rate * dt), decay)

    def _wanted(self, hold: TiedHand) -> Vec:
        tie, reading = self.tie, hold.read(self.tie)
        names, gain, unit = (
            (MOVES, _REACH, 0.01) if tie.output in MOVES else (TURNS, 1, math.pi / 180)
        )
        low, high = (limit * unit for limit in tie.limits)
        if isinstance(reading, tuple):
            x, y, z = (_limited(tie.gain * gain * part, low, high) for part in reading)
        else:
            value = _limited(tie.gain * gain * reading, low, high)
            x, y, z = (value * (name == tie.output) for name in names[1:])
        return (x, y, z)


class Rigging:
    """The ties of a scheme, attached to one rig's joints."""

    def __init__(self, rig: Rig) -> None:
        self._rig, self._strings = rig, dict[object, _String]()
        self.paws = Paws(rig)

    @property
    def idle(self) -> bool:
        return not self._strings

    def tie(self, ties: tuple[Tie, ...]) -> None:
        """Replaces the ties. One whose gain, limits or lag alone have changed keeps its value."""
        before, self._strings = self._strings, {}
        for tie in ties:
            if (joint := find_joint(self._rig, tie.joint)) >= 0:
                bones = tie.bones or usual_bones(self._rig, joint, tie.output in MOVES)
                key: object = (tie.source, tie.input, joint, tie.output, bones)
                while key in self._strings:
                    key = (key,)
                string = before.pop(key) if key in before else _String(tie, joint, bones)
                string.tie, string.cut, self._strings[key] = tie, False, string
        for key, string in before.items():
            string.cut, self._strings[key] = True, string

    def step(self, holds: dict[str, TiedHand], steps: bool, dt: float) -> list[Goal]:
        """The goals for this frame. `steps` is whether a lifted paw moves with the body."""
        hips, goals, pulls = self._rig.roles["hips"], [], dict[int, Vec]()
        footing, drawn = {hips, *(leg.paw for leg in self._rig.build.legs)} if steps else (), set()
        for key, string in [*self._strings.items()]:
            tie, joint = string.tie, string.joint
            string.follow(hold := None if string.cut else holds.get(tie.holder), dt)
            if string.cut and length(string.value) + length(string.speed) < _STILL:
                del self._strings[key]
            # A joint shows one string, from the first hand that pulls it.
            shown = (
                hold
                and joint not in drawn
                and (tie.input != "lift" or length(string.value) > _TAUT)
            )
            end = _end(tie, hold) if hold and shown else (0, 0)
            drawn |= {joint} if end[0] else set()
            offset = scale(string.value, self._rig.leg_length)
            if tie.output in TURNS:
                goals.append(Goal(joint, None, from_euler(string.value), *end, string.bones))
            elif joint in footing:
                pulls[joint] = add(pulls.get(joint, ZERO), offset)
                goals += [Goal(joint, None, None, *end, 1)] if end[0] else []
            else:
                goals.append(Goal(joint, offset, None, *end, string.bones))
        if steps:
            body, paws = self.paws.step(pulls.get(hips, ZERO), pulls, dt)
            goals += [Goal(joint, at, bones=1) for joint, at in ({hips: body} | paws).items()]
        return goals


def find_joint(rig: Rig, name: str) -> int:
    """The joint with this role, part or name; -1 unless there is one under the hips."""
    try:
        joint = rig.parts[name] if name in rig.parts else rig.find(name)
    except PuppetError:
        return -1
    return joint if joint in rig.skeleton.subtree(rig.roles["hips"]) else -1


def usual_bones(rig: Rig, joint: int, pulled: bool) -> int:
    """How many bones move for a tie by default: those up to the start of the joint's branch.

    A humanoid's limb turns at just one joint.
    """
    roles = {role for role, one in rig.roles.items() if one == joint}
    if joint == rig.roles["hips"] or (not pulled and any(r.startswith(SIDES) for r in roles)):
        return 1
    line = rig.skeleton.chain(rig.roles["hips"], joint)[::-1]
    count = next(at for at, link in enumerate(line, 1) if begins_branch(rig, link))
    if pulled and roles & {"leftHand", "rightHand"}:
        return len(rig.skeleton.chain(rig.roles[roles.pop().replace("Hand", "UpperArm")], joint))
    return max(count - pulled, 1)


def _end(tie: Tie, hold: TiedHand) -> tuple[int, int]:
    part = tie.source.partition(" ")[2]
    return int(hold.grip.side), TIPS[FINGERS.index(part)] if part in FINGERS else PALM


def _limited(value: float, low: float, high: float) -> float:
    """Clamps a value softly, so that there is no jolt at the limit."""
    limit = high if value > 0 else low
    if abs(value) <= abs(knee := _SOFT * limit):
        return value
    return limit and knee + (limit - knee) * math.tanh((value - knee) / (limit - knee))
