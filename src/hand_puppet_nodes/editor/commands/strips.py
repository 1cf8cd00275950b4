"""Commands for arranging takes, clips and keys as strips."""

import dataclasses
from dataclasses import dataclass
from functools import partial

from msgspec.structs import replace

from hand_puppet_nodes.commands import Answer, command
from hand_puppet_nodes.editor.commands.arguments import (
    FAR,
    LATEST,
    ROUND,
    OnActor,
    Previewed,
    changed,
    moment,
)
from hand_puppet_nodes.editor.editor import Editor, started
from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.files import user_path
from hand_puppet_nodes.formats.clip_settings import Reading
from hand_puppet_nodes.formats.role_map import role_map_text
from hand_puppet_nodes.motion.keys.settings import tolerance_setting
from hand_puppet_nodes.posing.anatomy import keys_carry_over
from hand_puppet_nodes.posing.timeline import Timeline
from hand_puppet_nodes.project.clip_files import content_of, describe_file
from hand_puppet_nodes.project.clip_request import clip_source
from hand_puppet_nodes.project.project import Project
from hand_puppet_nodes.settings import setting
from hand_puppet_nodes.shot import edits
from hand_puppet_nodes.shot.model import Actor, KeysSource, Strip, TakeSource, Track, find
from hand_puppet_nodes.shot.sources import keys_seconds
from hand_puppet_nodes.shot.takes import Take, checked_name

_TIMING = ("start", "first", "last", "speed", "repeats", "skip")


@dataclass(frozen=True)
class _Added(OnActor):
    path: str = setting("", "A BVH, glTF, FBX or project file.")
    take: str = setting(
        "", "A take's id or name; with no path or take, the open clip or the newest take."
    )
    start: float = setting(
        -1.0, "Seconds; after the track's last strip if left out.", within=(-1, LATEST)
    )
    track: str = setting("", "A track's id or name; the highest whole-body track if left out.")
    root: str = setting(
        "auto", "Where a clip's path comes from.", among=("auto", "clip", "contacts")
    )


@dataclass(frozen=True)
class AddStrip(Reading, _Added):
    pass


@dataclass(frozen=True)
class WhichStrip(OnActor):
    strip: str = setting("", "A strip's id or name; the selected one if left out.")


@dataclass(frozen=True)
class AdjustStrip(Previewed, WhichStrip):
    name: str = setting("", "The strip's new name.")
    track: str = setting("", "Another of its actor's tracks, to move it to.")
    start: float = setting(0.0, "Seconds into the shot.", within=(0, LATEST))
    first: float = setting(0.0, "Seconds into its source at which it starts.", within=(0, LATEST))
    last: float = setting(0.0, "Seconds into its source at which it ends.", within=(0, LATEST))
    speed: float = setting(1.0, "How many times as fast it plays.", within=(0.01, 100))
    repeats: float = setting(1.0, "How many times it plays.", within=(0.001, 100_000))
    skip: float = setting(
        0.0, "Seconds of its source that the first repeat leaves out.", within=(0, LATEST)
    )
    mirror: bool = setting(False, "Exchange left and right.")
    fade_in: float = setting(0.0, "Seconds of fade from the tracks below.", within=(0, LATEST))
    fade_out: float = setting(0.0, "Seconds of fade back to the tracks below.", within=(0, LATEST))
    follows: bool = setting(True, "Continue from where the previous strip left the actor.")
    x: float = setting(0.0, "Metres forward, unless the strip follows another.", within=FAR)
    y: float = setting(0.0, "Metres to the left.", within=FAR)
    heading: float = setting(0.0, "Radians to the left.", within=ROUND)


@dataclass(frozen=True)
class Split(WhichStrip):
    at: float = moment()


@dataclass(frozen=True)
class Reduce(WhichStrip):
    tolerance: float = tolerance_setting()
    per_part: bool = setting(False, "Give each part of the body its own keys.")


@command("shot/add_strip")
def _add_strip(editor: Editor, arguments: AddStrip) -> Answer:
    """Adds a clip or a take as a [strip](shots.md#strips), and selects it.

    The answer comes once the strip is in the shot.
    """
    selector, project = editor.at_rest(), editor.project
    owner = selector.track(arguments.track, arguments.actor)[0] if arguments.track else None
    number = (owner or selector.character(arguments.actor)).id

    def add(strip: Strip | None) -> str:
        if strip is None:
            raise PuppetError("the clip is still being opened")
        actor, strip = editor.at_rest().actor(str(number)), replace(strip, id=project.new_id())
        require_fit(project, strip, actor)
        start = arguments.start if arguments.start >= 0 else None
        if arguments.track:
            actor = edits.added(actor, find(actor.tracks, arguments.track, "track"), strip, start)
        else:
            actor = edits.appended(actor, strip, start, project.new_id())
        done = selector.edit_actor(f"Added {strip.name} to {actor.name}", actor)
        if not editor.capture.is_recording:
            selector.select(actor, strip.id)
        return done

    if arguments.path and arguments.take:
        raise PuppetError("give a path or a take, not both")
    if not arguments.path:
        is_clip = editor.clip.is_open and not arguments.take
        return add(
            editor.clip.source_strip()
            if is_clip
            else editor.find_take(arguments.take).strip(0, 0.0)
        )
    file = describe_file(user_path(arguments.path, "path").absolute())
    reading = dataclasses.replace(arguments, clip_roles=role_map_text(arguments.clip_roles))
    source, rig = clip_source(file, reading, arguments.root), selector.actor(str(number)).rig
    project.keep_blob(file.key, partial(content_of, file))
    return editor.answer_by_job(f"Opening {file.name}", "sources:clip_strip", source, rig, then=add)


@command("shot/adjust_strip")
def _adjust_strip(editor: Editor, arguments: AdjustStrip) -> str:
    """Moves, trims or otherwise changes a strip.

    Where two strips of a track overlap, one fades into the other.
    """
    actor, track, strip = editor.at_rest().strip(arguments.strip, arguments.actor)
    changes = arguments.given(*_TIMING, "mirror", "fade_in", "fade_out", "follows")
    if arguments.given("name"):
        changes["name"] = checked_name(arguments.name, "a strip's")
    if place := arguments.given("x", "y", "heading"):
        changes = {"follows": False, "placement": replace(strip.placement, **place)} | changes
    if arguments.track:
        actor = edits.with_track(actor, edits.without_strip(track, strip.id))
        track = find(actor.tracks, arguments.track, "track")
    actor = edits.with_track(actor, edits.with_strip(track, replace(strip, **changes)))
    if changes.keys() & {"first", "last"}:
        done = f"Trimmed {strip.name}"
    elif arguments.track or [*changes] == ["start"]:
        done = f"Moved {strip.name}"
    else:
        done = changed(strip.name, changes)
    return editor.selector.edit_actor(done, actor, arguments.preview)


@command("shot/split_strip")
def _split_strip(editor: Editor, arguments: Split) -> str:
    """Splits a strip in two, without changing the motion."""
    actor, track, strip = editor.at_rest().strip(arguments.strip, arguments.actor)
    track = edits.split(track, strip, editor.moment(arguments.at), editor.project.new_id())
    return editor.selector.edit_actor(f"Split {strip.name}", edits.with_track(actor, track))


@command("shot/duplicate_strip")
def _duplicate_strip(editor: Editor, arguments: WhichStrip) -> str:
    """Copies a strip to the end of its track."""
    actor, track, strip = editor.at_rest().strip(arguments.strip, arguments.actor)
    copy = replace(strip, id=editor.project.new_id(), flattened=())
    done = editor.selector.edit_actor(
        f"Duplicated {strip.name}", edits.added(actor, track, copy, None)
    )
    editor.selector.select(actor, copy.id)
    return done


@command("shot/delete_strip")
def _delete_strip(editor: Editor, arguments: WhichStrip) -> str:
    """Deletes a strip, and its track if that is left empty. The strip's take or clip stays."""
    actor, track, strip = editor.at_rest().strip(arguments.strip, arguments.actor)
    track = edits.without_strip(track, strip.id)
    actor = edits.with_track(actor, track) if track.strips else edits.without_track(actor, track.id)
    return editor.selector.edit_actor(f"Deleted {strip.name}", actor)


@command("shot/reduce")
def _reduce(editor: Editor, arguments: Reduce) -> str:
    """Starts a job that reduces a strip to [a few keys](clips.md#reducing-to-keys) for posing."""
    selector, project = editor.at_rest(), editor.project
    actor, track, strip = selector.strip(arguments.strip, arguments.actor)
    if isinstance(strip.source, KeysSource):
        raise PuppetError(f"{strip.name} is keys already")

    def keep(timeline: Timeline) -> str:
        actor, track, now = editor.at_rest().strip(str(strip.id))
        if (now.source, now.first, now.last) != (strip.source, strip.first, strip.last):
            raise PuppetError(f"{strip.name} was changed meanwhile; reduce it again")
        seconds = keys_seconds(timeline)
        keyed = replace(
            now, source=project.keep_keys(timeline), reduced=now.reduced or now, flattened=()
        )
        keyed = replace(keyed, length=seconds, first=0.0, last=seconds)
        actor = edits.with_track(actor, edits.with_strip(track, keyed))
        return selector.edit_actor(f"Reduced {strip.name} to {len(timeline.keys)} keys", actor)

    shown = (
        project.work,
        actor,
        track,
        strip,
        selector.shot.fps,
        arguments.tolerance,
        arguments.per_part,
    )
    return started(
        editor.start(f"Reducing {strip.name}", "sources:reduce_strip", *shown, then=keep)
    )


@command("shot/flatten")
def _flatten(editor: Editor, arguments: OnActor) -> str:
    """Starts a job that merges an actor's tracks into one strip of a new take. Constraints stay."""
    selector, project = editor.at_rest(), editor.project
    shot, actor = selector.shot, selector.character(arguments.actor)
    if not any(actor.strips):
        raise PuppetError(f"{actor.name} has no strips yet")

    def keep(take: Take) -> str:
        if (now := editor.at_rest().actor(str(actor.id))).tracks != actor.tracks:
            raise PuppetError(f"{actor.name}'s tracks were changed meanwhile; flatten them again")
        strip = replace(take.strip(project.new_id(), take.begins), flattened=now.tracks)
        now = replace(now, tracks=(Track(project.new_id(), "Motion", (strip,), hold=True),))
        work = project.work.with_take(take).with_shot(edits.with_actor(selector.shot, now))
        selector.select(now, strip.id)
        return project.edit(f"Flattened {actor.name}", work)

    alone = replace(shot, actors=(replace(actor, constraints=()),), length=0.0)
    shown = project.new_take_id(), project.work, alone, actor.id
    return started(
        editor.start(f"Flattening {actor.name}", "shot_export:flatten", *shown, then=keep)
    )


@command("shot/restore")
def _restore(editor: Editor, arguments: WhichStrip) -> str:
    """Restores a strip to what it was before it was cleaned up, reduced or flattened."""
    actor, track, strip = editor.at_rest().strip(arguments.strip, arguments.actor)
    return editor.selector.edit_actor(f"Restored {strip.name}", edits.restored(actor, track, strip))


def require_fit(project: Project, strip: Strip, actor: Actor) -> None:
    """Refuses a take that is on another rig than the actor's, unless both are humanoids."""
    if isinstance(strip.source, TakeSource):
        rigs = [*map(project.rig, (project.work.take(strip.source.take).rig, actor.rig))]
        if rigs[0].id != rigs[1].id and not keys_carry_over(*rigs):
            raise PuppetError(f"{strip.name} is on {rigs[0].name}, and does not fit {actor.name}")
