"""Headers and point clouds, in terms of message fields alone, so that no ROS is needed."""

from collections.abc import Callable, Iterable
from functools import lru_cache
from types import SimpleNamespace
from typing import Any

import numpy as np

from hand_puppet_nodes.errors import PuppetError, listing
from hand_puppet_nodes.geometry.clock import SECOND
from hand_puppet_nodes.geometry.compiled import Floats, Record

Message = Any
Build = Callable[..., Message]  # (type name, **fields) to a message

CLOUD = "sensor_msgs/msg/PointCloud2"
MOST_POINTS = 10_000
POSE_FIELDS = ("x", "y", "z", "qx", "qy", "qz", "qw")

_LATEST = 2**31 * SECOND - 1  # the latest stamp that a header can hold
_DATATYPES = {1: "i1", 2: "u1", 3: "i2", 4: "u2", 5: "i4", 6: "u4", 7: "f4", 8: "f8"}
_CODES = {name: code for code, name in _DATATYPES.items()}


def plain(kind: str, /, **fields: object) -> Message:
    """The `Build` that needs no ROS."""
    return SimpleNamespace(**fields)


def header(build: Build, stamp: int, frame_id: str) -> Message:
    seconds, nanoseconds = divmod(stamp if stamp < _LATEST else _LATEST, SECOND)
    time = build("builtin_interfaces/msg/Time", sec=seconds, nanosec=nanoseconds)
    return build("std_msgs/msg/Header", stamp=time, frame_id=frame_id)


def vector(build: Build, kind: str, parts: Iterable[float]) -> Message:
    """Builds a geometry_msgs Point, Vector3 or Quaternion."""
    return build(f"geometry_msgs/msg/{kind}", **dict(zip("xyzw", map(float, parts), strict=False)))


def placed(build: Build, position: Iterable[float], rotation: Iterable[float]) -> Message:
    """Builds a geometry_msgs Pose."""
    point, orientation = vector(build, "Point", position), vector(build, "Quaternion", rotation)
    return build("geometry_msgs/msg/Pose", position=point, orientation=orientation)


def stamp_of(message: Message) -> int:
    return int(message.header.stamp.sec * SECOND + message.header.stamp.nanosec)


def cloud(build: Build, stamp: int, frame_id: str, points: Record) -> Message:
    """Builds a PointCloud2 from a structured array, whose fields become the cloud's."""
    return build(
        CLOUD,
        header=header(build, stamp, frame_id),
        height=1,
        width=len(points),
        fields=_point_fields(build, points.dtype),
        is_bigendian=False,
        point_step=points.itemsize,
        row_step=points.nbytes,
        data=points.tobytes(),
        is_dense=True,
    )


@lru_cache
def _point_fields(build: Build, layout: Any) -> list[Message]:
    return [
        build(
            "sensor_msgs/msg/PointField",
            name=name,
            offset=offset,
            datatype=_CODES[kind.str[1:]],
            count=1,
        )
        for name, (kind, offset) in layout.fields.items()
    ]


class Points:
    """A cloud's points, read by field name whatever the sender's order, padding and types."""

    def __init__(self, message: Message, required: Iterable[str], most: int = MOST_POINTS) -> None:
        self.count = int(message.height * message.width)
        if self.count > most:
            raise PuppetError(f"more than {most:,} points")
        fields = tuple((field.name, field.offset, field.datatype) for field in message.fields)
        self._names = {name for name, _, _ in fields} if self.count else set()
        if self.count:
            if missing := [name for name in required if name not in self._names]:
                raise PuppetError(f"no field {listing(missing)}")
            step = message.point_step
            try:
                layout = _layout(fields, step, bool(message.is_bigendian))
                strides = (message.row_step or step * message.width, step)
                shape = (message.height, message.width)
                self._points = np.ndarray(shape, layout, message.data, 0, strides).ravel()
            except (KeyError, TypeError, ValueError) as error:
                raise PuppetError("its fields and sizes do not match its data") from error

    def columns(self, names: Iterable[str], default: float = np.nan) -> Floats:
        """(count, len(names)) float64, with `default` for a field that was not sent."""
        wanted = list(names)
        table = np.full((self.count, len(wanted)), default)
        with np.errstate(invalid="ignore"):  # signalling NaNs
            for column, name in enumerate(wanted):
                if name in self._names:
                    table[:, column] = self._points[name]
        return table


@lru_cache
def _layout(fields: tuple[tuple[str, int, int], ...], step: int, big_endian: bool) -> Any:
    names, offsets, codes = zip(*fields, strict=True)
    formats = [(">" if big_endian else "<") + _DATATYPES[code] for code in codes]
    return np.dtype({"names": names, "offsets": offsets, "formats": formats, "itemsize": step})
