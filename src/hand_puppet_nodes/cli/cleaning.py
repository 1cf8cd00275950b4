"""`handpuppet edit` and `handpuppet check`."""

import json
import shlex
import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import msgspec
import typer

from hand_puppet_nodes.cleaning import settings as tools
from hand_puppet_nodes.cli import clip_options as shared
from hand_puppet_nodes.cli.batch import Report, check_extra, clips_in, run_on
from hand_puppet_nodes.cli.options import AsJson, Carrier, Fps, Name, Only, RoleMap, Travel
from hand_puppet_nodes.errors import PuppetError, concerning, printable

if TYPE_CHECKING:
    from hand_puppet_nodes.formats.clip_settings import Reading
    from hand_puppet_nodes.pipeline.applying import Applied


def _option(tool: type[tools.Tool], name: str, metavar: str) -> Any:
    rule = tool.rule(name)
    usual = f" The default is {rule.default:g}." if name in ("ease", "cutoff", "gravity") else ""
    return typer.Option(metavar=metavar, help=rule.description + usual)


def _switch(name: str, words: str) -> Any:
    return typer.Option(f"--{name}", help=words)


def edit(
    source: shared.Source,
    output: shared.Output,
    start: shared.Start = None,
    end: shared.End = None,
    parts: Annotated[str | None, _option(tools.Tool, "parts", "A,B")] = None,
    ease: Annotated[float | None, _option(tools.Tool, "ease", "SECONDS")] = None,
    trim: Annotated[bool, _switch("trim", "Keep only the range.")] = False,
    mirror: Annotated[bool, _switch("mirror", "Exchange left and right.")] = False,
    reverse: Annotated[bool, _switch("reverse", "Play the range backwards.")] = False,
    smooth: Annotated[bool, _switch("smooth", "Remove jitter and pops.")] = False,
    cutoff: Annotated[float | None, _option(tools.Smooth, "cutoff", "HZ")] = None,
    exaggerate: Annotated[float | None, _option(tools.Exaggerate, "amount", "X")] = None,
    overlap: Annotated[float | None, _option(tools.Overlap, "lag", "SECONDS")] = None,
    offset: Annotated[str | None, _option(tools.Offset, "move", "X,Y,Z")] = None,
    rotate: Annotated[str | None, _option(tools.Offset, "rotate", "X,Y,Z")] = None,
    plant: Annotated[
        bool, _switch("plant", "Pin the hands or feet in --parts; with none, every footstep.")
    ] = False,
    physics: Annotated[bool, _switch("physics", "Put each flight on a parabola.")] = False,
    gravity: Annotated[float | None, _option(tools.Physics, "gravity", "G")] = None,
    stretch: Annotated[float | None, _option(tools.Retime, "stretch", "X")] = None,
    speed: Annotated[str | None, _option(tools.Retime, "speed", "CURVE")] = None,
    character: shared.Onto = "",
    roles: RoleMap = "",
    contacts: shared.ContactsFile = None,
    save_contacts: shared.SaveContacts = None,
    to: shared.To = None,
    clip: shared.WhichClip = "",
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
    """Clean up or change a range of a clip, or some of its parts."""
    chosen = tools.tools_of(locals())

    from hand_puppet_nodes.formats.clip_settings import UNITS, Naming
    from hand_puppet_nodes.formats.contact_file import write_contacts
    from hand_puppet_nodes.formats.exports import export
    from hand_puppet_nodes.pipeline.cleaning import edited
    from hand_puppet_nodes.pipeline.clips import timing

    inputs = character, roles, clip_roles
    check_extra(save_contacts, (".yaml", ".yml"), source, *inputs)
    reading = shared.reading_of(clip, units, up, t_pose, clip_roles)
    applied_from = _applier(reading, character, roles, contacts)

    def work(one: Path, written: Path) -> Report:
        applied = applied_from(one)
        with concerning(one):
            now, notes = edited(applied, chosen)
            footage = now.footage.named(Naming(name, only))
            motion = export(footage, written, fps or 0.0, UNITS[bvh_units], travel=travel)
        if save_contacts:
            write_contacts(save_contacts, now.spans)
        report = now.report | timing(motion)
        report["tools"] = [type(tool).__name__.lower() for tool in chosen]
        if applied.roles:
            report["foot_slide_before_mm"] = applied.slide(applied.footage.motion)
            report["foot_slide_after_mm"] = now.slide(now.footage.motion)
        return report | {"warnings": notes}

    run_on(source, output, to, work, as_json, *inputs)


def check(
    source: shared.Source,
    start: shared.Start = None,
    end: shared.End = None,
    character: shared.Onto = "",
    roles: RoleMap = "",
    contacts: shared.ContactsFile = None,
    clip: shared.WhichClip = "",
    units: shared.Units = "auto",
    up: shared.Up = "auto",
    t_pose: shared.TPose = "auto",
    clip_roles: shared.ClipRoles = "",
    as_json: AsJson = False,
) -> None:
    """List a clip's foot slides, jitter and other faults, and how to mend each."""
    from hand_puppet_nodes.geometry.compiled import explaining_delay
    from hand_puppet_nodes.pipeline.cleaning import findings_in

    reading = shared.reading_of(clip, units, up, t_pose, clip_roles)
    applied_from = _applier(reading, character, roles, contacts)

    def work(one: Path) -> Report:
        with explaining_delay():
            applied = applied_from(one)
            with concerning(one):
                found = findings_in(applied, start, end)
        if not as_json:
            print(printable(f"{one}: {len(found) or 'no'} fault{'s' * (len(found) != 1)}"))
            for finding in found:
                print(printable(f"  {_described(finding)}"))
        return applied.report | {"findings": msgspec.to_builtins(found)}

    reports, failed = {}, {}
    for one in [source / clip for clip in clips_in(source)] if source.is_dir() else ():
        try:
            reports[str(one)] = work(one)
        except PuppetError as error:
            failed[str(one)] = str(error)
            print(f"handpuppet: {error}", file=sys.stderr)
    report = {"clips": reports, "failed": failed or None} if source.is_dir() else work(source)
    if as_json:
        print(json.dumps(report, indent=2))
    if failed:
        raise PuppetError(f"{len(failed)} of {len(failed) + len(reports)} clips failed")


def _described(one: tools.Finding) -> str:
    words = [f"--{name}" if v is True else f"--{name}={v}" for name, v in one.mend.items()]
    fault = f"{one.kind.replace('_', ' ')} of {one.size:g} {one.unit} in {one.part}"
    return f"{one.start:.2f} to {one.end:.2f} s: {fault}; edit with {shlex.join(words)}"


def _applier(
    reading: "Reading", character: str, roles: str, contacts: Path | None
) -> Callable[[Path], "Applied"]:
    from hand_puppet_nodes.formats.character import load_character
    from hand_puppet_nodes.formats.contact_file import read_contacts
    from hand_puppet_nodes.pipeline.applying import apply_clip
    from hand_puppet_nodes.pipeline.clips import open_clip, parts_by_name

    if roles and not character:
        raise PuppetError("--roles needs a --character; for the clip's skeleton, give --clip-roles")
    loaded = load_character(character, roles) if character else None

    def applied_from(path: Path) -> "Applied":
        opened = open_clip(path, reading)
        spans = read_contacts(contacts, parts_by_name(opened)) if contacts else {}
        with concerning(path):
            return apply_clip(opened, loaded, spans)

    return applied_from
