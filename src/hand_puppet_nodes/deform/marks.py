"""What is painted on a mesh, vertex by vertex."""

import math
import zlib
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from hand_puppet_nodes.deform.grips import Pivots
from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.geometry.compiled import Flags, Floats
from hand_puppet_nodes.geometry.vectors import vec

MOST_HANDLES = 8
FIXED = -1  # an owner; 0 is free, and handles count from 1
LAYERS = ("fixed", "handle", "region", "stiffness")

_STEPS = 10  # of stiffness, to a factor of ten
_LEAST, _MOST = np.array([(FIXED, 0, -30), (MOST_HANDLES, 1, 30)], np.int8)[..., None]
_SAMPLE, _NEAREST = 4000, 20  # a root is the middle of the nearest twentieth of so many vertices


@dataclass(frozen=True, eq=False)
class Marks:
    """The paint on each vertex: fixed or a handle, in the region or not, and its stiffness."""

    rows: NDArray[np.int8]  # (3, vertices): the owner, whether it is in the region, and stiffness

    @classmethod
    def unpack(cls, packed: bytes, count: int) -> "Marks":
        try:
            content = zlib.decompressobj().decompress(packed, 3 * count + 1) or bytes(3 * count)
            rows = np.frombuffer(content, np.int8).reshape(3, count)
        except (zlib.error, ValueError) as error:
            raise PuppetError("what is painted does not fit the mesh; open another") from error
        return cls(rows.clip(_LEAST, _MOST))

    def pack(self) -> bytes:
        return zlib.compress(self.rows.tobytes(), 1) if self.rows.any() else b""

    @property
    def owners(self) -> NDArray[np.int8]:
        return np.asarray(self.rows[0])

    @property
    def region(self) -> Flags:
        """Whether each vertex is in the region of interest. With none painted, all are."""
        return np.asarray(self.rows[1] == self.rows[1].max())

    @property
    def stiffness(self) -> Floats:
        return np.asarray(10.0 ** (self.rows[2] / _STEPS))

    def painted(self, chosen: Flags, layer: str, value: float, erase: bool = False) -> "Marks":
        """A copy with a layer painted or erased. `value` is a handle's number, or a stiffness."""
        row, mark = {
            "fixed": (0, FIXED),
            "handle": (0, int(value)),
            "region": (1, 1),
            "stiffness": (2, round(_STEPS * math.log10(value))),
        }[layer]
        rows = self.rows.copy()
        rows[row, chosen] = 0 if erase else mark
        return Marks(rows)

    def pivots(self, vertices: Floats) -> Pivots:
        owners = self.owners
        handles = np.flatnonzero(np.bincount(owners[owners > 0])).tolist()
        centres = {handle: vec(vertices[owners == handle].mean(axis=0)) for handle in handles}
        still = np.flatnonzero((owners == FIXED) | ((owners == 0) & ~self.region))
        places, roots = vertices[still[:: len(still) // _SAMPLE + 1]], {}
        for handle, centre in centres.items() if len(still) else ():
            distances = np.linalg.norm(places - centre, axis=1)
            near = distances <= 1.001 * np.quantile(distances, 1 / _NEAREST)
            roots[handle] = vec(places[near].mean(axis=0))
        return Pivots(centres, roots)
