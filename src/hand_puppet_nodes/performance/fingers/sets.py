"""The paper's marker sets. `6f-2t` has six markers on the fingers and two on the thumb."""

import numpy as np

from hand_puppet_nodes.geometry.compiled import Flags

_ALL, _ENDS, _TIP, _NONE = (1, 1, 1, 1), (1, 0, 0, 1), (0, 0, 0, 1), (0, 0, 0, 0)

# (5, 4): which of each finger's markers it uses, from the thumb to the little finger.
SETS: dict[str, Flags] = {
    "16f-4t": np.array([_ALL] * 5, bool),
    "8f-4t": np.array([_ALL, *[_ENDS] * 4], bool),
    "6f-4t": np.array([_ALL, _ENDS, _TIP, _TIP, _ENDS], bool),
    "6f-2t": np.array([_ENDS, _ENDS, _TIP, _TIP, _ENDS], bool),
    "4f-4t": np.array([_ALL, _ENDS, _NONE, _NONE, _ENDS], bool),
    "4f-2t": np.array([_ENDS, _ENDS, _NONE, _NONE, _ENDS], bool),
    "static": np.array([_NONE] * 5, bool),
}
FULL, DEFAULT, STATIC = "16f-4t", "6f-2t", "static"
