"""The process that solves a mesh. It ends when its input does."""

import shutil
import sys
from contextlib import suppress

import msgspec

from hand_puppet_nodes.errors import PuppetError, plainly
from hand_puppet_nodes.pipeline.mesh_bench import MeshBench
from hand_puppet_nodes.pipeline.mesh_export import export_sculpture
from hand_puppet_nodes.processes import give_way
from hand_puppet_nodes.takes.mesh_worker import Open, Order, Reply, Show, solver_folder
from hand_puppet_nodes.takes.worker_process import answer


def main() -> None:
    give_way()
    solver_folder(folder := sys.argv[1]).mkdir(0o700)
    bench = MeshBench(folder, answer)
    try:
        with suppress(BrokenPipeError):
            for line in sys.stdin.buffer:
                answer(carried_out(bench, msgspec.json.decode(line, type=Order)))
    finally:
        shutil.rmtree(solver_folder(folder), ignore_errors=True)


def carried_out(bench: MeshBench, order: Order) -> Reply:
    try:
        with plainly():
            if isinstance(order, Open):
                return bench.open(order.path)
            return bench.show(order) if isinstance(order, Show) else export_sculpture(order, answer)
    except PuppetError as error:
        return Reply(problem=str(error))


if __name__ == "__main__":
    main()
