"""Lip sync: from speech to visemes, with pocketsphinx's phone recogniser."""

from collections.abc import Callable, Iterator
from itertools import groupby
from typing import NamedTuple

import numpy as np

from hand_puppet_nodes.face.channels import VOWELS
from hand_puppet_nodes.geometry.compiled import Floats

RATE = 16_000  # samples a second, as its model was trained
LONGEST_SPEECH = 600  # seconds
CLOSED, REST = "pp", ""

_HOP = RATE // 100  # the recogniser's frame
_VISEMES = {  # of ARPAbet's phones; a diphthong has two
    **dict.fromkeys(("P", "B", "M"), (CLOSED,)),
    **dict.fromkeys(("F", "V"), ("ff",)),
    **dict.fromkeys(("TH", "DH"), ("th",)),
    **dict.fromkeys(("T", "D"), ("dd",)),
    **dict.fromkeys(("K", "G", "NG", "HH"), ("kk",)),
    **dict.fromkeys(("CH", "JH", "SH", "ZH"), ("ch",)),
    **dict.fromkeys(("S", "Z"), ("ss",)),
    **dict.fromkeys(("N", "L"), ("nn",)),
    **dict.fromkeys(("R", "ER"), ("rr",)),
    **dict.fromkeys(("AA", "AE", "AH"), ("aa",)),
    **dict.fromkeys(("IH", "IY", "Y"), ("ih",)),
    **dict.fromkeys(("UH", "UW", "W"), ("ou",)),
    **{"EH": ("ee",), "AO": ("oh",), "EY": ("ee", "ih"), "AY": ("aa", "ih")},
    **{"AW": ("aa", "ou"), "OW": ("oh", "ou"), "OY": ("oh", "ih")},
}
_SILENCE, _RANGE = -65.0, 38.0  # decibels: of full scale, and below the loud parts
_PAUSE, _LONGEST_RUN, _MARGIN = 25, 1500, 15  # frames
_HOLD, _APPROACH = 0.16, 0.05  # seconds


class Viseme(NamedTuple):
    """A mouth shape, held from `start` to `end` seconds."""

    start: float
    end: float
    channel: str
    weight: float = 1.0


def visemes_in(samples: Floats, progress: Callable[[float], None] = lambda _: None) -> list[Viseme]:
    """The visemes in mono samples at `RATE`. The mouth rests in the gaps between them."""
    from pocketsphinx import Decoder, get_model_path

    frames = samples[: len(samples) // _HOP * _HOP].reshape(-1, _HOP)
    levels = 20 * np.log10(frames.std(axis=1) + 1e-9)
    if not (levels > _SILENCE).any():
        return []
    loud = float(np.percentile(levels[levels > _SILENCE], 95))
    # Steady noise is silence too, unless the speech has no pauses by which to measure it.
    floor = max(_SILENCE, loud - _RANGE, min(float(np.percentile(levels, 5)) + 4, loud - 8))
    phones = get_model_path("en-us/en-us-phone.lm.bin")
    decoder = Decoder(
        allphone=phones, lm=None, dict=None, lw=2.0, beam=1e-20, pbeam=1e-20, loglevel="FATAL"
    )
    noise, visemes = np.random.default_rng(0), []  # it cannot take the logarithm of true silence
    for first, last in _runs(levels, floor):
        run = frames[first:last].ravel() * 10 ** ((-18 - loud) / 20) * 32767
        run += noise.normal(0, 1, len(run))
        decoder.start_utt()
        decoder.process_raw(run.clip(-32767, 32767).astype("=i2").tobytes(), full_utt=True)
        decoder.end_utt()
        for phone in decoder.seg() or ():
            start, end = first + phone.start_frame, min(first + phone.end_frame + 1, last)
            visemes += _shapes(phone.word, start, levels[start:end], floor, loud)
        progress(last / len(levels))
    return visemes


def mouth_keys(visemes: list[Viseme], fps: float) -> dict[int, dict[str, float]]:
    """Keys by frame, each with only the channels that change next to it.

    Where two visemes fall on one frame, closed lips win, since an audience notices those most.
    """
    wanted: list[tuple[float, str, float]] = []
    for number, (start, end, channel, weight) in enumerate(visemes):
        before = visemes[number - 1].end if number else -np.inf
        after = visemes[number + 1].start if number + 1 < len(visemes) else np.inf
        if start - before > _HOLD:
            wanted.append((start - _APPROACH, REST, 0.0))
        times = (start + _APPROACH, end - _APPROACH) if end - start > _HOLD else [(start + end) / 2]
        wanted += [(time, channel, weight) for time in times]
        if after - end > 2 / fps:
            wanted.append((min(end + _APPROACH, (end + after) / 2), REST, 0.0))
    shapes = {0: (REST, 0.0)}
    for time, channel, weight in sorted(wanted, key=_precedence):
        shapes[max(round(time * fps), 0)] = channel, weight
    frames, keys = sorted(shapes), {}
    for place, frame in enumerate(frames):
        near = frames if place == 0 else frames[place - 1 : place + 2]
        own, weight = shapes[frame]
        keys[frame] = {shapes[one][0]: 0.0 for one in near} | {own: round(weight, 2)}
        keys[frame].pop(REST, None)
    return keys


def _precedence(shape: tuple[float, str, float]) -> int:
    return 3 if shape[1] == CLOSED else 2 if shape[1] == REST else int(shape[1] in VOWELS)


def _runs(levels: Floats, floor: float) -> Iterator[tuple[int, int]]:
    """The frames of each stretch between pauses. A very long one is cut where it is quietest."""
    heard = np.flatnonzero(levels > floor)
    for part in np.split(heard, np.flatnonzero(np.diff(heard) > _PAUSE + 2 * _MARGIN) + 1):
        if len(part) < 3:  # a click
            continue
        first, last = max(int(part[0]) - _MARGIN, 0), min(int(part[-1]) + _MARGIN, len(levels))
        while last - first > _LONGEST_RUN + _MARGIN:
            middle = first + _LONGEST_RUN // 2
            cut = middle + int(levels[middle : first + _LONGEST_RUN].argmin())
            yield first, cut
            first = cut
        yield first, last


def _shapes(phone: str, first: int, levels: Floats, floor: float, loud: float) -> list[Viseme]:
    """The visemes of one phone, cut to its audible frames. Closed lips are silent, and kept."""
    channels = _VISEMES.get(phone, ())
    if not (channels and len(levels)):
        return []
    if channels == (CLOSED,):
        return [Viseme(first / 100, (first + len(levels)) / 100, CLOSED)]
    runs = [[*run] for on, run in groupby(enumerate(levels > floor), lambda one: one[1]) if on]
    if not runs:
        return []
    longest = max(runs, key=len)
    start, end = (first + longest[0][0]) / 100, (first + longest[-1][0] + 1) / 100
    channels = channels if end - start > 0.1 else channels[:1]
    weight = float(np.interp(levels.max(), (loud - 20, loud), (0.4, 1.0)))
    edges = np.linspace(start, end, len(channels) + 1).tolist()
    return [
        Viseme(edges[n], edges[n + 1], channel, weight if channel in VOWELS else 0.9)
        for n, channel in enumerate(channels)
    ]
