"""The request to the job that works on the open clip, and its result.

Every request is complete in itself, so a worker that has died can be replaced by a new one.
"""

from dataclasses import asdict, dataclass, replace
from typing import Any, NamedTuple, cast

import msgspec
from msgspec import Struct

from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.files import EXPORT_SUFFIXES, MEGABYTE
from hand_puppet_nodes.formats.clip_settings import Reading
from hand_puppet_nodes.motion.keys.settings import check_tolerance, tolerance_setting
from hand_puppet_nodes.settings import check_fps, only, setting
from hand_puppet_nodes.shot.model import ClipSource, Source, StoredFile, TakeSource
from hand_puppet_nodes.shot.sources import Samples
from hand_puppet_nodes.shot.state import ClipResult, SpansByPart
from hand_puppet_nodes.shot.takes import Take

PICTURE, CONTACTS = ".png", ".yaml"


@dataclass(frozen=True)
class Choices(Reading):
    """The open clip's settings: how it is read, retargeted and reduced to keys.

    It repeats some of `Keying`'s fields, since that module is too slow to import in a live process.
    """

    tolerance: float = tolerance_setting()
    method: str = setting(
        "optimal",
        "The method that chooses the keys.",
        among=("optimal", "mutual-information", "line-of-action"),
    )
    curves: str = setting("linear", "The interpolation between keys.", among=("linear", "cubic"))
    per_part: bool = setting(False, "Whether each part of the body has its own keys.")
    format: str = setting(
        "glb",
        "The format that the keys are made for.",
        among=tuple(one[1:] for one in EXPORT_SUFFIXES),
    )
    fps: float = setting(
        0.0, "The frame rate that keys fall on; 0 uses the clip's own.", within=(0, 1000)
    )
    root: str = setting(
        "auto",
        "Where the body's path along the floor comes from.",
        among=("auto", "clip", "contacts"),
    )
    contacts: str = setting("{}", "Contacts to use instead of the detected ones, as JSON.")
    contacts_file: str = setting("", "A YAML file to read the contacts from.")

    def __post_init__(self) -> None:
        check_tolerance(self.tolerance)
        check_fps(self.fps)
        if len(self.contacts) > MEGABYTE:
            raise PuppetError("parameter 'contacts' is over the limit of 1 MB")
        self.spans()

    def spans(self) -> SpansByPart:
        try:
            return msgspec.json.decode(self.contacts or "{}", type=SpansByPart)
        except ValueError as error:
            example = '{"leftFoot": [[0, 0.5], [1.2, 1.8]]}'
            raise PuppetError(f"parameter 'contacts' must be JSON such as {example}") from error


class ClipRequest(Struct, frozen=True):
    """A file or a take, to be put on a rig with these settings."""

    file: StoredFile | None
    take: Take | None
    choices: Choices
    rig: int

    @property
    def name(self) -> str:
        return self.file.name if self.file else cast(Take, self.take).name

    def choosing(self, **changes: Any) -> "ClipRequest":
        return ClipRequest(self.file, self.take, replace(self.choices, **changes), self.rig)

    def is_same_clip(self, other: "ClipRequest") -> bool:
        own, its = ((one.file, one.take and one.take.id, one.choices.clip) for one in (self, other))
        return own == its

    def source(self) -> Source:
        """The clip as a strip's source, with every frame rather than keys."""
        if self.file is None:
            return TakeSource(cast(Take, self.take).id)
        return clip_source(self.file, self.choices, self.choices.root, self.choices.contacts)


class Reduced(NamedTuple):
    """What the open clip's job returns."""

    result: ClipResult
    contacts: str  # the edited contacts, as JSON
    keyed: Samples
    original: Samples | None  # None if the editor already has it


def clip_source(
    file: StoredFile, reading: Reading, root: str = "auto", contacts: str = "{}"
) -> ClipSource:
    return ClipSource(file, **asdict(only(Reading, reading)), root=root, contacts=contacts)
