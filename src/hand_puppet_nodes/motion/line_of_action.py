"""A pose as an animator sketches it: Bézier curves from head to feet, and through the arms."""

from typing import cast

import numpy as np
from scipy.ndimage import uniform_filter1d

from hand_puppet_nodes.geometry.compiled import Floats
from hand_puppet_nodes.geometry.signals import smoothed
from hand_puppet_nodes.rig.roles import ARM, LEG, SIDES, Roles
from hand_puppet_nodes.rig.skeleton import Skeleton

_TRUNK = ("head", "neck", "upperChest", "chest", "spine")
_LINES = (
    *((*_TRUNK, *(side + part for part in LEG)) for side in SIDES),
    (*("left" + part for part in ARM[::-1]), *("right" + part for part in ARM)),
)
_SAMPLES = 24


def control_weights(skeleton: Skeleton, roles: Roles) -> Floats:
    """(3, 4, joints): the weights that give each cubic's control points from joint positions.

    A curve ends on its end joints, and fits the bones between them by least squares.
    """
    weights = np.zeros((len(_LINES), 4, len(skeleton.names)))
    fractions = np.linspace(0, 1, _SAMPLES)
    basis = bernstein(fractions)
    for controls, line in zip(weights, _LINES, strict=True):
        joints = [roles[role] for role in line if role in roles]
        bones = np.linalg.norm(np.diff(skeleton.positions[joints], axis=0), axis=1)
        stations, each = np.cumsum([0, *bones]) / bones.sum(), np.eye(len(joints))
        along = np.column_stack([np.interp(fractions, stations, row) for row in each])
        inner = np.linalg.pinv(basis[:, 1:3]) @ (along - basis[:, [0, 3]] @ each[[0, -1]])
        controls[:, joints] = np.vstack([each[0], inner, each[-1]])
    return weights


def bernstein(fractions: Floats) -> Floats:
    left = 1 - fractions
    return np.column_stack(
        [left**3, 3 * left**2 * fractions, 3 * left * fractions**2, fractions**3]
    )


def boldness(places: Floats, weights: Floats, rate: float, window: float) -> Floats:
    """For each frame, how far its curves are from their mean shape over the seconds around it."""
    controls = np.einsum("lcj,fjx->flcx", weights.astype(places.dtype), places, optimize=True)
    shapes = (controls - controls.mean(axis=(1, 2), keepdims=True)).reshape(len(places), -1)
    shapes = smoothed(shapes, max(0.02 * rate, 0.3))
    usual = uniform_filter1d(shapes, max(round(window * rate), 1) | 1, axis=0, mode="reflect")
    return cast(Floats, np.sqrt(((shapes - usual) ** 2).sum(axis=1) / weights[..., 0].size))
