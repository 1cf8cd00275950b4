"""A model with a motion of its nodes: what every clip file is read into, and written from."""

from dataclasses import dataclass

from hand_puppet_nodes.animation.motion import Motion
from hand_puppet_nodes.formats.gltf import Gltf


@dataclass(frozen=True, eq=False)
class Footage:
    name: str  # the clip's; empty for a character that has none, whose motion is one frame at rest
    gltf: Gltf  # at rest, in metres with y up; its own animations count for nothing
    nodes: list[int]  # the glTF node of each of the motion's
    motion: Motion
    stepped: frozenset[tuple[int, str]] = frozenset()  # glTF nodes' paths that jump at each key
