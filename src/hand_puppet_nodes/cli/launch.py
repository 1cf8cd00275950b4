"""`handpuppet launch`."""

import os
import re
import sys
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from functools import partial
from pathlib import PurePosixPath
from typing import TYPE_CHECKING, Annotated

import typer

from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.runtime.claims import claim_nodes
from hand_puppet_nodes.runtime.environment import (
    Shutdown,
    require_ros,
    stay_on_loopback,
    without_ros,
)

if TYPE_CHECKING:
    from hand_puppet_nodes.runtime.bus import Bus


def launch(
    name: Annotated[
        str,
        typer.Argument(
            metavar="NAME|FILE", help="A built-in launch such as live, or a YAML launch file."
        ),
    ],
    arguments: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[ARG:=VALUE]...",
            help="Launch arguments, such as source:=virtual character:=hero.glb",
        ),
    ] = None,
    isolate: Annotated[
        bool, typer.Option("--isolate", help="Run each node in its own process.")
    ] = False,
) -> None:
    """Run a launch file: the node graph and its studio."""
    from hand_puppet_nodes.runtime.launch_file import (
        find_launch_file,
        parse_arguments,
        read_launch_file,
    )

    entries = read_launch_file(find_launch_file(name), parse_arguments(arguments or []))
    os.environ.update(entries[-1].environment)
    shutdown = Shutdown()
    if isolate:
        require_ros("--isolate")
    if os.environ.get("HAND_PUPPET_DISCOVERY", "").lower() == "subnet":
        require_ros("discovery:=subnet")
    for entry in entries:
        if entry.outside:
            require_ros(f"the outside program {entry.executable}")
    if sys.platform == "win32" and (isolate or any(entry.outside for entry in entries)):
        raise PuppetError("on Windows, several processes need the real `ros2 launch`")
    stay_on_loopback()
    from hand_puppet_nodes.nodes import find_node
    from hand_puppet_nodes.runtime.launcher import plan, run_isolated, run_together

    run = run_isolated if isolate else run_together
    with ExitStack() as held:
        open_bus = (
            _local_bus({f"/{e.namespace}" for e in entries}, held) if without_ros() else ros_bus()
        )
        plans = plan(entries, find_node)
        claim_nodes([(one.executable, one.full_name) for one in entries if not one.outside], held)
        run(plans, shutdown, open_bus)


def run_node(executable: str, arguments: list[str]) -> None:
    shutdown = prepare_ros("a node's own program")
    open_bus = ros_bus(arguments)
    from hand_puppet_nodes.nodes import find_node
    from hand_puppet_nodes.runtime.bus import NodeOptions
    from hand_puppet_nodes.runtime.launcher import NodePlan, run_together

    with ExitStack() as held:
        claim_nodes([(executable, _full_name(executable, arguments))], held)
        run_together([NodePlan(find_node(executable), NodeOptions())], shutdown, open_bus)


def ros_bus(arguments: Sequence[str] = ()) -> Callable[[], "Bus"]:
    """A function that opens a ROS bus. ROS is imported now, so that forks share it."""
    from hand_puppet_nodes.ros.bus import RosBus

    return partial(RosBus, arguments)


def _local_bus(namespaces: set[str], held: ExitStack) -> Callable[[], "Bus"]:
    from hand_puppet_nodes.runtime.channel import open_channel
    from hand_puppet_nodes.runtime.local_bus import LocalBus

    def opened() -> "Bus":
        open_channel(bus := LocalBus(), namespaces, held)
        return bus

    return opened


def _full_name(executable: str, arguments: list[str]) -> str:
    """The full name that ROS 2 will give the node, by the first remapping that applies."""

    def remapped(key: str, default: str) -> str:
        rules = (re.fullmatch(rf"(?:{executable}:)?__(?:{key}):=(.*)", word) for word in arguments)
        return next((rule[1] for rule in rules if rule), default)

    return str(PurePosixPath("/", remapped("ns", ""), remapped("node|name", executable)))


def prepare_ros(purpose: str) -> Shutdown:
    """Requires ROS, keeps it on loopback and handles signals. Call it before importing rclpy."""
    shutdown = Shutdown()
    require_ros(purpose)
    stay_on_loopback()
    return shutdown
