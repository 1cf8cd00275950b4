"""From landmarks in a picture to hands in metres, each with a lasting id and side.

MediaPipe's own metric landmarks are not used: they bend a flat hand's fingers by 30 degrees and
more, and leave 3 cm between tips that touch. Those in the picture do neither.
"""

import math
from dataclasses import dataclass, field
from itertools import count

import numpy as np
from scipy.optimize import linear_sum_assignment

from hand_puppet_nodes.devices.webcam.depth import Depth
from hand_puppet_nodes.devices.webcam.shape import PALM_LANDMARKS, at_unit_range, to_hand
from hand_puppet_nodes.devices.webcam.sightings import Sighting
from hand_puppet_nodes.geometry.clock import SECOND
from hand_puppet_nodes.geometry.compiled import Floats
from hand_puppet_nodes.performance.hands.frame import GRACE, WEBCAM, HandFrame, Side
from hand_puppet_nodes.performance.hands.mounts import VIEW_CENTRE

_REACH, _SPEED = 0.1, 3.0  # metres, and metres a second, by which a hand moves between pictures
# Seconds over which a hand's side is voted on. Two hands that are called a left and a right are
# seldom both wrong, and are more likely to have been mixed up as they crossed.
_MEMORY, _MEMORY_OF_A_PAIR = 0.5, 0.1
_BY_PLACE = 0.3  # votes for each radian between two hands
_SIDE_COST = 0.03  # metres that agreeing on the side is worth, where two hands are close


@dataclass
class _Track:
    id: int
    direction: Floats
    seen: int
    rightness: float = 0.0
    votes: int = 0
    range: float = 0.0
    depth: Depth = field(default_factory=Depth)


class WebcamTracker:
    """Tracks hands from picture to picture.

    They are given in the frame of a desk sensor, `distance` metres in front of a level camera that
    faces the user.
    """

    def __init__(self, field_of_view: float, distance: float) -> None:
        self._half_view = math.tan(math.radians(field_of_view) / 2)
        self._camera = np.add(VIEW_CENTRE, (distance, 0.0, 0.0))
        self._tracks: list[_Track] = []
        self._ids = count(1)

    def step(self, sighting: Sighting) -> HandFrame:
        now, picture = sighting.stamp, (sighting.width, sighting.height)
        focal = max(picture) / 2 / self._half_view
        found = [
            (hand.rightness, points)
            for hand in sighting.hands
            if (points := at_unit_range(np.array(hand.points), picture, focal)) is not None
        ]
        tracks = self._follow(now, [(vote, p[PALM_LANDMARKS].mean(axis=0)) for vote, p in found])
        shapes, is_pair = [], len(found) == 2 and found[0][0] * found[1][0] < 0
        memory = _MEMORY_OF_A_PAIR if is_pair else _MEMORY
        for track, (vote, points) in zip(tracks, found, strict=True):
            dt, track.seen = (now - track.seen) / SECOND, now
            track.votes += 1
            track.rightness += (vote - track.rightness) * max(
                -math.expm1(-dt / memory), 1 / track.votes
            )
            track.direction = points[PALM_LANDMARKS].mean(axis=0)
            shape, track.range = track.depth.step(points - track.direction, dt)
            shapes.append(shape + self._camera + track.range * track.direction)
        hands = (
            to_hand(track.id, self._side(track), shape, confidence=(1 + abs(vote)) / 2)
            for track, shape, (vote, _) in zip(tracks, shapes, found, strict=True)
        )
        return HandFrame(now, WEBCAM, tuple(hands))

    def _follow(self, now: int, found: list[tuple[float, Floats]]) -> list[_Track]:
        """Matches hands to tracks by position, as MediaPipe's order and labels are unstable."""
        self._tracks = [t for t in self._tracks if 0 <= now - t.seen <= GRACE * SECOND]
        shape = (len(found), len(self._tracks))
        gaps = np.reshape(
            [math.dist(place, t.direction) * t.range for _, place in found for t in self._tracks],
            shape,
        )
        agreement = np.outer(
            [vote for vote, _ in found], np.sign([t.rightness for t in self._tracks])
        )
        matched = {
            int(hand): self._tracks[old]
            for hand, old in zip(*linear_sum_assignment(gaps - _SIDE_COST * agreement), strict=True)
            if gaps[hand, old] < _REACH + _SPEED * (now - self._tracks[old].seen) / SECOND
        }
        for hand, (_, place) in enumerate(found):
            if hand not in matched:
                matched[hand] = _Track(next(self._ids), place, now)
                self._tracks.append(matched[hand])
        return [matched[hand] for hand in range(len(found))]

    def _side(self, track: _Track) -> Side:
        """A track's side. Two hands in view are a left and a right, whatever their labels."""
        other = next((t for t in self._tracks if t is not track and t.seen == track.seen), None)
        if other is None:
            return Side.RIGHT if track.rightness >= 0 else Side.LEFT
        leftward = track.direction[1] - other.direction[1]  # decides between equal votes
        lean = track.rightness - other.rightness - _BY_PLACE * leftward
        return Side.RIGHT if lean > 0 else Side.LEFT
