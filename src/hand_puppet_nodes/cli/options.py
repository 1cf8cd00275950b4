"""Options and output that several commands share."""

import json
from collections.abc import Mapping
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from hand_puppet_nodes.errors import PuppetError, printable


class Mount(StrEnum):
    desktop = "desktop"
    headset = "headset"
    screentop = "screentop"


Recording = Annotated[Path, typer.Argument(metavar="HANDS", help="A Leap recording.")]
MountOption = Annotated[
    Mount | None,
    typer.Option(case_sensitive=False, help="How the Leap was placed; desktop unless told."),
]
RoleMap = Annotated[str, typer.Option(metavar="YAML", help="A map of `role: joint name`.")]
ParamsFile = Annotated[
    Path | None, typer.Option(help="A ROS 2 parameter file, as the live graph takes.")
]
AsJson = Annotated[bool, typer.Option("--json", help="Print the report as JSON.")]


def check_output(output: Path, suffix: str, *inputs: Path) -> None:
    if output.suffix.lower() != suffix:
        raise PuppetError(f"{output}: this command writes {suffix} files; end the name with that")
    if not output.parent.is_dir():
        raise PuppetError(f"{output}: the folder {output.parent} does not exist")
    if output.resolve() in [path.resolve() for path in inputs]:
        raise PuppetError(f"{output}: is also an input; choose another name")


def print_report(report: Mapping[str, object], as_json: bool) -> None:
    if as_json:
        print(json.dumps(report, indent=2))
    else:
        _print_table(report, "")


def _print_table(report: Mapping[str, object], indent: str) -> None:
    width = max(map(len, report), default=0) + 1
    for key, value in report.items():
        label = indent + (key if indent else key.replace("_", " ")) + ":"
        if isinstance(value, Mapping):
            print(label)
            _print_table(value, indent + "  ")
        elif value not in ([], None):
            text = ", ".join(map(str, value)) if isinstance(value, list) else str(value)
            print(f"{label:{len(indent) + width}} {printable(text)}")
