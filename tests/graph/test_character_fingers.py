"""The character's fingers in the whole graph: following live, and keyed by the service."""

from itertools import count

import numpy as np

from hand_puppet_nodes.ik.finger_goals import finger_flags
from hand_puppet_nodes.messages import topics
from hand_puppet_nodes.performance.hands.frame import HandFrame, Side
from hand_puppet_nodes.pipeline.performance import Performer
from hand_puppet_nodes.pipeline.tuning import Tuning
from hand_puppet_nodes.posing.grab import Event, Grab
from tests.support.fingers import framed, gap, leap_hands, xr_hand


def test_they_follow_as_they_do_offline_and_are_keyed(stepped, mannequin):
    stepped.launch()
    chosen = {"fingers": True, "move_body": False, "view": "back"}
    project, timeline, controls = map(
        stepped.json, (topics.PROJECT, topics.TIMELINE, topics.CONTROLS)
    )
    poses = stepped.collect(topics.POSE)
    assert stepped.set("puppet_mapper", **chosen).ok
    stepped.until(lambda: poses and controls()["move_fingers"])

    stamps, fingers = count(10**9, 2 * 10**7), finger_flags(mannequin)

    def while_showing(hand, condition):
        def show():
            stepped.send(topics.RAW_HANDS, HandFrame(next(stamps), "world", (hand,)))
            return condition()

        stepped.until(show)

    pinch, fist = min(leap_hands("pinch.json"), key=gap), xr_hand("fist", Side.RIGHT)
    offline = Performer(mannequin, Tuning().choosing(chosen)).perform(framed([pinch] * 99)).joints
    assert abs(offline[-1] - offline[0])[fingers].max() > 0.3
    while_showing(pinch, lambda: abs(poses[-1].joints - offline[-1]).max() < 1e-4)

    def reach():
        at = poses[-1].joints[:, :3]
        return np.linalg.norm(
            at[mannequin.roles["leftMiddleDistal"]] - at[mannequin.roles["leftHand"]]
        )

    def grab(client, event):
        stepped.send(
            topics.GRABS, Grab(0, client, event, "head", (0, 0, 0), (0, 0, 0, 1), None, "")
        )

    def key(**values):
        return stepped.ask("keyframe_recorder/timeline/fingers", side="left", **values)

    assert stepped.set("keyframe_recorder", mode="pose").ok
    stepped.until(lambda: timeline()["on_stage"] and reach() > 0.16)
    assert stepped.ask("keyframe_recorder/timeline/seek", frame=5).ok
    assert key(delay=60.0).ok
    while_showing(fist, lambda: reach() < 0.12)
    for client in ("right", "mouse"):  # a hand's pinch is no grab meanwhile
        grab(client, Event.DOWN)
    stepped.until(lambda: [held["client"] for held in timeline()["held"]] == ["mouse", "fingers"])
    grab("mouse", Event.UP)
    assert key(cancel=True).ok
    stepped.until(lambda: reach() > 0.16 and not timeline()["held"])
    assert key(delay=0.2).ok
    while_showing(fist, lambda: [key["frame"] for key in project()["keys"]] == [0, 5])
    stepped.until(lambda: reach() < 0.12 and not timeline()["held"])
