"""The remote's handle on a real editor."""

from types import SimpleNamespace

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from hand_puppet_nodes.performance.hands.room import Tracked
from hand_puppet_nodes.performance.hands.wiimote import KEY, NEXT, UNDO
from hand_puppet_nodes.posing.grabbing.scene import GrabScene
from hand_puppet_nodes.posing.grabbing.settings import GrabberSettings
from hand_puppet_nodes.posing.grabbing.strokes import Strokes
from hand_puppet_nodes.posing.state import Held
from hand_puppet_nodes.rig.skeleton import RigPose
from tests.support.posing import Animator


class Wielder(Animator):
    def __init__(self, part=None, name="mannequin", **settings):
        super().__init__(name)
        self.scene, self.strokes = GrabScene(self.body.rig, GrabberSettings(**settings)), Strokes()
        self.place, self.turned = np.array([3.0, 2, 1]), Rotation.from_rotvec((1, 2, 0.5))
        self.selected = self.joints(part) if part else []
        self.obey([])

    def obey(self, grabs):
        for grab in grabs:
            self.hear(grab)
        self.solve()
        self.scene.see(RigPose(0, self.body.rig.id, self.body.pose(self.local_pose())))
        held = (
            [Held(c, hold.joint) for c, hold in self.gesture.holds.items()] if self.gesture else []
        )
        for grab in self.strokes.follow(SimpleNamespace(selected=self.selected, held=held)):
            self.hear(grab)

    def stroke(self, by=(0, 0, 0), angles=(0, 0, 0), steps=10):
        for fraction in (0, *[1 / steps] * steps):
            self.place += np.multiply(by, fraction)
            self.turned = Rotation.from_rotvec(np.multiply(angles, fraction), True) * self.turned
            handle = Tracked(0, (*self.place,), (*self.turned.as_quat(),))
            self.obey(self.strokes.step(handle, self.scene) + self.strokes.watch(0.02))

    def rest(self):
        self.obey(self.strokes.watch(0.3))

    def rotation_of(self, part):
        return self.facing(part).as_rotvec(degrees=True)


@pytest.mark.parametrize("name", ["mannequin", "mixamo.glb"])
def test_a_stroke_turns_the_selected_joint_in_place_and_is_one_edit(name):
    wielder = Wielder("head", name)
    place = wielder.at("head")
    wielder.stroke((0.3, 0, 0), (10, -20, 30))
    assert not wielder.edits
    wielder.rest()
    assert len(wielder.edits) == 1
    assert wielder.rotation_of("head") == pytest.approx((10, -20, 30), abs=0.01)
    assert wielder.at("head") == pytest.approx(place)


def test_a_named_foot_moves_while_it_turns():
    wielder = Wielder("head", handle_joint="left foot")
    place = wielder.at("leftFoot")
    wielder.stroke((0.17, 0, 0.34), (0, -25, 0))
    wielder.rest()
    travel = (wielder.at("leftFoot") - place) * wielder.leg / wielder.scene.height
    assert travel == pytest.approx((0.1, 0, 0.2), abs=1e-3)
    assert wielder.rotation_of("leftFoot") == pytest.approx((0, -25, 0), abs=0.01)


def test_a_hand_that_is_pushed_out_of_reach_soon_comes_back():
    wielder = Wielder("leftHand")
    wielder.stroke((0, 3, 0), steps=30)
    farthest = wielder.at("leftHand")[1]
    wielder.stroke((0, -0.4, 0))
    assert wielder.at("leftHand")[1] < farthest - 0.15


def test_a_stroke_goes_on_at_the_frame_that_is_sought():
    wielder = Wielder("head")
    wielder.stroke(angles=(0, 0, 20))
    wielder.seek(24)
    wielder.obey([])
    wielder.stroke(angles=(0, 0, 20))
    wielder.rest()
    assert [text for text, _ in wielder.edits] == ["Posed frame 0", "Posed frame 24"]
    assert wielder.rotation_of("head") == pytest.approx((0, 0, 40), abs=0.01)


def test_buttons_let_go_first_and_act_once_for_a_press():
    wielder = Wielder("head")
    strokes, scene = wielder.strokes, wielder.scene
    wielder.stroke(angles=(0, 0, 20))
    grabs, calls = strokes.press(frozenset([KEY, UNDO]), scene)
    assert [grab.event.name for grab in grabs] == ["UP"]
    assert [call.service for call in calls] == ["timeline/key", "undo"]
    assert strokes.press(frozenset([KEY]), scene) == ([], [])

    visited = []
    for _ in range(16):
        (call,) = strokes.press(frozenset([NEXT]), scene)[1]
        visited += wielder.joints(call.arguments["parts"])
        strokes.press(frozenset(), scene)
    assert len(set(visited)) == 16
    assert [visited[0], visited[-1]] == wielder.joints("leftUpperArm", "head")
