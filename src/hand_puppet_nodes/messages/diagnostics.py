"""Each node's state, as REP 107 diagnostics."""

from dataclasses import dataclass, field
from enum import IntEnum

from hand_puppet_nodes.messages.fields import Build, Message, header, stamp_of


class Level(IntEnum):
    OK = 0
    WARN = 1
    ERROR = 2
    STALE = 3


@dataclass(frozen=True)
class Status:
    name: str
    level: int
    message: str
    values: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Diagnostics:
    stamp: int
    statuses: list[Status]


def encode(diagnostics: Diagnostics, build: Build) -> Message:
    statuses = [
        build(
            "diagnostic_msgs/msg/DiagnosticStatus",
            level=bytes([status.level]),
            name=status.name,
            message=status.message,
            hardware_id="",
            values=[
                build("diagnostic_msgs/msg/KeyValue", key=key, value=value)
                for key, value in status.values.items()
            ],
        )
        for status in diagnostics.statuses
    ]
    stamped = header(build, diagnostics.stamp, "")
    return build("diagnostic_msgs/msg/DiagnosticArray", header=stamped, status=statuses)


def decode(message: Message) -> Diagnostics:
    statuses = [
        Status(
            one.name, _level(one.level), one.message, {pair.key: pair.value for pair in one.values}
        )
        for one in message.status
    ]
    return Diagnostics(stamp_of(message), statuses)


def _level(octet: bytes | int) -> int:
    return octet if isinstance(octet, int) else octet[0]  # from a bag, or from rclpy
