import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.formats.markers import read_markers
from hand_puppet_nodes.formats.markers.capture import MOST_BYTES
from tests.support.commands import run, saved
from tests.support.data import data_file
from tests.support.marker_files import MM, NAMES, START, assert_is_the_take, c3d_bytes, real

HEADINGS = [f"{name} {axis}" for name in NAMES for axis in "XYZ"]
SPREAD = [cell for name in NAMES for cell in (name, "", "")]


def cells(points=MM, gap=""):
    return [[gap if np.isnan(x) else f"{x:.6f}" for x in frame.flat] for frame in points]


def timed(rows, rate=120, digits=3):
    return [[str(n + 1), f"{n / rate:.{digits}f}", *row] for n, row in enumerate(rows)]


def text(rows, separator=",", end="\n"):
    return "".join(separator.join(row) + end for row in rows)


TABLE = [["Frame", "Time", *HEADINGS], *timed(cells())]
QUALISYS = [["FREQUENCY", "120"], ["DESCRIPTION", '"a take'], ["MARKER_NAMES", *NAMES]]
TRC = [
    ["PathFileType", "4", "(X/Y/Z)", "take.trc"],
    ["DataRate", "CameraRate", "NumFrames", "NumMarkers", "Units"],
    ["120.00", "240.00", "12", "3", "cm"],
]
NUMBERED = [f"{axis}{n}" for n in "123" for axis in "XYZ"]
LAYOUTS = {
    "spreadsheet": TABLE,
    "time alone": [row[1:] for row in TABLE],
    "time last": [[*row[2:], row[1]] for row in TABLE],
    "axes first": [["t", *(f"{a}_{n}" for n in NAMES for a in "xyz")], *(r[1:] for r in TABLE[1:])],
    "by axis": [[row[1], *row[2::3], *row[4::3], *row[3::3]] for row in TABLE],
    "units in headings": [
        ["Frame", "Time (s)", *(f"{heading} [m]" for heading in HEADINGS)],
        *timed(cells(MM / 1000, "#N/A")),
    ],
    "a row of units": [TABLE[0], ["-", "[s]", *["[cm]"] * 9], *timed(cells(MM / 10))],
    "a row of captions": [TABLE[0], ["no.", "seconds", *["position"] * 9], *TABLE[1:]],
    "qualisys": [*QUALISYS, TABLE[0], *timed(cells(gap="0.000"))],
    "qualisys without headings": [*QUALISYS, *timed(cells(gap="NULL"))],
    "qualisys without times": [*QUALISYS, *cells(gap="0.000")],
    "trc": [*TRC, ["Frame#", "Time", *SPREAD], ["", "", *NUMBERED], [], *timed(cells(MM / 10))],
    "trc without empty cells": [
        *(*TRC, ["Frame#", "Time", *NAMES], ["", "", *NUMBERED]),
        *timed(cells(MM / 10, "9999999.0")),
    ],
    "trc with doubled tabs": [
        *(*TRC[:2], ["120", "", "120", "", "12", "", "3", "", "cm"], ["Frame#", "Time", *SPREAD]),
        *(["", "", *NUMBERED], *timed(cells(MM / 10))),
    ],
    "vicon": [
        *(["Model Outputs"], ["120"], ["", "", "Angles"], ["Frame", "Sub Frame", *"XYZ"]),
        *(["", "", "deg", "deg", "deg"], ["1", "0", "5", "6", "7"], []),
        *(["Trajectories"], ["120"], ["", "", *SPREAD], ["Frame", "Sub Frame", *"XYZ" * 3]),
        ["", "", *["mm"] * 9],
        *([str(n + 301), "0", *row] for n, row in enumerate(cells())),
        *([], ["Devices"], ["1000"], ["Frame", "Sub Frame", "Fx", "Fy", "Fz"]),
    ],
    "motive": [
        ["Capture Frame Rate", "240", "Export Frame Rate", "120", "Length Units", "Meters"],
        [],
        ["", "Type", *["Rigid Body"] * 7, *["Rigid Body Marker"] * 3, *["Marker"] * 9],
        ["", "Name", *["Hand"] * 7, *["Hand:1"] * 3, *np.repeat(NAMES, 3)],
        ["", "ID", *["1A"] * 19],
        ["", "", *["Rotation"] * 4, *["Position"] * 15],
        ["Frame", "Time (Seconds)", *"XYZW", *"XYZ" * 5],
        *timed([["0.5"] * 10 + row for row in cells(MM / 1000)], digits=6),
    ],
}


def with_commas(rows):
    return [[c.replace(".", ",") if c[-1:].isdigit() else c for c in row] for row in rows]


SAVINGS = {
    "commas": text,
    "tabs and CRLF": lambda rows: text(rows, "\t", "\r\n"),
    "CR and a byte-order mark": lambda rows: "\ufeff" + text(rows, ";", "\r"),
    "decimal commas": lambda rows: text(with_commas(rows), ";"),
    "quoted decimal commas": lambda rows: text(
        [['"{}"'.format(cell.replace('"', '""')) for cell in row] for row in with_commas(rows)]
    ),
    "titles": lambda rows: text([["Take 3; index, thumb"], [], ["Anna", "2024"], *rows]),
    "empty rows": lambda rows: text([one for row in rows for one in (row, [""] * 11, [])]),
    "padded": lambda rows: text([[*row, *[""] * (25 - len(row))] for row in rows], ", "),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_table_reads_the_same_however_it_is_laid_out_and_saved(tmp_path, layout):
    for saving in SAVINGS.values():
        assert_is_the_take(read_markers(saved(tmp_path / "a.csv", saving(LAYOUTS[layout]))))
    for case in (str.upper, str.lower):
        take = read_markers(saved(tmp_path / "a.TSV", case(text(LAYOUTS[layout]))))
        assert (take.names, take.rate) == (tuple(map(case, NAMES)), 120)
        assert_allclose(take.points, MM / 1000, atol=1e-6)


def test_a_trc_is_read_by_its_header_and_without_its_unlabelled_markers(tmp_path):
    rows = LAYOUTS["trc with doubled tabs"]
    rows = rows[:5] + [row + ["7", "8", "9"] * (n % 3) for n, row in enumerate(rows[5:])]
    take = read_markers(saved(tmp_path / "a.trc", text(rows, "\t")))
    assert_is_the_take(take)
    assert not take.notes


@pytest.mark.parametrize("marks", [",.", ".,", " ,", "'."])
def test_thousands_may_be_grouped(tmp_path, marks):
    spelling = str.maketrans(",.", marks)
    rows = [[f"{float(c or 'nan'):,.3f}".translate(spelling) for c in row] for row in TABLE[1:]]
    assert_is_the_take(read_markers(saved(tmp_path / "a.csv", text([TABLE[0], *rows], ";"))))


@pytest.mark.parametrize(
    ("name", "shape", "rate", "hidden", "first"),
    [
        ("glove_qualisys.tsv", (6000, 21), 100, 0.005, ("hand_top", 110.406, 135.075, 460.584)),
        ("guitar_Pick1.csv", (2718, 23), 120, 0.084, ("Marker1", 215.501, 145.445, 753.305)),
        ("ballet.trc", (100, 41), 30, 0, ("RFHD", 93.081, 1542.353, -121.985)),
        ("Eb015pi.c3d", (450, 26), 50, 0.019, None),
        ("Gait.c3d", (487, 33), 100, 0.602, None),
        ("shd01.c3d", (237, 27), 250, 0, None),
    ],
)
def test_the_real_takes(name, shape, rate, hidden, first):
    take = real(name)
    assert (take.points.shape, take.rate, len(set(take.names))) == ((*shape, 3), rate, shape[1])
    assert np.isnan(take.points).mean() == pytest.approx(hidden, abs=0.0006)
    assert 0.3 < np.nanmax(np.abs(take.points)) < 3
    if first:
        assert take.names[0] == first[0]
        assert_allclose(take.points[0, 0] * 1000, first[1:], atol=0.001)


@pytest.mark.parametrize(
    "name", ["guitar_Pick1.csv", "glove_qualisys.tsv", "Gait.c3d", "shd01.c3d"]
)
def test_units_are_inferred_for_a_hand_and_for_a_body(tmp_path, name):
    take = real(name)
    kept = [n for n, label in enumerate(take.names) if not label.startswith("Marker")]
    points = take.points[:: len(take.points) // 10, kept]
    headings = [f"m{n}_{axis}" for n in kept for axis in "xyz"]
    for scale in (1, 100, 1000):
        path = saved(tmp_path / "a.csv", text([headings, *cells(points * scale, "nan")]))
        assert_allclose(read_markers(path, 10).points, points, atol=1e-6)
    assert_allclose(read_markers(path, 10, "in").points, points * 25.4, atol=1e-6)


@pytest.mark.parametrize("every", [2, 3])
def test_a_sparse_body_in_centimetres_is_known_by_its_names_or_else_asks(tmp_path, every):
    take = real("ballet.trc")
    kept = [n for n, label in enumerate(take.names) if label[1:] not in ("WRB", "FIN", "MT5")]
    points = take.points[:: len(take.points) // 10, kept[::every]]

    def written(names):
        headings = [f"{name}_{axis}" for name in names[::every] for axis in "xyz"]
        return saved(tmp_path / "a.csv", text([headings, *cells(points * 100, "nan")]))

    named = written([take.names[n] for n in kept])
    assert_allclose(read_markers(named, 10).points, points, atol=1e-6)
    nameless = written([f"m{n}" for n in kept])
    with pytest.raises(PuppetError, match="say which with --units"):
        read_markers(nameless, 10)
    assert_allclose(read_markers(nameless, 10, "cm").points, points, atol=1e-6)


@pytest.mark.parametrize(("name", "up"), [("ballet.trc", "y"), ("Gait.c3d", "z")])
@pytest.mark.parametrize("turn", [0, 1, 2])
def test_up_is_where_a_body_stands_whatever_the_format(tmp_path, name, up, turn):
    take = real(name)
    points = np.roll(take.points[:: len(take.points) // 10], turn, axis=-1)
    headings = [f"m{n}_{axis}" for n in range(len(take.names)) for axis in "xyz"]
    path = saved(tmp_path / "a.csv", text([headings, *cells(points, "nan")]))
    assert read_markers(path, 10).up == "xyzxy"["xyz".index(up) + turn]


def test_motive_has_y_up(tmp_path):
    table = "time,a_x,a_y,a_z\n0,1,2,3\n0.01,1,2,3\n"
    titles = ("", "Format Version,1.23,Length Units,Meters\n\n")
    assert [read_markers(saved(tmp_path / "a.csv", t + table)).up for t in titles] == ["z", "y"]


@pytest.mark.parametrize("name", ["a.c3d", "a.csv"])
@given(data=st.data())
def test_a_damaged_file_is_read_or_refused(tmp_path_factory, name, data):
    whole = c3d_bytes(MM, "mm", 0) if name == "a.c3d" else text(LAYOUTS["motive"]).encode()
    content = bytearray(whole)
    places = st.integers(0, len(content) - 1)
    for place, byte in data.draw(st.lists(st.tuples(places, st.sampled_from(b'\0,\n"9e\x7f')))):
        content[place] = byte
    path = tmp_path_factory.getbasetemp() / name
    try:
        take = read_markers(saved(path, bytes(content[: data.draw(st.none() | places)])))
    except PuppetError as error:
        assert str(error).startswith(str(path))  # noqa: PT017
    else:
        assert take.points.shape[1:] == (len(set(take.names)), 3)
        assert not np.isinf(take.points).any()


def test_a_rate_serves_only_a_table_without_times(tmp_path):
    bare = saved(tmp_path / "bare.csv", text([HEADINGS, *cells()]))
    with pytest.raises(PuppetError, match=r"bare.csv: has no time column.*--rate"):
        read_markers(bare)
    assert_is_the_take(read_markers(bare, 59.94), 59.94)
    take = read_markers(saved(tmp_path / "timed.csv", text(TABLE)), 60)
    assert take.rate == 120
    assert "120 Hz is used, not 60" in take.notes[-1]
    for rate in (-1, np.nan, np.inf):
        with pytest.raises(PuppetError, match="--rate must be"):
            read_markers(bare, rate)


@pytest.mark.parametrize("clocks", [[0], [1], [0, 1]])
def test_missing_rows_become_gaps(tmp_path, clocks):
    rows = [
        [row[c] for c in clocks] + row[2:] for n, row in enumerate(TABLE) if n not in (3, 9, 10)
    ]
    take = read_markers(saved(tmp_path / "a.csv", text(rows)), 120)
    expected = MM / 1000
    expected[[2, 8, 9]] = np.nan
    assert take.rate == 120
    assert_allclose(take.points, expected)
    assert "gaps: 3" in take.notes[0]


@pytest.mark.parametrize(
    ("rate", "heading", "spelling"),
    [
        *((rate, "time", "{:.3f}".format) for rate in (30, 59.94, 100, 240, 360, 1000)),
        (120, "time", "{:.2f}".format),
        (120, "Time [ms]", lambda time: f"{time * 1000:.0f}"),
        (120, "Timestamp", lambda time: f"{1.7e12 + time * 1000:.0f}"),
    ],
)
def test_rounded_times_give_the_true_rate(tmp_path, rate, heading, spelling):
    points = START + np.arange(400)[:, None, None]
    rows = [[spelling(n / rate), *row] for n, row in enumerate(cells(points))]
    take = read_markers(saved(tmp_path / "a.csv", text([[heading, *HEADINGS], *rows])))
    assert take.rate == rate
    assert_allclose(take.points, points / 1000)


def test_uneven_rows_are_resampled_and_a_pause_is_a_gap(tmp_path):
    times = np.r_[0, np.cumsum(np.random.default_rng(1).uniform(0.007, 0.013, 200))]
    times = times[(times < 1) | (times > 1.2)]
    rows = [[f"{t:.6f}", *cells([START + 100 * t])[0]] for t in times]
    take = read_markers(saved(tmp_path / "a.csv", text([["time", *HEADINGS], *rows])))
    seen = np.isfinite(take.points[:, 0, 0])
    assert take.rate == pytest.approx(100, abs=3)
    assert_allclose(take.times[~seen][[0, -1]], [1, 1.2], atol=0.015)
    assert_allclose(
        take.points[seen], (START + 100 * take.times[seen, None, None]) / 1000, atol=2e-6
    )
    assert "unevenly" in take.notes[0]


def changed(row, column, cell):
    rows = [list(one) for one in TABLE]
    rows[row][column] = cell
    return text(rows, ";")


MANY = [f"m{n}_{axis}" for n in range(2001) for axis in "xyz"]
REFUSED = {
    "line 5: 'abc' is not a number": changed(4, 3, "abc"),
    "line 5: '1,5' is not a number with the decimal mark '.'": changed(4, 3, "1,5"),
    "line 5: has no frame number or time": changed(4, 1, ""),
    "time does not advance from row 3 to row 4": changed(4, 1, "0.001"),
    "'thumb tip' has no Y column": changed(0, 3, "notes"),
    "line 2: has 21 cells under 11 headings": text(with_commas(TABLE)),
    "has no headings of markers": text(TABLE[1:]),
    "no headings": "",
    "names no markers": text([*TRC, ["Frame#", "Time"], *TABLE[1:]]),
    "holds rigid bodies": text([["DATA_INCLUDED", "6D"], ["BODY_NAMES", "a"], [*"XYZ"], [*"123"]]),
    "holds no frames": text(TABLE[:1]),
    "the limit for 3 markers": changed(12, 1, "90000"),
    "spans more than 500000 frames": text([HEADINGS]) + "1\n" * 500_200,
    "2001 markers, and the limit is 2000": text([MANY]),
    "line longer than the limit": "x" * 2**21,
}


@pytest.mark.parametrize("message", REFUSED)
def test_a_bad_table_is_refused_with_its_place(tmp_path, message):
    with pytest.raises(PuppetError, match=f"a.csv: .*{message}"):
        read_markers(saved(tmp_path / "a.csv", REFUSED[message]))


def test_other_files_are_refused(tmp_path):
    with (tmp_path / "huge.c3d").open("wb") as file:
        file.truncate(MOST_BYTES + 1)
    for path, message in [
        (tmp_path / "huge.c3d", "limit of 256 MB"),
        (tmp_path / "none.trc", "no such file"),
        (saved(tmp_path / "a.c3d", "time,x"), "is not a C3D file"),
        (saved(tmp_path / "a.xlsx", ""), "is not a marker file"),
    ]:
        with pytest.raises(PuppetError, match=message):
            read_markers(path)
    with pytest.raises(PuppetError, match="'yards' is not a unit; there are auto, mm"):
        read_markers(saved(tmp_path / "a.csv", text(TABLE)), units="yards")


def test_inspect_lists_markers_and_needs_no_rate(tmp_path):
    body = run("inspect", data_file("markers/shd01.c3d"))
    assert (body["actors"], body["rate"], body["duration"]) == (["AbcdeFghijk"], 250, 0.948)
    assert (len(body["markers"]), body["units"]) == (27, "mm (as the file states)")
    bare = saved(tmp_path / "bare.csv", text([HEADINGS, *cells()]))
    hand = run("inspect", bare)
    assert (hand["frames"], hand["rate"], hand["duration"]) == (12, None, None)
    assert hand["percent_hidden"] == {"thumb tip": 0, "index": 41.67, "R-Wan-1": 0}
    assert "--rate" in hand["notes"][-1]
    assert run("inspect", bare, "--rate", 120)["duration"] == 0.1
