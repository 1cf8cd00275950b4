"""A stand-in for Ultraleap's `leap` bindings, with their names, errors and reused memory."""

import enum
import time
from collections import deque
from types import ModuleType
from types import SimpleNamespace as Fields

EventType = enum.Enum("EventType", "Connection ConnectionLost Device DeviceLost Tracking Policy")
TrackingMode = enum.Enum("TrackingMode", "Desktop HMD ScreenTop Unknown", start=0)
HandType = enum.Enum("HandType", "Left Right", start=0)


class LeapError(Exception):
    pass


class LeapTimeoutError(LeapError):
    pass


class LeapConnectionAlreadyOpen(LeapError):
    pass


def now():
    return time.monotonic_ns() // 1000 - 777_000_000  # the library's clock is its own


def leap_module(events):
    """`events` are event types, exceptions, and frames with full bones as the service has them."""
    module, waiting, lent = ModuleType("leap"), deque(events), []
    module.modes, module.open_connections = [], set()

    def vector(values):
        lent.append(Fields(**dict(zip("xyz", values, strict=True))))
        return lent[-1]

    def digit(finger):
        ends = [vector(finger[f"{name}Position"]) for name in ("carp", "mcp", "pip", "dip", "btip")]
        bones = [Fields(prev_joint=ends[n], next_joint=ends[n + 1]) for n in range(4)]
        return Fields(finger_id=finger["id"], bones=bones, distal=bones[3])

    def hand(one, frame):
        fingers = [finger for finger in frame["pointables"] if finger["handId"] == one["id"]]
        position, normal = vector(one["palmPosition"]), vector(one["palmNormal"])
        return Fields(
            id=one["id"],
            type=HandType[one["type"].title()],
            confidence=1.0,
            pinch_strength=one["pinchStrength"],
            palm=Fields(position=position, normal=normal, direction=vector(one["direction"])),
            arm=Fields(next_joint=vector(one["wrist"])),
            digits=[digit(finger) for finger in sorted(fingers, key=lambda f: f["type"])],
        )

    class Connection:
        def connect(self, *, auto_poll=True, timeout=10):
            assert not auto_poll, "poll() is refused beside the polling thread"
            if self in module.open_connections:
                raise LeapConnectionAlreadyOpen
            module.open_connections.add(self)

        def disconnect(self):
            module.open_connections.discard(self)

        def set_tracking_mode(self, mode):
            module.modes.append(mode)

        def poll(self, timeout=None):
            while lent:
                vars(lent.pop()).update(x=9e9, y=9e9, z=9e9)
            if not waiting:
                time.sleep(timeout)
                raise LeapTimeoutError
            event = waiting.popleft()
            if isinstance(event, Exception):
                raise event
            if isinstance(event, EventType):
                return Fields(type=event)
            hands = [hand(one, event) for one in event["hands"]]
            return Fields(type=EventType.Tracking, timestamp=now() - 20_000, hands=hands)

    exported = (Connection, EventType, TrackingMode, HandType, LeapError)
    vars(module).update({item.__name__: item for item in exported}, get_now=now)
    return module
