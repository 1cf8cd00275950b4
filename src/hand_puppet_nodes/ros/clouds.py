"""Point clouds as the bytes that DDS sends. rclpy takes longer to make and convert a message than
the solver takes for a frame, and from one frame to the next only the stamp and the data change.
"""

import struct
from collections.abc import Callable

from hand_puppet_nodes.geometry.clock import SECOND
from hand_puppet_nodes.messages.fields import CLOUD, Message, header, plain

_OPENING = struct.Struct("<4siI")
_LITTLE_ENDIAN_CDR = b"\0\1\0\0"
_SHAPE = ("height", "width", "fields", "is_bigendian", "point_step", "row_step")


class CloudWriter:
    def __init__(self) -> None:
        self._shape: object = None
        self._description = b""

    def write(self, cloud: Message) -> bytes:
        header, stamp = cloud.header, cloud.header.stamp
        shape = header.frame_id, cloud.height, cloud.width, cloud.point_step, cloud.fields
        if shape != self._shape:
            self._shape, self._description = shape, _described(cloud)
        opening = _OPENING.pack(_LITTLE_ENDIAN_CDR, stamp.sec, stamp.nanosec)
        return b"".join((opening, self._description, cloud.data, bytes([cloud.is_dense])))


class CloudReader:
    """Has `deserialise` read a cloud, unless it is shaped as the last one was."""

    def __init__(self, deserialise: Callable[[bytes], Message]) -> None:
        self._deserialise, self._description, self._end = deserialise, b"", 0
        self._shape: dict[str, object] = {}
        self._frame_id = ""

    def read(self, content: bytes) -> Message:
        start = _OPENING.size + len(self._description)
        is_alike = content[_OPENING.size : start] == self._description
        if is_alike and content[:2] == _LITTLE_ENDIAN_CDR[:2] and 0 < self._end < len(content):
            _, seconds, nanoseconds = _OPENING.unpack_from(content)
            stamped = header(plain, seconds * SECOND + nanoseconds, self._frame_id)
            data, is_dense = content[start : self._end], bool(content[self._end])
            return plain(CLOUD, header=stamped, data=data, is_dense=is_dense, **self._shape)
        cloud = self._deserialise(content)
        self._description, self._frame_id = _described(cloud), cloud.header.frame_id
        self._end = _OPENING.size + len(self._description) + len(cloud.data)
        self._shape = {name: getattr(cloud, name) for name in _SHAPE}
        return cloud


def _described(cloud: Message) -> bytes:
    """The bytes between a cloud's stamp and its data. Small numbers are padded to a word."""
    parts = [_text(cloud.header.frame_id), _words(cloud.height, cloud.width, len(cloud.fields))]
    for field in cloud.fields:
        parts += [_text(field.name), _words(field.offset, field.datatype, field.count)]
    ending = _words(cloud.is_bigendian, cloud.point_step, cloud.row_step, len(cloud.data))
    return b"".join([*parts, ending])


def _words(*numbers: int) -> bytes:
    return struct.pack(f"<{len(numbers)}I", *numbers)


def _text(text: str) -> bytes:
    ended = text.encode() + b"\0"
    return _words(len(ended)) + ended + bytes(-len(ended) % 4)
