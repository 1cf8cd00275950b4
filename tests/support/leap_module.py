"""A stand-in for Ultraleap's `leap` bindings, with their names, errors and reused memory."""

import ctypes
import enum
import sys
import time
from collections import deque
from types import ModuleType
from types import SimpleNamespace as Fields

EventType = enum.Enum(
    "EventType", "Connection ConnectionLost Device DeviceLost Tracking Policy Image DroppedFrame"
)
PolicyFlag = enum.Enum("PolicyFlag", {"Images": 2})
TrackingMode = enum.Enum("TrackingMode", "Desktop HMD ScreenTop Unknown", start=0)
HandType = enum.Enum("HandType", "Left Right", start=0)


class LeapError(Exception):
    pass


class LeapTimeoutError(LeapError):
    pass


class LeapConnectionAlreadyOpen(LeapError):
    pass


def now():
    return time.perf_counter_ns() // 1000 - 777_000_000  # the library's clock is its own


def cffi_module():
    module = ModuleType("leapc_cffi")
    module.ffi = Fields(buffer=lambda at, size: (ctypes.c_char * size).from_address(at))
    return module


def leap_module(events, pictures=None):
    """`events` are event types, exceptions, and frames with full bones as the service has them.

    `pictures` are the two cameras' rows of bytes, which follow for as long as they are asked for.
    """
    module, waiting, lent = ModuleType("leap"), deque(events), []
    module.modes, module.open_connections, module.waiting = [], set(), waiting
    module.policy, module.enums = set(), Fields(PolicyFlag=PolicyFlag)
    memory = ctypes.create_string_buffer(4096)

    def images():
        content = b"".join(row for picture in pictures for row in picture)
        memory.raw = bytes(16) + content
        shape = Fields(height=len(pictures[0]), width=len(pictures[0][0]), bpp=1)
        return [
            Fields(c_data=Fields(properties=shape, data=ctypes.addressof(memory), offset=16 + at))
            for at in (0, len(content) // 2)
        ]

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
        def __init__(self, *, response_timeout=10):
            self._response_timeout = response_timeout

        def set_policy_flags(self, flags_to_set=None, flags_to_clear=None):
            module.policy = module.policy - {*(flags_to_clear or ())} | {*(flags_to_set or ())}
            time.sleep(self._response_timeout)  # nothing polls meanwhile
            raise LeapTimeoutError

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
            ctypes.memset(memory, 0, len(memory))
            if not waiting and pictures and PolicyFlag.Images in module.policy:
                time.sleep(0.005)
                return Fields(type=EventType.Image, image=images())
            if not waiting:
                time.sleep(timeout)
                raise LeapTimeoutError
            event = waiting.popleft()
            if isinstance(event, Exception):
                raise event
            if event is EventType.DeviceLost:
                module.policy = set()
            if isinstance(event, EventType):
                return Fields(type=event)
            hands = [hand(one, event) for one in event["hands"]]
            return Fields(type=EventType.Tracking, timestamp=now() - 20_000, hands=hands)

    exported = (Connection, EventType, TrackingMode, HandType, LeapError)
    vars(module).update({item.__name__: item for item in exported}, get_now=now)
    return module


if __name__ == "__main__":  # `leap_driver`, with a camera
    from hand_puppet_nodes.cli.main import node

    leap = leap_module([EventType.Connection], ([b"left"], [b"not!"]))
    sys.modules.update(leap=leap, leapc_cffi=cffi_module())
    sys.argv[0] = "leap_driver"
    sys.exit(node())
