"""`handpuppet export`."""

from pathlib import Path
from typing import Annotated

import typer

from hand_puppet_nodes.cli.options import (
    Animated,
    AsJson,
    Fps,
    InPlace,
    Name,
    Only,
    WhichTake,
    print_report,
)
from hand_puppet_nodes.errors import PuppetError, concerning
from hand_puppet_nodes.files import EXPORT_SUFFIXES


def export(
    project: Annotated[Path, typer.Argument(help="A project file.")],
    output: Animated,
    take: WhichTake = "",
    timeline: Annotated[
        bool, typer.Option("--timeline", help="The posed keys; the default if it has no takes.")
    ] = False,
    layers: Annotated[bool, typer.Option("--layers", help="The layers, flattened.")] = False,
    fps: Fps = None,
    in_place: InPlace = False,
    name: Name = "",
    only: Only = False,
    as_json: AsJson = False,
) -> None:
    """Export a take as it was performed, and as it is trimmed; or the timeline or the layers."""
    from hand_puppet_nodes.formats.clip_settings import Naming
    from hand_puppet_nodes.takes.outputs import check_export

    check_export(output, EXPORT_SUFFIXES, project)
    naming = Naming(name, only)
    if [bool(take), timeline, layers].count(True) > 1:
        raise PuppetError(f"{project}: give one of --layers, --take and --timeline")
    from hand_puppet_nodes.takes.recovery import open_store

    takes = (store := open_store(project)).takes()
    timeline = timeline or not (layers or take or takes or store.timeline() is None)
    if fps and timeline:
        raise PuppetError(f"{project}: --fps is for takes and layers; a timeline has its rate")
    if layers:
        from hand_puppet_nodes.pipeline.layers import export_stored_stack

        report = export_stored_stack(store, output, fps or 0.0, in_place, naming)
    elif timeline:
        from hand_puppet_nodes.pipeline.timelines import export_stored

        report = export_stored(store, output, in_place, naming)
    else:
        from hand_puppet_nodes.motion.takes import find_take
        from hand_puppet_nodes.pipeline.takes import export_take

        with concerning(project):
            chosen = find_take(takes, take)
        motion = export_take(store, chosen, output, fps or 0.0, in_place=in_place, naming=naming)
        report = {"output": str(output), "take": chosen.name, "character": chosen.character}
        report |= {"frames": len(motion.times), "duration": round(motion.duration, 3)}
    if store.recovery:
        report["recovery"] = store.recovery
    print_report(report, as_json)
