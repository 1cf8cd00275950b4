"""Exporting a shot or one of its actors: as a file, as a take, or as the poses for a video."""

from collections.abc import Callable, Mapping
from functools import cache, partial
from pathlib import Path

import msgspec
import numpy as np

from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.face.curves import Collector
from hand_puppet_nodes.files import write_atomically
from hand_puppet_nodes.formats.character import LoadedCharacter
from hand_puppet_nodes.formats.clip_settings import ExportOptions
from hand_puppet_nodes.formats.gltf import Gltf
from hand_puppet_nodes.formats.shot_file import Member, require_format, shot_bytes
from hand_puppet_nodes.geometry.compiled import Floats
from hand_puppet_nodes.motion.clip import Progress, RigClip
from hand_puppet_nodes.motion.in_place import without_travel
from hand_puppet_nodes.motion.motion import require_room
from hand_puppet_nodes.pipeline.sources import load_assets
from hand_puppet_nodes.pipeline.takes import export_clip
from hand_puppet_nodes.project.assets import write_take
from hand_puppet_nodes.project.characters import stored_character, stored_gltf
from hand_puppet_nodes.project.contents import Work
from hand_puppet_nodes.project.store import Store
from hand_puppet_nodes.shot.edits import require_length
from hand_puppet_nodes.shot.evaluate import Evaluator, frames_between
from hand_puppet_nodes.shot.model import Actor, ShotModel, frame_rate
from hand_puppet_nodes.shot.sources import Need, Samples
from hand_puppet_nodes.shot.state import FACES, LAYER_FPS
from hand_puppet_nodes.shot.takes import Take


def evaluator_of(store: Store, work: Work, shot: ShotModel) -> Evaluator:
    return Evaluator(shot, load_assets(store, work, shot))


def export_shot(
    store: Store,
    output: Path,
    work: Work,
    shot: ShotModel,
    actor: int | None,
    options: ExportOptions,
    progress: Progress,
) -> dict[str, object]:
    """Exports every actor, or only `actor`, with constraints baked. Returns a report."""
    _exported(shot, output, actor, options)  # before the wait for its sources
    evaluator, models = evaluator_of(store, work, shot), cache(partial(stored_gltf, store))
    return write_shot(evaluator, models, output, actor, options, progress)


def write_shot(
    evaluator: Evaluator,
    models: Callable[[int], Gltf],
    output: Path,
    actor: int | None,
    options: ExportOptions,
    progress: Progress = lambda _: None,
) -> dict[str, object]:
    """Evaluates a shot and writes it. `models` gives the glTF for a rig's id. Returns a report."""
    shot, fps = evaluator.shot, options.fps or evaluator.shot.fps
    actors = _exported(shot, output, actor, options)
    times = frames_between(shot.start, shot.end, fps)
    rigs = {one.id: evaluator.rigs[one.id].rig for one in actors}
    require_room(len(times), sum(len(rig.skeleton.names) for rig in rigs.values()))
    joints = {n: np.empty((len(times), len(rigs[n].skeleton.names), 7), np.float32) for n in rigs}
    lenses = {one.id: np.empty(len(times)) for one in actors if one.kind == "camera"}
    faces = {number: Collector() for number in rigs}
    for frame, seconds in enumerate(times.tolist()):
        poses = evaluator.poses(seconds)
        for number in joints:
            joints[number][frame] = poses[number].joints
            faces[number].add(poses[number].face)
        for number in lenses:
            lenses[number][frame] = poses[number].field_of_view
        progress(0.8 * frame / len(times))
    members = []
    for one in actors:
        rig, clip = rigs[one.id], RigClip(times - times[0], joints[one.id])
        clip = without_travel(rig, clip) if options.in_place else clip
        model = None if one.kind == "camera" else models(one.rig)
        rest = one.placement, one.scale, lenses.get(one.id), faces[one.id].columns()
        members.append(Member(one.name, one.kind, rig, model, clip.joints, *rest))
    rate, suffix = float(frame_rate(fps)), output.suffix.lower()
    how = options.naming, shot.name, shot.aspect, options.travel, options.bvh_unit
    write_atomically(output, shot_bytes(members, rate, suffix, *how))
    report = {"output": str(output), "shot": shot.name, "actors": [one.name for one in actors]}
    return report | {"frames": len(times), "duration": round(float(times[-1] - times[0]), 3)}


def export_layers(
    store: Store,
    output: Path,
    work: Work,
    shot: ShotModel,
    actor: int,
    options: ExportOptions,
    progress: Progress,
) -> dict[str, object]:
    """Exports an actor's tracks mixed into one clip, in the actor's own frame like a take."""
    character, clip = _flat(store, work, shot, actor, progress)
    report = {"output": str(output), "layers": len(shot.actor(actor).tracks)}
    return report | export_clip(character, clip, "Layers", output, options)


def flatten(
    store: Store, number: int, work: Work, shot: ShotModel, actor: int, progress: Progress
) -> Take:
    """Writes an actor's tracks, mixed together, as a new take."""
    character, clip = _flat(store, work, shot, actor, progress)
    return write_take(store, number, f"Take {number}, flattened", character.rig, clip, shot.start)


def sample(
    store: Store,
    output: Path,
    work: Work,
    shot: ShotModel,
    known: Mapping[Need, Samples],
    times: Floats,
    progress: Progress,
) -> None:
    """Writes a shot's poses at these times, for a video.

    The file is little-endian float32: each frame's actors in order, with its field of view after a
    camera. A JSON file beside it has each frame's faces by actor.
    """
    evaluator = Evaluator(shot, load_assets(store, work, shot, known))
    faces = []
    with output.open("wb") as file:
        for frame, seconds in enumerate(times.tolist()):
            poses = evaluator.poses(seconds)
            faces.append({number: pose.face for number, pose in poses.items() if pose.face})
            for pose in poses.values():
                lens = [pose.field_of_view] if pose.field_of_view else []
                file.write(np.append(pose.joints, lens).astype("<f4").tobytes())
            progress(frame / len(times))
    output.with_suffix(FACES).write_bytes(msgspec.json.encode(faces))


def _exported(
    shot: ShotModel, output: Path, actor: int | None, options: ExportOptions
) -> list[Actor]:
    """The actors to export, if the format can hold them.

    The shot's camera precedes other cameras.
    """
    require_length(shot)
    actors = [one for one in shot.actors if actor in (None, one.id)]
    require_format(actors, output.suffix.lower(), options.travel)
    if options.in_place and [one.kind for one in actors] != ["character"]:
        raise PuppetError("in place is for a character alone, since actors would part; choose one")
    return sorted(actors, key=lambda one: one.kind == "camera" and one.id != shot.camera)


def _flat(
    store: Store, work: Work, shot: ShotModel, actor: int, progress: Progress
) -> tuple[LoadedCharacter, RigClip]:
    character = stored_character(store, shot.actor(actor).rig)
    times = frames_between(shot.start, shot.end, LAYER_FPS)
    require_room(len(times), len(character.rig.skeleton.names))
    return character, evaluator_of(store, work, shot).clip(actor, times, progress)
