"""The gamepad's bindings, and what they do."""

import re

import numpy as np
import pytest
from msgspec.structs import replace

from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.formats.gamepad_file import read_bindings
from hand_puppet_nodes.performance.hands.room import Navigation
from hand_puppet_nodes.posing.gamepad.pad import Pad
from hand_puppet_nodes.posing.gamepad.remote import Remote
from hand_puppet_nodes.posing.gamepad.steering import Steering, navigation
from hand_puppet_nodes.posing.state import TimelineState
from tests.support.data import ROOT
from tests.support.grabbing import Bench
from tests.support.joy import joy

TICK = 1 / 30


@pytest.fixture
def pad():
    return Pad(read_bindings())


@pytest.fixture
def remote(mannequin):
    return Remote(
        TimelineState(
            "pose", True, mannequin.id, 24.0, 120, 10, False, True, True, False, [], [], [], False
        )
    )


def own(tmp_path, text):
    (tmp_path / "pad.yaml").write_text(text)
    return Pad(read_bindings(tmp_path / "pad.yaml"))


def test_the_sticks_move_the_viewer_until_the_gamepad_falls_silent(pad):
    pad.hear(*joy(left_y=1, left_x=0.1, right_x=-1, right_y=0.575))
    moving = navigation(pad)
    assert [*moving.linear, *moving.angular] == pytest.approx([1, 0, 0.5, 0, 0, -1])
    pad.hear(*joy(lt=-1, right_y=1))
    assert navigation(pad) == Navigation(angular=(0, -1, 0))
    pad.watch(0.6)
    assert (navigation(pad), pad.at_rest) == (Navigation(), True)


def test_a_press_counts_once_and_lasts_as_the_action_that_it_began(pad):
    assert pad.hear(*joy("a", "y")) == ["grab", "delete_key"]
    assert pad.hear(*joy("a", "y", "b", lt=-1)) == ["redo"]
    assert "grab" in pad.held
    pad.watch(0.6)
    assert (pad.hear(*joy("a", "y")), pad.held) == ([], set())


@pytest.mark.parametrize("axes", [[], [np.nan] * 6, [0, 0, 0, 0, 1, 1], [0.1] * 40])
def test_odd_gamepads_do_nothing(pad, axes):
    assert (pad.hear(axes, []), pad.at_rest) == ([], True)


@pytest.mark.parametrize(
    ("state", "service", "arguments"),
    [
        (joy("left"), "timeline/previous_key", None),
        (joy("right"), "timeline/next_key", None),
        (joy("left", lt=-1), "timeline/seek", {"frame": 9}),
        (joy("right", lt=-1), "timeline/seek", {"frame": 11}),
        (joy("up"), "timeline/length", {"seconds": 6, "stretch": True}),
        (joy("down"), "timeline/length", {"seconds": 4, "stretch": True}),
        (joy("start"), "timeline/play", None),
        (joy("y"), "timeline/delete_keys", {}),
        (joy("a", lt=-1), "timeline/key", {}),
        (joy("b"), "undo", None),
        (joy("b", lt=-1), "redo", None),
        (joy("right_click"), "set_parameters_atomically", {"floor_lock": False}),
        (joy("left_click"), "timeline/pin", {"parts": "#0", "pinned": True}),
    ],
)
def test_the_timelines_buttons(pad, remote, mannequin, state, service, arguments):
    (action,) = pad.hear(*state)
    assert remote.press(action, mannequin) == [(service, arguments)]


def test_scrubbing_steps_then_runs_and_stops_at_the_end(remote):
    def frames(amount, ticks):
        calls = [call for _ in range(ticks) for call in remote.scrub(amount, TICK)]
        assert not remote.scrub(0, TICK)
        return [call.arguments["frame"] for call in calls]

    assert [frames(0.2, 3), frames(0.2, 3), frames(-0.2, 3)] == [[11], [12], [11]]
    assert frames(1, 31)[-1] == 12 + 48
    assert frames(1, 100)[-1] == 120


def test_choosing_goes_round_the_body_and_back(any_rig, remote):
    remote.state = replace(remote.state, rig=any_rig.id)

    def chosen(action):
        ((_, arguments),) = remote.press(action, any_rig)
        return int(arguments["parts"][1:])

    onwards = [chosen("next_part") for _ in range(12)]
    assert (len({*onwards}), onwards[0], onwards[-1]) == (11, *[any_rig.roles["hips"]] * 2)
    assert [chosen("previous_part") for _ in range(11)] == onwards[-2::-1]


def test_the_sticks_move_and_turn_a_part_as_the_viewer_sees_it(mannequin, pad):
    bench, steering = Bench(mannequin), Steering()
    scene, wrist = bench.grabber.scene, bench.at("rightHand")

    def push(ticks, role="rightHand", **axes):
        pad.hear(*joy(**axes))
        assert navigation(pad) == Navigation()
        for _ in range(ticks):
            bench.obey(steering.step(pad, scene, mannequin.roles[role], 0, TICK))

    push(5, rt=-1)
    assert not bench.grabs
    push(10, rt=-1, left_x=-1)  # to the right, for a viewer in front
    push(3, rt=-1, right_y=-1)
    push(1)
    assert np.allclose(
        bench.at("rightHand") - wrist, np.array([3, 10, 0]) * TICK * 0.4 * scene.height, atol=1e-3
    )
    assert (len(bench.edits), bench.editor.gesture) == (1, None)

    push(200, rt=-1, left_y=1)  # far out of reach, from where it must come back at once
    top = bench.at("rightHand")[2]
    push(15, rt=-1, left_y=-1)
    assert bench.at("rightHand")[2] < top - 0.1
    push(1)

    push(10, "head", rt=-1, right_x=1, right_y=0.3)
    assert np.allclose(bench.rotation("head").as_rotvec(degrees=True), (0, 0, 30), atol=0.1)
    pad.watch(0.6)
    bench.obey(steering.step(pad, scene, 0, 0, TICK))
    assert (len(bench.edits), bench.editor.gesture) == (3, None)
    push(1, "head", rt=-1, right_x=1)  # it was only late, and the trigger is still down
    assert bench.editor.gesture


def test_a_users_file_changes_only_what_it_names(tmp_path):
    pad = own(tmp_path, "actions:\n  Undo: Y, LB+x\n  play: none\n  pin: [guide]\n")
    pressed = [
        pad.hear(*joy()) + pad.hear(*joy(*held))
        for held in (["y"], ["b"], ["start"], ["lb", "x"], ["guide"], ["a"])
    ]
    assert pressed == [["undo"], [], [], ["undo", "grab_left"], ["pin"], ["grab"]]


def test_another_joy_nodes_layout(tmp_path):
    pad = own(
        tmp_path, "controls:\n  dpad_left: axis 6 positive\n  lb: button 4\n  start: button 7\n"
    )
    assert pad.hear([0, 0, 0, 0, 0, 0, 1], [0, 0, 0, 0, 1, 0, 0, 1]) == [
        "grab_left",
        "previous_key",
        "play",
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("actions: {jump: a}", "no action 'jump'; there are forward"),
        ("actions: {undo: lt + z}", "action 'undo': no control 'z'"),
        ("actions: {undo: a, redo: a}", "'a' is given to both 'undo' and 'redo'"),
        ("actions: {undo: {a: b}}", "no control"),
        ("actions: [undo]", "'actions' must hold `name: value` lines"),
        ("controls: {a: 3}", "control 'a' must be like `button 3`"),
        ("undo: a", "no heading 'undo'"),
        ("dead_zone: 1", "from 0 to 0.9"),
        ("dead_zone: nan", "from 0 to 0.9"),
        ("version: 2", "not a version 1"),
        ("[", "line 1: not valid YAML"),
    ],
)
def test_a_bad_file_is_refused_by_name(tmp_path, text, message):
    with pytest.raises(PuppetError, match=f"pad.yaml: .*{message}"):
        own(tmp_path, text)


def test_the_manual_names_every_action():
    named = {*re.findall(r"`(\w+)`", (ROOT / "docs/devices.md").read_text())}
    assert {*read_bindings().actions.values()} <= named
