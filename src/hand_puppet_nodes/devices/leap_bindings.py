"""Reading a Leap through Ultraleap's `leap` Python bindings."""

import importlib
import sys
import time
from contextlib import suppress
from typing import Any

import numpy as np

from hand_puppet_nodes.devices.link import RETRY_SECONDS, Link, Viewer, keep_trying
from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.formats.leap_frames import (
    LeapFinger,
    LeapFrame,
    LeapHand,
    to_hand_frame,
    warm_up,
)
from hand_puppet_nodes.geometry.clock import SECOND
from hand_puppet_nodes.geometry.vectors import Vec
from hand_puppet_nodes.performance.hands.room import Infrared

_MODES = {"desktop": "Desktop", "headset": "HMD", "screentop": "ScreenTop"}
_POLL_SECONDS, _SILENCE = 0.1, 2.0
_IMAGE_PERIOD = SECOND // 32
_NO_SERVICE = "Ultraleap's tracking service is not running; start it"
_NO_CAMERA = "The service is running, but no frames come; check that the camera is plugged in"


def import_leap() -> Any:
    places = sys.path.copy()
    try:
        leap = importlib.import_module("leap")
    except Exception as error:  # with no SDK, the bindings raise a plain Exception
        sys.path[:] = places  # every try adds the SDK's folder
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


def stream_bindings(link: Link, mount: str | None, viewer: Viewer | None = None) -> None:
    """Sends hand frames until the link stops. With no `mount`, the tracking mode is left alone."""
    warm_up()
    keep_trying(link, lambda: _connect(link, import_leap(), mount, viewer), RETRY_SECONDS)


def _connect(link: Link, leap: Any, mount: str | None, viewer: Viewer | None) -> None:
    try:
        connection = leap.Connection(response_timeout=0)  # only `poll` could hear a response
        try:
            # The bindings' own polling thread dies on an event type that they do not know.
            connection.connect(auto_poll=False)
            _poll(link, leap, connection, mount, viewer)
        finally:
            connection.disconnect()
    except leap.LeapError as error:
        raise PuppetError(f"{_NO_SERVICE} ({type(error).__name__})") from error


def _poll(link: Link, leap: Any, connection: Any, mount: str | None, viewer: Viewer | None) -> None:
    connected, heard = False, time.monotonic()
    filming: bool | None = None
    shown = 0
    while not link.stopping.is_set():
        if time.monotonic() - heard > _SILENCE:
            if not connected:
                raise PuppetError(_NO_SERVICE)
            link.report(False, _NO_CAMERA)
        if connected and viewer and filming != viewer.wanted.is_set():
            filming, images = viewer.wanted.is_set(), [leap.enums.PolicyFlag.Images]
            with suppress(leap.LeapError):  # the request is sent, and its wait times out
                connection.set_policy_flags(images if filming else [], [] if filming else images)
        try:
            event = connection.poll(_POLL_SECONDS)
        except (leap.LeapError, KeyError, ValueError):
            link.stopping.wait(0.002)  # some of these return at once
            continue
        if event.type == leap.EventType.Tracking:
            heard = time.monotonic()
            stamp = time.perf_counter_ns() - 1000 * (leap.get_now() - event.timestamp)
            link.send(to_hand_frame(_copied(event), stamp, mount or "desktop"))
            link.report(True, "Tracking")
        elif viewer and filming and event.type == leap.EventType.Image:
            if (now := time.perf_counter_ns()) - shown >= _IMAGE_PERIOD:
                shown = now
                _show(viewer, event.image[0].c_data, now)
        elif event.type in (leap.EventType.Connection, leap.EventType.Device):
            connected, filming = True, None  # a policy is for the camera that was there
            if mount:
                connection.set_tracking_mode(getattr(leap.TrackingMode, _MODES[mount]))
        elif event.type == leap.EventType.DroppedFrame:
            link.drop(1)
        elif event.type == leap.EventType.DeviceLost:
            link.report(False, _NO_CAMERA)
        elif event.type == leap.EventType.ConnectionLost:
            raise PuppetError("Ultraleap's tracking service stopped; reconnecting")


def _copied(event: Any) -> LeapFrame:
    """Copies a tracking event, because the library reuses its memory at the next poll."""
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


def _show(viewer: Viewer, image: Any, stamp: int) -> None:
    """Gives the viewer a copy of an image, which the bindings expose only as a C structure."""
    ffi, shape = importlib.import_module("leapc_cffi").ffi, image.properties
    if image.data and shape.bpp == 1 and (size := shape.height * shape.width):
        pixels = np.frombuffer(ffi.buffer(image.data, image.offset + size), np.uint8)
        viewer.show(Infrared(stamp, pixels[image.offset :].reshape(shape.height, -1).copy()))


def _point(vector: Any) -> Vec:
    return (vector.x, vector.y, vector.z)
