"""Loading characters, props and clips for a shot, and the sources that its strips play."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import cast

import numpy as np

from hand_puppet_nodes.errors import PuppetError, concerning, printable
from hand_puppet_nodes.face.channels import FACE
from hand_puppet_nodes.face.curves import resampled
from hand_puppet_nodes.formats.character import MANNEQUIN, LoadedCharacter, load_character
from hand_puppet_nodes.formats.clip_settings import Reading
from hand_puppet_nodes.formats.clips import Opened
from hand_puppet_nodes.formats.contact_file import parse_contacts
from hand_puppet_nodes.formats.props import is_character, load_prop
from hand_puppet_nodes.formats.rig_motion import clip_of, footage_of
from hand_puppet_nodes.geometry.compiled import Floats
from hand_puppet_nodes.motion.clip import Progress, RigClip
from hand_puppet_nodes.motion.keys.extraction import Keying
from hand_puppet_nodes.motion.parts import BODY
from hand_puppet_nodes.pipeline.applying import apply_clip, as_rig_clip, require_retargetable
from hand_puppet_nodes.pipeline.clips import opened_take, parts_by_name, read_clip
from hand_puppet_nodes.pipeline.timelines import keyed_local_poses, keyed_timeline
from hand_puppet_nodes.posing.body import Body, at_rest
from hand_puppet_nodes.posing.local_poses import local_poses_of
from hand_puppet_nodes.posing.motions import by_name
from hand_puppet_nodes.posing.timeline import Timeline
from hand_puppet_nodes.project.assets import (
    keys_on,
    read_rig,
    read_samples,
    save_samples,
    take_samples,
)
from hand_puppet_nodes.project.characters import keep_character, stored_character, stored_rig
from hand_puppet_nodes.project.clip_files import path_of
from hand_puppet_nodes.project.clip_request import Choices
from hand_puppet_nodes.project.contents import Work
from hand_puppet_nodes.project.keys import read_keys
from hand_puppet_nodes.project.store import Store
from hand_puppet_nodes.rig.rig import Rig
from hand_puppet_nodes.rig.skin import NO_SKIN
from hand_puppet_nodes.settings import only
from hand_puppet_nodes.shot.evaluate import frames_between
from hand_puppet_nodes.shot.face_keys import with_reduced
from hand_puppet_nodes.shot.kernels import add_change
from hand_puppet_nodes.shot.model import (
    Actor,
    ClipSource,
    KeysSource,
    Kind,
    ShotModel,
    Source,
    Strip,
    TakeSource,
    Track,
)
from hand_puppet_nodes.shot.sources import Assets, Need, Samples, needs
from hand_puppet_nodes.shot.takes import LONGEST_NAME

_STILL = 1.0  # seconds for which a clip of one pose lasts


def load_actor(
    store: Store, source: str, kind: str, roles: str, progress: Progress
) -> tuple[Kind, Rig, list[str]]:
    """Loads a character or a prop into the project. Returns its kind, its rig and any notes."""
    if kind == "prop" or (kind == "auto" and source != MANNEQUIN and not is_character(source)):
        rig, model = load_prop(source)
        keep_character(store, rig, model)
        return "prop", rig, []
    character = load_character(source, roles)
    keep_character(store, character.rig, character.gltf)
    return "character", character.rig, character.notes


def clip_strip(store: Store, source: ClipSource, rig: int, progress: Progress) -> Strip:
    """A strip that plays a whole clip.

    Retargeting is slow and is left for later, but a clip that cannot be retargeted is refused here.
    """
    opened = _opened(store, source)
    with concerning(source.file.name):
        if not stored_rig(store, rig).skeleton.names[1:]:
            raise PuppetError("only a character can play a clip")
        require_retargetable(opened, stored_character(store, rig))
    footage = opened.footage.after_first_frame() if opened.calibrated else opened.footage
    seconds = max(footage.motion.duration, _STILL)
    name = footage.name if opened.clips[1:] else Path(source.file.name).stem
    return Strip(0, printable(name)[:LONGEST_NAME], source, seconds, 0.0, seconds)


def retarget_source(store: Store, work: Work, source: Source, rig: int, progress: Progress) -> None:
    save_samples(store, source, rig, retargeted(store, work, source, rig))


def retargeted(store: Store, work: Work, source: Source, rig: int) -> Samples:
    """A clip's or a take's poses, retargeted to the stored rig that has this id."""
    character = stored_character(store, rig)
    if isinstance(source, ClipSource):
        opened = _opened(store, source)
        with concerning(source.file.name):
            spans = parse_contacts(Choices(contacts=source.contacts).spans(), parts_by_name(opened))
            applied = apply_clip(opened, character, spans, source.root)
        return Samples.of(character.rig, as_rig_clip(character, applied))
    take = work.take(cast(TakeSource, source).take)
    own = stored_character(store, take.rig)
    samples = take_samples(store, take, own.rig)
    if not (own.rig.is_humanoid and character.rig.is_humanoid):
        return replace(samples, local_poses=by_name(own.rig, character.rig, samples.local_poses))
    with concerning(take.name):
        applied = apply_clip(_as_opened(own, samples, samples.times), character, {}, "clip")
    joints = clip_of(character, applied.footage.motion).joints
    return replace(samples, local_poses=local_poses_of(character.rig, joints))


def load_assets(
    store: Store, work: Work, shot: ShotModel, known: Mapping[Need, Samples] = {}
) -> Assets:
    """Loads every rig and source that a shot needs, and retargets those not yet cached."""
    rigs = {rig: read_rig(store, stored_rig(store, rig)) for rig in {a.rig for a in shot.actors}}
    assets = Assets(rigs, {**known})
    for strip, need in needs(shot):
        source, rig = need.source, rigs[need.rig]
        with concerning(strip.name):
            if isinstance(source, KeysSource) and need not in assets.sources:
                assets.sources[need] = keys_on(store, read_keys(store, source), rig, need.additive)
            elif need not in assets.sources:
                kept = read_samples(store, work, source, rig.rig)
                assets.sources[need] = kept or retargeted(store, work, source, need.rig)
    return assets


def reduce_strip(
    store: Store,
    work: Work,
    actor: Actor,
    track: Track,
    strip: Strip,
    fps: float,
    tolerance: float,
    per_part: bool,
    progress: Progress,
) -> Timeline:
    """Reduces the part of its source that a strip uses to keys.

    For an additive track, the keys hold the change from rest.
    """
    rig = read_rig(store, stored_rig(store, actor.rig))
    samples = read_samples(store, work, strip.source, rig.rig) or retargeted(
        store, work, strip.source, actor.rig
    )
    times = frames_between(strip.first, max(strip.last, strip.first + 1 / fps), fps)
    face = resampled(samples.face, samples.times, times)
    face = {name: column - column[0] * track.additive for name, column in face.items()}
    if track.parts == (FACE,):
        return with_reduced(Timeline.new(rig.rig, fps, len(times) - 1), face)
    local_poses = np.array([*map(samples.local_pose, times.tolist())])
    for local_pose in local_poses if track.additive else ():
        own, local_pose[:] = local_pose.copy(), at_rest(rig.rig)
        add_change(local_pose, samples.reference(strip.first), own, rig.mask((BODY,)), 1.0)
    keying = Keying(tolerance=tolerance, curves="cubic", per_part=per_part and not rig.is_rigid)
    with concerning(strip.name):
        if rig.is_rigid or track.additive:
            return with_reduced(
                keyed_local_poses(rig.rig, local_poses, keying, fps, progress), face
            )
        character = stored_character(store, actor.rig)
        even = Samples(times, local_poses.astype("f"))
        applied = apply_clip(_as_opened(character, even, times), None, {})
        return with_reduced(keyed_timeline(character, applied, keying, fps, progress), face)


def _opened(store: Store, source: ClipSource) -> Opened:
    return read_clip(path_of(store, source.file), only(Reading, source), source.file)


def _as_opened(character: LoadedCharacter, samples: Samples, times: Floats) -> Opened:
    body = Body(character.rig, NO_SKIN)
    joints = np.array([body.pose(local_pose.astype(float)) for local_pose in samples.local_poses])
    return opened_take(
        character, footage_of(character, RigClip(times - times[0], joints), "Take"), []
    )
