"""The path of the hips that best lets every contact stay where it is."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse
from scipy.linalg import solveh_banded
from scipy.sparse.linalg import splu

from hand_puppet_nodes.geometry.compiled import Flags, Floats, Indices

_CUTOFF = 5.0  # hertz, above which the path is the actor's and the limbs take up the difference
_MEMORY, _LEVEL = 1e-5, 1e-3  # the weights of the actor's own place and height, against drift


@dataclass(frozen=True, eq=False)
class GroundContact:
    """A joint that rests on the ground at times."""

    flags: Flags
    errors: Floats  # (frames, 3): what would put it on the floor, and keep it still if added to it
    weight: float

    @property
    def stances(self) -> Indices:
        """For each resting frame, the number of the stance that it belongs to."""
        return np.cumsum(np.diff(self.flags, prepend=False) & self.flags)[self.flags] - 1


def travel(holds: list[GroundContact], frames: int, rate: float) -> tuple[Floats, list[Floats]]:
    """The offsets to add to the hips, and then to each contact on its resting frames.

    Least squares, in which where each contact is made on the floor is an unknown too.
    """
    if not holds or frames < 3:
        return np.zeros((frames, 3)), [np.zeros((int(hold.flags.sum()), 3)) for hold in holds]
    each = sparse.identity(frames, format="csr")
    bends = sparse.diags([1.0, -2.0, 1.0], [0, 1, 2], (frames - 2, frames))
    steps = sparse.diags([-1.0, 1.0], [0, 1], (frames - 1, frames))
    stiffness = rate / (2 * np.pi * _CUTOFF)
    smoothness = stiffness**4 * bends.T @ bends + 0.1 * stiffness**2 * steps.T @ steps
    moments = sparse.vstack([each[hold.flags] for hold in holds])
    spots = sparse.block_diag(
        [sparse.identity(h.stances[-1] + 1, format="csr")[h.stances] for h in holds]
    )
    weights = sparse.diags(np.concatenate([np.full(h.flags.sum(), h.weight) for h in holds]))
    errors = np.vstack([hold.errors[hold.flags] for hold in holds])

    normal = moments.T @ weights @ moments + smoothness + _LEVEL * each
    bands = [np.pad(normal.diagonal(above), (above, 0)) for above in (2, 1, 0)]
    rise = solveh_banded(bands, moments.T @ weights @ errors[:, 2])
    both: Any = sparse.hstack([moments, -spots])
    prior = sparse.block_diag(
        [smoothness + _MEMORY * each, sparse.csr_matrix((spots.shape[1],) * 2)]
    )
    # In this order the factors stay sparse, however long a contact is.
    normal = (both.T @ weights @ both + prior).tocsc()
    factors = splu(normal, "MMD_AT_PLUS_A", diag_pivot_thresh=0, relax=1, panel_size=1)
    along = factors.solve(both.T @ weights @ errors[:, :2])
    left_over = errors - np.column_stack([both @ along, moments @ rise])
    ends = np.cumsum([hold.flags.sum() for hold in holds])[:-1]
    return np.column_stack([along[:frames], rise]), np.split(left_over, ends)
