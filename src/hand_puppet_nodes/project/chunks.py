"""How a take's streams are stored: in chunks, each a zlib-compressed MessagePack list.

Floats are little-endian.
"""

import zlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Annotated, Any, Generic, TypeVar

import msgspec
import numpy as np

from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.files import MEGABYTE
from hand_puppet_nodes.geometry.compiled import Floats
from hand_puppet_nodes.motion.cues import Cue, Stamp
from hand_puppet_nodes.performance.hands.frame import JOINTS, Hand, HandFrame, Place, Side
from hand_puppet_nodes.performance.marionette.walking.ground import Ground, ground_of
from hand_puppet_nodes.rig.face import MOST_CHANNELS
from hand_puppet_nodes.rig.skeleton import RigPose

T = TypeVar("T")

MOST_ROWS = 256  # in a chunk
_LARGEST_CHUNK = 64 * MEGABYTE

_FingerIds = Annotated[tuple[int, ...], msgspec.Meta(min_length=5, max_length=5)]
_HandRow = tuple[int, Side, bytes, bytes, float, float, _FingerIds, bytes, tuple[int, ...]]


class _FrameRow(msgspec.Struct, array_like=True):
    stamp: Stamp
    frame_id: str
    hands: list[_HandRow]
    head: Place | None = None  # only in the rows that have one


_Weight = Annotated[float, msgspec.Meta(ge=-1e9, le=1e9)]


class _PoseRow(msgspec.Struct, array_like=True):
    stamp: Stamp
    rig: int
    joints: bytes
    face: Annotated[dict[str, _Weight], msgspec.Meta(max_length=MOST_CHANNELS)] = {}


@dataclass(frozen=True, eq=False)
class Stream(Generic[T]):
    """One kind of timed value in a take, with its conversion to and from a chunk's rows."""

    name: str
    row_type: Any
    to_row: Callable[[T], object]
    from_row: Callable[[Any], T]
    stamp: Callable[[T], int]

    def pack(self, values: Sequence[T]) -> bytes:
        return zlib.compress(msgspec.msgpack.encode([*map(self.to_row, values)]), 1)

    def unpack(self, chunk: bytes) -> list[T]:
        try:
            packed = zlib.decompressobj().decompress(chunk, _LARGEST_CHUNK)
            return [*map(self.from_row, msgspec.msgpack.decode(packed, type=self.row_type))]
        except (zlib.error, ValueError, TypeError, RecursionError) as error:
            raise PuppetError(f"a take's {self.name} are damaged ({error})") from error


def _bytes(values: Floats) -> bytes:
    return values.astype("<f4", copy=False).tobytes()


def _floats(content: bytes, *shape: int) -> Floats:
    return np.frombuffer(content, "<f4").astype(np.float32).reshape(shape)


def _finite(joints: Floats) -> Floats:
    if not (abs(joints) < 1e9).all():
        raise ValueError("a value is not a number")
    return joints


def _frame_row(frame: HandFrame) -> object:
    hands = [
        (
            *(hand.id, hand.side, _bytes(hand.joints), _bytes(hand.rotation)),
            *(float(hand.confidence), float(hand.pinch), hand.finger_ids),
            *(_bytes(hand.loose_tips), hand.loose_ids),
        )
        for hand in frame.hands
    ]
    return frame.stamp, frame.frame_id, hands, *([frame.head] if frame.head else [])


def _pose_row(pose: RigPose) -> object:
    face = {name: round(float(value), 4) for name, value in pose.face.items()}
    return pose.stamp, pose.rig, _bytes(pose.joints), *([face] if face else [])


def _hand(row: _HandRow) -> Hand:
    track, side, joints, rotation, confidence, pinch, finger_ids, tips, tip_ids = row
    places, quaternion, loose = (
        _floats(joints, JOINTS, 3),
        _floats(rotation, 4),
        _floats(tips, len(tip_ids), 3),
    )
    return Hand(track, side, places, quaternion, confidence, pinch, finger_ids, loose, tip_ids)


HANDS = Stream[HandFrame](
    "hands",
    list[_FrameRow],
    _frame_row,
    lambda row: HandFrame(row.stamp, row.frame_id, tuple(map(_hand, row.hands)), row.head),
    lambda frame: frame.stamp,
)
POSES = Stream[RigPose](
    "poses",
    list[_PoseRow],
    _pose_row,
    lambda row: RigPose(row.stamp, row.rig, _finite(_floats(row.joints, -1, 7)), row.face),
    lambda pose: pose.stamp,
)
GROUNDS = Stream[tuple[int, Ground]](  # each ground applies from its stamp on
    "grounds",
    list[tuple[Stamp, bytes]],
    lambda change: (change[0], _bytes(change[1].triangles)),
    lambda row: (row[0], ground_of(_floats(row[1], -1, 3, 3))),
    lambda change: change[0],
)
CUES = Stream[Cue](  # each as its JSON on the `settings` topic
    "cues",
    list[bytes],
    msgspec.json.encode,
    lambda row: msgspec.json.decode(row, type=Cue),
    lambda cue: cue.after,
)
