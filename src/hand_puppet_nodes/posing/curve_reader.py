"""A strip's channels as an animator sees them: in degrees, and in centimetres of the world."""

import math
import warnings
from bisect import bisect_left, bisect_right
from collections.abc import Container, Hashable, Mapping
from functools import lru_cache
from typing import Protocol
from weakref import WeakKeyDictionary

import numpy as np

from hand_puppet_nodes.face.channels import GAZE
from hand_puppet_nodes.geometry.compiled import Floats
from hand_puppet_nodes.geometry.rotations import Rotation, euler_angles
from hand_puppet_nodes.posing.body import Body
from hand_puppet_nodes.posing.channels import AXES, Channel, ChannelTree
from hand_puppet_nodes.posing.editor import KeySpace
from hand_puppet_nodes.posing.key import EASED, FITTED, FREE, INTERPOLATIONS, LINEAR, STEPPED
from hand_puppet_nodes.posing.player import Player
from hand_puppet_nodes.posing.state import Curve, CurveKey

CENTIMETRES = 100.0
TANGENTS = {"flat" if one == EASED else one: one for one in INTERPOLATIONS if one != FITTED}

_NAMES = {kind: name for name, kind in TANGENTS.items()} | {FITTED: FREE}
_IN_DEGREES = ("field_of_view", *GAZE)
_INSTANTS = {"rotation": 0.002, "value": 0.002, "position": 0.05}  # frames
# Samples, keys and handles in sight, past which they are thinned or left out.
_MOST = {"rotation": (2000, 600, 600), "value": (600, 600, 600), "position": (160, 160, 48)}
# By source: each joint's angles on every frame, and the local poses that were wanted lately.
_ANGLES: WeakKeyDictionary[object, dict[Hashable, Floats]] = WeakKeyDictionary()
_LOCAL_POSES: WeakKeyDictionary[object, dict[float, Floats]] = WeakKeyDictionary()
_MOST_KEPT = 2000


class Source(Protocol):
    """What curves are read from: a `Player` of keys, or its equivalent for a take or a clip."""

    def row(self, row: int, frames: Floats) -> Floats: ...
    def local_pose(self, frame: float, /) -> Floats: ...
    def values(self, frame: float, /) -> Mapping[str, float]: ...


class CurveReader:
    """Samples a strip's channels for the curve editor."""

    def __init__(
        self, body: Body, source: Source, frames: Floats, space: KeySpace, placement: Floats
    ) -> None:
        """`frames` are all of the source's. `placement` is the actor's, as a (3, 4) matrix."""
        self.body, self.space, self.placement = body, space, placement
        self._source, self._frames = source, frames
        self._player = source if isinstance(source, Player) else None
        self.tree = ChannelTree(body.anatomy, source.values(0.0), space.played)
        self._placed = lru_cache(None)(self._place)

    def values(self, channel: Channel, frames: Floats) -> Floats:
        """A channel's values: (frames, 3) for a joint, or (frames, 1) for a scalar."""
        frames = frames.clip(min=0.0)
        if channel.kind == "rotation":
            return np.degrees(self._angles(channel.joint, frames))
        if channel.kind == "position":
            places = [self._placed(frame)[channel.joint, :3] for frame in frames.tolist()]
            world = np.reshape(places, (-1, 3)) @ self.placement[:, :3].T + self.placement[:, 3]
            return np.asarray(CENTIMETRES * world)
        if self._player:
            values = [*map(self._player.scalars[channel.name].at, frames.tolist())]
        else:
            values = [self._source.values(one).get(channel.name, 0.0) for one in frames.tolist()]
        return np.asarray(np.reshape(values, (-1, 1)) * unit_of(channel.name))

    def slopes(self, channel: Channel, frames: Floats) -> Floats:
        """(2, frames, axes): a channel's slopes per frame, just before and after each frame."""
        instant = _INSTANTS[channel.kind]
        moments = frames + instant * np.array([[-2], [-1], [1], [2]])
        values = self.values(channel, moments.ravel()).reshape(4, len(frames), -1)
        return np.asarray((values[1::2] - values[::2]) / instant)

    def keys(self, name: str, first: float, last: float) -> list[int]:
        """The frames from `first` to `last` on which a part or a channel has a key."""
        if not (player := self._player):
            return []
        rows, names = self.tree.keyed(name)
        start, stop = bisect_left(player.frames, first), bisect_right(player.frames, last)
        places = np.flatnonzero(player.rows[start:stop, self.space.rows(rows)].any(axis=1))
        frames = {player.frames[place] for place in (places + start).tolist()}
        for own in (player.scalars[one].frames for one in names):
            frames.update(own[bisect_left(own, first) : bisect_right(own, last)])
        return sorted(frames)

    def curves(
        self, name: str, first: float, last: float, points: int, handles: Container[int] | None
    ) -> list[Curve]:
        """A channel's curves to draw, one for each axis, with about `points` samples.

        If `handles` is given, only the keys on those frames get handles.
        """
        channel = self.tree.channel(name)
        (samples, most_keys, most_handles), end = _MOST[channel.kind], float(self._frames[-1])
        first, last = (min(max(one, 0.0), end) for one in (first, last))
        keys = self.keys(name, first, last)
        keys = keys if len(keys) <= most_keys else []
        frames: Floats  # which a pan does not shift
        if self._player:  # just before a key too, so that a step is drawn upright
            steps = [
                key - 0.01 for key in keys if key > first and self._kind(name, key - 1) == STEPPED
            ]
            stride = 2.0 ** math.ceil(math.log2(max(last - first, 0.1) / min(points, samples)))
            evenly = np.arange(math.ceil(first / stride), last / stride) * stride
            frames = np.union1d(evenly, [first, last, *keys, *steps])
        else:
            start, stop = np.searchsorted(self._frames, (first, last))
            stride = (stop - start) // min(points, samples) + 1
            frames = self._frames[max(start // stride - 1, 0) * stride : stop + stride + 1 : stride]
        values = self.values(channel, frames).round(3)
        at, kinds = np.searchsorted(frames, keys), [self._kind(name, key) for key in keys]
        slopes = np.full((2, len(keys), values.shape[1]), None)
        wanted = [n for n, key in enumerate(keys) if handles is None or key in handles]
        if 0 < len(wanted) <= most_handles:
            earlier = [self._kind(name, key - 1) if key else STEPPED for key in keys]
            slopes[:, wanted] = self.slopes(channel, np.array(keys, float)[wanted]).round(4)
            slopes[np.isin([earlier, kinds], (STEPPED, LINEAR))] = None
        curves, stem = [], name if channel.axis is None else name[:-2]
        for axis in channel.axes:
            into, out_of = slopes[..., axis].tolist()
            marks = keys, values[at, axis].tolist(), map(_NAMES.__getitem__, kinds), into, out_of
            own = name if channel.kind == "value" else f"{stem}.{AXES[axis]}"
            line = frames.round(4).tolist(), values[:, axis].tolist()
            curves.append(Curve(own, _unit_name(channel), *line, [*map(CurveKey, *marks)]))
        return curves

    def _place(self, frame: float) -> Floats:
        known = _LOCAL_POSES.setdefault(self._source, {})
        if frame not in known:
            if len(known) >= _MOST_KEPT:
                del known[next(iter(known))]
            known[frame] = self._source.local_pose(frame)
        return self.body.placed(self.space.shown(frame, known[frame]))

    def _kind(self, name: str, frame: int) -> str:
        """A channel's interpolation in the span that holds this frame."""
        player, (rows, names) = self._player, self.tree.keyed(name)
        assert player
        if names:
            return player.scalars[min(names)].kind_at(frame)
        return player.kind_at(int(self.space.rows(rows).argmax()), frame)

    def _angles(self, joint: int, frames: Floats) -> Floats:
        """A joint's Euler angles in radians, continuous from the start of the strip."""
        order, known = self.tree.euler_order(joint), _ANGLES.setdefault(self._source, {})
        if (key := (joint, self.space.mirrors)) not in known:
            known[key] = euler_angles(self._rotations(joint, self._frames), order)
        nearest = np.searchsorted(self._frames, frames, "right") - 1
        anchors = known[key][np.maximum(nearest, 0)]
        with warnings.catch_warnings(action="ignore", category=UserWarning):  # of gimbal lock
            angles = self._rotations(joint, frames).as_euler(order)
        both = np.array([angles, angles * (1, -1, 1) + np.pi])
        gaps = (both - anchors + np.pi) % math.tau - np.pi
        angles = anchors + gaps[abs(gaps).sum(axis=2).argmin(axis=0), np.arange(len(frames))]
        return np.asarray(angles[:, [*map(order.index, AXES)]])

    def _rotations(self, joint: int, frames: Floats) -> Rotation:
        if not self.space.mirrors:
            return Rotation.from_quat(self._source.row(joint, frames))
        twin = int(self.body.anatomy.twins[joint])
        return Rotation.from_quat(self._source.row(twin, frames) * (-1, 1, -1, 1))


def unit_of(name: str) -> float:
    """The factor from a scalar's stored unit to the unit in which it is shown."""
    return math.degrees(1) if name in _IN_DEGREES else 1.0


def _unit_name(channel: Channel) -> str:
    is_angle = channel.kind == "rotation" or channel.name in _IN_DEGREES
    return "°" if is_angle else "cm" if channel.kind == "position" else ""
