"""Commands for keying a face, and for lip sync."""

import math
from dataclasses import dataclass

from msgspec.structs import replace

from hand_puppet_nodes.commands import command
from hand_puppet_nodes.editor.commands.arguments import LATEST, OnActor, Previewed, moment
from hand_puppet_nodes.editor.editor import Editor, started
from hand_puppet_nodes.errors import PuppetError, listing
from hand_puppet_nodes.face.channels import FACE
from hand_puppet_nodes.face.settings import find_channel, values_in
from hand_puppet_nodes.face.speech import Viseme
from hand_puppet_nodes.posing.timeline import Timeline
from hand_puppet_nodes.settings import setting
from hand_puppet_nodes.shot import edits
from hand_puppet_nodes.shot.face_keys import (
    LIP_SYNC,
    face_keys_of,
    lip_sync,
    require_mouth,
    with_channels,
)
from hand_puppet_nodes.shot.model import (
    SAME_TIME,
    Actor,
    KeysSource,
    Strip,
    Track,
    frame_rate,
)
from hand_puppet_nodes.shot.sources import keys_seconds


@dataclass(frozen=True)
class KeyFace(Previewed, OnActor):
    values: str = setting(
        "", "Channels and their values, such as `happy=0.5, blinkLeft=1`.", listed=True
    )
    at: float = moment()


@dataclass(frozen=True)
class LipSync(OnActor):
    start: float = setting(0.0, "Seconds into the shot.", within=(0, LATEST))
    end: float = setting(
        -1.0, "Seconds into the shot; the audio's end if left out.", within=(-1, LATEST)
    )


@command("shot/key_face")
def _key_face(editor: Editor, arguments: KeyFace) -> str:
    """Keys [expressions and morph targets](faces.md#keys), on a track of the face."""
    selector, project = editor.at_rest(), editor.project
    shot, actor = selector.shot, selector.character(arguments.actor)
    rig, given = project.rig(actor.rig), values_in(arguments.values, "values")
    if not (values := {find_channel(rig.face, n, actor.name): one for n, one in given.items()}):
        raise PuppetError("give values, such as happy=0.5")
    if found := face_keys_of(actor, selector.selection.strip):
        track, strip = found
        assert isinstance(strip.source, KeysSource)
        timeline = project.keys(strip.source)
    else:
        timeline = Timeline.new(rig, shot.fps, 1)
        seconds, name = keys_seconds(timeline), _unused(actor, "Face")
        # A preview takes no ids, or each step of a drag would be another track.
        ids = (0, 0) if arguments.preview else (project.new_id(), project.new_id())
        strip = Strip(ids[0], name, KeysSource("0"), seconds, 0.0, seconds, shot.start)
        track = Track(ids[1], name, (), (FACE,), hold=True, kind="keys")
    seconds = editor.moment(arguments.at)
    if seconds > strip.end and strip.repeats == 1:
        time = strip.last + (seconds - strip.end) * strip.speed
    else:
        time = strip.source_time(seconds)[1]
    frame = round(time * frame_rate(timeline.fps))
    # A newly keyed channel also gets 0 at frame 0, or its value would hold from the start.
    rest = {name: 0.0 for name in values if not any(name in key.values for key in timeline.keys)}
    timeline = with_channels(timeline, {0: rest, frame: values} if frame else {0: values})
    source = project.keep_keys(timeline, saved=not arguments.preview)
    strip = edits.with_keys(strip, source, keys_seconds(timeline))
    strip = replace(strip, last=max(strip.last, float(frame / frame_rate(timeline.fps))))
    actor = edits.with_track(actor, edits.with_strip(track, strip))
    return selector.edit_actor(f"Keyed {listing(values, 4)}", actor, arguments.preview)


@command("shot/lip_sync")
def _lip_sync(editor: Editor, arguments: LipSync) -> str:
    """Starts a job that [keys the mouth](faces.md#lip-sync) from the shot's audio."""
    selector, project = editor.at_rest(), editor.project
    shot, actor = selector.shot, selector.character(arguments.actor)
    require_mouth(project.rig(actor.rig))
    if (sound := shot.sound) is None:
        raise PuppetError("there is no audio; open a file first")
    start, end = max(arguments.start, sound.offset), arguments.end
    if (end := math.inf if end < 0 else end) <= start:
        raise PuppetError(f"end must come after {start:.2f} s")

    def keep(heard: tuple[list[Viseme], float]) -> str:
        editor.at_rest()
        now = project.work.shot(shot.id)
        is_same = now.sound and (now.sound.file, now.sound.offset) == (sound.file, sound.offset)
        if not is_same or actor.id not in {one.id for one in now.actors}:
            raise PuppetError("the audio or the actor was changed meanwhile; sync the lips again")
        own = now.actor(actor.id)
        timeline = lip_sync(project.rig(own.rig), *heard, now.fps)
        seconds, source = keys_seconds(timeline), project.keep_keys(timeline)
        strip = Strip(project.new_id(), LIP_SYNC, source, seconds, 0.0, seconds, start)
        track = next((t for t in own.tracks if (t.name, t.parts) == (LIP_SYNC, (FACE,))), None)
        track = track or Track(project.new_id(), LIP_SYNC, (), (FACE,), kind="keys")
        own = edits.with_track(own, edits.with_strip(_cleared(track, strip, editor), strip))
        words = f"Synced the lips of {own.name}, with {len(timeline.keys)} keys"
        return selector.edit(words, edits.with_actor(now, own))

    span = start - sound.offset, end - sound.offset
    title = f"Listening to {sound.file.name}"
    return started(editor.start(title, "speech:listen_to_stored", sound.file, *span, then=keep))


def _cleared(track: Track, new: Strip, editor: Editor) -> Track:
    """The track with its strips cut away wherever the new strip will be."""
    for seconds in (new.start, new.end):
        for strip in track.strips:
            if strip.start + 0.01 < seconds < strip.end - 0.01:
                track = edits.split(track, strip, seconds, editor.project.new_id())
    outside = (
        s for s in track.strips if s.end < new.start + 0.01 + SAME_TIME or s.start > new.end - 0.02
    )
    return replace(track, strips=tuple(outside))


def _unused(actor: Actor, name: str) -> str:
    return edits.unused_name(name, [track.name for track in actor.tracks])
