"""Keys of a face's channels, which are a strip of keys on a track of the `face` part."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.face.channels import FACE, HEAD
from hand_puppet_nodes.face.curves import Columns, corners
from hand_puppet_nodes.face.speech import Viseme, mouth_keys
from hand_puppet_nodes.posing.key import LINEAR, Key, Tangent
from hand_puppet_nodes.posing.timeline import Timeline
from hand_puppet_nodes.rig.face import Values
from hand_puppet_nodes.rig.rig import Rig
from hand_puppet_nodes.shot.model import Actor, KeysSource, Strip, Track, frame_rate

LIP_SYNC = "Lip sync"
_TOLERANCE = 0.02  # of a weight, or radians
_TRACKED_MOUTH = ("jawOpen", "mouthClose", "mouthFunnel", "mouthPucker")


def require_mouth(rig: Rig) -> None:
    if "aa" not in rig.face.links:
        raise PuppetError(
            f"{rig.name} has no mouth to move: it needs visemes, ARKit's jawOpen or a jaw bone"
        )


def with_channels(timeline: Timeline, values: Mapping[int, Values], kind: str = "") -> Timeline:
    """The timeline with these channel values keyed, by frame. What else is keyed there stays."""
    first, keys = timeline.keys[0], []
    for frame, own in values.items():
        key = timeline.by_frame.get(frame) or Key(frame, first.local_pose, ~first.rows)
        tangents = {**key.tangents, **(dict.fromkeys(own, Tangent(kind)) if kind else {})}
        keys.append(replace(key, values={**key.values, **own}, tangents=tangents))
    return timeline.with_keys(keys)


def with_reduced(timeline: Timeline, face: Columns) -> Timeline:
    """The timeline with a face's channels, given on every frame, reduced to a few linear keys."""
    values: dict[int, dict[str, float]] = {}
    for name, column in face.items():
        frames = corners(np.arange(float(len(column))), column, _TOLERANCE)
        for frame in () if name in HEAD else frames if np.ptp(column) > _TOLERANCE else frames[:1]:
            values.setdefault(frame, {})[name] = round(float(column[frame]), 3)
    return with_channels(timeline, values, LINEAR) if values else timeline


def lip_sync(rig: Rig, visemes: list[Viseme], seconds: float, fps: float) -> Timeline:
    """Mouth keys for these visemes. They override the mouth of any tracked face below them."""
    rate = float(frame_rate(fps))
    keys = mouth_keys(visemes, rate)
    keys[0] |= {name: 0.0 for name in _TRACKED_MOUTH if name in rig.face.links}
    return with_channels(Timeline.new(rig, fps, max(round(seconds * rate), 1)), keys)


def face_keys_of(actor: Actor, preferred: int | None) -> tuple[Track, Strip] | None:
    """The strip that the face's sliders key: `preferred`, or else the highest made for them."""
    tracks = [track for track in actor.tracks if track.parts == (FACE,)]
    found = [(t, s) for t in tracks for s in t.strips if isinstance(s.source, KeysSource)]
    own = next((one for one in reversed(found) if one[0].hold), None)
    return next((one for one in found if one[1].id == preferred and one[0].hold), own)
