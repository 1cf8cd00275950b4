"""The step that turns the goals that hands ask for into ones that a body can follow."""

from itertools import chain

import numpy as np

from hand_puppet_nodes.geometry.clock import StampClock
from hand_puppet_nodes.geometry.compiled import Floats
from hand_puppet_nodes.geometry.quaternions import IDENTITY, quat
from hand_puppet_nodes.geometry.vectors import ZERO
from hand_puppet_nodes.ik.finger_goals import finger_flags, with_finger_goals
from hand_puppet_nodes.ik.goals import Goal, Goals
from hand_puppet_nodes.ik.solver import describe_body
from hand_puppet_nodes.performance.marionette.collision import describe_solids
from hand_puppet_nodes.performance.marionette.footing import footing_at_home, without
from hand_puppet_nodes.performance.marionette.motion_control import control
from hand_puppet_nodes.performance.marionette.puppet import ELBOWS, HANDS, Puppet
from hand_puppet_nodes.performance.marionette.settings import BalanceSettings
from hand_puppet_nodes.performance.marionette.stance import measure_stance, pelvis_over
from hand_puppet_nodes.performance.marionette.support import Support, joint_masses, support_polygon
from hand_puppet_nodes.performance.marionette.tracking import LONGEST_STEP, SPRING, Pace, hold
from hand_puppet_nodes.performance.marionette.walking import cycle
from hand_puppet_nodes.performance.marionette.walking.gait import gait_at_rest, measure_build
from hand_puppet_nodes.performance.marionette.walking.ground import FLAT, Ground, indexed
from hand_puppet_nodes.performance.marionette.walking.mark import on_mark
from hand_puppet_nodes.performance.marionette.walking.style import style_table
from hand_puppet_nodes.rig.rig import Rig


class BalanceController:
    """Smooths a humanoid's goals, keeps it over its feet, and makes it walk.

    This class owns the state, and the kernel in motion_control.py advances it.
    """

    _puppet: Puppet

    def __init__(self, rig: Rig, settings: BalanceSettings, ground: Ground = FLAT) -> None:
        self._rig, self._fingers = rig, finger_flags(rig)
        trunk = (rig.roles["hips"], rig.chest, rig.roles["head"])
        self._joints = (*trunk, *rig.pair("Foot"), *rig.pair("Hand"))
        self._stance, self._settings, self._ground = measure_stance(rig), settings, ground
        self._style = self._style_of(settings)
        self.restart()
        with_finger_goals(self._puppet.sent, self._puppet.sent, self._fingers)  # compile now
        self.support(0)

    def configure(self, settings: BalanceSettings) -> None:
        gait, before = self._puppet.gait, self._settings
        if settings.style != before.style:
            self._style, styles = self._style_of(settings), gait["styles"]
            styles[1] = styles[0] + gait["fading"] * (styles[1] - styles[0])
            styles[0], gait["fading"] = self._style, 1.0
        if settings.seed != before.seed:
            gait["dice"] = _dice(settings.seed)
        self._settings, gait["whole_body"] = settings, settings.whole_body
        gait["set_sliders"] = [getattr(settings, name) for name in cycle.SLIDERS]
        self._speeds = tuple(float(getattr(settings, name)) for name in Pace._fields)

    def stand_on(self, ground: Ground) -> None:
        self._ground, puppet = ground, self._puppet
        self._puppet = puppet._replace(ground=indexed(ground, puppet.gait["grid"]))
        records = puppet.footing.base, puppet.gait.base
        self._fields = (tuple(self._stance), tuple(puppet.body), *records, self._puppet[4:])

    def step(self, goals: Goals) -> Goals:
        if self._clock.restarts_at(goals.stamp):
            self.restart()
        dt = min(self._clock.advance(goals.stamp), LONGEST_STEP)
        walking = control(self._fields, goals.table, self._speeds, dt)
        own = self._puppet.placed if walking else self._standing
        table = with_finger_goals(own, goals.table, self._fingers)
        return Goals(goals.stamp, self._rig.id, table)

    def support(self, stamp: int) -> Support:
        """The centre of mass and the support polygon, in the world."""
        footing = self._puppet.footing
        polygon = support_polygon(self._puppet.stance, without(footing, int(footing["swinging"])))
        points = np.fromiter(chain(self._puppet.mass.tolist(), *polygon), float).reshape(-1, 3)
        return Support(stamp, on_mark(self._mark, self._level, points))

    def restart(self) -> None:
        rig, stance, lag = self._rig, self._stance, self._settings.relax_time
        pelvis = pelvis_over(stance, stance.home)
        springs = np.zeros(len(self._joints), SPRING)
        for row, start in enumerate((pelvis, ZERO, ZERO, *stance.home, *stance.hanging)):
            hold(springs[row], start, lag)
        places = (pelvis, None, None, *stance.home, None, None)
        rests = [quat(rig.skeleton.rotations[joint]) for joint in self._joints[:HANDS]]
        sent = Goals.of(0, rig.id, map(Goal, self._joints, places, (*rests, None, None))).table
        gait = gait_at_rest(rig, stance)
        toes = [Goal(joint, None, IDENTITY) for joint in (rig.pair("Toes") if gait["toes"] else ())]
        placed = np.vstack(
            [sent, Goals.of(0, rig.id, [*map(Goal, rig.pair("LowerArm")), *toes]).table]
        )
        gait["styles"][0], gait["dice"] = self._style, _dice(self._settings.seed)
        gait["now"][cycle.DUTY :] = self._style[cycle.SPOT, cycle.DUTY :, cycle.MEAN]
        records = (stance, describe_body(rig), footing_at_home(stance), gait, describe_solids(rig))
        arrays = (np.zeros((0, 9)), np.array(pelvis), sent, placed)
        self._puppet = Puppet(*records, joint_masses(rig), springs, *arrays)
        self.stand_on(self._ground)
        self.configure(self._settings)
        self._level = gait["level"]["position"]
        self._standing, self._mark = placed[:ELBOWS], gait["mark"]["position"]
        self._clock = StampClock()
        for _ in range(20):  # come to rest before the first frame
            control(self._fields, sent[:0], self._speeds, 10 * lag)
        gait["placed"] = False

    def _style_of(self, settings: BalanceSettings) -> Floats:
        return style_table(settings.style, self._stance, measure_build(self._rig, self._stance))


def _dice(seed: int) -> int:
    """The first state of the gait's random numbers for a seed."""
    return pow(48271, 1000 * (seed + 1), 2147483647)
