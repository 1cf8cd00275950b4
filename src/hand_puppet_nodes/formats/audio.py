"""Recognising audio files, and decoding them for lip sync. Playback is left to the browser."""

import io
import re
from itertools import chain
from pathlib import Path

import numpy as np

from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.files import MEGABYTE, read_bytes
from hand_puppet_nodes.geometry.compiled import Floats

LARGEST_AUDIO = 128 * MEGABYTE

# WAV, Ogg, FLAC, M4A, a tag, and the first frame of an MP3, which may follow some padding.
_BEGINNINGS = re.compile(rb"RIFF....WAVE|OggS|fLaC|....ftyp|ID3|\0*\xff[\xe2-\xfd]", re.DOTALL)


def read_audio(path: Path) -> bytes:
    """A file's bytes, if they begin as those of a known audio format do."""
    content = read_bytes(path, LARGEST_AUDIO)
    if not _BEGINNINGS.match(content[:4096]):
        raise PuppetError("is not a WAV, MP3, Ogg, FLAC or M4A file; convert it to one of those")
    return content


def decode_audio(content: bytes, rate: int, start: float, end: float, longest: float) -> Floats:
    """Mono samples at `rate` from `start` to `end` seconds. Over `longest` seconds is refused."""
    import av  # slow to import, and seldom needed

    parts, count, resampler = [], 0, av.AudioResampler("fltp", "stereo", rate)
    first, last = round(start * rate), min(end * rate, (start + longest + 1) * rate)
    try:
        with av.open(io.BytesIO(content), "r", metadata_errors="ignore") as file:
            if not file.streams.audio:
                raise PuppetError("has no sound in it")
            for frame in chain(file.decode(audio=0), [None]):
                for part in resampler.resample(frame):
                    if count + part.samples > first:
                        parts.append(part.to_ndarray()[:, max(first - count, 0) :])
                    count += part.samples
                if count >= last:
                    break
    except (av.FFmpegError, ValueError) as error:
        place = f" at {count / rate:.1f} s" if count else ""
        raise PuppetError(f"is damaged{place}; export it again") from error
    if not parts:
        raise PuppetError(f"ends at {count / rate:.1f} s" if count else "has no sound in it")
    sides = np.nan_to_num(np.hstack(parts)[:, : round(last) - first], posinf=0, neginf=0)
    if sides.shape[1] > (longest + 0.5) * rate:
        raise PuppetError(f"is over the limit of {longest / 60:g} minutes; do a part at a time")
    mixed, louder = sides.mean(axis=0), sides[sides.std(axis=1).argmax()]
    # Sides that were wired the opposite way round cancel each other.
    return np.asarray(mixed if mixed.std() > 0.4 * louder.std() else louder)
