"""The real headset recording and hand poses, read without the product's code."""

import json
from functools import cache

import numpy as np
from scipy.spatial.transform import Rotation

from hand_puppet_nodes.performance.hands.frame import Hand, Side, unknown
from tests.support.data import data_file

TO_ROOM = np.array([[0, 0, -1], [-1, 0, 0], [0, 1, 0]])  # from right, up and back
# Which fingers each pose has curled, index first.
CURLED = {"flat": "----", "fist": "####", "point": "-###", "horns": "-##-"}


@cache
def _recording():
    return json.loads(data_file("xr/head_and_controllers.json").read_text())


@cache
def track(device):
    """Seconds, positions and rotations of `camera`, `left` or `right`, in the headset's axes."""
    poses = _recording()[device]["poses"]
    times = np.array([pose["timestamp"] for pose in poses]) / 1000
    places = np.array([[pose["position"][axis] for axis in "xyz"] for pose in poses])
    angles = [[pose["rotation"][axis] for axis in "yxz"] for pose in poses]
    return times, places, Rotation.from_euler("YXZ", angles, degrees=True)


@cache
def trigger(side):
    """Whether it is pulled at each pose."""
    pulled = np.zeros(len(times := track(side)[0]), bool)
    for event in _recording()[side]["events"]:
        if event["name"] in ("buttondown", "buttonup") and event["detail"]["id"] == 1:
            pulled[times >= event["timestamp"] / 1000] = event["name"] == "buttondown"
    return pulled


def in_room(places, rotations):
    return places @ TO_ROOM.T, Rotation.from_matrix(TO_ROOM @ rotations.as_matrix() @ TO_ROOM.T)


@cache
def hand_pose(name, side):
    """WebXR's 25 joints, from the wrist, in the headset's axes."""
    matrices = np.fromfile(data_file(f"xr/{name}.handpose"), "<f4")[1:801].reshape(2, 25, 4, 4)
    return matrices[("left", "right").index(side), :, 3, :3].astype(float)


def xr_hand(name, side, place, rotation=None, told=True):
    """In the room. If not `told`, with neither its side nor its rotation."""
    rotation, joints = rotation or Rotation.identity(), hand_pose(name, side) @ TO_ROOM.T
    joints = rotation.apply(np.vstack([joints[10:12].mean(axis=0), joints])) + place
    quaternion = rotation.as_quat().astype(np.float32) if told else unknown(4)
    number = Side[side.upper()]
    return Hand(
        number.value, number if told else Side.UNKNOWN, joints.astype(np.float32), quaternion
    )


def curled(hand):
    return "".join("#" if one < -0.9 else "-" if one > -0.1 else "?" for one in hand.flexion[1:])
