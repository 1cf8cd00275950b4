"""An applied clip, reduced to keys for one format, and measured as that format plays."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import cast

import numpy as np

from hand_puppet_nodes.formats.clip_settings import Naming
from hand_puppet_nodes.formats.exports import encoded, on_frames, prepared
from hand_puppet_nodes.geometry.compiled import Floats, Indices
from hand_puppet_nodes.geometry.rotations import dots, units
from hand_puppet_nodes.motion.actor import FOOT_PARTS
from hand_puppet_nodes.motion.clip import Progress
from hand_puppet_nodes.motion.keys.by_part import fewest_by_part, grouped
from hand_puppet_nodes.motion.keys.curves import Curves, CurveShape
from hand_puppet_nodes.motion.keys.extraction import Keying, extract, favoured
from hand_puppet_nodes.motion.keys.fitter import Fitter, suited_tolerances
from hand_puppet_nodes.motion.keys.optimal import fewest
from hand_puppet_nodes.motion.keys.scores import salience
from hand_puppet_nodes.motion.motion import FRAME, ROTATION, SCALE, TRANSLATION, Motion
from hand_puppet_nodes.motion.own_rig import rig_in
from hand_puppet_nodes.motion.parts import ROOT, Parts
from hand_puppet_nodes.pipeline.applying import Applied
from hand_puppet_nodes.pipeline.clips import timing

BLENDER_STRAYS = "Blender and some engines ignore a file's tangents, and stray between these keys"

_SHAPES = {
    (".fbx", "linear"): CurveShape.EULER,
    (".fbx", "cubic"): CurveShape.CUBIC_EULER,
    (".vrma", "cubic"): CurveShape.LINEAR,  # three-vrm takes a key's tangents for further keys
}
_SAME_TIME = 1e-4  # seconds
_AT_ONCE = 4096  # frames, to spare memory


@dataclass(frozen=True, eq=False)
class Reduction:
    applied: Applied  # on every frame that the keys are held to
    keying: Keying
    suffix: str
    fps: float  # 0 if the keys are on the clip's own frames
    curves: Curves
    guide: Floats  # the curve that chose them
    whole_count: int = 0  # with keys for each part, how many whole poses would be needed

    @cached_property
    def played(self) -> Motion:
        return self.curves.played(self.applied.footage.motion)

    @cached_property
    def errors(self) -> Floats:
        """(frames, nodes) errors in metres.

        Straight keys play in two ways, and the worse counts.
        """
        motion = self.applied.footage.motion
        errors = _distances(self.played.world, motion.world)
        is_straight = not self.curves.shape.is_cubic and self.suffix != ".bvh"
        for first in range(0, len(errors) if is_straight else 0, _AT_ONCE):
            part = slice(first, first + _AT_ONCE)
            blended = motion.placed(self.curves.blended(motion, part))
            errors[part] = np.maximum(errors[part], _distances(blended, motion.world[part]))
        return errors

    @property
    def keys_per_channel(self) -> float:
        """The mean number of keys in the translations, rotations and scales that move."""
        channels = self.applied.footage.motion.moving[
            :, [TRANSLATION.start, ROTATION.start, SCALE.start]
        ]
        counts = [len(self.curves.of(node).frames) for node in np.nonzero(channels)[0].tolist()]
        return round(float(np.mean(counts or len(self.curves.frames))), 1)

    @property
    def strays_in_blender(self) -> bool:
        return self.curves.shape.is_cubic and self.suffix != ".bvh"

    def encoded(self, naming: Naming, bvh_unit: float = 1.0) -> bytes:
        footage = self.applied.footage.named(naming)
        if self.curves.skips(footage.motion):  # they were fitted as lines
            footage = replace(footage, stepped=frozenset())
        return encoded(footage, self.curves, self.suffix, self.fps, bvh_unit)

    def report(self) -> dict[str, object]:
        motion, keying, applied = self.applied.footage.motion, self.keying, self.applied
        frame, node = np.unravel_index(np.argmax(self.errors), self.errors.shape)
        worst, seconds = 1000 * float(self.errors[frame, node]), float(motion.times[frame])
        report: dict[str, object] = {
            "method": keying.method,
            "curves": "cubic" if self.curves.shape.is_cubic else "linear",
            "keys": len(self.curves.frames),
            "key_times": motion.times[self.curves.frames].round(4).tolist(),
            "tolerance_mm": None if keying.count else keying.tolerance,
            "worst_error_mm": round(worst, 2),
            "worst_joint": motion.names[node],
            "worst_time": round(seconds, 3),
            "worst_frame": round(seconds * self.fps) if self.fps else int(frame),
        }
        if parts := self.curves.parts:
            report["keys_per_channel"] = self.keys_per_channel
            report["whole_pose_keys"] = self.whole_count
            report["keys_by_part"] = {part.name: len(part.curves.frames) for part in parts}
        if applied.roles:
            report["foot_slide_before_mm"] = applied.slide(motion)
            report["foot_slide_after_mm"] = applied.slide(self.played)
        if worst > keying.tolerance and not keying.count:
            report["warning"] = f"{self.fps:g} fps is too few to hold the tolerance between frames"
        return applied.report | report


def reduce(
    applied: Applied,
    keying: Keying,
    suffix: str = ".glb",
    fps: float = 0.0,
    progress: Progress = lambda _: None,
    travel: str = "hips",
) -> Reduction:
    applied = _prepared(applied, suffix, travel, fps)
    own = applied.footage.motion
    motion = framed = on_frames(own, suffix, fps)
    allowed = np.arange(len(framed.times))
    shape = _SHAPES.get((suffix, keying.curves), CurveShape[keying.curves.upper()])
    suited = None if keying.tolerance or keying.count else suited_tolerances(own)
    if suited is not None:
        keying = replace(keying, tolerance=float(np.ceil(1e5 * suited.max() - 1e-6)) / 100)
    if framed.poses is not own.poses:
        fps = fps or framed.rate
        motion, allowed = _with_both_frames(own, fps)
        if suffix == ".bvh" and len(allowed) < len(motion.times):
            shape = CurveShape.LINEAR  # as it plays between the frames that are baked
        if motion.duration > own.duration + _SAME_TIME and not keying.count:
            motion = _ended(motion, own, allowed[-2], shape, keying.tolerance / 1000)
    whole = replace(motion, times=motion.times[allowed])
    applied = replace(applied.on(motion), report=applied.report | timing(whole))
    actor = applied.actor(motion) if applied.roles else None
    feet = applied.footage.in_file({part: actor.joint(part) for part in FOOT_PARTS if actor})
    planted = {node: applied.contacts[part] for part, node in feet.items()}
    tightening = (
        None if suited is None else np.interp(motion.times, own.times, suited / suited.max())
    )
    fitter = Fitter(motion, shape, planted, tightening=tightening)
    roles = applied.footage.in_file(applied.roles)
    if keying.per_part:
        places = motion.world[:, motion.kinds != FRAME, :3]
        guide = salience(places, motion.times, applied.contacts.values())
        favour, groups = favoured(guide, motion.times, allowed), grouped(motion, _tops(applied))
        curves = fewest_by_part(fitter, groups, allowed, favour, keying.tolerance / 1000, progress)
        whole_count = len(fewest(fitter, allowed, favour, keying.tolerance / 1000, progress))
        return Reduction(applied, keying, suffix, fps, curves, guide, whole_count)
    found = extract(fitter, allowed, roles, applied.contacts, keying, progress)
    return Reduction(applied, keying, suffix, fps, found.curves, found.guide)


def _prepared(applied: Applied, suffix: str, travel: str, fps: float) -> Applied:
    footage = prepared(applied.footage, suffix, travel, fps)
    if longer := round(footage.motion.duration - applied.footage.motion.duration, 4):
        applied = replace(applied, report=applied.report | {"loop_stretched_by": longer})
    if suffix == ".vrma":  # a skeleton of its own
        applied = replace(applied, roles=footage.roles or {}, standing=footage.motion.rest)
    return replace(applied, footage=footage)


def _tops(applied: Applied) -> dict[int, str]:
    """The file's nodes at which parts begin, with the hips' first."""
    rig = rig_in(applied.footage.plain, applied.roles, applied.standing)
    parts, parents = Parts(rig), rig.skeleton.parents
    # Whatever carries a leg goes with the hips, so that no other part's keys move a foot.
    legs = {joint for leg in rig.build.legs for joint in rig.skeleton.lineage(leg.paw)}
    tops = {str(rig.roles["hips"]): "legs" if legs else ROOT}
    for name, joints in parts.choose(",".join(parts.offered)).items():
        tops |= {str(j): name for j in joints if parents[j] not in joints and j not in legs}
    nodes = applied.footage.in_file({joint: int(joint) for joint in tops})
    return {node: tops[joint] for joint, node in nodes.items()} or {0: ROOT}


def _distances(world: Floats, other: Floats) -> Floats:
    offsets = world[..., :3] - other[..., :3]
    return cast(Floats, np.sqrt(np.einsum("fnx,fnx->fn", offsets, offsets)))


def _with_both_frames(own: Motion, fps: float) -> tuple[Motion, Indices]:
    """The motion on its own frames and on those of `fps`, and which of them are the latter.

    Keys go on whole frames, to the end or just past it. The tolerance holds on both kinds.
    """
    whole = np.arange(np.ceil((own.duration - _SAME_TIME) * fps) + 1) / fps
    between = own.times[abs(own.times - np.round(own.times * fps) / fps) > _SAME_TIME]
    times = np.union1d(whole, between)
    return own.at(times), np.searchsorted(times, whole)


def _ended(
    motion: Motion, own: Motion, last_but_one: int, shape: CurveShape, tolerance: float
) -> Motion:
    """Poses a key that is past the clip's end: as the last frame, or as the motion goes on."""
    times, held = motion.times[last_but_one:], motion.poses[last_but_one:]
    earlier = own.at(np.array([2 * own.duration - motion.duration])).poses[0]
    earlier[:, ROTATION] *= np.sign(dots(earlier[:, ROTATION], held[-1, :, ROTATION]))
    onward = 2 * held[-1] - earlier
    onward[:, ROTATION] = units(onward[:, ROTATION])
    for ending in (held[-1], onward):
        tail = replace(motion, times=times - times[0], poses=np.vstack([held[:-1], ending[None]]))
        if Fitter(tail, shape, {}).misfit(tolerance, 0, len(times) - 1) <= 1:
            motion.poses[-1] = ending
            break
    return replace(motion)
