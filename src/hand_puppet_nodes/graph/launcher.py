"""Running nodes: together in this process, or each in its own."""

import ctypes
import gc
import json
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import rclpy
from rclpy.signals import SignalHandlerOptions

from hand_puppet_nodes.errors import PuppetError, concerning
from hand_puppet_nodes.formats.parameters import read_parameters
from hand_puppet_nodes.geometry.compiled import explaining_delay
from hand_puppet_nodes.graph.environment import Shutdown
from hand_puppet_nodes.graph.launch_file import NodeEntry
from hand_puppet_nodes.graph.node import PuppetNode
from hand_puppet_nodes.graph.spinner import Spinner
from hand_puppet_nodes.settings import Rule

NodeType = type[PuppetNode[Any]]

_SIM_TIME = Rule(False, "", None, (), False)
_STOP_SECONDS = 5.0
_PR_SET_PDEATHSIG = 1


@dataclass(frozen=True)
class Plan:
    kind: NodeType
    arguments: list[str]  # as ROS 2 takes them on a command line


def plan(entries: Sequence[NodeEntry], find: Callable[[str], NodeType]) -> list[Plan]:
    """Every parameter is checked here, before any node starts."""
    names = [entry.name for entry in entries]
    return [_plan(entry, find(entry.executable), names) for entry in entries]


def _plan(entry: NodeEntry, kind: NodeType, names: list[str]) -> Plan:
    defaults, values = kind.DEFAULTS, {}
    for source in entry.parameters:
        if isinstance(source, Path):
            known = {*defaults.rules(), "use_sim_time"}
            given = read_parameters(source, names).values(entry.name, known, entry.namespace)
        else:
            given = dict([source])
        with concerning(f"{source}: {entry.name}" if isinstance(source, Path) else entry.name):
            if "use_sim_time" in given:
                values["use_sim_time"] = _SIM_TIME.checked(
                    "use_sim_time", given.pop("use_sim_time")
                )
            settings = defaults.updated(given)
        values |= {name: getattr(settings, name) for name in given}
    remaps = [("__node", entry.name), ("__ns", f"/{entry.namespace}"), *entry.remaps]
    arguments = ["--ros-args"]
    for name, target in remaps:
        arguments += ["-r", f"{name}:={target}"]
    for name, value in values.items():
        if value != ():  # ROS has no empty list; the default then stands
            arguments += ["-p", f"{name}:={json.dumps(value, ensure_ascii=False)}"]
    return Plan(kind, arguments)


def run_together(plans: Sequence[Plan], shutdown: Shutdown, arguments: Sequence[str] = ()) -> None:
    with ExitStack() as stack:
        try:
            rclpy.init(args=list(arguments), signal_handler_options=SignalHandlerOptions.NO)
        except (RuntimeError, ValueError) as error:
            raise PuppetError(f"ROS 2 could not start: {error}") from error
        stack.callback(rclpy.try_shutdown)
        with explaining_delay():
            nodes = _set_up(plans, stack)
        shutdown.armed = True
        gc.freeze()  # a full collection over the libraries' objects would stall several frames
        for node in nodes:
            node.start()
        spinner = Spinner(nodes)
        while not shutdown.requested:
            spinner.turn()


def _set_up(plans: Sequence[Plan], stack: ExitStack) -> list[PuppetNode[Any]]:
    nodes = []
    for one in plans:
        with concerning(one.kind.NAME):
            nodes.append(one.kind(one.arguments))
        stack.callback(nodes[-1].close)
    return nodes


def run_isolated(plans: Sequence[Plan], shutdown: Shutdown, command: Sequence[str]) -> int:
    """Until a signal comes or any node ends. `command` runs the node named after it."""
    shutdown.armed = True
    with ExitStack() as stack:
        children: dict[subprocess.Popen[bytes], str] = {}
        stack.callback(_stop, children)
        for one in plans:
            child = subprocess.Popen(
                [*command, one.kind.NAME, *one.arguments],
                stdin=subprocess.DEVNULL,
                start_new_session=True,  # Ctrl-C comes to the launcher alone
                preexec_fn=_end_with_parent if sys.platform == "linux" else None,
            )
            children[child] = one.kind.NAME
        while not shutdown.requested:
            time.sleep(0.1)
            for child, name in children.items():
                if child.poll() is not None:
                    if child.returncode < 0:
                        raise PuppetError(f"{name} was killed by signal {-child.returncode}")
                    return child.returncode  # it has said why
    return 0


def _end_with_parent() -> None:
    ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGTERM)


def _stop(children: dict[subprocess.Popen[bytes], str]) -> None:
    for child in children:
        child.terminate()
    for child in children:
        try:
            child.wait(_STOP_SECONDS)
        except subprocess.TimeoutExpired:
            child.kill()
            child.wait()
