"""The mannequin's face: thin plates laid on its skull, with a morph target for each movement."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from hand_puppet_nodes.geometry.compiled import Floats
from hand_puppet_nodes.rig.mannequin import skull

_SIDED = (
    "eyeBlink",
    "eyeWide",
    "eyeSquint",
    "browDown",
    "browOuterUp",
    "mouthSmile",
    "mouthFrown",
    "mouthStretch",
    "mouthPress",
)
TARGETS = (
    *(name + side for name in _SIDED for side in ("Left", "Right")),
    *("lookUp", "lookDown", "lookLeft", "lookRight"),
    *("browInnerUp", "jawOpen", "mouthFunnel", "mouthPucker"),
)

# A plate is a disc that is bent into shape. Its last rings go down into the wood.
_RINGS = np.array([0, 0.45, 0.8, 0.95, 1, 1, 0])[:, None]
_PROFILE = np.array([1, 1, 1, 0.96, 0.8, -0.3, -1])[:, None]
_ROUND = np.linspace(0, 2 * np.pi, 25)
_ACROSS, _UP = _RINGS * np.cos(_ROUND), _RINGS * np.sin(_ROUND)
_ARCH = np.sqrt(np.maximum(1 - _ACROSS**2, 0))  # the disc's top edge, above each point


class Plate(NamedTuple):
    finish: str
    grids: Floats  # (1 + targets, rings, sides + 1, 3): at rest, and then with each target


def face_plates() -> list[Plate]:
    return [*_eye("Left", 1), *_eye("Right", -1), *_mouth()]


def _on(target: str) -> Floats:
    """A morph target's weight, 0 or 1, in each of a plate's grids."""
    return np.array([name == target for name in ("", *TARGETS)], float)[:, None, None]


def _plate(finish: str, y: Floats, z: Floats, lift: float) -> Plate:
    y, z, _ = np.broadcast_arrays(y, z, _on(""))
    grid = skull().grid
    front, side = grid[:, 0], grid[:, (grid.shape[1] - 1) // 4]
    middle, width = (np.interp(z, side[:, 2], abs(side[:, axis])) for axis in (0, 1))
    depth = np.interp(z, front[:, 2], front[:, 0]) - middle
    x = middle + depth * np.sqrt(1 - (y / width) ** 2) + lift * _PROFILE
    return Plate(finish, np.stack([x, y, z], axis=-1)[:, :, ::-1])


def _eye(side: str, sign: int) -> Iterator[Plate]:
    y, z, wide, high = sign * 0.037, 1.651, 0.0195, 0.0235
    yield _plate("ivory", y + wide * _ACROSS, z + high * _UP, 0.0036)
    at_y = y - sign * 0.0015 + 0.0056 * (_on("lookLeft") - _on("lookRight"))
    at_z = z - 0.001 + 0.0062 * (_on("lookUp") - _on("lookDown"))
    yield _plate("iris", at_y + 0.0138 * _ACROSS, at_z + 0.0168 * _UP, 0.0043)
    yield _plate("ebony", at_y + 0.0094 * _ACROSS, at_z + 0.0116 * _UP, 0.0049)
    yield _plate("ivory", at_y + 0.0045 + 0.0038 * _ACROSS, at_z + 0.005 + 0.004 * _UP, 0.0055)

    wide, high = wide + 0.0014, high + 0.0014
    raised = 0.07 + 0.3 * _on(f"eyeSquint{side}") + 0.25 * _on(f"eyeBlink{side}")
    yield _plate("maple", y + wide * _ACROSS, z - high * (_ARCH - raised * (_ARCH + _UP)), 0.0058)
    shut = 0.15 + 0.55 * _on(f"eyeBlink{side}") - 0.13 * _on(f"eyeWide{side}")
    yield _plate("maple", y + wide * _ACROSS, z + high * (_ARCH - shut * (_ARCH - _UP)), 0.0078)
    lashes = z + high * _ARCH * (1 - 2 * shut) + 0.0021 * _UP
    yield _plate("ebony", y + wide * _ACROSS, lashes, 0.0098)

    outer = (1 + sign * _ACROSS) / 2
    brow = 1.687 + 0.005 * (1 - _ACROSS**2) - 0.003 * outer + 0.0034 * _UP * (1.2 - 0.5 * outer)
    brow = (
        brow + _on("browInnerUp") * 0.012 * (1 - outer) + _on(f"browOuterUp{side}") * 0.011 * outer
    )
    frown = _on(f"browDown{side}")
    brow = brow - frown * (0.014 - 0.015 * outer)
    yield _plate("walnut", sign * (0.039 - 0.003 * frown) + 0.02 * _ACROSS, brow, 0.0035)
    yield _plate("blush", sign * 0.054 + 0.012 * _ACROSS, 1.607 + 0.0095 * _UP, 0.0012)


def _mouth() -> Iterator[Plate]:
    def sided(target: str, across: Floats) -> Floats:
        left = np.clip(0.5 + across, 0, 1)
        return np.asarray(left * _on(f"{target}Left") + (1 - left) * _on(f"{target}Right"))

    def place(across: Floats, up: Floats, lip: float = 0.0) -> tuple[Floats, Floats]:
        """The y and z of a point of the mouth's disc, moved outwards by `lip` metres."""
        smile, frown, stretch, press = (
            sided(f"mouth{name}", across) for name in ("Smile", "Frown", "Stretch", "Press")
        )
        jaw, funnel, pucker = _on("jawOpen"), _on("mouthFunnel"), _on("mouthPucker")
        wide = 0.027 + 0.008 * smile + 0.012 * stretch - 0.004 * jaw - 0.013 * (funnel + pucker)
        bend = 0.009 + 0.007 * smile - 0.02 * frown - 0.006 * (funnel + pucker + jaw + press)
        above = 0.0007 + 0.003 * jaw + 0.005 * funnel + 0.002 * (pucker + stretch) - 0.0005 * press
        below = (
            0.0007 + 0.026 * jaw + 0.004 * funnel + 0.002 * pucker + 0.007 * smile + 0.004 * stretch
        )
        z = 1.571 + bend * (across**2 - 0.3) + up * (np.where(up > 0, above, below) + lip)
        return across * (wide + lip), z

    yield _plate("lacquer", *place(_ACROSS, _UP, 0.0016), 0.0022)
    yield _plate("ebony", *place(_ACROSS, _UP), 0.003)
    # The teeth and the tongue have no height until the mouth opens.
    opened = _on("jawOpen") + 0.25 * (sided("mouthSmile", _ACROSS) + sided("mouthStretch", _ACROSS))
    y, z = place(0.72 * _ACROSS, 0.9 * np.sqrt(1 - (0.72 * _ACROSS) ** 2))
    yield _plate("ivory", y, z - (0.00002 + 0.0042 * opened) * (_ARCH - _UP), 0.0035)
    y, z = place(0.55 * _ACROSS, -0.94 * np.sqrt(1 - (0.55 * _ACROSS) ** 2))
    yield _plate("blush", y, z + (0.00002 + 0.004 * _on("jawOpen")) * (_ARCH + _UP), 0.0035)
