"""A character over a whole clip, while it is being posed."""

import numpy as np
from scipy.spatial.transform import Rotation

from hand_puppet_nodes.animation.clip import Clip
from hand_puppet_nodes.geometry.compiled import Floats
from hand_puppet_nodes.geometry.turns import units
from hand_puppet_nodes.rig.rig import Rig
from hand_puppet_nodes.rig.skin import Skin

# A joint's surface is stood for by its farthest vertex in each of these directions.
_DIRECTIONS = units(np.array([one for one in np.ndindex(5, 5, 5) if {0, 4} & set(one)]) - 2.0)


class Figure:
    """Turns are away from rest, in the world's axes. A joint that has none follows its parent."""

    def __init__(self, rig: Rig, skin: Skin, frames: int) -> None:
        self.rig, self.rest, self._hips = rig, rig.skeleton.positions, rig.roles["hips"]
        self.turns: dict[int, Rotation] = {}
        self.hips = np.zeros((frames, 3))
        self.joints = rig.skeleton.subtree(self._hips)
        self._surfaces = {joint: self._surface(skin, joint) for joint in self.joints}

    def turn(self, joint: int) -> Rotation:
        turned = (one for one in self.rig.skeleton.lineage(joint)[::-1] if one in self.turns)
        return next((self.turns[one] for one in turned), Rotation.identity(len(self.hips)))

    def at(self, joint: int) -> Floats:
        places, start = self.hips.copy(), self._hips
        for link in self.rig.skeleton.chain(self._hips, joint):
            if link in self.turns or link == joint:
                places += self.turn(start).apply(self.rest[link] - self.rest[start])
                start = link
        return places

    def lowest(self, joints: list[int]) -> Floats:
        """The height of the lowest point of these joints' surfaces."""
        lowest, placed = np.full(len(self.hips), np.inf), {}
        for joint in joints:
            heights = np.zeros((len(lowest), 1))
            for carrier, shares in self._surfaces[joint].items():
                if carrier not in placed:
                    placed[carrier] = np.column_stack(
                        [self.turn(carrier).as_matrix()[:, 2], self.at(carrier)[:, 2]]
                    )
                heights = heights + placed[carrier] @ shares.T
            if self._surfaces[joint]:
                lowest = np.minimum(lowest, heights.min(axis=1))
        return lowest

    def clip(self, times: Floats) -> Clip:
        skeleton, joints = self.rig.skeleton, np.empty((len(times), len(self.rest), 7), np.float32)
        rests = Rotation.from_quat(skeleton.rotations)
        for joint, parent in enumerate(skeleton.parents):
            turn = self.turn(joint) * rests[joint]
            if parent >= 0:
                turn = (self.turn(parent) * rests[parent]).inv() * turn
            joints[:, joint, :3] = self.at(joint) if joint in self._surfaces else self.rest[joint]
            joints[:, joint, 3:] = turn.as_quat()
        return Clip(times, joints)

    def _hem(self, joint: int) -> float:
        """What hangs lower than this from it, such as a robe or a tail, must not prop it up."""
        skeleton, roles = self.rig.skeleton, self.rig.roles
        line = set(skeleton.lineage(joint))
        if line & {*self.rig.pair("Foot"), *self.rig.pair("UpperArm"), roles["head"]}:
            return -np.inf
        if line & set(self.rig.pair("UpperLeg")):
            return float(self.rest[roles["leftFoot"], 2])
        return float(self.rest[roles["leftUpperLeg"], 2] - 0.25 * self.rig.leg_length)

    def _surface(self, skin: Skin, joint: int) -> dict[int, Floats]:
        """For each joint that moves them, a few points as weighted homogeneous offsets from it."""
        rig, pieces = self.rig, []
        if len(
            own := np.flatnonzero((skin.joints == joint) & (skin.points[:, 2] > self._hem(joint)))
        ):
            outer = own[np.unique((skin.points[own] @ _DIRECTIONS.T).argmax(axis=0))]
            pieces.append(Skin(skin.points[outer], skin.carriers[outer], skin.weights[outer]))
        feet = (rig.skeleton.subtree(ankle) for ankle in rig.pair("Foot"))
        foot = next((foot for foot in feet if joint in foot), [])
        if foot and not len(skin.points_of(foot)):
            pieces.append(Skin.rigid(self.rest[[joint]] * (1, 1, 0), np.array([joint])))
        if foot or self.rest[joint, 2] > 0.3 * rig.leg_length:  # not a root that rests on the floor
            pieces.append(Skin.rigid(self.rest[[joint]], np.array([joint])))
        surface = Skin.joined(pieces)
        carriers = np.where(np.isin(surface.carriers, self.joints), surface.carriers, joint)
        return {
            carrier: np.insert(surface.points - self.rest[carrier], 3, 1, axis=1)
            * (surface.weights * (carriers == carrier)).sum(axis=1, keepdims=True)
            for carrier in np.unique(carriers[surface.weights > 0]).tolist()
        }
