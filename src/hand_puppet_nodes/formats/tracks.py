"""Animation tracks outside a skeleton's motion: those of morph targets, props and cameras."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import msgspec
import numpy as np

from hand_puppet_nodes.geometry.compiled import Floats
from hand_puppet_nodes.motion.motion import between_keys, spans_of

CHANNEL = "channel"  # the path of a face's named channel, which no glTF holds as it is
POINTER = "KHR_animation_pointer"
STEP_TIME = 0.002  # seconds; Blender merges keys that are under a hundredth of a frame apart
_SAME_TIME = 1e-4  # seconds


@dataclass(frozen=True, eq=False)
class GltfTrack:
    """The linear or stepped keys of one glTF animation channel."""

    target: dict[str, Any]  # of a glTF channel
    times: Floats  # (keys,), in seconds
    values: Floats  # (keys, elements, width), as its accessor holds them
    stepped: bool = False  # or else linear

    @property
    def channel(self) -> tuple[int | None, str]:
        """The node and the path that the track animates."""
        return self.target.get("node"), self.target["path"]

    def at(self, times: Floats) -> Floats:
        """The track's values at these times, as (times, elements, width)."""
        if self.stepped:
            return self.values[spans_of(self.times, times + _SAME_TIME / 10)[0]]
        if self.target["path"] == "rotation":
            return between_keys(self.times, self.values[:, 0], times)[:, None].astype(np.float32)
        before, after, fraction = spans_of(self.times, times)
        start, end = self.values[before], self.values[after]
        return np.asarray(start + (end - start) * fraction[:, None], np.float32)

    def corners(self, duration: float) -> Floats:
        """The times, from 0 to `duration`, at which linear keys would play as this track does."""
        times = np.r_[0, self.times, self.times - STEP_TIME * self.stepped, duration]
        return np.unique(times.clip(0, duration).round(6))

    def between(self, start: float, end: float, duration: float | None = None) -> "GltfTrack":
        """The part from `start` to `end`, moved to 0, and stretched to `duration` if given."""
        inside = (self.times > start + _SAME_TIME) & (self.times < end - _SAME_TIME)
        times = np.unique(np.r_[start, self.times[inside], end])
        stretch = duration / (end - start) if duration else 1.0
        return replace(self, times=(times - start) * stretch, values=self.at(times))

    def closed(self, blend: float) -> "GltfTrack":
        """The track as a loop, which returns to its first value in its last `blend` seconds."""
        end = float(self.times[-1])
        own = self.between(0.0, max(end - blend, end / 2))
        values = np.concatenate([own.values, own.values[:1]])
        return replace(self, times=np.r_[own.times, end], values=values)


def channel_track(name: str, times: Floats, values: Floats) -> GltfTrack:
    return GltfTrack({"path": CHANNEL, "name": name}, times, values.astype("<f4")[:, None, None])


def zoom_of(camera: int) -> dict[str, Any]:
    """The glTF channel target that animates a camera's field of view."""
    pointer = {"pointer": f"/cameras/{camera}/perspective/yfov"}
    return {"path": "pointer", "extensions": {POINTER: pointer}}


def spliced(
    before: Sequence[GltfTrack], after: Sequence[GltfTrack], transition: float
) -> tuple[GltfTrack, ...]:
    """Joins two sets of tracks, with `after` starting at `transition` seconds.

    A track that is in only one set holds its value through the other.
    """
    tracks = {msgspec.json.encode(track.target): track for track in before}
    for track in after:
        track = replace(track, times=track.times + transition)
        if earlier := tracks.get(name := msgspec.json.encode(track.target)):
            kept = earlier.times < transition - _SAME_TIME
            times = np.r_[earlier.times[kept], track.times]
            track = replace(track, times=times, values=np.r_[earlier.values[kept], track.values])
        tracks[name] = track
    return tuple(tracks.values())
