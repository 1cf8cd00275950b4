"""A mesh with what is painted on it and its keys, as the project keeps it."""

from bisect import bisect_right
from typing import Annotated, Literal

import msgspec
from msgspec.structs import replace

from hand_puppet_nodes.deform.grips import Grips, Pivots
from hand_puppet_nodes.geometry.vectors import smoothstep

FPS = 24
LONGEST, MOST_KEYS = 120, 500  # seconds
MESH_SUFFIXES = (".obj", ".off", ".ply", ".stl", ".glb")

Digest = Annotated[str, msgspec.Meta(pattern=r"^[0-9a-f]{16}\Z")]
Up = Literal["x", "y", "z", "-x", "-y", "-z"]


class MeshFile(msgspec.Struct, frozen=True):
    name: str  # with no suffix
    suffix: Annotated[str, msgspec.Meta(pattern=r"^\.[a-z]{3}\Z")]
    digest: Digest


class MeshKey(msgspec.Struct, frozen=True):
    """Every handle's move on one frame."""

    frame: Annotated[int, msgspec.Meta(ge=0, le=LONGEST * FPS)]
    grips: Grips  # a handle painted later is missing, until `Bender.completed` fits it


class Deformation(msgspec.Struct, frozen=True):
    """The stored form of a bent mesh: its file, its paint, its keys and any target shape."""

    mesh: MeshFile
    up: Up = "y"
    marks: bytes = b""
    keys: Annotated[tuple[MeshKey, ...], msgspec.Meta(min_length=1)] = (MeshKey(0, {}),)
    length: Annotated[int, msgspec.Meta(ge=1, le=LONGEST * FPS)] = 4 * FPS  # its last frame
    eased: bool = True
    target: Grips | None = None
    version: Literal[1] = 1

    def __post_init__(self) -> None:
        frames = [key.frame for key in self.keys]
        if frames != sorted({*frames}):
            raise ValueError("its keys are not in order")

    def at(self, frame: float, pivots: Pivots) -> Grips:
        """The handles' moves at a frame, interpolated between the keys."""
        following = max(bisect_right(self.keys, frame, key=lambda key: key.frame), 1)
        before, after = self.keys[following - 1], self.keys[min(following, len(self.keys) - 1)]
        fraction = (frame - before.frame) / max(after.frame - before.frame, 1)
        fraction = smoothstep(fraction, 0.0, 1.0) if self.eased else fraction
        return pivots.between(before.grips, after.grips, fraction)

    def keyed(self, frame: int, grips: Grips) -> "Deformation":
        keys = sorted([*self.unkeyed(frame).keys, MeshKey(frame, grips)], key=lambda key: key.frame)
        return replace(self, keys=tuple(keys), length=max(self.length, frame))

    def unkeyed(self, frame: int) -> "Deformation":
        return replace(self, keys=tuple(key for key in self.keys if key.frame != frame))

    def forgetting(self, handles: set[int]) -> "Deformation":
        """A copy without these handles in any key or in the target."""

        def rest(grips: Grips) -> Grips:
            return {handle: grip for handle, grip in grips.items() if handle not in handles}

        keys = tuple(MeshKey(key.frame, rest(key.grips)) for key in self.keys)
        return replace(self, keys=keys, target=self.target and rest(self.target))


class Edit(msgspec.Struct, frozen=True):
    """An edit that mesh_deformer sends to keyframe_recorder to be stored."""

    id: str
    description: str
    deformation: Deformation
    version: Literal[1] = 1


class Kept(msgspec.Struct, frozen=True):
    """What keyframe_recorder has stored, as it tells mesh_deformer."""

    deformation: Deformation | None
    edit: str  # the id of the last edit that it received
    deforming: bool
    project: str
    version: Literal[1] = 1
    others: list[MeshFile] = []  # the project's other meshes
