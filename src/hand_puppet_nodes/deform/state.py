"""The state that mesh_deformer publishes. Positions are on the stage."""

from pathlib import Path
from typing import Literal

import msgspec

from hand_puppet_nodes.deform.deformation import Digest
from hand_puppet_nodes.geometry.quaternions import Quat
from hand_puppet_nodes.geometry.vectors import Vec
from hand_puppet_nodes.jobs.job import Job
from hand_puppet_nodes.jobs.worker import scratch_folder
from hand_puppet_nodes.posing.pointers import Pointer


class Handle(msgspec.Struct, frozen=True):
    number: int
    position: Vec
    rotation: Quat
    held: bool


class Shown(msgspec.Struct, frozen=True):
    """The solver's latest shape, and where its files are."""

    folder: Digest
    mesh: Digest
    vertices: int
    free: int
    shape: int  # counts up
    target: int  # the count at which the target's shape was last made; 0 with none
    miss: float  # metres from the target, at the vertex that is farthest
    settled: bool


def solver_file(token: str, digest: str, part: str, count: int = 0) -> Path:
    """The path of a shape for the studio. A large one sent on a topic would hold up the others.

    Four files take turns, so that none is written while it is read.
    """
    return scratch_folder(token) / f"{digest}.{part}{count % 4}"


class Trial(msgspec.Struct, frozen=True):
    """An attempt to reach the target."""

    close: bool = False
    seconds: float = 0.0  # from the first move until it was first close
    reached: bool = False


class DeformState(msgspec.Struct, frozen=True):
    shown: Shown | None = None
    doing: str = ""  # something slow
    handles: list[Handle] = []
    active: int = 1
    seconds: float = 0.0
    playing: bool = False
    trial: Trial | None = None
    export: Job | None = None
    hands: list[Pointer] = []
    problem: str = ""  # of work that went on after its command was answered
    version: Literal[1] = 1
