"""The state and callbacks that a Wiimote's source, on its own thread, shares with its node."""

import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field

from hand_puppet_nodes.devices.imu import Feedback, Imu, Output
from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.performance.hands.wiimote import Button

_LONGEST_RUMBLE = 1.0  # seconds, so that a sender who dies leaves no motor running


@dataclass
class Port:
    """Carries readings and buttons to the node, and LED and rumble requests to the remote.

    Stamps are from time.perf_counter_ns().
    """

    feel: Callable[[Imu], None] = lambda imu: None
    press: Callable[[int, frozenset[Button]], None] = lambda stamp, buttons: None
    heard: threading.Event = field(default_factory=threading.Event)  # a log waits for it
    leds: int = 0b0001
    _rumble_until: float = 0.0

    @property
    def rumbling(self) -> bool:
        return time.monotonic() < self._rumble_until

    def set(self, feedback: Feedback) -> None:
        on = feedback.intensity >= 0.5
        if feedback.output is Output.RUMBLE:
            self._rumble_until = time.monotonic() + _LONGEST_RUMBLE * on
        elif feedback.output is Output.LED and feedback.number < 4:
            self.leds = self.leds & ~(1 << feedback.number) | on << feedback.number
        else:
            raise PuppetError("A Wiimote takes only rumble, and the LEDs 0 to 3")
