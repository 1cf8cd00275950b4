"""What a project says of its audio track."""

from typing import Literal

import msgspec


class Audio(msgspec.Struct, frozen=True):
    name: str = ""  # the file's; empty if there is no track
    id: int = 0  # a checksum of its content
    offset: float = 0.0  # seconds into the shot at which it begins
    volume: float = 1.0
    version: Literal[1] = 1
    lead: float = 0.0  # seconds into the shot at which what is on the stage starts
