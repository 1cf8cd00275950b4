"""The options of the commands that read clips."""

from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from hand_puppet_nodes.formats.clip_settings import Reading


class Format(StrEnum):
    glb = "glb"
    gltf = "gltf"
    bvh = "bvh"
    fbx = "fbx"
    vrma = "vrma"


class BvhUnit(StrEnum):
    m = "m"
    cm = "cm"


class Root(StrEnum):
    auto = "auto"
    clip = "clip"
    contacts = "contacts"


Source = Annotated[
    Path, typer.Argument(metavar="CLIP", help="A BVH, glTF, FBX, VRMA or project, or a folder.")
]
Output = Annotated[
    Path,
    typer.Option(
        "--output", "-o", help="A .glb, .gltf, .bvh, .fbx or .vrma; for a folder, a folder."
    ),
]
To = Annotated[
    Format | None,
    typer.Option(case_sensitive=False, help="The format for a folder's clips; glb by default."),
]
WhichClip = Annotated[
    str,
    typer.Option(
        "--clip",
        "--take",
        help="The clip's name or number; by default a file's first, or a project's newest.",
    ),
]
Units = Annotated[
    str,
    typer.Option(
        metavar="m|cm|mm|dm|in|ft|cmu", help="The file's unit of length, if it is inferred wrongly."
    ),
]
Up = Annotated[
    str, typer.Option(metavar="[-]x|y|z", help="The file's upward axis, if it is inferred wrongly.")
]
TPose = Annotated[
    str,
    typer.Option(
        metavar="drop|keep", help="Take the first frame as a calibration pose, or as motion."
    ),
]
Start = Annotated[
    float | None, typer.Option(metavar="SECONDS", help="The range's start; by default the clip's.")
]
End = Annotated[
    float | None, typer.Option(metavar="SECONDS", help="The range's end; by default the clip's.")
]
Onto = Annotated[
    str,
    typer.Option(
        metavar="FILE", help="A character's file, or mannequin; by default the clip's own skeleton."
    ),
]
ClipRoles = Annotated[str, typer.Option(metavar="YAML", help="A role map for the clip's skeleton.")]
BvhUnits = Annotated[
    BvhUnit, typer.Option(case_sensitive=False, help="The unit of length for a BVH output.")
]
ContactsFile = Annotated[
    Path | None,
    typer.Option(metavar="YAML", help="A file of contacts to use instead of the detected ones."),
]
SaveContacts = Annotated[
    Path | None,
    typer.Option(
        metavar="YAML", help="Write the contacts that were used, so that you can edit them."
    ),
]
RootOption = Annotated[
    Root,
    typer.Option(
        case_sensitive=False,
        help="Where the body's path comes from; auto uses the contacts if the clip has no path.",
    ),
]


def reading_of(clip: str, units: str, up: str, t_pose: str, clip_roles: str) -> "Reading":
    from hand_puppet_nodes.formats.clip_settings import Reading

    up = up.removeprefix("+")
    return Reading().updated(
        {"clip": clip, "units": units, "up": up, "t_pose": t_pose, "clip_roles": clip_roles}
    )
