"""One hand's markers, picked out of all that were captured."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial.transform import Rotation, Slerp

from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.geometry.compiled import Floats
from hand_puppet_nodes.performance.fingers.calibration import Calibration, calibrate
from hand_puppet_nodes.performance.fingers.cleaning import filled
from hand_puppet_nodes.performance.fingers.cluster import cluster_of, into, locate, sightings
from hand_puppet_nodes.performance.fingers.markers import ROLES, HandMap
from hand_puppet_nodes.performance.fingers.solved import MIRRORS

_KNUCKLES = ("index_base", "little_base", "thumb_base", "middle_base", "ring_base")
_WIDEST, _THINNEST = 0.2, 0.002  # metres; the cluster's extent, and its spread off one line
_BENT = 0.002  # metres by which a cluster may be distorted, beyond three times the median


@dataclass(frozen=True, eq=False)
class MarkedHand:
    """One hand's markers on every frame. A left hand's are mirrored into a right hand's."""

    name: str
    rigid: Floats  # (frames, markers, 3): `back`, then the knuckles that may stand for it
    backs: int
    markers: Floats  # (frames, 20, 3)

    @classmethod
    def of(cls, points: Floats, hand: HandMap) -> "MarkedHand":
        name, knuckles = f"the {hand.side.name.lower()} hand", map(hand.roles.get, _KNUCKLES)
        rigid = [*hand.back, *(one for one in knuckles if one is not None)]
        if len(rigid) < 3:
            raise PuppetError(f"{name} needs three markers in all among `back` and its bases")
        if len({role.split("_")[0] for role in hand.roles}) < 2:
            raise PuppetError(f"{name} needs markers on two fingers, to tell which way up it is")
        markers = np.full((len(points), len(ROLES), 3), np.nan)
        markers[:, [*map(ROLES.index, hand.roles)]] = points[:, [*hand.roles.values()]]
        mirror = MIRRORS[hand.side]
        return cls(name, points[:, rigid] * mirror, len(hand.back), markers * mirror)

    def calibrated(self) -> Calibration:
        cluster = self._cluster()
        told = sightings(cluster, self.rigid) >= 3
        palm = locate(cluster, self.rigid[told])
        misses = np.nanmax(abs(into(self.rigid[told], *palm) - cluster), axis=(1, 2))
        in_shape = misses < _BENT + 3 * np.median(misses)
        markers = into(self.markers[told], *palm)[in_shape].reshape(-1, 5, 4, 3)
        if np.isfinite(markers).any(axis=(0, 2, 3)).sum() < 2:
            raise PuppetError(f"{self.name} has fewer than two fingers whose markers are ever seen")
        return calibrate(cluster, markers)

    def palm(self, cluster: Floats) -> tuple[Floats, Floats]:
        """The palm's rotations and positions, interpolated where too few markers are seen."""
        frames, counts = np.arange(len(self.rigid)), sightings(cluster, self.rigid)
        if not len(known := frames[counts >= 3]):
            raise PuppetError(f"three of {self.name}'s `back` markers are never seen at once")
        rotations, places = locate(cluster, self.rigid)
        if len(lost := frames[counts < 3]):
            slerp = Slerp(
                [-1, *known, len(frames)],
                Rotation.from_matrix(rotations[known[[0, *range(len(known)), -1]]]),
            )
            rotations[lost], places[lost] = locate(
                cluster, self.rigid[lost], slerp(lost).as_matrix()
            )
            places = filled(places, counts > 0)
        return rotations, places

    def in_palm(self, cluster: Floats, palm: tuple[Floats, Floats]) -> Floats:
        """(frames, 5, 4, 3) finger markers in the palm's frame; NaN where the palm is not seen."""
        markers = into(self.markers, *palm)
        markers[sightings(cluster, self.rigid) == 0] = np.nan
        return markers.reshape(-1, 5, 4, 3)

    def _cluster(self) -> Floats:
        """The cluster: `back`, and as few knuckles as fix its rotation. The others are NaN."""
        problem = "are never seen three at once"
        for count in range(max(self.backs, 3), self.rigid.shape[1] + 1):
            rigid = self.rigid.copy()
            rigid[:, count:] = np.nan
            if np.isfinite(rigid[..., 0]).sum(axis=1).max() < 3:
                continue
            cluster = cluster_of(rigid)
            known = cluster[np.isfinite(cluster[:, 0])]
            if (width := np.linalg.norm(known - known[:, None], axis=2).max()) > _WIDEST:
                problem = f"are {width:.2f} m apart; check the map and --units"
                break
            if np.linalg.svd(known - known.mean(axis=0))[1][1] >= _THINNEST:
                return cluster
            problem = "are in a line; check them and --units"
        raise PuppetError(f"{self.name}'s `back` markers {problem}")
