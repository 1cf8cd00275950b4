"""Keys on whole frames. A timeline never changes: each edit makes a new one, which undo keeps."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import pairwise

import numpy as np

from hand_puppet_nodes.errors import PuppetError, listing
from hand_puppet_nodes.geometry.clock import LONGEST, SECOND
from hand_puppet_nodes.geometry.compiled import Flags, Floats
from hand_puppet_nodes.posing.body import at_rest
from hand_puppet_nodes.posing.slopes import Spans, retimed_slopes
from hand_puppet_nodes.posing.state import KeyMark
from hand_puppet_nodes.rig.rig import Rig

STEPPED, LINEAR, EASED, FITTED = INTERPOLATIONS = ("stepped", "linear", "eased", "fitted")
MOST_KEYS, LONGEST_SECONDS = 10_000, LONGEST // SECOND


@dataclass(frozen=True, eq=False)
class Key:
    frame: int
    local_pose: Floats
    rows: Flags  # of the local pose, that it keys
    interpolation: str = EASED  # from it to the next
    slopes: Floats | None = None  # (2, n + 1, 4) a frame, into and out of it, for fitted curves
    values: Mapping[str, float] = field(default_factory=dict)  # of channels that are no joint

    def mark(self, fps: float) -> KeyMark:
        seconds, is_whole = round(self.frame / fps, 6), bool(self.rows.all())
        return KeyMark(self.frame, seconds, self.interpolation, is_whole)


@dataclass(frozen=True, eq=False)
class Timeline:
    rig: Rig
    keys: tuple[Key, ...]  # in order; the first is whole, and at 0
    fps: float = 24.0
    length: int = 120  # its last frame
    pins: frozenset[int] = frozenset()

    def __post_init__(self) -> None:
        if len(self.keys) > MOST_KEYS:
            raise PuppetError(f"a timeline holds at most {MOST_KEYS:,} keys")
        if self.length > round(LONGEST_SECONDS * self.fps):
            raise PuppetError(f"a timeline lasts at most {LONGEST_SECONDS // 60} minutes")

    @classmethod
    def new(cls, rig: Rig, fps: float = 24.0, length: int = 120) -> "Timeline":
        local_pose = at_rest(rig)
        return cls(rig, (Key(0, local_pose, np.ones(len(local_pose), bool)),), fps, length)

    @cached_property
    def by_frame(self) -> dict[int, Key]:
        return {key.frame: key for key in self.keys}

    @cached_property
    def marks(self) -> list[KeyMark]:
        return [key.mark(self.fps) for key in self.keys]

    def with_keys(
        self,
        keys: Iterable[Key],
        without: Iterable[int] = (),
        sources: Mapping[int, int] | None = None,
    ) -> "Timeline":
        """Each replaces any that is on its frame. `sources` has the old frame of any that moved."""
        gone = set(without)
        merged = {key.frame: key for key in self.keys if key.frame not in gone}
        merged |= {key.frame: key for key in keys}
        ordered = self._retimed([merged[frame] for frame in sorted(merged)], sources or {})
        return replace(self, keys=ordered, length=max(self.length, ordered[-1].frame))

    def deleted(self, frames: list[int]) -> "Timeline":
        if self.keys[0] in self._found(frames):
            raise PuppetError("the key at 0 cannot be deleted; reset its pose instead")
        return self.with_keys((), frames)

    def moved(self, frames: list[int], by: int, copy: bool) -> "Timeline":
        keys = self._found(frames)
        if 0 in frames and not copy:
            raise PuppetError("the key at 0 cannot be moved; copy it instead")
        if min(frames) + by < 0:
            raise PuppetError("that would put a key before the start")
        arrivals = [replace(key, frame=key.frame + by) for key in keys]
        arrivals = [_over(self.by_frame[0], key) if key.frame == 0 else key for key in arrivals]
        return self.with_keys(
            arrivals, () if copy else frames, {frame + by: frame for frame in frames}
        )

    def interpolated(self, frames: list[int], kind: str) -> "Timeline":
        return self.with_keys(replace(key, interpolation=kind) for key in self._found(frames))

    def lasting(self, seconds: float, stretch: bool) -> "Timeline":
        length, last = max(round(seconds * self.fps), 1), self.keys[-1].frame
        if stretch:
            return replace(self, keys=self._scaled(length / self.length), length=length)
        if length < last:
            raise PuppetError(
                f"there is a key at {last / self.fps:.2f} s; delete it, or stretch the keys"
            )
        return replace(self, length=length)

    def at_rate(self, fps: float) -> "Timeline":
        factor = fps / self.fps
        length = min(max(round(self.length * factor), 1), round(LONGEST_SECONDS * fps))
        keys = self._scaled(factor)
        return replace(self, keys=keys, fps=fps, length=max(length, keys[-1].frame))

    def _found(self, frames: list[int]) -> list[Key]:
        if missing := [frame for frame in frames if frame not in self.by_frame]:
            raise PuppetError(f"there is no key at frame {listing(missing, 8)}")
        return [self.by_frame[frame] for frame in dict.fromkeys(frames)]

    def _scaled(self, factor: float) -> tuple[Key, ...]:
        frames = [round(key.frame * factor) for key in self.keys]
        for key, (before, frame) in zip(self.keys[1:], pairwise(frames), strict=True):
            if frame == before:
                raise PuppetError(
                    f"the key at frame {key.frame} would land on the one before it;"
                    " move or delete it"
                )
        pairs = [*zip(self.keys, frames, strict=True)]
        keys = [replace(key, frame=frame) for key, frame in pairs]
        return self._retimed(keys, {frame: key.frame for key, frame in pairs})

    def _retimed(self, keys: list[Key], sources: Mapping[int, int]) -> tuple[Key, ...]:
        """A key whose slopes stay is not copied, since undo keeps every timeline."""
        if all(key.slopes is None for key in keys):
            return tuple(keys)
        places = {key.frame: place for place, key in enumerate(self.keys)}
        olds = np.array([places.get(sources.get(key.frame, key.frame), -1) for key in keys])
        slopes = retimed_slopes(_spans(self.keys), new := _spans(keys), olds)
        changed = (slopes != new.slopes).any(axis=(1, 2, 3))
        return tuple(
            replace(key, slopes=own.copy()) if is_changed else key
            for key, own, is_changed in zip(keys, slopes, changed, strict=True)
        )


def _spans(keys: Sequence[Key]) -> Spans:
    level = np.zeros((2, *keys[0].local_pose.shape))
    return Spans.of(
        np.array([key.frame for key in keys]),
        np.array([key.rows for key in keys]),
        np.array([key.local_pose for key in keys]),
        np.array([level if key.slopes is None else key.slopes for key in keys]),
    )


def _over(below: Key, key: Key) -> Key:
    local_pose = np.where(key.rows[:, None], key.local_pose, below.local_pose)
    return replace(key, local_pose=local_pose, rows=key.rows | below.rows)
