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
    from hand_puppet_nodes.formats.clip_settings import ExportOptions, Naming
    from hand_puppet_nodes.project.outputs import check_export

    check_export(output, EXPORT_SUFFIXES, project)
    naming = Naming(name, only)
    if [bool(take), timeline, layers].count(True) > 1:
        raise PuppetError(f"{project}: give one of --layers, --take and --timeline")
    from hand_puppet_nodes.project.contents import lead
    from hand_puppet_nodes.project.recovery import open_store
    from hand_puppet_nodes.shot import edits

    store, options = open_store(project), ExportOptions(fps or 0.0, in_place, naming)
    catalogue, history = store.load()
    work = history.present.work
    shown = work.shot(catalogue.selection.shot)
    actor = lead(shown, catalogue.selection)
    keys = actor and edits.keys_of(actor, catalogue.selection.strip)
    timeline = timeline or not (layers or take or work.listed or not keys)
    if fps and timeline:
        raise PuppetError(f"{project}: --fps is for takes and layers; a timeline has its rate")
    if layers:
        from hand_puppet_nodes.pipeline.shot_export import export_layers

        with concerning(project):
            if actor is None:
                raise PuppetError("there are no layers yet; arm a part and record one")
            shown = edits.only_layers(shown, actor.id)
        report = export_layers(store, output, work, shown, actor.id, options, lambda share: None)
    elif timeline:
        from hand_puppet_nodes.pipeline.timelines import export_keys

        if not (actor and keys):
            raise PuppetError(f"{project}: nothing has been posed on its timeline")
        report = export_keys(
            store, output, work, shown, actor.id, keys[1].id, options, lambda share: None
        )
    else:
        from hand_puppet_nodes.pipeline.takes import export_take
        from hand_puppet_nodes.shot.takes import find_take

        with concerning(project):
            chosen = find_take(work.listed, take)
        report = export_take(store, output, chosen, options)
    if store.recovery:
        report["recovery"] = store.recovery
    print_report(report, as_json)
