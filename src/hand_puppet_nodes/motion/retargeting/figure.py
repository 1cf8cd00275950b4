"""A character over a whole clip, while it is being posed."""

from functools import cache

import numpy as np

from hand_puppet_nodes.geometry.compiled import Floats
from hand_puppet_nodes.geometry.quaternions import IDENTITY
from hand_puppet_nodes.geometry.rotations import Rotation, inverses, products
from hand_puppet_nodes.motion.clip import RigClip
from hand_puppet_nodes.rig.outline import outline
from hand_puppet_nodes.rig.rig import Rig
from hand_puppet_nodes.rig.skin import Skin

_AT_ONCE = 512  # frames, whose points stay in the processor's cache


class Figure:
    """Rotations are from rest, in the world's axes. A joint that has none follows its parent."""

    def __init__(self, rig: Rig, skin: Skin, frames: int) -> None:
        self.rig, self.rest, self._hips = rig, rig.skeleton.positions, rig.roles["hips"]
        self.rotations: dict[int, Rotation] = {}
        self.hips = np.zeros((frames, 3))
        self._unturned = Rotation.identity(frames)
        self.joints = rig.skeleton.subtree(self._hips)
        surface = outline(rig, skin)
        self._surfaces = {joint: self._surface(surface, joint) for joint in self.joints}

    def rotation(self, joint: int) -> Rotation:
        turned = (one for one in self.rig.skeleton.lineage(joint)[::-1] if one in self.rotations)
        return next((self.rotations[one] for one in turned), self._unturned)

    def at(self, joint: int) -> Floats:
        places, start = self.hips.copy(), self._hips
        for link in self.rig.skeleton.chain(self._hips, joint):
            if link in self.rotations or link == joint:
                places += self.rotation(start).apply(self.rest[link] - self.rest[start])
                start = link
        return places

    def move_pelvis_to(self, places: Floats) -> None:
        """That is midway between the tops of its legs, wherever a rig has its hips."""
        self.hips += places - np.mean([self.at(top) for top in self.rig.pair("UpperLeg")], axis=0)

    def lowest(self, joints: list[int]) -> Floats:
        """The height of the lowest point of these joints' surfaces."""
        lowest = np.full(len(self.hips), np.inf)

        @cache
        def placed(joint: int) -> Floats:
            """The last row of its matrix, which gives heights."""
            if joint != self._hips and joint in self._surfaces:
                parent = int(self.rig.skeleton.parents[joint])
                height = placed(parent) @ np.append(self.rest[joint] - self.rest[parent], 1)
            else:
                height = self.at(joint)[:, 2]
            return np.column_stack([upward(self.rotation(joint)), height])

        @cache
        def upward(rotation: Rotation) -> Floats:
            x, y, z, w = rotation.as_quat().T
            return np.column_stack(
                [2 * (x * z - y * w), 2 * (y * z + x * w), 1 - 2 * (x * x + y * y)]
            )

        for surface in filter(None, map(self._surfaces.get, joints)):
            rows, weights = np.hstack([*map(placed, surface)]), np.hstack([*surface.values()])
            for first in range(0, len(rows), _AT_ONCE):
                some = slice(first, first + _AT_ONCE)
                lowest[some] = np.minimum(lowest[some], (weights @ rows[some].T).min(axis=0))
        placed.cache_clear()
        upward.cache_clear()
        return lowest

    def clip(self, times: Floats) -> RigClip:
        skeleton, joints = self.rig.skeleton, np.empty((len(times), len(self.rest), 7), np.float32)
        rests = np.vstack([skeleton.rotations, IDENTITY])
        for joint, parent in enumerate(skeleton.parents.tolist()):
            own, above = self.rotation(joint), self.rotation(parent)
            rotation = [] if own is above else [inverses(above.as_quat()), own.as_quat()]
            joints[:, joint, :3] = self.at(joint) if joint in self._surfaces else self.rest[joint]
            joints[:, joint, 3:] = products(inverses(rests[parent]), *rotation, rests[joint])
        return RigClip(times, joints)

    def _surface(self, skin: Skin, joint: int) -> dict[int, Floats]:
        """For each joint that moves them, its points as weighted homogeneous offsets from that."""
        own = skin.joints == joint
        points, carriers, weights = skin.points[own], skin.carriers[own], skin.weights[own]
        return {
            carrier: np.insert(points - self.rest[carrier], 3, 1, axis=1)
            * (weights * (carriers == carrier)).sum(axis=1, keepdims=True)
            for carrier in np.unique(carriers[weights > 0]).tolist()
        }
