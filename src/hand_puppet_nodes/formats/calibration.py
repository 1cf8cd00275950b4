"""The finger calibration file: versioned JSON."""

import math
from itertools import pairwise
from pathlib import Path
from typing import Literal

import msgspec

from hand_puppet_nodes.errors import PuppetError, concerning
from hand_puppet_nodes.files import (
    MEGABYTE,
    make_folder,
    read_text,
    user_folder,
    user_path,
    write_atomically,
)
from hand_puppet_nodes.performance.hands.flexion import DEFAULT_RANGES, Calibration, FourPoints
from hand_puppet_nodes.performance.hands.frame import FINGERS, Side

VERSION = 1

_Finger = Literal["thumb", "index", "middle", "ring", "little"]
_Hands = dict[Literal["left", "right"], dict[Literal["angle", "height"], dict[_Finger, FourPoints]]]


class _Versioned(msgspec.Struct):
    version: int


class _File(_Versioned):
    hands: _Hands


def calibration_path(chosen: str) -> Path:
    default = user_folder("config") / "calibration.json"
    return user_path(chosen, "calibration_file") if chosen else default


def read_calibration(path: Path) -> Calibration:
    """Reads the fingers' calibration, which is empty if the file does not exist yet."""
    if not path.exists():
        return {}
    cure = "delete it and calibrate again"
    with concerning(path):
        try:
            text = read_text(path, MEGABYTE)
            version = msgspec.json.decode(text, type=_Versioned, strict=False).version
            if version != VERSION:
                raise PuppetError(f"is a version {version} calibration; upgrade Hand Puppet")
            hands = msgspec.json.decode(text, type=_File, strict=False).hands
        except (ValueError, RecursionError) as error:
            raise PuppetError(f"is not a calibration ({error}); {cure}") from error
        calibration = {}
        for side, measures in hands.items():
            ranges = {name: list(usual) for name, usual in DEFAULT_RANGES.items()}
            for name, fingers in measures.items():
                for finger, points in fingers.items():
                    if not all(-math.inf < a < b < math.inf for a, b in pairwise(points)):
                        raise PuppetError(f"the {side} {finger}'s four points must rise; {cure}")
                    ranges[name][FINGERS.index(finger)] = points
            calibration[Side[side.upper()]] = {name: tuple(five) for name, five in ranges.items()}
    return calibration


def write_calibration(path: Path, calibration: Calibration) -> None:
    hands = {
        side.name.lower(): {
            name: dict(zip(FINGERS, ranges, strict=True)) for name, ranges in measures.items()
        }
        for side, measures in calibration.items()
    }
    make_folder(path.parent)
    text = msgspec.json.format(msgspec.json.encode({"version": VERSION, "hands": hands}))
    write_atomically(path, text + b"\n")
