"""Playing an IMU log as a live remote, with the clutch held from the first row to the last."""

import time
from collections.abc import Iterator

from hand_puppet_nodes.devices.imu import Imu
from hand_puppet_nodes.devices.link import Link, paced
from hand_puppet_nodes.devices.wiimote.port import Port
from hand_puppet_nodes.formats.imu_log import ImuLog
from hand_puppet_nodes.geometry.clock import SECOND
from hand_puppet_nodes.geometry.vectors import vec
from hand_puppet_nodes.performance.hands.wiimote import CLUTCH

PAUSE = 1.0  # seconds before each pass, in which a stroke ends and a tracker starts afresh


def readings(log: ImuLog) -> Iterator[Imu]:
    for seconds, spin, acceleration in zip(log.times, log.spins, log.accelerations, strict=True):
        yield Imu(round(seconds * SECOND), vec(spin), vec(acceleration))


def play_log(link: Link, port: Port, name: str, log: ImuLog, loop: bool) -> None:
    link.report(True, f"Playing {name}")
    while not link.stopping.wait(PAUSE):
        if not port.heard.is_set():
            continue
        for imu in paced(link, readings(log)):
            port.press(imu.stamp, frozenset([CLUTCH]))
            port.feel(imu)
        port.press(time.perf_counter_ns(), frozenset())
        if not loop:
            link.report(True, f"Finished {name}")
            return
