"""Edits of some channels' keys, which leave those of every other channel as they are."""

import math
from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from hand_puppet_nodes.errors import PuppetError, listing
from hand_puppet_nodes.geometry.compiled import Flags, Indices
from hand_puppet_nodes.posing.key import (
    EASED,
    FREE,
    INTERPOLATIONS,
    Channels,
    Key,
    Tangent,
    signs_of,
)
from hand_puppet_nodes.posing.player import Player
from hand_puppet_nodes.posing.timeline import Timeline, stretched

Selection = Mapping[int, Channels]  # by frame

_SAME = 1e-5


def picked(timeline: Timeline, selection: Selection) -> list[Key]:
    """The selected keys in order, each cut down to its selected channels."""
    keys = (timeline.by_frame[f].only(selection[f]) for f in selection.keys() & timeline.by_frame)
    if found := sorted((key for key in keys if not key.is_empty), key=lambda key: key.frame):
        return found
    if selection:
        raise PuppetError(f"those parts have no key at frame {listing(sorted(selection), 8)}")
    raise PuppetError("select some keys first")


def deleted(timeline: Timeline, selection: Selection) -> Timeline:
    keys = _loose(picked(timeline, selection), "deleted; reset its pose instead")
    return timeline.with_keys(timeline.by_frame[key.frame].without(key.channels) for key in keys)


def without_parts(player: Player, frames: list[int], rows: Flags) -> Timeline:
    """Deletes these rows' keys on these frames, and any remainder that has no effect."""
    timeline = deleted(player.timeline, dict.fromkeys(frames, Channels(rows)))
    left = (timeline.by_frame[frame] for frame in {*frames} & timeline.by_frame.keys() - {0})
    return timeline.with_keys((), [key.frame for key in left if _is_idle(player, key)])


def moved(
    timeline: Timeline, selection: Selection, by: float, stretch: float, about: float, copy: bool
) -> Timeline:
    """Moves or copies keys, stretching their spacing `about` a frame.

    Each replaces any key of the same channels that it lands on.
    """
    keys = picked(timeline, selection)
    keys = keys if copy else _loose(keys, "moved; copy it instead")
    after = {} if copy else {k.frame: timeline.by_frame[k.frame].without(k.channels) for k in keys}
    sources: dict[int, Indices] = {}
    for key in keys:
        if (frame := landing(key.frame, by, stretch, about)) < 0:
            raise PuppetError("that would put a key before the start")
        below = after.get(frame) or timeline.by_frame.get(frame)
        after[frame] = stretched(replace(key, frame=frame), stretch).over(below)
        sources[frame] = np.where(key.rows, key.frame, sources.get(frame, frame))
    return timeline.with_keys(after.values(), (), sources)


def landing(frame: int, by: float, stretch: float, about: float) -> int:
    return math.floor(about + (frame - about) * stretch + by + 0.5)


def with_tangents(player: Player, selection: Selection, kind: str) -> Timeline:
    """Sets the selected keys' interpolation. A free tangent starts from the curve's slope."""
    keys = []
    for part in picked(player.timeline, selection):
        key, tangents = player.timeline.by_frame[part.frame], {}
        slopes = player.slopes(key.frame) * (kind != EASED)
        if kind == FREE or key.slopes is not None:
            key = replace(key, slopes=np.where(part.rows[:, None], slopes, key.all_slopes))
        for name in part.values:
            into, out_of = player.scalars[name].slopes(key.frame)
            tangents[name] = Tangent(kind) if kind == EASED else Tangent(kind, into, out_of)
        key = replace(key, tangents={**key.tangents, **tangents})
        keys.append(key.with_kinds(np.where(part.rows, INTERPOLATIONS.index(kind), key.row_kinds)))
    return player.timeline.with_keys(keys)


def inserted(player: Player, selection: Selection) -> Timeline:
    """Adds keys at the curves' present values."""
    keys = []
    for frame, (rows, names) in selection.items():
        key = player.key(frame, player.blended(frame), rows)
        for name in names - key.values.keys():
            curve = player.scalars[name]
            tangent = Tangent(curve.kind_at(frame), *curve.slopes(frame))
            key = replace(key, values={**key.values, name: curve.at(frame)})
            key = replace(key, tangents={**key.tangents, name: tangent})
        keys.append(key)
    return player.timeline.with_keys(keys)


def _loose(keys: list[Key], refusal: str) -> list[Key]:
    """The keys without the joints at frame 0, which must stay, since every curve starts there."""
    first = keys[0].without(Channels(keys[0].rows)) if keys[0].frame == 0 else keys[0]
    if loose := [key for key in (first, *keys[1:]) if not key.is_empty]:
        return loose
    raise PuppetError(f"the key at 0 cannot be {refusal}")


def _is_idle(player: Player, key: Key) -> bool:
    others = np.array([player.neighbours(key.frame, later) for later in (False, True)])
    strays = abs(others * signs_of(others, key.local_pose) - key.local_pose) + abs(key.all_slopes)
    return not key.values and bool((strays[:, key.rows] < _SAME).all())
