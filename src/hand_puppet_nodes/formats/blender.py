"""The JSON that the studio and its Blender extension exchange, and the extension's files."""

from importlib import resources
from typing import Annotated, Literal

import msgspec
from msgspec import Meta, Struct

from hand_puppet_nodes.blender_extension.studio import PROTOCOL
from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.files import MEGABYTE

NAME, OLDEST = "hand_puppet", (4, 2)
GREETING = f"Hand Puppet {PROTOCOL}"
LARGEST_REQUEST = 512 * MEGABYTE

_MANIFEST = f"""schema_version = "1.0.0"
id = "{NAME}"
version = "{{version}}"
name = "Hand Puppet"
tagline = "Perform a character live, and bring it back as a few exact keys"
maintainer = "Hand Puppet"
type = "add-on"
tags = ["Animation", "Import-Export"]
blender_version_min = "{OLDEST[0]}.{OLDEST[1]}.0"
license = ["SPDX:Apache-2.0"]

[permissions]
files = "Import glTF files"
network = "Talk to the studio on this machine"
"""

_Number = Annotated[float, Meta(ge=-1e9, le=1e9)]
Matrix = Annotated[list[_Number], Meta(min_length=16, max_length=16)]  # row by row
Part = Literal["object", "data", "shape_keys"]
Mode = Literal["QUATERNION", "AXIS_ANGLE", "XYZ", "XZY", "YXZ", "YZX", "ZXY", "ZYX"]


class Bone(Struct):
    name: str
    parent: int  # -1 for none
    rest: Matrix  # in its armature's space
    length: _Number
    mode: Mode
    connected: bool
    inherits_rotation: bool
    local_location: bool
    properties: list[str]
    constrained: bool
    ik_target: str
    ik_pole: str


class Object(Struct):
    name: str
    kind: str
    mode: Mode
    world: Matrix
    basis: Matrix  # its own location, rotation and scale
    sensor: _Number = 24.0  # a camera's, in millimetres from top to bottom
    bones: Annotated[list[Bone], Meta(max_length=10_000)] = []
    shape_keys: list[tuple[str, str]] = []  # each with its mesh's name first
    rigify: bool = False


class Request(Struct):
    """What the extension sends: its scene's objects, with an Action or a request for curves."""

    version: int
    unit: Annotated[float, Meta(ge=1e-6, le=1e6)]  # in metres
    fps: Annotated[float, Meta(ge=1, le=1000)]
    objects: list[Object]  # any selected armature is first
    what: Literal["take", "keys", "shot"] = "take"
    take: str = ""
    tolerance: Annotated[float, Meta(ge=0.009, le=1000)] = 0.1  # millimetres
    is_rate_free: bool = False  # whether the scene may take the studio's frame rate
    action: str = ""
    poses: bytes = b""  # of that Action: each frame's bones, object and shape keys, in float32

    def armature(self) -> Object:
        """The selected armature, for a request that must have one."""
        if not (self.objects and self.objects[0].bones):
            raise PuppetError("Blender sent no armature")
        return self.objects[0]


class FCurve(Struct):
    path: str
    index: int
    group: str
    frames: list[int]
    values: list[float]
    into: list[float]  # the slopes into and out of each key, per frame
    out_of: list[float]
    stepped: list[bool]
    added: list[bool]  # whether each is a key that the timeline does not have


class Owner(Struct):
    """An object, its data or its shape keys, with the curves of the Action that it is to get."""

    name: str  # an object's; empty for a camera that is to be made
    part: Part
    actor: str
    action: str
    curves: list[FCurve]


class Animation(Struct):
    """The studio's answer to a request for curves."""

    fps: float
    last: int  # frame, from 0
    owners: list[Owner]
    cameras: list[str]  # actors that need one made
    notes: list[str]


def read_request(content: bytes) -> Request:
    try:
        request = msgspec.json.decode(content, type=Request)
    except (ValueError, RecursionError) as error:
        raise PuppetError(f"Blender's request cannot be read ({error})") from error
    if request.version != PROTOCOL:
        raise PuppetError("the extension is of another version; install it again")
    return request


def extension_files(version: str) -> dict[str, bytes]:
    """The extension's manifest and source files, by name."""
    files = resources.files("hand_puppet_nodes.blender_extension").iterdir()
    sources = {file.name: file.read_bytes() for file in files if file.name.endswith(".py")}
    return {"blender_manifest.toml": _MANIFEST.format(version=version).encode()} | dict(
        sorted(sources.items())
    )
