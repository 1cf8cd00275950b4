import math
from dataclasses import replace

import msgspec
import numpy as np
import pytest

from hand_puppet_nodes.deform.deformation import Deformation, MeshFile
from hand_puppet_nodes.deform.editor import MeshEditor
from hand_puppet_nodes.deform.grips import REST, Grip, Pivots
from hand_puppet_nodes.deform.pinches import Pinches
from hand_puppet_nodes.deform.standing import UPS, likely_up, standing
from hand_puppet_nodes.deform.strokes import MeshStrokes
from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.geometry.quaternions import IDENTITY, from_euler
from hand_puppet_nodes.performance.hands.frame import HandFrame
from hand_puppet_nodes.performance.hands.room import Room, Tracked
from hand_puppet_nodes.performance.hands.wiimote import KEY, NEXT
from hand_puppet_nodes.posing.grabbing.settings import GrabberSettings
from tests.support.deforming import do
from tests.support.grabbing import OPEN, SHUT, pinching
from tests.support.hands import STEP
from tests.support.meshes import bar

BAR = bar()
FILE = MeshFile("bar", ".obj", "0" * 16)


@pytest.fixture
def editor():
    """A bar in millimetres, far from the origin, which lies from left to right on the stage."""
    edits = []
    editor = MeshEditor(
        Deformation(FILE, "z"),
        BAR.vertices[:, [2, 0, 1]] * 1000 + 5e4,
        lambda description, _: edits.append(description),
    )
    do(editor, "paint", layer="fixed", vertices="20-27")
    do(editor, "paint", handle=2, vertices="44-46, 45-47")
    do(editor, "paint", handle=1, box="50001 0 0, 0 1e6 1e6")
    editor.edits = edits
    edits.clear()
    return editor


def places(editor):
    return np.array([place for place, _ in editor.handles().values()])


@pytest.mark.parametrize("up", UPS)
def test_a_mesh_in_any_units_stands_on_the_floor(up):
    axis = np.eye(3)["xyz".index(up[-1])] * (-1 if "-" in up else 1)
    corners = 7e3 + np.array([-40 * np.ones(3) - 900 * abs(axis), 40 + 900 * abs(axis)])
    stage = standing(corners, up)
    assert stage.point(tuple(7e3 - 940 * axis)) == pytest.approx((0, 0, 0), abs=1e-9)
    assert stage.point(tuple(7e3 + 940 * axis)) == pytest.approx((0, 0, 1.75))


def test_up_is_the_formats_unless_the_mesh_stands_on_the_other_floor():
    assert [likely_up(BAR.vertices, suffix) for suffix in (".obj", ".glb")] == ["z", "y"]
    assert [likely_up(BAR.vertices - 1, suffix) for suffix in (".obj", ".stl")] == ["y", "z"]
    elbow = np.vstack([BAR.vertices, BAR.vertices[:, [0, 2, 1]] * (1, -0.5, 1)]) - 5
    assert [likely_up(one, ".obj") for one in (elbow, elbow[:, [0, 2, 1]])] == ["z", "y"]


@pytest.mark.parametrize(
    ("name", "arguments", "reason"),
    [
        ("paint", {"vertices": "48"}, "'48' is not among the mesh's vertices, 0-47"),
        ("paint", {"vertices": "5-3"}, "not among"),
        ("paint", {"vertices": "1," * 5001}, "at most 5,000"),
        ("paint", {}, "no vertex is selected"),
        ("paint", {"box": "1 2 3"}, "six numbers"),
        ("paint", {"mask": "AAAA"}, "a bit for each vertex"),
        ("drag", {"handle": 3}, "handle 3 has no vertices; there are 1, 2"),
        ("delete_key", {}, "the key at 0 stays"),
        ("move_key", {"seconds": 1}, "no key at 1.00 s"),
        ("set_target", {}, "at rest"),
    ],
)
def test_a_bad_argument_changes_nothing(editor, name, arguments, reason):
    with pytest.raises(PuppetError, match=reason):
        do(editor, name, **arguments)
    assert not editor.edits


@pytest.mark.parametrize(
    "damage",
    [
        {"keys": []},
        {"keys": [{"frame": 5, "grips": {}}, {"frame": 0, "grips": {}}]},
        {"target": {"1": {"turn": [1e300, 0, 0, 0]}}},
        {"mesh": {"name": "", "suffix": ".obj", "digest": "../another"}},
        {"length": 0},
    ],
)
def test_a_malformed_deformation_is_refused(damage):
    text = msgspec.json.encode(msgspec.to_builtins(Deformation(FILE)) | damage)
    with pytest.raises(msgspec.ValidationError):
        msgspec.json.decode(text, type=Deformation)


def test_keys_are_made_moved_played_and_deleted(editor):
    rest = places(editor)
    assert rest == pytest.approx(np.array([(0, -1.2, 0.16), (0, 1.2, 0.16)]))
    do(editor, "seek", seconds=1)
    do(editor, "drag", handle=2, z=0.5)
    do(editor, "move_key", seconds=1, to=6)
    assert ([key.frame for key in editor.deformation.keys], editor.deformation.length) == (
        [0, 144],
        144,
    )
    assert places(editor) - rest == pytest.approx(np.array([(0, 0, 0), (0, 0, 0.5)]))
    with pytest.raises(PuppetError, match=r"a key at 6\.00 s"):
        do(editor, "adjust", length=2)
    do(editor, "play")
    editor.advance(7.5)  # round again, to a quarter of the way
    eased = places(editor)[1, 2] - rest[1, 2]
    do(editor, "adjust", curves="linear")
    assert (eased, places(editor)[1, 2] - rest[1, 2]) == pytest.approx((0.078, 0.125), abs=0.006)
    do(editor, "seek", seconds=6)
    do(editor, "delete_key")
    assert places(editor) == pytest.approx(rest)


@pytest.mark.parametrize("roots", [{1: (0, 0, 0), 2: (0, 0, 0)}, {}])
def test_half_a_turn_about_the_root_is_rigid_all_the_way(roots):
    pivots, half = Pivots({1: (2, 0, 0), 2: (-2, 0, 0)}, roots), Grip(from_euler((0, 0, math.pi)))
    for grip in pivots.between({1: REST, 2: REST}, {1: half, 2: half}, 1 / 3).values():
        assert grip.matrix == pytest.approx(Grip(from_euler((0, 0, math.pi / 3))).matrix)


@pytest.mark.parametrize("over_a_sensor", [False, True])
def test_two_hands_move_two_handles_as_one_edit(editor, over_a_sensor):
    pinches, rest, stamps = Pinches(GrabberSettings()), places(editor), iter(range(10**6))
    # Facing the stage from its front, a sensor's left is the stage's right, and five times smaller.
    size, centre = (5, np.zeros(3)) if over_a_sensor else (1, np.full(3, np.nan))
    starts = (rest - (0, 0, 0.875)) * (-1, -1, 1) / 5 if over_a_sensor else rest

    def hold(gap, lift=0.0, sides=("left", "right")):
        at = dict(zip(sides, starts + np.outer((1, 2), (0, 0, lift / size)), strict=False))
        hands = tuple(replace(pinching(side, at[side], gap), centre=centre) for side in at)
        for _ in range(40):
            pinches.step(HandFrame(next(stamps) * STEP, "world", hands), editor)

    hold(OPEN)
    assert [pointer.joint for pointer in pinches.pointers(editor)] == [1, 2]
    hold(SHUT)
    hold(SHUT, 0.2)
    hold(SHUT, sides=())  # a dropout
    assert (editor.holders, editor.edits) == ({"left": 1, "right": 2}, [])
    hold(OPEN, 0.2)
    assert places(editor) - rest == pytest.approx(np.array([(0, 0, 0.2), (0, 0, 0.4)]), abs=1e-4)
    assert editor.edits == ["Moved handles 1, 2"]


@pytest.mark.parametrize(("busy", "rise"), [((), 0.2), (("right",), 0.0)])
def test_a_hand_in_a_room_that_was_moved_takes_the_handle_that_it_is_at(editor, busy, rise):
    pinches, rest = Pinches(GrabberSettings()), places(editor)
    pinches.room = Room((3, 0, 0), math.pi, 2, busy)
    at = (rest[0] - (3, 0, 0)) * (-1, -1, 1) / 2
    moves = 40 * [(OPEN, 0)] + 40 * [(SHUT, 0)] + 40 * [(SHUT, 0.1)] + 40 * [(OPEN, 0.1)]
    for frame, (gap, lift) in enumerate(moves):
        hand = pinching("right", np.add(at, (0, 0, lift)), gap)
        hand = replace(hand, centre=np.full(3, np.nan))
        pinches.step(HandFrame(frame * STEP, "world", (hand,)), editor)
    assert places(editor) - rest == pytest.approx(np.array([(0, 0, rise), (0, 0, 0)]), abs=1e-4)


def test_a_fist_in_a_calibration_moves_no_handle(editor):
    pinches = Pinches(GrabberSettings())
    for frame, gap in enumerate(40 * [OPEN] + 80 * [SHUT] + 40 * [OPEN]):
        hand = replace(pinching("right", (0, 0, frame / 1000), gap), centre=np.zeros(3), settled=0)
        pinches.step(HandFrame(frame * STEP, "world", (hand,)), editor)
    assert (editor.holders, editor.edits) == ({}, [])


def test_the_wiimote_turns_a_handle_about_its_centre_as_it_moves_it(editor):
    strokes, rest = MeshStrokes(), places(editor)
    strokes.press(frozenset({NEXT}), editor)
    for start in (0, 1):  # the second stroke goes on from a pose that is not where the first ended
        for fraction in np.linspace(0, 1, 9):
            rotation = from_euler((0, 0, start + 2 * fraction))
            strokes.step(Tracked(0, (start + 0.1 * fraction, 5, 0), rotation), editor)
        strokes.watch(0.3, editor)
    assert places(editor) - rest == pytest.approx(np.array([(0, 0, 0), (0.2, 0, 0)]))
    assert editor.handles()[1][1] == pytest.approx(IDENTITY)
    assert editor.handles()[2][1] == pytest.approx((0, 0, math.sin(2), math.cos(2)))
    assert editor.edits == ["Moved handle 2"] * 2
    for buttons in ({KEY}, {KEY}, set(), {KEY}):
        strokes.press(frozenset(buttons), editor)
    assert ([key.frame for key in editor.deformation.keys], editor.frame) == ([0, 24], 48)
