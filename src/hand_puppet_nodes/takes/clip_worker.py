"""The process that holds the open clip, as the recorder sees it."""

import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import IO, cast

import msgspec
import numpy as np

from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.takes.clip_orders import GIVE_UP, Order, Reply, Shown
from hand_puppet_nodes.takes.clip_playback import Reel, Reels

_COMMAND = (sys.executable, "-P", "-m", "hand_puppet_nodes.pipeline.clip_worker")


class ClipWorker:
    """It starts when it is first asked. One thread uses it, and any may `interrupt` it."""

    def __init__(self) -> None:
        self._process: subprocess.Popen[bytes] | None = None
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
        if process := self._process:
            process.kill()

    def end(self) -> None:
        process, self._process, self.reels = self._process, None, None
        if process:
            with suppress(BrokenPipeError), process:
                process.kill()

    def _exchange(self, order: Order, go_on: Callable[[float], bool]) -> Reply:
        if self._process is None or self._process.poll() is not None:
            self.end()
            pipe = subprocess.PIPE
            self._process = subprocess.Popen(
                _COMMAND, stdin=pipe, stdout=pipe, start_new_session=True
            )
        orders, replies = (
            cast(IO[bytes], end) for end in (self._process.stdin, self._process.stdout)
        )
        reply, words = Reply(0.0), msgspec.json.encode(order) + b"\n"
        while not reply.done:
            orders.write(words if go_on(reply.share) else words + GIVE_UP)
            orders.flush()
            reply, words = msgspec.json.decode(replies.readline(), type=Reply), b""
        if reply.shown:
            self._receive(replies, reply.shown, len(order.wish.rig.joints))
        return reply

    def _receive(self, replies: IO[bytes], shown: Shown, joints: int) -> None:
        times = np.frombuffer(replies.read(8 * shown.frames), float)
        keyed = Reel(replies, shown.frames, joints)
        kept = None if shown.with_original else self.reels
        original = kept.original if kept else Reel(replies, shown.frames, joints)
        self.reels = Reels(shown.result.rig, times, keyed, original)
