"""Commands for performing some parts over the shot, and for an actor's tracks as layers."""

from dataclasses import dataclass
from typing import Any

from msgspec.structs import replace

from hand_puppet_nodes.commands import command
from hand_puppet_nodes.editor.commands.arguments import ExportPoses, OnActor, export_options
from hand_puppet_nodes.editor.commands.strips import require_fit
from hand_puppet_nodes.editor.commands.tracks import adjusted_track
from hand_puppet_nodes.editor.editor import Editor
from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.motion.parts import FINGERS, parts_of
from hand_puppet_nodes.runtime.requests import Requests
from hand_puppet_nodes.settings import Settings, setting
from hand_puppet_nodes.shot import edits
from hand_puppet_nodes.shot.model import LONGEST_SHOT, MOST_TRACKS, Actor, Strip, Track, find
from hand_puppet_nodes.shot.takes import LONGEST_NAME

SLOWEST = 0.2
_MAPPER = "puppet_mapper"
_TIMES = (0, LONGEST_SHOT)


@dataclass(frozen=True)
class Arm(OnActor):
    parts: str = setting(
        "", "Parts, roles or joints, with commas between; none if left out.", listed=True
    )


@dataclass(frozen=True)
class Punch(Settings):
    start: float = setting(0.0, "Seconds from the shot's start.", within=_TIMES)
    end: float = setting(
        float(LONGEST_SHOT), "Seconds from the shot's start; its end if left out.", within=_TIMES
    )
    fade: float = setting(0.25, "Seconds over which each edge is blended.", within=(0, 10))


@dataclass(frozen=True)
class PlayLayers(Settings):
    at: float = setting(
        -1.0, "Seconds from the shot's start; the playhead if left out.", within=(-1, LONGEST_SHOT)
    )
    paused: bool = setting(False, "Pause there instead of playing.")
    speed: float = setting(1.0, "The speed of playback and recording.", within=(SLOWEST, 1))


@dataclass(frozen=True)
class Base(OnActor):
    take: str = setting("", "A take's id or name; the open clip, or the newest, if left out.")


@dataclass(frozen=True)
class WhichLayer(OnActor):
    layer: str = setting("", "A layer's id or name; the top one if left out.")


@dataclass(frozen=True)
class Adjust(WhichLayer):
    name: str = setting("", "The layer's new name.")
    mute: str = setting("keep", "Whether the layer is muted.", among=("true", "false", "keep"))
    weight: float = setting(-1.0, "The layer's weight, from 0 to 1; -1 keeps it.", within=(-1, 1))
    place: int = setting(
        -1, "The number of layers below it; -1 keeps its place.", within=(-1, MOST_TRACKS)
    )


@dataclass(frozen=True)
class Export(OnActor, ExportPoses):
    pass


@command("layers/open")
def _open(editor: Editor) -> str:
    """Plays the shot in a loop."""
    if editor.stage.settings.mode != "perform":
        raise PuppetError("layers are performed; set the mode to perform first")
    editor.stage.open(playing=True)
    return "The shot has the stage"


@command("layers/arm")
def _arm(editor: Editor, arguments: Arm) -> str:
    """Arms these [parts](shots.md#parts), roles or joints for recording, and no others."""
    actor, mapper = (
        editor.at_rest().actor(arguments.actor),
        editor.stage.recorder.steps.get(_MAPPER),
    )
    parts_of(editor.project.rig(actor.rig)).choose(arguments.parts)
    _open(editor)
    armed = editor.capture.arm(actor, arguments.parts)
    if {*armed} & {*FINGERS} and not (
        mapper and mapper.settings and mapper.settings.get("fingers")
    ):
        Requests(editor.node, editor.node.complain).set_parameters(_MAPPER, {"fingers": True})
    return f"Armed {', '.join(armed) or 'nothing'}"


@command("layers/punch", present=lambda editor: Punch(fade=editor.capture.fade))
def _punch(editor: Editor, arguments: Punch) -> str:
    """Limits recording to a range in seconds, or with no range to the whole shot.

    `fade` keeps its last value unless it is given.
    """
    editor.at_rest()
    done = editor.capture.set_punch(arguments.start, arguments.end, arguments.fade)
    _open(editor)
    return done


@command("layers/play", present=lambda editor: PlayLayers(speed=editor.stage.playhead.run.speed))
def _play(editor: Editor, arguments: PlayLayers) -> str:
    """Plays the shot from `at` seconds, or else from the playhead.

    `speed` is 0.2 to 1, and keeps its last value unless it is given.
    """
    shot = editor.at_rest().shot
    _open(editor)
    at = min(shot.start + arguments.at, shot.end) if arguments.at >= 0 else None
    editor.stage.playhead.go(at, arguments.paused, arguments.speed)
    return f"{'Holding' if arguments.paused else 'Playing'} the shot"


@command("layers/base")
def _base(editor: Editor, arguments: Base) -> str:
    """Puts a trimmed take under the layers, in place of any other base.

    With no `take`, it uses the open clip, or else the newest take.
    """
    selector, project = editor.at_rest(), editor.project
    shot, actor = selector.shot, selector.character(arguments.actor)
    strip: Strip | None
    if arguments.take or not editor.clip.is_open:
        take = editor.find_take(arguments.take)
        strip = take.strip(0, max(take.place_in_shot, 0.0))
    elif (strip := editor.clip.source_strip()) is None:
        raise PuppetError("the clip is still being opened")
    require_fit(project, strip, actor)
    _open(editor)
    actor = replace(actor, tracks=tuple(one for one in actor.tracks if one.kind != "base"))
    # Layers that were performed must stay in step with the audio that they followed.
    is_alone = not any(
        strip for one in edits.with_actor(shot, actor).actors for strip in one.strips
    )
    strip = replace(strip, id=project.new_id(), start=strip.start if is_alone else shot.start)
    track = Track(project.new_id(), strip.name[:LONGEST_NAME], (strip,), hold=True, kind="base")
    actor = edits.with_track(actor, track, _place(actor, 0))
    selector.select(actor, strip.id)
    return selector.edit(f"Put {track.name} under the layers", edits.starting_with(shot, actor))


@command("layers/adjust")
def _adjust(editor: Editor, arguments: Adjust) -> str:
    """Renames, mutes, weights or moves a layer. `place` is the number of layers below it."""
    actor, track = _layer(editor, arguments)
    if -1 < arguments.weight < 0:
        raise PuppetError("parameter 'weight' must be a number from 0 to 1")
    changes: dict[str, Any] = {"name": arguments.name} if arguments.name else {}
    changes |= {"mute": arguments.mute == "true"} if arguments.mute != "keep" else {}
    changes |= {"weight": arguments.weight} if arguments.weight >= 0 else {}
    if arguments.place >= 0:
        changes["place"] = _place(edits.without_track(actor, track.id), arguments.place)
    # A slider sends many weights, and one undo takes them all back.
    return editor.selector.edit_actor(
        *adjusted_track(editor, actor, track, changes), merge=[*changes] == ["weight"]
    )


@command("layers/delete")
def _delete(editor: Editor, arguments: WhichLayer) -> str:
    """Deletes a layer."""
    actor, track = _layer(editor, arguments)
    return editor.selector.edit_actor(f"Deleted {track.name}", edits.without_track(actor, track.id))


@command("layers/clear")
def _clear(editor: Editor) -> str:
    """Deletes all of the selected actor's layers."""
    actor, _ = _layer(editor, WhichLayer())
    keys = tuple(track for track in actor.tracks if track.kind == "keys")
    return editor.selector.edit_actor("Deleted all layers", replace(actor, tracks=keys))


@command("layers/flatten")
def _flatten(editor: Editor) -> str:
    """Starts a job that makes one take of the lead's layers."""
    actor = editor.at_rest().character()
    shown = editor.project.work, edits.only_layers(editor.selector.shot, actor.id), actor.id
    return editor.make_take("Flattening the layers", "shot_export:flatten", *shown)


@command("layers/export")
def _export(editor: Editor, arguments: Export) -> str:
    """Starts a job that exports an actor's layers as one animation."""
    actor, project = editor.at_rest().character(arguments.actor), editor.project
    shown = project.work, edits.only_layers(editor.selector.shot, actor.id), actor.id
    output = editor.output(arguments.path, f"{project.store.path.stem} layers", ".glb")
    return editor.export(
        "the layers", "shot_export:export_layers", output, *shown, export_options(arguments)
    )


def _layer(editor: Editor, arguments: WhichLayer) -> tuple[Actor, Track]:
    actor = editor.at_rest().actor(arguments.actor)
    if not (layers := [track for track in actor.tracks if track.kind != "keys"]):
        raise PuppetError("there are no layers yet; arm a part and record one")
    return actor, find(layers, arguments.layer, "layer")


def _place(actor: Actor, layers: int) -> int:
    """The index among all the actor's tracks that has this many layers below it."""
    places = [place for place, track in enumerate(actor.tracks) if track.kind != "keys"]
    return (
        places[layers] if layers < len(places) else places[-1] + 1 if places else len(actor.tracks)
    )
