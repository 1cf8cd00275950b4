"""A bag as a test: do its inputs still give the poses that it recorded?"""

from collections import defaultdict, deque
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from hand_puppet_nodes.bags.reader import decoded
from hand_puppet_nodes.bags.replay import Performance
from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.face.channels import FaceFrame
from hand_puppet_nodes.face.compositor import FaceCompositor
from hand_puppet_nodes.geometry.clock import SECOND
from hand_puppet_nodes.messages.topics import POSE, RIG, Topic
from hand_puppet_nodes.motion.cues import SOLVER, Cue
from hand_puppet_nodes.pipeline.performance import Performer
from hand_puppet_nodes.pipeline.tuning import Tuning
from hand_puppet_nodes.rig.rig import Rig
from hand_puppet_nodes.rig.skeleton import RigPose

T = TypeVar("T")


@dataclass
class Difference:
    """The largest distance between a recorded joint and the same joint solved again."""

    compared: int = 0  # frames
    millimetres: float = 0.0  # the largest, and where it was
    joint: str = ""
    seconds: float = 0.0


def compare(performance: Performance, rig: Rig, tuning: Tuning) -> Difference:
    """Solves a bag's inputs again, and compares the poses with the recorded ones.

    `rig` is the first character. Any later one comes from the bag, at its first pose.
    """
    recorded: dict[int, deque[RigPose]] = defaultdict(deque)  # a looped source repeats its stamps
    for pose in _values(performance, POSE):
        recorded[pose.stamp].append(pose)
    faces: dict[int, deque[FaceFrame]] = defaultdict(deque)  # as shown, since they turn the head
    for face in performance.faces():
        faces[face.stamp].append(face)
    compositor = FaceCompositor(rig)
    cast = {one.id: one for one in _values(performance, RIG)}
    performer, on_stage, names = Performer(rig, tuning), None, rig.skeleton.names

    def follow_character(stamp: int) -> None:
        nonlocal on_stage, names
        if poses := recorded.get(stamp):
            if on_stage not in (None, poses[0].rig) and (later := cast.get(poses[0].rig)):
                performer.change_rig(later)
                compositor.change_rig(later)
                names = later.skeleton.names
            on_stage = poses[0].rig

    performer.before_frame = follow_character
    worst, first = Difference(), None
    for pose in performer.poses(performance.inputs()):
        first, poses = pose.stamp if first is None else first, recorded.get(pose.stamp)
        if shown := faces.get(pose.stamp):
            compositor.hear_live(shown.popleft())
            pose = compositor.live(pose)
        if poses and len(joints := poses.popleft().joints) == len(names):
            distances = 1000 * np.linalg.norm((pose.joints - joints)[:, :3], axis=1)
            distances[np.isnan(distances)] = np.inf
            worst.compared += 1
            if distances.max() > worst.millimetres:
                joint, seconds = names[distances.argmax()], (pose.stamp - first) / SECOND
                worst = Difference(worst.compared, float(distances.max()), joint, seconds)
    if not worst.compared:
        raise PuppetError(
            f"has no poses of {rig.name} with the stamps of its hands; record `pose` too"
        )
    return worst


def other_solver(performance: Performance) -> str:
    """The start of a failure's message if another solver version recorded the bag, or ""."""
    cues = (cue for cue in performance.opening if cue.node == "balance_controller")
    if (solver := next(cues, Cue("", solver=SOLVER)).solver) == SOLVER:
        return ""
    which = "an earlier" if solver < SOLVER else "a later"
    return f"was recorded with {which} solver, so record it again to use it as a check: "


def _values(performance: Performance, topic: Topic[T]) -> Iterator[T]:
    bag = performance.bag
    for entry in bag.read(bag.on(performance.prefix + topic.name, topic.ros_type)):
        with suppress(PuppetError):
            yield decoded(topic, entry.data)
