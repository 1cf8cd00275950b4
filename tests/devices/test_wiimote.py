"""The driver's own code, against a remote that answers real HID reports."""

import re
import shutil
import struct
import sys
import threading
import time
import zlib

import numpy as np
import psutil
import pytest

from hand_puppet_nodes.devices.imu import Feedback, Output
from hand_puppet_nodes.devices.link import Link
from hand_puppet_nodes.devices.wiimote import port, session, stream
from hand_puppet_nodes.devices.wiimote.settings import WiimoteSettings
from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.performance.hands.wiimote import Button
from tests.support.graph import until
from tests.support.wiimote import BITS, CALIBRATION, Remote, gyro_bytes


class Driver:
    def __init__(self, **settings):
        self.readings, self.buttons, self.states = [], [], []
        self.port = port.Port(self.readings.append, lambda _, held: self.buttons.append(held))
        self.link = Link(None, lambda *state: self.states.append(state))
        arguments = (self.link, self.port, WiimoteSettings(**settings))
        self.thread = threading.Thread(target=stream.stream_wiimote, args=arguments)
        self.thread.start()

    def until(self, condition):
        assert until(lambda: condition() or not self.thread.is_alive(), seconds=30)
        assert self.thread.is_alive()

    def says(self, words, working=False):
        self.states.clear()
        self.until(lambda: any(ok == working and words in text for ok, text in self.states[:]))

    def reading(self):
        """One that was made after now, which those of a burst under way were not."""
        for _ in range(2):
            now = time.perf_counter_ns()
            self.until(lambda now=now: self.readings and self.readings[-1].stamp > now)
        return self.readings[-1]

    def stop(self):
        self.link.stopping.set()
        self.thread.join()


@pytest.fixture
def remote(monkeypatch, tmp_path):
    monkeypatch.setitem(sys.modules, "hidraw", remote := Remote())
    monkeypatch.setattr(stream, "SYSTEM", tmp_path)
    monkeypatch.setattr(stream, "RETRY_SECONDS", 0.02)
    monkeypatch.setattr(session, "PATIENCE", 0.4)
    monkeypatch.setattr(session, "QUIET", 0.03)
    return remote


@pytest.fixture
def drive(remote):
    drivers = []
    yield lambda **settings: drivers.append(Driver(**settings)) or drivers[-1]
    for driver in drivers:
        driver.stop()
    assert not remote.open


def degrees(driver):
    """Turning left, nose down and left side down, from ROS's axes."""
    x, y, z = np.degrees(driver.reading().spin)
    return z, y, -x


@pytest.mark.parametrize(("product", "model"), [(0x0306, "01)"), (0x0330, "01-TR)")])
def test_a_real_report_with_its_units_calibration(remote, drive, product, model):
    remote.product, remote.gyro = product, bytes.fromhex("cbd41f7f7e82")
    driver = drive(sensitivity=0)
    driver.says(model, working=True)
    assert degrees(driver) == pytest.approx((-13.86, -5.20, -18.20), abs=0.005)
    assert (remote.activations, remote.leds, remote.mode) == (1, 1, 0x35)
    assert (np.diff([imu.stamp for imu in driver.readings[:]]) > 0).all()


def test_each_axis_has_its_own_range_and_each_unit_its_own_polarity(remote, drive):
    other = bytearray(CALIBRATION)
    for at in (0, 16):
        words = struct.unpack_from(">6H", other, at)
        struct.pack_into(">3H", other, at + 6, *(2 * words[n] - words[n + 3] for n in range(3)))
    checksum = zlib.crc32(other[:14] + other[16:30]).to_bytes(4)
    other[14:16], other[30:] = checksum[:2], checksum[2:]
    for remote.calibration in (CALIBRATION, bytes(other)):
        driver = drive(sensitivity=0)
        for speeds in ((900, -20, 30), (10, -700, 30), (10, 20, 1100)):
            remote.gyro = gyro_bytes(*speeds, remote.calibration)
            assert degrees(driver) == pytest.approx(speeds, abs=0.2)
        driver.stop()


def test_twenty_slow_counts_are_a_degree_a_second(remote, drive):
    driver, remote.gyro = drive(), bytes.fromhex("0000007f7e7e")
    before, remote.gyro = degrees(driver), bytes.fromhex("c8c8c87f7e7e")
    assert np.subtract(degrees(driver), before) == pytest.approx((-10, -10, -10))


@pytest.mark.parametrize("damaged", [(), (0x17,)])
def test_gravity_by_a_real_eeprom_or_its_spare_copy(remote, drive, damaged):
    for address in damaged:
        remote.eeprom[address] ^= 0x40
    driver = drive()
    # By hand from the dump: 0 g is 531, 520, 536 and 1 g is 636, 628, 638.
    for remote.pull, expected in (
        ((531, 520, 638), (0, 0, 1)),  # flat
        ((636, 520, 536), (0, 1, 0)),  # left side up
        ((531, 466, 536), (0.5, 0, 0)),
    ):
        assert driver.reading().acceleration == pytest.approx(9.80665 * np.array(expected))
    assert "damaged" not in driver.states[-1][1]


def test_a_clone_with_no_calibration_and_low_batteries_still_works(remote, drive):
    remote.eeprom, remote.calibration, remote.low_battery = bytes(64), b"\xff" * 32, True
    remote.gyro, remote.pull = bytes.fromhex("c8000083 8282"), (512, 512, 616)
    driver = drive()
    driver.says("batteries are low; a stored calibration is damaged", working=True)
    assert degrees(driver) == pytest.approx((10, 0, 0))
    assert driver.reading().acceleration == pytest.approx((0, 0, 9.80665))


def test_every_button_and_none_from_the_accelerometers_bits(remote, drive):
    driver, remote.pull = drive(), (535, 522, 638)
    for name in BITS:
        remote.held = {name}
        driver.until(lambda name=name: driver.buttons[-1:] == [{Button[name.upper()]}])


def test_leds_and_rumble(remote, drive, monkeypatch):
    driver = drive()
    monkeypatch.setattr(port, "_LONGEST_RUMBLE", 100)
    for feedback in ((Output.LED, 0, 0.0), (Output.LED, 3, 1.0), (Output.RUMBLE, 0, 1.0)):
        driver.port.set(Feedback(*feedback))
    driver.reading()
    remote.send_status()  # so that another kind of report is sent, which must not stop the motor
    driver.reading()
    assert (remote.leds, remote.rumbling) == (0b1000, True)
    monkeypatch.setattr(port, "_LONGEST_RUMBLE", 0.05)
    driver.port.set(Feedback(Output.RUMBLE, 0, 1.0))
    driver.until(lambda: not remote.rumbling)
    with pytest.raises(PuppetError, match="LEDs 0 to 3"):
        driver.port.set(Feedback(Output.LED, 4, 1.0))

    monkeypatch.setattr(port, "_LONGEST_RUMBLE", 100)
    driver.port.set(Feedback(Output.RUMBLE, 0, 1.0))
    driver.until(lambda: remote.rumbling)
    driver.stop()
    assert not remote.rumbling


def test_it_names_each_obstacle_and_comes_back_by_itself(remote, drive):
    remote.present = remote.permitted = remote.answers = remote.fitted = remote.announces = False
    driver = drive()
    for cure, words in (
        ("present", "red sync button"),
        ("permitted", "70-wiimote.rules /etc/udev/rules.d/"),
        ("answers", "does not answer"),
        ("fitted", "has no MotionPlus"),
    ):
        driver.says(words)
        setattr(remote, cure, True)
    remote.held = {"b"}
    driver.reading()

    remote.switch_off()
    driver.says("No Wiimote is connected")
    assert driver.buttons[-1] == frozenset()
    remote.present = True
    driver.reading()
    assert (remote.activations, remote.leds) == (2, 1)


def test_it_outlasts_another_driver_and_broken_reports(remote, drive):
    remote.active = True
    driver = drive(sensitivity=0)
    driver.reading()
    remote.waiting += [b"\x35\x00", b"\x20", b"\x3d" + bytes(21), b"\x35" + bytes(21)]
    remote.mode = 0x30
    driver.reading()
    assert remote.activations == 0
    for announced in (True, False):
        count, remote.active = remote.activations, False
        if announced:
            remote.send_status()
        driver.until(lambda count=count: remote.activations > count)
        driver.reading()
    assert np.abs([imu.spin for imu in driver.readings[:]]).max() < 0.001


def test_the_kernel_finishes_with_the_motion_plus_before_it_is_asked(remote, drive, monkeypatch):
    monkeypatch.setattr(session, "QUIET", 0.3)
    writes = [bytes.fromhex(f"1604{one}").ljust(22, b"\0") for one in ("a400f00155", "a600fe0104")]
    reads = [bytes.fromhex(f"1704{base}00fa0006") for base in ("a6", "a4")]
    remote.kernel += [writes[0], *reads, writes[1], b"\x15\0"]
    drive().reading()
    assert (remote.clashes, remote.activations) == (0, 1)


def test_reports_at_ten_times_the_rate_are_not_held_back(remote, drive):
    remote.period, ages = 0.0008, []
    driver = drive()
    driver.port.feel = lambda imu: ages.append(time.perf_counter_ns() - imu.stamp)
    driver.until(lambda: len(ages) > 256)
    assert np.percentile(ages, 25) < 8e6  # 13 ms, were they to wait for a gap


def test_the_kernels_motion_plus_is_held_open(drive, tmp_path):
    (nodes := tmp_path / "dev/input").mkdir(parents=True)
    for number, name in enumerate(("Nintendo Wii Remote", "Nintendo Wii Remote Motion Plus")):
        folder = tmp_path / f"sys/class/hidraw/hidraw7/device/input/input{number}"
        (folder / f"event{number}").mkdir(parents=True)
        (folder / "name").write_text(name + "\n")
        (nodes / f"event{number}").touch()
    drive().reading()
    held = [file.path for file in psutil.Process().open_files() if str(nodes) in file.path]
    assert held == [str(nodes / "event1")]


def test_the_rule_for_permission_is_found_once_it_is_copied(remote, tmp_path):
    with pytest.raises(PuppetError, match="sudo cp") as refusal:
        stream.check_permission()
    (folder := tmp_path / "etc/udev/rules.d").mkdir(parents=True)
    shutil.copy(re.search(r"sudo cp (.*) /etc", str(refusal.value))[1], folder)
    assert "70-wiimote.rules" in stream.check_permission()
