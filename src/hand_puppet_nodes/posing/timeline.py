"""Keys on whole frames. A timeline never changes: each edit makes a new one, which undo keeps."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

import numpy as np

from hand_puppet_nodes.errors import PuppetError, listing
from hand_puppet_nodes.geometry.clock import LONGEST, SECOND
from hand_puppet_nodes.geometry.compiled import Indices
from hand_puppet_nodes.posing import curves
from hand_puppet_nodes.posing.body import at_rest
from hand_puppet_nodes.posing.key import Key
from hand_puppet_nodes.posing.slopes import Spans, automatic_slopes, retimed_slopes
from hand_puppet_nodes.posing.state import KeyMark
from hand_puppet_nodes.rig.rig import Rig

MOST_KEYS, LONGEST_SECONDS = 10_000, LONGEST // SECOND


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
        sources: Mapping[int, int | Indices] | None = None,
    ) -> "Timeline":
        """A timeline with these keys replacing any on their frames, and those at `without` removed.

        An empty key is removed too. `sources` has the old frame of each key that moved, or of each
        of its rows.
        """
        gone = set(without)
        merged = {key.frame: key for key in self.keys if key.frame not in gone}
        for key in keys:
            merged[key.frame] = key
            if key.is_empty:
                del merged[key.frame]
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
        gone, arrivals, sources = set() if copy else {*frames}, [], {}
        for key in keys:
            below = None if (frame := key.frame + by) in gone else self.by_frame.get(frame)
            arrivals.append(replace(key, frame=frame).over(below))
            sources[frame] = np.where(key.rows, key.frame, frame)
        return self.with_keys(arrivals, gone, sources)

    def interpolated(self, frames: list[int], kind: str) -> "Timeline":
        found = self._found(frames)
        return self.with_keys(
            replace(k, interpolation=kind, kinds=None, tangents={}) for k in found
        )

    def is_crowded(self, factor: float) -> bool:
        """Whether scaling time by `factor` would merge keys, or move fitted ones by rounding."""
        if factor >= 1:
            return False
        for before, key in pairwise(self.keys):
            frame, is_fitted = key.frame * factor, (key.row_kinds[key.rows] == curves.FITTED).any()
            if round(frame) == round(before.frame * factor):
                return True
            if is_fitted and abs(frame - round(frame)) > 0.01:
                return True
        return False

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
        keys, sources = dict[int, Key](), dict[int, Indices]()
        for key in self.keys:
            frame, before = round(key.frame * factor), keys.get(round(key.frame * factor))
            if before and not before.only(key.channels).is_empty:
                raise PuppetError(
                    f"the key at frame {key.frame} would land on the one before it;"
                    " move or delete it"
                )
            keys[frame] = stretched(replace(key, frame=frame), factor).over(before)
            sources[frame] = np.where(key.rows, key.frame, sources.get(frame, -1))
        return self._retimed([*keys.values()], sources)

    def _retimed(self, keys: list[Key], sources: Mapping[int, int | Indices]) -> tuple[Key, ...]:
        """The keys with slopes that suit their new timing.

        Unchanged keys are shared, to keep undo small.
        """
        kinds = np.array([key.row_kinds for key in keys])
        stay = not sources and len(keys) == len(self.keys) and all(map(_is_alike, keys, self.keys))
        if (stay or all(key.slopes is None for key in keys)) and not (kinds == curves.AUTO).any():
            return tuple(keys)
        frames = np.array([[key.frame] for key in keys]).repeat(kinds.shape[1], axis=1)
        for place, key in enumerate(keys if sources else ()):
            frames[place] = sources.get(key.frame, key.frame)
        old, new = _spans(self.keys), _spans(keys)
        olds = np.searchsorted(old.frames, frames).clip(max=len(old.frames) - 1)
        slopes = retimed_slopes(old, new, np.where(old.frames[olds] == frames, olds, -1))
        if (automatic := new.rows & (kinds == curves.AUTO)).any():
            slopes = np.where(automatic[:, None, :, None], automatic_slopes(new)[:, None], slopes)
        changed = abs(slopes - new.slopes).max(axis=(1, 2, 3)) > 1e-9
        return tuple(
            replace(key, slopes=own.copy()) if is_changed else key
            for key, own, is_changed in zip(keys, slopes, changed, strict=True)
        )


def stretched(key: Key, factor: float) -> Key:
    """A key with its scalars' slopes set for spans `factor` times as long.

    A timeline retimes the joints' slopes itself.
    """
    tangents = {
        name: one._replace(into=one.into / factor, out_of=one.out_of / factor)
        for name, one in key.tangents.items()
    }
    return replace(key, tangents=tangents) if tangents else key


def _is_alike(key: Key, other: Key) -> bool:
    return key is other or (key.frame == other.frame and np.array_equal(key.rows, other.rows))


def _spans(keys: Sequence[Key]) -> Spans:
    return Spans.of(
        np.array([key.frame for key in keys]),
        np.array([key.rows for key in keys]),
        np.array([key.local_pose for key in keys]),
        np.array([key.all_slopes for key in keys]),
    )
