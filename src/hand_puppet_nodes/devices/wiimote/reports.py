"""Decoding a Wiimote's HID reports. The remote's own axes are x left, y back and z up."""

import math
import struct
import zlib
from dataclasses import dataclass
from typing import Self

from hand_puppet_nodes.geometry.vectors import Vec
from hand_puppet_nodes.performance.hands.wiimote import GRAVITY, Button

_BITS = {
    **{Button.LEFT: 0x100, Button.RIGHT: 0x200, Button.DOWN: 0x400, Button.UP: 0x800},
    **{Button.PLUS: 0x1000, Button.MINUS: 0x10, Button.HOME: 0x80},
    **{Button.TWO: 0x1, Button.ONE: 0x2, Button.B: 0x4, Button.A: 0x8},
}


def buttons(report: bytes) -> frozenset[Button]:
    word = int.from_bytes(report[1:3])
    return frozenset(button for button, bit in _BITS.items() if word & bit)


@dataclass(frozen=True)
class Accelerometer:
    """An accelerometer's calibration: its counts at 0 g and at 1 g. The defaults are typical."""

    zero: tuple[int, ...] = (512, 512, 512)
    one: tuple[int, ...] = (616, 616, 616)

    @classmethod
    def stored(cls, block: bytes) -> Self | None:
        """The calibration in a block of the remote's memory, or None if that is damaged."""
        if len(block) != 10 or (sum(block[:9]) + 0x55) & 0xFF != block[9]:
            return None
        zero, one = (
            tuple(block[at + axis] << 2 | block[at + 3] >> (4 - 2 * axis) & 3 for axis in range(3))
            for at in (0, 4)
        )
        return cls(zero, one) if all(a < b for a, b in zip(zero, one, strict=True)) else None

    def read(self, report: bytes) -> Vec:
        """The acceleration in a report, in our axes and in metres a second squared."""
        low_bits = (report[1] >> 5 & 3, report[2] >> 4 & 2, report[2] >> 5 & 2)
        left, back, up = (
            GRAVITY * ((high << 2 | low) - zero) / (one - zero)
            for high, low, zero, one in zip(report[3:6], low_bits, self.zero, self.one, strict=True)
        )
        return (-back, left, up)


@dataclass(frozen=True)
class _Range:
    """One range's calibration for yaw, roll and pitch, in quarters of a count."""

    zero: tuple[int, ...]
    span: tuple[int, ...]  # at `degrees` a second; its sign differs between units
    degrees: int


_TYPICAL = (0x8000,) * 3, (-0x4400, 0x4400, -0x4400)


@dataclass(frozen=True)
class Gyroscope:
    """A MotionPlus's calibration for its fast and its slow range. The defaults are typical."""

    fast: _Range = _Range(*_TYPICAL, 1200)
    slow: _Range = _Range(*_TYPICAL, 270)

    @classmethod
    def stored(cls, block: bytes) -> Self | None:
        """The calibration in a block of the MotionPlus's memory, or None if that is damaged."""
        checksum = zlib.crc32(block[:14] + block[16:30]).to_bytes(4)
        if len(block) != 32 or checksum != block[14:16] + block[30:]:
            return None
        fast, slow = (
            _Range(half[:3], tuple(half[3 + axis] - half[axis] for axis in range(3)), 6 * half[6])
            for half in struct.iter_unpack(">6HB3x", block)
        )
        return cls(fast, slow) if all((*fast.span, *slow.span, slow.degrees)) else None

    def read(self, data: bytes, sensitivity: float) -> Vec | None:
        """The angular velocity in our axes, in radians a second.

        It is None for another extension's data. `sensitivity` is the setting of that name.
        """
        if data[5] & 3 != 2:
            return None
        speeds = []
        for axis, is_slow in enumerate((data[3] & 2, data[4] & 2, data[3] & 1)):
            count, used = data[axis] | data[3 + axis] >> 2 << 8, self.slow if is_slow else self.fast
            speed = (4 * count - used.zero[axis]) / used.span[axis] * used.degrees
            if sensitivity:
                speed *= abs(self.slow.span[axis]) / (4 * self.slow.degrees) / sensitivity
            speeds.append(math.radians(speed))
        yaw, roll, pitch = speeds
        return (-roll, -pitch, -yaw)
