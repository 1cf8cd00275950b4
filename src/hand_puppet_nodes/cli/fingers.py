"""`handpuppet fingers`."""

from pathlib import Path
from typing import Annotated

import typer

from hand_puppet_nodes.cli.options import AsJson, Fps, Name, Only, RoleMap, print_report
from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.files import EXPORT_SUFFIXES, write_atomically


def fingers(
    markers: Annotated[Path, typer.Argument(help="A C3D, TRC, TSV or CSV file.")],
    marker_map: Annotated[
        Path,
        typer.Option(
            "--map", metavar="YAML", help="The marker map: `role: marker name` under each side."
        ),
    ],
    output: Annotated[
        Path, typer.Option("--output", "-o", help="A .glb, .gltf, .bvh, .fbx or .csv.")
    ],
    marker_set: Annotated[
        str,
        typer.Option(
            "--set", help="The marker set: 16F-4T, 8F-4T, 6F-4T, 6F-2T, 4F-4T, 4F-2T or static."
        ),
    ] = "6F-2T",
    solver: Annotated[
        str, typer.Option(metavar="fitted|paper", help="Our fitted method, or the paper's.")
    ] = "fitted",
    compare: Annotated[bool, typer.Option("--compare", help="Report on every marker set.")] = False,
    calibration: Annotated[
        Path | None, typer.Option(metavar="MARKERS", help="A range-of-motion take of the hand.")
    ] = None,
    actor: Annotated[
        str,
        typer.Option(help="The performer whose markers to use, if the names occur more than once."),
    ] = "",
    rate: Annotated[float, typer.Option(help="Frames a second, if the file does not say.")] = 0.0,
    units: Annotated[
        str, typer.Option(metavar="m|cm|mm|in", help="The file's unit of length.")
    ] = "auto",
    up: Annotated[str, typer.Option(metavar="x|y|z", help="The file's upward axis.")] = "auto",
    cutoff: Annotated[
        float, typer.Option(help="The filter's cutoff in hertz; 0 for no filter.")
    ] = 20.0,
    gap: Annotated[float, typer.Option(help="The longest gap to fill, in seconds.")] = 0.1,
    pose_at: Annotated[
        float,
        typer.Option(show_default=False, help="The time of the pose that the set `static` holds."),
    ] = -1.0,
    character: Annotated[
        str,
        typer.Option(
            metavar="FILE", help="A character's file, or mannequin, to put the fingers on."
        ),
    ] = "",
    roles: RoleMap = "",
    body: Annotated[
        Path | None, typer.Option(metavar="CLIP", help="Merge the fingers onto this clip.")
    ] = None,
    offset: Annotated[
        float, typer.Option(help="Seconds into --body at which the fingers start.")
    ] = 0.0,
    fps: Fps = None,
    name: Name = "",
    only: Only = False,
    as_json: AsJson = False,
) -> None:
    """Solve fingers from a few optical markers."""
    from hand_puppet_nodes.geometry.compiled import explaining_delay
    from hand_puppet_nodes.performance.fingers.settings import MarkerReading, Reconstructing
    from hand_puppet_nodes.pipeline.fingers import Files, SolvedTake
    from hand_puppet_nodes.project.outputs import check_export

    inputs = markers, marker_map, calibration, body, character, roles
    check_export(output, (*EXPORT_SUFFIXES, ".csv"), *inputs)
    as_table = output.suffix.lower() == ".csv"
    if as_table and (character or body or fps):
        raise PuppetError(f"{output}: --character, --body and --fps are for animations, not tables")
    if (roles and not character) or (offset and not body):
        raise PuppetError("--roles needs a --character, and --offset a --body")
    reading = MarkerReading().updated({"rate": rate, "units": units, "up": up})
    arguments = {
        "set": marker_set,
        "solver": solver,
        "cutoff": cutoff,
        "gap": gap,
        "pose_at": pose_at,
    }
    with explaining_delay():
        files = Files(markers, marker_map, actor, calibration)
        take = SolvedTake(files, reading, Reconstructing().updated(arguments))
    report = {"output": str(output)} | take.report(compare)
    if as_table:
        write_atomically(output, take.table())
    else:
        from hand_puppet_nodes.formats.character import load_character
        from hand_puppet_nodes.formats.clip_settings import Naming
        from hand_puppet_nodes.pipeline.finger_clips import export_hands

        loaded = load_character(character, roles) if character else None
        report["animation"] = export_hands(
            take.frames(), output, loaded, body, offset, fps or 0.0, Naming(name, only)
        )
    print_report(report, as_json)
