"""The step that mixes trackers, sliders, keys, fingers and the gaze into one live face."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field

from hand_puppet_nodes.face import gaze
from hand_puppet_nodes.face.channels import (
    ANGLES,
    EYE_LOOKS,
    GAZE,
    HEAD,
    LIDS,
    WIDEST_GAZE,
    FaceFrame,
    limits,
)
from hand_puppet_nodes.face.naming import channel_of
from hand_puppet_nodes.face.settings import FaceSettings
from hand_puppet_nodes.geometry.clock import SECOND
from hand_puppet_nodes.geometry.quaternions import (
    IDENTITY,
    Quat,
    from_euler,
    inverse,
    multiply,
    quat,
    rotate,
)
from hand_puppet_nodes.geometry.vectors import Vec, add, clamp, smoothstep, sub, vec
from hand_puppet_nodes.rig.face import MOST_CHANNELS, NO_VALUES, Values
from hand_puppet_nodes.rig.rig import Rig
from hand_puppet_nodes.rig.skeleton import RigPose

MICROPHONE = "microphone"  # a source that is shown at once, since a late mouth is noticed

_PATIENCE, _RELAXING, _SMOOTHING = 0.5, 0.4, 0.025  # seconds
_MOST_SOURCES = 16
_BENT = 0.15, 0.75  # the bends at which a finger's channel starts to rise, and reaches its limit
_IN_FRONT = 100.0, 0.0, 0.0  # where the camera is taken to be until the studio says
_WIDEST_ANGLE = 1.1  # radians


@dataclass
class _Source:
    wanted: dict[str, float]
    shown: dict[str, float] = field(default_factory=dict)
    silence: float = 0.0  # seconds


class FaceController:
    """Mixes the face's inputs. A weight takes the greatest of them, and angles add up."""

    def __init__(self, rig: Rig, settings: FaceSettings) -> None:
        self._sources: dict[str, _Source] = {}
        self._blends: dict[str, float] = {}  # how far each triggered expression has come
        self._stamp = 0
        self._head, self._attention = (0.0, 0.0), 0.0  # the gaze's pitch and yaw; its weight
        self._looking: Values = NO_VALUES
        self._bends: Values = NO_VALUES
        self.viewer: Vec | None = None
        self.pose: RigPose | None = None  # the newest
        self.settings = settings
        self.change_rig(rig)

    @property
    def sources(self) -> list[str]:
        return sorted(name for name, one in self._sources.items() if one.silence < _PATIENCE)

    def change_rig(self, rig: Rig) -> None:
        self._rig, self.pose = rig, None
        self._names: dict[str, tuple[str, float, float]] = {}
        self.configure(self.settings)

    def configure(self, settings: FaceSettings) -> None:
        """Applies settings, ignoring any channel that this character lacks."""
        self.settings, self._held = settings, self._known(settings.held_values())
        self._ties = {f: own for f, name in settings.ties().items() if (own := self._name(name)[0])}
        self._expression = self._name(settings.expression)[0]
        self._blinks = settings.blinks and "blink" in self._rig.face.links

    @property
    def has_ties(self) -> bool:
        return bool(self._ties)

    def hear(self, frame: FaceFrame) -> None:
        values = self._known(frame.values)
        if not values.keys().isdisjoint(EYE_LOOKS):
            values = _with_gaze(values)
        source = self._sources.get(frame.source)
        if not values:
            if source:
                source.silence = max(source.silence, _PATIENCE)
            return
        if source is None and len(self._sources) < _MOST_SOURCES:
            source = self._sources[frame.source] = _Source(values)
        if source:
            source.wanted, source.silence = values, 0.0
            source.shown = values if frame.source == MICROPHONE else source.shown

    def step(self, stamp: int, flexions: Mapping[str, float] = NO_VALUES) -> Values:
        """The face at this stamp. `flexions` are by finger, from -1 (bent) to 1 (extended)."""
        dt, self._stamp = clamp((stamp - self._stamp) / SECOND, 0.0, 0.1), stamp
        if self._sources:
            self._follow_sources(dt)
        if self._expression or self._blends:
            self._blend(dt)
        self._bends = {}
        for finger, channel in self._ties.items():
            if not math.isnan(flexion := flexions.get(finger, 1.0)):
                bend = smoothstep(-flexion, *_BENT) * limits(channel)[1]
                self._bends[channel] = max(bend, self._bends.get(channel, 0.0))
        if self.settings.gaze != "none" or self._looking:
            self._look(dt)
        return self.values()

    def values(self) -> Values:
        blends = {name: smoothstep(weight, 0.0, 1.0) for name, weight in self._blends.items()}
        shown = (source.shown for source in self._sources.values())
        values: dict[str, float] = {}
        for more in (*shown, self._held, blends, self._bends, self._looking):
            if not values:
                values = {**more}
                continue
            for name, value in more.items():
                if name in ANGLES:
                    values[name] = clamp(values.get(name, 0.0) + value, *limits(name))
                elif value >= values.get(name, 0.0):
                    values[name] = value
        if self._blinks and all(LIDS.isdisjoint(one.shown) for one in self._sources.values()):
            own = gaze.blink(self.settings.face_seed, self._stamp / SECOND)
            values["blink"] = max(own, values.get("blink", 0.0))
        return values

    def _name(self, name: str) -> tuple[str, float, float]:
        """This character's channel for a name ("" if it has none), and that channel's limits."""
        if len(self._names) > 10 * MOST_CHANNELS:
            self._names.clear()
        links = self._rig.face.links
        own = name if name in links else channel_of(name)
        self._names[name] = found = own if own in links or own in HEAD else "", *limits(own)
        return found

    def _known(self, values: Values) -> dict[str, float]:
        known, names = {}, self._names
        for name, value in values.items():
            own, least, most = names.get(name) or self._name(name)
            if own:
                known[own] = least if value < least else most if value > most else value
        return known

    def _follow_sources(self, dt: float) -> None:
        weight = 1 - math.exp(-dt / _SMOOTHING)
        for name, source in [*self._sources.items()]:
            source.silence += dt
            if source.silence > _PATIENCE + _RELAXING:
                del self._sources[name]
            elif source.silence >= _PATIENCE:
                left = math.exp(-5 * dt / _RELAXING)
                source.shown = {own: left * value for own, value in source.shown.items()}
            elif source.shown is not source.wanted:
                now = source.shown.get
                source.shown = {
                    own: value + (1 - weight) * (now(own, 0.0) - value)
                    for own, value in source.wanted.items()
                }

    def _blend(self, dt: float) -> None:
        pace = dt / max(self.settings.blend_time, 1e-6)
        blends = {name: weight - pace for name, weight in self._blends.items() if weight > pace}
        if own := self._expression:
            blends[own] = min(self._blends.get(own, 0.0) + pace, 1.0)
        self._blends = blends

    def _look(self, dt: float) -> None:
        """Turns the head and eyes to the target.

        The eyes lead, and recentre as the head arrives.
        """
        rig, pose, target = self._rig, self.pose, self._target()
        wanted, attention, eyes = (0.0, 0.0), 0.0, self._looking
        if pose and target:
            head = rig.parts["head"]
            rotation, at = _rotation_of(rig, pose, head), vec(pose.joints[head])
            middle = sub(rig.collision_shapes.head.centre, rig.skeleton.position(head))
            seen = rotate(inverse(rotation), sub(target, add(at, rotate(rotation, middle))))
            roll, pitch, yaw = (pose.face.get(name, 0.0) for name in HEAD)
            pitch, yaw = gaze.angles_of(rotate(from_euler((roll, pitch, yaw)), seen))
            attention = 1 - smoothstep(abs(yaw), *gaze.OUT_OF_SIGHT)
            weight = attention * self.settings.head_follows
            pitch, yaw = (
                clamp(weight * one, -_WIDEST_ANGLE, _WIDEST_ANGLE) for one in (pitch, yaw)
            )
            wanted = (pitch, yaw)
            eyes = gaze.gaze(seen, self.settings.face_seed, self._stamp / SECOND)
        self._attention += (attention - self._attention) * (1 - math.exp(-dt / _SMOOTHING))
        left = math.exp(-dt / gaze.HEAD_LAG)
        pitch, yaw = (new + left * (old - new) for old, new in zip(self._head, wanted, strict=True))
        self._head = pitch, yaw
        looking = {name: self._attention * eyes.get(name, 0.0) for name in GAZE}
        is_over = not target and abs(pitch) + abs(yaw) < 1e-3 and self._attention < 1e-3
        self._looking = {} if is_over else self._known(looking | {HEAD[1]: pitch, HEAD[2]: yaw})

    def _target(self) -> Vec | None:
        if self.settings.gaze == "camera":
            return self.viewer or add(self._rig.collision_shapes.head.centre, _IN_FRONT)
        hand = self._rig.roles.get(self.settings.gaze.replace(" hand", "Hand"))
        return vec(self.pose.joints[hand]) if self.pose and hand is not None else None


def _with_gaze(values: dict[str, float]) -> dict[str, float]:
    """Replaces ARKit's eyeLook channels with gaze angles, which can also turn eye bones."""
    down, down_too, in_left, in_right, out_left, out_right, up, up_too = (
        WIDEST_GAZE / 2 * values.pop(name, 0.0) for name in EYE_LOOKS
    )
    angles = down + down_too - up - up_too, out_left + in_right - in_left - out_right
    return dict(zip(GAZE, angles, strict=True)) | values


def _rotation_of(rig: Rig, pose: RigPose, joint: int) -> Quat:
    """A joint's world rotation from rest."""
    rotation = IDENTITY
    for one in rig.skeleton.lineage(joint):
        rotation = multiply(rotation, quat(pose.joints[one, 3:]))
    return multiply(rotation, inverse(quat(rig.skeleton.rotations[joint])))
