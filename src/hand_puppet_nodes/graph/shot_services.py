"""The recorder's services for a whole shot: its audio, seams, and the poses for a video."""

from collections.abc import Callable
from functools import partial
from typing import Any

from hand_puppet_nodes.animation.audio import Audio
from hand_puppet_nodes.animation.takes import Job
from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.graph.node import PuppetNode
from hand_puppet_nodes.graph.screening import Screening
from hand_puppet_nodes.messages.topics import AUDIO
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
            project, workshop, lambda text: node.post(partial(node.complain, text))
        )
        self._outlet = node.outlet(AUDIO)
        self._reported: Audio | None = None
        node.every(1 / _REPORT_RATE, self._report)
        node.verb_with("open_audio", OpenAudio(), _started(sound.open))
        node.verb_with("adjust_audio", lambda: sound.mixing, sound.adjust)
        node.verb("remove_audio", sound.remove)
        node.verb_with("join", Join(), _started(workshop.join))
        node.verb_with("cycle", Cycle(), _started(workshop.cycle))
        node.verb_with("sample", Sample(), _started(self._sample))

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
        if (audio := self._sound.audio) is not self._reported:
            self._outlet.send(audio)
            self._reported = audio


def _started(start: Callable[[Any], Job]) -> Callable[[Any], str]:
    def answer(wish: Any) -> str:
        job = start(wish)
        return f"{job.title} as job {job.id}"

    return answer
