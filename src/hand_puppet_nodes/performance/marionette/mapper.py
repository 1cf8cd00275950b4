"""The step from identified hands to goals, by one of the schemes."""

import math
from dataclasses import dataclass
from typing import Literal

import msgspec

from hand_puppet_nodes.geometry.clock import StampClock
from hand_puppet_nodes.geometry.quaternions import Quat, rotate
from hand_puppet_nodes.geometry.vectors import FORWARD, ZERO, Vec, lerp
from hand_puppet_nodes.ik.goals import Goals
from hand_puppet_nodes.performance.hands.frame import FINGERS, GRACE, HandFrame, Side
from hand_puppet_nodes.performance.marionette.fingers import FingerControl
from hand_puppet_nodes.performance.marionette.grip import HandGrip, limb_fingers
from hand_puppet_nodes.performance.marionette.schemes import (
    FreeArms,
    Grips,
    Marionette,
    MarionetteScheme,
    Walk,
)
from hand_puppet_nodes.performance.marionette.settings import MapperSettings
from hand_puppet_nodes.performance.marionette.stance import measure_stance
from hand_puppet_nodes.performance.marionette.steering import Paces, Route
from hand_puppet_nodes.performance.marionette.tracking import LONGEST_STEP
from hand_puppet_nodes.performance.marionette.walking.gait import measure_build
from hand_puppet_nodes.performance.marionette.walking.mark import out_of, turned
from hand_puppet_nodes.rig.rig import Rig
from hand_puppet_nodes.rig.roles import SIDES

_SIDE_VIEW = math.sin(math.radians(20))  # within this of side-on, the mapping holds
_HANDS = {False: (Side.RIGHT, Side.LEFT), True: (Side.LEFT, Side.RIGHT)}  # the body's is first
_SCHEMES = {"walk": Walk, "arms": FreeArms}


@dataclass(frozen=True)
class View:
    """The studio's camera, which looks along its own x."""

    stamp: int
    position: Vec
    rotation: Quat


class Controls(msgspec.Struct, frozen=True):
    """Which hand and finger does what just now."""

    view: Literal["front", "back"]
    body_hand: Literal["left", "right"]
    fingers: dict[str, str]  # leftFoot, rightFoot, leftHand and rightHand, to a finger
    move_fingers: bool = False
    move_body: bool = True
    version: int = 1
    scheme: str = "marionette"
    pace: float = 0.0
    turn: float = 0.0
    other_hand: str = "arms"


class PuppetMapper:
    """Turns hands into a humanoid's goals, by the marionette, walk or arms scheme."""

    _grips: dict[Side, HandGrip]
    _fingers: FingerControl

    def __init__(self, rig: Rig, settings: MapperSettings) -> None:
        self._rig, self._stance, self._settings = rig, measure_stance(rig), settings
        self._camera_in_front = True
        self.restart()

    def configure(self, settings: MapperSettings) -> None:
        before, self._settings = self._settings, settings
        if settings.left_handed != before.left_handed or not settings.move_body:
            self._grips = {}
        if settings.scheme != before.scheme:
            self._grips = {}
            self._mark_the_feet()
            self._take_places()

    def change_rig(self, rig: Rig) -> None:
        """Switches to a character that starts at the origin. The hands stay in control."""
        self._rig, self._stance = rig, measure_stance(rig)
        self._fingers = FingerControl(rig, self._fingers.following)
        self._route = self._new_route()
        self._take_places()

    def look(self, view: View, heading: float = 0.0, own_weight: float = 1.0) -> None:
        """Notes whether the camera is in front of the character, which mirrors the controls.

        Over layers, the character faces their `heading` plus `own_weight` times the puppet's own.
        """
        heading += own_weight * self._route.place[2]
        x, y, _ = turned(rotate(view.rotation, FORWARD), -heading)
        if abs(x) > _SIDE_VIEW * math.hypot(x, y) + 1e-6:
            self._camera_in_front = x < 0

    def recentre(self) -> None:
        """Sends the puppet back to the origin. The hands' present places become their origins."""
        self._grips = {}
        if self._route.place != ZERO:
            self._mark_the_feet()
            self._route.homing = True
        self._take_places()

    def controls(self) -> Controls:
        fingers = {
            side + part: FINGERS[finger]
            for part, hand in (("Foot", self._body_hand), ("Hand", self._body_hand.other))
            for side, finger in zip(SIDES, limb_fingers(hand, self._mirror), strict=True)
        }
        settings = self._settings
        moved = settings.fingers, settings.move_body
        return Controls(
            "front" if self._mirror else "back",
            "left" if self._body_hand is Side.LEFT else "right",
            fingers,
            *moved,
            scheme=settings.scheme,
            pace=settings.pace,
            turn=settings.turn,
            other_hand=settings.other_hand,
        )

    def step(self, frame: HandFrame) -> Goals:
        if self._clock.restarts_at(frame.stamp):
            self.restart()
        settings, dt, mirror = self._settings, self._clock.advance(frame.stamp), self._mirror
        if settings.move_body:
            self._hold(frame, dt)
        body, other = map(self._grips.get, _HANDS[settings.left_handed])
        scheme, route = self._scheme, self._route
        goals = scheme.step(Grips(body, other, mirror, settings, min(dt, LONGEST_STEP)))
        goals += route.goals(scheme.walks)
        hands = frame.hands if settings.fingers or settings.scheme == "arms" else ()
        return self._fingers.step(Goals.of(frame.stamp, self._rig.id, goals), hands, mirror, dt)

    @property
    def _mirror(self) -> bool:
        view = self._settings.view
        return self._camera_in_front if view == "camera" else view == "front"

    @property
    def _body_hand(self) -> Side:
        return _HANDS[self._settings.left_handed][0]

    def restart(self) -> None:
        self._clock = StampClock()
        self._grips, self._fingers = {}, FingerControl(self._rig, {})
        self._route = self._new_route()
        self._take_places()

    def _new_route(self) -> Route:
        build = measure_build(self._rig, self._stance)
        return Route(Paces(self._stance.leg, build.step_time, build.top_speed, build.top_yaw_rate))

    def _take_places(self) -> None:
        scheme = _SCHEMES.get(self._settings.scheme, Marionette)
        self._scheme: MarionetteScheme = scheme(self._rig, self._stance, self._route)

    def _mark_the_feet(self) -> None:
        """Moves the mark to between the feet, wherever they have stepped."""
        x, y, _ = lerp(*self._scheme.feet, 0.5)
        self._route.place = out_of(self._route.place, (x, y, 0.0))

    def _hold(self, frame: HandFrame, dt: float) -> None:
        for grip in self._grips.values():
            grip.unseen += dt
        for hand in frame.hands:
            if hand.settled < 1.0:
                self._grips.pop(hand.side, None)
            elif hand.side in self._grips:
                self._grips[hand.side].follow(hand, self._mirror)
            else:
                self._grips[hand.side] = HandGrip(hand, self._mirror)
        self._grips = {side: grip for side, grip in self._grips.items() if grip.unseen <= GRACE}
