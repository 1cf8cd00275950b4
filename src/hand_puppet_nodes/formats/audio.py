"""Audio files are told by how they begin, and otherwise left for a browser to decode."""

import re
from pathlib import Path

from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.files import MEGABYTE, read_bytes

LARGEST_AUDIO = 128 * MEGABYTE

# WAV, Ogg, FLAC, M4A, a tag, and the first frame of an MP3, which may follow some padding.
_BEGINNINGS = re.compile(rb"RIFF....WAVE|OggS|fLaC|....ftyp|ID3|\0*\xff[\xe2-\xfd]", re.DOTALL)


def read_audio(path: Path) -> bytes:
    content = read_bytes(path, LARGEST_AUDIO)
    if not _BEGINNINGS.match(content[:4096]):
        raise PuppetError("is not a WAV, MP3, Ogg, FLAC or M4A file; convert it to one of those")
    return content
