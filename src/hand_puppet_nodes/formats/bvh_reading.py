"""BVH as any program saves it, in the file's own units and axes."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from typing import Annotated

import numpy as np
from msgspec import DecodeError, Meta
from msgspec.json import Decoder

from hand_puppet_nodes.errors import PuppetError, concerning
from hand_puppet_nodes.files import read_text
from hand_puppet_nodes.formats.bounds import split_lines
from hand_puppet_nodes.formats.gltf import LARGEST_FILE
from hand_puppet_nodes.formats.gltf_scene import DEEPEST, FROM_GLTF
from hand_puppet_nodes.formats.names import unique_names
from hand_puppet_nodes.geometry.clock import LONGEST_CLIP
from hand_puppet_nodes.geometry.compiled import Floats
from hand_puppet_nodes.geometry.rotations import Rotation, unroll
from hand_puppet_nodes.motion.motion import (
    END_SITE,
    JOINT,
    ROTATION,
    SCALE,
    TRANSLATION,
    UNMOVED,
    Motion,
    require_room,
)
from hand_puppet_nodes.rig.skeleton import MOST_JOINTS

Line = tuple[int, str]  # its number and its text

_STATEMENT = re.compile(r"(root|joint|end\s*site|offset|channels)(?:\s+(.*))?", re.IGNORECASE)
_HEADING = re.compile(r"(frames|frame\s*time)\s*:?\s*(.*)", re.IGNORECASE)
_BRACE = re.compile("([{}])")
_CHANNEL = re.compile(r"[xyz](position|rotation|scale)")
_FUSED = re.compile(r"(?<=[\d.])(?=-[\d.])")
_LARGEST_NUMBER = 1e8
_AT_ONCE = 2048  # rotations, which stay in the processor's cache


@dataclass
class _Joint:
    name: str
    parent: int
    kind: int
    offset: Floats | None = None
    channels: list[str] = field(default_factory=list)


def read_bvh(path: Path, notes: list[str]) -> Motion:
    """Reads a BVH file. Anything that was amiss, but could be read, is added to `notes`."""
    numbered = enumerate(map(str.strip, split_lines(read_text(path, LARGEST_FILE))), 1)
    lines = ((number, text) for number, text in numbered if text and not text.startswith("#"))
    if not any(text.upper() == "HIERARCHY" for _, text in lines):
        raise PuppetError("is not a BVH file: it has no HIERARCHY line")
    joints, rows = _hierarchy(lines), list(lines)
    headings = {
        heading[1][-1].lower(): (number, heading[2])
        for number, text in rows[:2]
        if (heading := _HEADING.fullmatch(text))
    }
    rows = rows[len(headings) :]
    require_room(len(rows), len(joints))
    values = _table(rows, sum(len(joint.channels) for joint in joints), notes)
    if (stated := headings.get("s", (0, ""))[1]).lstrip("0") != str(len(values)).lstrip("0"):
        notes.append(f"It states {stated or 'no'} frames but holds {len(values)}, which are used")
    rest = np.array([[*_offset(joint), *UNMOVED[3:]] for joint in joints])
    return Motion(
        _unique_names(joints),
        np.array([joint.parent for joint in joints]),
        np.array([joint.kind for joint in joints]),
        FROM_GLTF,
        rest,
        _times(headings.get("e"), len(values)),
        _poses(joints, rest, values) if len(values) else rest[None].astype(np.float32),
    )


def _hierarchy(lines: Iterator[Line]) -> list[_Joint]:
    joints: list[_Joint] = []
    nesting: list[int] = []
    for number, text in lines:
        try:
            if text.upper().rstrip(":") == "MOTION":
                if nesting or not joints:
                    raise PuppetError("MOTION comes before the skeleton is whole; check its braces")
                return joints
            for part in filter(None, map(str.strip, _BRACE.split(text))):
                _obey(part, joints, nesting)
        except PuppetError as error:
            raise PuppetError(f"line {number}: {error}") from error
    raise PuppetError("ends before its MOTION line; copy or export it again")


def _obey(text: str, joints: list[_Joint], nesting: list[int]) -> None:
    statement = _STATEMENT.fullmatch(text)
    word, rest = (statement[1].lower(), statement[2] or "") if statement else (text, "")
    if word == "root" or (statement and nesting and word.startswith(("joint", "end"))):
        if len(joints) >= MOST_JOINTS or len(nesting) >= DEEPEST:
            raise PuppetError(f"over the limit of {MOST_JOINTS:,} joints, nested {DEEPEST} deep")
        parent = nesting[-1] if nesting else -1
        if word.startswith("end"):
            joints.append(_Joint(f"{joints[parent].name}_End", parent, END_SITE))
        else:
            joints.append(_Joint(rest or f"joint_{len(joints)}", parent, JOINT))
    elif word == "{" and joints and joints[-1].offset is None and len(joints) - 1 not in nesting:
        nesting.append(len(joints) - 1)
    elif word == "}" and nesting:
        nesting.pop()
    elif word == "offset" and nesting and nesting[-1] == len(joints) - 1:
        joints[-1].offset = _numbers(rest, 3)
    elif word == "channels" and nesting and nesting[-1] == len(joints) - 1:
        stated, *channels = re.split(r"[\s,;]+", rest.lower().rstrip(",;"))
        if stated != str(len(set(channels))) or not all(map(_CHANNEL.fullmatch, channels)):
            raise PuppetError("CHANNELS must have a count, then that many names such as Xrotation")
        joints[-1].channels = list(dict.fromkeys(channels))
    else:
        raise PuppetError(f"'{text[:40]}' does not belong here; check the braces and the spelling")


def _offset(joint: _Joint) -> Floats:
    if joint.offset is None:
        raise PuppetError(f"'{joint.name}' has no OFFSET")
    return joint.offset


def _unique_names(joints: list[_Joint]) -> tuple[str, ...]:
    """The joints' names, made unique.

    In a clash, a joint keeps its name before an end site does.
    """
    order = sorted(range(len(joints)), key=lambda index: joints[index].kind)
    names = unique_names((index, joints[index].name) for index in order)
    return tuple(names[index] for index in range(len(joints)))


def _numbers(text: str, wanted: int) -> Floats:
    """Parses a line of numbers.

    Commas are decimal points if the spaces alone give the right count.
    """
    spaced = _FUSED.sub(" ", text).replace(";", " ")
    words = spaced.split()
    if len(words) == wanted and not any(word.endswith(",") for word in words):
        words = [word.replace(",", ".") for word in words]
    else:
        words = spaced.replace(",", " ").split()
    if len(words) != wanted:
        raise PuppetError(f"has {len(words)} numbers where {wanted} belong; correct or delete it")
    try:
        numbers = np.array(words, float)
    except ValueError as error:
        word = str(error).partition(": ")[2]
        raise PuppetError(f"{word} is not a number; correct it") from error
    if not (abs(numbers) < _LARGEST_NUMBER).all():
        raise PuppetError(f"holds {words[np.argmin(abs(numbers) < _LARGEST_NUMBER)]}; correct it")
    return numbers


def _table(rows: list[Line], width: int, notes: list[str]) -> Floats:
    if len(rows) > 1 and 0 < len(rows[-1][1].split()) < min(len(rows[-2][1].split()), width):
        try:
            _numbers(rows[-1][1], width)
        except PuppetError:
            notes.append(f"Line {rows.pop()[0]} is cut off, and is left out")
    values = np.full((len(rows), width), np.nan)
    # Most rows are JSON but for their commas, and msgspec reads that twice as fast as numpy.
    # It drops the sign of -0, which counts in a character's id, so it is not given the first pose.
    parse = Decoder(Annotated[list[float], Meta(min_length=width, max_length=width)]).decode
    for row, (_, text) in zip(values[1:], rows[1:], strict=True):
        with suppress(DecodeError):
            row[:] = parse(f"[{','.join(text.split())}]")
    unread = np.flatnonzero(~(abs(values) < _LARGEST_NUMBER).all(axis=1)).tolist()
    for frame in unread:
        with concerning(f"line {rows[frame][0]}"):
            values[frame] = _numbers(rows[frame][1], width)
    if fused := [rows[frame][0] for frame in unread if _FUSED.search(rows[frame][1])]:
        notes.append(f"Numbers that run together, first on line {fused[0]}, were split")
    return values


def _times(frame_time: Line | None, frames: int) -> Floats:
    if frames < 2:
        return np.zeros(1)
    if frame_time is None:
        raise PuppetError("has no Frame Time; add one after Frames, such as `Frame Time: 0.033333`")
    with concerning(f"line {frame_time[0]}"):
        (step,) = _numbers(frame_time[1], 1)
        if not 1e-4 <= step <= LONGEST_CLIP / (frames - 1):
            raise PuppetError(
                f"Frame Time must be seconds: at least 0.0001, and {LONGEST_CLIP:,} in all at most"
            )
    return np.arange(frames) * float(step)


def _poses(joints: list[_Joint], rest: Floats, values: Floats) -> Floats:
    poses, numbers = np.tile(rest.astype(np.float32), (len(values), 1, 1)), count()
    by_order: dict[str, dict[int, list[int]]] = {}  # the columns of each joint's angles
    for index, joint in enumerate(joints):
        columns = {channel: next(numbers) for channel in joint.channels}
        for kind, part in (("position", TRANSLATION), ("scale", SCALE)):
            given = {"xyz".index(c[0]): values[:, n] for c, n in columns.items() if c[1:] == kind}
            # These replace the offset; but some programs fill a child's with zeros, to mean none.
            if (joint.parent < 0 and part is TRANSLATION) or any(map(np.any, given.values())):
                for axis, track in given.items():
                    poses[:, index, part.start + axis] = track
        if angles := {c[0].upper(): n for c, n in columns.items() if c[1:] == "rotation"}:
            by_order.setdefault("".join(angles), {})[index] = [*angles.values()]
    for order, own in by_order.items():
        nodes, table = [*own], np.array([*own.values()])
        for first in range(0, len(values), step := _AT_ONCE // len(nodes) + 1):
            rotations = Rotation.from_euler(order, values[first : first + step, table], True)
            poses[first : first + step, nodes, ROTATION] = rotations.as_quat()
    unroll(poses[..., ROTATION])
    return poses
