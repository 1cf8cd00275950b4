"""The pose that a stack of layers gives on each of its frames."""

import math
from collections.abc import Iterable, Iterator, Mapping

import numpy as np

from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.geometry.clock import SECOND
from hand_puppet_nodes.geometry.compiled import Floats
from hand_puppet_nodes.geometry.quaternions import from_euler, inverse, multiply, quat, rotate
from hand_puppet_nodes.geometry.vectors import sub
from hand_puppet_nodes.ik.goals import Goals
from hand_puppet_nodes.ik.solver import IkSolver
from hand_puppet_nodes.motion.layers.blending import armature_of, lay, place_joints
from hand_puppet_nodes.motion.layers.parts import root_of
from hand_puppet_nodes.motion.layers.stack import FPS, Stack
from hand_puppet_nodes.performance.strings.lively import LivelyBalancer, LivelySettings
from hand_puppet_nodes.rig.rig import Rig
from hand_puppet_nodes.rig.skeleton import Pose

Tracks = Mapping[int, Floats]  # by layer: (frames, its joints, 7) float32, from its first frame


def stamp_of(frame: int) -> int:
    return round(frame * SECOND / FPS)


def standing(rig: Rig) -> Floats:
    """As the puppet does with no hands on it. It lies under every layer."""
    goals = LivelyBalancer(rig, LivelySettings()).step(Goals.of(0, rig.id, []))
    return IkSolver(rig).step(goals).joints


class Mix:
    def __init__(self, rig: Rig, rest: Floats, stack: Stack, tracks: Tracks) -> None:
        self.rig, self.stack, self.armature, self._rest = rig, stack, armature_of(rig), rest
        self._layers = [(one, np.array(one.joints, int), tracks[one.id]) for one in stack.layers]
        self.last = stack.last
        for layer, joints, track in self._layers:
            if track.shape[1:] != (len(joints), 7) or not 0 <= joints.max(initial=-1) < len(rest):
                raise PuppetError(f"{layer.name}: its poses are damaged; delete that layer")

    def at(self, frame: int) -> Floats:
        """A layer whose track is shorter than itself holds its last pose."""
        pose, frame = self._rest.copy(), min(max(frame, 0), self.last)
        for layer, joints, track in self._layers:
            if share := layer.share(frame):
                lay(pose, joints, track[min(frame - layer.first, len(track) - 1)], share)
        place_joints(self.armature, pose)
        return pose

    def mark_at(self, frame: int) -> Floats:
        """The place on the floor, and the heading, to which the character has come by then."""
        root, above = root_of(self.rig), self.armature[3]
        now, home = self.at(frame)[root], self._rest[root]
        turn = multiply(multiply(above, quat(now[3:])), inverse(multiply(above, quat(home[3:]))))
        heading = from_euler((0.0, 0.0, 2 * math.atan2(turn[2], turn[3])))
        shift = sub((now[0], now[1], 0.0), rotate(heading, (home[0], home[1], 0.0)))
        return np.array([*shift, *heading], np.float32)


def resampled(poses: Iterable[Pose], stamps: Iterable[int]) -> Iterator[Floats]:
    """At each of these rising stamps, as far as the poses go."""
    wanted, before = iter(stamps), None
    stamp = next(wanted, None)
    for pose in poses:
        while stamp is not None and stamp <= pose.stamp:
            yield between(before or pose, pose, stamp)
            stamp = next(wanted, None)
        if stamp is None:
            return
        before = pose


def between(before: Pose, after: Pose, stamp: int) -> Floats:
    if before.joints.shape != after.joints.shape:
        raise PuppetError("its poses are damaged")
    joints, span = before.joints.copy(), after.stamp - before.stamp
    share = (stamp - before.stamp) / span if span > 0 else 1.0
    lay(joints, np.arange(len(joints)), after.joints, share)
    return joints
