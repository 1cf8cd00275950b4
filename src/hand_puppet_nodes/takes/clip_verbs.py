"""The arguments of the services for the open clip."""

from dataclasses import dataclass, fields

import msgspec

from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.files import MEGABYTE
from hand_puppet_nodes.formats.clip_settings import Naming, Reading
from hand_puppet_nodes.geometry.clock import LONGEST_CLIP
from hand_puppet_nodes.motion.open_clip import SpansByPart
from hand_puppet_nodes.settings import Settings, setting
from hand_puppet_nodes.takes.verbs import FORMATS, check_fps

PICTURE, CONTACTS = ".png", ".yaml"


@dataclass(frozen=True)
class Choices(Reading):
    """Some of `Keying`'s are repeated, since its module is too heavy for the live process."""

    tolerance: float = setting(10.0, "Millimetres that any joint may stray.", within=(0.01, 10_000))
    method: str = setting(
        "optimal",
        "How the keys are chosen.",
        among=("optimal", "mutual-information", "line-of-action"),
    )
    curves: str = setting(
        "linear", "What runs between keys; FBX's are linear.", among=("linear", "cubic")
    )
    format: str = setting("glb", "The format that the keys are made for.", among=FORMATS)
    fps: float = setting(0.0, "Keys on this rate's frames; 0 for its own.", within=(0, 1000))
    root: str = setting(
        "auto", "Where the body's path comes from.", among=("auto", "clip", "contacts")
    )
    contacts: str = setting("{}", "In place of those detected, as JSON.")
    contacts_file: str = setting("", "A YAML file to read them from.")

    def __post_init__(self) -> None:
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

    def reading(self) -> Reading:
        return Reading(**{one.name: getattr(self, one.name) for one in fields(Reading)})


@dataclass(frozen=True)
class Open(Choices):
    path: str = setting("", "A BVH, glTF, FBX or project file.")
    take: str = setting("", "Or a take's id or name; the newest if both are left out.")

    def choices(self) -> Choices:
        return Choices(**{one.name: getattr(self, one.name) for one in fields(Choices)})


@dataclass(frozen=True)
class PlayClip(Settings):
    at: float = setting(-1.0, "Seconds into it; -1 for where it is.", within=(-1, LONGEST_CLIP))
    paused: bool = setting(False, "Hold that pose.")


@dataclass(frozen=True)
class _ClipFile(Settings):
    path: str = setting("", "A file, whose name gives its kind.")
    kind: str = setting(
        "keys",
        "What to write beside the project, with no path.",
        among=("keys", "picture", "contacts"),
    )


@dataclass(frozen=True)
class ExportClip(Naming, _ClipFile):
    pass
