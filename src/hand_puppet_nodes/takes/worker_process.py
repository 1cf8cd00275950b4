"""A process for work that would hold up the graph. Orders and replies are lines of JSON."""

import subprocess
from collections.abc import Iterable
from contextlib import suppress
from typing import IO, TypeVar, cast

import msgspec

from hand_puppet_nodes.processes import start_python, writing_to_pipe

T = TypeVar("T")


class WorkerProcess:
    """One thread uses it, and any may `interrupt` it. Its death is an OSError or a ValueError."""

    def __init__(self, module: str, *arguments: str) -> None:
        self._arguments = "-m", f"hand_puppet_nodes.{module}", *arguments
        self._process: subprocess.Popen[bytes] | None = None

    @property
    def running(self) -> bool:
        return self._process is not None and self._process.poll() is None

    @property
    def replies(self) -> IO[bytes]:
        return cast(IO[bytes], self._process and self._process.stdout)

    def start(self) -> None:
        self._process = start_python(
            *self._arguments, stdin=subprocess.PIPE, stdout=subprocess.PIPE
        )

    def write(self, content: bytes) -> None:
        orders = cast(IO[bytes], self._process and self._process.stdin)
        with writing_to_pipe():
            orders.write(content)
            orders.flush()

    def read(self, kind: type[T]) -> T:
        return msgspec.json.decode(self.replies.readline(), type=kind)

    def interrupt(self) -> None:
        if process := self._process:
            process.kill()

    def end(self) -> None:
        process, self._process = self._process, None
        if process:
            with suppress(BrokenPipeError), writing_to_pipe(), process:
                process.kill()


def line_of(value: object) -> bytes:
    return msgspec.json.encode(value) + b"\n"


def answer(reply: object, following: Iterable[memoryview] = ()) -> None:
    """In the worker. Not by sys.stdout, so that nothing is left to write if its owner has gone."""
    with writing_to_pipe(), open(1, "wb", closefd=False) as replies:
        replies.writelines([line_of(reply), *following])
