"""The posing page, worked with a mouse and a keyboard."""

from contextlib import suppress

import numpy as np
from playwright.sync_api import expect
from scipy.spatial.transform import Rotation

from tests.support.browser import Studio

SHOWN_HEIGHT, HIPS_CONTROL = 1.75, 1.04  # metres on the stage


class Animator(Studio):
    def __init__(self, launch, page, *arguments):
        super().__init__(launch, page, *arguments, name="posing")
        self.timeline, self.project = map(self.told, ("timeline", "project"))
        self.face_the_front()

    def rotation(self, role):
        return Rotation.from_quat(self.joints()[self.joint(role), 3:])

    def face_the_front(self):
        expect(self.page.locator("body")).to_have_attribute("data-mode", "pose")
        self.page.keyboard.press("1")

    def frames(self):
        return [key["frame"] for key in self.project()["keys"]]

    def settled(self):
        """Once the pose is that of the playhead and keeps still, and has been drawn."""
        self.wait("told.timeline.rig === told.pose.rig && told.pose.rig === told.rig.id")
        self.page.evaluate("stillPose()")

    def reaches(self, role, place, within=0.02):
        with suppress(AssertionError):  # the next line says more
            self.until(lambda: np.linalg.norm(self.at(role) - place) < within)
        assert np.linalg.norm(self.at(role) - place) < within, (role, self.at(role), place)

    def held(self):
        return {one["joint"] for one in self.timeline()["held"]}

    def hips_control(self, verb):
        return self.middle(self.page.get_by_label(f"Drag to {verb} the hips"))

    def pixels(self, *roles):
        """Of these joints, from the front: the hips lie between the ends of their control."""
        self.settled()
        left, right = map(self.hips_control, ("move", "turn"))
        head = self.rig()["bulk"]["head"]
        shown = SHOWN_HEIGHT / (head["centre"][2] + head["half"][2])
        self.metre = shown * (right - left)[0] / HIPS_CONTROL
        offsets = [(self._aim(role) - self.at("hips"))[1:] * (1, -1) for role in roles]
        return [(left + right) / 2 + self.metre * offset for offset in offsets]

    def _aim(self, role):
        """A wrist is as much the forearm as the hand."""
        place = self.at(role)
        return place + 0.25 * (place - self.at(role.replace("Hand", "LowerArm")))

    def carry(self, role, left, up):
        """By metres, and without letting go."""
        (start,) = self.pixels(role)
        start = self.hips_control("move") if role == "hips" else start
        self.hold(start, start + self.metre * np.array([left, -up]))
        self.until(lambda: self.held() == {self.joint(role)})

    def let_go(self):
        self.page.mouse.up()
        self.until(lambda: not self.held())

    def on_sheet(self, frame, lane=".keys"):
        return self.on_ruler(frame / self.timeline()["fps"], f".lane{lane}")

    def go_to(self, frame):
        self.page.mouse.click(*self.on_sheet(frame, ".ruler"))
        self.wait(f"told.timeline.frame === {frame}")
