"""A project's layers as one motion: a take, or a file."""

from pathlib import Path

import numpy as np

from hand_puppet_nodes.errors import concerning
from hand_puppet_nodes.formats.character import Character
from hand_puppet_nodes.formats.clip_settings import DEFAULT_NAMING, Naming
from hand_puppet_nodes.formats.exports import export
from hand_puppet_nodes.formats.rig_motion import footage_of
from hand_puppet_nodes.motion.clip import Clip, Progress
from hand_puppet_nodes.motion.in_place import without_travel
from hand_puppet_nodes.motion.layers.mix import Mix, standing
from hand_puppet_nodes.motion.layers.stack import FPS, Stack
from hand_puppet_nodes.motion.motion import Motion
from hand_puppet_nodes.motion.takes import Take
from hand_puppet_nodes.takes.cast import stored_character
from hand_puppet_nodes.takes.derived import write_take
from hand_puppet_nodes.takes.layer_shelf import read_track
from hand_puppet_nodes.takes.store import Store


def stack_clip(store: Store, stack: Stack, progress: Progress) -> tuple[Character, Clip]:
    character = stored_character(store, stack.rig or 0)
    rig = character.rig
    tracks = {layer.id: read_track(store, layer) for layer in stack.layers}
    mix = Mix(rig, standing(rig), stack, tracks)
    joints = np.empty((mix.last + 1, len(rig.skeleton.names), 7), np.float32)
    for frame in range(len(joints)):
        joints[frame] = mix.at(frame)
        progress(frame / len(joints))
    return character, Clip(np.arange(len(joints)) / FPS, joints)


def export_stack(
    store: Store,
    stack: Stack,
    output: Path,
    fps: float,
    progress: Progress = lambda share: None,
    in_place: bool = False,
    naming: Naming = DEFAULT_NAMING,
) -> Motion:
    character, clip = stack_clip(store, stack, progress)
    clip = without_travel(character.rig, clip) if in_place else clip
    return export(footage_of(character, clip, "Layers").named(naming), output, fps)


def flatten(store: Store, stack: Stack, number: int, progress: Progress) -> Take:
    character, clip = stack_clip(store, stack, progress)
    return write_take(store, number, f"Take {number}, flattened", character.rig, clip, stack.begins)


def export_stored_stack(
    store: Store, output: Path, fps: float, in_place: bool = False, naming: Naming = DEFAULT_NAMING
) -> dict[str, object]:
    stack = store.catalogue().stack
    with concerning(store.path):
        stack.require_layers()
    motion = export_stack(store, stack, output, fps, in_place=in_place, naming=naming)
    report = {"output": str(output), "layers": len(stack.layers), "frames": len(motion.times)}
    return report | {"duration": round(motion.duration, 3)}
