"""The paper's own solvers, which take markers for joints and solve each frame by itself."""

import numpy as np

from hand_puppet_nodes.geometry.compiled import Flags, Floats
from hand_puppet_nodes.geometry.rotations import Rotation
from hand_puppet_nodes.performance.fingers.anatomy import BASE, COUPLING, MOST, SECOND, TIP, USUAL
from hand_puppet_nodes.performance.fingers.cleaning import filled
from hand_puppet_nodes.performance.fingers.shape import HandShape, posed
from hand_puppet_nodes.performance.fingers.tracking import with_neighbours

_BETWEEN = np.array([[1 / 3], [2 / 3]])  # of the way from the index to the little finger


def solve_as_published(
    calibrated: HandShape, reference: Floats, markers: Floats, used: Flags
) -> tuple[HandShape, Floats, Floats]:
    """Returns the hand's shape, its (frames, 5, 5) angles and its (frames, 5, 3) root offsets.

    Bone lengths are measured on the markers in `reference`.
    """
    roots = posed(calibrated, USUAL.mean[None]).markers[0, :, BASE]
    shape = HandShape(roots, calibrated.axes, calibrated.lengths.copy(), np.zeros((5, 4, 3)))
    (chains, measured), angles = (_chains(shape, one, used) for one in (markers, reference)), []
    seen = np.isfinite(measured[..., 0])
    tips = seen[..., TIP].mean(axis=0)
    often = 0.5 * tips[1:].max()  # for a finger whose tip is seen less, its neighbours do better
    for finger in range(5):
        chain, lengths = chains[:, finger], shape.lengths[finger]
        if (whole := seen[:, finger].all(axis=1)).mean() > 0.5:
            bones = np.diff(measured[whole, finger], axis=1)
            lengths[:] = np.median(np.linalg.norm(bones, axis=2), axis=0)
            angles.append(_without_gaps(_forward(chain)))
        elif tips[finger] > (often if finger else 0):
            reach = np.nanmax(np.linalg.norm(measured[:, finger, TIP], axis=1))
            lengths *= reach / lengths.sum()
            angles.append(_without_gaps(_inverse(chain[:, TIP], lengths, COUPLING * (finger > 0))))
        else:
            angles.append(np.full((len(chain), 5), np.nan))
    bends = np.stack(angles, axis=1) - USUAL.mean
    solved = USUAL.mean + with_neighbours(bends, np.isfinite(bends[..., 0]))
    offsets = _bases(shape, markers, used) - roots
    return _with_markers(shape, solved, markers - offsets[:, :, None]), solved, offsets


def _bases(shape: HandShape, markers: Floats, used: Flags) -> Floats:
    """Each finger's base: its marker, or between its neighbours', or as calibrated."""
    bases = np.where(used[:, BASE, None], markers[:, :, BASE], np.nan)
    between = bases[:, 1:2] + _BETWEEN * (bases[:, 4:] - bases[:, 1:2])
    bases[:, 2:4] = np.where(np.isnan(bases[:, 2:4]), between, bases[:, 2:4])
    return np.where(np.isnan(bases), shape.roots, bases)


def _chains(shape: HandShape, markers: Floats, used: Flags) -> Floats:
    """Each finger's markers relative to its base, in that finger's axes."""
    chains = np.where(used[..., None], markers, np.nan) - _bases(shape, markers, used)[:, :, None]
    chains[:, :, BASE] = 0.0
    return chains @ Rotation.from_quat(shape.axes).as_matrix()


def _aim(wanted: Floats, ahead: Floats | float, below: Floats | float) -> tuple[Floats, Floats]:
    """The flexion and spread that bring a point `ahead` of and `below` the root to `wanted`."""
    spread = np.arcsin(np.clip(wanted[:, 1] / np.maximum(ahead, 1e-9), -1, 1))
    flexion = np.arctan2(-wanted[:, 2], wanted[:, 0]) - np.arctan2(below, ahead * np.cos(spread))
    return (flexion + np.pi) % (2 * np.pi) - np.pi, spread


def _inverse(tips: Floats, lengths: Floats, coupling: float) -> Floats:
    """A finger's angles from its tip alone, whose distance gives the bend (section 3.2)."""

    def tip_for(bends: Floats) -> Floats:
        return np.exp(1j * np.outer(bends, (0, 1, 1 + coupling))) @ lengths

    table = np.linspace(MOST[1, SECOND], 0, 200)
    bends = np.interp(np.linalg.norm(tips, axis=1), abs(tip_for(table)), table)
    tip = tip_for(np.nan_to_num(bends))
    return np.array([*_aim(tips, tip.real, tip.imag), 0 * bends, bends, coupling * bends]).T


def _forward(chain: Floats) -> Floats:
    """A finger's angles from all four of its markers."""
    bones = np.diff(chain, axis=1)
    root = np.array(_aim(bones[:, 0], np.linalg.norm(bones[:, 0], axis=1), 0.0)).T
    bones = bones @ Rotation.from_euler("YZ", np.nan_to_num(root)).as_matrix()
    sideways, down = bones[:, 1:, 1].sum(axis=1), -bones[:, 1:, 2].sum(axis=1)
    twist = np.arctan2(sideways * down, down**2 + 1e-5)  # a straight finger shows none
    drops = bones[..., 1] * np.sin(twist)[:, None] - bones[..., 2] * np.cos(twist)[:, None]
    bends = (np.diff(np.arctan2(drops, bones[..., 0])) + np.pi) % (2 * np.pi) - np.pi
    return np.column_stack([root, twist, bends])


def _without_gaps(angles: Floats) -> Floats:
    return filled(angles, np.isfinite(angles.sum(axis=1)))


def _with_markers(shape: HandShape, angles: Floats, markers: Floats) -> HandShape:
    """The shape with its marker offsets set: tips at the bones' ends, and others as fitted."""
    bones = posed(shape, angles)
    shape.offsets[:, 1:, 0] = shape.lengths
    for finger, bone in np.ndindex(5, 2):
        away = markers[:, finger, bone + 1] - bones.joints[:, finger, bone]
        if (seen := np.isfinite(away[:, 0])).any():
            rotations = Rotation.from_quat(bones.rotations[seen, finger, bone])
            along = np.median(rotations.inv().apply(away[seen])[:, 0])
            shape.offsets[finger, bone + 1, 0] = np.clip(along, 0, shape.lengths[finger, bone])
    return shape
