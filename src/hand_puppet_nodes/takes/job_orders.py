"""What the recorder and a job's worker say to each other, a line of JSON at a time."""

from typing import Any

import msgspec

from hand_puppet_nodes.formats.clip_settings import Naming
from hand_puppet_nodes.motion.layers.stack import Stack
from hand_puppet_nodes.motion.takes import Take
from hand_puppet_nodes.takes.verbs import Cycling, Seam


class Export(msgspec.Struct, tag=True):
    project: str
    take: Take
    output: str
    fps: float
    in_place: bool = False
    naming: Naming = Naming()


class Solve(msgspec.Struct, tag=True):
    project: str
    take: Take
    id: int
    character: str
    roles: str
    settings: dict[str, Any]


class ExportKeys(msgspec.Struct, tag=True):
    project: str
    timeline: bytes
    output: str
    in_place: bool = False
    naming: Naming = Naming()


class Flatten(msgspec.Struct, tag=True):
    project: str
    stack: Stack
    id: int  # of the take to make, if there is no output
    output: str
    fps: float
    in_place: bool = False
    naming: Naming = Naming()


class Derive(msgspec.Struct, tag=True):
    """Takes joined at such seams, or else one closed into a cycle."""

    project: str
    takes: list[Take]
    id: int
    name: str
    seam: Seam
    cycling: Cycling | None


Order = Export | Solve | ExportKeys | Flatten | Derive


class Report(msgspec.Struct):
    share: float
    done: bool = False
    problem: str = ""
    take: Take | None = None
    summary: str = ""  # of what was exported, or else done
    timeline: bytes = b""  # that was made
