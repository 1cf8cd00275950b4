"""`handpuppet export`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from hand_puppet_nodes.cli.clip_options import BvhUnit, BvhUnits, Format
from hand_puppet_nodes.cli.options import (
    AsJson,
    Carrier,
    Fps,
    InPlace,
    Name,
    Only,
    Travel,
    WhichTake,
    print_report,
)
from hand_puppet_nodes.errors import PuppetError, concerning
from hand_puppet_nodes.files import EXPORT_SUFFIXES

if TYPE_CHECKING:
    from hand_puppet_nodes.formats.clip_settings import ClipSet


def export(
    project: Annotated[Path, typer.Argument(help="A project file.")],
    which: Annotated[
        str,
        typer.Argument(metavar="SHOT", help="A shot's id or name; by default the open one."),
    ] = "",
    output: Annotated[
        Path | None,
        typer.Option(
            "--output",
            "-o",
            help="A .glb, .gltf, .bvh, .fbx or .vrma. By default a shot goes beside its project.",
        ),
    ] = None,
    shot: Annotated[
        bool, typer.Option("--shot", help="Export the shot, with every actor and camera.")
    ] = False,
    actor: Annotated[str, typer.Option(help="Export only this actor, by id or name.")] = "",
    take: WhichTake = "",
    timeline: Annotated[
        bool,
        typer.Option(
            "--timeline", help="Export the posed keys; the default if there are no takes."
        ),
    ] = False,
    layers: Annotated[bool, typer.Option("--layers", help="Export the layers, flattened.")] = False,
    clips: Annotated[
        bool, typer.Option("--clips", help="Export the character's named clips, reduced to keys.")
    ] = False,
    each: Annotated[
        Format | None,
        typer.Option(
            case_sensitive=False, help="With --clips, write a file for each, in a folder or a .zip."
        ),
    ] = None,
    curves: Annotated[
        str,
        typer.Option(metavar="linear|cubic", help="With --clips, the interpolation between keys."),
    ] = "linear",
    fps: Fps = None,
    bvh_units: BvhUnits = BvhUnit.m,
    in_place: InPlace = False,
    name: Name = "",
    only: Only = False,
    travel: Travel = Carrier.hips,
    as_json: AsJson = False,
) -> None:
    """Export a project's take, or else a shot, its keys, its layers or its named clips."""
    from hand_puppet_nodes.formats.clip_settings import UNITS, ClipSet, ExportOptions, Naming
    from hand_puppet_nodes.project.outputs import beside, check_export

    if clips:
        if take or shot or timeline or layers or in_place or name or travel != Carrier.hips:
            raise PuppetError(f"{project}: --clips goes alone; each has its own name and travel")
        given = {"format": each or "glb", "each": bool(each), "fps": fps or 0, "curves": curves}
        wanted = ClipSet(only=only).updated({name: str(value) for name, value in given.items()})
        return print_report(_named_clips(project, which, actor, output, wanted), as_json)
    if each or curves != "linear":
        raise PuppetError(f"{project}: --each and --curves are for --clips")
    shot = shot or (bool(which or actor) and not (timeline or layers))
    if [bool(take), shot, timeline, layers].count(True) > 1:
        raise PuppetError(f"{project}: give one of --layers, --take, --timeline and --shot")
    if output:
        check_export(output, EXPORT_SUFFIXES, project)
    elif not shot:
        raise typer.BadParameter("it is needed, except with --shot.", param_hint="--output")
    from hand_puppet_nodes.project.contents import lead
    from hand_puppet_nodes.project.recovery import open_store
    from hand_puppet_nodes.shot import edits
    from hand_puppet_nodes.shot.model import find

    store = open_store(project)
    options = ExportOptions(fps or 0.0, in_place, Naming(name, only), travel, UNITS[bvh_units])
    catalogue, history = store.load()
    work, selection = history.present.work, catalogue.selection
    shown = work.shot(selection.shot)
    if (layers or timeline) and not actor:  # an older project's may be in a shot of their own
        having = (
            one
            for one in (shown, *work.shots)
            if any((t.kind == "keys") == timeline for a in one.actors for t in a.tracks)
        )
        shown = next(having, shown)
    with concerning(project):
        shown = find(work.shots, which, "shot") if which else shown
        named = find(shown.actors, actor, "actor") if actor else None
        if named and named.kind != "character" and not shot:
            raise PuppetError(f"{named.name} is a {named.kind}; export it with --shot")
    owner = named or lead(shown, selection)
    keys = owner and edits.keys_of(owner, selection.strip)
    timeline = timeline or not (shot or layers or take or work.listed or not keys)
    if fps and timeline:
        raise PuppetError(f"{project}: --fps is for takes and layers; a timeline has its rate")
    output = output or beside(
        project, f"{shown.name} {named.name}" if named else shown.name, ".glb"
    )
    job = store, output, work
    if shot:
        from hand_puppet_nodes.pipeline.shot_export import export_shot

        report = export_shot(*job, shown, named.id if named else None, options, lambda _: None)
    elif layers:
        from hand_puppet_nodes.pipeline.shot_export import export_layers

        with concerning(project):
            if owner is None:
                raise PuppetError("there are no layers yet; arm a part and record one")
            shown = edits.only_layers(shown, owner.id)
        report = export_layers(*job, shown, owner.id, options, lambda _: None)
    elif timeline:
        from hand_puppet_nodes.pipeline.timelines import export_keys

        if not (owner and keys):
            raise PuppetError(f"{project}: nothing has been posed on its timeline")
        report = export_keys(*job, shown, owner.id, keys[1].id, options, lambda _: None)
    else:
        from hand_puppet_nodes.pipeline.takes import export_take
        from hand_puppet_nodes.shot.takes import find_take

        with concerning(project):
            chosen = find_take(work.listed, take)
        report = export_take(store, output, chosen, options)
    if store.recovery:
        report["recovery"] = store.recovery
    return print_report(report, as_json)


def _named_clips(
    project: Path, which: str, actor: str, output: Path | None, options: "ClipSet"
) -> dict[str, object]:
    from hand_puppet_nodes.pipeline.named_clips import export_clips
    from hand_puppet_nodes.project.contents import lead
    from hand_puppet_nodes.project.outputs import beside, check_export
    from hand_puppet_nodes.project.recovery import open_store
    from hand_puppet_nodes.shot.model import find
    from hand_puppet_nodes.shot.named_clips import clips_of

    options, store = options.for_output(output), open_store(project)
    catalogue, history = store.load()
    work = history.present.work
    with concerning(project):
        shot = find(work.shots, which, "shot") if which else work.shot(catalogue.selection.shot)
        owner = find(shot.actors, actor, "actor") if actor else lead(shot, catalogue.selection)
        if not (owner and (clips := clips_of(work.named_clips, work.shots, owner.rig))):
            raise PuppetError(
                "that character has no named clips; add them in the studio's inspector"
            )
    output = output or beside(project, f"{owner.name} clips", "" if options.each else ".glb")
    if not options.each:
        check_export(output, EXPORT_SUFFIXES, project)
    report = export_clips(store, output, work, clips, options, lambda _: None)
    return report | ({"recovery": store.recovery} if store.recovery else {})
