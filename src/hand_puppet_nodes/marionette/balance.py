"""The stage that turns the goals that hands ask for into ones that a body can follow."""

from dataclasses import asdict

import numpy as np

from hand_puppet_nodes.geometry.clock import StampClock
from hand_puppet_nodes.geometry.quaternions import quat
from hand_puppet_nodes.geometry.vectors import ZERO
from hand_puppet_nodes.ik.finger_goals import finger_flags, with_finger_goals
from hand_puppet_nodes.ik.goals import Goal, Goals
from hand_puppet_nodes.ik.solver import describe_body
from hand_puppet_nodes.marionette.collision import describe_solids
from hand_puppet_nodes.marionette.footing import footing_at_home, without
from hand_puppet_nodes.marionette.motion_control import HANDS, Puppet, control
from hand_puppet_nodes.marionette.settings import BalanceSettings
from hand_puppet_nodes.marionette.stance import measure_stance, pelvis_over
from hand_puppet_nodes.marionette.support import Support, joint_masses, support_polygon
from hand_puppet_nodes.marionette.tracking import SPRING, Pace, hold
from hand_puppet_nodes.rig.rig import Rig

_LONGEST_STEP = 0.1  # seconds; a stall must not become a leap


class BalanceController:
    def __init__(self, rig: Rig, settings: BalanceSettings) -> None:
        self._rig, self._fingers = rig, finger_flags(rig)
        trunk = (rig.roles["hips"], rig.chest, rig.roles["head"])
        self._joints = (*trunk, *rig.pair("Foot"), *rig.pair("Hand"))
        self.configure(settings)
        self.restart()
        with_finger_goals(self._puppet.sent, self._puppet.sent, self._fingers)  # compile now

    def configure(self, settings: BalanceSettings) -> None:
        self._pace = Pace(**{name: float(value) for name, value in asdict(settings).items()})

    def step(self, goals: Goals) -> Goals:
        if self._clock.restarts_at(goals.stamp):
            self.restart()
        dt = min(self._clock.advance(goals.stamp), _LONGEST_STEP)
        control(self._puppet, goals.table, self._pace, dt)
        table = with_finger_goals(self._puppet.sent, goals.table, self._fingers)
        return Goals(goals.stamp, self._rig.id, table)

    def support(self, stamp: int) -> Support:
        footing = self._puppet.footing
        polygon = support_polygon(self._puppet.stance, without(footing, footing["swinging"]))
        return Support(stamp, np.array([self._puppet.mass, *polygon], np.float32))

    def restart(self) -> None:
        rig, stance, lag = self._rig, measure_stance(self._rig), self._pace.relax_time
        pelvis = pelvis_over(stance, stance.home)
        springs = np.zeros(len(self._joints), SPRING)
        for row, start in enumerate((pelvis, ZERO, ZERO, *stance.home, *stance.hanging)):
            hold(springs[row], start, lag)
        places = (pelvis, None, None, *stance.home, None, None)
        rests = [quat(rig.skeleton.rotations[joint]) for joint in self._joints[:HANDS]]
        sent = Goals.of(0, rig.id, map(Goal, self._joints, places, (*rests, None, None))).table
        fixed = (stance, describe_body(rig), describe_solids(rig), joint_masses(rig))
        self._puppet = Puppet(*fixed, springs, footing_at_home(stance), np.array(pelvis), sent)
        self._clock = StampClock()
        for _ in range(20):  # come to rest before the first frame
            control(self._puppet, sent[:0], self._pace, 10 * lag)
