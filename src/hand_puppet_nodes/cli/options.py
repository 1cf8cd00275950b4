"""Options and output that several commands share."""

import json
import re
from collections.abc import Mapping
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from hand_puppet_nodes.errors import PuppetError, printable


def _fps(fps: float | None) -> float | None:
    if fps is not None and not 1 <= fps <= 1000:
        raise PuppetError(f"--fps must be from 1 to 1000, not {fps:g}")
    return fps


def _namespace(name: str) -> str:
    if not re.fullmatch(r"(/?[A-Za-z_][A-Za-z0-9_]{0,99}(/[A-Za-z_][A-Za-z0-9_]*)*)?/?", name):
        raise PuppetError(f"'{name}' is not a ROS name; use a letter, then letters, digits or _")
    return name


class Carrier(StrEnum):
    hips = "hips"
    root = "root"


class Mount(StrEnum):
    desktop = "desktop"
    headset = "headset"
    screentop = "screentop"


Recording = Annotated[
    Path, typer.Argument(metavar="HANDS", help="A Leap recording, a bag, a project or a video.")
]
Animated = Annotated[
    Path,
    typer.Option(
        "--output", "-o", help="The animated character: .glb, .gltf, .bvh, .fbx or .vrma."
    ),
]
Namespace = Annotated[str, typer.Option(callback=_namespace, help="The puppet's namespace.")]
WhichTake = Annotated[
    str, typer.Option(help="A project's take, by id or name; by default the newest.")
]
InPlace = Annotated[
    bool, typer.Option("--in-place", help="Leave out the travel and the turning of a walk.")
]
Travel = Annotated[
    Carrier,
    typer.Option(
        case_sensitive=False,
        help="The joint that carries the travel and heading; a root is added if need be.",
    ),
]
Fps = Annotated[
    float | None,
    typer.Option(callback=_fps, help="The output's frame rate."),
]
MountOption = Annotated[
    Mount | None,
    typer.Option(case_sensitive=False, help="How the Leap was mounted; desktop by default."),
]
RoleMap = Annotated[
    str, typer.Option(metavar="YAML", help="A map of `role: joint name`: a file, or its text.")
]
ParamsFile = Annotated[
    Path | None, typer.Option(help="A ROS 2 parameter file, as the live graph takes.")
]
HandModel = Annotated[str, typer.Option(metavar="FILE", help="MediaPipe's hand_landmarker.task.")]
AcceptMetrics = Annotated[
    bool,
    typer.Option(
        "--accept-mediapipe-metrics",
        help="For a video: agree that MediaPipe may send usage metrics to Google.",
    ),
]
Name = Annotated[
    str,
    typer.Option("--name", help="The animation's name. It replaces any animation of that name."),
]
Only = Annotated[bool, typer.Option("--only", help="Leave out the character's own animations.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print the report as JSON.")]


def print_report(report: Mapping[str, object], as_json: bool) -> None:
    if as_json:
        print(json.dumps(report, indent=2))
    else:
        _print_table(report, "")


def _print_table(report: Mapping[str, object], indent: str) -> None:
    width = max(map(len, report), default=0) + 1
    for key, value in report.items():
        label = indent + (printable(key) if indent else key.replace("_", " ")) + ":"
        if isinstance(value, Mapping):
            print(label)
            _print_table(value, indent + "  ")
        elif value is not None and not (isinstance(value, list) and not value):
            text = ", ".join(map(str, value)) if isinstance(value, list) else str(value)
            print(f"{label:{len(indent) + width}} {printable(text)}")
