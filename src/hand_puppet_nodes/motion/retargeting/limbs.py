"""Moving a hand or a foot a little from where its limb's angles put it."""

from typing import cast

import numpy as np

from hand_puppet_nodes.geometry.compiled import Floats
from hand_puppet_nodes.geometry.rotations import arcs, dots, units
from hand_puppet_nodes.geometry.signals import envelope, norms
from hand_puppet_nodes.geometry.vectors import vec
from hand_puppet_nodes.ik.limb import rest_hinge
from hand_puppet_nodes.motion.retargeting.figure import Figure

# A knee's angle changes without bound as it straightens, which is what makes it pop.
_STRAIGHTEST = 0.995


class MatchedLimb:
    """An arm or a leg that reaches for targets, changing its matched pose as little as it can."""

    def __init__(self, figure: Figure, roles: list[str]) -> None:
        self._figure, self.is_leg = figure, roles[-1].endswith("Foot")
        self.top, self._middle, self.end = joints = [figure.rig.roles[role] for role in roles]
        self.extremity = figure.rig.skeleton.subtree(self.end)
        self._rotations = [figure.rotations[joint] for joint in joints[:2]]
        bones = np.diff(figure.rest[joints], axis=0)
        self._lengths = np.linalg.norm(bones, axis=1)
        self._upper, self._lower = (
            rotation.apply(b) for rotation, b in zip(self._rotations, bones, strict=True)
        )
        hinge = rest_hinge(vec(units(bones[0])), vec(units(bones[1])), not self.is_leg)
        self._hinge = self._rotations[0].apply(hinge)
        self.span = self._upper + self._lower
        reach = np.linalg.norm(self.span, axis=1)
        self._shortest = np.minimum(reach, np.ptp(self._lengths) + 0.02 * self._lengths[1])
        self.longest = np.maximum(reach, _STRAIGHTEST * self._lengths.sum())

    def easy(self, frames: float) -> Floats:
        """The limb's longest reach on each frame.

        It straightens only where it stays so for `frames`.
        """
        return cast(
            Floats, np.maximum(-envelope(-self.longest, frames), _STRAIGHTEST * self._lengths.sum())
        )

    def above(self, spots: Floats) -> Floats:
        """The nearest heights, straight above or below these spots, that the limb can reach."""
        tops = self._figure.at(self.top)
        across = ((spots - tops)[:, :2] ** 2).sum(axis=1)
        near, far = (
            np.sqrt(np.maximum(reach**2 - across, 0)) for reach in (self._shortest, self.longest)
        )
        drop = tops[:, 2] - spots[:, 2]
        heights: Floats = tops[:, 2] - np.copysign(np.clip(abs(drop), near, far), drop)
        return heights

    def reach(self, offsets: Floats) -> None:
        """Moves the limb's end by these offsets from where its matched pose has it."""
        moved = np.flatnonzero(offsets.any(axis=1))  # on few frames, for most arms
        (a, b), span, own = self._lengths, self.span[moved], self._upper[moved]
        wanted = span + offsets[moved]
        reach = np.clip(norms(wanted), self._shortest[moved], self.longest[moved])[:, None]
        along = (a * a - b * b + reach * reach) / (2 * reach)
        out, line = np.sqrt(np.maximum(a * a - along * along, 0)), units(span)
        # Any further bend goes the way that the hinge allows, which a straight limb does not show.
        bulge = own - line * dots(own, line)
        further = np.maximum(out - np.sqrt(dots(bulge, bulge)), 1e-9)
        pole = units(bulge + 2 * further * units(np.cross(line, self._hinge[moved])))
        upper, swing = line * along + pole * out, arcs(line, wanted)
        turns = arcs(own, upper), arcs(self._lower[moved], line * reach - upper)
        for joint, turn, matched in zip(
            (self.top, self._middle), turns, self._rotations, strict=True
        ):
            self._figure.rotations[joint] = rotations = matched[:]
            rotations[moved] = swing * turn * matched[moved]
