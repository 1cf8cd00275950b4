"""`handpuppet perform`."""

import gc
import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from hand_puppet_nodes.cli.clip_options import BvhUnit, BvhUnits
from hand_puppet_nodes.cli.options import (
    AcceptMetrics,
    Animated,
    AsJson,
    Carrier,
    Fps,
    HandModel,
    InPlace,
    MountOption,
    Name,
    Namespace,
    Only,
    ParamsFile,
    Recording,
    RoleMap,
    Travel,
    WhichTake,
    print_report,
)
from hand_puppet_nodes.errors import printable
from hand_puppet_nodes.files import EXPORT_SUFFIXES, check_output


class ViewSide(StrEnum):
    front = "front"
    back = "back"


def perform(
    hands: Recording,
    output: Animated,
    character: Annotated[
        str, typer.Option(metavar="FILE", help="A glTF, VRM, FBX or BVH, or mannequin.")
    ] = "",
    roles: RoleMap = "",
    scheme: Annotated[
        str,
        typer.Option(metavar="NAME|FILE", help="The control scheme; by default the recorded one."),
    ] = "",
    style: Annotated[
        str,
        typer.Option(
            metavar="NAME|CLIP", help="The walking style: a preset, or a clip to learn from."
        ),
    ] = "",
    set_file: Annotated[
        Path | None,
        typer.Option("--set", metavar="FILE", help="A mesh with steps and slopes to walk on."),
    ] = None,
    fps: Fps = None,
    bvh_units: BvhUnits = BvhUnit.m,
    in_place: InPlace = False,
    view: Annotated[
        ViewSide | None,
        typer.Option(
            case_sensitive=False, help="The side that the puppet was seen from; front by default."
        ),
    ] = None,
    left_handed: Annotated[
        bool, typer.Option("--left-handed", help="The left hand holds the body.")
    ] = False,
    fingers: Annotated[
        bool, typer.Option("--fingers", help="The character's fingers follow the hands too.")
    ] = False,
    mount: MountOption = None,
    params_file: ParamsFile = None,
    take: WhichTake = "",
    namespace: Namespace = "",
    accept_metrics: AcceptMetrics = False,
    hand_model: HandModel = "",
    name: Name = "",
    only: Only = False,
    travel: Travel = Carrier.hips,
    as_json: AsJson = False,
) -> None:
    """Turn recorded hands into an animated character."""
    from hand_puppet_nodes.project.outputs import check_export

    clips = style, style.rpartition("#")[0]
    inputs = hands, character, roles, scheme, params_file, hand_model, set_file, *clips
    check_export(output, EXPORT_SUFFIXES, *inputs)
    from hand_puppet_nodes.formats.clip_settings import UNITS, Naming
    from hand_puppet_nodes.formats.exports import export
    from hand_puppet_nodes.pipeline.recordings import cast, on_set, open_recorded
    from hand_puppet_nodes.pipeline.rendition import render, video_settings
    from hand_puppet_nodes.pipeline.tuning import Tuning

    arguments = {"view": view and view.value, "left_handed": left_handed, "fingers": fingers}
    arguments |= {"scheme": scheme, "style": style}
    chosen = {name: value for name, value in arguments.items() if value}
    tuning = Tuning.read(params_file).choosing(chosen)
    gc.freeze()  # or reading would set off collections over all that was imported
    video = video_settings(params_file, accept_metrics, hand_model)
    recorded = open_recorded(hands, mount or tuning.mount, take, namespace, video)
    recorded = on_set(recorded, set_file) if set_file else recorded
    loaded = cast(character, roles, recorded.character)
    check_output(output, EXPORT_SUFFIXES, loaded.rig.mesh.path)  # a bag names its own
    rendition = render(hands, recorded, loaded, tuning, bool(scheme), in_place)
    footage = rendition.footage.named(Naming(name, only))
    motion = export(footage, output, fps or 0.0, UNITS[bvh_units], travel=travel)
    for note in rendition.notes:
        print(printable(note), file=sys.stderr)
    report = {
        "output": str(output),
        "character": loaded.rig.name,
        "frames": len(motion.times),
        "duration": round(motion.duration, 3),
        "share_controlled": round(rendition.share_controlled, 3),
    }
    print_report(report, as_json)
