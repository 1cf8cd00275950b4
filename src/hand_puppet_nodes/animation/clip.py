"""A pose for each of a run of times."""

from dataclasses import dataclass

import numpy as np

from hand_puppet_nodes.geometry.compiled import Floats


@dataclass(frozen=True, eq=False)
class Clip:
    times: Floats  # (frames,), seconds, rising from 0
    joints: Floats  # (frames, n, 7): world x y z, local qx qy qz qw

    @property
    def duration(self) -> float:
        return float(self.times[-1])

    def resampled(self, fps: float) -> "Clip":
        """On the whole frames of a rate, as long as before to within half a frame."""
        times = np.arange(round(self.duration * fps) + 1) / fps
        place = np.interp(times, self.times, np.arange(len(self.times)))
        before = place.astype(int)
        first = self.joints[before]
        second = self.joints[np.minimum(before + 1, len(self.times) - 1)]
        opposed = (first[..., 3:] * second[..., 3:]).sum(axis=-1) < 0
        second[opposed, 3:] *= -1
        joints = first + (second - first) * (place - before)[:, None, None].astype(first.dtype)
        joints[..., 3:] /= np.linalg.norm(joints[..., 3:], axis=-1, keepdims=True)
        return Clip(times, joints)
