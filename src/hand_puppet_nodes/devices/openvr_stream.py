"""A headset, its controllers and their hands, from SteamVR through the `openvr` package."""

import importlib
import os
import sys
import time
from pathlib import Path
from typing import Any

from hand_puppet_nodes.devices.link import Link, keep_trying
from hand_puppet_nodes.devices.openvr_session import SteamVrSession
from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.geometry.clock import SECOND

RETRY_SECONDS = 3.0  # each try loads SteamVR's client library
_NOT_INSTALLED = "SteamVR is not installed, or has never been run"
_CURES = {
    "InitError_Init_PathRegistryNotFound": _NOT_INSTALLED,
    "InitError_Init_InstallationNotFound": _NOT_INSTALLED,
    "InitError_Init_NoServerForBackgroundApp": "SteamVR is not running; start it",
    "InitError_Init_HmdNotFound": "SteamVR finds no headset; check its cables",
}


def stream_openvr(link: Link, rate: float = 90.0) -> None:
    """Sends a `VrFrame` `rate` times a second until the link stops, and reconnects as needed."""
    keep_trying(link, lambda: _connect(link, _import_openvr(), rate), RETRY_SECONDS)


def _import_openvr() -> Any:
    try:
        return importlib.import_module("openvr")
    except ImportError as error:
        raise PuppetError("The openvr package is not installed; pip install openvr") from error
    except (OSError, ValueError) as error:
        raise PuppetError(f"The openvr package has no library for this machine: {error}") from error


def _may_be_installed() -> bool:
    """Looks for SteamVR's settings file, since the library prints a line at every failed try."""
    if sys.platform != "linux" or os.environ.keys() & {"VR_OVERRIDE", "VR_PATHREG_OVERRIDE"}:
        return True
    settings = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config")
    return os.access(settings / "openvr" / "openvrpaths.vrpath", os.R_OK)


def _connect(link: Link, openvr: Any, rate: float) -> None:
    if not _may_be_installed():
        raise PuppetError(_NOT_INSTALLED)
    try:
        try:
            system = openvr.init(openvr.VRApplication_Background)  # which never starts SteamVR
            _poll(link, SteamVrSession(openvr, system), round(SECOND / rate))
        finally:
            openvr.shutdown()
    except openvr.OpenVRError as error:  # which has no message but its name
        name = type(error).__name__
        raise PuppetError(_CURES.get(name, f"SteamVR reports {name}")) from error
    except KeyError as error:  # the package looks each error's number up, and lacks the newest
        raise PuppetError(f"SteamVR reports error {error}") from error


def _poll(link: Link, session: SteamVrSession, period: int) -> None:
    while not link.stopping.wait(-time.perf_counter_ns() % period / SECOND):
        if session.is_quitting():
            raise PuppetError("SteamVR has stopped; start it again")
        frame, quality = session.read(time.perf_counter_ns())
        link.send(frame)
        link.report(frame.head is not None, quality)
