"""Lanes in a kernel, in Python, and beside plain numbers."""

import numpy as np
import pytest

from hand_puppet_nodes.geometry.compiled import kernel
from hand_puppet_nodes.geometry.lanes import (
    greater,
    greatest,
    if_above,
    lanes,
    lesser,
    load,
    numbers,
    root,
    spread,
    store,
)


@kernel
def everything(table, out):
    a, b = load(table, 0), load(table, 1)
    store(out, 0, (a + b) * 2 - a / b)
    store(out, 1, 1.0 / root(abs(-a)) + spread(0.5))
    store(out, 2, if_above(a, b, 1.0, b))
    store(out, 3, greater(a, b) - lesser(a, 0.0))
    w, x, y, z = numbers(a)
    store(out, 4, lanes(z, y, x, w))
    store(out, 5, greatest(b))


@pytest.mark.parametrize("function", [everything, everything.py_func], ids=["kernel", "python"])
def test_each_lane_gets_exactly_what_a_plain_number_would(function):
    a, b = table = np.random.default_rng(0).normal(size=9)[1:].reshape(2, 4)  # off any alignment
    function(table, out := np.zeros((6, 4)))
    assert out.tolist() == [
        ((a + b) * 2 - a / b).tolist(),
        (1 / np.sqrt(abs(a)) + 0.5).tolist(),
        np.where(a > b, 1, b).tolist(),
        (np.maximum(a, b) - np.minimum(a, 0)).tolist(),
        a[::-1].tolist(),
        [b.max()] * 4,
    ]
