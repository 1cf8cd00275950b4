import numpy as np
import pytest

from hand_puppet_nodes.shot.transform import UNMOVED, Transform


@pytest.mark.parametrize("heading", [0, 1e-9, 0.3, -2, np.pi])
def test_a_repeated_step_is_that_step_taken_so_many_times(heading):
    step, taken = Transform.on_floor(1, 0.2, heading), UNMOVED
    for count in range(1, 200):
        taken @= step
        assert step.repeated(count).point((1, 2, 3)) == pytest.approx(taken.point((1, 2, 3)))
