"""What performs an actor other than the lead: a hand or a Wiimote, or another namespace."""

import math
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import numpy as np

from hand_puppet_nodes.editor.recorder import WARNING, restart_cues
from hand_puppet_nodes.geometry.clock import SECOND
from hand_puppet_nodes.geometry.quaternions import (
    IDENTITY,
    from_euler,
    inverse,
    multiply,
    normalised,
    quat,
    rotate,
)
from hand_puppet_nodes.geometry.vectors import LEFT, moved, sub, vec
from hand_puppet_nodes.messages import topics
from hand_puppet_nodes.performance.hands.frame import PALM, HandFrame
from hand_puppet_nodes.performance.hands.room import Room, Tracked
from hand_puppet_nodes.performance.hands.wiimote import STROKE_GAP
from hand_puppet_nodes.performance.marionette.mapper import View
from hand_puppet_nodes.posing.grabbing.placement import life_size
from hand_puppet_nodes.rig.skeleton import RigPose
from hand_puppet_nodes.runtime.faces import subscribe_to_poses
from hand_puppet_nodes.runtime.node import PuppetNode
from hand_puppet_nodes.runtime.requests import Requests
from hand_puppet_nodes.shot.transform import Transform

_SENSOR_SCALE = 4.0  # metres on the stage for each metre over a fixed sensor


class ActorHandle:
    """Moves and turns a prop or a camera as a hand or a Wiimote moves, seen from the viewer."""

    def __init__(self, node: PuppetNode[Any], moved: Callable[[], None]) -> None:
        self._moved, self._room, self._heading = moved, Room(), 0.0
        self.pose: Transform | None = None  # in the actor's own frame, while it is armed
        self.heading = 0.0  # of the lead's frame, in the actor's
        self._last: dict[int | None, tuple[int, Transform]] = {}  # by hand; None is the Wiimote
        node.subscribe(topics.VIEW, self._look)
        node.subscribe(topics.ROOM, partial(setattr, self, "_room"))
        node.subscribe(topics.WIIMOTE_HANDLE, self._hear_wiimote, lambda: self.pose)

    def hear_hands(self, frame: HandFrame) -> None:
        """Follows one hand: the right, if both are in control."""
        hands = [hand for hand in frame.hands if hand.settled >= 1 and not hand.withdrawing]
        hand = max(hands, key=lambda one: one.side, default=None)
        self._last = {
            key: one for key, one in self._last.items() if key in (None, hand and hand.id)
        }
        if hand and self.pose:
            rotation = quat(hand.rotation) if np.isfinite(hand.rotation).all() else IDENTITY
            in_room = self._room.heading, self._room.scale
            seen = in_room if life_size(hand) else (self._heading, _SENSOR_SCALE)
            self._follow(hand.id, frame.stamp, Transform(vec(hand.joints[PALM]), rotation), *seen)

    def _hear_wiimote(self, handle: Tracked) -> None:
        now = Transform(handle.position, handle.rotation)
        self._follow(None, handle.stamp, now, self._heading, 1.0)

    def _look(self, view: View) -> None:
        x, y, _ = rotate(view.rotation, LEFT)  # this axis stays level when the viewer looks down
        self._heading = math.atan2(-x, y)

    def _follow(
        self, key: int | None, stamp: int, now: Transform, heading: float, gain: float
    ) -> None:
        (then, before), self._last[key] = self._last.get(key, (stamp, now)), (stamp, now)
        if self.pose and abs(stamp - then) < STROKE_GAP * SECOND:
            seen = from_euler((0.0, 0.0, heading + self.heading))
            rotation = multiply(
                multiply(seen, now.rotation), inverse(multiply(seen, before.rotation))
            )
            place = moved(
                self.pose.position, rotate(seen, sub(now.position, before.position)), gain
            )
            self.pose = Transform(place, normalised(multiply(rotation, self.pose.rotation)))
            self._moved()


class PuppetLink:
    """Another namespace's puppet, which is given an actor's character and performs it."""

    def __init__(
        self, node: PuppetNode[Any], namespace: str, failed: Callable[[str], None]
    ) -> None:
        self.namespace, self.actor, self._asked = namespace, 0, 0
        self.pose: RigPose | None = None
        self.heard: Callable[[], None] = lambda: None
        self._requests = Requests(node, failed, f"{namespace}/")
        self._cues = node.publisher(topics.CUES.under(f"{namespace}/"))
        subscribe_to_poses(node, self._hear, lambda: self.actor, f"{namespace}/")

    def cast(self, rig: int, files: Callable[[int], Mapping[str, str]]) -> None:
        if rig != self._asked:
            self._asked = rig
            self._requests.set_parameters("ik_solver", files(rig))

    def restart(self, count_in: float) -> None:
        for cue in restart_cues(self.pose.stamp + WARNING, count_in) if self.pose else ():
            self._cues.send(cue)

    def _hear(self, pose: RigPose) -> None:
        self.pose = pose
        self.heard()
