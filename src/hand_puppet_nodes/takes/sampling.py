"""What is on the stage, as a pose for each frame of a video."""

import tempfile
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from copy import copy
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import numpy as np

from hand_puppet_nodes.animation.takes import Job, Take
from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.geometry.clock import SECOND
from hand_puppet_nodes.geometry.compiled import Floats
from hand_puppet_nodes.geometry.turns import dots, units
from hand_puppet_nodes.posing.player import Player
from hand_puppet_nodes.rig.skeleton import Pose
from hand_puppet_nodes.takes.clip_playback import ClipPlayback
from hand_puppet_nodes.takes.jobs import Report, Workshop
from hand_puppet_nodes.takes.posing_desk import PosingDesk
from hand_puppet_nodes.takes.project import Project
from hand_puppet_nodes.takes.tracks import POSES

SAMPLES = ".poses"  # little-endian float32: frames, then joints, then the seven numbers of `pose`
LONGEST_VIDEO = 600  # seconds


@dataclass(frozen=True)
class Show:
    name: str
    duration: float
    pose_at: Callable[[float], Floats]  # for another thread to call, with times that rise


def take_show(project: Project, take: Take) -> Show:
    """Between its poses, or a video would judder where its rate is not the hands'."""

    def pairs() -> Iterator[tuple[Pose, Pose]]:
        project.require_saved(take)
        yield from pairwise(project.store.read(take.id, POSES))

    (first, last), coming, present = take.span, pairs(), list[Pose]()

    def pose_at(seconds: float) -> Floats:
        stamp = first + round(seconds * SECOND)
        while not (present and stamp <= present[1].stamp) and (pair := next(coming, None)):
            present[:] = pair
        if not present:
            raise PuppetError(f"{take.name} has no poses")
        before, after = present
        share = (stamp - before.stamp) / max(after.stamp - before.stamp, 1)
        return _between(before.joints, after.joints, min(max(share, 0), 1))

    return Show(take.name, (last - first) / SECOND, pose_at)


def clip_show(playback: ClipPlayback) -> Show:
    own = copy(playback)
    own.seek(np.inf)

    def pose_at(seconds: float) -> Floats:
        own.seek(seconds)
        return own.step(0.0).joints

    return Show("the clip", own.seconds, pose_at)


def timeline_show(desk: PosingDesk) -> Show:
    timeline, body = desk.timeline(), desk.editor().body
    player = Player(timeline, body)
    duration, fps = timeline.length / timeline.fps, timeline.fps
    return Show("the timeline", duration, lambda at: body.pose(player.posture(round(at * fps, 6))))


def _between(before: Floats, after: Floats, share: float) -> Floats:
    after = after.copy()
    after[dots(before[:, 3:], after[:, 3:])[:, 0] < 0, 3:] *= -1
    joints: Floats = before + (after - before) * share
    joints[:, 3:] = units(joints[:, 3:])
    return joints


class Sampler:
    """Only the newest file is kept, and none after it is closed."""

    def __init__(self, workshop: Workshop) -> None:
        self._workshop, self._pool = workshop, ThreadPoolExecutor(1)
        self._folder: tempfile.TemporaryDirectory[str] | None = None
        self._asked = 0

    def sample(self, show: Show, fps: float) -> Job:
        name, duration = show.name, show.duration
        if duration > LONGEST_VIDEO:
            raise PuppetError(f"{name} is over {LONGEST_VIDEO // 60} minutes, too long for a video")
        self._folder = self._folder or tempfile.TemporaryDirectory(prefix="hand_puppet-")
        self._asked += 1
        output = Path(self._folder.name) / f"{self._asked}{SAMPLES}"
        job, tell = self._workshop.listed(f"Sampling {name}", str(output))
        times = np.arange(max(round(duration * fps), 1)) / fps
        self._pool.submit(self._write, self._asked, times, show, output, tell)
        return job

    def close(self) -> None:
        self._asked += 1
        self._pool.shutdown(cancel_futures=True)
        if self._folder:
            self._folder.cleanup()

    def _write(
        self,
        number: int,
        times: Floats,
        show: Show,
        output: Path,
        tell: Callable[[Report], None],
    ) -> None:
        try:
            for older in output.parent.iterdir():
                older.unlink()
            with output.open("wb") as file:
                for frame, seconds in enumerate(times.tolist()):
                    if number != self._asked:
                        raise PuppetError("another video was asked for meanwhile")
                    file.write(show.pose_at(seconds).astype("<f4").tobytes())
                    tell(Report(frame / len(times)))
            tell(Report(1.0, done=True))
        except (PuppetError, OSError) as error:
            tell(Report(0.0, problem=str(error)))
