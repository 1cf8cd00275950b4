"""A bag as a test: do its inputs still give the poses that it recorded?"""

from collections import defaultdict, deque
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from hand_puppet_nodes.bags.reader import decoded
from hand_puppet_nodes.bags.replay import Performance
from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.geometry.clock import SECOND
from hand_puppet_nodes.geometry.compiled import Floats
from hand_puppet_nodes.messages.topics import POSE
from hand_puppet_nodes.pipeline.performance import Performer
from hand_puppet_nodes.pipeline.tuning import Tuning
from hand_puppet_nodes.rig.rig import Rig


@dataclass
class Difference:
    compared: int = 0  # frames
    millimetres: float = 0.0  # the largest, and where it was
    joint: str = ""
    seconds: float = 0.0


def compare(performance: Performance, rig: Rig, tuning: Tuning) -> Difference:
    bag = performance.bag
    recorded: dict[int, deque[Floats]] = defaultdict(deque)  # a looped source repeats its stamps
    for entry in bag.read(bag.on(performance.prefix + POSE.name, POSE.ros_type)):
        with suppress(PuppetError):
            pose = decoded(POSE, entry.data)
            if len(pose.joints) == len(rig.skeleton.names):
                recorded[pose.stamp].append(pose.joints[:, :3].copy())
    worst, first = Difference(), None
    for pose in Performer(rig, tuning).poses(performance.inputs()):
        first = pose.stamp if first is None else first
        if places := recorded.get(pose.stamp):
            distances = 1000 * np.linalg.norm(pose.joints[:, :3] - places.popleft(), axis=1)
            distances[np.isnan(distances)] = np.inf
            worst.compared += 1
            if distances.max() > worst.millimetres:
                joint, seconds = (
                    rig.skeleton.names[distances.argmax()],
                    (pose.stamp - first) / SECOND,
                )
                worst = Difference(worst.compared, float(distances.max()), joint, seconds)
    if not worst.compared:
        raise PuppetError(
            f"has no poses of {rig.name} with the stamps of its hands; record `pose` too"
        )
    return worst
