"""What is on the stage: the shot, or that with a take or a clip in the lead's place."""

from typing import cast

from msgspec.structs import replace

from hand_puppet_nodes.editor.capture import Capture
from hand_puppet_nodes.editor.casting import Casting
from hand_puppet_nodes.editor.clip_preview import ClipPreview
from hand_puppet_nodes.editor.grounds import Grounds
from hand_puppet_nodes.editor.loader import Loader, wanted_by
from hand_puppet_nodes.editor.playhead import Playhead
from hand_puppet_nodes.editor.posing import Posing
from hand_puppet_nodes.editor.recorder import Recorder, RecorderSettings
from hand_puppet_nodes.editor.selection import Selector
from hand_puppet_nodes.errors import PuppetError, listing
from hand_puppet_nodes.jobs.queue import JobQueue
from hand_puppet_nodes.messages.topics import CUES, GROUND
from hand_puppet_nodes.motion.parts import BODY
from hand_puppet_nodes.performance.hands.frame import HandFrame
from hand_puppet_nodes.project import contents
from hand_puppet_nodes.project.project import Project
from hand_puppet_nodes.rig.rig import Rig
from hand_puppet_nodes.runtime.node import PuppetNode
from hand_puppet_nodes.shot import edits
from hand_puppet_nodes.shot.cleaned import Checks
from hand_puppet_nodes.shot.evaluate import Evaluator
from hand_puppet_nodes.shot.model import Actor, ShotModel, Strip, Track
from hand_puppet_nodes.shot.state import Showing
from hand_puppet_nodes.shot.takes import Take

_CONTEXT = 1.0  # seconds that a rehearsal plays on each side of the punch


class Stage:
    """Owns the editor's parts, and keeps them in step with the project and with each other."""

    def __init__(self, node: PuppetNode[RecorderSettings], project: Project) -> None:
        self.project = project
        # Publishing collects the jobs, so a result is shown without waiting for the next report.
        self.jobs = JobQueue(lambda collect: node.post(node.publish_states))
        self.selector, self.playhead = Selector(project, node.monotonic), Playhead(node)
        self.recorder = Recorder(project, node.settings, node.publisher(CUES).send)
        self.loader = Loader(project, self.jobs)
        self.casting = Casting(node, project, self.selector, self.jobs)
        self.clip = ClipPreview(project, self.selector, self.jobs)
        self.checks = Checks()
        self.posing, self.capture = Posing(self), Capture(node, self)
        self.grounds = Grounds(node, self)
        node.subscribe(GROUND, self.recorder.hear_ground)
        self.shot, self.keys = self.selector.shot, cast(int | None, None)  # `keys` is a strip's id
        self.evaluator: Evaluator | None = None  # None while the live puppet is the only actor
        self.is_loading = False
        self._is_open = False  # whether the shot was asked for
        self._take: tuple[int, bool] | None = None  # the take that is shown, and whether it loops
        self._to_record = False  # a take starts once the lead's character is back
        self._inputs: object = None

    @property
    def settings(self) -> RecorderSettings:
        return self.recorder.settings

    @property
    def showing(self) -> Showing:
        if self._take:
            return "take"
        if self.clip.shown:
            return "clip"
        return "shot" if self._is_open or self.settings.mode == "pose" else "live"

    @property
    def is_posing(self) -> bool:
        return self.settings.mode == "pose" and self.showing == "shot" and bool(self.selector.lead)

    @property
    def is_performed(self) -> bool:
        """Whether the shot is on the stage, to be performed over."""
        return self.showing == "shot" and self.settings.mode == "perform"

    @property
    def is_waiting(self) -> bool:
        return self.is_loading or self.casting.is_changing

    @property
    def is_free(self) -> bool:
        """Whether the hands control the whole lead, as recording a plain take needs."""
        lead, rig = self.selector.lead, self.casting.rig
        is_cast = bool(lead and rig and lead.rig == rig.id)
        return (
            is_cast
            and self.showing == "live"
            and self.settings.mode == "perform"
            and not self.clip.is_open
        )

    @property
    def is_recording(self) -> bool:
        return self.capture.is_recording or self._to_record

    @property
    def take(self) -> Take | None:
        shown = self._take
        return (
            next((t for t in self.project.work.listed if t.id == shown[0]), None) if shown else None
        )

    @property
    def lead_in(self) -> float:
        """Seconds into the shot at which what is showing starts, before any trimming."""
        if take := self.take or self.clip.take:
            return take.begins
        strips = (strip for actor in self.shot.actors for strip in actor.strips)
        edited = next((strip for strip in strips if strip.id == self.keys), None)
        if self.is_posing and edited:
            return edited.shot_time(0.0)
        return self.shot.start if self.showing == "shot" else 0.0

    def apply(self, settings: RecorderSettings) -> None:
        was = self.settings
        if settings.mode != "perform" and self.is_recording:
            raise PuppetError("a take is being recorded; stop it first")
        self.recorder.configure(settings)
        if settings.mode != was.mode:
            self.posing.settle()
            self.posing.hand_keys.forget()
            self.capture.armed = None
            self._is_open &= settings.mode != "deform"
            if self.showing in ("live", "shot"):
                self.playhead.go(paused=True, speed=1.0)

    def open(self, playing: bool = False) -> None:
        """Puts the shot on the stage. It starts `playing` only if it was not there already."""
        self.recorder.require_rest()
        if self.settings.mode == "deform":
            raise PuppetError("the studio is bending a mesh; go back to performing or posing first")
        was_showing = self.showing
        self._leave()
        self._is_open |= self.settings.mode == "perform"
        if was_showing != "shot":
            self.follow()
            self.playhead.go(self.shot.start if playing else None, not playing)

    def play_take(self, take: Take, at: float, paused: bool, loop: bool) -> None:
        self.capture.require_rest()
        self.close()
        self._take = take.id, loop
        self.follow()
        self.playhead.go(
            max(take.begins + min(at, take.duration), 0.0) if at >= 0 else self.playhead.span[0],
            paused,
            1.0,
        )

    def close(self) -> None:
        """Returns the stage to the live puppet or, while posing, to the shot."""
        self._leave()
        self._is_open = self._to_record = False
        self.playhead.go(paused=True)

    def record(self) -> None:
        """Starts recording: into the shot if that is on the stage, and otherwise a plain take."""
        if self.capture.is_recording:
            raise PuppetError("a take is being recorded already; stop it first")
        if self.is_performed:
            if not self.capture.armed:
                self.capture.arm(self.selector.actor(), BODY)
            self.loader.finish(self.shot)
            self._inputs = None
            self.follow()
            return self.capture.record()
        self.recorder.require_performing()
        self.close()
        self._to_record = True
        return self.follow()

    def stop(self) -> str:
        """Ends a recording into the shot; or else ends any take, and whatever is playing."""
        if self.capture.is_recording_shot:
            kept = self.capture.stop()
        else:
            self.close()
            kept = self.recorder.stop()
        lengths = {take.id: take.kept[1] - take.kept[0] for take in self.project.work.takes}
        return (
            listing(f"Recorded {one.name}: {lengths[one.take.id]:.2f} s" for one in kept)
            or "Stopped"
        )

    def hear_rig(self, rig: Rig) -> None:
        """Takes the solver's new rig.

        If the user chose it, a playing take or a recording layer ends.
        """
        self.posing.settle()
        if self.casting.is_choice(rig):
            self.capture.stop()
            self._take = None
        self.recorder.hear_rig(rig)  # first, so that its take is on the character before
        self.casting.hear_rig(rig)

    def hear_hands(self, frame: HandFrame) -> None:
        if self.playhead.hear(frame.stamp, in_step=self.is_performed):
            self.capture.stop()
        if self.is_posing:
            self.posing.hand_keys.hear(frame)
        self.capture.hear_hands(frame)
        self.recorder.hear_hands(frame, may_begin=self.settings.automatic and self.is_free)

    def rewind(self) -> None:
        self._update_shot()
        self.playhead.at_end, self.playhead.span = "loop", self._span()
        self.playhead.go(self.playhead.span[0])

    def follow(self) -> None:
        """Brings the stage up to date with the project, the selection and what is loaded."""
        if self.clip.follow():
            self._take, self._is_open = None, False
            self.playhead.at_end, self.playhead.span = "loop", self.clip.span
            self.playhead.go(self.clip.span[0], speed=1.0)
        if self._take and (self.playhead.has_ended or not self.take):
            self.close()
        elif self.playhead.has_ended:
            self.playhead.go(self.playhead.span[1], paused=True)
        self._update_shot()
        lead = contents.lead(self.shot, self.selector.selection)
        self.casting.follow(lead.rig if lead else None)
        self.capture.follow(self.evaluator if self.is_performed else None)
        self.grounds.follow()
        if not self.capture.is_recording_shot:
            loops = self._take[1] if self._take else self.settings.loop or not self.is_posing
            self.playhead.at_end = "loop" if loops else "stop"
            self.playhead.set_span(self._span())
        if self._to_record and not (self.casting.is_changing or self.grounds.is_building):
            self._to_record = False
            self.recorder.record()

    def evaluator_of(self, shot: ShotModel, *actors: int) -> Evaluator:
        """An evaluator for only these actors.

        It waits for the disk, but raises if a job is needed.
        """
        loader, own = self.loader, replace(shot, actors=tuple(map(shot.actor, actors)))
        loader.finish(own)
        for name, wanted in wanted_by(own):
            if wanted in loader.problems:
                raise PuppetError(f"{name}: {loader.problems[wanted]}")
            if loader.is_pending(wanted):
                raise PuppetError(f"{name} is still being fitted; try again in a moment")
        self._inputs = None
        return Evaluator(own, loader.assets, self.evaluator)

    def shut(self) -> None:
        """Ends any recording, and stops the jobs and threads."""
        self.posing.settle()
        self.capture.stop()
        self.recorder.stop()
        self.jobs.close()
        self.loader.close()
        self.grounds.close()

    def _leave(self) -> None:
        self.posing.settle()
        self.clip.close()
        self._take = None

    def _update_shot(self) -> None:
        selector, loader, showing = self.selector, self.loader, self.showing
        next_id = self.project.catalogue.next_id
        inputs = (
            selector.dragged,
            selector.selection,
            showing,
            self.is_posing,
            self.take,
            self.clip.shown,
            next_id,
        )
        if is_new := inputs != self._inputs:
            self._inputs, self.shot = inputs, self._staged(selector.dragged)
            loader.keep_only(self.shot, selector.shot)
            loader.assets.sources.update(self.clip.assets)
        if showing == "live" and len(self.shot.actors) < 2:
            self.evaluator, self.is_loading = None, False
        elif is_new or self.is_loading:
            if is_new and self.is_posing and (lead := selector.lead):  # a grab may come at once
                loader.finish(replace(self.shot, actors=(replace(lead, tracks=()),)))
            if loader.load(self.shot) | is_new:
                self.evaluator = Evaluator(self.shot, loader.assets, self.evaluator)
            self.is_loading = any(loader.is_pending(one) for _, one in wanted_by(self.shot))

    def _staged(self, shot: ShotModel) -> ShotModel:
        """The shot as it is shown: with a take or a clip as the lead, or cut down for posing."""
        selection, self.keys = self.selector.selection, None
        lead, actor = contents.lead(shot, selection), contents.selected(shot, selection)
        if not (lead and actor):
            return shot
        if take := self.take:
            strip = take.strip(0, max(take.begins, 0.0))
            strip = replace(strip, first=max(-take.begins, 0.0), last=take.duration)
            return _standing_in(shot, replace(lead, rig=take.rig), strip)
        if shown := self.clip.shown:
            return _standing_in(shot, replace(lead, rig=shown.result.rig), shown.strip)
        if self.is_posing and actor.kind == "character":
            target = self.posing.target(shot, actor)
            self.keys = target.strip.id
            return edits.with_actor(shot, edits.up_to(target.actor, target.track))
        found = edits.keys_of(actor, selection.strip)
        self.keys = found[1].id if found else None
        return shot

    def _span(self) -> tuple[float, float]:
        shot, punch = self.shot, self.capture.punch
        if take := self.take:
            return max(take.place_in_shot, 0.0), take.begins + take.kept[1]
        if self.clip.shown:
            return self.clip.span
        if punch and not self.is_posing:
            return max(punch[0] - _CONTEXT, shot.start), min(punch[1] + _CONTEXT, shot.end)
        return shot.start, shot.end


def _standing_in(shot: ShotModel, lead: Actor, strip: Strip) -> ShotModel:
    track = Track(0, strip.name, (strip,), hold=True)
    return edits.with_actor(shot, replace(lead, tracks=(track,), constraints=()))
