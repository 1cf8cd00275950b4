"""Child processes that are started again when they end, and that end with their parent."""

import ctypes
import os
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.graph.environment import child_environment

REFUSED = 78  # the status of a node that said why it cannot start; EX_CONFIG in sysexits.h

_PAUSES = (0.0, 0.5, 1.0, 2.0, 4.0, 8.0, 15.0, 30.0)  # seconds before each restart in a row
_STEADY_SECONDS = 10.0  # a life this long ends the row
_STOP_SECONDS = 5.0
_PR_SET_PDEATHSIG = 1


@dataclass(frozen=True)
class Program:
    name: str  # as the user is told of it
    command: list[str]


class RefusalError(PuppetError):
    """A node cannot start."""


class Supervisor:
    """Call `watch` often, and always from the main thread: children end with their thread."""

    def __init__(self, programs: Sequence[Program]) -> None:
        self._children = [_Child(program) for program in programs]

    def watch(self) -> None:
        """Starts whatever is due. Exits if a node refuses its first start; it has said why."""
        for child in self._children:
            child.watch()

    def close(self) -> None:
        running = [child.process for child in self._children if child.process]
        for process in running:
            _signal_group(process, signal.SIGTERM)
        deadline = time.monotonic() + _STOP_SECONDS
        for process in running:
            with suppress(subprocess.TimeoutExpired):
                process.wait(deadline - time.monotonic())
            _signal_group(process, signal.SIGKILL)
            process.wait()


class _Child:
    def __init__(self, program: Program) -> None:
        self.process: subprocess.Popen[bytes] | None = None
        self._program, self._due, self._restarts = program, time.monotonic(), 0

    def watch(self) -> None:
        if self.process and (status := self.process.poll()) is not None:
            _signal_group(self.process, signal.SIGKILL)  # what it left behind may hold its device
            self.process = None
            if status == REFUSED and not self._restarts:
                sys.exit(1)
            self._ended(
                f"was killed by signal {-status}" if status < 0 else f"ended with status {status}"
            )
        if self.process is None and time.monotonic() >= self._due:
            self._start()

    def _start(self) -> None:
        try:
            self.process = subprocess.Popen(
                self._program.command,
                env=child_environment(again=self._restarts > 0),
                stdin=subprocess.DEVNULL,
                start_new_session=True,  # Ctrl-C comes to the launcher alone
                preexec_fn=_ending_with_parent(),
            )
        except OSError as error:
            fault = f"cannot run {self._program.command[0]} ({error.strerror})"
            if not self._restarts:
                raise PuppetError(f"{self._program.name} {fault}; check its #! line") from error
            self._ended(fault)

    def _ended(self, how: str) -> None:
        now = time.monotonic()
        self._restarts = 1 if now - self._due > _STEADY_SECONDS else self._restarts + 1
        pause = _PAUSES[min(self._restarts, len(_PAUSES)) - 1]
        self._due = now + pause
        when = f" in {pause:g} s" if pause else ""
        print(f"handpuppet: {self._program.name} {how}; starting it again{when}", file=sys.stderr)


def _ending_with_parent() -> Callable[[], object] | None:
    """Looked up before the fork, after which another thread's lock may be held for ever."""
    if sys.platform != "linux":
        return None
    return partial(ctypes.CDLL(None).prctl, _PR_SET_PDEATHSIG, int(signal.SIGTERM))


def _signal_group(process: subprocess.Popen[bytes], number: int) -> None:
    with suppress(ProcessLookupError):
        os.killpg(process.pid, number)
