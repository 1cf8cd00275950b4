"""`handpuppet doctor`."""

import json
import os
from collections.abc import Callable
from functools import partial
from typing import Annotated

import typer

from hand_puppet_nodes.cli.options import AsJson, HandModel
from hand_puppet_nodes.errors import PuppetError, listing, printable
from hand_puppet_nodes.runtime.environment import other_hosts, without_ros

_NEEDED = ("ros", "page", "calibration")  # the rest are worth knowing, but not faults


def doctor(
    port: Annotated[int, typer.Option(min=0, max=65535, help="The studio's port.")] = 8765,
    leap_url: Annotated[
        str, typer.Option(help="The Leap WebSocket's address.")
    ] = "ws://127.0.0.1:6437/v6.json",
    camera: Annotated[str, typer.Option(help="The webcam's number or device.")] = "0",
    hand_model: HandModel = "",
    as_json: AsJson = False,
) -> None:
    """Check the installation, and say why a device is silent."""
    from hand_puppet_nodes.devices.checks import check as ask
    from hand_puppet_nodes.devices.checks import sources
    from hand_puppet_nodes.devices.settings import check_url
    from hand_puppet_nodes.devices.webcam.settings import WebcamSettings
    from hand_puppet_nodes.devices.webcam.source import try_webcam
    from hand_puppet_nodes.devices.wiimote.stream import check_permission

    check_url(leap_url)
    webcam = WebcamSettings(camera=camera, hand_model=hand_model)
    checks: dict[str, Callable[[], str]] = {
        "ros": _ros,
        "network": _network,
        "page": _page,
        "port": partial(_port, port),
        "calibration": _calibration,
        "webcam": partial(ask, partial(try_webcam, settings=webcam)),
        **{name: partial(ask, source) for name, source in sources(leap_url).items()},
        "wiimote_udev": check_permission,
    }
    report = {}
    for name, check in checks.items():
        try:
            ok, message = True, check()
        except PuppetError as error:
            ok, message = False, str(error)
        report[name] = {"ok": ok, "message": message}
        if not as_json:
            print(f"{'ok' if ok else 'NO'}  {name:12} {printable(message)}", flush=True)
    if as_json:
        print(json.dumps(report, indent=2))
    raise typer.Exit(0 if all(report[name]["ok"] for name in _NEEDED) else 1)


def _ros() -> str:
    if reason := without_ros():
        from hand_puppet_nodes.runtime.channel import running_namespaces

        running = listing(running_namespaces()) or "none"
        return f"Not used, since {reason}; graphs running on the local bus: {running}"
    return f"rclpy is installed; domain {os.environ.get('ROS_DOMAIN_ID') or 0}"


def _network() -> str:
    if without_ros():
        return "The local bus stays in its process, and `handpuppet call` on 127.0.0.1"
    hosts = other_hosts()
    return f"DDS is open to {hosts}, as you asked" if hosts else "DDS stays on 127.0.0.1"


def _page() -> str:
    from hand_puppet_nodes.studio.server import require_page

    require_page()
    return "The studio's page is built"


def _port(port: int) -> str:
    from hand_puppet_nodes.studio.server import bind

    bind(port).close()
    return f"Port {port} is free"


def _calibration() -> str:
    from hand_puppet_nodes.formats.calibration import calibration_path, read_calibration

    path = calibration_path("")
    return f"Read from {path}" if read_calibration(path) else "None saved; the defaults apply"
