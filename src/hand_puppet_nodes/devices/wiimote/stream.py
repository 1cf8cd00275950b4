"""Finding a Wiimote through the `hidapi` package, and reconnecting when it is lost."""

import importlib
import os
import re
import sys
from contextlib import ExitStack, closing, suppress
from pathlib import Path
from typing import Any

from hand_puppet_nodes.devices.link import RETRY_SECONDS, Link, keep_trying
from hand_puppet_nodes.devices.wiimote.port import Port
from hand_puppet_nodes.devices.wiimote.session import WiimoteSession
from hand_puppet_nodes.devices.wiimote.settings import WiimoteSettings
from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.files import SHARE

SYSTEM = Path("/")
_NINTENDO = 0x057E
_MODELS = {0x0306: "Wii Remote (RVL-CNT-01)", 0x0330: "Wii Remote Plus (RVL-CNT-01-TR)"}
_PAIR = (
    "press the red sync button by its batteries, and pair Nintendo RVL-CNT-01 in the Bluetooth "
    "settings, with no PIN"
)
_PERMIT = (
    f"run `sudo cp {SHARE / 'config/70-wiimote.rules'} /etc/udev/rules.d/`, then connect it again"
    if sys.platform == "linux"
    else "close any other program that uses it"
)


def stream_wiimote(link: Link, port: Port, settings: WiimoteSettings) -> None:
    keep_trying(link, lambda: _connect(link, port, settings), RETRY_SECONDS)


def check_permission() -> str:
    """Checks for a udev rule that lets users open a Wiimote. No remote need be connected."""
    if sys.platform != "linux":
        return "This system needs no rule"
    for folder in ("etc", "usr/lib"):
        for rules in sorted((SYSTEM / folder).glob("udev/rules.d/*.rules")):
            with suppress(OSError):
                if re.search(rb"(?i)057e.*0306", rules.read_bytes()):
                    return f"{rules} names the Wiimote"
    raise PuppetError(f"Only root has permission to read a Wiimote; {_PERMIT}")


def _connect(link: Link, port: Port, settings: WiimoteSettings) -> None:
    hid = _import_hidapi()
    found = {e["path"]: e["product_id"] for e in hid.enumerate(_NINTENDO, 0)}
    paths = [path for path, product in found.items() if product in _MODELS]
    if len(paths) < settings.remote:
        which = f"Wiimote {settings.remote} is not" if paths else "No Wiimote is"
        raise PuppetError(f"{which} connected; {_PAIR}")
    path = paths[settings.remote - 1]
    with closing(hid.device()) as device, ExitStack() as held:
        try:
            device.open_path(path)
            for node in _kernel_motion_plus(os.fsdecode(path)):
                held.enter_context(node.open("rb"))
        except OSError as error:
            place = error.filename or os.fsdecode(path)
            raise PuppetError(f"The Wiimote at {place} cannot be opened; {_PERMIT}") from error
        try:
            WiimoteSession(device, link, port).run(_MODELS[found[path]], settings.sensitivity)
        except OSError as error:
            raise PuppetError("The Wiimote has gone; press a button to wake it") from error


def _import_hidapi() -> Any:
    try:
        # On Linux, `hid` sees only USB.
        module = importlib.import_module("hidraw" if sys.platform == "linux" else "hid")
    except ImportError as error:
        raise PuppetError(
            f"The hidapi package is not installed; pip install hidapi, {_PAIR}"
        ) from error
    if not hasattr(module, "device"):
        raise PuppetError("The package called hid hides hidapi; pip uninstall hid")
    return module


def _kernel_motion_plus(hidraw: str) -> list[Path]:
    """The input devices to hold open, or Linux's hid-wiimote switches the MotionPlus off."""
    inputs = SYSTEM / "sys/class/hidraw" / Path(hidraw).name / "device/input"
    return [
        SYSTEM / "dev/input" / event.name
        for event in inputs.glob("input*/event*")
        if (event.parent / "name").read_text().strip().endswith("Motion Plus")
    ]
