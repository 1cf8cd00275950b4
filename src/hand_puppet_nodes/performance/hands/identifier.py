"""The step from raw hands to at most one left and one right, in the world."""

from dataclasses import dataclass, field, replace

import numpy as np

from hand_puppet_nodes.geometry.clock import SECOND, StampClock
from hand_puppet_nodes.geometry.compiled import Floats
from hand_puppet_nodes.geometry.quaternions import IDENTITY
from hand_puppet_nodes.geometry.vectors import ZERO, length, vec
from hand_puppet_nodes.performance.hands.flexion import CAMERA_RANGES, DEFAULT_RANGES, Calibration
from hand_puppet_nodes.performance.hands.follower import HandFollower
from hand_puppet_nodes.performance.hands.frame import (
    GRACE,
    HEAD,
    PALM,
    WEBCAM,
    WORLD,
    Hand,
    HandFrame,
    Place,
    Side,
)
from hand_puppet_nodes.performance.hands.held import DEVICES
from hand_puppet_nodes.performance.hands.model import carried, synthetic_hand
from hand_puppet_nodes.performance.hands.mounts import (
    DESK,
    centre_of,
    parse_head_mount,
    parse_mounts,
    worn,
)
from hand_puppet_nodes.performance.hands.reading import HandReader, HandReading
from hand_puppet_nodes.performance.hands.settings import IdentifierSettings
from hand_puppet_nodes.performance.hands.silence import Silence

_GRACE = round(GRACE * SECOND)
_LOYALTY = 0.15  # metres nearer the sensor that a rival must be to displace a followed hand


@dataclass
class _Source:
    """The latest hands from one sensor."""

    heard: int
    reader: HandReader = field(default_factory=HandReader)
    readings: list[HandReading] = field(default_factory=list)
    head: Place | None = None


class HandIdentifier:
    """Chooses a left and a right hand from all sensors, and filters them in the world's frame."""

    tips: dict[Side, Floats]  # in each palm's frame, for calibration

    def __init__(self, settings: IdentifierSettings, calibration: Calibration) -> None:
        self.calibrating = False  # meanwhile no hand takes control
        self._silence = Silence()
        self.restart()
        self.configure(IdentifierSettings(), {})
        hand = synthetic_hand(Side.RIGHT, ZERO, IDENTITY, [0.0] * 5)
        self.step(HandFrame(0, "", (replace(hand, loose_tips=hand.joints[:1], loose_ids=(0,)),)))
        self.restart()  # that frame was only to compile the kernels
        self.configure(settings, calibration)

    def configure(self, settings: IdentifierSettings, calibration: Calibration) -> None:
        self._settings, self._mounts = settings, parse_mounts(settings.mounts)
        self._head_mount = parse_head_mount(settings.head_mount)
        self._centres = {name: centre_of(name, mount) for name, mount in self._mounts.items()}
        self._ranges, self._camera_ranges = (
            {
                side: np.array(calibration.get(side, usual)[settings.flexion_measure])
                for side in Side
            }
            for usual in (DEFAULT_RANGES, CAMERA_RANGES)
        )
        for follower in self._followers.values():
            follower.configure(settings)

    def step(self, frame: HandFrame) -> HandFrame:
        if self._clock.restarts_at(frame.stamp):
            self.restart()
        self.dt = self._clock.advance(frame.stamp)
        is_device = frame.frame_id in DEVICES
        self._hear(replace(frame, hands=()) if is_device else frame)
        self.tips = {}
        hands = [self._follow(side, frame.frame_id) for side in (Side.LEFT, Side.RIGHT)]
        seen = (replace(h, settled=0.0) if self.calibrating else h for h in hands if h)
        self._silence.hear(identified := HandFrame(frame.stamp, WORLD, tuple(seen)), is_device)
        return identified

    def bridge(self, stamp: int) -> list[HandFrame]:
        """The empty frames, if any, that are to be sent on before a frame with this stamp."""
        return [HandFrame(idle, WORLD) for idle in self._silence.until(stamp)]

    def idle(self, stamp: int) -> list[HandFrame]:
        """What to send on while the source is silent, given the stamp that it would have now."""
        self.restart()  # so that a guessed stamp cannot shift the next real frame's time
        resting = [HandFrame(stamp, WORLD)] if self._silence.at_rest(stamp) else []
        return self.bridge(stamp) + resting

    def readings(self, frame_id: str) -> list[HandReading]:
        """Every hand of a source's latest frame, unfiltered, and with false detections too."""
        return self._sources[frame_id].readings

    def restart(self) -> None:
        self._clock = StampClock()
        self._sources: dict[str, _Source] = {}
        self._followers: dict[Side, HandFollower] = {}
        self._latest: dict[Side, Hand] = {}
        self.tips, self._trusting = {}, False

    def settle(self) -> None:
        """Lets the hands that are in view just after a restart take control with no delay."""
        self._trusting = True

    def _hear(self, frame: HandFrame) -> None:
        now, settings = self._clock.elapsed, self._settings
        self._sources = {n: s for n, s in self._sources.items() if now - s.heard <= _GRACE}
        self._followers = {s: f for s, f in self._followers.items() if now - f.seen <= _GRACE}
        source = self._sources.get(frame.frame_id) or _Source(now)
        ranges = self._camera_ranges if frame.frame_id == WEBCAM else self._ranges
        method = (settings.labelling == "greedy", settings.flexion_measure == "angle", ranges)
        source.readings = source.reader.read(frame.hands, (now - source.heard) / SECOND, *method)
        source.heard, source.head, self._sources[frame.frame_id] = now, frame.head, source

    def _follow(self, side: Side, fresh_source: str) -> Hand | None:
        candidates = [
            (name, reading)
            for name, source in self._sources.items()
            for reading in source.readings
            if reading.hand.side is side
        ]
        if not candidates:
            return None
        name, reading = candidates[0] if len(candidates) == 1 else min(candidates, key=self._doubt)
        key, (mount, centre) = (name, reading.hand.id), self._mount(name)
        follower = self._followers.get(side)
        if follower and follower.key != key:
            palm = vec(carried(reading.hand.joints, mount)[PALM])
            if follower.key[0] == name and follower.could_be(palm):
                follower.key = key
            elif self._clock.elapsed - follower.seen < _GRACE // 2:
                return None  # most likely a ghost, showing through a dropped frame
            else:
                follower = None
        elif follower and name != fresh_source:
            return self._latest[side]
        if follower is None:
            waits = not (self._trusting and self._clock.elapsed <= _GRACE)
            follower = HandFollower(key, self._clock.elapsed, self._settings, waits)
            self._followers[side] = follower
        self.tips[side] = reading.tips
        self._latest[side] = follower.step(reading, mount, centre, self._clock.elapsed)
        return self._latest[side]

    def _mount(self, name: str) -> tuple[Floats, Floats]:
        """Returns a sensor's pose in the world, and the middle of its view."""
        if name == HEAD and (head := self._sources[name].head):
            return worn(head, self._head_mount), self._centres[WORLD]
        sensor = name if name in self._mounts else DESK
        return self._mounts[sensor], self._centres[sensor]

    def _doubt(self, candidate: tuple[str, HandReading]) -> float:
        """How likely a hand is to be a ghost, such as a reflection. Those are farther away."""
        name, hand = candidate[0], candidate[1].hand
        follower = self._followers.get(hand.side)
        followed = follower is not None and follower.key == (name, hand.id)
        distance = 0.0 if name == WORLD else length(vec(hand.joints[PALM]))
        return distance + 0.1 * (1.0 - float(np.float32(hand.confidence))) - _LOYALTY * followed
