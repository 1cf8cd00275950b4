"""Exporting captured hands as animation: alone, on a character, or over a body's clip."""

import math
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from hand_puppet_nodes.errors import PuppetError, concerning
from hand_puppet_nodes.formats.character import LoadedCharacter
from hand_puppet_nodes.formats.clip_settings import DEFAULT_NAMING, Naming, Reading
from hand_puppet_nodes.formats.exports import export, on_frames
from hand_puppet_nodes.formats.footage import Footage
from hand_puppet_nodes.formats.gltf_hands import hands_gltf
from hand_puppet_nodes.formats.gltf_scene import FROM_GLTF
from hand_puppet_nodes.formats.rig_motion import footage_of, roles_in
from hand_puppet_nodes.geometry.clock import SECOND
from hand_puppet_nodes.geometry.compiled import Floats
from hand_puppet_nodes.motion.bare_hands import bare_hands
from hand_puppet_nodes.motion.clip import RigClip
from hand_puppet_nodes.motion.finger_track import FingerTrack, tracks_of, with_fingers
from hand_puppet_nodes.motion.motion import require_room
from hand_puppet_nodes.performance.hands.frame import WORLD, HandFrame
from hand_puppet_nodes.pipeline.applying import Applied, apply_clip
from hand_puppet_nodes.pipeline.clips import open_clip, timing
from hand_puppet_nodes.pipeline.performance import Performer
from hand_puppet_nodes.pipeline.tuning import Tuning

_NAME = "Fingers"


def export_hands(
    frames: Sequence[HandFrame],
    output: Path,
    character: LoadedCharacter | None,
    body: Path | None,
    offset: float,
    fps: float,
    naming: Naming = DEFAULT_NAMING,
) -> dict[str, object]:
    """Writes the hands' animation, and returns a report.

    `frames` are stamped from 0, which is `offset` seconds into the clip `body`.
    """
    if not (tracks := tracks_of(frames)):
        raise PuppetError("no frame has a left or a right hand in it")
    times = np.array([frame.stamp for frame in frames]) / SECOND
    report: dict[str, object] = {"output": str(output), "hands": [t.side for t in tracks]}
    if body:
        opened = open_clip(body, Reading())
        with concerning(body):
            applied = apply_clip(opened, character, {})
            if not applied.roles:
                raise PuppetError(opened.problem)
            notes = [*opened.notes, *_overhang(applied, tracks, offset)]
    elif character:
        applied, offset, notes = _at_ease(character, times), 0.0, []
    else:
        motion = bare_hands(tracks, times, FROM_GLTF)
        footage = Footage(_NAME, hands_gltf(motion), [*range(len(motion.names))], motion)
        return report | timing(export(footage.named(naming), output, fps))

    motion, moved = on_frames(applied.footage.plain, output.suffix.lower(), fps), {}
    for track in tracks:
        motion, moved[track.side] = with_fingers(
            motion, applied.roles, applied.standing, track, offset
        )
    notes += [f"Its {side} hand has no finger joints" for side in moved if not moved[side]]
    if not character and not any(moved.values()):
        raise PuppetError(f"{body}: has no finger joints; give a --character that has some")
    motion = export(applied.footage.with_plain(motion).named(naming), output, fps)
    report |= {"character": character.rig.name} if character else {}
    return report | timing(motion) | {"finger_joints": sum(moved.values()), "notes": notes}


def _at_ease(character: LoadedCharacter, times: Floats) -> Applied:
    character.rig.require_humanoid("moving fingers")
    pose = Performer(character.rig, Tuning()).step(HandFrame(0, WORLD)).joints
    footage = footage_of(character, RigClip(times[:1], pose[None]), _NAME)
    require_room(len(times), len(footage.nodes))
    poses = np.repeat(footage.motion.poses, len(times), axis=0)
    footage = replace(footage, motion=replace(footage.motion, times=times, poses=poses))
    return Applied(footage, {}, footage.plain.rest, roles_in(character, footage))


def _overhang(applied: Applied, tracks: list[FingerTrack], offset: float) -> list[str]:
    """Notes on the finger motion that falls outside the body's clip, and so is left out."""
    duration = applied.footage.motion.duration
    start = offset + min(track.times[0] for track in tracks)
    end = offset + max(track.times[-1] for track in tracks)
    if not math.isfinite(offset) or start > duration or end < 0:
        raise PuppetError(
            f"lasts {duration:.2f} s, and the fingers would run from {start:.2f} to {end:.2f} s; "
            "change --offset"
        )
    cuts = {"before the clip starts": -start, "after the clip ends": end - duration}
    return [
        f"{cut:.2f} s of fingers {when} are left out" for when, cut in cuts.items() if cut > 0.01
    ]
