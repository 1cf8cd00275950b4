"""One hand's markers, picked out of all that were captured."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial.transform import Rotation, Slerp

from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.fingers.calibration import Calibration, calibrate
from hand_puppet_nodes.fingers.cluster import cluster_of, into, locate
from hand_puppet_nodes.fingers.markers import ROLES, HandMap
from hand_puppet_nodes.fingers.solved import MIRRORS
from hand_puppet_nodes.geometry.compiled import Floats

_KNUCKLES = ("index_base", "little_base", "thumb_base", "middle_base", "ring_base")
_WIDEST, _THINNEST = 0.2, 0.002  # metres; the cluster's extent, and its spread off one line


@dataclass(frozen=True, eq=False)
class MarkedHand:
    """Mirrored, if it is a left one."""

    name: str
    rigid: Floats  # (frames, markers, 3): `back`, with knuckles to make up three
    markers: Floats  # (frames, 20, 3)

    @classmethod
    def of(cls, points: Floats, hand: HandMap) -> "MarkedHand":
        name, knuckles = f"the {hand.side.name.lower()} hand", map(hand.roles.get, _KNUCKLES)
        rigid = [*hand.back, *(one for one in knuckles if one is not None)][
            : max(len(hand.back), 3)
        ]
        if len(rigid) < 3:
            raise PuppetError(f"{name} needs three markers in all among `back` and its bases")
        if len({role.split("_")[0] for role in hand.roles}) < 2:
            raise PuppetError(f"{name} needs markers on two fingers, to tell which way up it is")
        markers = np.full((len(points), len(ROLES), 3), np.nan)
        markers[:, [*map(ROLES.index, hand.roles)]] = points[:, [*hand.roles.values()]]
        return cls(name, points[:, rigid] * MIRRORS[hand.side], markers * MIRRORS[hand.side])

    def calibrated(self) -> Calibration:
        if not (whole := np.isfinite(self.rigid).all(axis=(1, 2))).any():
            raise PuppetError(f"{self.name}'s `back` markers are never all seen at once")
        cluster = cluster_of(self.rigid[whole])
        if (width := np.linalg.norm(cluster - cluster[:, None], axis=2).max()) > _WIDEST:
            raise PuppetError(
                f"{self.name}'s `back` markers are {width:.2f} m apart; check the map and --units"
            )
        if np.linalg.svd(cluster - cluster.mean(axis=0))[1][1] < _THINNEST:
            raise PuppetError(f"{self.name}'s `back` markers are in a line; check them and --units")
        markers = into(self.markers[whole], *locate(cluster, self.rigid[whole]))
        markers = markers.reshape(-1, 5, 4, 3)
        if np.isfinite(markers).any(axis=(0, 2, 3)).sum() < 2:
            raise PuppetError(f"{self.name} has fewer than two fingers whose markers are ever seen")
        return calibrate(cluster, markers)

    def palm(self, cluster: Floats) -> tuple[Floats, Floats]:
        """It goes straight from one sighting to the next where too few markers show."""
        frames, counts = np.arange(len(self.rigid)), np.isfinite(self.rigid[..., 0]).sum(axis=1)
        if not len(known := frames[counts >= 3]):
            raise PuppetError(f"three of {self.name}'s `back` markers are never seen at once")
        turns, places = locate(cluster, self.rigid)
        if len(lost := frames[counts < 3]):
            slerp = Slerp(
                [-1, *known, len(frames)],
                Rotation.from_matrix(turns[known[[0, *range(len(known)), -1]]]),
            )
            turns[lost], places[lost] = locate(cluster, self.rigid[lost], slerp(lost).as_matrix())
            for axis in places.T:
                axis[:] = np.interp(frames, frames[counts > 0], axis[counts > 0])
        return turns, places

    def in_palm(self, palm: tuple[Floats, Floats]) -> Floats:
        """(frames, 5, 4, 3); hidden too wherever the palm's place is a guess."""
        markers = into(self.markers, *palm)
        markers[np.isnan(self.rigid).all(axis=(1, 2))] = np.nan
        return markers.reshape(-1, 5, 4, 3)
