"""Hands and controllers that take hold of the character."""

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from hand_puppet_nodes.devices.demo import Demo
from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.performance.hands.frame import HandFrame, Side
from hand_puppet_nodes.performance.hands.room import Room, Tracked
from hand_puppet_nodes.performance.marionette.stance import measure_stance
from tests.support.data import recording
from tests.support.grabbing import OPEN, SHUT, Bench
from tests.support.hands import STEP
from tests.support.xr import CURLED, in_room, track, trigger, xr_hand

PULL = np.array([0.15, 0.15, 0.1])  # inwards, for the right hand
ONE_GRAB = [("right", "DOWN", "rightHand"), ("right", "UP", "rightHand")]


@pytest.fixture
def bench(mannequin):
    return Bench(mannequin)


def holding(bench):
    wrist = bench.at("rightHand")
    bench.enter("right", wrist).move(right={"gap": SHUT}).move(rest=0.8, right={"at": wrist + PULL})
    assert np.linalg.norm(bench.at("rightHand") - wrist - PULL) < 0.002
    return wrist + PULL


def gaps(frames):
    return np.array([np.linalg.norm(f.hands[0].joints[5] - f.hands[0].joints[10]) for f in frames])


@pytest.mark.parametrize("name", ["pinch.json", "pinch_packed.json"])
def test_a_real_pinch_is_one_grab_and_its_release_moves_nothing(any_rig, name):
    bench, frames, path = Bench(any_rig), recording(name), []
    for frame in frames:
        bench.feed(frame)
        path.append(bench.joints[:, :3])
    assert [event for _, event, _ in bench.events()] == ["DOWN", "UP"]
    assert bench.edits == ["Posed frame 0"]
    # From the last moment at which the tips are within 3 mm of their closest.
    parting = np.flatnonzero(gaps(frames) < gaps(frames).min() + 0.003)[-1]
    assert np.linalg.norm(path[-1] - path[parting], axis=1).max() < 0.002
    assert np.linalg.norm(path[-1] - path[0], axis=1).max() > 0.005


def test_a_flickering_pinch_is_no_stream_of_grabs(bench):
    frames = recording("orion_pinch.json")
    assert np.count_nonzero(np.diff([frame.hands[0].pinch > 0.8 for frame in frames])) > 10
    for frame in frames:
        bench.feed(frame)
    # Its fingers really part twice, by over 5 cm.
    assert [event for _, event, _ in bench.events()] == ["DOWN", "UP"] * 2


def test_the_demo_and_hands_that_do_not_pinch_grab_nothing(bench):
    demo = Demo()
    for seconds in np.arange(0, Demo().duration, 0.05):
        bench.feed(demo.frame(seconds, round(seconds * 1e9)))
    for number, shape in enumerate(np.repeat([*CURLED, "relax"], 30), 3000):
        hand = xr_hand(shape, "right", bench.at("chest") - (0.1, 0, 0))
        bench.feed(HandFrame(number * STEP, "world", (hand,)))
        assert number < 3030 or bench.grabber.pointers().hands[0].joint is not None
    assert not bench.grabs


@pytest.mark.parametrize("seconds", [0.05, 0.3, 1.5])
def test_opening_the_fingers_does_not_nudge_the_part(bench, seconds):
    holding(bench)
    before = bench.joints
    bench.move(seconds, right={"gap": OPEN})
    assert bench.events() == ONE_GRAB
    assert abs(bench.joints - before)[:, :3].max() < 0.0005
    assert bench.edits == ["Posed frame 0"]


def test_a_dropout_keeps_the_limb_and_a_long_one_keys_it(bench):
    place = holding(bench)
    state, before = bench.hands.pop("right"), bench.joints
    bench.wait(1.0)
    (pointer,) = bench.grabber.pointers().hands
    assert (pointer.holding, pointer.lost, bench.edits) == (True, True, [])
    assert np.array_equal(bench.joints, before)
    bench.hands["right"] = state | {"at": place + np.array((0, 0, 0.05))}
    assert np.allclose(bench.wait().at("rightHand"), place + np.array((0, 0, 0.05)), atol=0.002)
    before, bench.hands = bench.joints, {}
    bench.wait(1.6)
    assert (bench.events(), bench.edits) == (ONE_GRAB, ["Posed frame 0"])
    assert np.allclose(bench.joints, before, atol=1e-6)
    assert not bench.grabber.pointers().hands


def test_a_hand_that_comes_back_open_lets_go_where_it_was_lost(bench):
    place = holding(bench)
    bench.hands.clear()
    bench.wait(0.5).enter("right", place + 0.2)
    assert bench.events() == ONE_GRAB
    assert np.allclose(bench.at("rightHand"), place, atol=0.002)


@pytest.mark.parametrize("ending", ["silence", "restart", "loop", "settings"])
def test_however_it_ends_the_work_is_keyed_and_nothing_is_held(bench, ending):
    place, grabber = holding(bench), bench.grabber
    if ending == "silence":
        assert not grabber.watch(1.0)
        bench.obey(grabber.watch(1.0))
    elif ending == "loop":
        bench.feed(HandFrame(0, "world"))
    else:
        other = grabber.scene.settings.updated({"pinch": False})
        bench.obey(grabber.restart() if ending == "restart" else grabber.configure(other))
    assert (bench.events(), bench.edits, bench.editor.gesture) == (
        ONE_GRAB,
        ["Posed frame 0"],
        None,
    )
    assert np.allclose(bench.at("rightHand"), place, atol=0.002)


def test_a_button_grabs_with_the_index_tip(mannequin):
    bench = Bench(mannequin, pinch=False)
    grabber, wrist = bench.grabber, bench.at("rightHand")
    with pytest.raises(PuppetError, match="no free hand"):
        grabber.press(Side.UNKNOWN)
    with pytest.raises(PuppetError, match="within reach"):
        bench.enter("left", (2, 2, 1)).grabber.press(Side.LEFT)
    bench.enter("right", wrist, SHUT)
    assert not bench.grabs
    bench.obey(grabber.press(Side.UNKNOWN))
    bench.move(
        rest=0.8, right={"at": wrist + PULL, "gap": SHUT + 0.07}
    )  # the finger alone counts too
    assert np.allclose(bench.at("rightHand"), wrist + PULL + (0, 0, 0.07), atol=0.002)
    assert not grabber.release(Side.LEFT)
    bench.obey(grabber.release(Side.UNKNOWN))
    assert bench.events() == ONE_GRAB


def test_two_hands_at_once_make_one_key(any_rig):
    bench, pull = Bench(any_rig), 0.3 * measure_stance(any_rig).arm
    left, right = bench.at("leftHand"), bench.at("rightHand")
    ends = [wrist + pull * np.array([1, -np.sign(wrist[1]), 0.5]) for wrist in (left, right)]
    bench.enter("left", left).enter("right", right).move(left={"gap": SHUT}, right={"gap": SHUT})
    bench.move(rest=0.8, left={"at": ends[0]}, right={"at": ends[1]}).move(left={"gap": OPEN})
    assert [(one.side, one.holding) for one in bench.grabber.pointers().hands] == [
        ("right", True),
        ("left", False),
    ]
    assert not bench.edits
    bench.move(right={"gap": OPEN})
    assert np.allclose([bench.at("leftHand"), bench.at("rightHand")], ends, atol=0.002)
    assert len(bench.edits) == 1


def test_a_small_turn_of_the_hand_turns_the_hips_far(bench):
    bench.enter("right", bench.at("hips") - (0, 0, 0.03)).move(right={"gap": SHUT})
    bench.move(1.0, 0.8, right={"yaw": 70})
    assert bench.events() == [("right", "DOWN", "hips")]
    assert np.allclose(bench.rotation("hips").as_rotvec(degrees=True), (0, 0, 130), atol=1)


@pytest.mark.parametrize(("camera", "part"), [((0, 0, 1, 0), "left"), ((0, 0, 0, 1), "right")])
def test_over_a_desk_the_hand_moves_as_the_screen_shows(mannequin, camera, part):
    bench = Bench(mannequin, frame_id="")
    scene, wrist = bench.grabber.scene, bench.at(f"{part}Hand")
    scene.camera, scale = camera, scene.height / 0.35
    start = np.array([0, -abs(wrist[1]) / scale, 0.25 + (wrist[2] - scene.height / 2) / scale])
    bench.enter("right", start).move(right={"gap": SHUT}).move(
        rest=0.8, right={"at": start + np.array((0, 0.03, 0.02))}
    )
    assert bench.events() == [("right", "DOWN", f"{part}Hand")]
    inwards = (0, -np.sign(wrist[1]) * 0.03 * scale, 0.02 * scale)
    assert np.allclose(bench.at(f"{part}Hand") - wrist, inwards, atol=0.003)


@pytest.mark.parametrize("scale", [0.25, 6.0])
def test_the_room_places_the_hands_and_leaves_the_pinch_at_life_size(bench, scale):
    room = bench.grabber.scene.room = Room((1.0, -2.0, 0.3), 2.0, scale)
    wrist, back = bench.at("rightHand"), Rotation.from_euler("z", -room.heading)
    start, end = back.apply([wrist - room.position, wrist + PULL - room.position]) / scale
    bench.enter("right", start).move(right={"gap": SHUT}).move(rest=1.0, right={"at": end})
    assert np.allclose(bench.grabber.pointers().hands[0].point, wrist + PULL, atol=0.01 * scale)
    bench.move(right={"gap": OPEN})
    assert bench.events() == ONE_GRAB
    assert np.allclose(bench.at("rightHand"), wrist + PULL, atol=0.003)


def point(bench, place, pulled, side=Side.RIGHT, count=15):
    for _ in range(count):
        bench.stamp += STEP
        bench.obey(
            bench.grabber.move_controller(side, Tracked(bench.stamp, tuple(place), (0, 0, 0, 1)))
        )
        bench.obey(bench.grabber.pull_trigger(side, pulled))


def test_a_side_that_is_busy_starts_no_grab_but_keeps_its_hold(bench):
    place = holding(bench)
    bench.grabber.scene.room = Room(busy=("left", "right"))
    bench.move(rest=0.8, right={"at": place + np.array((0, 0, 0.05))}).move(
        right={"gap": OPEN}
    ).move(right={"gap": SHUT})
    point(bench, bench.at("leftHand"), True, Side.LEFT)
    assert bench.events() == ONE_GRAB
    assert np.allclose(bench.at("rightHand"), place + np.array((0, 0, 0.05)), atol=0.002)
    assert [one.joint for one in bench.grabber.pointers().hands] == [None, None]


def test_a_controller_that_falls_silent_keys_its_part_and_does_not_grab_on_its_return(bench):
    wrist, grabber = bench.at("rightHand"), bench.grabber
    point(bench, wrist, True)
    point(bench, wrist + PULL, True)
    (pointer,) = grabber.pointers().hands
    assert (pointer.holding, {*pointer.joints}) == (True, {None})
    assert not grabber.watch(1.0)
    assert grabber.pointers().hands[0].lost
    bench.obey(grabber.watch(1.0))
    assert not grabber.pointers().hands
    point(bench, wrist + PULL, True)
    assert (bench.events(), bench.edits) == (ONE_GRAB, ["Posed frame 0"])
    assert np.allclose(bench.at("rightHand"), wrist + PULL, atol=1e-4)


@pytest.mark.parametrize(("aside", "events"), [(0.1, []), (1.0, ONE_GRAB[:1])])
def test_a_hand_pinches_only_once_its_controller_is_put_aside(bench, aside, events):
    point(bench, bench.at("rightHand") + np.array((0, -aside, 0)), False)
    bench.enter("right", bench.at("rightHand")).move(right={"gap": SHUT})
    assert bench.events() == events
    assert len(bench.grabber.pointers().hands) == 1


def test_each_pull_of_the_real_triggers_is_one_grab(mannequin):
    bench = Bench(mannequin, radius=10.0)
    tips = {side: in_room(*track(side)[1:]) for side in ("left", "right")}
    for number in range(0, 2568, 6):
        for name, (places, rotations) in tips.items():
            tip = Tracked(number * STEP, tuple(places[number]), tuple(rotations[number].as_quat()))
            bench.obey(bench.grabber.move_controller(side := Side[name.upper()], tip))
            bench.obey(bench.grabber.pull_trigger(side, bool(trigger(name)[number])))
    for name, pulls in (("left", 8), ("right", 10)):
        assert [event for client, event, _ in bench.events() if client == name] == [
            "DOWN",
            "UP",
        ] * pulls
    assert bench.editor.gesture is None
    assert np.isfinite(bench.joints).all()
