"""Publishing a page's headset as any driver would, and telling every tab where its wearer is."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any, TypeVar

import msgspec

from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.messages import topics
from hand_puppet_nodes.messages.joy import Joy
from hand_puppet_nodes.motion.cues import Cue
from hand_puppet_nodes.performance.hands.frame import HEAD, WORLD, HandFrame, Side
from hand_puppet_nodes.performance.hands.mounts import DESK, parse_mounts
from hand_puppet_nodes.performance.hands.room import Infrared, Room
from hand_puppet_nodes.performance.hands.settings import IdentifierSettings
from hand_puppet_nodes.performance.marionette.mapper import View
from hand_puppet_nodes.runtime.node import PuppetNode
from hand_puppet_nodes.runtime.topics import Subscription
from hand_puppet_nodes.studio.headset_protocol import Controller, Headset, Place, Sensor
from hand_puppet_nodes.studio.tabs import PuppetView

T = TypeVar("T")

_LONGEST_GAP = 1 / 30  # seconds between frames, however slowly the page draws
_PATIENCE = 5.0  # seconds without a word from the page, after which the headset is lost
_NAVIGATION_LAPSE, _HEAD_LAPSE, _SENSOR_LAPSE = 0.3, 1.0, 1.0


class _Fleeting:
    """A channel whose value lapses unless it is repeated."""

    def __init__(self, node: PuppetNode[Any], show: Callable[[Any], None], seconds: float) -> None:
        self._node, self._show, self._seconds = node, show, seconds
        self._heard: float | None = None

    def show(self, value: object) -> None:
        if self._heard is None:
            self._node.after(self._seconds, self._lapse)
        self._heard = self._node.monotonic()
        self._show(value)

    def _lapse(self) -> None:
        if self._heard and (left := self._heard + self._seconds - self._node.monotonic()) > 0:
            self._node.after(left, self._lapse)
        else:
            self._heard = None
            self._show(None)


class HeadsetLink:
    def __init__(
        self,
        node: PuppetNode[Any],
        prefix: str,
        puppet: PuppetView,
        send_hands: Callable[[HandFrame], None],
    ) -> None:
        self._node, self._prefix, self._puppet, self._send_hands = node, prefix, puppet, send_hands
        self._view = node.publisher(topics.VIEW.under(prefix))
        self._head = node.publisher(topics.HEAD.under(prefix))
        self._room = node.publisher(topics.ROOM.under(prefix))
        self._controllers = {
            side: (node.publisher(pose.under(prefix)), node.publisher(joy.under(prefix)))
            for side, (pose, joy) in topics.CONTROLLERS.items()
        }
        self._state, self._heard, self._sent = Headset(), 0.0, 0.0
        self._desk_view: View | None = None
        self._while_worn: list[Callable[[], None]] = []  # what to end when it comes off
        self._infrared: Subscription[Infrared] | None = None
        self._mounts = parse_mounts(())
        self._sensor = self._fleeting("sensor", _SENSOR_LAPSE)
        self._image = _Fleeting(node, partial(setattr, puppet, "infrared"), _SENSOR_LAPSE)
        navigation = self._fleeting("navigation", _NAVIGATION_LAPSE)
        head = self._fleeting("head", _HEAD_LAPSE)
        node.subscribe(topics.NAVIGATION.under(prefix), navigation.show)
        node.subscribe(topics.HEAD.under(prefix), head.show, lambda: puppet.tabs)
        node.subscribe(topics.ROOM.under(prefix), partial(puppet.show, "room"))

    def look(self, view: View) -> None:
        """Publishes a desktop camera's view, unless someone is in VR and so sets the view."""
        self._desk_view = view
        if not self._state.head:
            self._view.send(view)

    def hear(self, headset: Headset) -> None:
        before, self._state, self._heard = self._state, headset, self._node.monotonic()
        self._stream_infrared(bool(headset.head and headset.see_through))
        kept = {one.side for one in headset.controllers if headset.head}
        for one in before.controllers if before.head else ():
            if one.side not in kept:
                self._release(one)
        if headset.head:
            if not before.head:
                self._put_on()
            self._place(headset.room, before.room if before.head else None)
            self._send()
        elif before.head:
            self._take_off(before.room)

    def close(self) -> None:
        self.hear(Headset())

    def _fleeting(self, channel: str, seconds: float) -> _Fleeting:
        return _Fleeting(self._node, partial(self._puppet.show, channel), seconds)

    def _subscribe(self, topic: topics.Topic[T], receive: Callable[[T], None]) -> Subscription[T]:
        return self._node.subscribe(topic.under(self._prefix), receive)

    def _put_on(self) -> None:
        self._puppet.show("worn", True)
        self._while_worn = [
            self._node.every(_LONGEST_GAP / 2, self._keep_up),
            self._subscribe(topics.SETTINGS, self._learn_mounts).close,
            self._subscribe(topics.RAW_HANDS, self._find_sensor).close,
        ]

    def _take_off(self, room: Room) -> None:
        while self._while_worn:
            self._while_worn.pop()()
        self._puppet.show("worn", False)
        self._send_hands(HandFrame(self._node.now(), WORLD))
        self._room.send(msgspec.structs.replace(room, busy=()))
        if self._desk_view:
            self._view.send(replace(self._desk_view, stamp=self._node.now()))

    def _place(self, room: Room, before: Room | None) -> None:
        if room != before:
            self._room.send(room)
        if before is None or room.heading != before.heading:
            self._view.send(View(self._node.now(), room.position, room.rotation))

    def _keep_up(self) -> None:
        if self._node.monotonic() - self._heard > _PATIENCE:
            self.hear(Headset())
        elif self._node.monotonic() - self._sent > _LONGEST_GAP * 0.75:
            self._send()

    def _send(self) -> None:
        if (head := self._state.head) is None:
            return
        self._sent, stamp = self._node.monotonic(), self._node.now()
        self._head.send(head.at(stamp))
        for one in self._state.controllers:
            pose, joy = self._controllers[Side[one.side.upper()]]
            pose.send(one.at(stamp))
            joy.send(Joy(stamp, one.axes, [*one.buttons]))
        self._send_hands(HandFrame(stamp, WORLD, tuple(h.as_hand() for h in self._state.hands)))

    def _release(self, lost: Controller) -> None:
        _, joy = self._controllers[Side[lost.side.upper()]]
        joy.send(Joy(self._node.now(), [0.0] * len(lost.axes), [0] * len(lost.buttons)))

    def _stream_infrared(self, wanted: bool) -> None:
        """Subscribes only while wanted, since a driver takes pictures only for subscribers."""
        if wanted and not self._infrared:
            self._infrared = self._subscribe(topics.INFRARED, self._image.show)
        elif self._infrared and not wanted:
            self._infrared.close()
            self._infrared = self._puppet.infrared = None

    def _learn_mounts(self, cue: Cue) -> None:
        if cue.node == "hand_identifier" and "mounts" in (settings := cue.settings or {}):
            with suppress(PuppetError):
                known = IdentifierSettings().updated({"mounts": settings["mounts"]})
                self._mounts = parse_mounts(known.mounts)

    def _find_sensor(self, frame: HandFrame) -> None:
        if frame.frame_id == HEAD:
            self._sensor.show(Sensor(None))
        elif frame.frame_id not in (WORLD, "virtual"):
            mount = self._mounts.get(frame.frame_id, self._mounts[DESK]).tolist()
            self._sensor.show(Sensor(Place(mount[:3], mount[3:])))
