"""Compiling the kernel for pulls in a process of its own, so that a live graph need not wait."""

import subprocess
from typing import Any, cast

from hand_puppet_nodes.ik.pulls import pull
from hand_puppet_nodes.processes import start_python

_JOB = """
from hand_puppet_nodes.geometry.vectors import ZERO
from hand_puppet_nodes.ik.goals import Goal, Goals
from hand_puppet_nodes.ik.solver import IkSolver
from hand_puppet_nodes.rig.mannequin import bare_mannequin

IkSolver(bare_mannequin()).step(Goals.of(0, 0, [Goal(0, ZERO, bones=1)]))
"""


class Compiler:
    """It fills numba's cache, the first time that the kernel is wanted on a machine."""

    def __init__(self) -> None:
        self._process: subprocess.Popen[bytes] | None = None
        self._done = False

    @property
    def busy(self) -> bool:
        return self._process is not None and self._process.poll() is None

    def ready(self) -> bool:
        if not self._done:
            if self._process is None and not _is_cached():
                self._process = start_python("-c", _JOB)
            self._done = not self.busy  # if it failed, the caller compiles and meets the reason
        return self._done

    def stop(self) -> None:
        if self._process:
            self._process.kill()
            self._process.wait()


def _is_cached() -> bool:
    # numba has no public way to ask without compiling.
    return bool(cast(Any, pull)._cache._cache_file._load_index())
