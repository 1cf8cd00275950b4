"""A timeline to a file, and a clip to a timeline."""

from dataclasses import replace
from itertools import product
from pathlib import Path

import numpy as np

from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.files import write_atomically
from hand_puppet_nodes.formats.character import Character
from hand_puppet_nodes.formats.clip_settings import DEFAULT_NAMING, Naming
from hand_puppet_nodes.formats.exports import encoded
from hand_puppet_nodes.formats.gltf_sampling import PATHS
from hand_puppet_nodes.formats.rig_motion import clip_of, footage_of
from hand_puppet_nodes.formats.tracks import STEP_TIME
from hand_puppet_nodes.geometry.compiled import Indices
from hand_puppet_nodes.motion.binding import UNBOUND
from hand_puppet_nodes.motion.clip import Clip, Progress
from hand_puppet_nodes.motion.in_place import without_travel
from hand_puppet_nodes.motion.keys.curves import Curves, Shape
from hand_puppet_nodes.motion.keys.extraction import Keying
from hand_puppet_nodes.motion.keys.fitter import Fitter
from hand_puppet_nodes.motion.keys.optimal import around
from hand_puppet_nodes.motion.motion import Motion, require_room
from hand_puppet_nodes.pipeline.reduction import reduce
from hand_puppet_nodes.pipeline.staging import Staged
from hand_puppet_nodes.posing.body import Body
from hand_puppet_nodes.posing.motions import motion_of, postures_of, timeline_of
from hand_puppet_nodes.posing.player import Player
from hand_puppet_nodes.posing.timeline import STEPPED, Timeline
from hand_puppet_nodes.takes.cast import stored_character
from hand_puppet_nodes.takes.store import Store

_TOLERANCE = 0.0005  # metres


def export_timeline(
    character: Character,
    timeline: Timeline,
    output: Path,
    progress: Progress = lambda share: None,
    in_place: bool = False,
    naming: Naming = DEFAULT_NAMING,
) -> int:
    """Its own keys, and as many more as make straight lines play as it does. Returns how many."""
    body, suffix = Body(character.rig, character.skin), output.suffix.lower()
    player, frames = Player(timeline, body), np.arange(timeline.length + 1.0)
    require_room(len(frames), len(character.rig.skeleton.names))
    holds = [] if suffix == ".bvh" else _holds(timeline)
    frames, poses = np.union1d(frames, holds), []
    for number, frame in enumerate(frames.tolist()):
        progress(0.9 * number / len(frames))
        poses.append(body.pose(player.posture(frame)))
    clip = Clip(frames / timeline.fps, np.array(poses))
    clip = without_travel(character.rig, clip) if in_place else clip
    footage = footage_of(character, clip, "Timeline").named(naming)
    own = np.searchsorted(frames, np.union1d(player.frames, timeline.length))
    if suffix == ".bvh":
        curves = Curves.on_every_frame(footage.motion)
    elif suffix != ".fbx" and _only_steps(footage.motion, own):
        every_channel = frozenset(product(footage.nodes, PATHS))
        footage, curves = replace(footage, stepped=every_channel), Curves(own)
    else:
        fitter = Fitter(footage.motion, Shape.EULER if suffix == ".fbx" else Shape.LINEAR, {})
        needed = [*own, *np.searchsorted(frames, holds)]
        curves = fitter.curves(around(fitter, needed, _TOLERANCE), _TOLERANCE)
    write_atomically(output, encoded(footage, curves, suffix, timeline.fps, 1.0))
    return len(curves.frames)


def _holds(timeline: Timeline) -> list[float]:
    """A moment before each step. With a key there, it is a step at any rate that it is played."""
    early, holds = min(STEP_TIME * timeline.fps, 0.5), []
    stepping = np.zeros_like(timeline.keys[0].rows)
    for key in timeline.keys:
        holds += [key.frame - early] if stepping[key.rows].any() else []
        stepping[key.rows] = key.interpolation == STEPPED
    return holds


def _only_steps(motion: Motion, keys: Indices) -> bool:
    held = keys[np.searchsorted(keys, np.arange(len(motion.times)), "right") - 1]
    return bool(np.allclose(motion.poses, motion.poses[held], atol=1e-5))


def export_stored(
    store: Store, output: Path, in_place: bool = False, naming: Naming = DEFAULT_NAMING
) -> dict[str, object]:
    if (timeline := store.timeline()) is None:
        raise PuppetError(f"{store.path}: nothing has been posed on its timeline")
    character = stored_character(store, timeline.rig.id)
    keys = export_timeline(character, timeline, output, in_place=in_place, naming=naming)
    report = {"output": str(output), "character": timeline.rig.name, "keys": keys}
    return report | {"duration": round(timeline.length / timeline.fps, 3)}


def keyed_timeline(
    character: Character, staged: Staged, keying: Keying, fps: float, progress: Progress
) -> Timeline:
    """From a clip that is on this character. Its curves are fitted, which needs fewest keys."""
    rig, clip = character.rig, clip_of(character, staged.footage.motion)
    motion = motion_of(rig, clip.times, postures_of(rig, clip))
    footage = replace(staged.footage, motion=motion, binding=UNBOUND)
    roles = rig.roles if rig.is_humanoid else {}
    staged = replace(staged, footage=footage, roles=roles, standing=motion.rest)
    reduction = reduce(staged, replace(keying, curves="cubic"), ".glb", fps, progress)
    return timeline_of(rig, reduction.staged.footage.motion, reduction.curves, fps)
