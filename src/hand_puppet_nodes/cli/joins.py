"""`handpuppet join` and `handpuppet cycle`."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from hand_puppet_nodes.cli import clip_options as shared
from hand_puppet_nodes.cli.options import (
    Animated,
    AsJson,
    Carrier,
    Fps,
    Name,
    Only,
    RoleMap,
    Travel,
    print_report,
)
from hand_puppet_nodes.errors import PuppetError, concerning
from hand_puppet_nodes.files import EXPORT_SUFFIXES

if TYPE_CHECKING:
    from hand_puppet_nodes.formats.clip_settings import Naming, Reading
    from hand_puppet_nodes.pipeline.applying import Applied
    from hand_puppet_nodes.pipeline.joins import Joined

Blend = Annotated[
    float, typer.Option(metavar="SECONDS", help="The time over which the poses are blended.")
]
Find = Annotated[bool, typer.Option("--find", help="Cut where the poses are most alike.")]


def join(
    sources: Annotated[
        list[Path], typer.Argument(metavar="CLIP...", help="BVH, glTF or FBX files, or projects.")
    ],
    output: Animated,
    clips: Annotated[
        str,
        typer.Option(
            "--clip",
            "--take",
            help="A clip of each file, or several of one file, with commas between.",
        ),
    ] = "",
    start: shared.Start = None,
    end: shared.End = None,
    blend: Blend = 0.5,
    find: Find = False,
    character: shared.Onto = "",
    roles: RoleMap = "",
    units: shared.Units = "auto",
    up: shared.Up = "auto",
    t_pose: shared.TPose = "auto",
    clip_roles: shared.ClipRoles = "",
    fps: Fps = None,
    bvh_units: shared.BvhUnits = shared.BvhUnit.m,
    name: Name = "",
    only: Only = False,
    travel: Travel = Carrier.hips,
    as_json: AsJson = False,
) -> None:
    """Join clips end to end, each carrying on from where the last ended."""
    from hand_puppet_nodes.formats.clip_settings import Naming
    from hand_puppet_nodes.motion.joins.settings import Joining
    from hand_puppet_nodes.pipeline import joins

    names = [name.strip() for name in clips.split(",")]
    sources = sources * len(names) if len(sources) == 1 else sources
    names = names * len(sources) if len(names) == 1 else names
    if len(sources) < 2 or len(names) != len(sources):
        raise PuppetError("give two files or more, and with --clip a name for each or one for all")
    joining = Joining().updated({"blend": blend, "find": find})
    readings = [shared.reading_of(name, units, up, t_pose, clip_roles) for name in names]

    def make() -> "Joined":
        return joins.join(_parts(sources, readings, character, roles, start, end), joining)

    _write(
        make,
        output,
        [*sources, character, roles, clip_roles],
        Naming(name, only),
        travel,
        fps,
        bvh_units,
        as_json,
    )


def cycle(
    source: Annotated[Path, typer.Argument(metavar="CLIP", help="A BVH, glTF, FBX or project.")],
    output: Animated,
    clip: shared.WhichClip = "",
    start: shared.Start = None,
    end: shared.End = None,
    blend: Blend = 0.5,
    find: Find = False,
    shortest: Annotated[
        float, typer.Option(metavar="SECONDS", help="The shortest loop that --find may choose.")
    ] = 0.0,
    foot: Annotated[
        str,
        typer.Option(
            metavar="left|right", help="Find one stride that starts on this foot's contact."
        ),
    ] = "auto",
    in_place: Annotated[
        bool, typer.Option("--in-place", help="Leave out the cycle's travel.")
    ] = False,
    character: shared.Onto = "",
    roles: RoleMap = "",
    units: shared.Units = "auto",
    up: shared.Up = "auto",
    t_pose: shared.TPose = "auto",
    clip_roles: shared.ClipRoles = "",
    fps: Fps = None,
    bvh_units: shared.BvhUnits = shared.BvhUnit.m,
    name: Name = "",
    only: Only = False,
    travel: Travel = Carrier.hips,
    as_json: AsJson = False,
) -> None:
    """Close a clip into a seamless cycle."""
    from hand_puppet_nodes.formats.clip_settings import Naming
    from hand_puppet_nodes.motion.joins.settings import Cycling
    from hand_puppet_nodes.pipeline import joins

    arguments = {"blend": blend, "find": find, "shortest": shortest, "in_place": in_place}
    cycling = Cycling().updated(arguments | {"foot": foot})
    reading = shared.reading_of(clip, units, up, t_pose, clip_roles)

    def make() -> "Joined":
        return joins.cycle(
            *_parts([source], [reading], character, roles, start, end)[0], cycling, fps or 0.0
        )

    _write(
        make,
        output,
        [source, character, roles, clip_roles],
        Naming(name, only),
        travel,
        fps,
        bvh_units,
        as_json,
    )


def _parts(
    sources: list[Path],
    readings: list["Reading"],
    character: str,
    roles: str,
    start: float | None,
    end: float | None,
) -> list[tuple[str, "Applied"]]:
    from hand_puppet_nodes.formats.character import MANNEQUIN, load_character
    from hand_puppet_nodes.pipeline.applying import apply_clip
    from hand_puppet_nodes.pipeline.clips import open_clip

    loaded = load_character(character or MANNEQUIN, roles) if character or roles else None
    parts = []
    for source, reading in zip(sources, readings, strict=True):
        opened = open_clip(source, reading, start, end)
        with concerning(source):
            name = f"{source} ({reading.clip})" if reading.clip else str(source)
            parts.append((name, apply_clip(opened, loaded, {})))
    return parts


def _write(
    make: Callable[[], "Joined"],
    output: Path,
    inputs: list[Path | str],
    naming: "Naming",
    travel: Carrier,
    fps: float | None,
    bvh_units: shared.BvhUnit,
    as_json: bool,
) -> None:
    from hand_puppet_nodes.formats.clip_settings import UNITS
    from hand_puppet_nodes.formats.exports import export
    from hand_puppet_nodes.geometry.compiled import explaining_delay
    from hand_puppet_nodes.pipeline.clips import timing
    from hand_puppet_nodes.project.outputs import check_export

    check_export(output, EXPORT_SUFFIXES, *inputs)
    with explaining_delay():
        made = make()
        motion = export(
            made.footage.named(naming), output, fps or 0.0, UNITS[bvh_units], travel=travel
        )
    print_report({"output": str(output)} | timing(motion) | made.report, as_json)
