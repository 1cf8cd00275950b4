"""Commands for an actor's tracks."""

from dataclasses import dataclass
from typing import Any

from msgspec.structs import replace

from hand_puppet_nodes.commands import command
from hand_puppet_nodes.editor.commands.arguments import OnActor, Previewed, changed
from hand_puppet_nodes.editor.editor import Editor
from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.motion.parts import BODY, parts_of, title
from hand_puppet_nodes.settings import setting
from hand_puppet_nodes.shot import edits
from hand_puppet_nodes.shot.model import MOST_TRACKS, Actor, Track
from hand_puppet_nodes.shot.takes import checked_name

_SWITCHES = {"mute": ("Muted", "Unmuted"), "solo": ("Soloed", "Ended the solo of")}


@dataclass(frozen=True)
class NewTrack(OnActor):
    name: str = setting("", "The track's name.")
    parts: str = setting(BODY, "The parts, roles or joints that it covers.", listed=True)
    additive: bool = setting(
        False, "Add the track's change to the tracks below, instead of replacing them."
    )


@dataclass(frozen=True)
class WhichTrack(OnActor):
    track: str = setting("", "A track's id or name; the selected strip's if left out.")


@dataclass(frozen=True)
class AdjustTrack(Previewed, NewTrack, WhichTrack):
    mute: bool = setting(False, "Whether the track is muted.")
    solo: bool = setting(False, "Whether to play it without the actor's other tracks.")
    weight: float = setting(1.0, "How far it replaces the tracks below.", within=(0, 1))
    hold: bool = setting(False, "Whether to hold the nearest pose outside its strips.")
    place: int = setting(0, "The number of tracks below it.", within=(0, MOST_TRACKS))


@dataclass(frozen=True)
class NewKeys(OnActor):
    additive: bool = setting(True, "Add the keys to the actor's other motion, if it has any.")


@command("shot/add_track")
def _add_track(editor: Editor, arguments: NewTrack) -> str:
    """Adds an empty track above an actor's others."""
    actor = editor.at_rest().actor(arguments.actor)
    parts = _parts(editor, actor, arguments.parts)
    name = checked_name(arguments.name or title(parts), "a track's")
    name = edits.unused_name(name, [one.name for one in actor.tracks])
    track = Track(
        editor.project.new_id(), name, (), parts, arguments.additive, hold=not actor.tracks
    )
    return editor.selector.edit_actor(f"Added the track {name}", edits.with_track(actor, track))


@command("shot/add_keys")
def _add_keys(editor: Editor, arguments: NewKeys) -> str:
    """Adds a track of keys on top, and selects its strip for posing."""
    selector, project = editor.at_rest(), editor.project
    actor = selector.actor(arguments.actor)
    additive = arguments.additive and any(actor.strips)
    target = editor.posing.new_target(selector.shot, actor, project.catalogue.next_id, additive)
    done = selector.edit(
        f"Added {target.track.name}",
        editor.posing.with_keys(target, editor.posing.timeline(target)),
    )
    selector.select(actor, target.strip.id)
    return done


@command("shot/adjust_track")
def _adjust_track(editor: Editor, arguments: AdjustTrack) -> str:
    """Changes a track's settings. `place` is the number of tracks below it."""
    actor, track = editor.at_rest().track(arguments.track, arguments.actor)
    changes = arguments.given(
        "name", "parts", "additive", "mute", "solo", "weight", "hold", "place"
    )
    return editor.selector.edit_actor(
        *adjusted_track(editor, actor, track, changes), arguments.preview
    )


@command("shot/delete_track")
def _delete_track(editor: Editor, arguments: WhichTrack) -> str:
    """Deletes a track with its strips."""
    actor, track = editor.at_rest().track(arguments.track, arguments.actor)
    return editor.selector.edit_actor(f"Deleted {track.name}", edits.without_track(actor, track.id))


def adjusted_track(
    editor: Editor, actor: Actor, track: Track, changes: dict[str, Any]
) -> tuple[str, Actor]:
    """Applies changes to a track. Returns a description of them, and the edited actor."""
    was, said = track.name, [changed(track.name, changes)]
    if "name" in changes:
        changes["name"] = checked_name(changes["name"], "a track's")
        said.append(f"Renamed {was} to {changes['name']}")
    if "parts" in changes:
        changes["parts"] = _parts(editor, actor, changes["parts"])
    said += [
        f"{verbs[not changes[key]]} {was}" for key, verbs in _SWITCHES.items() if key in changes
    ]
    said += [f"Moved {was}"] if "place" in changes else []
    fields = {
        {"mute": "muted"}.get(key, key): one for key, one in changes.items() if key != "place"
    }
    edited = edits.with_track(actor, replace(track, **fields), changes.get("place"))
    return said[-1 if len(changes) == 1 else 0], edited


def _parts(editor: Editor, actor: Actor, names: str) -> tuple[str, ...]:
    if not (parts := tuple(parts_of(editor.project.rig(actor.rig)).choose(names))):
        raise PuppetError("a track covers at least one part")
    return parts
