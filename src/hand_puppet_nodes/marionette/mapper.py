"""The stage from identified hands to goals: the paper's sections 3.3 and 4.2."""

import math
from dataclasses import dataclass

import msgspec

from hand_puppet_nodes.geometry.clock import StampClock
from hand_puppet_nodes.geometry.quaternions import (
    Quat,
    from_euler,
    multiply,
    quat,
    rotate,
    to_euler,
)
from hand_puppet_nodes.geometry.vectors import FORWARD, Vec, add, clamp, moved, scale
from hand_puppet_nodes.hands.frame import FINGERS, GRACE, TIPS, HandFrame, Side
from hand_puppet_nodes.ik.goals import Goal, Goals
from hand_puppet_nodes.marionette.arms import Arms
from hand_puppet_nodes.marionette.fingers import FingerControl
from hand_puppet_nodes.marionette.grip import Grip, limb_fingers
from hand_puppet_nodes.marionette.legs import Legs
from hand_puppet_nodes.marionette.settings import MapperSettings
from hand_puppet_nodes.marionette.stance import Pair, measure_stance, pelvis_over
from hand_puppet_nodes.rig.rig import Rig
from hand_puppet_nodes.rig.roles import SIDES

_SIDE_VIEW = math.sin(math.radians(20))  # within this of side-on, the mapping holds


@dataclass(frozen=True)
class View:
    """The studio's camera, which looks along its own x."""

    stamp: int
    position: Vec
    rotation: Quat


class Controls(msgspec.Struct, frozen=True):
    """Which hand and finger does what just now."""

    view: str  # "front" or "back"
    body_hand: str
    fingers: dict[str, str]  # leftFoot, rightFoot, leftHand and rightHand, to a finger
    move_fingers: bool = False
    move_body: bool = True
    version: int = 1
    scheme: str = "marionette"


class PuppetMapper:
    _grips: dict[Side, Grip]
    _fingers: FingerControl

    def __init__(self, rig: Rig, settings: MapperSettings) -> None:
        self._rig, self._stance, self._settings = rig, measure_stance(rig), settings
        self._camera_in_front = True
        self.restart()

    def configure(self, settings: MapperSettings) -> None:
        if settings.left_handed != self._settings.left_handed or not settings.move_body:
            self._grips = {}
        self._settings = settings

    def change_rig(self, rig: Rig) -> None:
        """The hands keep their hold, on the new character."""
        self._rig, self._stance = rig, measure_stance(rig)
        self._fingers = FingerControl(rig, self._fingers.following)
        self._take_places()

    def look(self, view: View) -> None:
        x, y, _ = rotate(view.rotation, FORWARD)
        if abs(x) > _SIDE_VIEW * math.hypot(x, y) + 1e-6:
            self._camera_in_front = x < 0

    def recentre(self) -> None:
        """Send the puppet back to its mark; the hands' present places become their origins."""
        self._grips = {}
        self._take_places()

    def controls(self) -> Controls:
        fingers = {
            side + part: FINGERS[finger]
            for part, hand in (("Foot", self._body_hand), ("Hand", self._body_hand.other))
            for side, finger in zip(SIDES, limb_fingers(hand, self._mirror), strict=True)
        }
        view, settings = "front" if self._mirror else "back", self._settings
        hand, moved = self._body_hand.name.lower(), (settings.fingers, settings.move_body)
        return Controls(view, hand, fingers, *moved, scheme=settings.scheme)

    def step(self, frame: HandFrame) -> Goals:
        if self._clock.restarts_at(frame.stamp):
            self.restart()
        settings, dt = self._settings, self._clock.advance(frame.stamp)
        if settings.move_body:
            self._hold(frame, dt)
        body, arms = self._grips.get(self._body_hand), self._grips.get(self._body_hand.other)
        if body is None:
            feet = self._legs.step((0.0, 0.0), self._anchor, 0.0)
            pelvis = self._standing()
            goals = self._foot_goals(feet, None)
        else:
            pelvis = moved(self._anchor, body.shift, settings.body_scale * self._stance.leg)
            goals = self._body_goals(body, pelvis)
        table = Goals.of(frame.stamp, self._rig.id, goals + self._arm_goals(arms, pelvis))
        return self._fingers.step(table, frame.hands if settings.fingers else (), self._mirror, dt)

    @property
    def _mirror(self) -> bool:
        view = self._settings.view
        return self._camera_in_front if view == "camera" else view == "front"

    @property
    def _body_hand(self) -> Side:
        return Side.LEFT if self._settings.left_handed else Side.RIGHT

    def restart(self) -> None:
        self._clock = StampClock()
        self._grips, self._fingers = {}, FingerControl(self._rig, {})
        self._take_places()

    def _take_places(self) -> None:
        self._rest = [quat(rotation) for rotation in self._rig.skeleton.rotations]
        self._legs, self._arms = Legs(self._stance), Arms(self._stance)
        self._anchor = self._standing()  # when control began

    def _standing(self) -> Vec:
        left, right = self._legs.planted
        return pelvis_over(self._stance, (left, right))

    def _hold(self, frame: HandFrame, dt: float) -> None:
        for grip in self._grips.values():
            grip.unseen += dt
        for hand in frame.hands:
            if hand.settled < 1.0:
                self._grips.pop(hand.side, None)
            elif hand.side in self._grips:
                self._grips[hand.side].follow(hand, self._mirror)
            else:
                self._grips[hand.side] = Grip(hand, self._mirror)
                if hand.side is self._body_hand:
                    self._anchor = self._standing()
        self._grips = {side: grip for side, grip in self._grips.items() if grip.unseen <= GRACE}

    def _body_goals(self, grip: Grip, pelvis: Vec) -> list[Goal]:
        rig, settings = self._rig, self._settings
        trunk, head = self._shared_turn(scale(to_euler(grip.turn), settings.turn_scale))
        left, right = ((f - grip.resting_lift) / (1 - grip.resting_lift) for f in grip.flexions)
        feet = self._legs.step((left, right), pelvis, settings.foot_lift * self._stance.leg)
        return [
            Goal(rig.roles["hips"], pelvis, side=grip.side),
            Goal(rig.chest, None, self._turned(rig.chest, trunk), grip.side),
            Goal(rig.roles["head"], None, self._turned(rig.roles["head"], head), grip.side),
            *self._foot_goals(feet, grip),
        ]

    def _shared_turn(self, angles: Vec) -> tuple[Quat, Quat]:
        """The head takes each angle up to its limit, and the trunk takes what is left."""
        settings = self._settings
        head_limits = (settings.head_roll, settings.head_pitch, settings.head_yaw)
        trunk_limits = (settings.trunk_roll, settings.trunk_pitch, settings.trunk_yaw)
        head = [clamp(a, -most, most) for a, most in zip(angles, head_limits, strict=True)]
        roll, pitch, yaw = (
            clamp(angle - taken, -most, most)
            for angle, taken, most in zip(angles, head, trunk_limits, strict=True)
        )
        trunk = (roll, max(pitch, -settings.trunk_pitch / 2), yaw)
        return from_euler(trunk), from_euler(add(trunk, (head[0], head[1], head[2])))

    def _foot_goals(self, feet: Pair, grip: Grip | None) -> list[Goal]:
        goals = []
        for foot, joint in enumerate(self._rig.pair("Foot")):
            pulled = foot == self._legs.lifted
            string = (grip.side, TIPS[grip.fingers[foot]]) if grip and pulled else (0, 0)
            goals.append(Goal(joint, feet[foot], self._rest[joint], *string))
        return goals

    def _arm_goals(self, grip: Grip | None, pelvis: Vec) -> list[Goal]:
        if grip is None:
            self._arms.held = []
            return []
        shift = scale(grip.shift, self._settings.arm_scale * self._stance.arm)
        return [
            Goal(
                self._rig.pair("Hand")[arm],
                add(add(pelvis, self._stance.shoulder_offsets[arm]), wrist),
                None,
                grip.side,
                TIPS[grip.fingers[arm]],
            )
            for arm, wrist in self._arms.step(grip.flexions, grip.fingers, shift).items()
        ]

    def _turned(self, joint: int, turn: Quat) -> Quat:
        return multiply(turn, self._rest[joint])
