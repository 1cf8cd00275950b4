import numpy as np
import pytest

from hand_puppet_nodes.geometry.filters import MovingAverage, OneEuro


def run(low_pass, values, dt=0.01):
    return np.array([low_pass.step(np.array([value], float), dt)[0] for value in values])


def test_the_moving_average_is_the_mean_of_the_last_seen():
    smooth = run(MovingAverage(3), [3, 6, 9, np.nan, 15])
    np.testing.assert_equal(smooth, [3, 4.5, 6, np.nan, 12])


def test_one_euro_matches_a_step_worked_by_hand():
    # Speed 100 filtered at 1 Hz is 5.912; the cutoff is 1 + 0.5 * 5.912 = 3.956 Hz;
    # alpha = 1 / (1 + 1 / (2 pi * 3.956 * 0.01)) = 0.1991.
    assert run(OneEuro(1.0, np.array([0.5])), [0, 1])[1] == pytest.approx(0.1991, abs=1e-4)


def test_one_euro_is_both_steadier_and_quicker_than_the_average():
    noise = np.random.default_rng(0).normal(0, 0.001, 600)
    ramp = np.arange(100) * 0.005
    results = [
        (run(make(), noise)[100:].std(), (ramp - run(make(), ramp))[-1])
        for make in (lambda: OneEuro(1.5, np.array([40.0])), lambda: MovingAverage(8))
    ]
    assert np.less(*results).all()


def test_one_euro_survives_repeated_stamps_and_lost_channels():
    low_pass = OneEuro(1.0, np.array([1.0]))
    assert list(run(low_pass, [1, 5], dt=0.0)) == [1, 1]
    np.testing.assert_equal(run(low_pass, [np.nan, 7]), [np.nan, 7])
