"""Ultraleap's `leap` Python bindings."""

import importlib
import time
from typing import Any

from hand_puppet_nodes.devices.link import RETRY_SECONDS, Link
from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.formats.leap_frames import (
    LeapFinger,
    LeapFrame,
    LeapHand,
    to_hand_frame,
    warm_up,
)
from hand_puppet_nodes.geometry.vectors import Vec

_MODES = {"desktop": "Desktop", "headset": "HMD", "screentop": "ScreenTop"}
_POLL_SECONDS, _SILENCE = 0.1, 2.0
_NO_SERVICE = "Ultraleap's tracking service is not running; start it"
_NO_CAMERA = "The service is running, but no frames come; check that the camera is plugged in"


def import_leap() -> Any:
    importlib.invalidate_caches()  # it may have been installed since the last try
    try:
        leap = importlib.import_module("leap")
    except Exception as error:  # with no SDK, the bindings raise a plain Exception
        if isinstance(error, ModuleNotFoundError) and error.name == "leap":
            reason = "Ultraleap's Python bindings (leapc-python-bindings) are not installed"
        elif isinstance(error, ImportError):
            reason = "Ultraleap's leapc_cffi is not built for this Python; build it from source"
        else:
            reason = "Ultraleap's SDK was not found; install it, or set LEAPSDK_INSTALL_LOCATION"
        raise PuppetError(reason) from error
    if not hasattr(leap, "Connection"):
        raise PuppetError(
            "The installed `leap` package is an unrelated library; "
            "uninstall it, and install Ultraleap's leapc-python-bindings"
        )
    return leap


def stream_bindings(link: Link, mount: str | None) -> None:
    """With no `mount`, the service's tracking mode is left as it is."""
    warm_up()
    while True:
        try:
            _connect(link, import_leap(), mount)
        except PuppetError as error:
            link.report(False, str(error))
        if link.stopping.wait(RETRY_SECONDS):
            return


def _connect(link: Link, leap: Any, mount: str | None) -> None:
    try:
        connection = leap.Connection()
        try:
            # The bindings' own polling thread dies on an event type that they do not know.
            connection.connect(auto_poll=False)
            _poll(link, leap, connection, mount)
        finally:
            connection.disconnect()
    except leap.LeapError as error:
        raise PuppetError(f"{_NO_SERVICE} ({type(error).__name__})") from error


def _poll(link: Link, leap: Any, connection: Any, mount: str | None) -> None:
    connected, heard = False, time.monotonic()
    while not link.stopping.is_set():
        if time.monotonic() - heard > _SILENCE:
            if not connected:
                raise PuppetError(_NO_SERVICE)
            link.report(False, _NO_CAMERA)
        try:
            event = connection.poll(_POLL_SECONDS)
        except (leap.LeapError, KeyError, ValueError):
            link.stopping.wait(0.002)  # some of these return at once
            continue
        if event.type == leap.EventType.Tracking:
            heard = time.monotonic()
            stamp = time.monotonic_ns() - 1000 * (leap.get_now() - event.timestamp)
            link.send(to_hand_frame(_copied(event), stamp, mount or "desktop"))
            link.report(True, "Tracking")
        elif event.type in (leap.EventType.Connection, leap.EventType.Device):
            connected = True
            if mount:
                connection.set_tracking_mode(getattr(leap.TrackingMode, _MODES[mount]))
        elif event.type == leap.EventType.DeviceLost:
            link.report(False, _NO_CAMERA)
        elif event.type == leap.EventType.ConnectionLost:
            raise PuppetError("Ultraleap's tracking service stopped; reconnecting")


def _copied(event: Any) -> LeapFrame:
    """As plain numbers, because the library reuses the event's memory at the next poll."""
    frame = LeapFrame(event.timestamp, [], [])
    for hand in event.hands:
        palm = hand.palm
        frame.hands.append(
            LeapHand(
                hand.id,
                _point(palm.position),
                _point(palm.normal),
                _point(palm.direction),
                type=("left", "right")[hand.type.value],
                wrist=_point(hand.arm.next_joint),
                confidence=hand.confidence,
                pinch_strength=hand.pinch_strength,
            )
        )
        for kind, digit in enumerate(hand.digits):
            carp, mcp, pip, dip = (_point(bone.prev_joint) for bone in digit.bones)
            tip = _point(digit.distal.next_joint)
            finger = LeapFinger(digit.finger_id, hand.id, tip, kind, False, carp, mcp, pip, dip)
            frame.pointables.append(finger)
    return frame


def _point(vector: Any) -> Vec:
    return (vector.x, vector.y, vector.z)
