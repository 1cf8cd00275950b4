"""One long job, in a process of its own: its order comes on standard input, as JSON."""

import sys
from pathlib import Path

import msgspec

from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.formats.character import load_character
from hand_puppet_nodes.motion.clip import Progress
from hand_puppet_nodes.motion.takes import Take
from hand_puppet_nodes.pipeline.layers import flatten
from hand_puppet_nodes.pipeline.takes import export_take, solve_take
from hand_puppet_nodes.pipeline.tuning import Tuning
from hand_puppet_nodes.processes import give_way
from hand_puppet_nodes.takes.cast import stored_character
from hand_puppet_nodes.takes.job_orders import Derive, Export, ExportKeys, Flatten, Order, Report
from hand_puppet_nodes.takes.store import Store
from hand_puppet_nodes.takes.timeline_record import unpack
from hand_puppet_nodes.takes.worker_process import answer


def carry_out(order: Order, progress: Progress) -> Take | None:
    store = Store(Path(order.project))
    if isinstance(order, ExportKeys):
        from hand_puppet_nodes.pipeline.timelines import export_timeline  # slow to import

        timeline = unpack(order.timeline)
        character = stored_character(store, timeline.rig.id)
        export_timeline(
            character, timeline, Path(order.output), progress, order.in_place, order.naming
        )
        return None
    if isinstance(order, Flatten):
        return flatten(store, order, progress)
    if isinstance(order, Derive):
        from hand_puppet_nodes.pipeline.seams import derive_take  # likewise

        return derive_take(store, order, progress)
    if isinstance(order, Export):
        export_take(
            store, order.take, Path(order.output), order.fps, progress, order.in_place, order.naming
        )
        return None
    character = load_character(order.character, order.roles)
    tuning = Tuning().choosing(order.settings)
    return solve_take(store, order.take, order.id, character, tuning, progress)


def main() -> None:
    give_way()
    told = 0.0

    def progress(share: float) -> None:
        nonlocal told
        if share > told + 0.02:
            answer(Report(told := share))

    try:
        take = carry_out(msgspec.json.decode(sys.stdin.buffer.readline(), type=Order), progress)
    except PuppetError as error:
        answer(Report(told, problem=str(error)))
    else:
        answer(Report(1.0, done=True, take=take))


if __name__ == "__main__":
    main()
