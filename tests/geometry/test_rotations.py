"""Our `Rotation` against scipy's, whose methods it has."""

import numpy as np
import pytest
from scipy.spatial.transform import Rotation as Peer

from hand_puppet_nodes.geometry.rotations import Rotation, arcs, units

CHANCE = np.random.default_rng(0)
MANY, OTHERS, VECTORS = CHANCE.normal(size=(50, 4)), CHANCE.normal(size=(50, 4)), np.eye(3) + 0.3
AWKWARD = np.array([[0, 0, 0, 1], [0, 0, 0, -1], [1, 0, 0, 0], [1e-9, 0, 0, 1], [0, 3, 0, 1e-9]])


def same(ours, theirs):
    ours, theirs = (one.as_quat() if hasattr(one, "as_quat") else one for one in (ours, theirs))
    assert np.shape(ours) == np.shape(theirs)
    np.testing.assert_allclose(ours, theirs, atol=1e-12)


@pytest.mark.parametrize("given", [MANY, AWKWARD, MANY[0], MANY[:1], MANY[:0], MANY.astype("f4")])
@pytest.mark.parametrize(
    "use",
    [
        lambda kind, one: one,
        lambda kind, one: one.inv(),
        lambda kind, one: one * kind.from_quat(OTHERS[0]),
        lambda kind, one: kind.from_quat(OTHERS[0]) * one * one,
        lambda kind, one: one.as_matrix(),
        lambda kind, one: one.as_rotvec(),
        lambda kind, one: one.as_quat(canonical=True),
        lambda kind, one: one.magnitude(),
        lambda kind, one: one.apply(VECTORS[0]),
        lambda kind, one: one.apply(one.as_quat()[..., ::-1][..., :3]),
        lambda kind, one: kind.from_rotvec(3 * one.as_rotvec()),
        lambda kind, one: kind.from_matrix(one.as_matrix()),
        lambda kind, one: kind.from_euler("zxy", 200 * one.as_rotvec(), degrees=True),
        lambda kind, one: kind.from_euler("YZ", one.as_rotvec()[..., :2]),
    ],
)
def test_it_gives_what_scipy_does(given, use):
    same(use(Rotation, Rotation.from_quat(given)), use(Peer, Peer.from_quat(given)))


def test_arrays_of_rotations_broadcast_and_are_indexed():
    ours, theirs = (kind.from_quat(MANY) for kind in (Rotation, Peer))
    same(ours[:, None].apply(VECTORS), [one.apply(VECTORS) for one in theirs])
    same(ours[3].apply(VECTORS), theirs[3].apply(VECTORS))
    same(ours[:5].mean().as_matrix(), theirs[:5].mean().as_matrix())
    same(ours.as_euler("xzy", degrees=True) / 100, theirs.as_euler("xzy", degrees=True) / 100)
    part = ours[1:3]
    ours[1:3], theirs[1:3] = ours[7], theirs[7]
    same(ours, theirs)
    same(part, Peer.from_quat(MANY[1:3]))
    assert len(ours) == len([*ours]) == 50


@pytest.mark.parametrize("bad", [[0, 0, 0, 0], [0, np.nan, 0, 1], [1, 0, 0], np.ones((4, 3))])
def test_what_is_no_rotation_is_refused(bad):
    with pytest.raises(ValueError, match=r"quaternion|shape"):
        Rotation.from_quat(bad)


def test_an_arc_takes_a_direction_to_another_even_if_that_is_opposite():
    starts, ends = MANY[:, :3], np.vstack([OTHERS[:48, :3], -MANY[48:49, :3], MANY[49:, :3]])
    same(arcs(starts, ends).apply(units(starts)), units(ends))
