"""The compiled filters against numpy's and scipy's, and against hand calculations."""

import numpy as np
import pytest
from scipy import ndimage

from hand_puppet_nodes.geometry.signals import bridged, percentile, runs, slopes, smoothed

CHANCE = np.random.default_rng(0)


@pytest.mark.parametrize("shape", [(1,), (2, 3), (5, 2, 3), (3000, 2)])
@pytest.mark.parametrize("sigma", [0.1, 0.6, 9.0])
def test_smoothing_is_a_gaussian_over_an_odd_reflection(shape, sigma):
    values, widths = CHANCE.normal(size=shape), [(40, 40)] + [(0, 0)] * (len(shape) - 1)
    padded = np.pad(values, widths, "reflect", reflect_type="odd")
    wanted = ndimage.gaussian_filter1d(padded, sigma, axis=0)[40:-40]
    np.testing.assert_allclose(smoothed(values, sigma), wanted, atol=1e-10)


@pytest.mark.parametrize("shape", [(2,), (3, 3), (40, 2, 3)])
def test_slopes_are_numpys_at_uneven_times(shape):
    values, times = CHANCE.normal(size=shape), CHANCE.uniform(0.1, 1, shape[0]).cumsum()
    np.testing.assert_allclose(slopes(values, times), np.gradient(values, times, axis=0))
    assert not slopes(values[:1], times[:1]).any()


@pytest.mark.parametrize("count", [1, 2, 11, 30])
def test_a_percentile_is_numpys(count):
    values, ranks = CHANCE.normal(size=count), [0, 30, 50, 100]
    assert [percentile(values, rank) for rank in ranks] == pytest.approx(
        np.percentile(values, ranks)
    )


def test_runs_reach_both_ends():
    assert runs(np.array([1, 1, 0, 0, 1], bool)) == [slice(0, 2), slice(4, 5)]


def test_a_gap_is_bridged_from_each_edge_with_its_slope():
    known = np.array([0, 0, 1, 1, 0, 0, 0, 0, 1], bool)
    values = np.array([9, 9, 2, 4, 9, 9, 9, 9, 6.0])[:, None]
    # Halfway through a fade, half of the edge is left, and 1/64 of a step along its slope.
    wanted = [0, 1 - 2 / 64, 2, 4, 2 + 2 / 64, 0, 0, 3, 6]
    assert bridged(values, known, 2)[:, 0] == pytest.approx(wanted)
