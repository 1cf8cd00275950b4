"""What the character shows in place of the performer: a take, a clip, the keys or layers."""

from typing import Any

from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.geometry.clock import SECOND
from hand_puppet_nodes.graph.character_switch import CharacterSwitch
from hand_puppet_nodes.graph.clip_services import ClipServices
from hand_puppet_nodes.graph.layer_services import LayerServices
from hand_puppet_nodes.graph.projector import Projector
from hand_puppet_nodes.graph.timeline_services import TimelineServices
from hand_puppet_nodes.motion.layers.stack import Layer
from hand_puppet_nodes.motion.takes import Take, Transport
from hand_puppet_nodes.performance.hands.frame import HandFrame
from hand_puppet_nodes.rig.rig import Rig
from hand_puppet_nodes.runtime.node import PuppetNode
from hand_puppet_nodes.takes.jobs import Workshop
from hand_puppet_nodes.takes.playback import Playback
from hand_puppet_nodes.takes.posing_desk import PosingDesk
from hand_puppet_nodes.takes.project import Project
from hand_puppet_nodes.takes.recorder import Recorder
from hand_puppet_nodes.takes.verbs import Play


class Screening:
    def __init__(
        self, node: PuppetNode[Any], project: Project, recorder: Recorder, workshop: Workshop
    ) -> None:
        self._project, self._recorder, self._workshop = project, recorder, workshop
        self.projector, self.keys = Projector(node), PosingDesk(project, recorder.settings)
        self.clip = ClipServices(node, recorder, workshop, self.projector)
        self.layers = LayerServices(node, recorder, workshop, self.clip.desk, self.clear)
        self._posing = TimelineServices(node, self.keys)
        self.characters = CharacterSwitch(node, recorder)
        self._to_record = False  # as soon as the user's character is back

    @property
    def in_use(self) -> bool:
        return self._is_projecting or self.layers.desk.is_open or self.characters.borrowed

    @property
    def recording(self) -> bool:
        return bool(self._recorder.attempt or self.layers.desk.recording or self._to_record)

    @property
    def begins(self) -> float:
        """Seconds into the shot at which what has the stage starts, before any trimming."""
        if isinstance(playback := self.projector.playback, Playback):
            return playback.take.begins
        if source := self.clip.desk.source:
            return source.take.begins if source.take else 0.0
        if self.keys.on_stage and self._project.timeline:
            return self._project.timeline.begins
        return self._project.stack.begins if self.layers.desk.is_open else 0.0

    def transport(self, problem: str) -> Transport:
        attempt, playback = self._recorder.attempt, self.projector.playback
        rest = (self._recorder.settings.count_in, self._recorder.settings.automatic, problem)
        if attempt and attempt.take:
            seconds = (attempt.end - attempt.take.start) / SECOND
            return Transport("recording", attempt.id, seconds, *rest)
        if attempt:
            left = max((attempt.start or 0) - self._recorder.latest, 0) / SECOND
            return Transport("counting", attempt.id, left, *rest)
        if self._to_record:
            return Transport("counting", None, self._recorder.settings.count_in, *rest)
        if playback and not isinstance(playback, PosingDesk):
            number = playback.take.id if isinstance(playback, Playback) else None
            seconds = playback.seconds
            return Transport("paused" if playback.paused else "playing", number, seconds, *rest)
        idle = Transport("idle", None, 0.0, *rest)
        return self.layers.transport(idle) if self.layers.desk.is_open else idle

    def hear_rig(self, rig: Rig) -> None:
        """Clips and keys are always on the user's own character."""
        sent_for, playback = self.characters.hear_rig(rig), self.projector.playback
        if not self.characters.borrowed:
            self.clip.desk.hear_rig(rig)
            self.keys.hear_rig(rig)
        self.layers.desk.hear_rig(rig, sent_for)
        if not sent_for and isinstance(playback, Playback) and playback.rig != rig.id:
            self.projector.stop()

    def hear_hands(self, frame: HandFrame) -> None:
        self.projector.keep_time(frame.stamp)
        self._posing.hear_hands(frame)
        self.layers.desk.hear_stamp(frame.stamp)

    def record(self) -> str:
        """A layer while they have the stage, and otherwise a take."""
        if self.layers.desk.is_open:
            self.layers.record()
        else:
            if self.characters.borrowed and self._recorder.settings.mode == "perform":
                self._to_record = True
            else:
                self._recorder.record()
            self.clear()
        return f"Recording in {self._recorder.settings.count_in:g} s"

    def cut(self) -> str:
        """Ends a layer that is being recorded; or else a take, and whatever plays."""
        made: Layer | Take | None
        self._to_record = False
        if self.layers.desk.recording:
            made = self.layers.desk.stop()
        else:
            self.clear()
            made = self._recorder.stop()
        return f"Recorded {made.name}: {made.duration:.2f} s" if made else "Stopped"

    def play(self, wish: Play) -> str:
        self._recorder.require_rest()
        self.layers.desk.require_rest()
        take, store = self._project.find(wish.take), self._project.store
        if self.clip.desk.is_open or self.layers.desk.is_open:
            self.clear()
        self._to_record = False
        self.characters.show(take.rig)
        self.projector.play(Playback(store, take, wish.at, wish.paused, wish.loop))
        return f"Playing {take.name}"

    def clear(self) -> None:
        self.clip.desk.close()
        self.layers.desk.close()
        if not self.keys.wanted:
            self.projector.stop()
        self.give_stage(now=True)

    def give_stage(self, now: bool = False) -> None:
        """To the keys while posing, unless a take or a clip has borrowed it."""
        keys, shown = self.keys, self.projector.playback
        if keys.wanted and (now or shown is None) and not self.clip.desk.is_open:
            self.projector.play(keys)
        elif shown is keys and not keys.wanted:
            self.projector.stop()
        if keys.on_stage and self.projector.playback is not keys:
            keys.settle()
        keys.on_stage = self.projector.playback is keys
        self._posing.follow()

    def follow(self) -> None:
        """The take that is playing may have been trimmed or deleted meanwhile."""
        self.clip.follow()
        self.give_stage()
        taken = self._is_projecting or self._recorder.settings.mode != "perform"
        if taken and self.layers.desk.is_open:
            self.layers.desk.close()
        self.layers.follow()
        if isinstance(playback := self.projector.playback, Playback):
            if take := next((t for t in self._project.takes if t.id == playback.take.id), None):
                playback.take = take
            else:
                self.projector.stop()
        try:
            self._choose_character()
        except PuppetError as error:
            self._workshop.fail("Changing the character", str(error))
            self.clear()

    def stop(self) -> None:
        self.keys.settle()
        self.clip.desk.stop()
        self.layers.desk.stop()
        self.layers.desk.shelf.close()

    def _choose_character(self) -> None:
        if isinstance(playback := self.projector.playback, Playback):
            self.characters.show(playback.rig)
        elif not self.layers.desk.is_open:
            self.characters.show(None)
        elif not self.layers.copying:
            self.characters.show(self._project.stack.rig)
        if self._to_record and not self.characters.borrowed:
            self._to_record = False
            self.record()

    @property
    def _is_projecting(self) -> bool:
        return self.projector.playback is not None or self.clip.desk.is_open
