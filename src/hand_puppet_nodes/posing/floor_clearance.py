"""Adjusting fitted curves so that the soles stay above the floor with no help from the player.

They then play the same on the stage as in a program that has only the keys.
"""

from dataclasses import replace
from itertools import pairwise

import numpy as np

from hand_puppet_nodes.geometry.compiled import Floats
from hand_puppet_nodes.posing.body import Body
from hand_puppet_nodes.posing.player import Player
from hand_puppet_nodes.posing.timeline import Timeline

_HIGHEST = 0.008  # leg lengths; a span that needs more is left to the player
_BALANCES = np.linspace(0, 1, 11)[:, None]  # between a span's two tangents


def clear_of_the_floor(timeline: Timeline, body: Body) -> Timeline:
    """Arches the hips' curve between its keys, by the least that always clears the floor."""
    player, keys = Player(timeline, body), {key.frame: key for key in timeline.keys}
    frames = [key.frame for key in timeline.keys if key.rows[-1] and key.slopes is not None]
    for first, last in pairwise(frames):
        depths = np.array([-body.lowest(player.blended(f)) for f in range(first + 1, last)])
        if (depths > 0).any() and (
            rises := _arch(depths, _HIGHEST * body.rig.leg_length)
        ) is not None:
            for frame, side, rise in ((first, 1, rises[0]), (last, 0, -rises[1])):
                slopes = np.array(keys[frame].slopes)
                slopes[side, -1, 2] += rise / (last - first)
                keys[frame] = replace(keys[frame], slopes=slopes)
    return replace(timeline, keys=(*keys.values(),))


def _arch(depths: Floats, highest: float) -> Floats | None:
    """The two end tangents of the lowest cubic arch that clears `depths`; None if too high."""
    fractions = np.linspace(0, 1, len(depths) + 2)[1:-1]
    arches = (
        fractions * (1 - fractions) * (_BALANCES * (1 - fractions) + (1 - _BALANCES) * fractions)
    )
    amplitudes = (depths / arches).max(axis=1)
    heights = amplitudes * arches.max(axis=1)
    best = int(heights.argmin())
    return (
        amplitudes[best] * np.r_[_BALANCES[best], 1 - _BALANCES[best]]
        if heights[best] < highest
        else None
    )
