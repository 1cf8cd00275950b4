"""Compiles the live graph's kernels once, or both of pytest's workers would do so side by side."""

from hand_puppet_nodes.geometry.vectors import ZERO
from hand_puppet_nodes.ik.goals import Goal, Goals
from hand_puppet_nodes.performance.marionette.fingers import warm_up
from hand_puppet_nodes.rig.mannequin import bare_mannequin
from tests.support.hands import Script

warm_up()
script = Script(bare_mannequin()).enter("right").enter("left").wait(1.1)
script.performer.solver.step(Goals.of(0, 0, [Goal(0, ZERO, bones=1)]))
