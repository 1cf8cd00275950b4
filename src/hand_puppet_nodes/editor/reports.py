"""Building the states that the editor publishes on `project`, `shot`, `transport` and `audio`."""

from contextlib import suppress
from functools import lru_cache
from typing import cast

from msgspec.structs import replace

from hand_puppet_nodes.editor.stage import Stage
from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.face.channels import FACE
from hand_puppet_nodes.geometry.clock import SECOND
from hand_puppet_nodes.motion.parts import parts_of
from hand_puppet_nodes.posing.key import EASED
from hand_puppet_nodes.posing.state import KeyMark
from hand_puppet_nodes.project.project import Project
from hand_puppet_nodes.rig.rig import Rig
from hand_puppet_nodes.shot import edits
from hand_puppet_nodes.shot.model import Actor, KeysSource, Track
from hand_puppet_nodes.shot.named_clips import clips_of
from hand_puppet_nodes.shot.sources import needs
from hand_puppet_nodes.shot.state import (
    LAYER_FPS,
    Audio,
    Layer,
    Layering,
    Overview,
    Posed,
    ShotName,
    ShotState,
    Stack,
    Transport,
)


def overview(stage: Stage) -> Overview:
    project, history, timeline = stage.project, stage.project.history, stage.posing.stored()
    undo, redo = (step.description if step else "" for step in (history.undoable, history.redoable))
    actor, shot = stage.selector.selected, stage.selector.shot
    work, lead = project.work, stage.selector.lead
    return Overview(
        str(project.store.path.resolve()),
        project.work.listed,
        stage.casting.settings,
        undo,
        redo=redo,
        keys=timeline.marks if timeline else [KeyMark(0, 0.0, EASED, True)],
        stack=_stack(project.rig(actor.rig), actor.tracks, shot.start) if actor else Stack(),
        stepped=project.stepped,
        posed=_posed(project, actor) if actor else [],
        schemes=project.work.schemes,
        corrections=[*project.work.corrections],
        named_clips=clips_of(work.named_clips, work.shots, lead.rig) if lead else [],
    )


def shot_state(stage: Stage) -> ShotState:
    selector, loader, shot = stage.selector, stage.loader, stage.shot
    selected, lead, strip = selector.selected, selector.lead, selector.selection.strip
    strips = [*needs(shot)] if stage.evaluator else []
    problems = {s.id: loader.problems[need] for s, need in strips if need in loader.problems}
    return ShotState(
        shot,
        shot.end,
        [ShotName(one.id, one.name) for one in stage.project.work.shots],
        selected.id if selected else None,
        lead.id if lead else None,
        strip if selected and strip in {one.id for one in selected.strips} else None,
        stage.keys,
        sorted({actor.rig for actor in shot.actors} & stage.project.stored_rigs),
        [strip.id for strip, need in strips if loader.is_pending(need)],
        problems | {a.id: loader.problems[a.rig] for a in shot.actors if a.rig in loader.problems},
        {link.actor: name for name, link in stage.capture.links.items() if link.actor},
        findings=stage.checks.in_shot(shot),
    )


def transport(stage: Stage) -> Transport:
    playhead, settings, attempt = stage.playhead, stage.settings, stage.recorder.attempt
    seconds, showing, run = playhead.seconds, stage.showing, playhead.run
    idle = Transport(
        *("idle", None, 0.0, settings.count_in, settings.automatic, stage.project.saver.problem),
        speed=run.speed,
        showing=showing,
        playhead=seconds,
        running=showing != "live" and not run.paused,
        loading=stage.is_waiting,
        span=playhead.span,
    )
    playing = replace(idle, state="paused" if run.paused else "playing")
    if stage.is_performed:
        seconds -= stage.shot.start
        shown = replace(playing, seconds=seconds, layering=_layering(stage, seconds))
        if not stage.capture.is_recording_shot:
            return shown
        left = stage.capture.count_in
        return (
            replace(shown, state="counting", seconds=left)
            if left > 0
            else replace(shown, state="recording")
        )
    if attempt:
        begun = attempt.take.start if attempt.take else attempt.start or 0
        seconds = (
            (attempt.end if attempt.take else min(stage.recorder.latest, begun)) - begun
        ) / SECOND
        state = "recording" if attempt.take else "counting"
        return replace(
            idle,
            state=state,
            take=attempt.id,
            seconds=abs(seconds),
            playhead=seconds,
            running=True,
            speed=1.0,
        )
    if stage.is_recording:
        return replace(idle, state="counting", seconds=settings.count_in)
    if take := stage.take:
        return replace(playing, take=take.id, seconds=seconds - take.begins)
    return replace(playing, seconds=seconds - playhead.span[0]) if showing == "clip" else idle


def audio(stage: Stage) -> Audio:
    if sound := stage.selector.shot.sound:
        return Audio(
            sound.file.name, sound.checksum, sound.offset, sound.volume, lead=stage.lead_in
        )
    return Audio(lead=stage.lead_in)


def _layering(stage: Stage, seconds: float) -> Layering:
    capture, start, actor = stage.capture, stage.shot.start, stage.selector.selected
    parts = parts_of(stage.project.rig(actor.rig)) if actor else None
    armed = [*capture.armed[2]] if capture.armed else []
    punch = (capture.punch[0] - start, capture.punch[1] - start) if capture.punch else None
    offered, joints = (parts.offered, parts.joints(armed)) if parts else ([], [])
    offered = [*offered, FACE] if actor and stage.project.rig(actor.rig).face.links else offered
    loading = stage.is_waiting
    return Layering(seconds, offered, armed, punch, capture.fade, loading, joints)


@lru_cache(4)
def _stack(rig: Rig, tracks: tuple[Track, ...], start: float) -> Stack:
    layers = []
    for track in (one for one in tracks if one.strips and one.kind != "keys"):
        first, last = track.strips[0], track.strips[-1]
        times = first.start - start, last.end - start, first.fade_in, last.fade_out
        begin, end, fade_in, fade_out = (round(seconds * LAYER_FPS) for seconds in times)
        named = track.id, track.name, [*track.parts], parts_of(rig).joints(track.parts)
        how = track.weight, track.muted, track.kind == "base"
        layers.append(Layer(*named, begin, end, fade_in, fade_out, *how))
    return Stack(rig.id, layers, begins=start) if layers else Stack()


def _posed(project: Project, actor: Actor) -> list[Posed]:
    posed: dict[int, Posed] = {}
    for place, tracks in enumerate([actor.tracks, *(tracks for _, tracks in actor.former)]):
        if found := edits.keys_of(replace(actor, tracks=tracks)):
            with suppress(PuppetError):
                keys = project.keys(cast(KeysSource, found[1].source))
                posed.setdefault(
                    keys.rig.id, Posed(keys.rig.id, keys.rig.name, len(keys.keys), not place)
                )
    return [*posed.values()]
