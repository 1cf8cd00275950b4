"""Reading lz-string's Base64 text, in which LeapJS publishes recordings.

The packaged ports take seconds for each second of a recording, and cannot bound their output.
"""

import base64

from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.files import MEGABYTE

_REVERSED_BITS = bytes(int(f"{byte:08b}"[::-1], 2) for byte in range(256))
_BYTE, _END = 0, 2  # codes 0 and 1 announce a new letter of 8 or 16 bits


def decompress(text: str, limit: int) -> str:
    damaged = PuppetError("is cut off or damaged lz-string text; copy it again")
    try:
        stream = base64.b64decode("".join(text.split()).rstrip("=") + "A==").translate(
            _REVERSED_BITS
        )
    except ValueError as error:
        raise damaged from error
    # Seven bytes hold any code and its letter. The first code is two bits wide.
    pieces: list[str] = []
    entries, previous = ["", "", ""], ""
    place, size, width, end = 0, 0, 2, 8 * len(stream)
    while True:
        bits = int.from_bytes(stream[place >> 3 : (place >> 3) + 7], "little") >> (place & 7)
        code, count = bits & (1 << width) - 1, len(entries)
        place += width
        if code < _END:
            letter_width = 8 if code == _BYTE else 16
            entries.append(piece := chr(bits >> width & (1 << letter_width) - 1))
            place += letter_width
        elif code == _END and place < end:
            return "".join(pieces)
        elif code < count:
            piece = entries[code]
        elif code == count and previous:
            piece = previous + previous[0]
        else:
            raise damaged
        if place >= end:
            raise damaged
        if previous:
            entries.append(previous + piece[0])
        pieces.append(previous := piece)
        width = len(entries).bit_length()
        if (size := size + len(piece)) > limit:
            raise PuppetError(f"unpacks to more than the limit of {limit // MEGABYTE} MB")
