"""Arguments that several commands share."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any, Self

from hand_puppet_nodes.errors import PuppetError, listing
from hand_puppet_nodes.files import EXPORT_SUFFIXES
from hand_puppet_nodes.formats.clip_settings import ExportOptions, Naming, travel_setting
from hand_puppet_nodes.settings import Settings, check_fps, only, setting
from hand_puppet_nodes.shot.model import LONGEST_SHOT

FORMATS = tuple(suffix[1:] for suffix in EXPORT_SUFFIXES)
LATEST = 2 * LONGEST_SHOT
FAR, ROUND = (-1000, 1000), (-6.3, 6.3)


def moment(description: str = "Seconds into the shot") -> float:
    """Declares an argument for a time in the shot, which defaults to the playhead."""
    return setting(-1.0, f"{description}; the playhead if left out.", within=(-1, LATEST))


@dataclass(frozen=True)
class Changes(Settings):
    """Arguments that remember which of them were given, so that the others change nothing."""

    def updated(self, values: Mapping[str, object]) -> Self:
        vars(updated := super().updated(values))["_given"] = [*values]
        return updated

    def given(self, *names: str) -> dict[str, Any]:
        """Those of the named arguments that the caller gave, with their values."""
        return {name: getattr(self, name) for name in vars(self).get("_given", ()) if name in names}


@dataclass(frozen=True)
class OnActor(Settings):
    actor: str = setting("", "An actor's id or name; the selected one if left out.")


@dataclass(frozen=True)
class Previewed(Changes):
    preview: bool = setting(False, "Only show the change, as a drag does until it is let go.")


@dataclass(frozen=True)
class _File(Settings):
    path: str = setting(
        "", "A .glb, .gltf, .bvh, .fbx or .vrma file; beside the project if left out."
    )
    in_place: bool = setting(False, "Leave out the travel and the turning of a walk.")
    travel: str = travel_setting()


@dataclass(frozen=True)
class Exporting(Naming, _File):
    pass


@dataclass(frozen=True)
class ExportPoses(Exporting):
    fps: float = setting(
        0.0, "The output's frame rate; 0 keeps the motion's own.", within=(0, 1000)
    )

    def __post_init__(self) -> None:
        check_fps(self.fps)


def export_options(arguments: Exporting) -> ExportOptions:
    return ExportOptions(
        getattr(arguments, "fps", 0.0),
        arguments.in_place,
        only(Naming, arguments),
        arguments.travel,
    )


def changed(name: str, changes: Collection[str]) -> str:
    """Describes an edit of these fields, or raises if there are none."""
    if not changes:
        raise PuppetError("give something to change")
    words = (one.replace("_", " ").replace("fps", "frame rate") for one in changes)
    return f"Changed the {listing(words)} of {name}"
