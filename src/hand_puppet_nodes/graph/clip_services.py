"""The recorder's open clip in the graph: its services, its state and its place on the stage."""

from typing import Any

from hand_puppet_nodes.commands import command
from hand_puppet_nodes.graph.job_words import exporting
from hand_puppet_nodes.graph.projector import Projector
from hand_puppet_nodes.messages.topics import CLIP
from hand_puppet_nodes.runtime.node import PuppetNode
from hand_puppet_nodes.runtime.state_publisher import StatePublisher
from hand_puppet_nodes.takes.clip_desk import ClipDesk
from hand_puppet_nodes.takes.clip_playback import ClipPlayback
from hand_puppet_nodes.takes.clip_verbs import Choices, ExportClip, Open, PlayClip
from hand_puppet_nodes.takes.jobs import Workshop
from hand_puppet_nodes.takes.recorder import Recorder


class ClipServices:
    def __init__(
        self, node: PuppetNode[Any], recorder: Recorder, workshop: Workshop, projector: Projector
    ) -> None:
        self._recorder, self._projector = recorder, projector
        self.desk = ClipDesk(recorder.project, workshop, self.follow)
        self._state = StatePublisher(node, CLIP)
        node.offer(self)

    def follow(self) -> None:
        """Puts the newest result on the stage, and says how the clip stands."""
        self.desk.collect()
        if playback := self.desk.playback:
            if playback is not self._projector.playback:
                self._projector.play(playback)
        elif isinstance(self._projector.playback, ClipPlayback):
            self._projector.stop()
        self._state.show(self.desk.state())

    @command("open_clip")
    def _open(self, arguments: Open) -> str:
        """Plays a file or a take in a loop on the character, reduced to keys by any [clip
        settings](#clip-settings). `record` and `play` close it."""
        self._recorder.require_rest()
        return self.desk.open(arguments)

    @command("adjust_clip", present=lambda self: self.desk.choices)
    def _adjust(self, arguments: Choices) -> str:
        """Changes those that are given. The newest call wins."""
        return self.desk.adjust(arguments)

    @command("play_clip")
    def _play(self, arguments: PlayClip) -> str:
        """From `at` seconds, or else from where it is."""
        return self.desk.play(arguments)

    @command("export_clip")
    def _export(self, arguments: ExportClip) -> str:
        """Starts a job. `path` is a `.glb`, `.gltf`, `.bvh` or `.fbx` for the keys, a `.png` for
        the picture or a `.yaml` for the contacts. With none, the `kind` (`keys`, `picture` or
        `contacts`) goes beside the project."""
        return exporting(self.desk.export(arguments))
