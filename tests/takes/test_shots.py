"""A project's audio, the takes that it derives, and the poses for a video."""

import shutil

import numpy as np
import pytest
from msgspec.structs import replace

from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.pipeline.takes import take_clip, take_inputs
from hand_puppet_nodes.takes.jobs import Workshop
from hand_puppet_nodes.project.project import Project
from hand_puppet_nodes.takes.sampling import Sampler, take_show
from hand_puppet_nodes.takes.soundtrack import Soundtrack, stored_sound
from hand_puppet_nodes.takes.verbs import Cycle, Join, Mixing, OpenAudio
from tests.support.data import ROOT, character
from tests.support.graph import until
from tests.support.jobs import in_this_process
from tests.support.shots import add_take, beeps, gliding


class Desk:
    def __init__(self, path):
        self.project, self.complaints = Project(path), []
        self.workshop = Workshop(self.project, str)
        self.sound = Soundtrack(self.project, self.workshop, self.complaints.append)

    def finish(self, job):
        def ended():
            return [j for j in self.workshop.collect() if j.id == job.id and j.state != "running"]

        return until(ended)[0]

    def close(self):
        for part in (self.sound, self.workshop, self.project):
            part.close()


@pytest.fixture
def desk(tmp_path, monkeypatch):
    in_this_process(monkeypatch)
    yield (desk := Desk(tmp_path / "shot.puppet"))
    desk.close()


@pytest.mark.parametrize("old", [False, True])
def test_the_audio_reopens_with_its_file_gone_until_it_is_removed(tmp_path, old):
    path, file = tmp_path / "shot.puppet", tmp_path / "line.wav"
    if old:
        shutil.copy(ROOT / "tests/recordings/version_1.puppet", path)
    file.write_bytes(content := beeps(20, [0.5]))
    desk = Desk(path)
    desk.sound.open(OpenAudio(path=str(file), offset=-1.5))
    desk.sound.adjust(Mixing(-1.5, 0.5))
    desk.close()
    file.unlink()

    desk, size = Desk(path), path.stat().st_size
    audio = desk.sound.audio
    assert (audio.name, audio.offset, audio.volume) == ("line.wav", -1.5, 0.5)
    assert stored_sound(desk.project.store) == content
    desk.sound.remove()
    desk.close()
    assert path.stat().st_size < size - 0.9 * len(content)
    desk = Desk(path)
    with pytest.raises(PuppetError, match="there is no audio"):
        desk.sound.adjust(Mixing())
    desk.close()


@pytest.mark.parametrize("content", [b"", b"HIERARCHY\n", b"\xff\xfeH\0i\0", b"RIFF\0\0\0\0AVI "])
def test_a_file_that_is_no_audio_replaces_nothing(desk, tmp_path, content):
    (file := tmp_path / "line.wav").write_bytes(good := beeps(1, [0]))
    desk.finish(desk.sound.open(OpenAudio(path=str(file))))
    file.write_bytes(content)
    job = desk.finish(desk.sound.open(OpenAudio(path=str(file))))
    assert "line.wav: is not a WAV, MP3, Ogg, FLAC or M4A file" in job.message
    assert stored_sound(desk.project.store) == good


@pytest.mark.parametrize("name", ["mannequin", "fox.glb"])
def test_trimmed_takes_are_joined_as_a_take_that_has_no_hands(desk, name):
    project, rig = desk.project, character(name).rig
    first, second = (add_take(project, rig, gliding(rig, 1, 1.0, rate)) for rate in (50, 40))
    project.trim(first, 0.2, 0.8)
    assert desk.finish(desk.workshop.join(Join())).message == "Made Take 1 + Take 2"
    clip = take_clip(project.store, made := project.takes[-1])[1]
    assert made.duration == pytest.approx(0.6 + second.duration)
    assert clip.joints[:, rig.roles["hips"], 1] == pytest.approx(0.2 + clip.times, abs=1e-3)
    assert made.begins == 0.2
    for solve in (lambda: desk.workshop.solve(made, {}), lambda: take_inputs(project.store, made)):
        with pytest.raises(PuppetError, match="was made from other takes"):
            solve()


def test_what_cannot_be_joined_or_closed_is_named(desk, mannequin):
    project = desk.project
    take = add_take(project, mannequin, gliding(mannequin, 0.2, 1.0))
    with pytest.raises(PuppetError, match="give 2 to 50 takes"):
        desk.workshop.join(Join())
    assert "Take 1: lasts 0.20 s" in desk.finish(desk.workshop.cycle(Cycle())).message
    project.put(replace(take, id=9, name="Other", rig=7, character="hero.glb"))
    with pytest.raises(PuppetError, match=r"Take 1 is on mannequin and Other on another .* hero"):
        desk.workshop.join(Join(takes="take 1, other"))


def test_a_video_has_a_pose_for_each_of_its_frames(desk, mannequin):
    project, sampler = desk.project, Sampler(desk.workshop)
    project.trim(add_take(project, mannequin, gliding(mannequin, 2, 1.0)), 0.5, 1.5)
    job = desk.finish(sampler.sample(take_show(project, project.takes[0]), 24))
    poses = np.fromfile(job.output, "<f4").reshape(24, -1, 7)
    assert poses[:, mannequin.roles["hips"], 1] == pytest.approx(0.5 + np.arange(24) / 24, abs=1e-5)
    sampler.close()
    with pytest.raises(FileNotFoundError):
        np.fromfile(job.output)
