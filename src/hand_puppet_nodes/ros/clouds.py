"""Point clouds as the bytes that DDS sends. rclpy takes longer to make and convert a message than
the solver takes for a frame, and from one frame to the next only the stamp and the data change.
"""

import struct

from hand_puppet_nodes.messages.fields import Message

_OPENING = struct.Struct("<4siI")
_LITTLE_ENDIAN_CDR = b"\0\1\0\0"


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
