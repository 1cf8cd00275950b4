"""A character's named clips, for export to a game engine. Each is a range of a shot."""

from collections.abc import Iterable
from typing import Annotated, Literal

from msgspec import Meta, Struct

from hand_puppet_nodes.shot.model import Seconds, ShotModel

MOST_CLIPS = 500


class NamedClip(Struct, frozen=True):
    id: int
    name: str
    shot: int
    actor: int
    start: Seconds
    end: Seconds
    loop: Literal["no", "whole", "left", "right"] = "no"  # left or right: one stride of that foot
    travel: Literal["root", "hips", "none"] = "root"
    tolerance: Annotated[float, Meta(ge=0)] = 0.0  # millimetres; 0 to suit the motion


def clips_of(clips: Iterable[NamedClip], shots: Iterable[ShotModel], rig: int) -> list[NamedClip]:
    """The clips of every actor that has this rig. Clips of a deleted shot or actor are left out."""
    rigs = {(shot.id, actor.id): actor.rig for shot in shots for actor in shot.actors}
    return [clip for clip in clips if rigs.get((clip.shot, clip.actor)) == rig]
