"""Writing footage to a file, in the format that the file's name ends with."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.files import write_atomically
from hand_puppet_nodes.formats.bvh_writing import bvh_bytes
from hand_puppet_nodes.formats.clip_settings import DEFAULT_NAMING
from hand_puppet_nodes.formats.footage import Footage, Keyed
from hand_puppet_nodes.formats.gltf_animation import animated_gltf
from hand_puppet_nodes.formats.root_bone import with_travel
from hand_puppet_nodes.formats.vrma import as_vrma, is_vrma
from hand_puppet_nodes.motion.keys.curves import Curves
from hand_puppet_nodes.motion.loops import fitted_to_rate
from hand_puppet_nodes.motion.motion import Motion

_SAME_RATE = 1e-4  # as a fraction; files round their frame times


def prepared(footage: Footage, suffix: str, travel: str = "hips", fps: float = 0.0) -> Footage:
    """The footage with the nodes that the file will have. A loop is made to last whole frames."""
    if fps := _rate_for(footage.motion, suffix, fps):
        footage = footage.retimed(fitted_to_rate(footage.motion, fps))
    if suffix != ".vrma":
        return with_travel(footage, travel)
    if travel == "root":
        raise PuppetError("VRM Animation has no root bone; leave the travel on the hips")
    return footage if is_vrma(footage) else as_vrma(footage)


def on_frames(motion: Motion, suffix: str, fps: float, calibrated: bool = False) -> Motion:
    """Resamples a motion at `fps`. With 0 it keeps its own frames, if the format can hold them.

    If its frames are those already, it shares its poses. A calibration frame is never blended.
    """
    if not (fps := _rate_for(motion, suffix, fps)):
        return motion
    if motion.is_even and abs(motion.rate / fps - 1) < _SAME_RATE:
        return replace(motion, times=np.arange(len(motion.times)) / fps)
    times = motion.whole_frames(fps)
    moments = np.where(times > 0, np.maximum(times, motion.times[1]), 0) if calibrated else times
    return replace(motion.at(moments), times=times)


def encoded(footage: Footage, curves: Curves, suffix: str, fps: float, bvh_unit: float) -> bytes:
    """The bytes of a file with these keys, which are on the frames of `fps`, or with 0 its own."""
    motion = footage.motion
    fps = fps or (motion.rate if motion.is_even else 0.0)
    if suffix == ".bvh":
        baked = curves.played(motion) if curves.skips(motion) else motion
        return bvh_bytes(on_frames(baked, suffix, fps), bvh_unit)
    if suffix == ".vrma" and not is_vrma(footage):
        footage, curves = as_vrma(footage), Curves(curves.frames)
    # That changes nothing if it has been named.
    return together([Keyed(footage.named(DEFAULT_NAMING), curves)], suffix, fps)


def together(clips: Sequence[Keyed], suffix: str, fps: float) -> bytes:
    """Several clips as one glTF or FBX, on the model of the first. They all have its nodes."""
    if suffix == ".fbx":
        from hand_puppet_nodes.formats.fbx.writing import fbx_bytes  # seldom needed

        return fbx_bytes(clips, round(fps, 6))
    gltf = clips[0].footage.gltf
    for footage, curves in reversed(clips):
        gltf = animated_gltf(replace(footage, gltf=gltf), curves, fps)
    return gltf.to_text() if suffix == ".gltf" else gltf.to_glb()


def export(
    footage: Footage,
    output: Path,
    fps: float = 0.0,
    bvh_unit: float = 1.0,
    calibrated: bool = False,
    travel: str = "hips",
) -> Motion:
    """Writes a file with a key on every frame, and returns the motion that it holds."""
    footage = prepared(footage, suffix := output.suffix.lower(), travel, fps)
    motion = on_frames(footage.motion, suffix, fps, calibrated)
    framed, curves = replace(footage, motion=motion), Curves.on_every_frame(motion)
    write_atomically(output, encoded(framed, curves, suffix, fps, bvh_unit))
    return motion


def _rate_for(motion: Motion, suffix: str, fps: float) -> float:
    needs_one = suffix == ".fbx" or (suffix == ".bvh" and not motion.is_even)
    return fps or (_nominal_rate(motion) if needs_one else 0.0)


def _nominal_rate(motion: Motion) -> float:
    whole = max(round(motion.rate), 1)
    return whole if not motion.is_even or abs(motion.rate / whole - 1) < _SAME_RATE else motion.rate
