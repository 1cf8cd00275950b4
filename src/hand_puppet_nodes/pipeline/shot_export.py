"""A shot, or one of its actors, as a file, a take, or the poses for a video."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np

from hand_puppet_nodes.files import write_atomically
from hand_puppet_nodes.formats.character import Character
from hand_puppet_nodes.formats.clip_settings import ExportOptions
from hand_puppet_nodes.formats.exports import export
from hand_puppet_nodes.formats.rig_motion import footage_of
from hand_puppet_nodes.formats.shot_file import Member, shot_bytes
from hand_puppet_nodes.geometry.compiled import Floats
from hand_puppet_nodes.motion.clip import Clip, Progress
from hand_puppet_nodes.motion.in_place import without_travel
from hand_puppet_nodes.motion.motion import require_room
from hand_puppet_nodes.pipeline.sources import load_assets
from hand_puppet_nodes.project.assets import write_take
from hand_puppet_nodes.project.characters import stored_character, stored_gltf, stored_rig
from hand_puppet_nodes.project.contents import Work
from hand_puppet_nodes.project.store import Store
from hand_puppet_nodes.shot.edits import require_length
from hand_puppet_nodes.shot.evaluate import Evaluator, frames_between
from hand_puppet_nodes.shot.model import Shot, frame_rate
from hand_puppet_nodes.shot.sources import Need, Samples
from hand_puppet_nodes.shot.state import LAYER_FPS
from hand_puppet_nodes.shot.takes import Take


def evaluator_of(store: Store, work: Work, shot: Shot) -> Evaluator:
    return Evaluator(shot, load_assets(store, work, shot))


def export_shot(
    store: Store,
    output: Path,
    work: Work,
    shot: Shot,
    actor: int | None,
    options: ExportOptions,
    progress: Progress,
) -> dict[str, object]:
    """Every actor, or only this one, with its constraints baked."""
    require_length(shot)
    fps = options.fps or shot.fps
    times = frames_between(shot.start, shot.end, fps)
    actors = [one for one in shot.actors if actor in (None, one.id)]
    actors.sort(key=lambda one: one.kind == "camera" and one.id != shot.camera)
    rigs = {one.id: stored_rig(store, one.rig) for one in actors}
    require_room(len(times), sum(len(rig.skeleton.names) for rig in rigs.values()))
    evaluator, poses = evaluator_of(store, work, shot), []
    for frame, seconds in enumerate(times.tolist()):
        poses.append(evaluator.poses(seconds))
        progress(0.8 * frame / len(times))
    members = []
    for one in actors:
        rig, joints = rigs[one.id], np.array([pose[one.id].joints for pose in poses])
        if options.in_place and one.kind == "character":
            joints = without_travel(rig, Clip(times - times[0], joints)).joints
        lens = (
            np.array([pose[one.id].field_of_view for pose in poses])
            if one.kind == "camera"
            else None
        )
        model = None if one.kind == "camera" else stored_gltf(store, one.rig)
        members.append(
            Member(one.name, one.kind, rig, model, joints, one.placement, one.scale, lens)
        )
    content = shot_bytes(
        members,
        float(frame_rate(fps)),
        output.suffix.lower(),
        options.naming,
        shot.name,
        shot.aspect,
    )
    write_atomically(output, content)
    report = {"output": str(output), "shot": shot.name, "actors": [one.name for one in actors]}
    return report | {"frames": len(times), "duration": round(float(times[-1] - times[0]), 3)}


def export_layers(
    store: Store,
    output: Path,
    work: Work,
    shot: Shot,
    actor: int,
    options: ExportOptions,
    progress: Progress,
) -> dict[str, object]:
    """As a take would be, in the actor's own frame."""
    character, clip = _flat(store, work, shot, actor, progress)
    clip = without_travel(character.rig, clip) if options.in_place else clip
    motion = export(
        footage_of(character, clip, "Layers").named(options.naming), output, options.fps
    )
    report = {"output": str(output), "layers": len(shot.actor(actor).tracks)}
    return report | {"frames": len(motion.times), "duration": round(motion.duration, 3)}


def flatten(
    store: Store, number: int, work: Work, shot: Shot, actor: int, progress: Progress
) -> Take:
    character, clip = _flat(store, work, shot, actor, progress)
    return write_take(store, number, f"Take {number}, flattened", character.rig, clip, shot.start)


def sample(
    store: Store,
    output: Path,
    work: Work,
    shot: Shot,
    known: Mapping[Need, Samples],
    times: Floats,
    progress: Progress,
) -> None:
    """Little-endian float32: each frame's actors in order, and after a camera its field of view."""
    evaluator = Evaluator(shot, load_assets(store, work, shot, known))
    with output.open("wb") as file:
        for frame, seconds in enumerate(times.tolist()):
            for pose in evaluator.poses(seconds).values():
                lens = [pose.field_of_view] if pose.field_of_view else []
                file.write(np.append(pose.joints, lens).astype("<f4").tobytes())
            progress(frame / len(times))


def _flat(
    store: Store, work: Work, shot: Shot, actor: int, progress: Progress
) -> tuple[Character, Clip]:
    character, times = (
        stored_character(store, shot.actor(actor).rig),
        frames_between(shot.start, shot.end, LAYER_FPS),
    )
    require_room(len(times), len(character.rig.skeleton.names))
    return character, evaluator_of(store, work, shot).clip(actor, times, progress)
