"""The HID protocol with one open Wiimote: starting its MotionPlus, then reading its reports."""

import time
from collections.abc import Callable
from typing import Any

from hand_puppet_nodes.devices.imu import Imu
from hand_puppet_nodes.devices.link import Link
from hand_puppet_nodes.devices.wiimote.port import Port
from hand_puppet_nodes.devices.wiimote.reports import Accelerometer, Gyroscope, buttons
from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.geometry.clock import SECOND

_LEDS, _MODE, _ASK_STATUS, _WRITE, _READ = 0x11, 0x12, 0x15, 0x16, 0x17
_STATUS, _MEMORY, _DONE, _MOTION = 0x20, 0x21, 0x22, 0x35
_SIZES = {_STATUS: 7, _MEMORY: 22, _DONE: 5, _MOTION: 22}
_EEPROM, _REGISTERS, _CONTINUOUSLY = 0x00, 0x04, 0x04
_LOW_BATTERY, _EXTENDED = 0x01, 0x02
_ACTIVE, _INACTIVE = 0xA40000, 0xA60000  # where the MotionPlus answers

PATIENCE = 2.0  # seconds, for an answer or for data
_REMINDER = SECOND // 10  # of silence, after which the mode is sent again
_PERIOD = SECOND // 100  # between reports, at most
_POLL, _MOST_OVERHEARD = 20, 64  # milliseconds; answers
QUIET = 0.3  # seconds with no answer to anyone, after which the remote is ours to ask


class WiimoteSession:
    def __init__(self, device: Any, link: Link, port: Port) -> None:
        self._device, self._link, self._port = device, link, port
        self._shown: tuple[int, bool] | None = None

    def run(self, model: str, sensitivity: float) -> None:
        """Streams readings until the link stops, or until the MotionPlus needs starting again."""
        try:
            self._await_quiet()
            self._show()
            self._send(_ASK_STATUS, 0)
            battery_is_low = self._answer(lambda report: report[0] == _STATUS)[3] & _LOW_BATTERY
            spares = (Accelerometer.stored(self._read(_EEPROM, at, 10)) for at in (0x16, 0x20))
            accelerometer = next(filter(None, spares), None)
            self._start_motion_plus()
            gyroscope = Gyroscope.stored(self._read(_REGISTERS, _ACTIVE + 0x20, 32))
            news = f"Reading a {model}" + "; its batteries are low" * bool(battery_is_low)
            if not (accelerometer and gyroscope):
                news += "; a stored calibration is damaged, so a typical one is used"
            self._stream(
                accelerometer or Accelerometer(), gyroscope or Gyroscope(), sensitivity, news
            )
        finally:
            self._port.press(time.perf_counter_ns(), frozenset())
            self._device.write(bytes([_LEDS, self._port.leds << 4]))  # and no rumble

    def _await_quiet(self) -> None:
        """Waits until Linux's driver has stopped talking to the remote.

        That driver restarts the MotionPlus when its device is opened. A remote serves one read at a
        time, and its answers do not say who asked.
        """
        for _ in range(_MOST_OVERHEARD):
            if not self._await(lambda report: report[0] in (_STATUS, _MEMORY, _DONE), QUIET):
                return

    def _start_motion_plus(self) -> None:
        if self._identifies(_ACTIVE):
            return
        if not self._identifies(_INACTIVE):
            raise PuppetError("The Wiimote has no MotionPlus; plug one in")
        self._write(_INACTIVE + 0xF0, 0x55)
        self._write(_INACTIVE + 0xFE, 0x04)
        # This report sometimes never comes.
        self._await(lambda report: report[0] == _STATUS and bool(report[3] & _EXTENDED), PATIENCE)
        if not self._identifies(_ACTIVE):
            raise PuppetError("The MotionPlus does not start; push it in firmly")

    def _identifies(self, base: int) -> bool:
        name = self._read(_REGISTERS, base + 0xFA, 6)
        return name[2:4] + name[5:] == bytes([base >> 16, 0x20, 0x05])

    def _stream(
        self, accelerometer: Accelerometer, gyroscope: Gyroscope, sensitivity: float, news: str
    ) -> None:
        moved, reminded = time.perf_counter_ns(), 0
        while not self._link.stopping.is_set():
            self._show()
            if (now := time.perf_counter_ns()) - moved > PATIENCE * SECOND:
                raise PuppetError("The Wiimote sends no motion; starting it again")
            if not reminded or now - max(moved, reminded) > _REMINDER:
                self._send(_MODE, _CONTINUOUSLY, _MOTION)
                reminded = now
            for stamp, report in self._burst(since=moved):
                if report[0] == _STATUS:  # which ends the mode
                    if not report[3] & _EXTENDED:
                        return
                    reminded = 0
                elif report[0] == _MOTION and (spin := gyroscope.read(report[6:], sensitivity)):
                    self._port.press(stamp, buttons(report))
                    self._port.feel(Imu(stamp, spin, accelerometer.read(report)))
                    self._link.report(True, news)
                    moved = stamp

    def _burst(self, since: int) -> list[tuple[int, bytes]]:
        """Reads the waiting reports and stamps them evenly, as they come in untimed bunches."""
        reports = [report] if (report := self._next(_POLL)) else []
        ends = time.perf_counter_ns() + _PERIOD  # however fast they come
        while reports and time.perf_counter_ns() < ends and (report := self._next(1)):
            reports.append(report)
        now, count = time.perf_counter_ns(), len(reports)
        step = min((now - since) // max(count, 1), _PERIOD)
        return [(now - step * (count - n), report) for n, report in enumerate(reports, 1)]

    def _show(self) -> None:
        if (wanted := (self._port.leds, self._port.rumbling)) != self._shown:
            self._shown = wanted
            self._send(_LEDS, wanted[0] << 4)

    def _read(self, space: int, address: int, size: int) -> bytes:
        """Reads the remote's memory or registers.

        The result is empty if nothing is at the address.
        """
        self._send(_READ, space, *address.to_bytes(3), *size.to_bytes(2))
        data = b""
        while len(data) < size:
            report = self._part((address + len(data)) & 0xFFFF)
            if report[3] & 0x0F:
                return b""
            data += report[6:][: (report[3] >> 4) + 1]
        return data[:size]

    def _part(self, address: int) -> bytes:
        return self._answer(lambda one: one[0] == _MEMORY and one[4:6] == address.to_bytes(2))

    def _write(self, address: int, value: int) -> None:
        self._send(_WRITE, _REGISTERS, *address.to_bytes(3), 1, value, *bytes(15))
        self._answer(lambda report: report[0] == _DONE and report[3] == _WRITE)

    def _send(self, kind: int, first: int, *rest: int) -> None:
        rumbling = bool(self._shown and self._shown[1])  # every report sets the motor
        if self._device.write(bytes([kind, first | rumbling, *rest])) < 0:
            raise OSError("write error")

    def _answer(self, matches: Callable[[bytes], bool]) -> bytes:
        if report := self._await(matches, PATIENCE):
            return report
        raise PuppetError("The Wiimote does not answer; connect it again with its red sync button")

    def _await(self, matches: Callable[[bytes], bool], seconds: float) -> bytes:
        deadline = time.monotonic() + seconds
        while time.monotonic() < deadline and not self._link.stopping.is_set():
            if (report := self._next(_POLL)) and matches(report):
                return report
        return b""

    def _next(self, milliseconds: int) -> bytes:
        report = bytes(self._device.read(22, milliseconds))
        return report if report and len(report) >= _SIZES.get(report[0], 1) else b""
