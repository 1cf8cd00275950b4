"""Files as other programs write them."""

import json
from types import SimpleNamespace

import pytest

from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.formats.handles_file import read_handles
from hand_puppet_nodes.messages import topics
from tests.support.commands import handpuppet, run, saved
from tests.support.data import data_file


def test_a_log_with_a_line_cut_short_gives_the_other_frames_and_a_note(tmp_path):
    log = data_file("reported/leap_lines_cut.json")
    report = run("inspect", log)
    assert report["frames"] == 79
    assert report["notes"] == ["leap_lines_cut.json: 1 line is cut short or damaged"]
    assert "1 line is cut short" in handpuppet("perform", log, "-o", tmp_path / "a.glb").stderr


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r", ",\n"])
def test_a_log_may_be_cut_at_both_ends(tmp_path, end):
    lines = data_file("reported/leap_lines_cut.json").read_text().splitlines()[1:11]
    report = run("inspect", saved(tmp_path / "a.json", end.join(lines)[100:-100]))
    assert report["frames"] == 8
    assert "2 lines are cut short" in report["notes"][0]


def test_messages_may_each_be_in_an_array():
    report = run("inspect", data_file("reported/leap_messages_in_arrays.json"))
    assert (report["frames"], report["notes"]) == (20, [])


def test_version_1_may_be_written_with_a_decimal_point(tmp_path):
    def handles(version):
        text = json.dumps({"version": version, "handles": [], "fixed": [2]})
        return read_handles(saved(tmp_path / "a.json", text), 3)[0].fixed.tolist()

    def cue(version):
        text = json.dumps({"node": 'a "version": 1.0, b', "version": version})
        return topics.SETTINGS.decode(SimpleNamespace(data=text)).node

    assert (handles(1.0), cue(1.0)) == ([2], 'a "version": 1.0, b')
    for read in (handles, cue):
        for version in (2.0, 1.5):
            with pytest.raises(PuppetError, match="version"):
                read(version)
