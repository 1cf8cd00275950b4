"""Compiling kernels in a process of its own, while the graph runs them as plain Python."""

import importlib
import pickle
import subprocess
import sys
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress

from hand_puppet_nodes.processes import give_way, start_python


class Compiler:
    """Fills numba's cache on disk from a child process, which lasts only while there is work."""

    def __init__(self) -> None:
        self._pool, self._is_closed = ThreadPoolExecutor(1), False
        self._process: subprocess.Popen[bytes] | None = None
        self.asked = self.done = 0

    def ask(self, module: str, name: str, signature: object) -> Future[None]:
        self.asked += 1
        return self._pool.submit(self._compile, pickle.dumps((module, name, signature)))

    def close(self) -> None:
        self._is_closed = True
        self._pool.shutdown(wait=False, cancel_futures=True)
        if process := self._process:
            process.kill()
        self._pool.shutdown()

    def _compile(self, job: bytes) -> None:
        """Has the child compile one kernel. On failure, the caller compiles it and sees why."""
        pipe = subprocess.PIPE
        self._process = self._process or start_python("-m", __name__, stdin=pipe, stdout=pipe)
        process, answer = self._process, b""
        with suppress(OSError):
            if process.stdin and process.stdout and not self._is_closed:
                process.stdin.write(job)
                process.stdin.flush()
                answer = process.stdout.read(1)
        self.done += 1
        if self.done == self.asked or not answer:
            process.kill()
            process.communicate()
            self._process = None


def main() -> None:
    give_way()
    with suppress(EOFError, BrokenPipeError):
        while job := pickle.load(sys.stdin.buffer):
            module, name, signature = job
            getattr(importlib.import_module(module), name).compile(signature)
            print(end=".", flush=True)


if __name__ == "__main__":
    main()
