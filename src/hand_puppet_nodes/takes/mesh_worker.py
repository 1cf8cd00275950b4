"""The process that solves a mesh, as the deformer sees it."""

import secrets
import shutil
import tempfile
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import msgspec

from hand_puppet_nodes.deform.grips import Grips
from hand_puppet_nodes.deform.sculpture import Sculpture
from hand_puppet_nodes.deform.state import Shown
from hand_puppet_nodes.formats.clip_settings import Naming
from hand_puppet_nodes.takes.worker_process import WorkerProcess, line_of

Post = Callable[[Callable[[], None]], None]


class Open(msgspec.Struct, tag=True):
    path: str  # empty for the creature


class Show(msgspec.Struct, tag=True):
    project: str
    sculpture: Sculpture
    grips: Grips | None  # None only to read the mesh


class Write(msgspec.Struct, tag=True):
    project: str
    sculpture: Sculpture
    frame: float | None  # None for the animation
    output: str
    naming: Naming = Naming()


Order = Open | Show | Write


class Reply(msgspec.Struct, omit_defaults=True):
    done: bool = True
    doing: str = ""
    share: float = 0.0
    problem: str = ""
    sculpture: Sculpture | None = None  # that was opened; or the order's, with its keys completed
    shown: Shown | None = None
    summary: str = ""


def solver_folder(token: str) -> Path:
    """Shapes reach the studio through files, since a heavy one would hold up every other topic."""
    return Path(tempfile.gettempdir()) / f"hand_puppet_{token}"


def solver_file(token: str, digest: str, part: str, count: int = 0) -> Path:
    """A few take turns, so that none is written while it is read."""
    return solver_folder(token) / f"{digest}.{part}{count % 4}"


class MeshWorker:
    """It starts when it is first asked. Replies come by `post`, so nobody waits for them."""

    def __init__(self, post: Post) -> None:
        self.folder, self.busy = secrets.token_hex(8), False
        self._post, self._pool = post, ThreadPoolExecutor(1)
        self._process = WorkerProcess("pipeline.mesh_worker", self.folder)
        self._closing = False

    def ask(self, order: Order, hear: Callable[[Reply], None]) -> None:
        def pass_on(reply: Reply) -> None:
            self.busy = not reply.done
            if not self._closing:
                hear(reply)

        self.busy = True
        self._pool.submit(self._exchange, order, lambda reply: self._post(partial(pass_on, reply)))

    def close(self, wait: bool = True) -> None:
        self._closing = True
        self._process.interrupt()
        self._pool.submit(self._end)
        self._pool.shutdown(wait=wait)

    def _exchange(self, order: Order, tell: Callable[[Reply], None]) -> None:
        try:
            if not self._process.running:
                self._end()
                self._process.start()
            self._process.write(line_of(order))
            reply = Reply(done=False)
            while not (reply.done or self._closing):
                tell(reply := self._process.read(Reply))
        except (OSError, ValueError):
            self._end()
            if not self._closing:
                tell(Reply(problem="the mesh's solver ended early, perhaps short of memory"))

    def _end(self) -> None:
        self._process.end()
        shutil.rmtree(solver_folder(self.folder), ignore_errors=True)
