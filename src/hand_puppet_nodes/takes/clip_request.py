"""What the open clip's worker is asked, and what it answers.

Every request is whole, so a worker that has died can be replaced by a new one.
"""

import msgspec

from hand_puppet_nodes.geometry.compiled import Floats
from hand_puppet_nodes.motion.open_clip import ClipResult
from hand_puppet_nodes.motion.takes import Take
from hand_puppet_nodes.rig.description import Description
from hand_puppet_nodes.takes.clip_verbs import Choices
from hand_puppet_nodes.takes.derived import place_in_shot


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


class Shown(msgspec.Struct):
    """Its poses are in the files `keyed` and `original` of the worker's scratch folder."""

    result: ClipResult
    contacts: str  # those that override, as `Choices` has them
    times: Floats
