"""Taking the jump and the kink out of a signal at a transition, as gently as can be."""

from typing import TypeVar

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse.linalg import splu

from hand_puppet_nodes.geometry.compiled import Flags, Floats

T = TypeVar("T", bound=np.generic)

_TAUT = 0.08  # seconds in which a kink is made up; any longer and joints would overshoot


def spliced(before: NDArray[T], after: NDArray[T]) -> NDArray[T]:
    """Concatenates two signals whose last and first samples are the same moment."""
    return np.concatenate([before[:-1], after])


def steps_across(before: Floats, after: Floats) -> Floats:
    """The change from each frame to the next through both signals, without the jump."""
    return np.concatenate([np.diff(before, axis=0), np.diff(after, axis=0)])


def spread(
    before: Floats, after: Floats, free: Flags, rate: float, steps: Floats | None = None
) -> Floats:
    """Joins two (frames, k) signals, spreading the jump between them over the `free` steps.

    The other steps stay as in the signals, or as in `steps`, and the added acceleration is least.
    With no free step, the second signal carries on from where the first ended, and so ends
    elsewhere.
    """
    before, after, transition = before.astype(float), after.astype(float), len(before) - 1
    steps = steps_across(before, after) if steps is None else steps.copy()
    if count := int(free.sum()):
        total = len(steps)
        changes = sparse.diags([1.0, -1.0], [0, -1], (total + 1, total), format="csc")[:, free]
        stiffness = changes.T @ changes + sparse.identity(count) / (_TAUT * rate) ** 2
        solve = splu(stiffness.tocsc()).solve
        kink = np.outer(changes[[transition]].toarray(), steps[transition - 1] - steps[transition])
        easing, weights = solve(kink), solve(np.ones(count))
        gap = after[-1] - before[0] - steps.sum(axis=0) - easing.sum(axis=0)
        steps[free] += easing + np.outer(weights / weights.sum(), gap)
    return np.vstack([before[:1], before[0] + np.cumsum(steps, axis=0)])
