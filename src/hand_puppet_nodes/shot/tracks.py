"""Playing one track, at a cost that grows with neither its strips nor their length."""

from bisect import bisect_right
from functools import cached_property, partial

from hand_puppet_nodes.face.channels import FACE, mirrored
from hand_puppet_nodes.geometry.compiled import Floats
from hand_puppet_nodes.geometry.vectors import Vec
from hand_puppet_nodes.posing.body import at_rest
from hand_puppet_nodes.rig.face import Values
from hand_puppet_nodes.shot.kernels import add_change, blend
from hand_puppet_nodes.shot.model import BODY, SAME_TIME, Actor, ClipSource, Strip, Track
from hand_puppet_nodes.shot.sources import Assets, KeySampler, Need, Samples
from hand_puppet_nodes.shot.transform import UNMOVED, Transform
from hand_puppet_nodes.shot.transitions import Motion, Transition, carrying_on, repeating


class StripPlayer:
    """Plays one strip, with its repeats, its mirror and its place on the floor."""

    def __init__(self, track: "TrackPlayer", strip: Strip, source: Samples | KeySampler) -> None:
        self.strip, self.source, self._track, self._rig = strip, source, track, track.rig
        self.move = Transform.of(strip.placement) if track.travels else UNMOVED
        self.follows = strip.follows and not track.rig.is_rigid

    def local_pose(self, seconds: float) -> Floats:
        repeat, time = self.strip.source_time(seconds)
        if repeat and self.follows and time < self._loop.end:
            local_pose = self._loop.local_pose(time)
        else:
            local_pose = self._own(time)
        if repeat:  # twice in a kernel is quicker than once by `move_of`
            self._step.repeated(repeat).carry(local_pose, self._rig.hips)
        return self.move.carry(local_pose, self._rig.hips)

    def values(self, seconds: float) -> Values:
        """The strip's scalar channels at a time. On an additive track, they are changes."""
        values = self.source.values(self.strip.source_time(seconds)[1])
        if values and self._track.track.additive:
            first = self.source.reference_values(self.strip.first)
            values = {name: value - first.get(name, 0.0) for name, value in values.items()}
        return mirrored(values) if self.strip.mirror else values

    def move_of(self, repeat: int) -> Transform:
        """The transform along the floor that places this repeat."""
        return self.move @ self._step.repeated(repeat) if repeat else self.move

    def flipped(self, local_pose: Floats) -> Floats:
        """The local pose mirrored left to right, if the strip is mirrored."""
        if not self.strip.mirror:
            return local_pose
        image: Floats = local_pose[[*self._rig.body.anatomy.twins, -1]] * (-1, 1, -1, 1)
        image[-1] *= -1
        return image

    @cached_property
    def reference(self) -> Floats:
        return self.flipped(self.source.reference(self.strip.first))

    def _own(self, time: float) -> Floats:
        return self.flipped(self.source.local_pose(time))

    @cached_property
    def _step(self) -> Transform:
        if not (self.follows and self._track.travels):
            return UNMOVED
        return repeating(self._rig, self._own(self.strip.first), self._own(self.strip.last))

    @cached_property
    def _loop(self) -> Transition:
        first, last = self.strip.first, self.strip.last
        end = self._step.inverse().carry(self._own(last), self._rig.hips)
        return self._track.transition(lambda _: end.copy(), self._own, (first, first, last), True)


class TrackPlayer:
    """Plays one track's strips, with the transitions between them."""

    def __init__(self, actor: Actor, track: Track, assets: Assets) -> None:
        self.track, self.rig = track, assets.rigs[actor.rig]
        self.rows = self.rig.mask(track.parts)
        self.travels = bool(self.rows[self.rig.hips]) and not track.additive
        self.has_joints = bool(self.rows.any())
        sources = [(one, assets.sources.get(Need.of(actor, track, one))) for one in track.strips]
        self.strips = [StripPlayer(self, strip, source) for strip, source in sources if source]
        takes_values = self.rig.is_rigid or not {BODY, FACE}.isdisjoint(track.parts)
        self.has_values = takes_values and any(one.source.has_values for one in self.strips)
        self.is_whole = len(self.strips) == len(track.strips)
        self._starts = [one.strip.start - SAME_TIME for one in self.strips]
        self._ends = [one.strip.end + SAME_TIME for one in self.strips]
        self._transitions: list[Transition | None] = []  # into each strip that has been placed

    def lay(self, local_pose: Floats, seconds: float) -> None:
        """Blends the track, in place, over the local pose that the tracks below it give."""
        if not self.has_joints or (place := self._place(seconds)) is None:
            return
        now = self.placed(place)
        transition, weight = self._transitions[place], now.strip.weight(seconds)
        if transition and seconds < transition.end:
            own, reference = transition.local_pose(seconds), self._rest
            earlier = self.strips[place - 1].strip.weight(seconds)
            weight += (earlier - weight) * (1 - transition.weight(seconds))
        else:
            own, reference = now.local_pose(seconds), now.reference
        if (weight := weight * self.track.weight) <= 0.0:
            return
        if self.track.additive:
            add_change(local_pose, reference, own, self.rows, weight)
        else:
            blend(local_pose, own, self.rows, weight)

    def lay_values(self, values: dict[str, float], seconds: float) -> None:
        """As `lay`, for scalar channels. It leaves alone any channel that the track lacks."""
        if not self.has_values or (place := self._place(seconds)) is None:
            return
        weights = [(self.placed(place), 1.0)]
        if (transition := self._transitions[place]) and seconds < transition.end:
            late = transition.weight(seconds)
            weights = [(self.strips[place - 1], 1 - late), (self.strips[place], late)]
        below = {} if self.track.additive else dict(values)
        for one, part in weights:
            if (weight := part * one.strip.weight(seconds) * self.track.weight) > 0.0:
                for name, value in one.values(seconds).items():
                    values[name] = values.get(name, 0.0) + weight * (value - below.get(name, 0.0))

    def placed(self, place: int) -> StripPlayer:
        """The strip at this index, placed on the floor to follow the one before it."""
        while (next_up := len(self._transitions)) <= place:
            self._transitions.append(self._enter(next_up))
        return self.strips[place]

    def transition(self, before: Motion, after: Motion, times: Vec, settles: bool) -> Transition:
        settles &= not self.track.additive
        return Transition(self.rig, self.rows, (before, after), times, settles)

    def _place(self, seconds: float) -> int | None:
        """The index of the strip that plays at this time, if any does."""
        if not self.strips:
            return None
        place = bisect_right(self._starts, seconds) - 1
        if place < 0:
            return 0 if self.track.hold else None
        return place if self.track.hold or seconds <= self._ends[place] else None

    @cached_property
    def _rest(self) -> Floats:
        return at_rest(self.rig.rig)

    def _local_pose(self, strip: StripPlayer, seconds: float) -> Floats:
        """A strip's local pose. On an additive track, it is a change from the rest pose."""
        if not self.track.additive:
            return strip.local_pose(seconds)
        local_pose = self._rest.copy()
        add_change(local_pose, strip.reference, strip.local_pose(seconds), self.rows, 1.0)
        return local_pose

    def _enter(self, place: int) -> Transition | None:
        """Places the strip at this index on the floor, and returns the transition into it."""
        now = self.strips[place]
        strip, carried = now.strip, now.follows and self.travels
        if not place:
            # May start anywhere.
            if carried and isinstance((strip.reduced or strip).source, ClipSource):
                now.move = UNMOVED
                now.move = carrying_on(self.rig, self.rig.standing, now.local_pose(strip.start))
            return None
        before = self.strips[place - 1]
        if carried:
            now.move, middle = UNMOVED, (strip.start + max(before.strip.end, strip.start)) / 2
            now.move = carrying_on(self.rig, before.local_pose(middle), now.local_pose(middle))
        if before.strip.end < strip.start - SAME_TIME and not self.track.hold:
            return None
        motions = partial(self._local_pose, before), partial(self._local_pose, now)
        return self.transition(*motions, (strip.start, before.strip.end, strip.end), now.follows)
