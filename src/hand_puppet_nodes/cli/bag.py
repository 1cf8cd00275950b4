"""`handpuppet bag record`, `play`, `repair` and `check`."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from hand_puppet_nodes.cli.launch import prepare_ros, ros_bus
from hand_puppet_nodes.cli.options import AsJson, Namespace, ParamsFile, RoleMap, print_report
from hand_puppet_nodes.errors import PuppetError, concerning

bag = typer.Typer(help="Record, play, repair and check rosbag2 bags.", rich_markup_mode=None)

Bag = Annotated[Path, typer.Argument(metavar="BAG", help="A rosbag2 folder, a .mcap or a .db3.")]
Output = Annotated[Path, typer.Option("--output", "-o", help="The folder to make for the new bag.")]

_PURPOSES = {
    "bag_recorder": "`launch live record:=BAG` records anywhere, but recording a running graph",
    "bag_player": "`launch replay bag:=BAG` plays anywhere, but playing to a running graph",
}


class Storage(StrEnum):
    mcap = "mcap"
    sqlite3 = "sqlite3"


@bag.command()
def record(
    output: Output,
    topics: Annotated[
        list[str] | None,
        typer.Argument(help="The topics to record; the puppet's inputs and poses by default."),
    ] = None,
    everything: Annotated[bool, typer.Option("--all", "-a", help="Record every topic.")] = False,
    storage: Annotated[
        Storage, typer.Option("--storage", "-s", case_sensitive=False)
    ] = Storage.mcap,
    namespace: Namespace = "puppet",
) -> None:
    """Record the running graph, until Ctrl-C."""
    names = "all" if everything else ",".join(topics or [])
    _run(
        "bag_recorder",
        namespace,
        path=str(output),
        storage=storage.value,
        topics=names,
        exit_on_error=True,
    )


@bag.command()
def play(
    path: Bag,
    rate: Annotated[
        float, typer.Option("--rate", "-r", help="The speed, where 1 is as recorded.")
    ] = 1.0,
    loop: Annotated[bool, typer.Option("--loop", "-l", help="Play the bag in a loop.")] = False,
    topics: Annotated[
        list[str] | None, typer.Option(help="The only topics to play, with commas between.")
    ] = None,
    clock: Annotated[
        bool, typer.Option("--clock", help="Publish the bag's time on /clock.")
    ] = False,
) -> None:
    """Publish a bag's messages. A running graph gets only its inputs."""
    _run(
        "bag_player",
        "",
        bag=str(path),
        rate=rate,
        loop=loop,
        topics=",".join(topics or []),
        clock=clock,
    )


@bag.command()
def repair(path: Bag, output: Output, as_json: AsJson = False) -> None:
    """Copy what is intact of a cut-off bag into a new one, and say what was lost."""
    from hand_puppet_nodes.bags.repair import repair as repaired

    print_report(repaired(path, output), as_json)


@bag.command()
def check(
    path: Bag,
    tolerance: Annotated[
        float,
        typer.Option(min=0, metavar="MM", help="How far any joint may be from its recorded place."),
    ] = 0.1,
    character: Annotated[
        str,
        typer.Option(metavar="FILE", help="The character, if the recorded one's file has moved."),
    ] = "",
    roles: RoleMap = "",
    params_file: ParamsFile = None,
    namespace: Namespace = "",
    as_json: AsJson = False,
) -> None:
    """Solve a bag's inputs again, and fail if they do not give its poses."""
    from hand_puppet_nodes.pipeline.recordings import cast, open_performance, performed_on
    from hand_puppet_nodes.pipeline.regression import compare, other_solver
    from hand_puppet_nodes.pipeline.tuning import Tuning

    performance, tuning = open_performance(path, namespace), Tuning.read(params_file)
    rig = cast(character, roles, lambda: performed_on(performance)).rig
    with concerning(path):
        worst = compare(performance, rig, tuning)
        report = {"frames_compared": worst.compared, "largest_mm": round(worst.millimetres, 4)}
        print_report(report, as_json)
        if worst.millimetres > tolerance:
            raise PuppetError(
                f"{other_solver(performance)}{worst.joint} is {worst.millimetres:.2f} mm from "
                f"where it was recorded, {worst.seconds:.2f} s in"
            )


def _run(node: str, namespace: str, **parameters: object) -> None:
    shutdown = prepare_ros(_PURPOSES[node])
    open_bus = ros_bus()
    from hand_puppet_nodes.nodes import find_node
    from hand_puppet_nodes.runtime.launch_file import NodeEntry
    from hand_puppet_nodes.runtime.launcher import plan, run_together

    entry = NodeEntry(node, node, namespace.strip("/"), [*parameters.items()], [])
    run_together(plan([entry], find_node), shutdown, open_bus)
