"""Lip sync, for a shot's audio and for an audio file."""

import math
from dataclasses import replace
from pathlib import Path

import numpy as np
from msgspec import structs

from hand_puppet_nodes.errors import PuppetError, concerning
from hand_puppet_nodes.face.channels import FACE
from hand_puppet_nodes.face.gaze import blink
from hand_puppet_nodes.face.speech import LONGEST_SPEECH, RATE, Viseme, visemes_in
from hand_puppet_nodes.formats.audio import decode_audio, read_audio
from hand_puppet_nodes.formats.character import LoadedCharacter
from hand_puppet_nodes.formats.clips import Opened
from hand_puppet_nodes.formats.footage import Footage
from hand_puppet_nodes.formats.rig_motion import footage_of
from hand_puppet_nodes.motion.clip import Progress
from hand_puppet_nodes.motion.motion import require_room
from hand_puppet_nodes.pipeline.applying import apply_clip, as_rig_clip
from hand_puppet_nodes.project.store import Store
from hand_puppet_nodes.shot.evaluate import Evaluator, frames_between
from hand_puppet_nodes.shot.face_keys import lip_sync, require_mouth
from hand_puppet_nodes.shot.model import (
    Actor,
    KeysSource,
    ShotModel,
    StoredFile,
    Strip,
    TakeSource,
    Track,
)
from hand_puppet_nodes.shot.rigs import ActorRig
from hand_puppet_nodes.shot.sources import Assets, KeySampler, Need, Samples, keys_seconds

Heard = tuple[list[Viseme], float]  # and how many seconds were listened to


def listen(
    content: bytes,
    start: float = 0.0,
    end: float = math.inf,
    progress: Progress = lambda _: None,
) -> Heard:
    """Finds the visemes in audio between `start` and `end` seconds."""
    samples = decode_audio(content, RATE, start, end, LONGEST_SPEECH)
    return visemes_in(samples, progress), len(samples) / RATE


def listen_to_stored(
    store: Store, file: StoredFile, start: float, end: float, progress: Progress
) -> Heard:
    with concerning(file.name):
        if not (content := store.blob(file.key)):
            raise PuppetError("is not in the project any more; open it again")
        if not (heard := listen(content, start, end, progress))[0]:
            raise PuppetError("has no speech there, so the mouth stays at rest")
        return heard


def speak(
    audio: Path, character: LoadedCharacter, body: Opened | None, fps: float, seed: int
) -> tuple[Footage, list[Viseme]]:
    """Animates a character speaking, for as long as the audio. A shorter `body` clip repeats."""
    rig = character.rig
    require_mouth(rig)
    with concerning(audio):
        visemes, seconds = listen(read_audio(audio))
    timeline, own = lip_sync(rig, visemes, seconds, fps), ActorRig(rig, character.skin)
    seconds, assets = keys_seconds(timeline), Assets({rig.id: own})
    strip = Strip(1, "Speech", KeysSource("0"), seconds, 0.0, seconds)
    tracks = [Track(1, strip.name, (strip,), (FACE,))]
    assets.sources[Need(strip.source, rig.id, False)] = KeySampler(timeline, own, False)
    if body:
        clip = as_rig_clip(character, apply_clip(body, character, {}))
        length = clip.duration or seconds
        strip = Strip(2, "Body", TakeSource(0), length, 0.0, length, repeats=seconds / length)
        tracks.insert(0, Track(2, strip.name, (structs.replace(strip, follows=True),), hold=True))
        assets.sources[Need(strip.source, rig.id, False)] = Samples.of(rig, clip)
    shot = ShotModel(
        1, "Speech", (Actor(1, rig.name, "character", rig.id, tracks=tuple(tracks)),), fps
    )
    require_room(len(times := frames_between(0.0, seconds, fps)), len(rig.skeleton.names))
    clip = Evaluator(shot, assets).clip(1, times)
    blinks = np.array([blink(seed, time) for time in times.tolist()], np.float32)
    clip = replace(clip, face={**clip.face, "blink": blinks})
    return footage_of(character, clip, audio.stem), visemes
