"""Turning a walking style that a user gives, such as a clip's path, into the setting's value."""

import re
from pathlib import Path

import msgspec

from hand_puppet_nodes.errors import PuppetError, concerning, listing
from hand_puppet_nodes.files import user_path
from hand_puppet_nodes.formats.clip_settings import Reading
from hand_puppet_nodes.performance.marionette.walking.curves import PRESETS
from hand_puppet_nodes.performance.marionette.walking.style import (
    MOST_CLIPS,
    is_settled,
    read_style,
)

_GAITS = [re.compile(word, re.IGNORECASE) for word in ("walk", "run|jog|sprint|sneak|march")]


def style_file(given: str) -> tuple[str, str]:
    """The file that a style names and the clip after its #. Both are empty if it names no file."""
    if is_settled(given):
        return "", ""
    file, mark, clip = given.rpartition("#")
    return (file, clip) if mark and not user_path(given, "style").exists() else (given, "")


def settled_style(given: str) -> str:
    """The setting's value for a style: a preset's name, or the stride that is learnt from a clip.

    Cues and the project store that stride, and so do not need the clip.
    """
    file, clip = style_file(given)
    if not file:
        return style if isinstance(style := read_style(given), str) else given
    if not (path := user_path(file, "style")).suffix and not path.exists():
        raise PuppetError(f"there is no style '{given}'; give a clip, or one of {listing(PRESETS)}")
    return learnt_style(path, clip)


def learnt_style(path: Path, clip: str = "", roles: str = "") -> str:
    """Learns a stride from a clip, and returns it as the setting's value.

    The default clip is the first that is named as a walk, or else as a run.
    """
    # These are slow to import, and a start seldom needs them.
    from hand_puppet_nodes.formats.character import load_character
    from hand_puppet_nodes.motion.strides import learn_stride
    from hand_puppet_nodes.pipeline.applying import apply_clip
    from hand_puppet_nodes.pipeline.clips import open_clip

    opened = open_clip(path, Reading(clip=clip, clip_roles=roles))
    gaits = [*dict.fromkeys(name for word in _GAITS for name in opened.clips if word.search(name))]
    if not clip and gaits and opened.footage.name != gaits[0]:
        opened = open_clip(path, Reading(clip=gaits[0], clip_roles=roles))
    footage = opened.footage
    name = footage.name if opened.clips[1:] else path.stem
    with concerning(f"{path}: {name}" if opened.clips[1:] else path):
        if not footage.name:
            raise PuppetError("holds no animation to learn a style from")
        if not opened.roles:
            raise PuppetError(f"a style is learnt from a humanoid: {opened.problem}")
        # A bare skeleton has no soles, so its feet are planted as they are for any character.
        character = None if footage.gltf.tree.get("meshes") else load_character()
        applied = apply_clip(opened, character, {})
        stride = learn_stride(applied.actor(applied.footage.motion), name)
    choices = [*dict.fromkeys([*(gaits or opened.clips), footage.name])] if opened.clips[1:] else []
    stride = msgspec.structs.replace(stride, clips=choices[:MOST_CLIPS])
    return settled_style(msgspec.json.encode(stride).decode())
