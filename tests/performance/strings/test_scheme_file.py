import pytest

from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.performance.strings.scheme import Scheme, Tie
from hand_puppet_nodes.performance.strings.scheme_file import as_setting, as_text, read_scheme
from tests.support.commands import run, saved
from tests.support.data import data_file

TIE = "source: left ring, input: flexion, joint: tail"


def one_tie(more):
    return f"version: 1\nties:\n  - {{{TIE}, {more}}}\n"


def test_a_file_is_read_as_it_is_typed(tmp_path):
    text = (
        "\ufeff# mine\r\nVersion: 1\r\nBase: Walk\r\n\r\nTies:\r\n- Source: Left_Ring\r\n"
        "  Input: FLEXION\r\n  Joint: 007\r\n  gain: +.5\r\n  limits: [-30, 60]\r\n  optional: Yes"
    )
    tie = Tie("left ring", "flexion", "007", "pitch", 0.5, (-30, 60), optional=True)
    assert read_scheme(str(saved(tmp_path / "a.yaml", text))) == Scheme(1, "a", "walk", (tie,))


@pytest.mark.parametrize("name", ["quadruped", "sock", "arms"])
def test_a_scheme_is_the_same_as_a_setting_and_as_a_saved_file(tmp_path, name):
    scheme = read_scheme(name)
    assert read_scheme(as_setting(scheme)) == scheme
    assert read_scheme(str(saved(tmp_path / "a.yaml", as_text(scheme)))) == scheme


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "must hold `version: 1`"),
        ("ties: []", "has no version"),
        ("version: 2", "upgrade Hand Puppet"),
        ("version: 1\nbase: sock", "its base must be one of marionette"),
        ("version: 1\nties: [{source: left palm}]", "tie 1: has no input"),
        (
            "version: 1\nties: [{source: foot, input: up, joint: a}]",
            "source must be one of left palm",
        ),
        ("version: 1\nties: [{source: wiimote, input: lift, joint: a}]", "not 'lift'"),
        (one_tie("output: move"), "its output must be one of forward"),
        (one_tie("gian: 2"), "'gian' is not one of source"),
        (one_tie("gain: 1,5"), "write decimals with a point"),
        (one_tie("gain: nan"), "tie 1: gain"),
        (one_tie("limits: [10, 20]"), "with 0 between"),
        (one_tie("limits: -10 to 20"), r"two numbers, as in \[-30, 45\]"),
        ("version: 1\nties: [" + f"{{{TIE}}}," * 65 + "]", "more than 64 ties"),
    ],
    ids=range(14),
)
def test_a_wrong_file_says_where_and_why(tmp_path, text, message):
    with pytest.raises(PuppetError, match=rf"a\.yaml: .*{message}"):
        read_scheme(str(saved(tmp_path / "a.yaml", text)))


def test_a_joint_that_is_not_there_gets_those_that_are(tmp_path):
    scheme, hands = (
        saved(tmp_path / "a.yaml", one_tie("gain: 1")),
        data_file("leap/finger_tap_54fps_packed.json"),
    )
    with pytest.raises(PuppetError, match="a: mannequin has no 'tail'; there are head"):
        run("perform", hands, "--scheme", scheme, "-o", tmp_path / "out.glb")
