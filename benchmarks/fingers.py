"""Fingers from markers: their speed against real time, and each set's error against the truth."""

import time
from dataclasses import replace

import numpy as np

from benchmarks.figure import Figure, Peer, Share, SpeedUp
from hand_puppet_nodes.performance.fingers.reconstruction import Reconstruction
from hand_puppet_nodes.performance.fingers.sets import DEFAULT, SETS
from hand_puppet_nodes.performance.fingers.settings import Reconstructing
from tests.support.markers import LEAP_TAKES, errors, real_take, wearing

ROUNDS, SOLVERS = 5, ("fitted", "paper")


def measure():
    take, hand = source = real_take("guitar")
    calibrating, solving = np.median([timed(source) for _ in range(ROUNDS)], axis=0)
    real_time = Peer("real time", len(take.points) / take.rate)
    yield SpeedUp("solving at 120 Hz", solving, "s", peer=real_time)
    whole = calibrating + solving
    yield SpeedUp("with filtering and calibrating", whole, "s", at_least=50, peer=real_time)

    first, second = ((replace(take, points=half), hand) for half in np.array_split(take.points, 2))
    for label, one in (
        ("guitar", Reconstruction(source, None, Reconstructing())),
        ("guitar, held out", Reconstruction(second, first, Reconstructing())),
    ):
        ours, papers = (misses(one, solver)[[0, 1, 4], 2] for solver in SOLVERS)
        for finger, a, b in zip(("thumb", "index", "little"), ours, papers, strict=True):
            peer = Peer("the paper's", b)
            yield Share(f"{label}: unused {finger}_middle", a, "mm", at_most=0.75, peer=peer)
    for name in ("guitar", "glove"):
        tips = misses(Reconstruction(real_take(name), None, Reconstructing()), "fitted")[:, 3]
        yield Figure(f"{name}: tips, median of the fingers", np.median(tips), "mm")
        yield Figure(f"{name}: tips, worst finger", tips.max(), "mm", at_most=3)

    for markers in SETS:
        takes = [wearing(name, markers) for name in LEAP_TAKES]
        for solver in SOLVERS:
            scores = [errors(one.solved(markers, solver), truth) for one, truth in takes]
            millimetres, degrees = np.mean(scores, axis=0)
            yield Figure(
                f"{markers.upper()}, {solver}: bones {degrees:.1f}°, joints", millimetres, "mm"
            )


def timed(source):
    began = time.perf_counter()
    take = Reconstruction(source, None, Reconstructing())
    calibrated = time.perf_counter()
    assert len(take.solved(DEFAULT, "fitted").joints)
    return calibrated - began, time.perf_counter() - calibrated


def misses(take, solver):
    """Each marker's median, over the frames in which its finger's tip shows."""
    apart = 1000 * np.linalg.norm(take.solved(DEFAULT, solver).markers - take.captured, axis=3)
    return np.ma.median(np.ma.masked_invalid(apart + 0 * apart[..., 3:]), axis=0).filled(np.nan)
