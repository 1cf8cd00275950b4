"""A stand-in for the `hidapi` module, with a remote behind it that answers real HID reports.

Run as a program, it is `wiimote_driver` with a remote that is turned left and raised.
"""

import re
import struct
import sys
import time
from collections import deque

import numpy as np

from tests.support.data import data_file

# A real unit's calibration, from wiimosc's recordings.
CALIBRATION = bytes.fromhex("7c587c417d3ccb103505ca0dc8184b89 7b357acf7f18c8743801c73b2d251518")
BITS = {"left": 0x100, "right": 0x200, "down": 0x400, "up": 0x800, "plus": 0x1000}
BITS |= {"two": 1, "one": 2, "b": 4, "a": 8, "minus": 0x10, "home": 0x80}
_LENGTHS = {0x11: 2, 0x12: 3, 0x15: 2, 0x16: 22, 0x17: 7}


def real_eeprom():
    rows = re.findall(r"^0x\w{8}:(.*)", data_file("imu/wiimote_eeprom.txt").read_text(), re.M)
    return bytearray(int(word, 16) for row in rows[:8] for word in row.split())


def gyro_bytes(left, down, roll, calibration=CALIBRATION):
    """Degrees a second: turning left, nose down, and left side down; at the stored scale."""
    counts, slow = [], []
    for axis, speed in enumerate((-left, roll, -down)):
        slow.append(abs(speed) < 300)
        *words, sixths = struct.unpack_from(">6HB", calibration, 16 * slow[-1])
        zero, scale = words[axis], words[3 + axis]
        counts.append(round((zero + speed * (scale - zero) / (6 * sixths)) / 4))
    flags = (slow[0] << 1 | slow[2], slow[1] << 1, 2)
    highs = (count >> 8 << 2 | flag for count, flag in zip(counts, flags, strict=True))
    return bytes([*(count & 0xFF for count in counts), *highs])


class Remote:
    """It is both the module and the device that the module opens."""

    def __init__(self, product=0x0330):
        self.product, self.eeprom, self.calibration = product, real_eeprom(), CALIBRATION
        self.present = self.permitted = self.fitted = self.announces = self.answers = True
        self.active = self.open = self.rumbling = self.low_battery = False
        self.mode = self.leds = self.activations = 0
        self.gyro, self.pull, self.held = gyro_bytes(0, 0, 0), (531, 520, 638), set()
        self.waiting, self._due, self.period = deque(), 0.0, 0.01
        self.kernel, self.clashes = deque(), 0  # the requests that Linux's driver has yet to make

    def enumerate(self, vendor, product):
        ours = [{"path": b"/dev/hidraw7", "product_id": self.product}] * self.present
        return [{"path": b"/dev/hidraw2", "product_id": 0x2009}, *ours] if vendor == 0x057E else []

    def device(self):
        return self

    def open_path(self, path):
        if not self.permitted or path != b"/dev/hidraw7":
            raise OSError("open failed")
        self.open = True

    def close(self):
        self.open = False

    def switch_off(self):
        self.present, self.active, self.mode, self.leds = False, False, 0, 0

    def send_status(self):
        self.mode = 0  # data stops until it is asked for again
        self._reply(0x20, self.leds << 4 | self.active << 1 | self.low_battery, 0, 0, 0xC0)

    def write(self, report):
        assert self.open
        assert len(report) == _LENGTHS[report[0]]
        self.clashes += bool(self.kernel)
        return self._obey(report)

    def _obey(self, report):
        if not self.present:
            return -1
        self.rumbling, address = bool(report[1] & 1), int.from_bytes(report[2:5])
        match report[0] * self.answers:
            case 0x11:
                self.leds = report[1] >> 4
            case 0x12:
                self.mode = report[2] if report[1] & 4 else 0
            case 0x15:
                self.send_status()
            case 0x16:
                self._store(address, report[6 : 6 + report[5]])
            case 0x17:
                self._recall(report[1] & 4, address, int.from_bytes(report[5:7]))
        return len(report)

    def read(self, size, milliseconds):
        assert self.open
        assert milliseconds > 0, "it would block"
        if not self.present:
            raise OSError("read error")
        if self.kernel and not self.waiting:
            self._obey(self.kernel.popleft())
        if self.waiting:
            return list(self.waiting.popleft())[:size]
        wait = self._due - time.monotonic() if self.mode == 0x35 else 1
        time.sleep(np.clip(wait, 0, milliseconds / 1000))
        if wait > milliseconds / 1000:
            return []
        self._due = max(self._due, time.monotonic() - 0.05) + self.period
        return self._motion()

    def _motion(self):
        (x, y, z), (first, second) = self.pull, self._buttons()
        extension = self.gyro if self.active else b"\xff" * 6
        low_bits = (first | (x & 3) << 5, second | (y & 2) << 4 | (z & 2) << 5)
        return [0x35, *low_bits, x >> 2, y >> 2, z >> 2, *extension, *bytes(10)]

    def _buttons(self):
        return sum(BITS[name] for name in self.held).to_bytes(2)

    def _reply(self, kind, *data):
        self.waiting.append(bytes([kind, *self._buttons(), *data]))

    def _answers_at(self, address):
        return self.fitted and address >> 16 == (0xA4 if self.active else 0xA6)

    def _store(self, address, data):
        self._reply(0x22, 0x16, 0 if self._answers_at(address) else 7)
        if self._answers_at(address) and address == 0xA400F0:
            self.active = False
        elif self._answers_at(address) and (address, data) == (0xA600FE, b"\x04"):
            self.active, self.activations = True, self.activations + 1
            if self.announces:  # its pin drops while it starts
                self._reply(0x20, self.leds << 4, 0, 0, 0xC0)
                self.send_status()

    def _recall(self, registers, address, size):
        memory, start = self.eeprom, address & 0xFFFF
        if registers and not self._answers_at(address):
            return self._reply(0x21, 0xF7, *start.to_bytes(2), *bytes(16))
        if registers:
            name = [self.product == 0x0330, 0, address >> 16, 0x20, 4 * self.active, 5]
            memory = (bytes(0x20) + self.calibration).ljust(0xFA, b"\0") + bytes(name)
        for at in range(start, start + size, 16):
            part = memory[at : min(at + 16, start + size)]
            self._reply(0x21, len(part) - 1 << 4, *at.to_bytes(2), *part.ljust(16, b"\0"))
        return None


class Performing(Remote):
    """It does what its LEDs are told: the second turns and raises it, and the third presses 2."""

    def _motion(self):
        stroke = bool(self.leds & 2)
        self.gyro = gyro_bytes(40 * stroke + 3, -8, 5)
        self.held = {"b", "up"} if stroke else {"two"} if self.leds & 4 else set()
        return super()._motion()


if __name__ == "__main__":
    from hand_puppet_nodes.cli.main import node

    sys.modules["hidraw"], sys.argv[0] = Performing(), "wiimote_driver"
    sys.exit(node())
