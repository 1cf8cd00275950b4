"""Commands for playing and exporting the shot, and for a project's shots."""

from dataclasses import dataclass

from msgspec.structs import replace

from hand_puppet_nodes.commands import command
from hand_puppet_nodes.editor.commands.arguments import (
    FORMATS,
    ExportPoses,
    OnActor,
    Previewed,
    changed,
    export_options,
    moment,
)
from hand_puppet_nodes.editor.commands.layers import SLOWEST
from hand_puppet_nodes.editor.editor import Editor
from hand_puppet_nodes.editor.playhead import Playhead
from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.settings import Settings, setting
from hand_puppet_nodes.shot import edits
from hand_puppet_nodes.shot.model import LONGEST_SHOT, MOST_SHOTS, Actor, ShotModel, find
from hand_puppet_nodes.shot.takes import checked_name


@dataclass(frozen=True)
class Play(Settings):
    at: float = moment()
    speed: float = setting(1.0, "The speed of playback and recording.", within=(SLOWEST, 1))


@dataclass(frozen=True)
class Seek(Settings):
    seconds: float = setting(-1.0, "Seconds into the shot.", within=(-1, LONGEST_SHOT))
    frame: int = setting(
        -1, "A frame, from 0, instead of seconds.", within=(-1, 1000 * LONGEST_SHOT)
    )


@dataclass(frozen=True)
class Select(OnActor):
    strip: str = setting("", "A strip's id or name; none if left out.")


@dataclass(frozen=True)
class Export(OnActor, ExportPoses):
    format: str = setting("glb", "The format to write if there is no path.", among=FORMATS)


@dataclass(frozen=True)
class NewShot(Settings):
    name: str = setting("", "The new shot's name.")


@dataclass(frozen=True)
class WhichShot(Settings):
    shot: str = setting("", "A shot's id or name; the open one if left out.")


@dataclass(frozen=True)
class Adjust(Previewed):
    name: str = setting("", "The shot's new name.")
    fps: float = setting(24.0, "Frames a second.", within=(1, 1000))
    start: float = setting(
        0.0, "The start in seconds, no later than the first strip.", within=(0, LONGEST_SHOT)
    )
    length: float = setting(
        0.0, "The length in seconds; 0 ends it with its last strip.", within=(0, LONGEST_SHOT)
    )
    camera: str = setting("", "The camera that the shot is filmed through; empty for none.")
    aspect: float = setting(16 / 9, "The frame's width over its height.", within=(0.2, 5))


@command("shot/open")
def _open(editor: Editor) -> str:
    """Shows the shot on the stage, in place of the live puppet, a take or a clip."""
    editor.stage.open()
    return f"{editor.selector.shot.name} has the stage"


@command("shot/play", present=lambda editor: Play(speed=editor.stage.playhead.run.speed))
def _play(editor: Editor, arguments: Play) -> str:
    """Plays what is on the stage, or else the shot.

    `speed` is 0.2 to 1, and keeps its last value unless it is given.
    """
    _playhead(editor).go(arguments.at if arguments.at >= 0 else None, speed=arguments.speed)
    return "Playing"


@command("shot/pause")
def _pause(editor: Editor) -> str:
    """Pauses on the nearest frame."""
    return _seek(editor, Seek(frame=round(_playhead(editor).seconds * editor.selector.shot.rate)))


@command("shot/seek")
def _seek(editor: Editor, arguments: Seek) -> str:
    """Pauses at a time in `seconds`, or at a `frame`."""
    if (arguments.frame < 0) == (arguments.seconds < 0):
        raise PuppetError("give either a frame or seconds")
    rate = editor.selector.shot.rate
    seconds = arguments.seconds if arguments.frame < 0 else float(arguments.frame / rate)
    _playhead(editor).go(seconds := min(seconds, LONGEST_SHOT), paused=True)
    return f"At {seconds:.2f} s"


@command("shot/select")
def _select(editor: Editor, arguments: Select) -> str:
    """Selects an actor, or a strip and its actor."""
    selector = editor.selector
    actor, _, strip = (
        selector.strip(arguments.strip, arguments.actor)
        if arguments.strip
        else (selector.actor(arguments.actor), None, None)
    )
    if actor is not selector.selected:
        editor.capture.require_rest()
    editor.posing.settle()
    selector.select(actor, strip.id if strip else 0)
    return f"Selected {strip.name if strip else actor.name}"


@command("shot/discard")
def _discard(editor: Editor) -> str:
    """Ends a `preview` without keeping its change."""
    editor.selector.discard()
    return "Left as it was"


@command("shot/export")
def _export(editor: Editor, arguments: Export) -> str:
    """Starts a job that [exports](exporting.md#a-whole-shot) every actor, or only `actor`."""
    shot = editor.at_rest().shot
    actor = editor.selector.actor(arguments.actor) if arguments.actor else None
    edits.require_length(shot)
    name = f"{shot.name} {actor.name}" if actor else shot.name
    output, options = (
        editor.output(arguments.path, name, f".{arguments.format}"),
        export_options(arguments),
    )
    shown = editor.project.work, shot, actor.id if actor else None
    return editor.export(name, "shot_export:export_shot", output, *shown, options)


@command("shot/new")
def _new(editor: Editor, arguments: NewShot) -> str:
    """Starts another shot, with only the lead's character in it."""
    lead, shot = editor.selector.character(), editor.selector.shot
    actor = Actor(editor.project.new_id(), lead.name, "character", lead.rig)
    new = ShotModel(0, "Shot", (actor,), shot.fps, aspect=shot.aspect)
    answer = _add(editor, "Started", new, arguments)
    if editor.stage.showing in ("live", "shot"):
        editor.stage.playhead.go(0.0, paused=True)
    return answer


@command("shot/duplicate")
def _duplicate(editor: Editor, arguments: NewShot) -> str:
    """Copies the shot, and opens the copy."""
    shot = editor.at_rest().shot
    return _add(editor, "Made", replace(shot, name=f"{shot.name} copy"), arguments)


@command("shot/switch")
def _switch(editor: Editor, arguments: WhichShot) -> str:
    """Opens another of the project's shots."""
    editor.capture.require_rest()
    editor.at_rest().note(shot=(shot := _find(editor, arguments)).id)
    return f"Opened {shot.name}"


@command("shot/delete")
def _delete(editor: Editor, arguments: WhichShot) -> str:
    """Deletes a shot, which can be undone."""
    editor.capture.require_rest()
    shot, work = _find(editor, arguments), editor.project.work
    if not (others := tuple(one for one in work.shots if one.id != shot.id)):
        raise PuppetError(f"{shot.name} is the only shot; start another first")
    return editor.project.edit(f"Deleted {shot.name}", replace(work, shots=others))


@command("shot/adjust")
def _adjust(editor: Editor, arguments: Adjust) -> str:
    """Changes the open shot's name, frame rate, range, camera or aspect ratio."""
    selector, changes = editor.at_rest(), arguments.given("fps", "start", "length", "aspect")
    shot = selector.shot
    if arguments.given("name"):
        changes["name"] = checked_name(arguments.name, "a shot's")
    if arguments.given("camera"):
        cameras = [actor for actor in shot.actors if actor.kind == "camera"]
        changes["camera"] = (
            find(cameras, arguments.camera, "camera").id if arguments.camera else None
        )
    if any(
        strip.start < changes.get("start", 0) for actor in shot.actors for strip in actor.strips
    ):
        raise PuppetError("a strip starts before that; move it first")
    return selector.edit(changed(shot.name, changes), replace(shot, **changes), arguments.preview)


def _playhead(editor: Editor) -> Playhead:
    editor.capture.require_rest()
    editor.posing.settle()
    if editor.stage.showing == "live":
        editor.stage.open()
    return editor.stage.playhead


def _find(editor: Editor, arguments: WhichShot) -> ShotModel:
    shots = editor.project.work.shots
    return find(shots, arguments.shot, "shot") if arguments.shot else editor.selector.shot


def _add(editor: Editor, verb: str, shot: ShotModel, arguments: NewShot) -> str:
    editor.capture.require_rest()
    project, selector = editor.project, editor.at_rest()
    if len(shots := project.work.shots) >= MOST_SHOTS:
        raise PuppetError(f"a project holds at most {MOST_SHOTS} shots")
    usual = f"Shot {len(shots) + 1}" if not shot.id else shot.name
    name = checked_name(arguments.name or usual, "a shot's")
    name = edits.unused_name(name, [one.name for one in shots])
    shot = replace(shot, id=project.new_id(), name=name)
    selector.note(shot=shot.id)
    return selector.edit(f"{verb} {name}", shot)
