"""What is on the stage, as a pose for each frame of a video."""

import tempfile
from collections.abc import Callable, Iterable
from contextlib import suppress
from copy import copy
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.geometry.clock import SECOND
from hand_puppet_nodes.geometry.compiled import Floats
from hand_puppet_nodes.jobs.job import Job
from hand_puppet_nodes.motion.clip import Progress
from hand_puppet_nodes.motion.layers.mix import Mix, resampled
from hand_puppet_nodes.motion.layers.stack import FPS
from hand_puppet_nodes.motion.takes import Take
from hand_puppet_nodes.posing.player import Player
from hand_puppet_nodes.takes.clip_playback import ClipPlayback
from hand_puppet_nodes.takes.jobs import Workshop
from hand_puppet_nodes.takes.posing_desk import PosingDesk
from hand_puppet_nodes.takes.project import Project
from hand_puppet_nodes.takes.tracks import POSES

SAMPLES = ".poses"  # little-endian float32: frames, then joints, then the seven numbers of `pose`
LONGEST_VIDEO = 600  # seconds


@dataclass(frozen=True)
class Show:
    name: str
    duration: float
    poses: Callable[[list[float]], Iterable[Floats]]  # at rising times; for another thread to call


def take_show(project: Project, take: Take) -> Show:
    """Between its poses, or a video would judder where its rate is not the hands'."""
    first, last = take.span

    def poses(times: list[float]) -> Iterable[Floats]:
        project.require_saved(take)
        stamps = (first + round(seconds * SECOND) for seconds in times)
        return resampled(project.store.read(take.id, POSES), stamps)

    return Show(take.name, (last - first) / SECOND, poses)


def clip_show(playback: ClipPlayback) -> Show:
    own = copy(playback)
    own.seek(np.inf)

    def poses(times: list[float]) -> Iterable[Floats]:
        for seconds in times:
            own.seek(seconds)
            yield own.step(0.0).joints

    return Show("the clip", own.seconds, poses)


def timeline_show(desk: PosingDesk) -> Show:
    timeline, body = desk.timeline(), desk.editor().body

    def poses(times: list[float]) -> Iterable[Floats]:
        player = Player(timeline, body)
        return (body.pose(player.posture(round(at * timeline.fps, 6))) for at in times)

    return Show("the timeline", timeline.length / timeline.fps, poses)


def layers_show(mix: Mix) -> Show:
    return Show("the layers", mix.last / FPS, lambda times: (mix.at(round(t * FPS)) for t in times))


class Sampler:
    """Only the newest file is kept, and none after it is closed."""

    def __init__(self, workshop: Workshop) -> None:
        self._workshop = workshop
        self._folder: tempfile.TemporaryDirectory[str] | None = None
        self._asked = 0

    def sample(self, show: Show, fps: float) -> Job:
        name, duration = show.name, show.duration
        if duration > LONGEST_VIDEO:
            raise PuppetError(f"{name} is over {LONGEST_VIDEO // 60} minutes, too long for a video")
        self._folder = self._folder or tempfile.TemporaryDirectory(prefix="hand_puppet-")
        self._asked += 1
        output = Path(self._folder.name) / f"{self._asked}{SAMPLES}"
        times = np.arange(max(round(duration * fps), 1)) / fps
        arguments = self._asked, times, show, output
        return self._workshop.start(
            f"Sampling {name}", self._write, *arguments, output=output, lane="video"
        )

    def close(self) -> None:
        if self._folder:
            self._folder.cleanup()

    def _write(
        self, number: int, times: Floats, show: Show, output: Path, progress: Progress
    ) -> None:
        for older in output.parent.iterdir():
            with suppress(PermissionError):  # on Windows, while the studio sends it
                older.unlink()
        with output.open("wb") as file:
            for frame, joints in enumerate(show.poses(times.tolist())):
                if number != self._asked:
                    raise PuppetError("another video was asked for meanwhile")
                file.write(joints.astype("<f4").tobytes())
                progress(frame / len(times))
