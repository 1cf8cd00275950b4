"""Opening a clip, from a file or from a project's takes."""

from dataclasses import replace
from functools import lru_cache
from pathlib import Path

import numpy as np

from hand_puppet_nodes.cleaning.settings import require_times
from hand_puppet_nodes.errors import PuppetError, concerning
from hand_puppet_nodes.formats.character import LoadedCharacter
from hand_puppet_nodes.formats.clip_settings import Reading
from hand_puppet_nodes.formats.clips import Opened, open_footage
from hand_puppet_nodes.formats.footage import Footage
from hand_puppet_nodes.formats.rig_motion import roles_in
from hand_puppet_nodes.geometry.rotations import unroll
from hand_puppet_nodes.motion.actor import PARTS
from hand_puppet_nodes.motion.motion import ROTATION, Motion
from hand_puppet_nodes.pipeline.takes import take_footage
from hand_puppet_nodes.project.recovery import open_store
from hand_puppet_nodes.project.store import is_project
from hand_puppet_nodes.shot.model import StoredFile
from hand_puppet_nodes.shot.takes import find_take


def open_clip(
    path: Path, reading: Reading, start: float | None = None, end: float | None = None
) -> Opened:
    """Opens a clip, cut from `start` to `end` seconds if they are given.

    Any calibration frame is kept, and the seconds count from after it.
    """
    require_times(start, end)
    opened = _whole(path, reading)
    if start is None and end is None:
        return opened
    footage = opened.footage.after_first_frame() if opened.calibrated else opened.footage
    with concerning(path):
        frames = footage.motion.frames_between(start or 0.0, -1.0 if end is None else end)
    footage = footage.between(*frames)
    if opened.calibrated:
        motion, step = footage.motion, opened.footage.motion.times[1]
        poses = np.concatenate([opened.footage.motion.poses[:1], motion.poses])
        unroll(poses[..., ROTATION])
        motion = replace(motion, times=np.r_[0, motion.times + step], poses=poses)
        tracks = tuple(replace(track, times=track.times + step) for track in footage.tracks)
        footage = replace(footage, motion=motion, tracks=tracks)
    return replace(opened, footage=footage)


def _whole(path: Path, reading: Reading) -> Opened:
    if not is_project(path):
        return open_footage(path, reading)
    takes = (store := open_store(path)).takes()
    with concerning(path):
        character, footage = take_footage(store, find_take(takes, reading.clip))
    return opened_take(character, footage, [take.name for take in takes])


def opened_take(character: LoadedCharacter, footage: Footage, names: list[str]) -> Opened:
    roles, problem = roles_in(character, footage), character.rig.problem
    return Opened(footage, names, roles, problem, False, "m (a take)", "y (a take)", [])


@lru_cache(1)  # for the jobs that follow one another on a clip
def read_clip(path: Path, reading: Reading, file: StoredFile) -> Opened:
    """Opens a project's clip. Errors give the name that the user knows, not the cached copy's."""
    try:
        return open_clip(path, reading)
    except PuppetError as error:
        raise PuppetError(str(error).replace(str(path), file.name)) from error


def parts_by_name(opened: Opened) -> dict[str, str]:
    """The body part for each joint name that a contacts file may use."""
    names = opened.footage.plain.names
    return {names[opened.roles[part]]: part for part in PARTS if part in opened.roles}


def describe(opened: Opened, motion: Motion, dropped: bool) -> dict[str, object]:
    """A report on a clip.

    `motion` is the result, which lacks the calibration frame if `dropped`.
    """
    return {
        "clip": opened.footage.name or None,
        **timing(motion),
        "units": opened.units,
        "up": opened.up,
        "t_pose": ("dropped" if dropped else "on the first frame") if opened.calibrated else None,
        "notes": opened.notes,
    }


def timing(motion: Motion) -> dict[str, object]:
    frames, duration = len(motion.times), round(motion.duration, 4)
    return {"frames": frames, "duration": duration, "fps": round(motion.rate, 3)}
