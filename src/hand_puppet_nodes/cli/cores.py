"""Sharing a list of tasks between the processor's cores."""

import os
import pickle
import sys
import threading
import time
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor
from multiprocessing import get_context
from typing import Any, TypeVar

from hand_puppet_nodes.errors import PuppetError

T = TypeVar("T")
R = TypeVar("R")

_FEWEST_SHARED = 3  # tasks
_MOST_WORKERS = 61  # which is all that Windows can wait for
_WORTH_SPAWNING = 10.0  # seconds of work, since a new process must import everything again
_adopted: list[Callable[[Any], Any]] = []  # by a worker


def on_every_core(work: Callable[[T], R], tasks: Sequence[T]) -> Generator[R, None, None]:
    """Yields each task's result in order. The first runs here, so forks share what it loads."""
    began = time.perf_counter()
    for done, task in enumerate(tasks, 1):
        yield work(task)
        left = len(tasks) - done
        is_worth_it = _can_fork() or (time.perf_counter() - began) * left > _WORTH_SPAWNING * done
        if is_worth_it and left >= _FEWEST_SHARED and _cores() > 1:
            yield from _shared(work, tasks[done:])
            return


def _cores() -> int:
    if sys.platform == "linux":
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def _can_fork() -> bool:
    return sys.platform == "linux" and threading.active_count() == 1


def _shared(work: Callable[[T], R], tasks: Sequence[T]) -> Iterator[R]:
    count = min(_cores(), len(tasks), _MOST_WORKERS)
    if _can_fork():
        pool = ProcessPoolExecutor(count, get_context("fork"), _adopted.append, (work,))
    else:
        import cloudpickle  # which can send a closure

        pool = ProcessPoolExecutor(count, get_context("spawn"), _adopt, (cloudpickle.dumps(work),))
    try:
        yield from pool.map(_do, tasks)
    except BrokenProcessPool as error:
        raise PuppetError("a worker was killed, perhaps for memory; do a part at a time") from error
    finally:
        pool.shutdown(cancel_futures=True)


def _adopt(work: bytes) -> None:
    _adopted.append(pickle.loads(work))


def _do(task: Any) -> Any:
    return _adopted[0](task)
