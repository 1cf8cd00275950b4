"""Exporting a character's named clips as the files that a game engine takes."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from msgspec import structs

from hand_puppet_nodes.errors import PuppetError, concerning
from hand_puppet_nodes.files import check_output, file_name, make_folder, write_atomically
from hand_puppet_nodes.formats.archives import zipped
from hand_puppet_nodes.formats.character import LoadedCharacter
from hand_puppet_nodes.formats.clip_settings import ClipSet, Naming
from hand_puppet_nodes.formats.exports import prepared, together
from hand_puppet_nodes.formats.footage import Footage, Keyed
from hand_puppet_nodes.formats.rig_motion import footage_of
from hand_puppet_nodes.formats.root_bone import with_root_bone
from hand_puppet_nodes.motion.clip import Progress
from hand_puppet_nodes.motion.footsteps import Gait
from hand_puppet_nodes.motion.joins.settings import Cycling
from hand_puppet_nodes.motion.keys.extraction import Keying
from hand_puppet_nodes.motion.loops import moved
from hand_puppet_nodes.motion.motion import Motion, require_room
from hand_puppet_nodes.motion.root_path import root_path
from hand_puppet_nodes.pipeline.applying import Applied, apply_clip
from hand_puppet_nodes.pipeline.clips import opened_take
from hand_puppet_nodes.pipeline.joins import cycle
from hand_puppet_nodes.pipeline.reduction import Reduction, reduce
from hand_puppet_nodes.pipeline.shot_export import evaluator_of
from hand_puppet_nodes.project.characters import stored_character
from hand_puppet_nodes.project.contents import Work
from hand_puppet_nodes.project.outputs import check_export
from hand_puppet_nodes.project.store import Store
from hand_puppet_nodes.shot.edits import unused_name
from hand_puppet_nodes.shot.evaluate import Evaluator, frames_between
from hand_puppet_nodes.shot.model import frame_rate
from hand_puppet_nodes.shot.named_clips import NamedClip

_REPORTED = ("duration", "keys", "tolerance_mm", "worst_error_mm", "warning")


def export_clips(
    store: Store,
    output: Path,
    work: Work,
    clips: Sequence[NamedClip],
    options: ClipSet,
    progress: Progress,
) -> dict[str, object]:
    """Exports clips of one character, and returns a report.

    With `options.each`, the output is a folder or a zip.
    """
    first, suffix = work.shot(clips[0].shot), f".{options.format}"
    character = stored_character(store, first.actor(clips[0].actor).rig)
    fps = options.fps or first.fps
    if suffix == ".vrma":  # which has no root bone
        clips = [structs.replace(one, travel=one.travel.replace("root", "hips")) for one in clips]
    evaluators = {n: evaluator_of(store, work, work.shot(n)) for n in {one.shot for one in clips}}
    has_root, made = any(clip.travel == "root" for clip in clips), []
    for number, clip in enumerate(clips):
        progress(0.5 * number / len(clips))
        with concerning(clip.name):
            made.append(_applied(character, evaluators[clip.shot], clip, fps, suffix, has_root))
    if suffix == ".fbx":
        made = _with_same_orders(made)
    reductions = []
    for number, (clip, applied) in enumerate(zip(clips, made, strict=True)):
        progress(0.5 + 0.5 * number / len(clips))
        keying = Keying(tolerance=clip.tolerance, curves=options.curves)
        with concerning(clip.name):
            reductions.append(reduce(applied, keying, suffix, float(frame_rate(fps))))
    files = _write(store, output, reductions, options)
    reports = {clip.name: _report(one) for clip, one in zip(clips, reductions, strict=True)}
    return {
        "output": str(output),
        "character": character.rig.name,
        "files": files,
        "clips": reports,
    }


def _applied(
    character: LoadedCharacter,
    evaluator: Evaluator,
    clip: NamedClip,
    fps: float,
    suffix: str,
    has_root: bool,
) -> Applied:
    """Evaluates a named clip, with any loop, starting on the origin and facing forward."""
    times = frames_between(clip.start, clip.end, fps)
    if len(times) < 2:
        raise PuppetError("is under a frame long")
    require_room(len(times), len(character.rig.skeleton.names))
    footage = footage_of(character, evaluator.clip(clip.actor, times), clip.name)
    if clip.loop != "no":
        cycling = Cycling(foot=clip.loop.replace("whole", "auto"))
        footage = cycle(
            "its range", _on(character, footage), cycling, float(frame_rate(fps))
        ).footage
    hips, yaws, offsets = root_path(footage.plain, footage.roles or {}, footage.standing)
    if clip.travel != "none":
        yaws, offsets = yaws[0], offsets[0]
    gait = footage.measured_gait
    plain = moved(footage.plain, hips, -yaws, -offsets * np.exp(-1j * yaws))
    applied = _on(character, footage.with_plain(plain))
    footage = replace(applied.footage, gait=gait)
    footage = with_root_bone(footage, hips) if has_root else footage
    if suffix != ".vrma":
        footage = prepared(footage, suffix, "root" if clip.travel == "root" else "hips")
    return replace(applied, footage=footage)


def _on(character: LoadedCharacter, footage: Footage) -> Applied:
    return apply_clip(opened_take(character, footage, []), None, {})


def _with_same_orders(made: list[Applied]) -> list[Applied]:
    """Gives all clips the same Euler orders, since an FBX node has one order for every take."""
    motions = [one.footage.motion for one in made]
    poses = np.concatenate([motion.poses for motion in motions])
    whole: Motion = replace(motions[0], times=np.arange(len(poses), dtype=float), poses=poses)
    orders = tuple(whole.euler_angles(node)[0] for node in range(len(whole.names)))
    return [
        replace(one, footage=replace(one.footage, motion=replace(motion, orders=orders)))
        for one, motion in zip(made, motions, strict=True)
    ]


def _write(store: Store, output: Path, reductions: list[Reduction], options: ClipSet) -> list[str]:
    """Writes the clips. Returns the files' names if each clip has its own file."""
    if not options.each:
        clips = [Keyed(one.applied.footage, one.curves) for one in reductions]
        model = clips[0].footage
        for clip in clips:
            model = model.named(Naming(clip.footage.name, options.only))
        clips[0] = clips[0]._replace(footage=replace(clips[0].footage, gltf=model.gltf))
        write_atomically(output, together(clips, reductions[0].suffix, reductions[0].fps))
        return []
    contents: dict[str, bytes] = {}
    for one in reductions:
        name = one.applied.footage.name
        stem = unused_name(file_name(name), [Path(other).stem for other in contents])
        contents[stem + one.suffix] = one.encoded(Naming(name, only=True))
    if output.suffix.lower() == ".zip":
        check_output(output, (".zip",))
        write_atomically(output, zipped(contents))
        return [*contents]
    make_folder(output)
    for name in contents:
        check_export(output / name, (reductions[0].suffix,), store.path)
    for name, content in contents.items():
        write_atomically(output / name, content)
    return [*contents]


def _report(reduction: Reduction) -> dict[str, object]:
    whole, gait = reduction.report(), reduction.applied.footage.gait or Gait(False, 0.0, ())
    report = {name: whole[name] for name in _REPORTED if name in whole}
    return report | gait.extras | {"footsteps": [f"{foot} {at:.3f}" for at, foot in gait.footsteps]}
