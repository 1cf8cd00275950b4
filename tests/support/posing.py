"""An editor, worked as a mouse works it."""

from functools import cache

import numpy as np
from scipy.spatial.transform import Rotation

from hand_puppet_nodes.posing.body import Body
from hand_puppet_nodes.posing.editor import KeyEditor
from hand_puppet_nodes.posing.grab import Event, Grab
from hand_puppet_nodes.posing.timeline import Timeline
from tests.support.data import character

UNTURNED = (0.0, 0.0, 0.0, 1.0)


@cache
def body_of(name):
    return Body(character(name).rig, character(name).skin)


class Animator(KeyEditor):
    """Distances are in leg lengths, and turns are rotation vectors in degrees."""

    def __init__(self, name="mannequin", timeline=None):
        body, self.edits, self._starts = body_of(name), [], {}
        self.character, self.leg = character(name), body.rig.leg_length
        super().__init__(body, timeline or Timeline.new(body.rig), lambda *e: self.edits.append(e))

    def joints(self, *parts):
        return [self.body.anatomy.find(part) for part in parts]

    def at(self, part, frame=None):
        local_pose = self.local_pose() if frame is None else self.player.local_pose(frame)
        return self.body.placed(local_pose)[self.joints(part)[0], :3] / self.leg

    def facing(self, part):
        return Rotation.from_quat(self.body.placed(self.local_pose())[self.joints(part)[0], 3:])

    def lowest(self, *parts):
        return (
            self.body.heights(self.local_pose())[self.joints(*parts) or slice(None)].min()
            / self.leg
        )

    def take(self, part, control="", spot=None):
        self._starts[part] = self.at(part), control, spot
        self._send(part, Event.DOWN)

    def carry(self, part, by=(0, 0, 0), angles=(0, 0, 0)):
        self._send(part, Event.MOVE, by, angles)
        self.solve()
        return self.local_pose()

    def let_go(self, part, by=(0, 0, 0), angles=(0, 0, 0)):
        self._send(part, Event.UP, by, angles)

    def drag(self, part, by=(0, 0, 0), angles=(0, 0, 0), steps=8, **how):
        """Every local pose on the way."""
        self.take(part, **how)
        fractions = np.linspace(0, 1, steps + 1)[:, None]
        local_poses = [
            self.carry(part, *pair) for pair in zip(fractions * by, fractions * angles, strict=True)
        ]
        self.let_go(part, by, angles)
        return local_poses

    def _send(self, part, event, by=(0, 0, 0), angles=(0, 0, 0)):
        start, control, spot = self._starts[part]
        place = (start + by) * self.leg
        rotation = tuple(Rotation.from_rotvec(angles, degrees=True).as_quat())
        point = spot and tuple(place + np.multiply(spot, self.leg))
        self.hear(Grab(0, part, event, part, tuple(place), rotation, point, control))

    def kneel(self):
        """On both knees, leaning forward on the right hand."""
        thigh = np.linalg.norm(self.at("leftUpperLeg") - self.at("leftLowerLeg"))
        for foot in ("leftFoot", "rightFoot"):
            self.drag(foot, (thigh - 1, 0, 0.2), (0, 80, 0))
        self.drag("hips", (0, 0, -1.2))
        return self

    def crouch_and_wave(self):
        self.seek(24)
        self.drag("hips", (-0.1, 0, -0.35), (0, 20, 25))
        for frame, sideways in ((48, 0.1), (72, -0.2), (96, 0.2)):
            self.seek(frame)
            self.drag("leftHand", (0.05, sideways, 0.5 if frame == 48 else 0))
        return self
