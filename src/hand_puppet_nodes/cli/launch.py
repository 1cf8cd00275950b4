"""`handpuppet launch`."""

from typing import Annotated

import typer

from hand_puppet_nodes.graph.environment import Shutdown, require_ros, stay_on_loopback


def launch(
    name: Annotated[str, typer.Argument(metavar="NAME|FILE", help="live, or a YAML launch file.")],
    arguments: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[ARG:=VALUE]...", help="Such as source:=virtual character:=hero.glb"
        ),
    ] = None,
    isolate: Annotated[bool, typer.Option("--isolate", help="A process for each node.")] = False,
) -> None:
    """Run a launch file: the node graph and its studio."""
    from hand_puppet_nodes.graph.launch_file import (
        find_launch_file,
        parse_arguments,
        read_launch_file,
    )

    entries = read_launch_file(find_launch_file(name), parse_arguments(arguments or []))
    shutdown = prepare_ros()
    from hand_puppet_nodes.graph.launcher import plan, run_isolated, run_together
    from hand_puppet_nodes.nodes import find_node

    run = run_isolated if isolate else run_together
    run(plan(entries, find_node), shutdown)


def run_node(executable: str, arguments: list[str]) -> None:
    shutdown = prepare_ros()
    from hand_puppet_nodes.graph.launcher import Plan, run_together
    from hand_puppet_nodes.nodes import find_node

    run_together([Plan(find_node(executable), [])], shutdown, arguments)


def prepare_ros() -> Shutdown:
    """Call before anything imports rclpy."""
    shutdown = Shutdown()
    require_ros()
    stay_on_loopback()
    return shutdown
