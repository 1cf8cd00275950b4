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
from hand_puppet_nodes.performance.hands.frame import HandFrame

LARGEST_FILE = 1024 * MEGABYTE  # unpacked
_DENSEST, _SMALL = 100, 32 * MEGABYTE  # no real recording packs so well, unless it is this small
IDLE_STEP = SECOND // 60

_LONGEST_GAP, _RESTART = SECOND // 5, SECOND // 2
_MOST_UNREAD = 100  # more bad lines than good ones, at which a file is seen to be no log
_LZ_STRING = re.compile(r"\s*N[A-Za-z0-9+/=\s]{16}")  # how `{` and `[` both begin
_LINE = re.compile(r"\S[^\r\n]*")


class _Logged(LeapFrame, gc=False):
    """A line of a WebSocket log: a frame, or else the service's greeting or a device event."""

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


_Message = _Logged | list[_Logged]  # a playback script has each in an array
_DOCUMENTS = msgspec.json.Decoder(list[_Message] | _Wrapped, strict=False)
_MESSAGES = msgspec.json.Decoder(_Message, strict=False)


def read_recording(
    path: Path, mount: str = "desktop", damage: list[str] | None = None
) -> list[HandFrame]:
    """Reads a recording's frames, stamped from 0. A pause becomes frames with no hands.

    A note on anything that had to be left out is added to `damage`.
    """
    with concerning(path):
        frames, unread = _leap_frames(_text(read_bytes(path, LARGEST_FILE)))
        if unread and damage is not None:
            lines = "1 line is" if unread == 1 else f"{unread:,} lines are"
            damage.append(f"{path.name}: {lines} cut short or damaged")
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
    """Stamps frames from 0.

    Repeated, late and stray frames are dropped, and a clock that restarts is continued.
    """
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


def _leap_frames(text: str) -> tuple[Sequence[LeapFrame], int]:
    """The frames of one JSON document or of a log, and how many lines could not be read."""
    try:
        return _of_document(text), 0
    except PuppetError:
        messages, unread = _of_lines(text)
        if len(messages) <= unread:  # so it is no log, but one document with a fault
            raise
        return _frames_among(messages), unread


def _of_lines(text: str) -> tuple[list[_Message], int]:
    messages, unread = [], 0
    for line in _LINE.finditer(text):
        try:
            messages.append(_MESSAGES.decode(line[0].rstrip(", \t")))
        except (ValueError, RecursionError):
            if (unread := unread + 1) > len(messages) + _MOST_UNREAD:
                break
    return messages, unread


def _frames_among(messages: list[_Message]) -> list[_Logged]:
    entries = (one for each in messages for one in (each if isinstance(each, list) else [each]))
    return [entry for entry in entries if not math.isnan(entry.timestamp)]


def _of_document(text: str) -> Sequence[LeapFrame]:
    try:
        if isinstance(document := _DOCUMENTS.decode(text), list):
            return _frames_among(document)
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
    """Rebuilds a packed frame from its key template.

    In the template a string names a value, and {name: [[keys]]} names a list of records. A single
    record, {name: [keys]}, is skipped.
    """
    record = {}
    for key, value in zip(template, values, strict=False):
        if isinstance(key, str):
            record[key] = value
            continue
        ((name, keys),) = key.items()
        if keys and isinstance(keys[0], list):
            record[name] = [_unpacked(keys[0], item) for item in value or []]
    return record
