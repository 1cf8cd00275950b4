"""The arguments of the services for layers."""

from dataclasses import dataclass

from hand_puppet_nodes.motion.layers.run import SLOWEST
from hand_puppet_nodes.motion.layers.stack import FPS, LAST_FRAME, MOST_LAYERS
from hand_puppet_nodes.settings import Settings, setting

LONGEST = LAST_FRAME / FPS


@dataclass(frozen=True)
class Arm(Settings):
    parts: str = setting(
        "", "Parts, roles or joints, with commas between; none if left out.", listed=True
    )


@dataclass(frozen=True)
class Punch(Settings):
    start: float = setting(0.0, "Seconds into the layers.", within=(0, LONGEST))
    end: float = setting(LONGEST, "The same; their end if left out.", within=(0, LONGEST))
    fade: float = setting(0.25, "Seconds over which each edge is blended.", within=(0, 10))


@dataclass(frozen=True)
class PlayLayers(Settings):
    at: float = setting(-1.0, "Seconds into them; -1 for where they are.", within=(-1, LONGEST))
    paused: bool = setting(False, "Hold that pose.")
    speed: float = setting(1.0, "For playing and recording.", within=(SLOWEST, 1))


@dataclass(frozen=True)
class Base(Settings):
    take: str = setting("", "A take's id or name; the open clip, or the newest, if left out.")


@dataclass(frozen=True)
class WhichLayer(Settings):
    layer: str = setting("", "A layer's id or name; the top one if left out.")


@dataclass(frozen=True)
class Adjust(WhichLayer):
    name: str = setting("", "Its new name.")
    mute: str = setting("keep", "Whether it is left out.", among=("true", "false", "keep"))
    weight: float = setting(-1.0, "From 0 to 1; -1 to keep it.", within=(-1, 1))
    place: int = setting(-1, "How many lie under it; -1 to keep it.", within=(-1, MOST_LAYERS))
