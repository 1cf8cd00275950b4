"""`handpuppet speak`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from hand_puppet_nodes.cli import clip_options as shared
from hand_puppet_nodes.cli.options import AsJson, Fps, Name, Only, RoleMap, print_report

_SUFFIXES = (".glb", ".gltf", ".fbx", ".vrma")  # those that hold a face


def speak(
    audio: Annotated[Path, typer.Argument(help="Speech: a WAV, MP3, Ogg, FLAC or M4A file.")],
    output: Annotated[
        Path, typer.Option("--output", "-o", help="A .glb, .gltf, .fbx or .vrma to write.")
    ],
    character: Annotated[
        str, typer.Option(metavar="FILE", help="A glTF, VRM or FBX with a mouth, or mannequin.")
    ] = "mannequin",
    roles: RoleMap = "",
    body: Annotated[
        Path | None,
        typer.Option(metavar="CLIP", help="A clip for the body, which repeats if it is too short."),
    ] = None,
    clip: shared.WhichClip = "",
    fps: Fps = 30.0,
    seed: Annotated[int, typer.Option(help="The random seed for blinks.")] = 0,
    name: Name = "",
    only: Only = False,
    as_json: AsJson = False,
) -> None:
    """Move a character's lips to a recording of speech."""
    from hand_puppet_nodes.project.outputs import check_export

    check_export(output, _SUFFIXES, audio, character, roles, body)
    from hand_puppet_nodes.face.speech import CLOSED
    from hand_puppet_nodes.formats.character import load_character
    from hand_puppet_nodes.formats.clip_settings import Naming, Reading
    from hand_puppet_nodes.formats.exports import export
    from hand_puppet_nodes.pipeline import speech
    from hand_puppet_nodes.pipeline.clips import open_clip

    loaded, rate = load_character(character, roles), fps or 30.0
    opened = open_clip(body, Reading(clip=clip)) if body else None
    footage, visemes = speech.speak(audio, loaded, opened, rate, seed)
    motion = export(footage.named(Naming(name, only)), output, rate)
    if not visemes:
        print("No speech was heard, so the mouth stays at rest.", file=sys.stderr)
    report = {"output": str(output), "character": loaded.rig.name, "frames": len(motion.times)}
    report |= {"duration": round(motion.duration, 3), "mouth_shapes": len(visemes)}
    print_report(report | {"closures": sum(one.channel == CLOSED for one in visemes)}, as_json)
