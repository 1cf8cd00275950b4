"""Playing a take, a clip or the keys on the character, through `timeline/pose`."""

from typing import Any

import numpy as np

from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.geometry.clock import SECOND
from hand_puppet_nodes.messages.topics import ORIGINAL_POSE, TIMELINE_POSE
from hand_puppet_nodes.rig.skeleton import Pose
from hand_puppet_nodes.runtime.node import PuppetNode
from hand_puppet_nodes.runtime.timer import Timer
from hand_puppet_nodes.takes.clip_playback import ClipPlayback
from hand_puppet_nodes.takes.playback import Playback
from hand_puppet_nodes.takes.posing_desk import PosingDesk

_RATE = 60
_LONGEST_STEP = 0.1  # seconds, so that a stall skips none of it


class Projector:
    def __init__(self, node: PuppetNode[Any]) -> None:
        self._node, self._poses = node, node.publisher(TIMELINE_POSE)
        self._originals = node.publisher(ORIGINAL_POSE)
        self._stepping = Timer(node, 1 / _RATE, self._step)
        self._heard = (0, 0.0)
        self.playback: Playback | ClipPlayback | PosingDesk | None = None

    def keep_time(self, stamp: int) -> None:
        """Its poses are stamped on the clock of the hands, whichever that is."""
        self._heard = (stamp, self._node.monotonic())

    def play(self, playback: Playback | ClipPlayback | PosingDesk) -> None:
        self._stepping.switch(True)
        self.playback, self._stepped = playback, self._node.monotonic()

    def stop(self) -> None:
        if self.playback:
            self._stepping.switch(False)
            self._poses.send(Pose(self._stamp(), self.playback.rig, np.empty((0, 7), np.float32)))
            self.playback = None

    def _step(self) -> None:
        if (playback := self.playback) is None:
            return
        before, self._stepped = self._stepped, self._node.monotonic()
        try:
            if pose := playback.step(min(self._stepped - before, _LONGEST_STEP)):
                stamp = self._stamp()
                if isinstance(playback, ClipPlayback):  # first, to be there when its pose is
                    self._originals.send(Pose(stamp, pose.rig, playback.original()))
                self._poses.send(Pose(stamp, pose.rig, pose.joints))
        except PuppetError as error:
            self._node.complain(str(error))
            playback.finished = True
        if playback.finished:
            self.stop()

    def _stamp(self) -> int:
        stamp, when = self._heard
        return (
            stamp + round((self._node.monotonic() - when) * SECOND) if stamp else self._node.now()
        )
