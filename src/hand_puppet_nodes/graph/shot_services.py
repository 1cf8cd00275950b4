"""The recorder's services for a whole shot: its audio, seams, and the poses for a video."""

from functools import partial
from typing import Any

from msgspec.structs import replace

from hand_puppet_nodes.animation.takes import Job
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
from hand_puppet_nodes.takes.verbs import Cycle, Join, OpenAudio, Sample

_REPORT_RATE = 20


class ShotServices:
    def __init__(
        self, node: PuppetNode[Any], project: Project, workshop: Workshop, screening: Screening
    ) -> None:
        self._project, self._screening, self._sampler = project, screening, Sampler(workshop)
        self._sound = sound = Soundtrack(
            project, workshop, lambda text: node.post(partial(node.complain, text)), node.post
        )
        self._audio = StatePublisher(node, AUDIO)
        node.every(1 / _REPORT_RATE, self._report)
        node.command_with("open_audio", OpenAudio(), lambda wish: started(sound.open(wish)))
        node.command_with("adjust_audio", lambda: sound.mixing, sound.adjust)
        node.command("remove_audio", sound.remove)
        node.command_with("join", Join(), lambda wish: started(workshop.join(wish)))
        node.command_with("cycle", Cycle(), lambda wish: started(workshop.cycle(wish)))
        node.command_with("sample", Sample(), lambda wish: started(self._sample(wish)))

    def stop(self) -> None:
        self._sampler.close()
        self._sound.close()

    def _sample(self, wish: Sample) -> Job:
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
        return self._sampler.sample(show, wish.fps)

    def _report(self) -> None:
        self._audio.show(replace(self._sound.audio, lead=self._screening.begins))
