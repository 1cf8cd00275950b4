"""`handpuppet export`."""

from pathlib import Path
from typing import Annotated

import typer

from hand_puppet_nodes.cli.options import Animated, AsJson, Fps, InPlace, WhichTake, print_report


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
    as_json: AsJson = False,
) -> None:
    """Export a take as it was performed, and as it is trimmed; or the timeline or the layers."""
    from hand_puppet_nodes.animation.takes import find_take
    from hand_puppet_nodes.errors import PuppetError, concerning
    from hand_puppet_nodes.files import EXPORT_SUFFIXES, check_output
    from hand_puppet_nodes.pipeline.takes import export_take
    from hand_puppet_nodes.takes.store import Store

    check_output(output, EXPORT_SUFFIXES, project)
    takes = (store := Store(project)).takes()
    if layers:
        from hand_puppet_nodes.pipeline.layers import export_stored_stack

        if take or timeline:
            raise PuppetError(f"{project}: give one of --layers, --take and --timeline")
        print_report(export_stored_stack(store, output, fps or 0.0), as_json)
        return
    if timeline or not (takes or take or store.timeline() is None):
        from hand_puppet_nodes.pipeline.timelines import export_stored

        if take or fps:
            raise PuppetError(f"{project}: --take and --fps are for takes; a timeline has its rate")
        if in_place:
            raise PuppetError(f"{project}: --in-place is for takes")
        print_report(export_stored(store, output), as_json)
        return
    with concerning(project):
        chosen = find_take(takes, take)
    clip = export_take(store, chosen, output, fps or 0.0, in_place=in_place)
    report = {"output": str(output), "take": chosen.name, "character": chosen.character}
    print_report(report | {"frames": len(clip.times), "duration": round(clip.duration, 3)}, as_json)
