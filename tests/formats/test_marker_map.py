import pytest

from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.formats.marker_map import read_marker_map
from hand_puppet_nodes.performance.fingers.markers import HandMap
from hand_puppet_nodes.performance.hands.frame import Side
from tests.support.commands import saved

NAMES = ("Anna:RFIN", "Bob:RFIN", "Anna:RTHM", "007", "1.10", "no", "pv4", "PV4", "Bob:1")


@pytest.fixture
def read(tmp_path):
    return lambda text, actor="": read_marker_map(saved(tmp_path / "m.yaml", text), NAMES, actor)


def test_both_hands_in_any_spelling(read):
    left, right = read(
        "version: 1\r\nRight:\r\n  Index Tip: anna:rfin\r\n  thumb-base: rthm\r\n  ring_tip:\r\n"
        "  BACK: [007, 1.10, 1]\r\nleft: {little_middle: No, back: PV4}\r\n"
    )
    assert left == HandMap(Side.LEFT, {"little_middle": 5}, (7,))
    assert right == HandMap(Side.RIGHT, {"thumb_base": 2, "index_tip": 0}, (3, 4, 8))
    assert list(right.roles) == ["thumb_base", "index_tip"]


@pytest.mark.parametrize(
    ("name", "actor", "marker"),
    [
        *(("RFIN", "bob", 1), ("RFIN", "Anna", 0), ("Bob:RFIN", "", 1), ("Anna:RFIN", "Bob", 1)),
        *(("Anna:007", "", 3), ("007", "Bob", 3), ("pv4", "", 6)),
    ],
)
def test_a_prefix_or_an_actor_chooses(read, name, actor, marker):
    assert read(f"left:\n  index_tip: {name}", actor) == [
        HandMap(Side.LEFT, {"index_tip": marker}, ())
    ]


@pytest.mark.parametrize(
    ("text", "actor", "message"),
    [
        ("left: {index_tip: RFIN}", "", "left index_tip: .*--actor: Anna, Bob"),
        ("left: {index_tip: RFIN}", "Cy", "no actor 'Cy'; there are Anna, Bob"),
        ("left: {index_tip: RTHM}", "Bob", "no marker 'RTHM' of Bob"),
        ("left: {index_tip: 'Bob:RTHM'}", "", "no marker 'Bob:RTHM'"),
        (
            "left: {back: [7]}",
            "",
            "left back: there is no marker '7'; there are Anna:RFIN, .*Bob:1",
        ),
        ("left: {index_tip: Pv4}", "", "could be any of pv4, PV4"),
        (
            "left: {pinky: no}",
            "",
            "'pinky' is not a role; there are thumb_base, .*little_tip, back",
        ),
        ("left: {ring_tip: no}\nright: {back: [NO]}", "", "right back: 'no' is also left ring_tip"),
        ("left: {back: [no, no]}", "", "is also left back"),
        ("left: {ring_tip: no, RingTip: 007}", "", "ring_tip is given twice"),
        ("left: {ring_tip: no}\nLeft: {ring_tip: 007}", "", "'left' is given twice"),
        ("left: {ring_tip: [no]}", "", "must be one marker's name"),
        ("left: {back: {a: no}}", "", "must be a list"),
        ("left: [no]", "", "must hold lines"),
        ("index_tip: no", "", "'index_tip' is not a hand"),
        ("", "", "must hold `left:` or `right:`"),
        ("version: 2", "", "upgrade"),
    ],
)
def test_a_wrong_map_is_told_what_there_is(read, text, actor, message):
    with pytest.raises(PuppetError, match=message):
        read(text, actor)
