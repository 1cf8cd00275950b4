"""A damaged project, opened by the commands."""

import numpy as np
import pytest
from msgspec.structs import replace

from hand_puppet_nodes.project.chunks import POSES
from hand_puppet_nodes.project.project import Project
from hand_puppet_nodes.project.store import Store
from tests.support.commands import handpuppet, run, saved
from tests.support.data import data_file, recording
from tests.support.projects import PAGE, agrees, exported, released, zeroed
from tests.support.takes import Session


@pytest.fixture(scope="module")
def shot():
    return data_file("released/shot.puppet").read_bytes()


def test_all_but_what_was_on_the_last_page_is_recovered_into_a_new_file(shot, tmp_path):
    whole, cut = saved(tmp_path / "whole.puppet", shot), saved(tmp_path / "a.puppet", shot[:-PAGE])
    assert "recovery" not in run("inspect", whole)
    report = run("inspect", cut)["recovery"]
    (copy,) = tmp_path.glob("a-recovered-*.puppet")
    assert f"{copy} is used instead. Kept: Première prise, Take 2, the layer" in report
    assert report.endswith("the audio. Lost: the mesh cactus.")
    for options in (["--take", 1], ["--take", 2], ["--layers"], ["--timeline"]):
        assert np.array_equal(exported(cut, *options), exported(whole, *options))
    assert cut.read_bytes() == shot[:-PAGE]

    project = Project(copy)
    project.edit("Renamed", project.work.with_take(replace(project.work.take(2), name="Renamed")))
    project.close()
    assert run("inspect", cut)["takes"]["2"]["name"] == "Renamed"  # work in the copy is kept


@pytest.mark.parametrize(
    ("page", "lost"),
    [
        (1, "nothing"),  # the header and the schema
        (3, "the settings"),
        (5, "nothing"),  # which leads to every chunk
        (6, "a timeline's keys"),
        (500, "0.33 s of the poses of Take 2"),
        (781, "2.13 s of the layer clip.bvh"),
        (892, "the audio"),  # a row's last page, of which SQLite notices nothing
    ],
)
def test_a_damaged_page_costs_only_what_was_on_it(shot, tmp_path, page, lost):
    damaged = saved(tmp_path / "a.puppet", zeroed(shot, page))
    assert f"Lost: {lost}" in run("inspect", damaged)["recovery"]
    whole = saved(tmp_path / "whole.puppet", shot)
    assert np.array_equal(exported(damaged, "--take", 1), exported(whole, "--take", 1))


@pytest.mark.parametrize(
    ("page", "lost"),
    [(1, "nothing"), (3, "the settings"), (4, "the shots, the history"), (6, "nothing")],
)
def test_the_takes_of_a_new_project_outlive_its_first_pages(tmp_path, page, lost):
    path = released(tmp_path / "a.puppet", migrated=True)
    saved(path, zeroed(path.read_bytes(), page))
    assert f"Lost: {lost}" in run("inspect", path)["recovery"]
    assert agrees(path, "take1")


def test_however_much_of_a_new_project_is_cut_the_rest_is_as_it_was(tmp_path, mannequin):
    session = Session(tmp_path / "new.puppet", mannequin, count_in=0.0)
    frames = recording("fingers_bending.json")
    session.perform(frames[:20])
    session.recorder.record()
    for first in range(20, 420, 40):
        session.perform(frames[first : first + 40])
        session.project.saver.save_now()
    session.recorder.stop()
    session.project.close()
    content, lengths = session.project.store.path.read_bytes(), []
    whole = {pose.stamp: pose.joints for pose in session.project.store.read(1, POSES)}
    for cut in (1, PAGE, 25 * PAGE + 7, 50 * PAGE):
        damaged = saved(tmp_path / f"{cut}.puppet", content[:-cut])
        exported(damaged)
        (copy,) = tmp_path.glob(f"{cut}-recovered-*")
        kept = [*Store(copy).read(1, POSES)]
        assert all(np.array_equal(pose.joints, whole[pose.stamp]) for pose in kept)
        lengths.append(len(kept) / len(whole))
    assert lengths[1] > 0.8
    assert 0.2 < lengths[-1] < 0.8


def test_a_damaged_project_of_a_later_release_is_left_alone(shot, tmp_path):
    later = saved(tmp_path / "a.puppet", shot[:60] + (99).to_bytes(4) + shot[64:-PAGE])
    assert "upgrade Hand Puppet" in handpuppet("inspect", later).stderr
    assert not [*tmp_path.glob("*recovered*")]
