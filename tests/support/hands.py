"""Scripted hands, built from angles and offsets without the product's hand model."""

import numpy as np
from scipy.spatial.transform import Rotation

from hand_puppet_nodes.performance.hands.frame import TIPS, Hand, HandFrame, Side, unknown
from hand_puppet_nodes.pipeline.performance import Performer
from hand_puppet_nodes.pipeline.tuning import Tuning

RATE = 100
STEP = 10**9 // RATE
RAISED, FLAT, RELAXED, BENT = 22.0, 0.0, -22.0, -80.0  # a fingertip's rise, in degrees


def hand(side, offset=(0, 0, 0), angles=(0, 0, 0), index=RELAXED, middle=RELAXED, track=None):
    """`angles` is roll, pitch and yaw in degrees."""
    sign = 1 if side == "right" else -1
    palm = np.array([0, -0.12 * sign, 0.2]) + offset
    rotation = Rotation.from_euler("xyz", angles, degrees=True)
    joints = unknown(26, 3)
    joints[0] = palm
    joints[TIPS[0]] = palm + rotation.apply([0.01, 0.09 * sign, -0.02])
    rises = np.radians([index, middle, RELAXED, RELAXED])
    for tip, y, rise in zip(TIPS[1:], (0.027, -0.004, -0.028, -0.055), rises, strict=True):
        local = [0.022 + 0.075 * np.cos(rise), y * sign, 0.004 + 0.075 * np.sin(rise)]
        joints[tip] = palm + rotation.apply(local)
    quaternion = rotation.as_quat().astype(np.float32)
    return Hand(track or 1 + (side == "left"), Side[side.upper()], joints, quaternion)


class Script:
    """Hands that move smoothly from one state to the next, through the whole pipeline."""

    def __init__(self, rig, mapper=None, identifier=None, balance=None):
        usual = Tuning()
        tuning = Tuning(
            usual.identifier.updated(identifier or {}),
            usual.mapper.updated(mapper or {}),
            usual.balance.updated(balance or {}),
        )
        self.rig, self.performer = rig, Performer(rig, tuning)
        self.hands, self.frames, self.poses = {}, [], []

    def enter(self, side, **state):
        usual = {"offset": (0, 0, 0), "angles": (0, 0, 0), "index": RELAXED, "middle": RELAXED}
        self.hands[side] = usual | state
        return self

    def leave(self, side):
        del self.hands[side]
        return self

    def wait(self, seconds=1.5):
        for _ in range(round(seconds * RATE)):
            hands = tuple(hand(side, **state) for side, state in self.hands.items())
            self.frames.append(HandFrame(len(self.frames) * STEP, "", hands))
            self.poses.append(self.performer.step(self.frames[-1]).joints)
        return self

    def move(self, side, seconds=0.8, rest=1.2, **end):
        start = dict(self.hands[side])
        for fraction in np.linspace(0, 1, round(seconds * RATE) + 1)[1:]:
            for name, value in end.items():
                self.hands[side][name] = np.add(
                    start[name], fraction * np.subtract(value, start[name])
                )
            self.wait(1 / RATE)
        return self.wait(rest)

    def at(self, role, frame=-1):
        return self.poses[frame][self.rig.roles[role], :3].astype(float)

    def path(self, role):
        return np.array(self.poses, float)[:, self.rig.roles[role], :3]

    def rotation(self, joint):
        """Roll, pitch and yaw in the world, in degrees from rest."""
        world = Rotation.identity()
        for link in self.rig.skeleton.lineage(joint):
            world = world * Rotation.from_quat(self.poses[-1][link, 3:])
        rest = Rotation.from_quat(self.rig.skeleton.rotations[joint])
        return (world * rest.inv()).as_euler("xyz", degrees=True)


def leap_frame(frame, labelled=True):
    """A hand frame as the Leap service would send it from a desk."""

    def leap(vector, scale=1000):
        x, y, z = (scale * float(value) for value in vector)
        return [-y, z, -x]

    hands, fingers = [], []
    for one in frame.hands:
        rotation = Rotation.from_quat(one.rotation)
        hands.append(
            {
                "id": one.id,
                "palmPosition": leap(one.joints[0]),
                "direction": leap(rotation.apply([1, 0, 0]), 1),
                "palmNormal": leap(rotation.apply([0, 0, -1]), 1),
            }
            | ({"type": one.side.name.lower()} if labelled else {})
        )
        fingers += [
            {"id": 10 * one.id + kind, "handId": one.id, "tipPosition": leap(one.joints[tip])}
            | ({"type": kind} if labelled else {})
            for kind, tip in enumerate(TIPS)
        ]
    return {"timestamp": 5_000_000 + frame.stamp // 1000, "hands": hands, "pointables": fingers}
