"""The recorder's open clip in the graph: its services, its state and its place on the stage."""

from typing import Any

from hand_puppet_nodes.graph.job_words import exporting
from hand_puppet_nodes.graph.projector import Projector
from hand_puppet_nodes.messages.topics import CLIP
from hand_puppet_nodes.runtime.node import PuppetNode
from hand_puppet_nodes.runtime.state_publisher import StatePublisher
from hand_puppet_nodes.takes.clip_desk import ClipDesk
from hand_puppet_nodes.takes.clip_playback import ClipPlayback
from hand_puppet_nodes.takes.clip_verbs import ExportClip, Open, PlayClip
from hand_puppet_nodes.takes.jobs import Workshop
from hand_puppet_nodes.takes.recorder import Recorder


class ClipServices:
    def __init__(
        self, node: PuppetNode[Any], recorder: Recorder, workshop: Workshop, projector: Projector
    ) -> None:
        self._recorder, self._projector = recorder, projector
        self.desk = desk = ClipDesk(recorder.project, workshop, lambda: node.post(self.follow))
        self._state = StatePublisher(node, CLIP)
        node.command_with("open_clip", Open(), self._open)
        node.command_with("adjust_clip", lambda: desk.choices, desk.adjust)
        node.command_with("play_clip", PlayClip(), desk.play)
        node.command_with("export_clip", ExportClip(), lambda wish: exporting(desk.export(wish)))

    def follow(self) -> None:
        """Puts the newest result on the stage, and says how the clip stands."""
        self.desk.collect()
        if playback := self.desk.playback:
            if playback is not self._projector.playback:
                self._projector.play(playback)
        elif isinstance(self._projector.playback, ClipPlayback):
            self._projector.stop()
        self._state.show(self.desk.state())

    def _open(self, wish: Open) -> str:
        self._recorder.require_rest()
        return self.desk.open(wish)
