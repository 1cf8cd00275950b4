"""The settings for reading and exporting clips, kept apart from the slow-to-import readers."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.files import EXPORT_SUFFIXES, check_output
from hand_puppet_nodes.settings import Settings, check_fps, setting

# In metres. Carnegie Mellon's library counts in inches over 0.45.
UNITS = {
    "m": 1.0,
    "cm": 0.01,
    "mm": 0.001,
    "dm": 0.1,
    "in": 0.0254,
    "ft": 0.3048,
    "cmu": 0.0254 / 0.45,
}
# For each up axis, the rotation vector that turns it to y, in quarter turns.
UPRIGHTS = {
    "y": (0, 0, 0),
    "z": (-1, 0, 0),
    "x": (0, 0, 1),
    "-y": (0, 0, 2),
    "-z": (1, 0, 0),
    "-x": (0, 0, -1),
}
AXES = tuple(UPRIGHTS)


@dataclass(frozen=True)
class Reading(Settings):
    clip: str = setting("", "Which of a file's clips, by name or number; the first unless told.")
    units: str = setting("auto", "The unit of the file's lengths.", among=("auto", *UNITS))
    up: str = setting("auto", "The file's upward axis.", among=("auto", *AXES))
    t_pose: str = setting(
        "auto",
        "Whether the first frame is a calibration pose to drop, or motion to keep.",
        among=("auto", "drop", "keep"),
    )
    clip_roles: str = setting("", "A YAML map of `role: joint name` for the clip's skeleton.")


@dataclass(frozen=True)
class Naming(Settings):
    """How an exported animation is named, and whether the model's own animations are kept."""

    name: str = setting("", "The animation's name. It replaces any that has this name.")
    only: bool = setting(False, "Leave out the model's own animations.")


DEFAULT_NAMING = Naming()
TRAVELS = ("hips", "root")


def travel_setting() -> str:
    return setting(
        "hips", "What carries [the travel and heading](exporting.md#root-motion).", among=TRAVELS
    )


class ExportOptions(NamedTuple):
    fps: float = 0.0  # 0 keeps the animation's own rate
    in_place: bool = False
    naming: Naming = DEFAULT_NAMING
    travel: str = "hips"
    bvh_unit: float = 1.0  # in metres


@dataclass(frozen=True)
class ClipSet(Settings):
    """How a character's named clips are written."""

    format: str = setting(
        "glb", "Unless a file's name gives it.", among=("glb", "gltf", "fbx", "vrma")
    )
    each: bool = setting(False, "A file for each clip, in a folder or a .zip.")
    fps: float = setting(0.0, "Keys on this rate's frames; 0 for the shot's.", within=(0, 1000))
    curves: str = setting("linear", "What runs between keys.", among=("linear", "cubic"))
    only: bool = setting(False, "Leave out the model's own animations.")

    def __post_init__(self) -> None:
        check_fps(self.fps)

    def for_output(self, output: Path | None) -> "ClipSet":
        """These settings, with the format and the packaging that the output's name implies."""
        suffix = output.suffix.lower() if output else ""
        chosen = replace(self, each=True) if suffix == ".zip" else self
        if output and not chosen.each:
            check_output(
                output, [f".{one}" for one in self.rule("format").among if one != "vrma"] + [".zip"]
            )
            return replace(self, format=suffix[1:])
        if suffix in EXPORT_SUFFIXES:
            raise PuppetError(f"{output}: a file for each clip needs a folder or a .zip")
        return replace(chosen, each=chosen.each or self.format == "vrma")
