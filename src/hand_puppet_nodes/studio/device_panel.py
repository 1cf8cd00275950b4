"""The graph's devices as the page lists them. A driver that the launch lacks is started here."""

import threading
from concurrent.futures import Future
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from hand_puppet_nodes.commands import Answer, command
from hand_puppet_nodes.devices import checks
from hand_puppet_nodes.devices.link import Source
from hand_puppet_nodes.devices.settings import DEFAULT_URL
from hand_puppet_nodes.errors import PuppetError, printable
from hand_puppet_nodes.messages.diagnostics import Diagnostics, Level
from hand_puppet_nodes.messages.topics import DIAGNOSTICS
from hand_puppet_nodes.runtime.bus import ServiceReply
from hand_puppet_nodes.runtime.launch_file import NodeEntry
from hand_puppet_nodes.runtime.launcher import NodePlan, plan_node
from hand_puppet_nodes.runtime.node import SIM_TIME, PuppetNode
from hand_puppet_nodes.settings import Settings, setting
from hand_puppet_nodes.studio.camera_protocol import Device
from hand_puppet_nodes.studio.page_calls import FindNode
from hand_puppet_nodes.studio.tabs import PuppetView

# Each device's nodes, its driver first, and what that is given.
_NODES: dict[str, tuple[tuple[str, ...], dict[str, object]]] = {
    "leap": (("leap_driver",), {"source": "leap"}),
    "leap_ws": (("leap_driver",), {"source": "leap_ws"}),
    "openvr": (("hmd_driver",), {}),
    "wiimote": (("wiimote_driver", "handle_tracker"), {"log": ""}),
}
_DEVICES = (*_NODES, "demo", "webcam", "recording", "wiimote_log")  # the rest come with a launch


@dataclass(frozen=True)
class UseDevice(Settings):
    device: str = setting("leap", "The device to switch.", among=_DEVICES)
    on: bool = setting(True, "Whether to switch it on.")


class DevicePanel:
    def __init__(
        self, node: PuppetNode[Any], puppet: PuppetView, find_node: FindNode, params_file: str
    ) -> None:
        self._node, self._puppet, self._find_node = node, puppet, find_node
        self._files = [Path(params_file)] if params_file else []
        self._prefix = node.namespace.rstrip("/") + "/"
        self._drivers: dict[str, str] = {}  # the full name of each device's node
        self._shown = dict.fromkeys(_NODES, Device(False, None, ""))
        self._checks: dict[str, threading.Thread] = {}
        puppet.show("devices", self._shown)
        node.subscribe(DIAGNOSTICS, self._hear)

    @command("use_device")
    def _use_device(self, arguments: UseDevice) -> Answer:
        """Switches [a device](devices.md) on or off, starting its driver if the launch has none."""
        device, answer = arguments.device, Future[str]()

        def replied(reply: ServiceReply) -> None:
            if reply.ok:
                answer.set_result(reply.message)
            else:
                answer.set_exception(PuppetError(reply.message))

        if driver := self._drivers.get(device):
            self._node.call(f"{driver}/switch", {"on": arguments.on}, replied)
            return answer
        if not arguments.on:
            return "It is off"
        if device not in _NODES:
            raise PuppetError(f"this launch has no {device.replace('_', ' ')}")
        self._start(device)
        return "It is on"

    @command("check_devices")
    def _check_devices(self) -> str:
        """Checks each device that is off, as `doctor` does, and shows the results in the studio."""
        url = self._plan("leap_driver", {}).options.parameters.get("url", DEFAULT_URL)
        for device, source in checks.sources(str(url)).items():
            is_busy = device in self._checks and self._checks[device].is_alive()
            if not (self._shown[device].on or is_busy):
                thread = threading.Thread(target=self._check, args=[device, source], daemon=True)
                self._checks[device] = thread
                thread.start()
        return "Checking"

    def _check(self, device: str, source: Source) -> None:
        try:
            found = Device(False, True, printable(checks.check(source)))
        except PuppetError as error:
            found = Device(False, False, printable(str(error)))
        self._node.post(lambda: None if self._shown[device].on else self._show(device, found))

    def _plan(self, executable: str, given: dict[str, object]) -> NodePlan:
        given = {SIM_TIME: self._node.sim_time, **given}
        parameters: list[Path | tuple[str, object]] = [*self._files, *given.items()]
        entry = NodeEntry(executable, executable, self._prefix.strip("/"), parameters, [])
        return plan_node(entry, self._find_node(executable), [executable, "hand_driver"])

    def _start(self, device: str) -> None:
        (driver, *others), given = _NODES[device]
        node, planned = self._node, self._plan(driver, given)
        if self._is_offered("switch", driver):  # with another source
            if self._prefix + driver not in self._drivers.values():
                raise PuppetError(f"{driver} is still starting; try again in a moment")
            planned = replace(planned, options=replace(planned.options, name=f"{device}_device"))
        plans = [self._plan(one, {}) for one in others if not self._is_offered("recentre", one)]
        for one in (*plans, planned):
            started = one.kind(node.bus, one.options)
            started.start()
        self._drivers[device] = started.name
        self._show(device, Device(True, None, "Starting"))

    def _is_offered(self, command: str, node: str) -> bool:
        return self._node.bus.offers(self._node, f"{self._prefix}{node}/{command}")

    def _hear(self, diagnostics: Diagnostics) -> None:
        for status in diagnostics.statuses:
            is_ours = status.name.rpartition("/")[0] + "/" == self._prefix
            device = status.values.get("device", "")
            if is_ours and device in _DEVICES:
                self._drivers[device] = status.name
                if status.values.get("on") == "true":
                    self._show(device, Device(True, status.level == Level.OK, status.message))
                elif device not in self._shown or self._shown[device].on:
                    self._show(device, Device(False, None, ""))

    def _show(self, device: str, state: Device) -> None:
        if state != self._shown.get(device):
            self._shown = self._shown | {device: state}
            self._puppet.show("devices", self._shown)
