"""A shot's audio, the takes that are made from others, and the poses for a video."""

import numpy as np
import pytest

from hand_puppet_nodes.messages import topics
from hand_puppet_nodes.pipeline.takes import take_clip
from hand_puppet_nodes.project.project import Project
from hand_puppet_nodes.project.store import Store
from tests.support.commands import saved
from tests.support.data import character
from tests.support.editor import Editor
from tests.support.shots import add_take, beeps, gliding

pytestmark = pytest.mark.usefixtures("quick_jobs")


def with_takes(stepped, path, *takes):
    """Each is a rig, its seconds and its rate."""
    project = Project(path)
    for name, seconds, rate in takes:
        add_take(project, rig := character(name).rig, gliding(rig, seconds, 1.0, rate))
    project.close()
    return Editor(stepped, f"project:={path}")


def sound_in(path):
    return (store := Store(path)).blob(store.work().shots[0].sound.file.key)


def test_the_audio_reopens_with_its_file_gone_until_it_is_removed_and_compacted(stepped, tmp_path):
    hiss = np.random.default_rng(0).bytes(800_000)  # which no compression shortens
    content = beeps(20, [0.5])[: -len(hiss)] + hiss
    path, file = tmp_path / "shot.puppet", saved(tmp_path / "line.wav", content)
    editor = Editor(stepped, f"project:={path}")
    editor.do("open_audio", path=str(file), offset=-1.5)
    editor.do("adjust_audio", volume=0.5)
    file.unlink()
    editor, size = Editor(stepped, f"project:={path}"), path.stat().st_size
    audio = stepped.json(topics.AUDIO)()
    assert (audio["name"], audio["offset"], audio["volume"]) == ("line.wav", -1.5, 0.5)
    assert sound_in(path) == content
    editor.do("remove_audio")
    assert "there is no audio" in editor.ask("adjust_audio").message
    assert editor.job("compact")["state"] == "done"
    assert "nothing to undo" in editor.ask("undo").message
    stepped.close()
    assert path.stat().st_size < size - 0.9 * len(hiss)


def test_a_file_that_is_no_audio_replaces_nothing(stepped, tmp_path):
    editor, file = Editor(stepped, "project:=shot.puppet"), tmp_path / "line.wav"
    editor.job("open_audio", path=str(saved(file, good := beeps(1, [0]))))
    for content in (b"", b"HIERARCHY\n", b"\xff\xfeH\0i\0", b"RIFF\0\0\0\0AVI "):
        job = editor.job("open_audio", path=str(saved(file, content)))
        assert "line.wav: is not a WAV, MP3, Ogg, FLAC or M4A file" in job["message"]
    assert sound_in(tmp_path / "shot.puppet") == good


@pytest.mark.parametrize("name", ["mannequin", "fox.glb"])
def test_trimmed_takes_are_joined_as_a_take_that_has_no_hands(stepped, tmp_path, name):
    editor = with_takes(stepped, path := tmp_path / "a.puppet", (name, 1, 50), (name, 1, 40))
    editor.do("trim", take=1, start=0.2, end=0.8)
    assert editor.job("join")["message"] == "Made Take 1 + Take 2"
    editor.do("rename", name="Joined")
    clip = take_clip(store := Store(path), made := store.takes()[-1])[1]
    assert (made.duration, made.begins) == (pytest.approx(1.6), 0.2)
    hips = character(name).rig.roles["hips"]
    assert clip.joints[:, hips, 1] == pytest.approx(0.2 + clip.times, abs=1e-3)
    assert "was made from other takes" in editor.ask("solve").message


def test_what_cannot_be_joined_closed_or_played_on_an_actor_is_named(stepped, tmp_path):
    editor = with_takes(stepped, tmp_path / "a.puppet", ("mannequin", 0.2, 50), ("fox.glb", 1, 50))
    assert "give 2 to 50 takes" in editor.ask("join", takes="1").message
    assert "Take 1: lasts 0.20 s" in editor.job("cycle", take=1)["message"]
    assert "Take 1 is on mannequin and Take 2 on another" in editor.ask("join").message
    assert "does not fit mannequin" in editor.ask("shot/add_strip", take=2).message


def test_a_video_has_a_pose_for_each_of_its_frames(stepped, tmp_path):
    editor = with_takes(stepped, tmp_path / "a.puppet", ("mannequin", 2, 50))
    assert "nothing to film" in editor.ask("sample").message
    editor.do("trim", start=0.5, end=1.5)
    editor.do("play", loop=True)
    hips = editor.sampled(24)[:, editor.joint("hips"), 1]
    assert hips == pytest.approx(0.5 + np.arange(24) / 24, abs=1e-5)
    output = editor.jobs()["jobs"][-1]["output"]
    stepped.close()
    with pytest.raises(FileNotFoundError):
        np.fromfile(output)
