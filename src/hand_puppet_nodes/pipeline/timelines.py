"""Exporting a timeline of keys, and reducing a clip to one."""

from collections.abc import Callable
from dataclasses import replace
from itertools import product
from pathlib import Path
from typing import cast

import numpy as np
from msgspec import structs

from hand_puppet_nodes.face.bones import bones_of
from hand_puppet_nodes.face.channels import FACE, limited
from hand_puppet_nodes.face.curves import columns_of, resampled
from hand_puppet_nodes.files import write_atomically
from hand_puppet_nodes.formats.character import LoadedCharacter
from hand_puppet_nodes.formats.clip_settings import DEFAULT_NAMING, ExportOptions, Naming
from hand_puppet_nodes.formats.exports import encoded, prepared
from hand_puppet_nodes.formats.footage import Footage
from hand_puppet_nodes.formats.gltf import Gltf
from hand_puppet_nodes.formats.gltf_sampling import PATHS
from hand_puppet_nodes.formats.rig_motion import footage_of
from hand_puppet_nodes.formats.tracks import STEP_TIME
from hand_puppet_nodes.geometry.compiled import Floats, Indices
from hand_puppet_nodes.motion.binding import UNBOUND
from hand_puppet_nodes.motion.clip import Progress, RigClip
from hand_puppet_nodes.motion.in_place import without_travel
from hand_puppet_nodes.motion.keys.curves import Curves, CurveShape
from hand_puppet_nodes.motion.keys.extraction import Keying
from hand_puppet_nodes.motion.keys.fitter import Fitter
from hand_puppet_nodes.motion.keys.optimal import around
from hand_puppet_nodes.motion.motion import Motion, require_room
from hand_puppet_nodes.motion.parts import BODY
from hand_puppet_nodes.pipeline.applying import Applied, as_rig_clip
from hand_puppet_nodes.pipeline.reduction import reduce
from hand_puppet_nodes.posing.body import Body
from hand_puppet_nodes.posing.curves import STEPPED
from hand_puppet_nodes.posing.floor_clearance import clear_of_the_floor
from hand_puppet_nodes.posing.local_poses import local_poses_of
from hand_puppet_nodes.posing.motions import motion_of, motion_to_key, timeline_of
from hand_puppet_nodes.posing.player import Player
from hand_puppet_nodes.posing.timeline import Timeline
from hand_puppet_nodes.project.characters import stored_character
from hand_puppet_nodes.project.contents import Work
from hand_puppet_nodes.project.store import Store
from hand_puppet_nodes.rig.face import Values
from hand_puppet_nodes.rig.rig import Rig
from hand_puppet_nodes.shot import edits
from hand_puppet_nodes.shot.evaluate import Evaluator
from hand_puppet_nodes.shot.face_keys import with_reduced
from hand_puppet_nodes.shot.model import ShotModel, Strip, Track
from hand_puppet_nodes.shot.sources import KeySampler, Need

_TOLERANCE = 0.0005  # metres


def export_timeline(
    character: LoadedCharacter,
    timeline: Timeline,
    output: Path,
    progress: Progress = lambda _: None,
    in_place: bool = False,
    naming: Naming = DEFAULT_NAMING,
    played: Callable[[float], Floats] | None = None,
    face: Callable[[float], Values] | None = None,
    travel: str = "hips",
    bvh_unit: float = 1.0,
) -> int:
    """Writes a timeline's keys, plus any that linear interpolation needs. Returns how many.

    `played` and `face` give the local pose and the face at a frame, if other tracks add to the
    keys.
    """
    body, suffix = Body(character.rig, character.skin), output.suffix.lower()
    player, frames = Player(timeline, body), np.arange(timeline.length + 1.0)
    require_room(len(frames), len(character.rig.skeleton.names))
    holds = [] if suffix == ".bvh" else _holds(timeline)
    frames, poses, faces = np.union1d(frames, holds), [], []
    for number, frame in enumerate(frames.tolist()):
        progress(0.9 * number / len(frames))
        poses.append(body.pose((played or player.local_pose)(frame)))
        faces.append(limited((face or player.values)(frame)))
        bones_of(character.rig).show(poses[-1], faces[-1])
    clip = RigClip(frames / timeline.fps, np.array(poses), columns_of(faces))
    clip = without_travel(character.rig, clip) if in_place else clip
    footage = prepared(footage_of(character, clip, "Timeline").named(naming), suffix, travel)
    posed = [key.frame for key in timeline.keys if key.rows.any()]
    own = np.searchsorted(frames, np.union1d(posed, timeline.length))
    if suffix == ".bvh":
        curves = Curves.on_every_frame(footage.motion)
    elif suffix != ".fbx" and _only_steps(footage.motion, own):
        every_channel = frozenset(product(footage.nodes, PATHS))
        footage, curves = replace(footage, stepped=every_channel), Curves(own)
    else:
        fitter = Fitter(
            footage.motion, CurveShape.EULER if suffix == ".fbx" else CurveShape.LINEAR, {}
        )
        needed = [*own, *np.searchsorted(frames, holds)]
        curves = fitter.curves(around(fitter, needed, _TOLERANCE), _TOLERANCE)
    write_atomically(output, encoded(footage, curves, suffix, timeline.fps, bvh_unit))
    return len(curves.frames)


def _holds(timeline: Timeline) -> list[float]:
    """The frames just before each stepped key.

    A key there keeps the step sharp at any frame rate.
    """
    early, holds = min(STEP_TIME * timeline.fps, 0.5), []
    stepping = np.zeros_like(timeline.keys[0].rows)
    for key in timeline.keys:
        holds += [key.frame - early] if stepping[key.rows].any() else []
        stepping[key.rows] = key.row_kinds[key.rows] == STEPPED
    return holds


def _only_steps(motion: Motion, keys: Indices) -> bool:
    held = keys[np.searchsorted(keys, np.arange(len(motion.times)), "right") - 1]
    return bool(np.allclose(motion.poses, motion.poses[held], atol=1e-5))


def export_keys(
    store: Store,
    output: Path,
    work: Work,
    shot: ShotModel,
    actor: int,
    strip: int,
    options: ExportOptions,
    progress: Progress,
) -> dict[str, object]:
    """Exports a strip's keys as posing shows them, mixed over any tracks that show through."""
    from hand_puppet_nodes.pipeline.sources import load_assets  # which imports this

    owner = shot.actor(actor)
    track, own = cast(tuple[Track, Strip], edits.keys_of(owner, strip))
    is_alone = track.parts == (BODY,) and not (track.additive or owner.constraints)
    faces = tuple(one for one in owner.tracks if one.parts == (FACE,))
    owner = (
        structs.replace(owner, tracks=(track, *faces)) if is_alone else edits.up_to(owner, track)
    )
    shot = structs.replace(shot, actors=(owner,)) if is_alone else edits.with_actor(shot, owner)
    evaluator = Evaluator(shot, assets := load_assets(store, work, shot))
    timeline = cast(KeySampler, assets.sources[Need.of(owner, track, own)]).timeline

    def played(frame: float) -> Floats:
        return evaluator.local_pose(actor, own.shot_time(frame / timeline.fps))

    def face(frame: float) -> Values:
        return evaluator.pose(actor, own.shot_time(frame / timeline.fps)).face

    character, how = stored_character(store, owner.rig), (options.in_place, options.naming)
    more = None if is_alone else played, face if faces or not is_alone else None
    keys = export_timeline(
        character, timeline, output, progress, *how, *more, options.travel, options.bvh_unit
    )
    report = {"output": str(output), "character": timeline.rig.name, "keys": keys}
    return report | {"duration": round(timeline.length / timeline.fps, 3)}


def keyed_local_poses(
    rig: Rig, local_poses: Floats, keying: Keying, fps: float, progress: Progress
) -> Timeline:
    """Reduces local poses to a timeline of keys, with no contacts to keep."""
    motion = motion_to_key(rig, local_poses, fps)
    applied = Applied(
        Footage("Keys", Gltf({}, bytearray()), [*range(len(motion.names))], motion), {}, motion.rest
    )
    reduction = reduce(applied, keying, ".glb", fps, progress)
    return timeline_of(rig, reduction.applied.footage.motion, reduction.curves, fps)


def keyed_timeline(
    character: LoadedCharacter, applied: Applied, keying: Keying, fps: float, progress: Progress
) -> Timeline:
    """Reduces a clip that is applied to this character to a timeline of cubic keys."""
    rig, clip = character.rig, as_rig_clip(character, applied)
    motion = motion_of(rig, clip.times, local_poses_of(rig, clip.joints))
    footage = replace(applied.footage, motion=motion, binding=UNBOUND)
    roles = rig.roles if rig.is_humanoid else {}
    applied = replace(applied, footage=footage, roles=roles, standing=motion.rest)
    reduction = reduce(applied, replace(keying, curves="cubic"), ".glb", fps, progress)
    timeline = timeline_of(rig, reduction.applied.footage.motion, reduction.curves, fps)
    timeline = clear_of_the_floor(timeline, Body(rig, character.skin))
    times = np.arange(timeline.length + 1) / fps
    return with_reduced(timeline, resampled(clip.face, clip.times, times))
