"""A model with a motion of its nodes: what every clip file is read into, and written from."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from hand_puppet_nodes.formats.clip_settings import Naming
from hand_puppet_nodes.formats.gltf import Gltf, reporting_damage
from hand_puppet_nodes.formats.gltf_clips import Origin, has_clip, with_room_for
from hand_puppet_nodes.formats.tracks import GltfTrack
from hand_puppet_nodes.geometry.compiled import Floats
from hand_puppet_nodes.motion.binding import UNBOUND, MotionBinding
from hand_puppet_nodes.motion.footsteps import Gait, gait_of
from hand_puppet_nodes.motion.keys.curves import Curves
from hand_puppet_nodes.motion.motion import Motion
from hand_puppet_nodes.motion.standing import standing_pose
from hand_puppet_nodes.rig.roles import REQUIRED, Roles


@dataclass(frozen=True, eq=False)
class Footage:
    name: str  # the clip's; empty for a character that has none, whose motion is one frame at rest
    gltf: Gltf  # at rest, in metres with y up; an export keeps its own animations
    nodes: list[int]  # the glTF node of each of the motion's
    motion: Motion
    stepped: frozenset[tuple[int, str]] = frozenset()  # glTF nodes' paths that jump at each key
    tracks: tuple[GltfTrack, ...] = ()  # each wins over the motion of its node
    origin: Origin | None = None  # the model's own animation that this is an edit of, and replaces
    binding: MotionBinding = UNBOUND
    roles: Roles | None = None  # if it is one body, among the plain motion's nodes
    gait: Gait | None = None  # where that is known better than its motion tells

    @cached_property
    def plain(self) -> Motion:
        """The motion with its nodes hung as a body's are. Roles refer to these nodes."""
        return self.binding.plain(self.motion)

    @cached_property
    def standing(self) -> Floats:
        """The standing pose of the plain motion, or its rest pose if it is no humanoid's."""
        is_humanoid = self.roles and self.roles.keys() >= {*REQUIRED}
        return (
            standing_pose(self.plain, self.roles or {}, False) if is_humanoid else self.plain.rest
        )

    @cached_property
    def measured_gait(self) -> Gait | None:
        if self.gait or self.roles is None or len(self.motion.times) < 3:
            return self.gait
        return gait_of(self.plain, self.roles, self.standing)

    def retimed(self, motion: Motion) -> "Footage":
        """The footage with a motion that has the same poses over another duration."""
        if motion is self.motion:
            return self
        tracks = (one.between(0, self.motion.duration, motion.duration) for one in self.tracks)
        return replace(self, motion=motion, tracks=(*tracks,), gait=None)

    def with_plain(self, plain: Motion) -> "Footage":
        return replace(self, motion=self.binding.bound(plain, self.motion.rest), gait=None)

    def in_file(self, nodes: Mapping[str, int | None]) -> dict[str, int]:
        """Maps nodes of the plain motion to the file's, without any that the binding added."""
        places = {name: place for place, name in enumerate(self.motion.names)}
        names = {key: self.plain.names[node] for key, node in nodes.items() if node is not None}
        return {key: places[name] for key, name in names.items() if name in places}

    def after_first_frame(self) -> "Footage":
        start, end = float(self.motion.times[1]), self.motion.duration
        tracks = tuple(track.between(start, end) for track in self.tracks)
        return replace(self, motion=self.motion.after_first_frame(), tracks=tracks)

    def between(self, first: int, last: int) -> "Footage":
        """The part from the `first` frame to the `last`, with both of them."""
        times, poses = self.motion.times[first : last + 1], self.motion.poses[first : last + 1]
        tracks = tuple(track.between(times[0], times[-1]) for track in self.tracks)
        motion = replace(self.motion, times=times - times[0], poses=poses)
        return replace(self, motion=motion, tracks=tracks)

    def made_from(self, origin: Origin | None, tracks: tuple[GltfTrack, ...]) -> "Footage":
        """Marks a clip that was retargeted to its own model as an edit of its animation."""
        is_own = origin and has_clip(self.gltf, origin)
        return replace(self, tracks=tracks, origin=origin) if is_own else self

    def named(self, naming: Naming) -> "Footage":
        """The footage under a free name, without the model's own animations that it replaces."""
        if not self.name:
            return self
        with reporting_damage():
            gltf, name = with_room_for(self.gltf, self.name, naming, self.origin)
        return replace(self, name=name, gltf=gltf, origin=None)


class Keyed(NamedTuple):
    footage: Footage
    curves: Curves  # on the frames of its motion
