import json

import pytest

from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.formats.calibration import read_calibration, write_calibration
from hand_puppet_nodes.performance.hands.calibration import CalibrationSession
from hand_puppet_nodes.performance.hands.frame import INDEX, HandFrame, Side
from hand_puppet_nodes.performance.hands.identifier import HandIdentifier
from hand_puppet_nodes.performance.hands.settings import IdentifierSettings
from tests.support.hands import STEP, hand

STIFF = {"relaxed": -40, "extended": -18, "bent": -65}  # a hand that never reaches the defaults


def calibrate(rises):
    identifier, session, frame = HandIdentifier(IdentifierSettings(), {}), CalibrationSession(), 0
    while not session.finished:
        rise = rises[session.progress().step]
        identifier.step(
            HandFrame((frame := frame + 1) * STEP, "", (hand("right", index=rise, middle=rise),))
        )
        session.observe(identifier.tips, identifier.dt)
    return session.result()


@pytest.mark.parametrize("measure", ["angle", "height"])
def test_a_saved_calibration_gives_a_stiff_hand_the_whole_range(tmp_path, measure):
    write_calibration(tmp_path / "new" / "hands.json", calibrate(STIFF))
    calibration = read_calibration(tmp_path / "new" / "hands.json")
    for step, expected in (("bent", -1), ("relaxed", 0), ("extended", 1)):
        identifier = HandIdentifier(IdentifierSettings(flexion_measure=measure), calibration)
        (seen,) = identifier.step(HandFrame(0, "", (hand("right", index=STIFF[step]),))).hands
        assert seen.flexion[INDEX] == pytest.approx(expected, abs=0.01)


def test_fingers_that_did_not_move_fail_the_calibration():
    with pytest.raises(PuppetError, match="right index finger hardly moved"):
        calibrate(dict.fromkeys(STIFF, -20))


def test_calibration_waits_for_a_hand():
    session = CalibrationSession()
    for _ in range(200):
        session.observe({}, 0.1)
    assert (session.progress().step, session.progress().share) == ("relaxed", 0)


def test_a_version_1_file_opens(tmp_path):
    text = '{"version": 1, "hands": {"left": {"angle": {"index": [-1, -0.5, 0, 0.25]}}}}'
    (tmp_path / "hands.json").write_text(text)
    assert read_calibration(tmp_path / "hands.json")[Side.LEFT]["angle"][INDEX] == (
        -1,
        -0.5,
        0,
        0.25,
    )


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ({"version": 2, "anything": 1}, "version 2 calibration; upgrade"),
        (
            {"version": 1, "hands": {"left": {"angle": {"ring": [0, 1, 1, 2]}}}},
            "left ring's four points must rise",
        ),
        ({"version": 1, "hands": {"third": {}}}, "is not a calibration"),
    ],
)
def test_a_wrong_file_says_why(tmp_path, content, message):
    (tmp_path / "hands.json").write_text(json.dumps(content))
    with pytest.raises(PuppetError, match=message):
        read_calibration(tmp_path / "hands.json")
