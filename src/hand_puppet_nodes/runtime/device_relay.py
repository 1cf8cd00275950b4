"""Relaying controllers and the Wiimote to the mapper on `hands/raw`, so that they are recorded."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from hand_puppet_nodes.geometry.clock import SECOND
from hand_puppet_nodes.messages.topics import LEFT_POSE, RAW_HANDS, RIGHT_POSE, WIIMOTE_HANDLE
from hand_puppet_nodes.performance.hands.frame import HandFrame
from hand_puppet_nodes.performance.hands.held import DEVICES, device_frame
from hand_puppet_nodes.performance.hands.room import Tracked
from hand_puppet_nodes.runtime.node import PuppetNode

_LEAST_GAP = SECOND // 125  # each frame costs a pose


class DeviceRelay:
    """Relays the devices that a scheme ties. Until one does, it subscribes to nothing."""

    def __init__(self, node: PuppetNode[Any], receive: Callable[[HandFrame], None]) -> None:
        self._node, self._receive = node, receive
        self._wanted: set[str] = set()
        self._sent: dict[str, int] = {}

    def want(self, devices: set[str]) -> None:
        self._wanted = devices
        if devices and not self._sent:
            self._sent, self._raw = dict.fromkeys(DEVICES, 0), self._node.publisher(RAW_HANDS)
            self._node.subscribe(RAW_HANDS, self._hear, lambda: self._wanted)
            for device, topic in zip(DEVICES, (LEFT_POSE, RIGHT_POSE, WIIMOTE_HANDLE), strict=True):
                self._node.subscribe(topic, partial(self._relay, device))

    def _relay(self, device: str, tracked: Tracked) -> None:
        stamp = tracked.stamp or self._node.now()
        if device in self._wanted and abs(stamp - self._sent[device]) >= _LEAST_GAP:
            self._sent[device] = stamp
            self._raw.send(device_frame(device, replace(tracked, stamp=stamp)))

    def _hear(self, frame: HandFrame) -> None:
        if frame.frame_id in self._wanted:
            self._receive(frame)
