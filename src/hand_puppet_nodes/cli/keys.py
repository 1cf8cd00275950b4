"""`handpuppet keys`."""

from pathlib import Path
from typing import Annotated

import typer

from hand_puppet_nodes.cli import clip_options as shared
from hand_puppet_nodes.cli.batch import Report, check_extra, run_on
from hand_puppet_nodes.cli.options import AsJson, Carrier, Fps, Name, Only, RoleMap, Travel
from hand_puppet_nodes.errors import PuppetError, concerning
from hand_puppet_nodes.files import check_output, write_atomically
from hand_puppet_nodes.motion.keys.settings import check_tolerance


def keys(
    source: shared.Source,
    output: shared.Output,
    tolerance: Annotated[
        float | None,
        typer.Option(
            metavar="MM",
            help="How far any joint may stray; by default 10, or less for small motion.",
        ),
    ] = None,
    count: Annotated[
        int | None, typer.Option(min=2, help="The number of keys, whatever the error.")
    ] = None,
    per_part: Annotated[
        bool, typer.Option("--per-part", help="Give each part keys of its own.")
    ] = False,
    method: Annotated[
        str,
        typer.Option(
            metavar="optimal|mutual-information|line-of-action",
            help="The method that chooses the keys.",
        ),
    ] = "optimal",
    curves: Annotated[
        str,
        typer.Option(
            metavar="linear|cubic",
            help="The interpolation between keys. Not every program plays cubic exactly.",
        ),
    ] = "linear",
    window: Annotated[
        float | None,
        typer.Option(help="Seconds over which the last two methods score a frame; 1 by default."),
    ] = None,
    levels: Annotated[
        int | None, typer.Option(help="The number of bins for mutual information; 256 by default.")
    ] = None,
    spacing: Annotated[
        float | None,
        typer.Option(help="The least seconds between the last two methods' keys; 0.2 by default."),
    ] = None,
    picture: Annotated[
        Path | None, typer.Option(metavar="PNG", help="Draw the key poses over their curve.")
    ] = None,
    character: Annotated[
        str, typer.Option(metavar="FILE", help="Retarget the clip to this character first.")
    ] = "",
    roles: RoleMap = "",
    contacts: shared.ContactsFile = None,
    save_contacts: shared.SaveContacts = None,
    root: shared.RootOption = shared.Root.auto,
    to: shared.To = None,
    clip: shared.WhichClip = "",
    start: shared.Start = None,
    end: shared.End = None,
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
    """Reduce a clip or a take to a few keys, of whole poses or for each part."""
    from hand_puppet_nodes.formats.character import load_character
    from hand_puppet_nodes.formats.clip_settings import UNITS, Naming
    from hand_puppet_nodes.formats.contact_file import read_contacts, write_contacts
    from hand_puppet_nodes.motion.keys.extraction import Keying
    from hand_puppet_nodes.pipeline.applying import apply_clip
    from hand_puppet_nodes.pipeline.clips import open_clip, parts_by_name
    from hand_puppet_nodes.pipeline.key_picture import key_picture
    from hand_puppet_nodes.pipeline.reduction import BLENDER_STRAYS, reduce

    if tolerance is not None and count is not None:
        raise PuppetError("give --tolerance or --count, not both")
    check_tolerance(tolerance, may_be_0=False)
    if (roles or root != shared.Root.auto) and not character:
        raise PuppetError("--roles and --root need a --character, which may be the clip itself")
    inputs = character, roles, clip_roles  # contacts may be saved back to their own file
    check_extra(save_contacts, (".yaml", ".yml"), source, *inputs)
    check_extra(picture, (".png",), source, *inputs)
    arguments = {"tolerance": tolerance, "count": count, "method": method, "curves": curves}
    arguments |= {"window": window, "levels": levels, "spacing": spacing, "per_part": per_part}
    keying = Keying().updated(
        {name: value for name, value in arguments.items() if value is not None}
    )
    reading = shared.reading_of(clip, units, up, t_pose, clip_roles)
    loaded = load_character(character, roles) if character else None

    def work(one: Path, written: Path) -> Report:
        opened = open_clip(one, reading, start, end)
        spans = read_contacts(contacts, parts_by_name(opened)) if contacts else {}
        with concerning(one):
            applied = apply_clip(opened, loaded, spans, root)
            reduction = reduce(applied, keying, written.suffix.lower(), fps or 0.0, travel=travel)
            content = reduction.encoded(Naming(name, only), UNITS[bvh_units])
            report = reduction.report()
        if reduction.strays_in_blender:
            report["advice"] = f"{BLENDER_STRAYS}; for them, leave out --curves cubic"
        if picture:
            textures = opened.footage.gltf.pictures + (loaded.gltf.pictures if loaded else [])
            check_output(picture, (".png",), *textures)
            write_atomically(picture, key_picture(reduction))
        if save_contacts:
            write_contacts(save_contacts, applied.spans)
        write_atomically(written, content)
        return report if as_json else report | {"key_times": None}

    run_on(source, output, to, work, as_json, *inputs)
