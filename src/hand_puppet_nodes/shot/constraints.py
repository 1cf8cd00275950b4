"""Holding, reaching, looking and gazing, on top of what the tracks give.

Whatever begins to follow something starts from where it is, and what is let go stays where it was
left. Those offsets are worked out from the shot itself, so no edit can make anything jump.
"""

import math
from bisect import bisect_left
from collections.abc import Callable, Mapping
from functools import cached_property
from itertools import zip_longest
from typing import NamedTuple, cast

from msgspec.structs import replace

from hand_puppet_nodes.face import gaze
from hand_puppet_nodes.face.channels import GAZE_YAW, LIDS, limited
from hand_puppet_nodes.geometry.compiled import Floats
from hand_puppet_nodes.geometry.quaternions import (
    IDENTITY,
    from_axes,
    inverse,
    multiply,
    quat,
    rotate,
    slerp,
)
from hand_puppet_nodes.geometry.vectors import (
    FORWARD,
    UP,
    Vec,
    add,
    clamp,
    dot,
    lerp,
    smoothstep,
    sub,
    unit,
    vec,
)
from hand_puppet_nodes.shot.model import SAME_TIME, Actor, Constraint
from hand_puppet_nodes.shot.rigs import ActorRig
from hand_puppet_nodes.shot.transform import Transform

_Tracked = Callable[[int, float], Floats]  # an actor's local pose at a time, by its tracks alone

_WIDEST_LOOK = math.radians(80)
_GLANCE = 0.08  # seconds that the eyes take to reach a target
_NECK = 0.4  # the neck's share of a look


class _Period(NamedTuple):
    """A time in which a prop is held, or is free if `hold` is None. It lasts until the next one."""

    start: float
    hold: Constraint | None


class Constraints:
    """A shot's constraints, with the cached moments at which each of them starts."""

    def __init__(
        self,
        actors: Mapping[int, Actor],
        rigs: Mapping[int, ActorRig],
        placements: Mapping[int, Transform],
        tracked: _Tracked,
        start: float,
    ) -> None:
        self.rigs, self.placements, self.tracked = rigs, placements, tracked
        usable = {n: [c for c in a.constraints if c.target in actors] for n, a in actors.items()}
        self.aims = {n: [c for c in some if c.kind != "hold"] for n, some in usable.items()}
        self._periods = {n: _periods(some, start) for n, some in usable.items()}
        self.characters = [number for number, rig in rigs.items() if not rig.is_rigid]
        self._moments: dict[float, Moment] = {}
        starts = {period.start for periods in self._periods.values() for period in periods}
        starts |= {aim.start for aims in self.aims.values() for aim in aims if _keeps_offset(aim)}
        self._unvisited = sorted(starts, reverse=True)

    def at(self, seconds: float, given: Mapping[int, Floats]) -> "Moment":
        """The moment at this time. The `given` local poses stand in for those actors' tracks."""
        # Solved in order, since each depends on the earlier ones and recursion could go too deep.
        while self._unvisited and self._unvisited[-1] < seconds:
            moment = self.moment(self._unvisited.pop())
            for actor in self.rigs:
                moment.local_pose(actor)
        return Moment(self, seconds, given)

    def moment(self, start: float) -> "Moment":
        """The cached moment at which a constraint starts, and so has no effect yet."""
        if start not in self._moments:
            self._moments[start] = Moment(self, start, {})
        return self._moments[start]

    def period(self, prop: int, seconds: float) -> _Period | None:
        periods = self._periods[prop]
        place = bisect_left(periods, seconds, key=lambda period: period.start) if periods else 0
        return periods[place - 1] if place else None

    def frame_of(self, prop: int, seconds: float) -> Transform | None:
        """The transform from a prop's tracked poses to the world, or None while it is held."""
        if (period := self.period(prop, seconds)) is None:
            return self.placements[prop]
        if period.hold:
            return None
        own = Transform.of_root(self.tracked(prop, period.start), 0)
        return self.moment(period.start).world(prop) @ own.inverse()


class Moment:
    """Every actor's constrained pose at one time, solved on demand.

    Where actors depend on each other in a cycle, one sees the other as far as it has been solved.
    """

    def __init__(
        self, shot: Constraints, seconds: float, given: Mapping[int, Floats], gazes: bool = True
    ) -> None:
        self._shot, self._seconds, self._given, self._gazes = shot, seconds, given, gazes
        self._local_poses: dict[int, Floats] = {}
        self._solving: list[int] = []

    def local_pose(self, actor: int) -> Floats:
        if (local_pose := self._local_poses.get(actor)) is not None:
            return local_pose
        shot, rig, given = self._shot, self._shot.rigs[actor], self._given.get(actor)
        local_pose = shot.tracked(actor, self._seconds) if given is None else given.copy()
        period, aims = shot.period(actor, self._seconds), shot.aims[actor]
        self._local_poses[actor] = local_pose
        if period or aims:
            self._solving.append(actor)
            if period:
                world = self._following(actor, period, Transform.of_root(local_pose, 0))
                local_pose[-1, :3], local_pose[0] = shot.placements[actor].inverse() @ world
            for aim in aims:
                if not (weight := _influence(aim, self._seconds)):
                    continue
                if aim.kind == "reach":
                    self._reach(actor, aim, weight)
                elif aim.kind == "look_at":
                    self._look(actor, self._seen(actor, aim), weight)
                elif self._gazes:
                    self._look(
                        actor, self._earlier._seen(actor, aim), weight * self._turning(actor, aim)
                    )
            self._solving.pop()
            if rig.is_rigid and self._solving:  # whoever holds it may not be finished
                del self._local_poses[actor]
        return local_pose

    def aim_eyes(self, actor: int, values: dict[str, float]) -> None:
        """Writes an actor's gaze and blink into its face's `values`.

        The eyes move before the head does, and aim from the head's current pose.
        """
        rig, seconds = self._shot.rigs[actor], self._seconds
        for aim in self._shot.aims[actor]:
            if aim.kind != "gaze" or not (weight := _glance(aim, seconds)):
                continue
            joint = rig.body.anatomy.head
            head = Transform.of_row(rig.body.placed(self.local_pose(actor))[joint])
            way = sub(head.inverse().point(self._seen(actor, aim)), rig.middle(joint))
            weight *= 1 - smoothstep(abs(gaze.angles_of(way)[1]), *gaze.OUT_OF_SIGHT)
            for name, angle in limited(gaze.gaze(way, aim.seed, seconds)).items():
                values[name] = weight * angle + (1 - weight) * values.get(name, 0.0)
            if LIDS.isdisjoint(values):
                values["blink"] = weight * gaze.blink(aim.seed, seconds)

    def world(self, actor: int, part: str = "") -> Transform:
        """The world transform of an actor's part, or of its hips if no part is named."""
        rig = self._shot.rigs[actor]
        if rig.is_rigid and not self._solving:
            for character in self._shot.characters:  # first, so that a cycle starts at a character
                self.local_pose(character)
        row = rig.body.placed(self.local_pose(actor))[rig.joint(part)]
        return self._shot.placements[actor] @ Transform.of_row(row)

    @cached_property
    def _earlier(self) -> "Moment":
        """A slightly earlier moment, since a head lags behind what it follows."""
        return Moment(self._shot, self._seconds - gaze.HEAD_LAG, self._given, gazes=False)

    def _turning(self, actor: int, aim: Constraint) -> float:
        """The head's share of a gaze, which is all of it if the character's eyes cannot move."""
        return aim.head if GAZE_YAW in self._shot.rigs[actor].rig.face.links else 1.0

    def _seen(self, actor: int, aim: Constraint) -> Vec:
        return self._target(actor, aim).point(self._middle(aim))

    def _middle(self, constraint: Constraint) -> Vec:
        rig = self._shot.rigs[constraint.target]
        return add(rig.middle(rig.joint(constraint.target_part)), constraint.offset)

    def _following(self, prop: int, period: _Period, own: Transform) -> Transform:
        shot, hold = self._shot, period.hold
        if hold is None:
            return cast(Transform, shot.frame_of(prop, self._seconds)) @ own
        then, holder = shot.moment(period.start), (hold.target, hold.target_part)
        place, rotation = then.world(*holder).inverse() @ then.world(prop)
        if hold.snap:
            gripped = sub(self._middle(hold), rotate(rotation, shot.rigs[prop].middle(0)))
            place = lerp(place, gripped, _eased(self._seconds - hold.start, hold.fade))
        return self.world(*holder) @ Transform(place, rotation)

    def _target(self, actor: int, aim: Constraint) -> Transform:
        """A constraint's target, in the actor's frame.

        If the reaching hand itself holds the target, this is where the target was when it took
        hold.
        """
        shot, moment = self._shot, self
        period, rig = shot.period(aim.target, self._seconds), shot.rigs[actor]
        if aim.kind == "reach" and period and (hold := period.hold) and hold.target == actor:
            is_own = rig.joint(hold.target_part) == rig.joint(aim.part)
            moment = shot.moment(period.start) if is_own else self
        return shot.placements[actor].inverse() @ moment.world(aim.target, aim.target_part)

    def _reach(self, actor: int, aim: Constraint, weight: float) -> None:
        rig, local_pose = self._shot.rigs[actor], self._local_poses[actor]
        target, joint = self._target(actor, aim), rig.joint(aim.part)
        if (limb := rig.body.anatomy.ends.get(joint)) is None:
            return
        place, rotation = now = Transform.of_row(rig.body.placed(local_pose)[joint])
        if aim.snap:
            wanted = (
                sub(target.point(self._middle(aim)), rotate(rotation, rig.middle(joint))),
                rotation,
            )
        else:
            then = self._shot.moment(aim.start)
            held = then.world(aim.target, aim.target_part).inverse() @ then.world(actor, aim.part)
            wanted = target @ held
        place, rotation = lerp(now.position, wanted[0], weight), slerp(rotation, wanted[1], weight)
        rig.body.put(local_pose, limb, place, rotation)

    def _look(self, actor: int, target: Vec, weight: float) -> None:
        rig, local_pose = self._shot.rigs[actor], self._local_poses[actor]
        body = rig.body
        if rig.is_rigid:
            aimed = from_axes(sub(target, vec(local_pose[-1])), UP)
            local_pose[0] = slerp(quat(local_pose[0]), aimed, weight)
            return
        head, world = body.anatomy.head, body.placed(local_pose)
        before, chest = Transform.of_row(world[head]), quat(world[rig.rig.chest, 3:])
        way = unit(sub(target, before.point(rig.middle(head))), FORWARD)
        angle = math.acos(clamp(dot(way, rotate(chest, FORWARD)), -1.0, 1.0))
        # Or it would snap as the target passes behind.
        weight *= 1 - smoothstep(angle, *gaze.OUT_OF_SIGHT)
        neck = rig.rig.skeleton.chain(rig.rig.chest, head)[:-1][-1:]
        # The eyes move as the head turns, so it aims again from where they come to.
        for joint, part in [*((one, _NECK) for one in neck), (head, 1.0), (head, 1.0)]:
            eyes = Transform.of_row(body.placed(local_pose)[head]).point(rig.middle(head))
            aimed = from_axes(sub(target, eyes), rotate(chest, UP))
            aimed = slerp(chest, aimed, min(_WIDEST_LOOK / max(angle, 1e-9), 1.0))
            change = multiply(aimed, inverse(before.rotation))
            rotation = multiply(slerp(IDENTITY, change, weight * part), quat(world[joint, 3:]))
            body.face(local_pose, joint, rotation)


def _periods(constraints: list[Constraint], start: float) -> list[_Period]:
    """A prop's periods, in order. A hold takes over from any that began before it."""
    holds = sorted((one for one in constraints if one.kind == "hold"), key=lambda one: one.start)
    periods = []
    for hold, following in zip_longest(holds, holds[1:]):
        if hold.snap and hold.start <= start:  # the shot opens with it in the hand
            hold = replace(hold, start=hold.start - 2 * SAME_TIME, fade=0.0)
        periods.append(_Period(hold.start, hold))
        if hold.end is not None and (following is None or hold.end < following.start):
            periods.append(_Period(hold.end, None))
    return periods


def _keeps_offset(aim: Constraint) -> bool:
    return aim.kind == "reach" and not aim.snap


def _influence(aim: Constraint, seconds: float) -> float:
    """A constraint's weight at a time: full from its start to its end, and fading outside them."""
    early, late = aim.start - seconds, -1.0 if aim.end is None else seconds - aim.end
    if _keeps_offset(aim) and early >= 0:
        return 0.0
    return aim.weight * (1 - _eased(early, aim.fade)) * (1 - _eased(late, aim.fade))


def _glance(aim: Constraint, seconds: float) -> float:
    """A gaze's weight on the eyes, which fades faster than its weight on the head, and sooner."""
    lead = max(aim.fade - _GLANCE, 0.0)
    return _influence(replace(aim, start=aim.start - lead, fade=min(aim.fade, _GLANCE)), seconds)


def _eased(seconds: float, fade: float) -> float:
    return smoothstep(seconds, 0.0, max(fade, SAME_TIME))
