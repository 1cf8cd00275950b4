"""Playing a take from the project, a chunk at a time."""

from hand_puppet_nodes.geometry.clock import SECOND
from hand_puppet_nodes.motion.takes import Take
from hand_puppet_nodes.rig.skeleton import Pose
from hand_puppet_nodes.takes.store import Store
from hand_puppet_nodes.takes.tracks import POSES


class Playback:
    def __init__(self, store: Store, take: Take, seconds: float, paused: bool, loop: bool) -> None:
        """From the start of its trimmed part, if `seconds` is negative."""
        self.take, self.paused, self._loop, self._store = take, paused, loop, store
        wanted = min(take.start + round(seconds * SECOND), take.end)
        self._stamp = take.span[0] if seconds < 0 else wanted
        self._chunk: list[Pose] = []
        self.finished = False

    @property
    def rig(self) -> int:
        return self.take.rig

    @property
    def seconds(self) -> float:
        return (self._stamp - self.take.start) / SECOND

    def step(self, dt: float) -> Pose | None:
        """None while that part is still on its way to the disk."""
        first, last = self.take.span
        if not self.paused:
            self._stamp += round(dt * SECOND)
            if self._stamp > last:
                self._stamp, self.finished = (first, False) if self._loop else (last, True)
        if not (self._chunk and self._chunk[0].stamp <= self._stamp <= self._chunk[-1].stamp):
            self._chunk = self._store.read_at(self.take.id, POSES, self._stamp)
        return next((pose for pose in self._chunk if pose.stamp >= self._stamp), None)
