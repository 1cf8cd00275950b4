"""The process that holds the open clip. It ends when its input does, even in mid-work."""

import os
import queue
import threading
from collections.abc import Iterable
from pathlib import Path

import msgspec
import numpy as np

from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.geometry.compiled import Floats
from hand_puppet_nodes.pipeline.clip_bench import ClipBench
from hand_puppet_nodes.processes import give_way, take_input
from hand_puppet_nodes.takes.clip_orders import GIVE_UP, Order, Reply
from hand_puppet_nodes.takes.worker_process import answer


class _UnwantedError(Exception):
    pass


def main() -> None:
    give_way()
    orders: queue.SimpleQueue[bytes] = queue.SimpleQueue()
    bench, unwanted = ClipBench(), threading.Event()
    threading.Thread(target=_listen, args=(take_input(), orders, unwanted), daemon=True).start()

    def progress(share: float) -> None:
        if unwanted.is_set():
            raise _UnwantedError
        _tell(Reply(round(share, 2)))

    while True:
        order = msgspec.json.decode(orders.get(), type=Order)
        try:
            if order.timeline_fps:
                timeline = bench.timeline(order.wish, order.timeline_fps, progress)
                _tell(Reply(done=True, timeline=timeline))
            elif order.output:
                summary = bench.write(order.wish, Path(order.output), order.naming, progress)
                _tell(Reply(done=True, summary=summary))
            else:
                shown, arrays = bench.show(order.wish, progress)
                _tell(Reply(done=True, shown=shown), arrays)
        except _UnwantedError:
            _tell(Reply(done=True))
        except PuppetError as error:
            _tell(Reply(done=True, problem=_without_folders(str(error), order)))


def _listen(
    lines: Iterable[bytes], orders: queue.SimpleQueue[bytes], unwanted: threading.Event
) -> None:
    for line in lines:
        if line == GIVE_UP:
            unwanted.set()
        else:
            unwanted.clear()
            orders.put(line)
    os._exit(0)


def _tell(reply: Reply, arrays: Iterable[Floats] = ()) -> None:
    try:
        answer(reply, (np.ascontiguousarray(array).data for array in arrays))
    except BrokenPipeError:
        os._exit(0)


def _without_folders(problem: str, order: Order) -> str:
    """A dropped file is in the cache, which its owner does not know it by."""
    choices = order.wish.choices
    for path in filter(None, (order.wish.source.path, choices.contacts_file, choices.clip_roles)):
        problem = problem.replace(path, Path(path).name)
    return problem


if __name__ == "__main__":
    main()
