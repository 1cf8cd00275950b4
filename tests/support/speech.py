"""Synthetic speech from flite, which tells when each of its phones ends."""

import shutil
import subprocess
import tempfile
import wave
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from tests.support.data import need

RATE = 16_000
VOICES = ("slt", "rms", "awb", "kal16")
# None of these was used to choose the recogniser's settings.
LINES = (
    "My brother packed a basket of apples and plums for the trip.",
    "Please be patient, the number eleven bus is coming past the museum.",
    "A baby bear may climb a maple, but it seldom sleeps up there.",
    "We hope to open the small shop by the harbour in September.",
)


class Speech(NamedTuple):
    samples: np.ndarray  # from -1 to 1
    phones: list  # each a name, a start and an end

    def middles(self, *names):
        return [(start + end) / 2 for name, start, end in self.phones if name in names]


@cache
def spoken(line=LINES[0], voice="rms"):
    need(shutil.which("flite"), "flite")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "line.wav"
        command = ["flite", "-voice", voice, "-psdur", "-t", line, "-o", path]
        told = subprocess.run(command, capture_output=True, text=True, check=True).stdout.split()
        with wave.open(str(path)) as file:
            assert file.getframerate() == RATE
            samples = np.frombuffer(file.readframes(file.getnframes()), "<i2") / 32768
    names, ends = zip(*(word.split(":") for word in told), strict=True)
    ends = [*map(float, ends)]
    return Speech(samples, [*zip(names, [0.0, *ends], ends, strict=False)])


def write_wav(path, *sides, rate=RATE):
    with wave.open(str(path), "wb") as file:
        file.setparams((len(sides), 2, rate, 0, "NONE", ""))
        file.writeframes((np.column_stack(sides).clip(-1, 1) * 32767).astype("<i2").tobytes())
    return path


def closures_met(speech, closed_times):
    """For each p, b and m, whether the lips close within two frames at 30 fps of its middle."""
    return [
        any(abs(time - middle) <= 2 / 30 for time in closed_times)
        for middle in speech.middles("p", "b", "m")
    ]
