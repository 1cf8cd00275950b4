"""What a strip plays, on one rig: a local pose at any time."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np

from hand_puppet_nodes.face.channels import HEAD
from hand_puppet_nodes.face.curves import Columns
from hand_puppet_nodes.geometry.compiled import Floats
from hand_puppet_nodes.motion.clip import RigClip
from hand_puppet_nodes.posing.body import at_rest
from hand_puppet_nodes.posing.local_poses import local_poses_of
from hand_puppet_nodes.posing.player import Player
from hand_puppet_nodes.posing.timeline import Timeline
from hand_puppet_nodes.rig.face import Values
from hand_puppet_nodes.rig.rig import Rig
from hand_puppet_nodes.shot.kernels import sample
from hand_puppet_nodes.shot.model import (
    Actor,
    KeysSource,
    ShotModel,
    Source,
    Strip,
    Track,
    frame_rate,
)
from hand_puppet_nodes.shot.rigs import ActorRig


@dataclass(frozen=True, eq=False)
class Samples:
    """The motion of a take or a clip, with a local pose on every frame."""

    times: Floats  # (frames,), seconds
    local_poses: Floats  # (frames, n + 1, 4) float32
    face: Columns = field(default_factory=dict)

    @classmethod
    def of(cls, rig: Rig, clip: RigClip) -> "Samples":
        return cls(np.array(clip.times, float), local_poses_of(rig, clip.joints), clip.face)

    @property
    def has_values(self) -> bool:
        return bool(self.face)

    def local_pose(self, seconds: float) -> Floats:
        local_pose = np.empty(self.local_poses.shape[1:])
        sample(self.times, self.local_poses, seconds, local_pose)
        return local_pose

    def reference(self, first: float) -> Floats:
        """The local pose from which an additive strip measures its change."""
        return self.local_pose(first)

    def values(self, seconds: float) -> Values:
        """The face's channels at a time, except the head's rotation, which is in the joints."""
        names, table = self._channels
        if not names:
            return {}
        after = min(int(self.times.searchsorted(seconds)), len(self.times) - 1)
        start, end = self.times[before := max(after - 1, 0)], self.times[after]
        fraction = min(max((seconds - start) / max(end - start, 1e-12), 0.0), 1.0)
        row = table[before] + fraction * (table[after] - table[before])
        return dict(zip(names, row.tolist(), strict=True))

    def reference_values(self, first: float) -> Values:
        return self.values(first)

    @cached_property
    def _channels(self) -> tuple[list[str], Floats]:
        names = [name for name in self.face if name not in HEAD]
        return names, np.array([self.face[name] for name in names]).T


class KeySampler:
    """Plays a timeline of keys, with the same methods as `Samples`."""

    def __init__(self, timeline: Timeline, rig: ActorRig, additive: bool) -> None:
        """Poses are kept above the floor, unless they are additive or a prop's."""
        self.timeline, self._rate = timeline, float(frame_rate(timeline.fps))
        self.player = Player(timeline, rig.body, grounded=not (additive or rig.is_rigid))
        self._local_pose = lru_cache(4)(self.player.local_pose)
        self.has_values = bool(self.player.scalars)

    def frame(self, seconds: float) -> float:
        return max(round(seconds * self._rate, 5), 0.0)

    def local_pose(self, seconds: float) -> Floats:
        return self._local_pose(self.frame(seconds)).copy()

    def reference(self, first: float) -> Floats:
        return at_rest(self.timeline.rig)

    def values(self, seconds: float) -> Values:
        return self.player.values(self.frame(seconds))

    def reference_values(self, first: float) -> Values:
        return {}


class Need(NamedTuple):
    """A source, as one track plays it."""

    source: Source
    rig: int
    additive: bool

    @classmethod
    def of(cls, actor: Actor, track: Track, strip: Strip) -> "Need":
        return cls(strip.source, actor.rig, track.additive and isinstance(strip.source, KeysSource))


@dataclass(frozen=True, eq=False)
class Assets:
    """The rigs and sources loaded for a shot. An actor or strip that is not loaded is left out."""

    rigs: dict[int, ActorRig] = field(default_factory=dict)
    sources: dict[Need, Samples | KeySampler] = field(default_factory=dict)


def needs(shot: ShotModel) -> Iterator[tuple[Strip, Need]]:
    """Every strip of a shot, with what must be loaded to play it."""
    for actor in shot.actors:
        for track in actor.tracks:
            yield from ((strip, Need.of(actor, track, strip)) for strip in track.strips)


def keys_seconds(timeline: Timeline) -> float:
    return float(timeline.length / frame_rate(timeline.fps))
