"""The slopes of cubic keys, kept true to their spans when the keys' timing changes."""

from typing import NamedTuple

import numpy as np

from hand_puppet_nodes.geometry.compiled import Flags, Floats, Indices
from hand_puppet_nodes.posing.key import signs_of

_STEEPEST = 3  # times a span's own slope; up to that, a cubic never turns back (Fritsch, Carlson)


class Spans(NamedTuple):
    """For each key and each row of a local pose, the span to the next key that has that row."""

    frames: Indices  # (keys,)
    rows: Flags  # (keys, rows)
    slopes: Floats  # (keys, 2, rows, 4)
    after: Indices  # (keys, rows): the next key; the key itself if there is none
    lengths: Indices  # (keys, rows), in frames
    signs: Floats  # (keys, rows, 1), that bring the next key's quaternion near
    chords: Floats  # (keys, rows, 4): the slope of a straight line to it

    @classmethod
    def of(cls, frames: Indices, rows: Flags, local_poses: Floats, slopes: Floats) -> "Spans":
        places, count = np.arange(len(frames))[:, None], len(frames)
        later = np.minimum.accumulate(np.where(rows, places, count)[::-1])[::-1]
        later = np.vstack([later[1:], np.full(rows.shape[1], count)])
        after = np.where(later < count, later, places)
        ends = local_poses[after, np.arange(rows.shape[1])]
        lengths = frames[after] - frames[:, None]
        signs = signs_of(local_poses, ends)
        chords = (signs * ends - local_poses) / np.maximum(lengths, 1)[..., None]
        return cls(frames, rows, slopes, after, lengths, signs, chords)

    @property
    def ends(self) -> Floats:
        """(2, keys, rows, 4): the slopes with which each span starts and ends."""
        arriving = self.slopes[self.after, 0, np.arange(self.rows.shape[1])]
        return np.array([self.slopes[:, 1], self.signs * arriving])

    def limited(self, ends: Floats) -> Floats:
        steepest = _STEEPEST * self.chords
        return np.clip(ends, np.minimum(steepest, 0), np.maximum(steepest, 0))


def automatic_slopes(spans: Spans) -> Floats:
    """(keys, rows, 4): slopes that are smooth through each key, and flat at ends and extremes."""
    arriving, lengths = np.zeros_like(spans.chords), np.zeros_like(spans.lengths)
    keys, rows = np.nonzero(spans.rows & (spans.lengths > 0))
    arriving[spans.after[keys, rows], rows] = (spans.signs * spans.chords)[keys, rows]
    lengths[spans.after[keys, rows], rows] = spans.lengths[keys, rows]
    return slope_between(arriving, spans.chords, lengths[..., None], spans.lengths[..., None])


def slope_between(arriving: Floats, leaving: Floats, early: Indices, late: Indices) -> Floats:
    """A key's monotone slope, from the chords on either side of it and their lengths."""
    mean = (arriving * early + leaving * late) / np.maximum(early + late, 1)
    steepest = _STEEPEST * np.minimum(abs(arriving), abs(leaving)) * (arriving * leaving > 0)
    return np.asarray(np.clip(mean, -steepest, steepest))


def retimed_slopes(old: Spans, new: Spans, sources: Indices) -> Floats:
    """The keys' slopes after their timing has changed from `old` to `new`.

    `sources` has the old key for each row of each new key, or -1 for one that is inserted. A span
    between the same two keys keeps its path. A span that an inserted key splits overshoots only
    where it did before, and one between keys that were not neighbours never does.
    """
    row, ends = np.arange(new.rows.shape[1]), new.ends
    known = (sources >= 0) & old.rows[sources, row]
    both_known, lengths = known & known[new.after, row], old.lengths[sources, row]
    same = both_known & (old.after[sources, row] == sources[new.after, row]) & (lengths > 0)
    stretch = np.where(same, lengths / np.maximum(new.lengths, 1), 1)

    befores = np.maximum.accumulate(np.where(old.rows, np.arange(len(old.frames))[:, None], 0))
    within = befores[np.searchsorted(old.frames, new.frames, "right") - 1]
    turned = (old.limited(old.ends) != old.ends).any(axis=0) & (old.lengths > 0)[..., None]
    free = same[..., None] | (~both_known[..., None] & turned[within, row])
    ends = np.where(free, ends * stretch[..., None], new.limited(ends))

    slopes = new.slopes.copy()
    keys, rows = np.nonzero(new.rows & (new.lengths > 0))
    slopes[keys, 1, rows] = ends[0, keys, rows]
    slopes[new.after[keys, rows], 0, rows] = (new.signs * ends[1])[keys, rows]
    return slopes
