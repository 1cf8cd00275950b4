"""`handpuppet launch`."""

import os
import re
from contextlib import ExitStack
from pathlib import PurePosixPath
from typing import Annotated

import typer

from hand_puppet_nodes.graph.claims import claim_nodes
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
    os.environ.update(entries[-1].environment)
    shutdown = prepare_ros()
    from hand_puppet_nodes.graph.launcher import plan, run_isolated, run_together
    from hand_puppet_nodes.nodes import find_node

    run = run_isolated if isolate else run_together
    plans = plan(entries, find_node)
    with ExitStack() as held:
        claim_nodes([(one.executable, one.full_name) for one in entries if not one.outside], held)
        run(plans, shutdown)


def run_node(executable: str, arguments: list[str]) -> None:
    shutdown = prepare_ros()
    from hand_puppet_nodes.graph.launcher import Plan, run_together
    from hand_puppet_nodes.nodes import find_node

    with ExitStack() as held:
        claim_nodes([(executable, _full_name(executable, arguments))], held)
        run_together([Plan(find_node(executable), [])], shutdown, arguments)


def _full_name(executable: str, arguments: list[str]) -> str:
    """As ROS 2 will name the node, by the first rule that applies."""

    def remapped(key: str, default: str) -> str:
        rules = (re.fullmatch(rf"(?:{executable}:)?__(?:{key}):=(.*)", word) for word in arguments)
        return next((rule[1] for rule in rules if rule), default)

    return str(PurePosixPath("/", remapped("ns", ""), remapped("node|name", executable)))


def prepare_ros() -> Shutdown:
    """Call before anything imports rclpy."""
    shutdown = Shutdown()
    require_ros()
    stay_on_loopback()
    return shutdown
