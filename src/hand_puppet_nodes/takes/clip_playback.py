"""Playing the open clip. Its poses stay on the disk, since a long one's would not fit in memory."""

import tempfile
import threading
from dataclasses import dataclass
from typing import IO

import numpy as np

from hand_puppet_nodes.files import MEGABYTE
from hand_puppet_nodes.geometry.compiled import Floats
from hand_puppet_nodes.rig.skeleton import Pose

_JOINT_BYTES = 7 * 4


class Reel:
    """A pose for each frame, in a file with no name, which not even a kill leaves behind."""

    def __init__(self, stream: IO[bytes], frames: int, joints: int) -> None:
        self._file, self._stride = tempfile.TemporaryFile(), joints * _JOINT_BYTES  # noqa: SIM115
        while left := frames * self._stride - self._file.tell():
            if not self._file.write(stream.read(min(left, MEGABYTE))):
                raise EOFError
        self._file.flush()
        self._reading = threading.Lock()

    def __del__(self) -> None:
        if hasattr(self, "_file"):
            self._file.close()

    def at(self, place: float) -> Floats:
        """`place` may lie between two frames."""
        frame, share = divmod(place, 1)
        with self._reading:
            self._file.seek(int(frame) * self._stride)
            rows = self._file.read(2 * self._stride)
        poses = np.frombuffer(rows, np.float32).reshape(len(rows) // self._stride, -1, 7)
        before, after = poses[0], poses[-1].copy()
        after[(before[:, 3:] * after[:, 3:]).sum(axis=1) < 0, 3:] *= -1
        joints: Floats = before + (after - before) * np.float32(share)
        joints[:, 3:] /= np.linalg.norm(joints[:, 3:], axis=1, keepdims=True)
        return joints


@dataclass(frozen=True, eq=False)
class Reels:
    rig: int
    times: Floats
    keyed: Reel
    original: Reel


class ClipPlayback:
    """Always in a loop."""

    def __init__(self, reels: Reels, seconds: float = 0.0, paused: bool = False) -> None:
        self._reels, self.rig, self.paused, self.finished = reels, reels.rig, paused, False
        self._frames = np.arange(len(reels.times), dtype=float)
        self.seek(seconds)

    def seek(self, seconds: float) -> None:
        self.seconds = min(seconds, float(self._reels.times[-1]))

    def step(self, dt: float) -> Pose:
        if not self.paused:
            self.seconds = self.seconds + dt if self.seconds + dt <= self._reels.times[-1] else 0.0
        return Pose(0, self.rig, self._now(self._reels.keyed))

    def original(self) -> Floats:
        return self._now(self._reels.original)

    def _now(self, reel: Reel) -> Floats:
        return reel.at(float(np.interp(self.seconds, self._reels.times, self._frames)))
