"""The stage that turns the goals that hands ask for into ones that a body can follow."""

from itertools import chain

import numpy as np

from hand_puppet_nodes.geometry.clock import StampClock
from hand_puppet_nodes.geometry.quaternions import IDENTITY, quat
from hand_puppet_nodes.geometry.vectors import ZERO
from hand_puppet_nodes.ik.finger_goals import finger_flags, with_finger_goals
from hand_puppet_nodes.ik.goals import Goal, Goals
from hand_puppet_nodes.ik.solver import describe_body
from hand_puppet_nodes.performance.marionette.collision import describe_solids
from hand_puppet_nodes.performance.marionette.footing import footing_at_home, without
from hand_puppet_nodes.performance.marionette.motion_control import control
from hand_puppet_nodes.performance.marionette.puppet import HANDS, TOES, Puppet
from hand_puppet_nodes.performance.marionette.settings import BalanceSettings
from hand_puppet_nodes.performance.marionette.stance import measure_stance, pelvis_over
from hand_puppet_nodes.performance.marionette.support import Support, joint_masses, support_polygon
from hand_puppet_nodes.performance.marionette.tracking import LONGEST_STEP, SPRING, Pace, hold
from hand_puppet_nodes.performance.marionette.walking.gait import gait_at_rest
from hand_puppet_nodes.performance.marionette.walking.mark import on_mark
from hand_puppet_nodes.rig.rig import Rig


class BalanceController:
    def __init__(self, rig: Rig, settings: BalanceSettings) -> None:
        self._rig, self._fingers = rig, finger_flags(rig)
        trunk = (rig.roles["hips"], rig.chest, rig.roles["head"])
        self._joints = (*trunk, *rig.pair("Foot"), *rig.pair("Hand"))
        self.configure(settings)
        self.restart()
        with_finger_goals(self._puppet.sent, self._puppet.sent, self._fingers)  # compile now
        self.support(0)

    def configure(self, settings: BalanceSettings) -> None:
        self._pace = Pace(*(float(getattr(settings, name)) for name in Pace._fields))
        self._speeds = tuple(self._pace)

    def step(self, goals: Goals) -> Goals:
        if self._clock.restarts_at(goals.stamp):
            self.restart()
        dt = min(self._clock.advance(goals.stamp), LONGEST_STEP)
        walking = control(self._fields, goals.table, self._speeds, dt)
        own = self._puppet.placed if walking else self._standing
        table = with_finger_goals(own, goals.table, self._fingers)
        return Goals(goals.stamp, self._rig.id, table)

    def support(self, stamp: int) -> Support:
        footing = self._puppet.footing
        polygon = support_polygon(self._puppet.stance, without(footing, int(footing["swinging"])))
        points = np.fromiter(chain(self._puppet.mass.tolist(), *polygon), float).reshape(-1, 3)
        return Support(stamp, on_mark(self._mark, points))

    def restart(self) -> None:
        rig, stance, lag = self._rig, measure_stance(self._rig), self._pace.relax_time
        pelvis = pelvis_over(stance, stance.home)
        springs = np.zeros(len(self._joints), SPRING)
        for row, start in enumerate((pelvis, ZERO, ZERO, *stance.home, *stance.hanging)):
            hold(springs[row], start, lag)
        places = (pelvis, None, None, *stance.home, None, None)
        rests = [quat(rig.skeleton.rotations[joint]) for joint in self._joints[:HANDS]]
        sent = Goals.of(0, rig.id, map(Goal, self._joints, places, (*rests, None, None))).table
        gait = gait_at_rest(rig, stance)
        toes = [Goal(joint, None, IDENTITY) for joint in (rig.pair("Toes") if gait["toes"] else ())]
        placed = np.vstack([sent, Goals.of(0, rig.id, toes).table])
        fixed = (stance, describe_body(rig), describe_solids(rig), joint_masses(rig))
        self._puppet = Puppet(
            *fixed, springs, footing_at_home(stance), gait, np.array(pelvis), sent, placed
        )
        self._fields = (tuple(stance), tuple(self._puppet.body), self._puppet[2:])
        self._standing, self._mark = placed[:TOES], gait["mark"]["position"]
        self._clock = StampClock()
        for _ in range(20):  # come to rest before the first frame
            control(self._fields, sent[:0], self._speeds, 10 * lag)
        gait["placed"] = False
