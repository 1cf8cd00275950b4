"""The arguments of the recorder's services."""

from dataclasses import dataclass

from hand_puppet_nodes.geometry.clock import LONGEST, SECOND
from hand_puppet_nodes.settings import Settings, setting

_LONGEST = 2 * LONGEST / SECOND


@dataclass(frozen=True)
class Which(Settings):
    take: str = setting("", "A take's id or name; the newest if left out.")


@dataclass(frozen=True)
class Play(Which):
    at: float = setting(-1.0, "Seconds into it; -1 for its trimmed start.", within=(-1, _LONGEST))
    paused: bool = setting(False, "Hold that pose.")
    loop: bool = setting(False, "Play until stopped.")


@dataclass(frozen=True)
class Rename(Which):
    name: str = setting("", "Its new name.")


@dataclass(frozen=True)
class Trim(Which):
    start: float = setting(0.0, "Seconds into the untrimmed take.", within=(0, _LONGEST))
    end: float = setting(_LONGEST, "The same; its end if left out.", within=(0, _LONGEST))


@dataclass(frozen=True)
class ExportTo(Which):
    path: str = setting("", "A .glb, .gltf, .bvh or .fbx; a .glb beside the project if left out.")
    fps: float = setting(0.0, "Keys on this rate's frames; 0 for each pose.", within=(0, 1000))
