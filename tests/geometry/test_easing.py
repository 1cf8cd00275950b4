import numpy as np
import pytest
from scipy.interpolate import PchipInterpolator

from hand_puppet_nodes.geometry.easing import through


def test_a_curve_through_even_keys_is_scipys_and_level_beyond_them():
    values, at = np.random.default_rng(1).integers(0, 4, 30), np.linspace(-1, 30, 400)
    theirs = PchipInterpolator(range(-1, 31), np.pad(values, 1, "edge"))
    assert through(dict(enumerate(values)), at) == pytest.approx(theirs(at))


def test_uneven_keys_are_not_overshot():
    curve = through({0: 0, 0.01: 1, 5: 1.1, 5.1: 3}, np.linspace(0, 5.1, 2000))
    assert np.diff(curve).min() >= 0
