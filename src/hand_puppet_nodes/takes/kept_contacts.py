"""Contacts that were edited, which the project keeps for each take and each clip of a file."""

import zlib
from pathlib import Path

import msgspec

from hand_puppet_nodes.errors import concerning
from hand_puppet_nodes.files import MEGABYTE
from hand_puppet_nodes.motion.open_clip import SpansByPart
from hand_puppet_nodes.takes.clip_request import Source
from hand_puppet_nodes.takes.project import Project


class KeptContacts:
    """Those of one source, as JSON. A file is known by its content, since each drop moves it."""

    def __init__(self, project: Project, source: Source) -> None:
        self._project, self._name, take = project, source.name, source.take
        self._key = f"take {take.id}" if take else _fingerprint(Path(source.path))
        self._start = take.trim[0] if take and take.trim else 0.0  # a take's are kept untrimmed

    def get(self, clip: str) -> str:
        spans = self._project.catalogue.contacts.get(f"{self._key}/{clip}", {})
        return msgspec.json.encode(_shifted(spans, -self._start)).decode()

    def keep(self, clip: str, clips: list[str], spans: SpansByPart) -> None:
        """The first of a file's `clips` is also the one that opens when none is named."""
        first = ["", *clips[:1]]
        keys = [f"{self._key}/{name}" for name in (first if clip in first else [clip])]
        kept = dict.fromkeys(keys, _shifted(spans, self._start))
        self._project.set_contacts(f"Edited the contacts of {self._name}", kept)


def _shifted(spans: SpansByPart, by: float) -> SpansByPart:
    if not by:
        return spans
    return {
        part: [(max(round(a + by, 9), 0.0), round(b + by, 9)) for a, b in some if b + by >= 0]
        for part, some in spans.items()
    }


def _fingerprint(path: Path) -> str:
    """From its size and its start, so that a large file holds up no frames."""
    with concerning(path), path.open("rb") as file:
        return f"file {path.stat().st_size} {zlib.crc32(file.read(MEGABYTE)):08x}"
