"""One small take of markers, and the real ones."""

import io
import warnings
from functools import cache

import c3d
import numpy as np
from numpy.testing import assert_allclose

from hand_puppet_nodes.formats.markers import read_markers
from tests.support.data import data_file

NAMES = ("thumb tip", "index", "R-Wan-1")
# Synthetic, in millimetres: three markers of a hand, moving steadily.
START = np.array([[1200.5, -40.25, 900], [1222, -31.5, 905.75], [1190, -20, 915.5]])
MM = START + np.arange(12)[:, None, None] * [0.5, 0.25, -1]
MM[3:8, 1] = np.nan


@cache
def real(name):
    return read_markers(data_file(f"markers/{name}"), 120 if "guitar" in name else 0)


def assert_is_the_take(take, rate=120):
    assert (take.names, take.rate) == (NAMES, rate)
    assert_allclose(take.points, MM / 1000, atol=1e-6)


def c3d_bytes(points, unit, residuals, labels=NAMES):
    writer = c3d.Writer(point_rate=120, point_units=unit)
    samples = np.zeros((*points.shape[:2], 5), np.float32)
    samples[..., :3], samples[..., 3] = np.nan_to_num(points, nan=-7.0), residuals
    writer.add_frames([(frame, np.zeros((0, 0))) for frame in samples])
    writer.set_point_labels(labels)
    with warnings.catch_warnings(action="ignore"):
        writer.write(file := io.BytesIO())
    return file.getvalue()
