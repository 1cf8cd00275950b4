"""What the recorder and the open clip's worker say to each other, a line of JSON at a time.

Every order holds the whole wish, so a worker that has died can be replaced by a new one.
"""

import msgspec

from hand_puppet_nodes.formats.clip_settings import Naming
from hand_puppet_nodes.motion.open_clip import ClipResult
from hand_puppet_nodes.motion.takes import Take
from hand_puppet_nodes.rig.description import Description
from hand_puppet_nodes.takes.clip_verbs import Choices
from hand_puppet_nodes.takes.derived import place_in_shot

GIVE_UP = b"\n"  # sent during an order whose result is no longer wanted


class Source(msgspec.Struct, frozen=True):
    path: str
    name: str
    take: Take | None  # if `path` is the recorder's own project
    opening: int  # differs each time that it is opened, so that an edited file is read again

    @property
    def begins(self) -> float:
        """Seconds into the shot."""
        return place_in_shot(self.take) if self.take else 0.0


class Wish(msgspec.Struct, frozen=True):
    source: Source
    choices: Choices
    rig: Description


class Order(msgspec.Struct):
    wish: Wish
    output: str = ""  # a file to write; without one, the clip is to be shown
    timeline_fps: float = 0.0  # or else made into a timeline at this rate
    naming: Naming = Naming()


class Shown(msgspec.Struct):
    """Bytes follow: its times, the keys' poses, and the original's if they are new."""

    result: ClipResult
    contacts: str  # those that override, as `Choices` has them
    frames: int
    with_original: bool


class Reply(msgspec.Struct):
    share: float = 1.0
    done: bool = False
    problem: str = ""
    summary: str = ""  # of what was written
    shown: Shown | None = None
    timeline: bytes = b""
