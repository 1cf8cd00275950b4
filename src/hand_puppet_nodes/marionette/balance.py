"""The stage that makes goals livable: the tracking, relaxing, balancing and self-collision
avoidance of the paper's section 4.3."""

import math

import numpy as np

from hand_puppet_nodes.geometry.clock import StampClock
from hand_puppet_nodes.geometry.compiled import Floats
from hand_puppet_nodes.geometry.quaternions import (
    IDENTITY,
    Quat,
    from_rotation_vector,
    inverse,
    multiply,
    normalised,
    quat,
    rotate,
    to_rotation_vector,
)
from hand_puppet_nodes.geometry.vectors import ZERO, Vec, add, length, moved, shortened, sub, vec
from hand_puppet_nodes.ik.goals import POSITION, POSITION_WEIGHT, ROTATION, SIDE, Goal, Goals
from hand_puppet_nodes.ik.limb import EXACT_LEG_REACH
from hand_puppet_nodes.ik.solver import IkSolver
from hand_puppet_nodes.marionette.collision import brought_forward, describe_solids, way_out
from hand_puppet_nodes.marionette.footing import Footing
from hand_puppet_nodes.marionette.settings import BalanceSettings
from hand_puppet_nodes.marionette.stance import Stance
from hand_puppet_nodes.marionette.support import (
    Support,
    joint_masses,
    shift_onto,
    support_polygon,
)
from hand_puppet_nodes.marionette.tracking import Tracker
from hand_puppet_nodes.rig.rig import Rig

_LONGEST_STEP = 0.1  # seconds; a stall must not become a leap
_DEEPEST_CROUCH = 0.42  # leg lengths
_PELVIS_SHARE = (0.2, 0.4, 0.3)  # of the trunk's roll, pitch and yaw: people bow from the hips
_MARGINS = {1: 0.45, 2: 0.8}  # how much of each sole the weight aims for, by feet bearing it
_ELBOW_SPEED = 12.0  # radians a second, straightening
_CORRECTIONS = 4
_HAND_CLEARANCE = 0.4  # arm lengths from wrist to floor, which leaves room for the fingers
_HIPS, _CHEST, _HEAD, _FEET, _HANDS = 0, 1, 2, (3, 4), (5, 6)  # rows of the goals sent


class BalanceController:
    def __init__(self, rig: Rig, settings: BalanceSettings) -> None:
        self._rig, self._stance, self._solver = rig, Stance(rig), IkSolver(rig)
        self._solids, self._masses = describe_solids(rig), joint_masses(rig)
        trunk = (rig.roles["hips"], rig.chest, rig.roles["head"])
        self._joints = (*trunk, *rig.pair("Foot"), *rig.pair("Hand"))
        self._rest = [quat(rig.skeleton.rotations[joint]) for joint in self._joints]
        places = (ZERO, None, None, ZERO, ZERO, None, None)
        rotations = (*self._rest[: _HANDS[0]], None, None)
        self._blank = Goals.of(0, rig.id, map(Goal, self._joints, places, rotations)).table
        self.configure(settings)
        self._restart()

    def configure(self, settings: BalanceSettings) -> None:
        self._settings = settings

    def step(self, goals: Goals) -> Goals:
        if self._clock.restarts_at(goals.stamp):
            self._restart()
        dt = min(self._clock.advance(goals.stamp), _LONGEST_STEP)
        given = goals.by_joint()
        wishes = [given.get(joint) or Goal(joint) for joint in self._joints]
        return Goals(goals.stamp, self._rig.id, self._move(wishes, dt))

    def support(self, stamp: int) -> Support:
        polygon = support_polygon(self._stance, self._footing.planted)
        return Support(stamp, np.array([self._mass, *polygon], np.float32))

    def _restart(self) -> None:
        stance, lag = self._stance, self._settings.relax_time
        self._clock, self._footing = StampClock(), Footing(stance)
        self._pelvis = Tracker(stance.pelvis_over(stance.home), lag)
        self._chest, self._head = Tracker(ZERO, lag), Tracker(ZERO, lag)
        self._wrists = [Tracker(hanging, lag) for hanging in stance.hanging]
        self._mass = self._placed = self._pelvis.position
        brought_forward(self._solver.limbs, 0, IDENTITY, 0.0, ZERO)  # compile before a hand comes
        for _ in range(20):  # come to rest before the first frame
            self._move([Goal(joint) for joint in self._joints], 10 * lag)

    def _move(self, wishes: list[Goal], dt: float) -> Floats:
        chest = self._turn(self._chest, wishes[_CHEST].rotation, _CHEST, dt)
        head = self._turn(self._head, wishes[_HEAD].rotation, _HEAD, dt)
        roll, pitch, yaw = (a * share for a, share in zip(chest, _PELVIS_SHARE, strict=True))
        turns = [from_rotation_vector(v) for v in ((roll, pitch, yaw), chest, head)]
        hips = [rotate(turns[_HIPS], offset) for offset in self._stance.hip_offsets]

        feet = [wishes[row].position for row in _FEET]
        crouch = self._stance.pelvis_height - self._placed[2]
        self._footing.step(feet, self._mass, crouch, self._settings, dt)
        pelvis = self._carry_pelvis(wishes[_HIPS].position, hips, dt)

        table = self._blank.copy()
        table[:, SIDE:] = [wish[3:] for wish in wishes]
        table[_HIPS, POSITION:ROTATION] = pelvis
        table[_FEET[0] : _HANDS[0], POSITION:ROTATION] = self._footing.feet
        table[: _FEET[0], ROTATION:POSITION_WEIGHT] = list(map(multiply, turns, self._rest))
        self._place_arms(table, wishes, dt)
        self._keep_upright(table, hips)
        return table

    def _turn(self, tracker: Tracker, wish: Quat | None, row: int, dt: float) -> Vec:
        turn = multiply(normalised(wish), inverse(self._rest[row])) if wish else IDENTITY
        speed = self._settings.turn_speed
        return tracker.follow(to_rotation_vector(turn), self._lag(wish), speed, dt)

    def _lag(self, wish: object) -> float:
        return self._settings.track_time if wish else self._settings.relax_time

    def _carry_pelvis(self, wish: Vec | None, hips: list[Vec], dt: float) -> Vec:
        stance, grounds, bearing = self._stance, self._footing.grounds, self._footing.bearing
        goal = wish or stance.pelvis_over(grounds)
        mass = add(goal, sub(self._mass, self._placed))
        x, y, z = add(goal, shift_onto(stance, bearing, mass, _MARGINS[len(bearing)]))
        highest = stance.highest_pelvis((x, y, z), hips, grounds, EXACT_LEG_REACH - 0.003)
        goal = (x, y, min(max(z, stance.pelvis_height - _DEEPEST_CROUCH * stance.leg), highest))
        lag = 1.6 * self._settings.track_time if len(bearing) == 1 else 1.6 * self._lag(wish)
        speed = self._settings.pelvis_speed * stance.leg
        return self._in_reach(self._pelvis.follow(goal, lag, speed, dt), hips)

    def _in_reach(self, pelvis: Vec, hips: list[Vec]) -> Vec:
        pelvis = self._stance.tethered(pelvis, hips, self._footing.feet)
        highest = self._stance.highest_pelvis(pelvis, hips, self._footing.feet, EXACT_LEG_REACH)
        return (pelvis[0], pelvis[1], min(pelvis[2], highest))

    def _place_arms(self, table: Floats, wishes: list[Goal], dt: float) -> None:
        """Wrists are tracked from their shoulders, so they go along with a balancing body."""
        stance, limbs, world = self._stance, self._solver.limbs, self._solver.solve(table)
        pelvis = wishes[_HIPS].position or stance.pelvis_over(self._footing.grounds)
        speed, body = self._settings.hand_speed * stance.arm, quat(world[self._rig.chest, 3:])
        for arm, shoulder in enumerate(self._rig.pair("UpperArm")):
            row, tracker = _HANDS[arm], self._wrists[arm]
            wish, goal = wishes[row].position, stance.hanging[arm]
            if wish:
                goal = sub(wish, add(pelvis, stance.shoulder_offsets[arm]))
                goal = brought_forward(limbs, arm, body, stance.past_chest, goal)
            # Near full reach a small move of the wrist is a large one of the elbow.
            half_bend = math.acos(min(length(tracker.position) / stance.arm, 1.0))
            longest = stance.arm * math.cos(max(half_bend - _ELBOW_SPEED * dt / 2, 0.0))
            wrist = tracker.follow(goal, self._lag(wish), speed, dt)
            push = way_out(
                limbs, arm, self._rig.chest, self._solids, world, stance.past_chest, wrist
            )
            tracker.position = shortened(add(wrist, shortened(push, 2 * speed * dt)), longest)
            x, y, z = add(vec(world[shoulder]), tracker.position)
            table[row, POSITION:ROTATION] = x, y, max(z, _HAND_CLEARANCE * stance.arm)
            table[row, POSITION_WEIGHT] = 1.0

    def _keep_upright(self, table: Floats, hips: list[Vec]) -> None:
        """Tracking lags, so whatever of the mass still hangs over the edge is moved back."""
        for _ in range(_CORRECTIONS):
            self._placed = vec(table[_HIPS, POSITION:])
            self._mass = vec(self._masses @ self._solver.solve(table))
            shift = shift_onto(self._stance, self._footing.planted, self._mass, 0.92)
            if length(shift) < 1e-4 * self._stance.leg:
                return
            shift = sub(self._in_reach(moved(self._placed, shift, 1.15), hips), self._placed)
            table[[_HIPS, *_HANDS], POSITION:ROTATION] += shift
            self._pelvis.position = add(self._pelvis.position, (shift[0], shift[1], 0.0))
