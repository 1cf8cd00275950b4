"""Hands, controllers and a gamepad pose the character."""

import numpy as np

from hand_puppet_nodes.messages import topics
from hand_puppet_nodes.messages.joy import Joy
from hand_puppet_nodes.performance.hands.frame import HandFrame
from hand_puppet_nodes.performance.hands.room import Room, Tracked
from tests.support.bags import read_mcap
from tests.support.editor import Editor
from tests.support.grabbing import OPEN, SHUT, pinching
from tests.support.joy import joy

PULL = np.array([0.15, 0.15, 0.1])


class Animator(Editor):
    def __init__(self, stepped, rig, *arguments):
        super().__init__(stepped, *arguments, name="vr")
        self.roles, self.timeline = rig.roles, stepped.json(topics.TIMELINE)
        self.poses, self._pointers = map(stepped.collect, (topics.POSE, topics.POINTERS))
        self.until(lambda: self.poses and self.timeline()["on_stage"])
        self.until(lambda: self.is_at("rightHand", rig.skeleton.position(rig.roles["rightHand"])))

    def at(self, role):
        return self.poses[-1].joints[self.roles[role], :3]

    def is_at(self, role, place):
        return np.linalg.norm(self.at(role) - place) < 0.003

    def held(self):
        return [one["client"] for one in self.timeline()["held"]]

    def keys(self):
        return [key["frame"] for key in self.project()["keys"]]

    def aim(self):
        hands = self._pointers[-1].hands if self._pointers else []
        return hands[0].joint if hands else None


def test_every_device_makes_keys_and_none_leaves_a_part_held(stepped, tmp_path, mannequin, capfd):
    animator, roles = Animator(stepped, mannequin, "openvr:=false", "record:=bag"), mannequin.roles
    moves, repeat = stepped.collect(topics.NAVIGATION), stepped.repeat
    wrist = np.array(mannequin.skeleton.position(roles["rightHand"]))

    def press(*buttons, **axes):
        return lambda: stepped.send(topics.JOY, Joy(0, *joy(*buttons, **axes)))

    def seek(frame):
        animator.do("timeline/seek", frame=frame)
        stepped.until(lambda: animator.timeline()["frame"] == frame)

    def worn(place, gap):
        """A Leap on a head that sways."""

        def send():
            now = stepped.node.now()
            eyes = np.array([-0.4, 0.2 * np.sin(now / 3e8), 1.5])
            stepped.send(topics.HEAD, Tracked(now, eyes, (0, 0, 0, 1)))
            hand = pinching("right", place - eyes - (0.08, 0, 0), gap)
            stepped.send(topics.RAW_HANDS, HandFrame(now, "head", (hand,)))

        return send

    def controller(place, pulled):
        def send():
            stepped.send(topics.RIGHT_POSE, Tracked(0, place, (0, 0, 0, 1)))
            stepped.send(topics.RIGHT_JOY, Joy(0, [], [pulled]))

        return send

    seek(10)
    repeat(worn(wrist, OPEN), animator.aim)
    repeat(worn(wrist, SHUT), animator.held)
    repeat(worn(wrist + PULL, SHUT), lambda: animator.is_at("rightHand", wrist + PULL))
    repeat(worn(wrist + PULL, OPEN), lambda: animator.keys() == [0, 10] and not animator.held())
    assert animator.is_at("rightHand", wrist + PULL)
    stepped.until(lambda: animator.aim() is None)

    # A controller, in a room that stands a metre away, whose messages simply stop.
    seek(20)
    stepped.send(topics.ROOM, Room((1, 0, 0)))
    start = wrist + PULL - (1, 0, 0)
    repeat(controller(start, 0), lambda: animator.aim() == roles["rightHand"])
    repeat(controller(start, 1), animator.held)
    repeat(
        controller(start + np.array((0, 0, 0.1)), 1),
        lambda: animator.at("rightHand")[2] > start[2] + 0.099,
    )
    stepped.until(lambda: animator.keys() == [0, 10, 20] and not animator.held())

    repeat(press(left_y=1), lambda: moves and moves[-1].linear[0] == 1)
    repeat(press(), lambda: moves[-1].linear[0] == 0)
    repeat(press("y"), lambda: animator.keys() == [0, 10])
    repeat(press("b"), lambda: animator.keys() == [0, 10, 20])
    repeat(press("left"), lambda: animator.timeline()["frame"] == 10)
    repeat(press("right_click"), lambda: not animator.timeline()["floor_lock"])
    repeat(press("x"), lambda: animator.timeline()["selected"] == [roles["rightLowerArm"]])
    repeat(press(lt=-1, left_x=-1), lambda: animator.timeline()["frame"] == 120)
    repeat(press("up"), lambda: animator.keys() == [0, 12, 24])

    # The grabber itself is killed while the sticks hold a part.
    seek(60)
    hips, lower = animator.at("hips")[2], press(rt=-1, left_y=-0.7)

    repeat(press(), lambda: not animator.held())
    animator.do("timeline/select", parts="hips")
    repeat(press(), lambda: animator.timeline()["selected"] == [roles["hips"]])
    repeat(lower, animator.held)
    assert animator.timeline()["held"][0]["joint"] == roles["hips"]
    repeat(lower, lambda: animator.held() and animator.at("hips")[2] < hips - 0.05)
    stepped.restart("grabber")
    stepped.until(lambda: animator.keys() == [0, 12, 24, 60] and not animator.held())

    stepped.close()
    assert "Traceback" not in capfd.readouterr().err
    assert read_mcap(tmp_path / "bag")["/puppet/head"]
