"""Child processes that are started again when they end, and end with their parent. POSIX only."""

import ctypes
import os
import signal
import subprocess
import sys
import time
import traceback
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.runtime.environment import mark_respawned, outside_environment

_REFUSED = 78  # the status of a node that said why it cannot start; EX_CONFIG in sysexits.h
_PAUSES = (0.0, 0.5, 1.0, 2.0, 4.0, 8.0, 15.0, 30.0)  # seconds before each restart in a row
_STEADY_SECONDS = 10.0  # running this long resets the pause
_STOP_SECONDS = 5.0
_PR_SET_PDEATHSIG = 1


@dataclass(frozen=True)
class Program:
    name: str  # as the user is told of it
    command: list[str]
    run: Callable[[], None] | None = None  # done in a fork, for which `command` is only a title


class StartError(PuppetError):
    """A node cannot start."""


class Supervisor:
    """Keeps programs running.

    Call `watch` often, and only from the main thread, since children end with their parent thread.
    """

    def __init__(self, programs: Sequence[Program]) -> None:
        self._children = [_Child(program) for program in programs]

    def watch(self) -> None:
        """Starts whatever is due. Exits if a node refuses its first start, having printed why."""
        for child in self._children:
            child.watch()

    def close(self) -> None:
        running = [child.process for child in self._children if child.process]
        for process in running:
            _end_group(process, at_once=False)
        deadline = time.monotonic() + _STOP_SECONDS
        for process in running:
            while process.poll() is None:
                if time.monotonic() > deadline:
                    _end_group(process)
                time.sleep(0.01)
            _end_group(process)


class _Child:
    def __init__(self, program: Program) -> None:
        self.process: _Fork | subprocess.Popen[bytes] | None = None
        self._program, self._due, self._restarts = program, time.monotonic(), 0

    def watch(self) -> None:
        if self.process and (status := self.process.poll()) is not None:
            _end_group(self.process)  # what it left behind may hold its device
            self.process = None
            if status == _REFUSED and self._program.run and not self._restarts:
                sys.exit(1)
            self._ended(
                f"was killed by signal {-status}" if status < 0 else f"ended with status {status}"
            )
        if self.process is None and time.monotonic() >= self._due:
            self._start()

    def _start(self) -> None:
        if self._program.run:
            self.process = _Fork(self._program.run, self._program.command, self._restarts > 0)
            return
        try:
            self.process = subprocess.Popen(
                self._program.command,
                env=outside_environment(again=self._restarts > 0),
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


class _Fork:
    """A copy of this process, which is spared the seconds that importing the libraries takes."""

    def __init__(self, run: Callable[[], None], title: list[str], again: bool) -> None:
        self._status: int | None = None
        sys.stdout.flush()
        self.pid = _fork(run, title, again)

    def poll(self) -> int | None:
        if sys.platform != "win32" and self._status is None:
            ended, status = os.waitpid(self.pid, os.WNOHANG)
            self._status = os.waitstatus_to_exitcode(status) if ended else None
        return self._status


def _fork(run: Callable[[], None], title: list[str], again: bool) -> int:
    if sys.platform == "win32":
        raise NotImplementedError
    if pid := os.fork():
        return pid
    status = 1
    try:
        os.setsid()
        if end_with_parent := _ending_with_parent():
            end_with_parent()
        _retitle(title)
        mark_respawned(again)
        run()
        status = 0
    except PuppetError as error:
        print(f"handpuppet: {error}", file=sys.stderr)
        status = _REFUSED if isinstance(error, StartError) else 1
    except BaseException:
        traceback.print_exc()
    finally:
        with suppress(OSError):
            sys.stdout.flush()
        os._exit(status)  # the frames below are the launcher's, and must not unwind here


def _retitle(words: list[str]) -> None:
    """Sets the command that `ps` shows, cut to the length of the launcher's own."""
    with suppress(OSError):  # only Linux has these files
        Path("/proc/self/comm").write_text(words[0])
        fields = Path("/proc/self/stat").read_text().rpartition(")")[2].split()
        start, end = map(int, fields[45:47])  # arg_start and arg_end in proc(5)
        title = "\0".join(words).encode()[: end - start - 1]
        ctypes.memmove(start, title.ljust(end - start, b"\0"), end - start)


def _ending_with_parent() -> Callable[[], object] | None:
    """A function that makes its process end with its parent, or None except on Linux.

    Where there are threads, call this before a fork, since the lookup takes a lock.
    """
    if sys.platform != "linux":
        return None
    return partial(ctypes.CDLL(None).prctl, _PR_SET_PDEATHSIG, int(signal.SIGTERM))


def _end_group(process: _Fork | subprocess.Popen[bytes], at_once: bool = True) -> None:
    if sys.platform == "win32":
        raise NotImplementedError
    number = signal.SIGKILL if at_once else signal.SIGTERM
    try:
        os.killpg(process.pid, number)
    except ProcessLookupError:
        if process.poll() is None:  # it has yet to make its group
            os.kill(process.pid, number)
