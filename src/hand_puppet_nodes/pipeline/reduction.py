"""A staged clip, reduced to keys for one format, and measured as that format plays."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import cast

import numpy as np

from hand_puppet_nodes.animation.actor import FOOT_PARTS
from hand_puppet_nodes.animation.clip import Progress
from hand_puppet_nodes.animation.keys.curves import Curves, Shape
from hand_puppet_nodes.animation.keys.extraction import Keying, extract
from hand_puppet_nodes.animation.keys.fitter import Fitter
from hand_puppet_nodes.animation.motion import Motion
from hand_puppet_nodes.formats.exports import encoded, on_frames
from hand_puppet_nodes.geometry.compiled import Floats, Indices
from hand_puppet_nodes.pipeline.staging import Staged

_SAME_TIME = 1e-4  # seconds


@dataclass(frozen=True, eq=False)
class Reduction:
    staged: Staged  # on every frame that the keys are held to
    keying: Keying
    suffix: str
    fps: float  # 0 if the keys are on the clip's own frames
    curves: Curves
    guide: Floats  # the curve that chose them

    @cached_property
    def played(self) -> Motion:
        return self.curves.played(self.staged.footage.motion)

    @cached_property
    def errors(self) -> Floats:
        """(frames, nodes), in metres."""
        offsets = self.played.world[..., :3] - self.staged.footage.motion.world[..., :3]
        return cast(Floats, np.sqrt(np.einsum("fnx,fnx->fn", offsets, offsets)))

    def encoded(self, bvh_unit: float = 1.0) -> bytes:
        return encoded(self.staged.footage, self.curves, self.suffix, self.fps, bvh_unit)

    def report(self) -> dict[str, object]:
        motion, keying, staged = self.staged.footage.motion, self.keying, self.staged
        frame, node = np.unravel_index(np.argmax(self.errors), self.errors.shape)
        worst, seconds = 1000 * float(self.errors[frame, node]), float(motion.times[frame])
        report: dict[str, object] = {
            "method": keying.method,
            "curves": "cubic" if self.curves.shape is Shape.CUBIC else "linear",
            "keys": len(self.curves.frames),
            "key_times": motion.times[self.curves.frames].round(4).tolist(),
            "tolerance_mm": None if keying.count else keying.tolerance,
            "worst_error_mm": round(worst, 2),
            "worst_joint": motion.names[node],
            "worst_time": round(seconds, 3),
            "worst_frame": round(seconds * self.fps) if self.fps else int(frame),
        }
        if staged.roles:
            report["foot_slide_before_mm"] = staged.slide(motion)
            report["foot_slide_after_mm"] = staged.slide(self.played)
        if worst > keying.tolerance and not keying.count:
            report["warning"] = f"{self.fps:g} fps is too few to hold the tolerance between frames"
        return staged.report | report


def reduce(
    staged: Staged,
    keying: Keying,
    suffix: str = ".glb",
    fps: float = 0.0,
    progress: Progress = lambda share: None,
) -> Reduction:
    own = staged.footage.motion
    framed = on_frames(own, suffix, fps)
    motion, allowed = framed, np.arange(len(framed.times))
    if len(framed.times) != len(own.times) and suffix != ".bvh":
        motion, allowed = _with_both_frames(own, framed)
        fps = framed.rate
    staged = replace(staged.on(motion), report=staged.on(framed).report)
    feet = {
        staged.actor(motion).joint(part): staged.contacts[part]
        for part in FOOT_PARTS
        if staged.roles
    }
    shape = Shape.EULER if suffix == ".fbx" else Shape[keying.curves.upper()]
    fitter = Fitter(
        motion, shape, {node: flags for node, flags in feet.items() if node is not None}
    )
    found = extract(fitter, allowed, staged.roles, staged.contacts, keying, progress)
    return Reduction(staged, keying, suffix, fps, found.curves, found.guide)


def _with_both_frames(own: Motion, framed: Motion) -> tuple[Motion, Indices]:
    """Keys go on the new frames, and the tolerance holds on the old ones too."""
    nearest = np.round(own.times * framed.rate) / framed.rate
    between = own.times[(abs(own.times - nearest) > _SAME_TIME) & (own.times < framed.duration)]
    times = np.union1d(framed.times, between)
    return own.at(times), np.searchsorted(times, framed.times)
