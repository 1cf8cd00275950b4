"""Keying the character's fingers from a tracked hand."""

import numpy as np
import pytest

from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.performance.hands.frame import HandFrame, Side
from hand_puppet_nodes.takes.posing_desk import PosingDesk
from hand_puppet_nodes.project.project import Project
from hand_puppet_nodes.editor.recorder import RecorderSettings
from tests.support.data import character
from tests.support.fingers import xr_hand


class Desk(PosingDesk):
    def __init__(self, path, rig):
        self.project, self.roles, self.stamp = Project(path), rig.roles, 0
        super().__init__(self.project, RecorderSettings(mode="pose"))
        self.project.keep_character(rig)
        self.hear_rig(rig)
        self.editor().seek(12)

    def show(self, seconds=0.1, **poses):
        hands = tuple(xr_hand(pose, Side[side.upper()]) for side, pose in poses.items())
        for _ in range(round(10 * seconds)):
            self.stamp += 10**8
            self.hand_keys.hear(HandFrame(self.stamp, "world", hands))
            self.step(0.1)
            self.hand_keys.key_if_due(self.editor())

    def key(self, side="auto", delay=0.0):
        return self.hand_keys.begin(self.editor(), side, delay)

    def fists(self):
        self._sent = None, 0.0
        at = self.step(0.0).joints[:, :3]
        return [
            side
            for side in ("left", "right")
            if np.linalg.norm(at[self.roles[side + "MiddleDistal"]] - at[self.roles[side + "Hand"]])
            < 0.12
        ]

    def frames(self):
        return [key.frame for key in self.timeline().keys]


@pytest.fixture
def desk(tmp_path, mannequin):
    yield (desk := Desk(tmp_path / "project", mannequin))
    desk.project.close()


@pytest.mark.parametrize(
    ("hands", "side", "selected", "fists"),
    [
        ({"left": "fist"}, "auto", [], ["left"]),
        ({"left": "flat", "right": "fist"}, "auto", ["head"], ["right"]),
        ({"left": "fist"}, "auto", ["rightLowerArm"], ["right"]),
        ({"left": "fist", "right": "fist"}, "left", ["rightHand"], ["left"]),
        ({"left": "fist", "right": "flat"}, "right", [], []),
        ({"right": "fist"}, "both", [], ["left", "right"]),
    ],
)
def test_the_chosen_hand_is_keyed_with_undo(desk, hands, side, selected, fists):
    desk.editor().selected = [desk.roles[role] for role in selected]
    desk.show(**hands)
    assert desk.key(side) == "Shaped the fingers at frame 12"
    assert (desk.fists(), desk.frames()) == (fists, [0, 12])
    desk.project.undo()
    assert (desk.fists(), desk.frames()) == ([], [0])


def test_a_countdown_previews_and_runs_only_while_a_hand_is_in_view(desk):
    desk.key(delay=1.0)
    desk.show(2.0)
    desk.show(0.6, right="fist")
    assert desk.fists() == ["right"]
    assert {held.client for held in desk.state().held} == {"fingers"}
    desk.show(0.5)
    desk.show(0.6, left="fist")
    assert (desk.fists(), [key.frame for key in desk.editor().timeline.keys]) == (["left"], [0])
    desk.show(0.6, left="fist")
    desk.show(0.6, left="flat")
    assert (desk.fists(), desk.state().held, desk.frames()) == (["left"], [], [0, 12])


def test_a_cancelled_countdown_keys_nothing(desk):
    desk.key(delay=0.5)
    desk.show(right="fist")
    desk.hand_keys.cancel()
    desk.show(1.0, right="fist")
    assert (desk.fists(), desk.frames()) == ([], [0])


def test_it_needs_a_hand_and_fingers(desk):
    desk.show(left="fist")
    desk.show(0.4)
    with pytest.raises(PuppetError, match="no hand is in view"):
        desk.key()
    desk.hear_rig(character("cesium_man.glb").rig)
    with pytest.raises(PuppetError, match="has no finger joints"):
        desk.key(delay=1.0)
