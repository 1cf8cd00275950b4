"""Commands for a shot's audio, and for the poses of its video."""

import zlib
from collections.abc import Callable
from dataclasses import dataclass

from msgspec.structs import replace

from hand_puppet_nodes.commands import Answer, command
from hand_puppet_nodes.editor.commands.arguments import LATEST, Changes
from hand_puppet_nodes.editor.editor import Editor, started
from hand_puppet_nodes.errors import PuppetError, concerning, printable
from hand_puppet_nodes.files import user_path
from hand_puppet_nodes.formats.audio import read_audio
from hand_puppet_nodes.jobs.job import JobProgress
from hand_puppet_nodes.project.contents import key_of
from hand_puppet_nodes.settings import Settings, setting
from hand_puppet_nodes.shot.evaluate import frames_between
from hand_puppet_nodes.shot.model import Sound, StoredFile

LONGEST_VIDEO = 600  # seconds


@dataclass(frozen=True)
class Mixing(Changes):
    offset: float = setting(
        0.0, "Seconds into the shot at which the audio begins.", within=(-LATEST, LATEST)
    )
    volume: float = setting(1.0, "The volume, where 1 is as it was recorded.", within=(0, 2))


@dataclass(frozen=True)
class OpenAudio(Mixing):
    path: str = setting("", "A WAV, MP3, Ogg, FLAC or M4A file.")


@dataclass(frozen=True)
class Sample(Settings):
    fps: float = setting(30.0, "Poses a second.", within=(1, 120))


@command("open_audio")
def _open_audio(editor: Editor, arguments: OpenAudio) -> str:
    """Starts a job that copies a file into the project as the shot's [audio](shots.md#audio)."""
    if not (path := user_path(arguments.path, "path").absolute()).is_file():
        raise PuppetError(f"{path}: no such file")
    name, project, shot = printable(path.name), editor.project, editor.selector.shot.id

    def read(progress: JobProgress) -> Sound:
        with concerning(path):
            content = read_audio(path)
        project.require_saved()  # which makes a new project's file
        project.store.save(blobs={(key := key_of(content)): content})
        return Sound(StoredFile(name, key), zlib.crc32(content), arguments.offset, arguments.volume)

    def keep(sound: Sound) -> str:
        editor.selector.edit(f"Opened {name}", replace(project.work.shot(shot), sound=sound))
        return f"The audio is {name}"

    return started(editor.jobs.start(f"Opening {name}", read, then=keep))


@command("adjust_audio")
def _adjust_audio(editor: Editor, arguments: Mixing) -> Answer:
    """Changes the audio's offset or volume."""

    def adjust(sound: Sound) -> str:
        sound = replace(sound, **arguments.given("offset", "volume"))
        editor.selector.edit(
            "Adjusted the audio", replace(editor.selector.shot, sound=sound), merge=True
        )
        return f"The audio begins at {sound.offset:g} s, with volume {sound.volume:g}"

    return _with_sound(editor, adjust)


@command("remove_audio")
def _remove_audio(editor: Editor) -> Answer:
    """Removes the audio from the shot."""
    selector = editor.selector
    return _with_sound(
        editor, lambda _: selector.edit("Removed the audio", replace(selector.shot, sound=None))
    )


@command("sample")
def _sample(editor: Editor, arguments: Sample) -> str:
    """Starts a job that writes the stage's poses to a temporary file, for the studio's videos."""
    stage, (first, last) = editor.stage, editor.stage.playhead.span
    if stage.showing == "live" or last <= first:
        raise PuppetError("there is nothing to film yet; play a take, a clip or the shot first")
    if stage.showing == "shot":
        first, last = stage.shot.start, stage.shot.end
    if last - first > LONGEST_VIDEO:
        raise PuppetError(f"it is over {LONGEST_VIDEO // 60} minutes, too long for a video")
    editor.posing.settle()
    editor.keep_shown_keys()
    times, output = frames_between(first, last, arguments.fps), editor.sample_file()
    shown = editor.project.work, stage.shot, editor.clip.assets, times[: max(len(times) - 1, 1)]
    return started(
        editor.start("Sampling the shot", "shot_export:sample", output, *shown, output=output)
    )


def _with_sound(editor: Editor, act: Callable[[Sound], str]) -> Answer:
    """Calls `act` on the shot's audio, after any job that is still opening it."""

    def checked(_: object = None) -> str:
        if (sound := editor.selector.shot.sound) is None:
            raise PuppetError("there is no audio; open a file first")
        return act(sound)

    running = (job for job in editor.jobs.collect() if job.state == "running")
    if not any(job.title.startswith("Opening") for job in running):
        return checked()
    return editor.answer_by_job("Changing the audio", lambda progress: None, then=checked)
