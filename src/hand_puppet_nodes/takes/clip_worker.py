"""The process that holds the open clip, as the recorder sees it."""

from collections.abc import Callable
from typing import IO

import numpy as np

from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.takes.clip_orders import GIVE_UP, Order, Reply, Shown
from hand_puppet_nodes.takes.clip_playback import Reel, Reels
from hand_puppet_nodes.takes.worker_process import WorkerProcess, line_of


class ClipWorker:
    """It starts when it is first asked. One thread uses it, and any may `interrupt` it."""

    def __init__(self) -> None:
        self._process = WorkerProcess("pipeline.clip_worker")
        self.reels: Reels | None = None  # of the last order that was shown

    def ask(self, order: Order, go_on: Callable[[float], bool]) -> Reply:
        """`go_on` is told the share that is done, and says whether the rest is still wanted."""
        try:
            return self._exchange(order, go_on)
        except (OSError, EOFError, ValueError) as error:
            self.end()
            if isinstance(error, OSError) and not isinstance(error, BrokenPipeError):
                raise PuppetError(f"the clip cannot be held: {error.strerror}") from error
            raise PuppetError("the clip's worker ended early; try again") from error

    def interrupt(self) -> None:
        self._process.interrupt()

    def end(self) -> None:
        self.reels = None
        self._process.end()

    def _exchange(self, order: Order, go_on: Callable[[float], bool]) -> Reply:
        if not (process := self._process).running:
            self.end()
            process.start()
        reply, words = Reply(0.0), line_of(order)
        while not reply.done:
            process.write(words if go_on(reply.share) else words + GIVE_UP)
            reply, words = process.read(Reply), b""
        if reply.shown:
            self._receive(process.replies, reply.shown, len(order.wish.rig.joints))
        return reply

    def _receive(self, replies: IO[bytes], shown: Shown, joints: int) -> None:
        times = np.frombuffer(replies.read(8 * shown.frames), float)
        keyed = Reel(replies, shown.frames, joints)
        kept = None if shown.with_original else self.reels
        original = kept.original if kept else Reel(replies, shown.frames, joints)
        self.reels = Reels(shown.result.rig, times, keyed, original)
