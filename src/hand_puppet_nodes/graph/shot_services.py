"""The recorder's services for a whole shot: its audio, seams, and the poses for a video."""

from functools import partial
from typing import Any

from msgspec.structs import replace

from hand_puppet_nodes.commands import command
from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.graph.job_words import started
from hand_puppet_nodes.graph.screening import Screening
from hand_puppet_nodes.messages.topics import AUDIO
from hand_puppet_nodes.runtime.node import PuppetNode
from hand_puppet_nodes.runtime.state_publisher import StatePublisher
from hand_puppet_nodes.takes.clip_playback import ClipPlayback
from hand_puppet_nodes.takes.jobs import Workshop
from hand_puppet_nodes.takes.playback import Playback
from hand_puppet_nodes.takes.posing_desk import PosingDesk
from hand_puppet_nodes.takes.project import Project
from hand_puppet_nodes.takes.sampling import (
    Sampler,
    clip_show,
    layers_show,
    take_show,
    timeline_show,
)
from hand_puppet_nodes.takes.soundtrack import Soundtrack
from hand_puppet_nodes.takes.verbs import Cycle, Join, Mixing, OpenAudio, Sample

_REPORT_RATE = 20


class ShotServices:
    def __init__(
        self, node: PuppetNode[Any], project: Project, workshop: Workshop, screening: Screening
    ) -> None:
        self._project, self._screening, self._sampler = project, screening, Sampler(workshop)
        self._workshop = workshop
        self._sound = Soundtrack(
            project, workshop, lambda text: node.post(partial(node.complain, text)), node.post
        )
        self._audio = StatePublisher(node, AUDIO)
        node.every(1 / _REPORT_RATE, self._report)
        node.offer(self)

    def stop(self) -> None:
        self._sampler.close()
        self._sound.close()

    @command("join")
    def _join(self, arguments: Join) -> str:
        """Starts a job that [joins](shots.md#joining-takes) `takes`, or else the newest two, as a
        new take."""
        return started(self._workshop.join(arguments))

    @command("cycle")
    def _cycle(self, arguments: Cycle) -> str:
        """Starts a job that closes it into a [cycle](shots.md#cycles), as a new take."""
        return started(self._workshop.cycle(arguments))

    @command("open_audio")
    def _open_audio(self, arguments: OpenAudio) -> str:
        """Starts a job that copies a file into the project as its [audio](shots.md#audio)."""
        return started(self._sound.open(arguments))

    @command("adjust_audio", present=lambda self: self._sound.mixing)
    def _adjust_audio(self, arguments: Mixing) -> str:
        """Changes those that are given."""
        return self._sound.adjust(arguments)

    @command("remove_audio")
    def _remove_audio(self) -> str:
        """Takes it out of the project."""
        return self._sound.remove()

    @command("sample")
    def _sample(self, arguments: Sample) -> str:
        """For the studio's videos: starts a job that writes the poses of what is on the stage to a
        temporary file."""
        match self._screening.projector.playback:
            case Playback() as playback:
                show = take_show(self._project, playback.take)
            case ClipPlayback() as playback:
                show = clip_show(playback)
            case PosingDesk() as desk:
                show = timeline_show(desk)
            case _ if (mix := self._screening.layers.desk.mix) and mix.last:
                show = layers_show(mix)
            case _:
                raise PuppetError("play a take, a clip or the layers, or pose the timeline, first")
        return started(self._sampler.sample(show, arguments.fps))

    def _report(self) -> None:
        self._audio.show(replace(self._sound.audio, lead=self._screening.begins))
