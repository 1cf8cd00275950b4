"""A model with a motion of its nodes: what every clip file is read into, and written from."""

from dataclasses import dataclass, replace

from hand_puppet_nodes.animation.motion import Motion
from hand_puppet_nodes.errors import printable
from hand_puppet_nodes.formats.clip_settings import Naming
from hand_puppet_nodes.formats.gltf import Gltf, reporting_damage
from hand_puppet_nodes.formats.gltf_clips import Origin, clip_names, has_clip, without_clips
from hand_puppet_nodes.formats.tracks import Track


@dataclass(frozen=True, eq=False)
class Footage:
    name: str  # the clip's; empty for a character that has none, whose motion is one frame at rest
    gltf: Gltf  # at rest, in metres with y up; an export keeps its own animations
    nodes: list[int]  # the glTF node of each of the motion's
    motion: Motion
    stepped: frozenset[tuple[int, str]] = frozenset()  # glTF nodes' paths that jump at each key
    tracks: tuple[Track, ...] = ()  # each wins over the motion of its node
    origin: Origin | None = None  # the model's own animation that this is an edit of, and replaces

    def after_first_frame(self) -> "Footage":
        start, end = float(self.motion.times[1]), self.motion.duration
        tracks = tuple(track.between(start, end) for track in self.tracks)
        return replace(self, motion=self.motion.after_first_frame(), tracks=tracks)

    def made_from(self, source: "Footage") -> "Footage":
        """A clip that is retargeted to its own model is still an edit of that clip."""
        if not (source.origin and has_clip(self.gltf, source.origin)):
            return self
        return replace(self, tracks=source.tracks, origin=source.origin)

    def named(self, naming: Naming) -> "Footage":
        """With none of the model's own animations that this name, or `only`, takes the place of."""
        name = printable(naming.name).strip()
        if not (self.name and (name or naming.only)):
            return self
        with reporting_damage():
            others = [] if naming.only else enumerate(clip_names(self.gltf))
            gltf = without_clips(self.gltf, keep=[number for number, own in others if own != name])
        return replace(self, name=name or self.name, gltf=gltf, origin=None)

    def for_export(self) -> "Footage":
        """The animation that it replaces is gone, and no other animation has its name."""
        with reporting_damage():
            names = dict(enumerate(clip_names(self.gltf)))
            if self.origin and has_clip(self.gltf, self.origin):
                del names[self.origin.number]
                name = self.name
            else:
                wishes = (self.name, *(f"{self.name}_{n + 2}" for n in names))
                name = next(wish for wish in wishes if wish not in names.values())
            gltf = without_clips(self.gltf, keep=[*names])
        return replace(self, name=name, gltf=gltf, origin=None)
