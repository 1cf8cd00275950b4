"""Running nodes: together in this process, or each in its own."""

import gc
import json
import shutil
import sys
import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import rclpy
from rclpy.signals import SignalHandlerOptions

from hand_puppet_nodes.errors import PuppetError, concerning
from hand_puppet_nodes.files import user_path
from hand_puppet_nodes.formats.parameters import read_parameters
from hand_puppet_nodes.geometry.compiled import explaining_delay
from hand_puppet_nodes.graph.environment import Shutdown
from hand_puppet_nodes.graph.launch_file import NodeEntry, Parameter
from hand_puppet_nodes.graph.node import PuppetNode
from hand_puppet_nodes.graph.spinner import Spinner
from hand_puppet_nodes.graph.supervisor import Program, RefusalError, Supervisor
from hand_puppet_nodes.hands.model import local_joints
from hand_puppet_nodes.settings import Rule

NodeType = type[PuppetNode[Any]]

_SIM_TIME = Rule(False, "", None, (), False)
_WATCH_SECONDS = 0.05


@dataclass(frozen=True)
class Plan:
    kind: NodeType
    arguments: list[str]  # as ROS 2 takes them on a command line
    name: str = ""  # with its namespace


def plan(entries: Sequence[NodeEntry], find: Callable[[str], NodeType]) -> list[Plan | Program]:
    """Every parameter is checked here, before any node starts."""
    names = [entry.name for entry in entries]
    return [
        _program(entry) if entry.outside else _plan(entry, find(entry.executable), names)
        for entry in entries
    ]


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
    return Plan(kind, _ros_arguments(entry, list(values.items())), entry.full_name)


def _program(entry: NodeEntry) -> Program:
    for source in entry.parameters:
        if isinstance(source, Path) and not source.is_file():
            raise PuppetError(f"{source}: no such file")
    path = user_path(entry.executable, "program")
    if path.suffix == ".py" and path.is_file():
        command = [sys.executable, str(path.absolute())]
    elif found := shutil.which(path.absolute()) or shutil.which(entry.executable):
        command = [str(found)]
    elif path.is_file():
        raise PuppetError(f"{path}: is not executable; run chmod +x on it")
    else:
        raise PuppetError(f"{path}: no such program; give its path, or put it on the PATH")
    return Program(entry.full_name, [*command, *_ros_arguments(entry, entry.parameters)])


def _ros_arguments(entry: NodeEntry, parameters: Sequence[Parameter]) -> list[str]:
    arguments = ["--ros-args"]
    for name, target in [("__node", entry.name), ("__ns", f"/{entry.namespace}"), *entry.remaps]:
        if target:
            arguments += ["-r", f"{name}:={target}"]
    for source in parameters:
        if isinstance(source, Path):
            arguments += ["--params-file", str(source)]
        elif source[1] not in ((), []):  # ROS has no empty list; the default then stands
            arguments += ["-p", f"{source[0]}:={json.dumps(source[1], ensure_ascii=False)}"]
    return arguments


def run_together(
    plans: Sequence[Plan | Program], shutdown: Shutdown, arguments: Sequence[str] = ()
) -> None:
    """Our nodes in this process, and any outside programs as its children."""
    if not any(isinstance(one, Plan) for one in plans):  # there is nothing to spin
        run_isolated(plans, shutdown)
        return
    with ExitStack() as stack:
        try:
            nodes = _start([p for p in plans if isinstance(p, Plan)], shutdown, arguments, stack)
        except PuppetError as error:
            raise RefusalError(error) from error
        supervisor = Supervisor([p for p in plans if isinstance(p, Program)])
        stack.callback(supervisor.close)
        spinner = Spinner(nodes)
        while not shutdown.requested:
            supervisor.watch()
            spinner.turn()


def _start(
    plans: Sequence[Plan], shutdown: Shutdown, arguments: Sequence[str], stack: ExitStack
) -> list[PuppetNode[Any]]:
    try:
        rclpy.init(args=list(arguments), signal_handler_options=SignalHandlerOptions.NO)
    except (RuntimeError, ValueError) as error:
        raise PuppetError(f"ROS 2 could not start: {error}") from error
    stack.callback(rclpy.try_shutdown)
    nodes = []
    with explaining_delay():
        for one in plans:
            with concerning(one.kind.NAME):
                nodes.append(one.kind(one.arguments))
            stack.callback(nodes[-1].close)
    shutdown.armed = True
    gc.freeze()  # a full collection over the libraries' objects would stall several frames
    for node in nodes:
        node.start()
    return nodes


def run_isolated(plans: Sequence[Plan | Program], shutdown: Shutdown) -> None:
    """Every node as a child. Ours are forked, so this process must never start ROS or a thread."""
    programs = [
        Program(one.name, [one.kind.NAME, one.name], partial(_run_alone, one, shutdown))
        if isinstance(one, Plan)
        else one
        for one in plans
    ]
    if any(program.run for program in programs):
        local_joints(np.zeros(5))  # numba loads most of itself at the first call of any kernel
    gc.freeze()  # or each child's collector would copy the pages that they share
    shutdown.armed = True
    with closing(Supervisor(programs)) as supervisor:
        while not shutdown.requested:
            supervisor.watch()
            time.sleep(_WATCH_SECONDS)


def _run_alone(one: Plan, shutdown: Shutdown) -> None:
    shutdown.armed = False
    if not shutdown.requested:
        run_together([one], shutdown)
