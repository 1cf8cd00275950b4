"""Commands that clean up a strip, and check its motion."""

import dataclasses
from dataclasses import dataclass

from msgspec.structs import replace

from hand_puppet_nodes.cleaning import settings as tools
from hand_puppet_nodes.commands import Answer, command
from hand_puppet_nodes.editor.commands.strips import WhichStrip
from hand_puppet_nodes.editor.editor import Editor
from hand_puppet_nodes.editor.posing import Target
from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.motion.parts import parts_of
from hand_puppet_nodes.settings import only
from hand_puppet_nodes.shot import edits
from hand_puppet_nodes.shot.cleaned import Cleaned, content_of
from hand_puppet_nodes.shot.model import Strip, TakeSource, check
from hand_puppet_nodes.shot.takes import Take

_NEAR, _SLACK = 0.002, 0.05  # seconds inside a strip's end, and outside it, that count as on it


@dataclass(frozen=True)
class Offset(tools.Offset, WhichStrip):
    pass


@dataclass(frozen=True)
class Smooth(tools.Smooth, WhichStrip):
    pass


@dataclass(frozen=True)
class Retime(tools.Retime, WhichStrip):
    pass


@dataclass(frozen=True)
class Reverse(tools.Reverse, WhichStrip):
    pass


@dataclass(frozen=True)
class Mirror(tools.Mirror, WhichStrip):
    pass


@dataclass(frozen=True)
class Exaggerate(tools.Exaggerate, WhichStrip):
    pass


@dataclass(frozen=True)
class Overlap(tools.Overlap, WhichStrip):
    pass


@dataclass(frozen=True)
class Plant(tools.Plant, WhichStrip):
    pass


@dataclass(frozen=True)
class Physics(tools.Physics, WhichStrip):
    pass


@dataclass(frozen=True)
class Trim(tools.During, WhichStrip):
    pass


@command("shot/clean/offset")
def _offset(editor: Editor, arguments: Offset) -> Answer:
    """Moves or turns parts over a range, easing in and out."""
    return _clean(editor, arguments, only(tools.Offset, arguments), "Offset")


@command("shot/clean/smooth")
def _smooth(editor: Editor, arguments: Smooth) -> Answer:
    """Removes jitter and pops."""
    return _clean(editor, arguments, only(tools.Smooth, arguments), "Smoothed")


@command("shot/clean/retime")
def _retime(editor: Editor, arguments: Retime) -> Answer:
    """Stretches a range, or plays it by a speed curve. Later strips on the track move along."""
    return _clean(editor, arguments, only(tools.Retime, arguments), "Retimed")


@command("shot/clean/reverse")
def _reverse(editor: Editor, arguments: Reverse) -> Answer:
    """Plays a range backwards."""
    return _clean(editor, arguments, only(tools.Reverse, arguments), "Reversed")


@command("shot/clean/mirror")
def _mirror(editor: Editor, arguments: Mirror) -> Answer:
    """Exchanges left and right."""
    return _clean(editor, arguments, only(tools.Mirror, arguments), "Mirrored")


@command("shot/clean/exaggerate")
def _exaggerate(editor: Editor, arguments: Exaggerate) -> Answer:
    """Moves poses farther from their average, or nearer to it."""
    return _clean(editor, arguments, only(tools.Exaggerate, arguments), "Exaggerated")


@command("shot/clean/overlap")
def _overlap(editor: Editor, arguments: Overlap) -> Answer:
    """Makes each chain of joints lag behind its parent."""
    return _clean(editor, arguments, only(tools.Overlap, arguments), "Added overlap to")


@command("shot/clean/plant")
def _plant(editor: Editor, arguments: Plant) -> Answer:
    """Pins the hands or feet in `parts`, or steadies every footstep if none are given."""
    return _clean(editor, arguments, only(tools.Plant, arguments), "Planted")


@command("shot/clean/physics")
def _physics(editor: Editor, arguments: Physics) -> Answer:
    """Puts the centre of mass on a parabola whenever the body is in the air."""
    return _clean(editor, arguments, only(tools.Physics, arguments), "Applied physics to")


@command("shot/clean/trim")
def _trim(editor: Editor, arguments: Trim) -> str:
    """Cuts a strip down to a range, which stays where it is in the shot."""
    actor, track, strip = editor.at_rest().strip(arguments.strip, arguments.actor)
    (start, end), kept = _range(strip, arguments), strip
    if end < strip.end:
        kept = edits.split(replace(track, strips=(kept,)), kept, end, -1).strips[0]
    if start > strip.start:
        kept = edits.split(replace(track, strips=(kept,)), kept, start, -1).strips[1]
    same = {name: getattr(strip, name) for name in ("id", "follows", "fade_in", "fade_out")}
    track = edits.with_strip(track, replace(kept, **same))
    return editor.selector.edit_actor(f"Trimmed {strip.name}", edits.with_track(actor, track))


@command("shot/check")
def _check(editor: Editor, arguments: WhichStrip) -> Answer:
    """Looks for [faults](cleaning.md#the-check) in a strip, or in all of an actor's strips.

    They appear as `findings` on the topic `shot`.
    """
    selector = editor.at_rest()
    if arguments.strip:
        actor, track, strip = selector.strip(arguments.strip, arguments.actor)
        strips = [(track, strip)]
    else:
        actor = selector.character(arguments.actor)
        strips = [(track, strip) for track in actor.tracks for strip in track.strips]
    if not strips:
        raise PuppetError(f"{actor.name} has no strips yet")

    def keep(found: list[list[tools.Finding]]) -> str:
        for (track, strip), findings in zip(strips, found, strict=True):
            editor.stage.checks.keep(actor, track, strip, findings)
        count = sum(map(len, found))
        return f"Found {count or 'no'} fault{'s' * (count != 1)} in {actor.name}'s motion"

    shown = editor.project.work, actor, strips
    return editor.answer_by_job(
        f"Checking {actor.name}", "strip_cleaning:check_strips", *shown, then=keep
    )


def _clean(editor: Editor, which: WhichStrip, tool: tools.Tool, verb: str) -> Answer:
    selector, project, checks = editor.at_rest(), editor.project, editor.stage.checks
    was = actor, _, strip = selector.strip(which.strip, which.actor)
    parts_of(project.rig(actor.rig)).choose(tool.parts)
    if isinstance(tool, tools.Retime) and tool.parts:
        raise PuppetError(tools.WHOLE_BODY)
    tool = _within(strip, tool)

    def keep(cleaned: Cleaned) -> str:
        actor, track, now = editor.at_rest().strip(str(strip.id))
        if content_of(actor, track, now) != content_of(*was):
            raise PuppetError(f"{strip.name} was changed meanwhile; try again")
        work, made, span = project.work, cleaned.source, cleaned.strip
        if isinstance(made, Take):
            work, new = work.with_take(made), replace(now, source=TakeSource(made.id))
        else:
            new = replace(now, source=project.keep_keys(made))
        new = replace(new, length=span.length, first=span.first, last=span.last)
        new = replace(new, reduced=now.reduced or now, flattened=())
        if isinstance(tool, tools.Offset) and tool.start < 0:
            still = editor.posing.anchored(Target(actor, track, now))
            new = replace(new, follows=still.follows, placement=still.placement)
        strips = (
            replace(one, start=one.start + new.end - now.end) if one.start > now.start else one
            for one in track.strips
        )
        track = edits.with_strip(replace(track, strips=(*strips,)), new)
        shot = check(edits.with_actor(selector.shot, edits.with_track(actor, track)))
        if cleaned.findings is not None:
            checks.keep(actor, track, new, cleaned.findings)
        return "; ".join(
            [project.edit(f"{verb} {strip.name}", work.with_shot(shot)), *cleaned.notes]
        )

    shown = project.new_take_id(), project.work, *was, tool, checks.has(*was)
    return editor.answer_by_job(
        f"Cleaning {strip.name}", "strip_cleaning:clean_strip", *shown, then=keep
    )


def _range(strip: Strip, during: tools.During) -> tuple[float, float]:
    """The range that a tool acts on, in seconds into the shot."""
    start = strip.start if during.start < 0 else during.start
    end = strip.end if during.end < 0 else during.end
    if not strip.start - _SLACK <= start < end - _NEAR <= strip.end + _SLACK or start >= strip.end:
        raise PuppetError(
            f"{start:g} to {end:g} s is no range of {strip.name}; give a start and a later end "
            f"from {strip.start:.3f} to {strip.end:.3f} s"
        )
    return (
        strip.start if start < strip.start + _NEAR else start,
        strip.end if end > strip.end - _NEAR else end,
    )


def _within(strip: Strip, tool: tools.Tool) -> tools.Tool:
    """The tool with its times counted from the start of the repeat that its range is in."""
    start, end = _range(strip, tool)
    repeat = strip.source_time(start + _NEAR)[0]
    begins, ends = (strip.shot_time(time, repeat) for time in (strip.first, strip.last))
    if (start, end) == (strip.start, strip.end):
        start, end = begins, ends
    elif end > ends + _NEAR:
        raise PuppetError(
            f"{strip.name} repeats at {ends:.3f} s; choose a range within one repeat, or all of it"
        )
    if isinstance(tool, tools.Retime):
        tool = tool.mapped(lambda seconds: seconds - begins)
    return dataclasses.replace(
        tool,
        start=start - begins if start > begins + _NEAR else -1.0,
        end=end - begins if end < ends - _NEAR else -1.0,
    )
