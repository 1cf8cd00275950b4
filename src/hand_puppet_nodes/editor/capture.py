"""Performing over the shot: what is armed, the punch, and recording that as takes and strips."""

from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any, cast

import numpy as np
from msgspec.structs import replace

from hand_puppet_nodes.editor.performers import ActorHandle, PuppetLink
from hand_puppet_nodes.editor.playhead import Run
from hand_puppet_nodes.editor.recorder import WARNING
from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.geometry.clock import SECOND
from hand_puppet_nodes.geometry.compiled import Floats
from hand_puppet_nodes.geometry.vectors import clamp
from hand_puppet_nodes.messages import topics
from hand_puppet_nodes.motion.parts import BODY, parts_of, title
from hand_puppet_nodes.performance.hands.frame import HandFrame
from hand_puppet_nodes.posing.local_poses import local_poses_of
from hand_puppet_nodes.project.chunks import POSES
from hand_puppet_nodes.project.contents import Recording
from hand_puppet_nodes.rig.face import NO_VALUES, Values
from hand_puppet_nodes.rig.rig import Rig
from hand_puppet_nodes.rig.skeleton import RigPose
from hand_puppet_nodes.runtime.faces import subscribe_to_poses
from hand_puppet_nodes.runtime.node import PuppetNode
from hand_puppet_nodes.shot import edits
from hand_puppet_nodes.shot.evaluate import Evaluator
from hand_puppet_nodes.shot.kernels import blend
from hand_puppet_nodes.shot.model import (
    LONGEST_SHOT,
    SAME_TIME,
    Actor,
    ShotModel,
    Strip,
    TakeSource,
    Track,
    check,
)
from hand_puppet_nodes.shot.takes import NO_HANDS, Take, today
from hand_puppet_nodes.shot.transform import UNMOVED, Transform

if TYPE_CHECKING:
    from hand_puppet_nodes.editor.stage import Stage

NOTICE = 0.06  # seconds of notice that the solver gets of a change
_SHORTEST_PUNCH, _LEAD_IN = 0.1, 0.05


@dataclass(frozen=True)
class TrackPlan:
    """The track that recording would make, so that a rehearsal looks just as it would."""

    actor: Actor
    track: Track
    fade: float

    @property
    def strip(self) -> Strip:
        return self.track.strips[0]


class Capture:
    """Arms parts of an actor, and records their performance into the shot as a new track."""

    def __init__(self, node: PuppetNode[Any], stage: "Stage") -> None:
        self._node, self._stage, self._project = node, stage, stage.project
        self._selector, self._recorder = stage.selector, stage.recorder
        self.armed: tuple[int, int, tuple[str, ...]] | None = None  # an actor, its rig and parts
        self.punch: tuple[float, float] | None = None
        self.fade = 0.25
        self.links: dict[str, PuppetLink] = {}
        self.plans: dict[int, TrackPlan] = {}
        self._planned: object = None
        self._handle = ActorHandle(node, self._record_others)
        self._takes: dict[int, int] = {}  # by actor, while they are being recorded
        self._ends: dict[int, int] = {}  # the latest stamp of each of those takes
        self._stamps = (0, 0)  # at which their strips start and end
        live = topics.LIVE_POSE, topics.FACE_GOALS
        subscribe_to_poses(node, self._hear_live, lambda: self._takes, topics=live)

    @property
    def is_recording(self) -> bool:
        return bool(self._takes or self._recorder.attempt)

    @property
    def is_recording_shot(self) -> bool:
        return bool(self._takes)

    @property
    def lead_plan(self) -> TrackPlan | None:
        """The lead's plan, if the lead is armed."""
        lead = self._selector.lead
        return self.plans.get(lead.id) if lead and self.armed and self.armed[0] == lead.id else None

    @property
    def count_in(self) -> float:
        """The seconds that are left of the count-in."""
        return (self._stamps[0] - self._stage.playhead.latest) / SECOND

    def require_rest(self) -> None:
        """Raises if a take or a layer is being recorded."""
        if self.is_recording:
            raise PuppetError(
                f"a {'layer' if self._takes else 'take'} is being recorded; stop it first"
            )

    def arm(self, actor: Actor, parts: str) -> tuple[str, ...]:
        chosen = tuple(parts_of(self._project.rig(actor.rig)).choose(parts))
        self.armed, self._handle.pose = (actor.id, actor.rig, chosen) if chosen else None, None
        self._selector.select(actor)
        return chosen

    def set_punch(self, start: float, end: float, fade: float) -> str:
        shot = self._selector.shot
        length = _bound(shot) - shot.start
        end = min(end, length)
        whole = start == 0 and end > length - SAME_TIME
        if not whole and end - start < _SHORTEST_PUNCH - SAME_TIME:
            raise PuppetError(
                f"start must come at least 0.1 s before end, within the shot's {length:.2f} s"
            )
        self.punch, self.fade = None if whole else (shot.start + start, shot.start + end), fade
        return "No punch" if whole else f"Punching in at {start:.2f}-{end:.2f} s"

    def link(self, actor: Actor, namespace: str) -> None:
        """Has another namespace's puppet perform this actor. An empty `namespace` ends that."""
        for link in self.links.values():
            link.actor = 0 if link.actor == actor.id else link.actor
        if namespace:
            if namespace not in self.links:
                failed = partial(self._stage.jobs.fail, f"Performing from {namespace}")
                self.links[namespace] = PuppetLink(self._node, namespace, failed)
            self.links[namespace].actor, self.links[namespace].heard = actor.id, self._record_others

    def follow(self, evaluator: Evaluator | None) -> None:
        """Brings the plans up to date with what is armed.

        They do not change during a recording. `evaluator` is None while the shot is not on the
        stage.
        """
        selected, shot = self._selector.selected, self._selector.shot
        is_armed = selected and self.armed and self.armed[:2] == (selected.id, selected.rig)
        if self.armed and not (evaluator and is_armed):
            self.stop()
            self.armed = None
        if self._takes:
            return self._record_others()
        if (
            self.punch
            and not shot.start <= self.punch[0] < self.punch[1] < _bound(shot) + SAME_TIME
        ):
            self.punch = None
        parts: dict[int, tuple[str, ...]]
        parts = {link.actor: (BODY,) for link in self.links.values() if evaluator and link.actor}
        parts |= {self.armed[0]: self.armed[2]} if self.armed else {}
        if (planned := (evaluator, parts, self.punch, self.fade)) != self._planned:
            known = evaluator.actors if evaluator else {}
            self._planned = planned
            self.plans = {
                n: self._plan(cast(Evaluator, evaluator), known[n], parts[n])
                for n in parts
                if n in known
            }
        for link in (one for one in self.links.values() if one.actor in self.plans):
            link.cast(self.plans[link.actor].actor.rig, self._stage.casting.files)
        return self._ready_handle(evaluator)

    def live(self, evaluator: Evaluator, seconds: float) -> dict[int, Floats]:
        """The local poses of the actors that are being performed, except the lead."""
        local_poses = {}
        for number, (rig, joints) in self._others().items():
            plan, own = self.plans[number], evaluator.rigs[number]
            if (rig, len(joints)) == (plan.actor.rig, len(own.rig.skeleton.names)):
                live = local_poses_of(own.rig, joints).astype(float)
                Transform.of(plan.strip.placement).carry(live, own.hips)
                local_poses[number] = evaluator.tracked(number, seconds)
                blend(
                    local_poses[number],
                    live,
                    own.mask(plan.track.parts),
                    self.weight(plan, seconds),
                )
        return local_poses

    def live_faces(self) -> dict[int, Values]:
        """The faces of the actors that other namespaces perform."""
        links = (one for one in self.links.values() if one.actor in self.plans)
        return {one.actor: one.pose.face for one in links if one.pose}

    def weight(self, plan: TrackPlan, seconds: float) -> float:
        """The live performance's weight at a time in the shot. It is 1 while the shot is paused."""
        strip, shot = plan.strip, self._selector.shot
        seconds = clamp(seconds, shot.start, max(_bound(shot), strip.end))
        if self._stage.playhead.run.paused:
            return 1.0
        return strip.weight(seconds) if strip.start <= seconds <= strip.end + SAME_TIME else 0.0

    def record(self) -> None:
        """Starts the count-in, during which the part of the shot before the punch plays."""
        project, playhead, settings = self._project, self._stage.playhead, self._stage.settings
        if project.saver.problem:
            raise PuppetError(project.saver.problem)
        if self._stage.is_loading or not self.plans:
            raise PuppetError("the shot is still being read; try again in a moment")
        shot = self._selector.shot
        for plan in self.plans.values():
            check(
                edits.with_actor(shot, edits.with_track(plan.actor, replace(plan.track, strips=())))
            )
        strip, self._ends = next(iter(self.plans.values())).strip, {}
        self._takes = {actor: project.new_take_id() for actor in self.plans}
        # A puppet goes back to its mark only if that is where the strip takes its root from.
        restarts = [link.restart for link in self.links.values() if link.actor in self.plans]
        is_travelling = False
        if own := self.lead_plan:
            rows = self._stage.loader.assets.rigs[own.actor.rig].mask(own.track.parts)
            self._recorder.keep_hands(self._takes[own.actor.id], is_travelling := bool(rows[-1]))
        warning = WARNING / SECOND if settings.from_mark and (restarts or is_travelling) else NOTICE
        wait = max(settings.count_in, warning + _LEAD_IN)
        for restart in restarts if settings.from_mark else ():
            restart(wait)
        begins, speed = playhead.latest + round(wait * SECOND), playhead.run.speed
        playhead.at_end, self._handle.pose = "go on", None
        playhead.follow(Run(begins, strip.start, speed, paused=False))
        self._stamps = begins, playhead.run.stamp(max(p.strip.end for p in self.plans.values()))
        self._ready_handle(self._stage.evaluator)

    def stop(self) -> list[Recording]:
        """Ends the recording.

        If anything was kept, it disarms everything so that the result shows.
        """
        if not self._takes:
            return []
        self._takes = {}
        self._recorder.stop()
        if kept := self._project.finish(self._ends):
            self.armed, self.plans = None, {}
            for link in self.links.values():
                link.actor = 0
        self._stage.rewind()
        return kept

    def hear_hands(self, frame: HandFrame) -> None:
        self._handle.hear_hands(frame)

    def _plan(self, evaluator: Evaluator, actor: Actor, parts: tuple[str, ...]) -> TrackPlan:
        shot, is_first = (
            self._selector.shot,
            not any(t.strips for t in actor.tracks if t.kind != "keys"),
        )
        end = LONGEST_SHOT if is_first and not shot.length else _bound(shot)
        first, last = self.punch or (shot.start, end)
        fade = min(self.fade, (last - first) / 2) if any(actor.strips) and not is_first else 0.0
        strip = Strip(0, "", TakeSource(0), last - first, 0.0, last - first, first)
        mark = evaluator.mark(actor.id, first) if any(actor.strips) else UNMOVED
        fades = {
            "fade_in": fade * (first > shot.start),
            "fade_out": fade * (last < end - SAME_TIME),
        }
        name = edits.unused_name(title(parts), [track.name for track in actor.tracks])
        strip = replace(strip, name=name, placement=mark.placement, **fades)
        return TrackPlan(actor, Track(0, name, (strip,), parts, hold=is_first), fade)

    def _ready_handle(self, evaluator: Evaluator | None) -> None:
        plan, lead = self.plans.get(self.armed[0]) if self.armed else None, self._selector.lead
        if not (evaluator and plan and lead) or plan.actor.kind == "character":
            self._handle.pose = None
        elif self._handle.pose is None:
            self._handle.pose = Transform.of_root(
                evaluator.tracked(plan.actor.id, plan.strip.start), 0
            )
            self._handle.heading = lead.placement.heading - plan.actor.placement.heading

    def _others(self) -> dict[int, tuple[int, Floats]]:
        """The rig id and the current joints of each performed actor, except the lead."""
        links = (one for one in self.links.values() if one.actor in self.plans)
        poses = {one.actor: (one.pose.rig, one.pose.joints) for one in links if one.pose}
        if self.armed and self.armed[0] in self.plans:
            poses.pop(self.armed[0], None)
            if pose := self._handle.pose:
                poses[self.armed[0]] = (
                    self.armed[1],
                    np.array([[*pose.position, *pose.rotation]], "f"),
                )
        return poses

    def _hear_live(self, pose: RigPose) -> None:
        if self._takes and (plan := self.lead_plan):
            self._keep(plan.actor.id, pose)

    def _record_others(self) -> None:
        now = self._stage.playhead.now()
        for actor, (rig, joints) in self._others().items() if self._takes else ():
            if now - self._ends.get(self._takes.get(actor, 0), 0) > SECOND // 250:
                self._keep(
                    actor, RigPose(now, rig, joints, self.live_faces().get(actor, NO_VALUES))
                )

    def _keep(self, actor: int, pose: RigPose) -> None:
        if actor not in self._takes or pose.stamp < self._stamps[0] - _LEAD_IN * SECOND:
            return
        number, plan = self._takes[actor], self.plans[actor]
        rig = self._project.rig(plan.actor.rig)
        fits = (pose.rig, len(pose.joints)) == (rig.id, len(rig.skeleton.names))
        if fits and pose.stamp > self._ends.get(number, 0):
            if number not in self._ends:
                self._begin(number, plan, rig, min(pose.stamp, self._stamps[0]))
            self._project.append(number, POSES, pose)
            self._ends[number] = pose.stamp
            if min(self._ends.values()) >= self._stamps[1] or pose.stamp > self._stamps[1] + SECOND:
                self.stop()

    def _begin(self, number: int, plan: TrackPlan, rig: Rig, start: int) -> None:
        """Starts a take and its strip. A take made in slow motion is played that much faster."""
        project, speed, strip = self._project, 1 / self._stage.playhead.run.speed, plan.strip
        first, attempt = (self._stamps[0] - start) / SECOND, self._recorder.attempt
        hands = number if attempt and attempt.id == number else NO_HANDS
        take = Take(number, f"Take {number}", today(), rig.id, rig.name, hands, start, start)
        is_whole = plan.track.parts == (BODY,) and plan.actor.kind == "character"
        take = replace(take, begins=strip.start - first, listed=is_whole)
        last = min(first + strip.last * speed, LONGEST_SHOT)
        strip = replace(strip, id=project.new_id(), source=TakeSource(number), speed=speed)
        strip = replace(strip, name=take.name if is_whole else strip.name, first=first, last=last)
        track = replace(plan.track, id=project.new_id(), strips=(strip,))
        project.begin(Recording(take, self._selector.shot.id, plan.actor.id, track, plan.fade))


def _bound(shot: ShotModel) -> float:
    """The time at which a new layer ends: the end of the other layers, or else of the shot."""
    tracks = (t for actor in shot.actors for t in actor.tracks if t.strips and t.kind != "keys")
    ends = [track.strips[-1].end for track in tracks]
    return max(ends) if ends and not shot.length else shot.end
