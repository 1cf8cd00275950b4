"""Scoring a solved hand against its captured markers, and against the full set's hand."""

import numpy as np

from hand_puppet_nodes.geometry.compiled import Floats
from hand_puppet_nodes.performance.fingers.anatomy import TIP
from hand_puppet_nodes.performance.fingers.reconstruction import Reconstruction
from hand_puppet_nodes.performance.fingers.sets import FULL, SETS
from hand_puppet_nodes.performance.fingers.solved import CHAINS, Solved

Scores = dict[str, float | None]


def scores(take: Reconstruction, name: str, solved: Solved) -> Scores:
    """The median errors of the tips and of the markers that the set omits, and the top speed.

    An omitted marker counts only while its fingertip is seen, since otherwise the solver uses it.
    """
    misses = np.linalg.norm(solved.markers - take.captured, axis=3)
    unused = ~SETS[name] & np.isfinite(misses[:, :, TIP:])
    fastest = abs(np.diff(solved.angles, axis=0)).max(initial=0) * take.rate
    return {
        "tips_mm": _median(misses[:, :, TIP]),
        "unused_mm": _median(misses[unused]),
        "fastest_degrees_a_second": round(np.degrees(fastest)),
    }


def compare_sets(take: Reconstruction, solver: str) -> dict[str, Scores]:
    reference, table = take.solved(FULL, solver).joints[:, CHAINS[:, 1:]], {}
    for name in SETS:
        solved = take.solved(name, solver)
        apart = np.linalg.norm(solved.joints[:, CHAINS[:, 1:]] - reference, axis=3).mean()
        table[name.upper()] = scores(take, name, solved) | {
            "from_full_set_mm": round(1000 * apart, 2)
        }
    return table


def _median(misses: Floats) -> float | None:
    known = misses[np.isfinite(misses)]
    return round(1000 * float(np.median(known)), 2) if len(known) else None
