"""Running nodes: together in this process, or each in its own."""

import gc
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

from hand_puppet_nodes.errors import PuppetError, concerning
from hand_puppet_nodes.files import user_path
from hand_puppet_nodes.formats.parameters import read_parameters
from hand_puppet_nodes.geometry.compiled import compiling_elsewhere
from hand_puppet_nodes.performance.hands.model import local_joints
from hand_puppet_nodes.runtime.bus import Bus, NodeOptions
from hand_puppet_nodes.runtime.environment import Shutdown
from hand_puppet_nodes.runtime.launch_file import NodeEntry, ros_arguments
from hand_puppet_nodes.runtime.node import SIM_TIME, PuppetNode, checked_parameters
from hand_puppet_nodes.runtime.supervisor import Program, StartError, Supervisor

NodeType = type[PuppetNode[Any]]

_WATCH_SECONDS = 0.05


@dataclass(frozen=True)
class NodePlan:
    kind: NodeType
    options: NodeOptions
    name: str = ""  # with its namespace


def plan(entries: Sequence[NodeEntry], find: Callable[[str], NodeType]) -> list[NodePlan | Program]:
    """Checks every entry's parameters before any node starts, and returns what to run."""
    names = [entry.name for entry in entries]
    return [
        _program(entry) if entry.outside else plan_node(entry, find(entry.executable), names)
        for entry in entries
    ]


def plan_node(entry: NodeEntry, kind: NodeType, names: list[str]) -> NodePlan:
    defaults = kind.DEFAULTS
    values: dict[str, object] = {}
    for source in entry.parameters:
        if isinstance(source, Path):
            known = {*defaults.rules(), SIM_TIME}
            given = read_parameters(source, names).values(entry.name, known, entry.namespace)
        else:
            given = dict([source])
        with concerning(f"{source}: {entry.name}" if isinstance(source, Path) else entry.name):
            values |= checked_parameters(defaults, given)
    given = {name: value for name, value in values.items() if value != ()}  # ROS has no empty list
    return NodePlan(
        kind, NodeOptions(entry.name, f"/{entry.namespace}", given, entry.remaps), entry.full_name
    )


def _program(entry: NodeEntry) -> Program:
    for source in entry.parameters:
        if isinstance(source, Path) and not source.is_file():
            raise PuppetError(f"{source}: no such file")
    path = user_path(entry.executable, "program")
    if path.suffix == ".py" and path.is_file():
        command = [sys.executable, str(path.absolute())]
    elif found := shutil.which(str(path.absolute())) or shutil.which(entry.executable):
        command = [found]
    elif path.is_file():
        raise PuppetError(f"{path}: is not executable; run chmod +x on it")
    else:
        raise PuppetError(f"{path}: no such program; give its path, or put it on the PATH")
    arguments = ros_arguments(entry.name, entry.namespace, entry.remaps, entry.parameters)
    return Program(entry.full_name, [*command, *arguments])


def run_together(
    plans: Sequence[NodePlan | Program], shutdown: Shutdown, open_bus: Callable[[], Bus]
) -> None:
    """Runs our nodes in this process, and any outside programs as its children."""
    if not any(isinstance(one, NodePlan) for one in plans):  # no node needs a bus
        run_isolated(plans, shutdown, open_bus)
        return
    with ExitStack() as stack:
        try:
            bus = stack.enter_context(closing(open_bus()))
            stack.enter_context(closing(bus.compiler))
            stack.enter_context(compiling_elsewhere(bus.compiler.ask))
            add_nodes(bus, plans)
            shutdown.armed = True
            gc.freeze()  # a full collection over the libraries' objects would stall several frames
            for node in bus.nodes:
                node.start()
        except PuppetError as error:
            raise StartError(error) from error
        supervisor = Supervisor([p for p in plans if isinstance(p, Program)])
        stack.callback(supervisor.close)
        while not shutdown.requested:
            supervisor.watch()
            bus.spin_once()


def add_nodes(bus: Bus, plans: Sequence[NodePlan | Program]) -> None:
    for one in plans:
        if isinstance(one, NodePlan):
            with concerning(one.kind.NAME):
                one.kind(bus, one.options)


def run_isolated(
    plans: Sequence[NodePlan | Program], shutdown: Shutdown, open_bus: Callable[[], Bus]
) -> None:
    """Runs each node as a child. Ours are forked, so this process must not start ROS or threads."""
    programs = [
        Program(one.name, [one.kind.NAME, one.name], partial(_run_alone, one, shutdown, open_bus))
        if isinstance(one, NodePlan)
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


def _run_alone(one: NodePlan, shutdown: Shutdown, open_bus: Callable[[], Bus]) -> None:
    shutdown.armed = False
    if not shutdown.requested:
        run_together([one], shutdown, open_bus)
