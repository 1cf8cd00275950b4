"""What the API's functions take and give: plain names and arrays, over internal values."""

from dataclasses import dataclass, replace
from functools import cached_property
from os import PathLike, fspath

import numpy as np

from hand_puppet_nodes.errors import PuppetError, listing
from hand_puppet_nodes.files import EXPORT_SUFFIXES, user_path, write_atomically
from hand_puppet_nodes.formats import character
from hand_puppet_nodes.formats.clip_settings import TRAVELS, Naming
from hand_puppet_nodes.formats.clips import Opened
from hand_puppet_nodes.formats.exports import export
from hand_puppet_nodes.geometry.compiled import Floats
from hand_puppet_nodes.motion.motion import FRAME
from hand_puppet_nodes.pipeline.applying import Applied, apply_clip
from hand_puppet_nodes.pipeline.reduction import Reduction
from hand_puppet_nodes.project.outputs import check_export
from hand_puppet_nodes.rig.rig import Rig

File = str | PathLike[str]

_GLTF = {".glb", ".gltf"}


@dataclass(frozen=True, eq=False, repr=False)
class Character:
    """A model and its rig, from `load_character`."""

    _loaded: character.LoadedCharacter

    @property
    def name(self) -> str:
        return self._loaded.rig.name

    @property
    def is_humanoid(self) -> bool:
        return self._loaded.rig.is_humanoid

    @property
    def joints(self) -> tuple[str, ...]:
        return self._loaded.rig.skeleton.names

    @property
    def roles(self) -> dict[str, str]:
        """The joint's name for each role."""
        return {role: self.joints[joint] for role, joint in self._loaded.rig.roles.items()}

    def __repr__(self) -> str:
        return f"<Character '{self.name}': {len(self.joints)} joints>"


class Clip:
    """A skeleton in motion, with its model; from `read_clip`, `perform` or `retarget`."""

    def __init__(
        self,
        opened: Opened,
        sources: list[File],
        applied: Applied | None = None,
        rig: int | None = None,
    ) -> None:
        self._rig = rig  # the rig that it was made on, for which it needs no retargeting
        # No export may replace these.
        self._sources = [user_path(path, "path").absolute() for path in sources if path]
        self._opened = opened  # with any calibration frame, which retargeting needs
        self._applied = applied or apply_clip(opened, None, {})
        self._motion = self._applied.footage.motion
        self._nodes: list[int] = np.flatnonzero(self._motion.kinds != FRAME).tolist()

    @property
    def name(self) -> str:
        return self._applied.footage.name

    @property
    def notes(self) -> list[str]:
        """The warnings that a command would print, such as of a file's flaws."""
        return [*self._opened.notes]

    @property
    def joints(self) -> tuple[str, ...]:
        return tuple(self._motion.names[node] for node in self._nodes)

    @property
    def parents(self) -> tuple[int, ...]:
        """Each joint's parent, as an index that is lower than its own; -1 for a root."""
        nearest = {-1: -1} | {node: joint for joint, node in enumerate(self._nodes)}
        above: list[int] = self._motion.parents.tolist()
        for node, parent in enumerate(above):
            nearest.setdefault(node, nearest[parent])
        return tuple(nearest[above[node]] for node in self._nodes)

    @property
    def roles(self) -> dict[str, str]:
        """The joint's name for each role; empty unless the skeleton is a humanoid."""
        roles = self._applied.footage.in_file(self._applied.roles)
        return {role: self._motion.names[node] for role, node in roles.items()}

    @property
    def contacts(self) -> dict[str, list[tuple[float, float]]]:
        """For each part of a humanoid, the start and end in seconds of each floor contact."""
        return {part: [*spans] for part, spans in self._applied.spans.items()}

    @cached_property
    def times(self) -> Floats:
        """(frames,): seconds, rising from 0."""
        return frozen(self._motion.times.copy())

    @cached_property
    def positions(self) -> Floats:
        """(frames, joints, 3): metres in the world, with z up."""
        return frozen(self._motion.world[:, self._nodes, :3])

    @cached_property
    def rotations(self) -> Floats:
        """(frames, joints, 4): x y z w, from each joint's own axes to the world's."""
        return frozen(self._motion.world[:, self._nodes, 3:])

    def export(
        self,
        path: File,
        *,
        fps: float | None = None,
        name: str = "",
        only: bool = False,
        travel: str = "hips",
    ) -> None:
        """Writes a key for every frame, to a .glb, .gltf, .bvh, .fbx or .vrma file."""
        check_export(output := user_path(path, "path"), EXPORT_SUFFIXES, *self._sources)
        export(
            self._applied.footage.named(Naming(name, only)),
            output,
            frame_rate(fps),
            travel=checked_travel(travel),
        )

    def __repr__(self) -> str:
        return f"<Clip '{self.name}': {len(self.times)} frames of {len(self.joints)} joints>"


@dataclass(frozen=True, eq=False, repr=False)
class Keys:
    """A clip as a few whole poses, from `reduce_to_keys`."""

    _source: Clip
    _reduction: Reduction

    @cached_property
    def times(self) -> Floats:
        """(keys,): seconds."""
        return frozen(self._reduction.played.times[self._reduction.curves.frames])

    @property
    def parts(self) -> dict[str, Floats]:
        """The seconds of each part's own keys; empty for whole poses."""
        times, parts = self._reduction.played.times, self._reduction.curves.parts
        return {part.name: frozen(times[part.curves.frames]) for part in parts}

    @property
    def per_channel(self) -> float:
        """How many keys a channel that moves has, on average."""
        return self._reduction.keys_per_channel

    @cached_property
    def played(self) -> Clip:
        """The keys as the exported file plays them, on every frame that the tolerance covers."""
        applied = self._reduction.applied
        footage = replace(applied.footage, motion=self._reduction.played)
        return reapplied(self._source, replace(applied, footage=footage), self._source.notes)

    @property
    def worst_error_mm(self) -> float:
        return 1000 * float(self._reduction.errors.max())

    def export(self, path: File, *, name: str = "", only: bool = False) -> None:
        """Writes only the keys, in the format that they were chosen for."""
        check_export(output := user_path(path, "path"), EXPORT_SUFFIXES, *self._source._sources)
        own, wanted = self._reduction.suffix, output.suffix.lower()
        if own != wanted and {own, wanted} != _GLTF:
            cure = f"reduce the clip with format='{wanted[1:]}'"
            raise PuppetError(f"{output}: these keys were chosen for {own}; {cure}")
        write_atomically(
            output, replace(self._reduction, suffix=wanted).encoded(Naming(name, only))
        )

    def __repr__(self) -> str:
        return f"<Keys: {len(self.times)}, within {self.worst_error_mm:.1f} mm>"


def loaded(given: Character | File) -> character.LoadedCharacter:
    return (
        given._loaded if isinstance(given, Character) else character.load_character(fspath(given))
    )


def frame_rate(fps: float | None) -> float:
    """Checks an `fps` argument. None becomes 0, which stands for a clip's own frames."""
    if fps is not None and not 1 <= fps <= 1000:
        raise PuppetError(f"fps must be from 1 to 1000, not {fps:g}")
    return float(fps or 0)


def checked_travel(travel: str) -> str:
    if travel not in TRAVELS:
        raise PuppetError(f"travel must be one of {listing(TRAVELS)}, not '{travel}'")
    return travel


def reapplied(source: Clip, applied: Applied, notes: list[str], rig: Rig | None = None) -> Clip:
    """A clip that was made from `source`, on its own skeleton or on that rig."""
    opened = replace(
        source._opened, footage=applied.footage, roles=applied.roles, calibrated=False, notes=notes
    )
    sources: list[File] = [*source._sources, rig.mesh.path if rig else ""]
    return Clip(opened, sources, applied, rig.id if rig else source._rig)


def frozen(array: Floats) -> Floats:
    """Makes an array read-only, since a change to it would reach no export."""
    array.flags.writeable = False
    return array
