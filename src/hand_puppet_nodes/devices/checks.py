"""Checking whether a device works, for `handpuppet doctor` and the studio."""

import threading
from functools import partial

from hand_puppet_nodes.devices.link import Link, Source
from hand_puppet_nodes.devices.settings import DEFAULT_URL
from hand_puppet_nodes.errors import PuppetError

_PATIENCE = 20.0  # seconds for a device to report its status


def sources(leap_url: str = DEFAULT_URL) -> dict[str, Source]:
    """The source function of each device that can be checked, by the device's name."""
    from hand_puppet_nodes.devices.leap_bindings import stream_bindings  # slow to import
    from hand_puppet_nodes.devices.leap_socket import stream_socket
    from hand_puppet_nodes.devices.openvr_stream import stream_openvr
    from hand_puppet_nodes.devices.wiimote.port import Port
    from hand_puppet_nodes.devices.wiimote.settings import WiimoteSettings
    from hand_puppet_nodes.devices.wiimote.stream import stream_wiimote

    return {
        "leap": partial(stream_bindings, mount=None),
        "leap_ws": partial(stream_socket, url=leap_url, mount=None),
        "openvr": stream_openvr,
        "wiimote": partial(stream_wiimote, port=Port(), settings=WiimoteSettings()),
    }


def check(source: Source) -> str:
    """Runs a source until its first status, and returns that message, or raises it if it failed."""
    states: list[tuple[bool, str]] = []

    def told(working: bool, message: str) -> None:
        states.append((working, message))
        link.stopping.set()

    link = Link(lambda frame: None, told)
    thread = threading.Thread(target=source, args=[link], daemon=True)
    thread.start()
    link.stopping.wait(_PATIENCE)
    link.stopping.set()
    thread.join(_PATIENCE)
    working, message = states[0] if states else (False, "It did not answer")
    if not working:
        raise PuppetError(message)
    return message
