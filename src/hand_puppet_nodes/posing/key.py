"""A key: the values of some channels on one frame, and how each is interpolated from there."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from hand_puppet_nodes.geometry.compiled import Flags, Floats, Indices
from hand_puppet_nodes.posing.state import KeyMark

INTERPOLATIONS = ("stepped", "linear", "eased", "fitted", "auto", "free")
STEPPED, LINEAR, EASED, FITTED, AUTO, FREE = INTERPOLATIONS


class Channels(NamedTuple):
    """A set of channels: rows of a local pose, and scalars by name."""

    rows: Flags
    names: frozenset[str] = frozenset()

    def joined(self, other: "Channels") -> "Channels":
        return Channels(self.rows | other.rows, self.names | other.names)


class Tangent(NamedTuple):
    """A scalar channel's interpolation at a key, and its slopes per frame."""

    kind: str
    into: float = 0.0
    out_of: float = 0.0


@dataclass(frozen=True, eq=False)
class Key:
    frame: int
    local_pose: Floats
    rows: Flags  # the rows of `local_pose` that are keyed
    interpolation: str = EASED  # up to the next key, unless `kinds` or `tangents` says otherwise
    slopes: Floats | None = None  # (2, n + 1, 4) per frame, in and out, for cubic curves
    values: Mapping[str, float] = field(default_factory=dict)  # the scalar channels
    kinds: Indices | None = None  # each row's place in `INTERPOLATIONS`, if they differ
    tangents: Mapping[str, Tangent] = field(default_factory=dict)

    @cached_property
    def row_kinds(self) -> Indices:
        usual = INTERPOLATIONS.index(self.interpolation)
        return np.full(len(self.rows), usual, np.int64) if self.kinds is None else self.kinds

    @property
    def all_slopes(self) -> Floats:
        return np.zeros((2, *self.local_pose.shape)) if self.slopes is None else self.slopes

    @property
    def channels(self) -> Channels:
        return Channels(self.rows, frozenset(self.values))

    @property
    def is_empty(self) -> bool:
        return not (self.values or self.rows.any())

    def tangent(self, name: str) -> Tangent:
        usual = EASED if self.interpolation == FITTED else self.interpolation
        return self.tangents.get(name) or Tangent(usual)

    def mark(self, fps: float) -> KeyMark:
        kind = self.interpolation
        if self.kinds is not None and self.rows.any():
            kind = INTERPOLATIONS[np.bincount(self.kinds[self.rows]).argmax()]
        kind = EASED if kind in (AUTO, FREE) else kind
        return KeyMark(self.frame, round(self.frame / fps, 6), kind, bool(self.rows.all()))

    def with_kinds(self, kinds: Indices) -> "Key":
        is_usual = (kinds[self.rows] == INTERPOLATIONS.index(self.interpolation)).all()
        return replace(self, kinds=None if is_usual else kinds)

    def only(self, channels: Channels) -> "Key":
        values = {name: one for name, one in self.values.items() if name in channels.names}
        tangents = {name: one for name, one in self.tangents.items() if name in values}
        return replace(self, rows=self.rows & channels.rows, values=values, tangents=tangents)

    def without(self, channels: Channels) -> "Key":
        return self.only(Channels(~channels.rows, frozenset(self.values) - channels.names))

    def over(self, below: "Key | None") -> "Key":
        """This key merged with `below`, which supplies the channels that this one lacks."""
        if below is None or (below := below.without(self.channels)).is_empty:
            return self
        kept, slopes = below.rows[:, None], None
        if self.slopes is not None or below.slopes is not None:
            slopes = np.where(kept, below.all_slopes, self.all_slopes)
        merged = replace(
            below,
            local_pose=np.where(kept, below.local_pose, self.local_pose),
            rows=self.rows | below.rows,
            slopes=slopes,
            values={**below.values, **self.values},
        )
        tangents = {n: self.tangent(n) for n in self.values if self.tangent(n) != merged.tangent(n)}
        merged = replace(merged, tangents={**below.tangents, **tangents})
        return merged.with_kinds(np.where(below.rows, below.row_kinds, self.row_kinds))


def signs_of(local_pose: Floats, other: Floats) -> Floats:
    """A column of ±1 that flips each quaternion to `other`'s side.

    It is 1 for the hips' position.
    """
    signs = np.where((local_pose * other).sum(axis=-1, keepdims=True) < 0, -1.0, 1.0)
    signs[..., -1, :] = 1.0
    return signs
