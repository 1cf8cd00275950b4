"""Opening a clip, from a file or from a project's takes."""

from pathlib import Path

from hand_puppet_nodes.errors import concerning
from hand_puppet_nodes.formats.clip_settings import Reading
from hand_puppet_nodes.formats.clips import Opened, open_footage
from hand_puppet_nodes.formats.rig_motion import roles_in
from hand_puppet_nodes.motion.actor import PARTS
from hand_puppet_nodes.motion.motion import Motion
from hand_puppet_nodes.motion.takes import find_take
from hand_puppet_nodes.pipeline.takes import take_footage
from hand_puppet_nodes.takes.recovery import open_store
from hand_puppet_nodes.takes.store import is_project


def open_clip(path: Path, reading: Reading) -> Opened:
    if not is_project(path):
        return open_footage(path, reading)
    takes = (store := open_store(path)).takes()
    with concerning(path):
        character, footage = take_footage(store, find_take(takes, reading.clip))
    roles, names = roles_in(character, footage), [take.name for take in takes]
    problem = character.rig.problem
    return Opened(footage, names, roles, problem, False, "m (a take)", "y (a take)", [])


def parts_by_name(opened: Opened) -> dict[str, str]:
    """The part of the body that each of some joints is."""
    names = opened.footage.plain.names
    return {names[opened.roles[part]]: part for part in PARTS if part in opened.roles}


def describe(opened: Opened, motion: Motion, dropped: bool) -> dict[str, object]:
    """`motion` is what became of it, without its calibration frame if that was `dropped`."""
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
