"""The built-in schemes for a humanoid. Each gives goals relative to the puppet's mark."""

from dataclasses import dataclass

from hand_puppet_nodes.geometry.quaternions import (
    Quat,
    from_euler,
    inverse,
    multiply,
    quat,
    to_euler,
)
from hand_puppet_nodes.geometry.vectors import DOWN, UP, Vec, add, clamp, moved, scale, sub, unit
from hand_puppet_nodes.ik.goals import Goal
from hand_puppet_nodes.ik.limb import palm_frame
from hand_puppet_nodes.performance.hands.frame import TIPS, Side
from hand_puppet_nodes.performance.marionette.arms import Arms
from hand_puppet_nodes.performance.marionette.grip import HandGrip
from hand_puppet_nodes.performance.marionette.legs import Legs
from hand_puppet_nodes.performance.marionette.reaching import Reach
from hand_puppet_nodes.performance.marionette.settings import MapperSettings
from hand_puppet_nodes.performance.marionette.stance import OUTWARD, Pair, Stance, pelvis_over
from hand_puppet_nodes.performance.marionette.steering import DEAD_ZONE, Reins, Route, deflection
from hand_puppet_nodes.performance.marionette.walking.cycle import SLIDERS
from hand_puppet_nodes.performance.marionette.walking.mark import slider_goals
from hand_puppet_nodes.rig.rig import Rig

_FINGER_LIFT = 0.3  # of `foot_lift`, for a finger that walks
_FULL_TURN = 0.6  # radians of the hand that take a slider to its end


@dataclass(slots=True)
class Grips:
    """The hands that are in control in this frame."""

    body: HandGrip | None
    other: HandGrip | None
    mirror: bool
    settings: MapperSettings
    dt: float


class MarionetteScheme:
    """The base of the schemes, with one hand for the head and trunk and one for the arms."""

    walks = False  # whether the feet step by themselves

    def __init__(self, rig: Rig, stance: Stance, route: Route) -> None:
        self._rig, self._stance, self._route = rig, stance, route
        self._rest = [quat(rotation) for rotation in rig.skeleton.rotations]
        self._ankles, self._wrists = rig.pair("Foot"), rig.pair("Hand")
        self._arms, self._standing = Arms(stance), pelvis_over(stance, stance.home)

    @property
    def feet(self) -> Pair:
        """Where the scheme has left the feet, relative to the mark."""
        return self._stance.home

    def step(self, hold: Grips) -> list[Goal]:
        raise NotImplementedError

    def _trunk_goals(self, grip: HandGrip, pelvis: Vec, settings: MapperSettings) -> list[Goal]:
        roll, pitch, yaw = scale(to_euler(grip.rotation), settings.turn_scale)
        if self.walks:  # more of a tilt is for stepping sideways
            roll = clamp(roll, -settings.head_roll, settings.head_roll)
        trunk, head = _trunk_and_head((roll, pitch, yaw), settings)
        rig = self._rig
        return [
            Goal(rig.roles["hips"], pelvis, side=grip.side),
            Goal(rig.chest, None, self._turned(rig.chest, trunk), grip.side),
            Goal(rig.roles["head"], None, self._turned(rig.roles["head"], head), grip.side),
        ]

    def _foot_goals(self, feet: Pair, lifted: int | None, grip: HandGrip | None) -> list[Goal]:
        goals = []
        for foot, joint in enumerate(self._ankles):
            string = (grip.side, TIPS[grip.fingers[foot]]) if grip and foot == lifted else (0, 0)
            goals.append(Goal(joint, feet[foot], self._rest[joint], *string))
        return goals

    def _arm_goals(
        self, grip: HandGrip | None, pelvis: Vec, settings: MapperSettings
    ) -> list[Goal]:
        if grip is None:
            self._arms.held = []
            return []
        offset = scale(grip.translation, settings.arm_scale * self._stance.arm)
        return [
            Goal(
                self._wrists[arm],
                add(add(pelvis, self._stance.shoulder_offsets[arm]), wrist),
                None,
                grip.side,
                TIPS[grip.fingers[arm]],
            )
            for arm, wrist in self._arms.step(grip.flexions, grip.fingers, offset).items()
        ]

    def _turned(self, joint: int, rotation: Quat) -> Quat:
        return multiply(rotation, self._rest[joint])


class Marionette(MarionetteScheme):
    """The paper's scheme (sections 3.3 and 4.2): one hand for the body, and one for the arms."""

    def __init__(self, rig: Rig, stance: Stance, route: Route) -> None:
        super().__init__(rig, stance, route)
        self._legs = Legs(stance)
        self._grip: HandGrip | None = None
        self._anchor = self._standing  # when control began

    @property
    def feet(self) -> Pair:
        return self._legs.planted[0], self._legs.planted[1]

    def step(self, hold: Grips) -> list[Goal]:
        grip, settings, leg = hold.body, hold.settings, self._stance.leg
        if moving := self._route.moving:  # another scheme's walk, or the way home
            self._route.step(0.0, 0.0, hold.dt)
            moving = self._route.moving
        if grip and grip is not self._grip:
            self._grip, self._anchor = grip, pelvis_over(self._stance, self.feet)
        if grip is None:
            feet = self._legs.step((0.0, 0.0), self._anchor, 0.0)
            pelvis, goals = pelvis_over(self._stance, self.feet), []
        else:
            pelvis = moved(self._anchor, grip.translation, settings.body_scale * leg)
            (left, right), rest = (0.0, 0.0) if moving else grip.flexions, grip.resting_lift
            lifts = ((left - rest) / (1 - rest), (right - rest) / (1 - rest))
            feet = self._legs.step(lifts, pelvis, settings.foot_lift * leg)
            goals = self._trunk_goals(grip, pelvis, settings)
        if not moving:
            goals += self._foot_goals(feet, self._legs.lifted, grip)
        return goals + self._arm_goals(hold.other, pelvis, settings)


class Walk(MarionetteScheme):
    """The scheme in which one hand steers a walk, and the other works the arms or the style."""

    walks = True
    _reins: Reins | None = None

    def step(self, hold: Grips) -> list[Goal]:
        grip, settings, stance = hold.body, hold.settings, self._stance
        if grip is None:
            self._route.step(0.0, 0.0, hold.dt)
            return self._other_goals(hold.other, self._standing, settings)
        if self._reins is None or self._reins.grip is not grip:
            self._reins = Reins(grip)
        reins = self._reins
        reins.steer(self._route, hold.dt)
        pelvis, rise = self._standing, reins.offset[2] + DEAD_ZONE
        if rise < 0.0:
            pelvis = moved(pelvis, UP, 1.5 * rise * settings.body_scale * stance.leg)
        goals = self._trunk_goals(grip, pelvis, settings)
        if reins.fingers_lead:
            height = reins.lift**2 * _FINGER_LIFT * settings.foot_lift * stance.leg
            left, right = (moved(stance.home[f], UP, height * (f == reins.lifted)) for f in (0, 1))
            goals += self._foot_goals((left, right), reins.lifted, grip)
        return goals + self._other_goals(hold.other, pelvis, settings)

    def _other_goals(
        self, grip: HandGrip | None, pelvis: Vec, settings: MapperSettings
    ) -> list[Goal]:
        if grip is None or settings.other_hand == "arms":
            return self._arm_goals(grip, pelvis, settings)
        ahead, left, up = map(deflection, grip.offset)
        if settings.other_hand in SLIDERS:
            return slider_goals(*(up * (name == settings.other_hand) for name in SLIDERS))
        outwards = left if grip.side is Side.LEFT else -left
        pitch, roll = to_euler(grip.rotation)[1], grip.tilt * (1 if grip.side is Side.LEFT else -1)
        return slider_goals(ahead, up, pitch / _FULL_TURN, roll / _FULL_TURN, outwards)


class FreeArms(MarionetteScheme):
    """The scheme in which each hand works one arm. In a mirror, it is the arm that it faces."""

    def __init__(self, rig: Rig, stance: Stance, route: Route) -> None:
        super().__init__(rig, stance, route)
        self._reach, self._feet = Reach(stance), stance.home
        self._palms = [self._palm(arm) for arm in (0, 1)]

    @property
    def feet(self) -> Pair:
        return self._feet

    def step(self, hold: Grips) -> list[Goal]:
        rig, stance, settings = self._rig, self._stance, hold.settings
        pace, turn = (settings.pace, settings.turn) if settings.move_body else (0.0, 0.0)
        self._route.step(pace, turn, hold.dt)
        grips = {int((g.side is Side.LEFT) == hold.mirror): g for g in (hold.body, hold.other) if g}
        gain = settings.arm_scale * stance.arm
        wrists = {
            arm: self._reach.wrist(arm, scale(g.translation, gain)) for arm, g in grips.items()
        }
        offset, lean, glance, self._feet = self._reach.step(wrists)
        pelvis, head = add(self._standing, offset), rig.roles["head"]
        goals = [
            Goal(rig.roles["hips"], pelvis),
            Goal(rig.chest, None, self._turned(rig.chest, from_euler(lean))),
            Goal(head, None, self._turned(head, from_euler(glance))),
        ]
        if self._route.moving:
            self._feet = stance.home
        else:
            goals += self._foot_goals(self._feet, None, None)
        for arm, grip in grips.items():
            joint, palm = self._wrists[arm], self._palms[arm]
            wrist = add(add(pelvis, stance.shoulder_offsets[arm]), wrists[arm])
            twist = self._turned(joint, multiply(palm, multiply(grip.rotation, inverse(palm))))
            goals.append(Goal(joint, wrist, twist, grip.side))
        return goals

    def _palm(self, arm: int) -> Quat:
        """A palm's rotation at rest: x towards the fingertips, and z out of the hand's back."""
        elbow, wrist = (self._rig.pair(part)[arm] for part in ("LowerArm", "Hand"))
        at = self._rig.skeleton.position
        return palm_frame(unit(sub(at(wrist), at(elbow)), DOWN), OUTWARD[arm])


def _trunk_and_head(angles: Vec, settings: MapperSettings) -> tuple[Quat, Quat]:
    """The trunk's and the head's rotations. The trunk takes what is past the head's limits."""
    roll, tilt = _shared(angles[0], settings.head_roll, settings.trunk_roll)
    pitch, bow = _shared(angles[1], settings.head_pitch, settings.trunk_pitch)
    yaw, twist = _shared(angles[2], settings.head_yaw, settings.trunk_yaw)
    bow = max(bow, -settings.trunk_pitch / 2)
    return from_euler((tilt, bow, twist)), from_euler((tilt + roll, bow + pitch, twist + yaw))


def _shared(angle: float, head_limit: float, trunk_limit: float) -> tuple[float, float]:
    head = clamp(angle, -head_limit, head_limit)
    return head, clamp(angle - head, -trunk_limit, trunk_limit)
