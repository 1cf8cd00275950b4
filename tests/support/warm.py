"""Compiles the live graph's kernels once, or both of pytest's workers would do so side by side."""

import tempfile

from hand_puppet_nodes.geometry.vectors import ZERO
from hand_puppet_nodes.ik.goals import Goal, Goals
from hand_puppet_nodes.messages.topics import TIMELINE
from hand_puppet_nodes.rig.mannequin import bare_mannequin
from tests.support.hands import Script
from tests.support.stepped import SteppedGraph

with tempfile.TemporaryDirectory() as folder:
    graph = SteppedGraph().launch("mode:=pose", f"project:={folder}/warm.puppet")
    graph.until(lambda: graph.json(TIMELINE)()["on_stage"])
    graph.close()
script = Script(bare_mannequin()).enter("right").enter("left").wait(1.1)
script.performer.solver.step(Goals.of(0, 0, [Goal(0, ZERO, bones=1)]))
