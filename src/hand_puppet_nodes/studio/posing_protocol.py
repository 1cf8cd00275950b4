"""The messages for the page's grabs, and what each tab is holding."""

from itertools import count
from typing import Annotated, Literal

import msgspec

from hand_puppet_nodes.rig.skeleton import MOST_JOINTS

_Metres = Annotated[float, msgspec.Meta(ge=-5e3, le=5e3)]
_Place = tuple[_Metres, _Metres, _Metres]
_Component = Annotated[float, msgspec.Meta(ge=-2, le=2)]
_Joint = Annotated[int, msgspec.Meta(ge=0, lt=MOST_JOINTS)]

_MOST_HOLDS = 16
_TABS = count(1)


class PageGrab(msgspec.Struct, tag="grab", frozen=True):
    """A grab, of the joint with this index."""

    client: Annotated[str, msgspec.Meta(pattern=r"^[a-z0-9-]{1,32}\Z")]
    event: Literal["down", "move", "up"]
    joint: _Joint
    position: _Place
    rotation: tuple[_Component, _Component, _Component, _Component]
    point: _Place | None = None
    control: Literal["", "rotate", "cancel"] = ""
    mesh: bool = False  # then `joint` is the number of one of its handles


class TabHolds:
    """What one tab is holding, under client names that no other tab has."""

    def __init__(self) -> None:
        self._prefix = f"tab{next(_TABS)}/"
        self._held: dict[str, PageGrab] = {}

    def admit(self, hold: PageGrab) -> PageGrab | None:
        hold = msgspec.structs.replace(hold, client=self._prefix + hold.client)
        begins = hold.event == "down" and len(self._held) < _MOST_HOLDS
        if not begins and hold.client not in self._held:
            return None
        self._held[hold.client] = hold
        return self._held.pop(hold.client) if hold.event == "up" else hold

    def releases(self) -> list[PageGrab]:
        """A release for each grab, where it was last held, so that its pose is keyed."""
        return [msgspec.structs.replace(hold, event="up") for hold in self._held.values()]
