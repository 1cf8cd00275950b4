"""A process that calls functions for its parent. Both ends of their pipe of pickles are here."""

import os
import pickle
import secrets
import shutil
import subprocess
import sys
import tempfile
import threading
import traceback
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from pkgutil import resolve_name
from queue import SimpleQueue
from typing import IO, Any, cast

from hand_puppet_nodes.errors import PuppetError, plainly
from hand_puppet_nodes.jobs.job import JobProgress
from hand_puppet_nodes.processes import give_way, start_python, take_input, writing_to_pipe

_DEAD = "its worker ended early, perhaps short of memory"
_GIVE_UP = None  # sent during a call whose result is not wanted any more


class UnwantedError(Exception):
    """Raised by `progress` to end a job that has been cancelled."""


def scratch_folder(token: str) -> Path:
    return Path(tempfile.gettempdir()) / f"hand_puppet_{token}"


def find(function: str) -> Callable[..., Any]:
    """The function with a name such as `pipeline.takes:export_take`.

    A name outside this package begins with `/`.
    """
    name = function[1:] if function[0] == "/" else f"hand_puppet_nodes.{function}"
    return cast(Callable[..., Any], resolve_name(name))


def outcome(act: Callable[[], object]) -> tuple[str, Any]:
    """Calls `act`. Returns "done", "failed" or "cancelled", with its result or its problem."""
    try:
        with plainly():
            return "done", act()
    except UnwantedError:
        return "cancelled", "Cancelled"
    except (PuppetError, OSError) as error:
        return "failed", str(error)
    except MemoryError:
        return "failed", "there is not enough memory"
    except Exception as error:
        traceback.print_exc()
        return "failed", f"a fault of Hand Puppet's ({type(error).__name__}); see its log"


class Worker:
    """A child process that starts on first use. One thread calls it, and any may `kill` it."""

    def __init__(self) -> None:
        self.token = secrets.token_hex(8)  # of its scratch folder, which ends with it
        self._process: subprocess.Popen[bytes] | None = None
        self._killed = False

    def call(self, function: str, arguments: tuple[object, ...], progress: JobProgress) -> Any:
        if self._killed or not self._process or self._process.poll() is not None:
            self.end()
            (folder := scratch_folder(self.token)).mkdir(0o700, exist_ok=sys.platform == "win32")
            self._process = start_python(
                "-m", __name__, str(folder), stdin=subprocess.PIPE, stdout=subprocess.PIPE
            )
        calls, replies = cast(tuple[IO[bytes], ...], (self._process.stdin, self._process.stdout))
        progress(0.0)  # it may have been cancelled while there was nothing to kill
        try:
            _send(calls, pickle.dumps((function, arguments)))
            while (reply := pickle.load(replies))[0] == "running":
                try:
                    progress(*reply[1])
                except UnwantedError:
                    _send(calls, _GIVE_UP)
        except (OSError, EOFError, pickle.UnpicklingError):
            reply = "cancelled" if self._killed else "failed", _DEAD
            self.end()
        if reply[0] != "done":
            raise UnwantedError if reply[0] == "cancelled" else PuppetError(reply[1])
        return reply[1]

    def kill(self) -> None:
        if process := self._process:
            self._killed = True
            process.kill()

    def end(self) -> None:
        process, self._process, self._killed = self._process, None, False
        if process:
            with suppress(BrokenPipeError), writing_to_pipe(), process:
                process.kill()
        shutil.rmtree(scratch_folder(self.token), ignore_errors=True)


def _send(pipe: IO[bytes], message: object) -> None:
    with writing_to_pipe():
        pipe.write(pickle.dumps(message))
        pipe.flush()


def _serve(folder: str) -> None:
    give_way()
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # or a library's print would be taken for a reply
    calls, unwanted, told = SimpleQueue[bytes](), threading.Event(), 0.0

    def listen(pipe: IO[bytes]) -> None:
        """Reads the parent's messages. When the pipe closes, this process ends at once."""
        with suppress(EOFError, pickle.UnpicklingError):
            while True:
                if (message := pickle.load(pipe)) is _GIVE_UP:
                    unwanted.set()
                else:
                    unwanted.clear()
                    calls.put(message)
        shutil.rmtree(folder, ignore_errors=True)
        os._exit(0)

    def tell(*reply: object) -> None:
        with suppress(BrokenPipeError):
            _send(replies, reply)

    def progress(fraction: float, doing: str = "") -> None:
        nonlocal told
        if unwanted.is_set():
            raise UnwantedError
        if doing or abs(fraction - told) >= 0.01:
            tell("running", (told := float(fraction), doing))

    def run(call: bytes) -> object:
        function, arguments = pickle.loads(call)
        return find(function)(*arguments, progress=progress)

    threading.Thread(target=listen, args=[take_input()], daemon=True).start()
    while True:
        told = -1.0
        tell(*outcome(partial(run, calls.get())))


if __name__ == "__main__":
    _serve(sys.argv[1])
