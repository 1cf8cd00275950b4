"""Cues: changes to a step's settings or state, each tied to the frame at which it happened.

With them, recorded hands give the same poses again, in a replay or offline.
"""

from collections import deque
from collections.abc import Iterable, Mapping
from dataclasses import asdict
from typing import Annotated, Any, Generic, Literal, TypeVar

import msgspec

from hand_puppet_nodes.performance.hands.flexion import MEASURES, FourPoints
from hand_puppet_nodes.performance.hands.frame import Side
from hand_puppet_nodes.settings import Settings

S = TypeVar("S", bound=Settings)

Action = Literal["", "restart", "recentre", "settle"]
Stamp = Annotated[int, msgspec.Meta(ge=-(2**62), le=2**62)]  # all that a ROS header can hold
EVERY_STEP, AT_ONCE = "", 0
SOLVER = 2  # raise it when the same hands and settings no longer give the same poses

_Ranges = Annotated[tuple[FourPoints, ...], msgspec.Meta(min_length=5, max_length=5)]
_NO_PREFERENCE = ("", "camera")  # values that leave a character or a view to the recording
_LOCAL = ("calibration_file",)  # a recording must not choose where this machine writes


class Fingers(msgspec.Struct, frozen=True):
    """The finger calibration that was in use."""

    calibration: dict[Side, dict[str, _Ranges]]
    calibrating: bool = False

    def __post_init__(self) -> None:
        for measures in self.calibration.values():
            points = [four for ranges in measures.values() for four in ranges]
            if measures.keys() != {*MEASURES} or not all(a < b < c < d for a, b, c, d in points):
                raise ValueError("a calibration needs four rising points for each measure")


class Cue(msgspec.Struct, frozen=True):
    """An action or new settings for one node's step, or for every step."""

    node: str
    after: Stamp = AT_ONCE  # it holds from the first frame stamped later than this
    action: Action = ""
    settings: dict[str, Any] | None = None  # all that are in use from then on
    chosen: dict[str, Any] = {}  # those that the user set
    fingers: Fingers | None = None
    solver: int = 1  # the SOLVER of the step that announced it
    version: Literal[1] = 1


class Prompter(Generic[S]):
    """Queues one step's cues, and works out which settings apply.

    A recorded setting is used unless the user has chosen that setting for this run.
    """

    def __init__(self, node: str, own: S, chosen: Iterable[str]) -> None:
        self.node, self.own = node, own
        self.chosen = self._preferences(own.rules().keys() & set(chosen))
        self.recorded: dict[str, Any] = {}
        self.fingers: Fingers | None = None  # as recorded
        self._waiting: deque[Cue] = deque(maxlen=10_000)

    @property
    def settings(self) -> S:
        return self.own.updated(self.unchosen(self.recorded))

    def unchosen(self, values: Mapping[str, Any]) -> dict[str, Any]:
        """Those of `values` that a recording may set, since the user has not chosen them."""
        kept = self._preferences(self.chosen)
        kept |= {"roles", *_LOCAL} if "character" in kept else {*_LOCAL}
        return {n: v for n, v in values.items() if n in self.own.rules() and n not in kept}

    def receive(self, cue: Cue) -> None:
        if cue.node in (self.node, EVERY_STEP):
            if cue.after == AT_ONCE:  # a new pass: what the last one never reached is void
                self._keep([one for one in self._waiting if one.after == AT_ONCE])
            self._waiting.append(cue)

    def due(self, stamp: int) -> list[Cue]:
        """Removes and returns the cues that apply from the frame with this stamp."""
        if not self._waiting:
            return []
        cues = [cue for cue in self._waiting if cue.after < max(stamp, 1)]
        self._keep([cue for cue in self._waiting if cue.after >= max(stamp, 1)])
        return cues

    def recall(self, cue: Cue) -> None:
        """Adopts the settings and the calibration that a recorded cue holds."""
        if cue.settings is None:
            return
        # Recordings by solver 1 have no `whole_body`, and were made without it.
        is_paper = cue.solver == 1 and "track_time" in cue.settings
        given = {"whole_body": False} | cue.settings if is_paper else cue.settings
        known = {name: value for name, value in given.items() if name in self.own.rules()}
        recorded = asdict(self.own.updated(known))
        # A choice that equals the recorded value follows the recording's later changes.
        self.chosen -= {name for name in known if recorded[name] == getattr(self.own, name)}
        self.recorded = known
        self.fingers = None if self._preferences(self.chosen & {*_LOCAL}) else cue.fingers

    def _preferences(self, names: set[str]) -> set[str]:
        return {name for name in names if getattr(self.own, name) not in _NO_PREFERENCE}

    def _keep(self, cues: list[Cue]) -> None:
        self._waiting = deque(cues, self._waiting.maxlen)
