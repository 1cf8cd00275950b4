"""The state that the editor publishes: of the project, the shot and the playhead."""

from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from msgspec import Struct

from hand_puppet_nodes.cleaning.settings import Finding
from hand_puppet_nodes.geometry.compiled import Floats
from hand_puppet_nodes.posing.state import KeyMark
from hand_puppet_nodes.rig.face import NO_VALUES, Values
from hand_puppet_nodes.shot.model import ShotModel
from hand_puppet_nodes.shot.named_clips import NamedClip
from hand_puppet_nodes.shot.takes import Take

NodeSettings = dict[str, dict[str, Any]]  # by node, then by name
SpansByPart = dict[str, list[tuple[float, float]]]  # in seconds
Showing = Literal["live", "shot", "take", "clip"]
SAMPLES = ".poses"  # the suffix of a file of sampled poses, for a video
FACES = ".faces"  # the suffix of the file of faces beside it
LAYER_FPS = 120  # the frames that `Stack` counts in


class ActorPose(NamedTuple):
    rig: int
    joints: Floats  # (n, 7), as in `pose`, in the frame of the actor's placement
    field_of_view: float = 0.0  # of a camera
    face: Values = NO_VALUES  # of a character


@dataclass(frozen=True, eq=False)
class ShotPose:
    """Every actor's pose at the playhead."""

    stamp: int
    seconds: float  # the playhead
    actors: dict[int, ActorPose]


class ShotName(Struct, frozen=True):
    id: int
    name: str


class ShotState(Struct, frozen=True):
    """The open shot, with what is selected in it and what cannot be played."""

    shot: ShotModel  # as it is on the stage: with any drag, and with a take or a clip that is shown
    end: float
    shots: list[ShotName]
    selected: int | None  # the selected actor
    lead: int | None  # the character that `rig`, `pose` and `grabs` are about
    strip: int | None  # the selected strip
    keys: int | None  # the strip that posing and `timeline/` edit
    stored: list[int]  # the actors' rigs that can be read from the project's file
    loading: list[int]  # strips that are not played yet
    problems: dict[int, str]  # why a strip or an actor cannot be played
    links: dict[int, str]  # actors that another namespace performs
    version: Literal[1] = 1
    findings: dict[int, list[Finding]] = {}  # of each strip that has been checked as it is


class Layer(Struct, frozen=True):
    """A summary of a track that is not of posed keys. Its frames count from the shot's start."""

    id: int
    name: str
    parts: list[str]
    joints: list[int]
    first: int
    last: int
    fade_in: int = 0
    fade_out: int = 0
    weight: float = 1.0
    muted: bool = False
    base: bool = False


class Stack(Struct, frozen=True):
    """An actor's layers, from the bottom up."""

    rig: int | None = None
    layers: list[Layer] = []
    fps: int = LAYER_FPS
    begins: float = 0.0


class Posed(Struct, frozen=True):
    """A character for which the selected actor has keys."""

    rig: int
    character: str
    keys: int
    shown: bool  # whether these are in use, on that character or carried over to another


class Correction(Struct, frozen=True):
    """A user's correction of the roles that were detected on a character."""

    original: int  # the character's rig as it was opened
    rig: int  # and as this role map makes it
    roles: str


class Overview(Struct, frozen=True):
    """The project's takes, settings, keys and layers, and what undo and redo would do."""

    path: str
    takes: list[Take]
    settings: NodeSettings
    undo: str  # what `undo` would take back
    version: Literal[1] = 1
    redo: str = ""
    keys: list[KeyMark] = []
    stack: Stack = Stack()
    stepped: tuple[int, str] = (0, "")  # how many undos and redos there were, and what the last did
    posed: list[Posed] = []
    schemes: dict[str, str] = {}  # the user's own by name, each as the parameter takes it
    corrections: list[Correction] = []
    named_clips: list[NamedClip] = []  # of the lead's character, in any shot


class Layering(Struct, frozen=True):
    """What is armed for recording over the shot. Times are seconds from the shot's start."""

    playhead: float  # before the punch, even below 0, during a count-in
    offered: list[str]  # the selected actor's parts
    armed: list[str]
    punch: tuple[float, float] | None
    fade: float
    loading: bool
    joints: list[int] = []  # of the armed parts


class Transport(Struct, frozen=True):
    """The state of recording and playback."""

    state: Literal["idle", "counting", "recording", "playing", "paused"]
    take: int | None
    seconds: float  # left of the count-in, recorded so far, or the place in the take
    count_in: float
    automatic: bool
    problem: str
    version: Literal[1] = 1
    speed: float = 1.0  # seconds played for each second of the clock
    layering: Layering | None = None
    showing: Showing = "live"
    playhead: float = 0.0  # seconds into the shot, whatever is showing
    running: bool = False  # whether the playhead moves
    loading: bool = False  # playback is waiting for motion to be loaded
    span: tuple[float, float] = (0.0, 0.0)  # the seconds that play, and that a video covers


class Audio(Struct, frozen=True):
    """The open shot's audio."""

    name: str = ""  # the file's; empty if there is none
    id: int = 0  # a checksum of its content
    offset: float = 0.0  # seconds into the shot at which it begins
    volume: float = 1.0
    version: Literal[1] = 1
    lead: float = 0.0  # seconds into the shot at which what is on the stage starts


class ClipResult(Struct, frozen=True):
    """The open clip after retargeting and key reduction."""

    name: str  # of its file or take
    rig: int
    clips: list[str]  # all that its file has
    duration: float
    report: dict[str, Any]
    curve: list[float]  # at even times: the worst error in millimetres, or the method's guide
    contacts: SpansByPart
    line_of_action: list[list[list[float]]]  # each joint's weight, by curve and control point


class ClipState(Struct, frozen=True):
    """The open clip, and the progress of the job that works on it."""

    state: Literal["closed", "working", "ready"] = "closed"
    revision: int = 0  # the newest request that has been met or has failed
    share: float = 0.0
    problem: str = ""  # why that request failed
    take: int | None = None
    settings: dict[str, Any] = {}
    result: ClipResult | None = None
    version: Literal[1] = 1
