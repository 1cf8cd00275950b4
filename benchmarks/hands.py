"""The identifier's default methods beside the paper's, on the real recordings."""

import tempfile
from pathlib import Path

import numpy as np

from benchmarks.figure import Figure
from hand_puppet_nodes.performance.hands.frame import HandFrame
from hand_puppet_nodes.pipeline.fingertips import fingertips
from hand_puppet_nodes.pipeline.tuning import Tuning
from tests.support.data import LABELLED, recording, service_frames
from tests.support.hands import hand
from tests.support.labels import fraction_right


def measure():
    with tempfile.TemporaryDirectory() as folder:
        for method, target in (("assignment", 97), ("greedy", None)):
            fractions = [100 * fraction_right(name, Path(folder), method) for name in LABELLED]
            yield Figure(
                f"{method}: fingers labelled right, worst take", min(fractions), "%", target
            )
            yield Figure(
                f"{method}: fingers labelled right, mean of takes", np.mean(fractions), "%"
            )
    for measure_ in ("angle", "height"):
        yield Figure(f"{measure_}: bent or not as the device says", agreement(measure_), "%")
    for low_pass in ("one_euro", "moving_average"):
        noise = np.random.default_rng(0).normal(0, 0.001, 1200)
        ramp = np.arange(120) * 0.3 / 120
        yield Figure(
            f"{low_pass}: left of 1 mm of noise", 1e3 * smoothed(noise, low_pass).std(), "mm"
        )
        lag = (ramp - smoothed(ramp, low_pass))[-1] / 0.3
        yield Figure(f"{low_pass}: lag at 0.3 m/s", 1e3 * lag, "ms")


def identifier(**settings):
    return Tuning(Tuning().identifier.updated(settings)).new_identifier()


def agreement(measure_):
    """Over index and middle fingers, against the device's own `extended`, take by take."""
    fractions = []
    for name in LABELLED:
        frames = service_frames(name)
        extended = {
            (round(frame["timestamp"] - frames[0]["timestamp"]), finger["id"]): finger["extended"]
            for frame in frames
            for finger in frame["pointables"]
            if "extended" in finger and finger["type"] in (1, 2)
        }
        rows = fingertips(recording(name), identifier(flexion_measure=measure_))
        read = {(round(row.time * 1e6), row.finger_id): row.flexion > -0.5 for row in rows}
        fractions += [np.mean([read[key] == extended[key] for key in extended])] if extended else []
    return 100 * np.mean(fractions)


def smoothed(path, low_pass):
    step = identifier(filter=low_pass)
    frames = [
        HandFrame(n * 10**9 // 120, "", (hand("left", (x, 0, 0)),)) for n, x in enumerate(path)
    ]
    return np.array([step.step(frame).hands[0].joints[0, 0] for frame in frames])
