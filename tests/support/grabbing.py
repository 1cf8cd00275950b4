"""The identifier, the grabber and the timeline's editor, joined as in the graph."""

from dataclasses import replace

import numpy as np
from scipy.spatial.transform import Rotation

from hand_puppet_nodes.performance.hands.frame import HandFrame
from hand_puppet_nodes.performance.hands.identifier import HandIdentifier
from hand_puppet_nodes.performance.hands.settings import IdentifierSettings
from hand_puppet_nodes.posing.body import Body
from hand_puppet_nodes.posing.editor import KeyEditor
from hand_puppet_nodes.posing.grab import Event
from hand_puppet_nodes.posing.grabbing.grabber import Grabber
from hand_puppet_nodes.posing.grabbing.settings import GrabberSettings
from hand_puppet_nodes.posing.timeline import Timeline
from hand_puppet_nodes.rig.skeleton import RigPose
from hand_puppet_nodes.rig.skin import NO_SKIN
from tests.support.hands import RATE, STEP, hand

OPEN, SHUT = 0.09, 0.01


def pinching(side, at, gap, yaw=0.0):
    """Its index tip is `at` when shut, and alone moves as it opens, which is the worst case."""
    one = hand(side, angles=(0, 0, yaw))
    joints = one.joints + (np.array(at) - one.joints[10])
    joints[5] = np.add(at, (0, 0, -SHUT))
    joints[10, 2] += gap - SHUT
    return replace(one, joints=joints.astype(np.float32))


class Bench:
    def __init__(self, rig, frame_id="world", **settings):
        self.rig, self.frame_id, self.stamp = rig, frame_id, 0
        self.identifier = HandIdentifier(IdentifierSettings(), {})
        self.grabber = Grabber(rig, GrabberSettings(**settings))
        self.edits, self.grabs, self.hands = [], [], {}
        self.editor = KeyEditor(
            Body(rig, NO_SKIN), Timeline.new(rig), lambda what, _: self.edits.append(what)
        )
        self._show()

    def obey(self, grabs):
        self.grabs += grabs
        for grab in grabs:
            self.editor.hear(grab)
        if grabs:
            self.editor.solve()
            self._show()

    def feed(self, frame):
        self.obey(self.grabber.step(self.identifier.step(frame)))

    def wait(self, seconds=0.4):
        for _ in range(round(seconds * RATE)):
            self.stamp += STEP
            hands = tuple(pinching(side, **state) for side, state in self.hands.items())
            self.feed(HandFrame(self.stamp, self.frame_id, hands))
        return self

    def enter(self, side, at, gap=OPEN):
        self.hands[side] = {"at": np.array(at, float), "gap": gap, "yaw": 0.0}
        return self.wait()

    def move(self, seconds=0.2, rest=0.4, **ends):
        """Each side's new state, all at once."""
        starts = {side: dict(self.hands[side]) for side in ends}
        for fraction in np.linspace(0, 1, round(seconds * RATE) + 1)[1:]:
            for side, end in ends.items():
                for name, value in end.items():
                    start = starts[side][name]
                    self.hands[side][name] = start + fraction * np.subtract(value, start)
            self.wait(1 / RATE)
        return self.wait(rest)

    def at(self, role):
        return self.joints[self.rig.roles[role], :3].astype(float)

    def rotation(self, role):
        """From rest, in the world."""
        return Rotation.from_quat(
            self.editor.body.placed(self.editor.local_pose())[self.rig.roles[role], 3:]
        )

    def events(self):
        return [(g.client, g.event.name, g.part) for g in self.grabs if g.event is not Event.MOVE]

    def _show(self):
        self.joints = self.editor.body.pose(self.editor.local_pose())
        self.grabber.scene.see(RigPose(0, self.rig.id, self.joints))
