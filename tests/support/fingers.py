"""Real hands from a headset and a webcam, read without the product's code."""

import json
from dataclasses import replace

import numpy as np
from scipy.spatial.transform import Rotation

from hand_puppet_nodes.performance.hands.frame import Hand, HandFrame, Side, unknown
from tests.support.data import data_file, recording

XR_POSES = ("flat", "fist", "point", "horns", "relax")
_MEDIAPIPE = [1, 2, 3, 4, 5, *(6 + 5 * finger + k for finger in range(4) for k in range(1, 5))]


def hand_of(joints, side):
    """Its palm is found from the wrist and the knuckles."""
    joints = np.array(joints, np.float32)
    joints[0] = (joints[1] + joints[12]) / 2
    along = joints[12] - joints[1]
    back = np.cross(along, joints[7] - joints[22]) * (1 if side is Side.RIGHT else -1)
    rotation = Rotation.align_vectors([along, back], [(1, 0, 0), (0, 0, 1)], [np.inf, 1])[0]
    return Hand(int(side), side, joints, rotation.as_quat().astype(np.float32))


def xr_hand(name, side):
    numbers = np.fromfile(data_file(f"xr/{name}.handpose"), "<f4")
    joints = unknown(26, 3)
    joints[1:] = numbers[1:801].reshape(2, 25, 4, 4)[int(side is Side.RIGHT), :, 3, :3]
    return hand_of(joints, side)


def webcam_hands():
    frames = json.loads(data_file("webcam/one_hand_world_landmarks.json").read_text())["frames"]
    joints = unknown(len(frames), 26, 3)
    joints[:, _MEDIAPIPE] = frames
    return [hand_of(one, Side.RIGHT) for one in joints]


def leap_hands(name):
    return [frame.hands[0] for frame in recording(name) if frame.hands]


def on_side(hand, side):
    """Itself, or its mirror image."""
    if hand.side is side:
        return hand
    joints, rotation = hand.joints * (1, -1, 1), hand.rotation * (-1, 1, -1, 1)
    return replace(
        hand, id=int(side), side=side, joints=np.float32(joints), rotation=np.float32(rotation)
    )


def gap(hand, finger=1):
    return np.linalg.norm(hand.joints[5] - hand.joints[5 + 5 * finger])


def framed(hands, rate=60):
    """Each item is a hand, or a tuple of them."""
    return [
        HandFrame(round(1e9 * index / rate), "world", one if isinstance(one, tuple) else (one,))
        for index, one in enumerate(hands)
    ]
