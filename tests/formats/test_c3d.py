import struct

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.formats.markers import read_markers
from tests.support.commands import saved
from tests.support.data import data_file
from tests.support.marker_files import MM, START, assert_is_the_take, c3d_bytes, real


@pytest.mark.parametrize("name", ["Eb015vr.c3d", "Eb015si.c3d"])
def test_one_take_reads_the_same_from_any_processor(name):
    assert (real(name).names, real(name).rate) == (real("Eb015pi.c3d").names, 50)
    assert_allclose(real(name).points, real("Eb015pi.c3d").points, atol=1e-6)


@pytest.mark.parametrize("gap", [(0, -1), (12.5, -1), (np.nan, 0), (0, 0)])
@pytest.mark.parametrize(
    ("scale", "unit"), [(1, "mm"), (1000, "m"), (1, "  "), (10, "  "), (1000, "  "), (1000, "mm")]
)
def test_c3d_gaps_are_missing_and_an_assumed_unit_is_announced(tmp_path, gap, scale, unit):
    value, residual = gap
    content = c3d_bytes(MM / scale, unit, 0)
    hole = struct.pack("<4f", -7, -7, -7, 0)
    assert content.count(hole) == 5
    content = content.replace(hole, struct.pack("<4f", value, value, value, residual))
    take = read_markers(saved(tmp_path / "a.c3d", content))
    assert_is_the_take(take)
    truth = {1: "mm", 10: "cm", 1000: "m"}[scale]
    assert [f"taken to be in {truth} " in note for note in take.notes] == [True] * (unit != truth)


def with_record(content, group, name, body):
    """After the last parameter."""
    start = 516
    while content[start]:
        link = start + 2 + content[start]
        start = link + struct.unpack_from("<h", content, link)[0]
    record = bytes([len(name), group]) + name + struct.pack("<h", 2 + len(body)) + body
    assert start % 512 + len(record) < 512
    return content[:start] + record + content[start + len(record) :]


@pytest.mark.parametrize(
    ("name", "body"), [(b"Units", b"\xff\1\2cm\0"), (b"NOTES", b"\xff\2\x20\x20")]
)
def test_a_c3d_may_repeat_a_parameter_or_end_one_in_rubbish(tmp_path, name, body):
    content = with_record(c3d_bytes(np.nan_to_num(MM), "mm", 0), 1, name, body)
    assert_is_the_take(read_markers(saved(tmp_path / "a.c3d", content)))


def test_a_c3d_may_give_its_first_and_last_frames_as_columns(tmp_path):
    content = c3d_bytes(np.nan_to_num(MM), "mm", 0)
    for name, frame in ((b"ACTUAL_START_FIELD", 1), (b"ACTUAL_END_FIELD", 12)):
        group = content[content.index(name) - 1]
        column = bytes([2, 2, 2, 1, frame, 0, 0, 0, 0])
        content = with_record(content.replace(name, name[::-1]), group, name, column)
    assert_is_the_take(read_markers(saved(tmp_path / "a.c3d", content)))


def test_a_c3d_that_miscounts_its_analog_samples_is_read_if_its_size_settles_it(tmp_path):
    whole = data_file("markers/shd01.c3d").read_bytes()
    take = read_markers(saved(tmp_path / "a.c3d", whole[:18] + b"\7\0" + whole[20:]))
    assert_array_equal(take.points, real("shd01.c3d").points)
    with pytest.raises(PuppetError, match="count different markers or channels"):
        read_markers(saved(tmp_path / "a.c3d", whole[:4] + b"\7\0" + whole[6:]))


def test_repeated_and_empty_labels_become_unique(tmp_path):
    content = c3d_bytes(np.tile(START, (2, 2, 1)), "mm", 0, ["A", "A", "A_2", " ", "A", "b"])
    take = read_markers(saved(tmp_path / "a.c3d", content))
    assert take.names == ("A", "A_3", "A_2", "marker_4", "A_4", "b")
    assert "A_3, marker_4, A_4" in take.notes[0]


def test_a_c3d_cut_short_keeps_its_whole_frames(tmp_path):
    content = data_file("markers/shd01.c3d").read_bytes()
    take = read_markers(saved(tmp_path / "a.c3d", content[: len(content) // 2]))
    assert 90 < len(take.points) < 120
    assert_array_equal(take.points, real("shd01.c3d").points[: len(take.points)])
    assert f"{len(take.points)} of its 237" in take.notes[0]
