"""Reading lz-string's Base64 text, in which LeapJS publishes recordings.

The packaged ports take seconds for each second of a recording, and cannot bound their output.
"""

import base64

from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.files import MEGABYTE

_REVERSED_BITS = bytes(int(f"{byte:08b}"[::-1], 2) for byte in range(256))
_BYTE, _WORD, _END = 0, 1, 2  # codes that are not dictionary entries


def decompress(text: str, limit: int) -> str:
    damaged = PuppetError("is cut off or damaged lz-string text; copy it again")
    try:
        stream = base64.b64decode("".join(text.split()).rstrip("=") + "A==").translate(_REVERSED_BITS)
    except ValueError as error:
        raise damaged from error
    place, size = 0, 0

    def take(width: int) -> int:
        nonlocal place
        byte, bit = divmod(place, 8)
        place += width
        if place > 8 * len(stream):
            raise damaged
        return int.from_bytes(stream[byte : byte + 5], "little") >> bit & (1 << width) - 1

    entries, pieces, previous = ["", "", ""], [], ""
    while (code := take(len(entries).bit_length() if previous else 2)) != _END:
        if code in (_BYTE, _WORD):
            entries.append(chr(take(8 if code == _BYTE else 16)))
            code = len(entries) - 1
        if code > len(entries) or (code == len(entries) and not previous):
            raise damaged
        piece = entries[code] if code < len(entries) else previous + previous[0]
        if previous:
            entries.append(previous + piece[0])
        pieces.append(previous := piece)
        if (size := size + len(piece)) > limit:
            raise PuppetError(f"unpacks to more than the limit of {limit // MEGABYTE} MB")
    return "".join(pieces)
