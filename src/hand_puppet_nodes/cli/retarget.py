"""`handpuppet retarget`."""

from pathlib import Path
from typing import Annotated

import typer

from hand_puppet_nodes.cli import clip_options as shared
from hand_puppet_nodes.cli.batch import Report, check_extra, run_on
from hand_puppet_nodes.cli.options import AsJson, Carrier, Fps, Name, Only, RoleMap, Travel
from hand_puppet_nodes.errors import concerning


def retarget(
    source: shared.Source,
    output: shared.Output,
    character: Annotated[
        str, typer.Option(metavar="FILE", help="A humanoid glTF, VRM, FBX or BVH, or mannequin.")
    ] = "mannequin",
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
    """Put a clip on another character, with its feet planted."""
    from hand_puppet_nodes.formats.character import load_character
    from hand_puppet_nodes.formats.clip_settings import UNITS, Naming
    from hand_puppet_nodes.formats.contact_file import read_contacts, write_contacts
    from hand_puppet_nodes.formats.exports import export, on_frames
    from hand_puppet_nodes.pipeline.applying import begin_applying
    from hand_puppet_nodes.pipeline.clips import open_clip, parts_by_name, timing

    inputs = character, roles, clip_roles  # contacts may be saved back to their own file
    check_extra(save_contacts, (".yaml", ".yml"), source, *inputs)
    reading = shared.reading_of(clip, units, up, t_pose, clip_roles)
    loaded = load_character(character, roles)

    def work(one: Path, written: Path) -> Report:
        opened = open_clip(one, reading, start, end)
        spans = read_contacts(contacts, parts_by_name(opened)) if contacts else {}
        with concerning(one):
            finish = begin_applying(opened, loaded, spans, root)
            del opened  # which is as large as the result
            applied = finish()
            del finish
            footage = applied.footage.named(Naming(name, only))
            motion = export(footage, written, fps or 0.0, UNITS[bvh_units], travel=travel)
            framed = applied.on(on_frames(footage.motion, written.suffix.lower(), fps or 0.0))
        if save_contacts:
            write_contacts(save_contacts, applied.spans)
        slides = {
            "foot_slide_before_mm": applied.source_slide,
            "foot_slide_after_mm": framed.slide(framed.footage.motion),
        }
        return framed.report | timing(motion) | slides

    run_on(source, output, to, work, as_json, *inputs)
