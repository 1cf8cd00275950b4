"""`handpuppet perform`."""

import gc
import sys
from dataclasses import replace
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from hand_puppet_nodes.cli.options import (
    AsJson,
    MountOption,
    ParamsFile,
    Recording,
    RoleMap,
    check_output,
    print_report,
)
from hand_puppet_nodes.errors import PuppetError


class ViewSide(StrEnum):
    front = "front"
    back = "back"


def perform(
    hands: Recording,
    output: Annotated[Path, typer.Option("--output", "-o", help="The animated character: a .glb.")],
    character: Annotated[
        str, typer.Option(metavar="FILE", help="A humanoid glTF, GLB or VRM.")
    ] = "mannequin",
    roles: RoleMap = "",
    fps: Annotated[
        float | None, typer.Option(help="Put keys on this rate's frames, not the recording's.")
    ] = None,
    view: Annotated[
        ViewSide | None,
        typer.Option(case_sensitive=False, help="Where it was watched from; front unless told."),
    ] = None,
    left_handed: Annotated[
        bool, typer.Option("--left-handed", help="The left hand holds the body.")
    ] = False,
    mount: MountOption = None,
    params_file: ParamsFile = None,
    as_json: AsJson = False,
) -> None:
    """Turn a hand recording into an animated character."""
    check_output(output, ".glb", hands, Path(character))
    if fps is not None and not 1 <= fps <= 1000:
        raise PuppetError(f"--fps must be from 1 to 1000, not {fps:g}")
    from hand_puppet_nodes.files import write_atomically
    from hand_puppet_nodes.formats.character import load_character
    from hand_puppet_nodes.formats.gltf_animation import animated_glb
    from hand_puppet_nodes.formats.leap_recording import read_recording
    from hand_puppet_nodes.geometry.compiled import explaining_delay
    from hand_puppet_nodes.pipeline.performance import Performer, Tuning

    tuning = Tuning.read(params_file)
    chosen = ({"view": view.value} if view else {}) | (
        {"left_handed": "true"} if left_handed else {}
    )
    tuning = replace(tuning, mapper=tuning.mapper.updated(chosen))
    gc.freeze()  # or reading would set off collections over all that was imported
    frames = read_recording(hands, mount or tuning.mount)
    loaded = load_character(character, roles)
    with explaining_delay():
        performer = Performer(loaded.rig, tuning)
    clip = performer.perform(frames)
    if fps:
        clip = clip.resampled(fps)
    write_atomically(output, animated_glb(loaded, clip, hands.name.partition(".")[0]))
    if not performer.controlled_frames:
        delay = tuning.identifier.settle_time
        print(f"No hand stayed the {delay:g} s that it takes to gain control.", file=sys.stderr)
    report = {
        "output": str(output),
        "character": loaded.rig.name,
        "frames": len(clip.times),
        "duration": round(clip.duration, 3),
        "share_controlled": round(performer.controlled_frames / len(frames), 3),
    }
    print_report(report, as_json)
