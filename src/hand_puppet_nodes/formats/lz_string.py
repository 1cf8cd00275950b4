"""Reading lz-string's Base64 text, in which LeapJS publishes recordings.

The packaged ports take seconds for each second of a recording, and cannot bound their output.
"""

import base64

import numpy as np
from numpy.typing import NDArray

from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.files import MEGABYTE
from hand_puppet_nodes.geometry.compiled import kernel, portable

_BYTE, _END = 0, 2  # codes 0 and 1 announce a new letter of 8 or 16 bits


def decompress(text: str, limit: int) -> str:
    damaged = PuppetError("is cut off or damaged lz-string text; copy it again")
    digits = "".join(text.split()).rstrip("=")
    try:  # it ends on any digit, where Base64 needs whole fours
        stream = np.frombuffer(base64.b64decode(digits + "A" * (-len(digits) % 4)), np.uint8)
    except ValueError as error:
        raise damaged from error
    size = _unpack(stream, np.zeros(0, np.uint16), limit)
    if size > limit:
        raise PuppetError(f"unpacks to more than the limit of {limit // MEGABYTE} MB")
    if size < 0:
        raise damaged
    letters = np.zeros(size, "<u2")
    _unpack(stream, letters, limit)
    return letters.tobytes().decode("utf-16-le", "replace")


@kernel
def _unpack(stream: NDArray[np.uint8], letters: NDArray[np.uint16], limit: int) -> int:
    """Returns the text's length, or -1 if it is damaged. Fills `letters` unless that is empty."""
    entries = [(0, 0), (0, 0), (0, 0)]  # each is a start and a length in the text so far
    place, size, width, previous = 0, 0, 2, 0
    while size <= limit:
        code, place = _bits(stream, place, width), place + width
        if code == _END:
            return size
        if code < 0 or code > len(entries) or (code == len(entries) and not previous):
            return -1
        start, length = entries[code] if code < len(entries) else (size - previous, previous + 1)
        if code < _END:
            letter_width = 8 if code == _BYTE else 16
            start, length = size, 1
            entries.append((size, 1))
            if len(letters):
                letters[size] = _bits(stream, place, letter_width)
            place += letter_width
        for offset in range(length if len(letters) else 0):
            letters[size + offset] = letters[start + offset]
        if previous:
            entries.append((size - previous, previous + 1))
        size, previous = size + length, length
        while len(entries) >> width:
            width += 1
    return size


@portable
def _bits(stream: NDArray[np.uint8], place: int, width: int) -> int:
    """Reads `width` bits at bit `place`, lowest bit first. Returns -1 past the stream's end."""
    if place + width > 8 * len(stream):
        return -1
    number = 0
    for bit in range(width):
        number |= (int(stream[(place + bit) >> 3]) >> (7 - ((place + bit) & 7)) & 1) << bit
    return number
