"""The arguments of the recorder's services."""

from dataclasses import dataclass

from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.files import EXPORT_SUFFIXES
from hand_puppet_nodes.formats.clip_settings import Naming
from hand_puppet_nodes.geometry.clock import LONGEST, SECOND
from hand_puppet_nodes.settings import Settings, setting

FORMATS = tuple(suffix[1:] for suffix in EXPORT_SUFFIXES)
SHORTEST_PART = 0.3  # seconds of a motion that is joined or closed
_LONGEST = 2 * LONGEST / SECOND


def check_fps(fps: float) -> None:
    """0 stands for a rate that is there already."""
    if 0 < fps < 1:
        raise PuppetError("parameter 'fps' must be 0, or from 1 to 1000")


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
class _File(Settings):
    path: str = setting("", "A .glb, .gltf, .bvh or .fbx; one beside the project if left out.")
    in_place: bool = setting(False, "Leave out the travel and the turning of a walk.")


@dataclass(frozen=True)
class Exporting(Naming, _File):
    pass


@dataclass(frozen=True)
class ExportPoses(Exporting):
    fps: float = setting(0.0, "Keys on this rate's frames; 0 for each pose.", within=(0, 1000))

    def __post_init__(self) -> None:
        check_fps(self.fps)


@dataclass(frozen=True)
class ExportTo(Which, ExportPoses):
    pass


@dataclass(frozen=True)
class Seam(Settings):
    blend: float = setting(0.5, "Seconds over which poses are blended.", within=(0.05, 5))
    find: bool = setting(False, "Cut where the poses are most alike.")


@dataclass(frozen=True)
class Cycling(Seam):
    in_place: bool = setting(False, "Take its travel out.")
    shortest: float = setting(
        0.5, "Seconds that a loop which is found must last.", within=(SHORTEST_PART, _LONGEST)
    )


@dataclass(frozen=True)
class Join(Seam):
    takes: str = setting(
        "", "Ids or names, with commas between; the newest two if left out.", listed=True
    )


@dataclass(frozen=True)
class Cycle(Which, Cycling):
    pass


@dataclass(frozen=True)
class Mixing(Settings):
    offset: float = setting(
        0.0, "Seconds into the shot at which it begins.", within=(-_LONGEST, _LONGEST)
    )
    volume: float = setting(1.0, "1 is as it was recorded.", within=(0, 2))


@dataclass(frozen=True)
class OpenAudio(Mixing):
    path: str = setting("", "A WAV, MP3, Ogg, FLAC or M4A file.")


@dataclass(frozen=True)
class Sample(Settings):
    fps: float = setting(30.0, "Poses a second.", within=(1, 120))
