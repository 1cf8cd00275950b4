"""Leap recordings: plain, wrapped or packed JSON, as is, gzipped or in lz-string."""

import gzip
import io
import math
import re
import statistics
import zlib
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any

import msgspec

from hand_puppet_nodes.errors import PuppetError, concerning
from hand_puppet_nodes.files import MEGABYTE, read_bytes
from hand_puppet_nodes.formats import lz_string
from hand_puppet_nodes.formats.leap_frames import Hands, LeapFrame, Timestamp, to_hand_frame
from hand_puppet_nodes.geometry.clock import LONGEST, SECOND
from hand_puppet_nodes.hands.frame import HandFrame

LARGEST_FILE = 1024 * MEGABYTE  # unpacked
_DENSEST, _SMALL = 100, 32 * MEGABYTE  # no real recording packs so well, unless it is this small
IDLE_STEP = SECOND // 60

_LONGEST_GAP, _RESTART = SECOND // 5, SECOND // 2
_LZ_STRING = re.compile(r"\s*N[A-Za-z0-9+/=\s]{16}")  # how `{` and `[` both begin
_ONE_PER_LINE = re.compile(r"\s*\{[^\n]{1,60000}\}[^\S\n]*+\n\s*+\{")


class _Logged(LeapFrame, gc=False):
    """A log of the WebSocket also has its greeting and its device events."""

    timestamp: Timestamp = math.nan
    hands: Hands = []  # noqa: RUF012 (msgspec copies it)
    version: int | None = None
    event: Any = None

    def __post_init__(self) -> None:
        if math.isnan(self.timestamp) and self.version is None and self.event is None:
            raise ValueError("a frame has no `timestamp`")


class _Wrapped(msgspec.Struct):
    frames: list[LeapFrame | list[Any]] | int = 0
    data: list[LeapFrame] = []


def read_recording(path: Path, mount: str = "desktop") -> list[HandFrame]:
    """Frames with rising stamps from 0. Where the recorder paused, they have no hands."""
    with concerning(path):
        frames = _leap_frames(_text(read_bytes(path, LARGEST_FILE)))
        if not frames:
            raise PuppetError("holds no frames; expected a Leap recording")
        timed = _timed(frames)
        if len(timed) == 1 < len(frames):
            raise PuppetError("its timestamps never advance; they must be in microseconds")
        if timed[-1][0] > LONGEST:
            raise PuppetError(f"lasts longer than the limit of {LONGEST // SECOND // 60} minutes")
    recording: list[HandFrame] = []
    for stamp, frame in timed:
        if recording and stamp - (last := recording[-1]).stamp > _LONGEST_GAP:
            idle = range(last.stamp + IDLE_STEP, stamp - IDLE_STEP // 2, IDLE_STEP)
            recording += [HandFrame(time, last.frame_id) for time in idle]
        recording.append(to_hand_frame(frame, stamp, mount))
    return recording


def _timed(frames: Sequence[LeapFrame]) -> list[tuple[int, LeapFrame]]:
    """Repeated, late and wildly stamped frames are dropped, and a restarted clock is joined on."""
    times = [round(1000 * frame.timestamp) for frame in frames]
    usual = int(statistics.median([b - a for a, b in pairwise(times) if b > a] or [IDLE_STEP]))
    timed, latest = [(0, frames[0])], times[0]
    for time, following, frame in zip(times[1:], [*times[2:], None], frames[1:], strict=False):
        step = time - latest
        stray = (
            abs(step) > _RESTART and following is not None and abs(following - latest) < _RESTART
        )
        if not stray and not -_RESTART <= step <= 0:
            timed.append((timed[-1][0] + (step if step > 0 else usual), frame))
            latest = time
    return timed


def _text(content: bytes) -> str:
    limit = min(max(_DENSEST * len(content), _SMALL), LARGEST_FILE)
    if content.startswith(b"\x1f\x8b"):
        try:
            content = gzip.GzipFile(fileobj=io.BytesIO(content)).read(limit + 1)
        except (OSError, EOFError, zlib.error) as error:
            raise PuppetError("is a cut-off or damaged gzip file; copy it again") from error
        if len(content) > limit:
            raise PuppetError(f"unpacks to more than the limit of {limit // MEGABYTE} MB")
    try:
        text = content.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise PuppetError("is not UTF-8 text; expected a Leap recording in JSON") from error
    return lz_string.decompress(text, limit) if _LZ_STRING.match(text) else text


def _leap_frames(text: str) -> Sequence[LeapFrame]:
    document: list[_Logged] | _Wrapped
    try:
        if _ONE_PER_LINE.match(text):
            document = msgspec.json.Decoder(_Logged, strict=False).decode_lines(text)
        else:
            document = msgspec.json.decode(text, type=list[_Logged] | _Wrapped, strict=False)
        if not isinstance(document, _Wrapped):
            return [entry for entry in document if not math.isnan(entry.timestamp)]
        if document.data or isinstance(document.frames, int):
            return document.data
        rows: list[Any] = document.frames
        if rows and isinstance(rows[0], list):
            rows = [_unpacked(rows[0], row) for row in rows[1:]]
        return msgspec.convert(rows, list[LeapFrame], strict=False)
    except msgspec.ValidationError as error:
        raise PuppetError(f"is not a Leap recording: {error}") from error
    except (msgspec.DecodeError, RecursionError, UnicodeError) as error:
        raise PuppetError(f"is not a whole Leap recording in JSON: {error}") from error
    except (LookupError, TypeError, ValueError, AttributeError) as error:
        raise PuppetError("has packed frames that do not fit its key template") from error


def _unpacked(template: list[Any], values: list[Any]) -> dict[str, Any]:
    """A string names a value, {name: [[keys]]} a list of records and {name: [keys]} one."""
    record = {}
    for key, value in zip(template, values, strict=False):
        if isinstance(key, str):
            record[key] = value
            continue
        ((name, keys),) = key.items()
        if keys and isinstance(keys[0], list):
            record[name] = [_unpacked(keys[0], item) for item in value or []]
    return record
