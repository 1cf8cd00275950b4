"""Converting between a file's motion and its plain motion, which has a rig's hierarchy.

The plain motion has every node of the file, and one more for each joint that lacks its own.
Whatever reads or edits a body works on the plain motion, which is converted back for export.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from hand_puppet_nodes.geometry.compiled import Floats, Indices
from hand_puppet_nodes.motion.motion import FRAME, JOINT, Motion
from hand_puppet_nodes.motion.rehanging import Rehanging, rest_matrices
from hand_puppet_nodes.rig.followers import Follower
from hand_puppet_nodes.rig.skeleton import Skeleton, parents_first


@dataclass(frozen=True, eq=False)
class MotionBinding:
    joints: list[int]  # the plain motion's node for each joint of the rig
    nodes: list[int]  # the plain motion's node for each node of the file's motion
    _to_plain: Rehanging | None  # None where the two are the same
    _to_file: Rehanging | None

    @classmethod
    def of(
        cls,
        motion: Motion,
        skeleton: Skeleton,
        nodes: list[int],
        followers: list[Follower],
        places: Mapping[int, int],
    ) -> "MotionBinding":
        """The binding for a motion whose rest pose `skeleton` lies on.

        `places` maps the node numbers in `nodes` and `followers` to the motion's nodes.
        """
        count, placed = len(motion.names), {places[one.node]: one for one in followers}
        joints = [places[node] if node >= 0 else -1 for node in nodes]
        names, parents, sources = [*motion.names], motion.parents.tolist(), [*range(count)]
        origins: list[Floats] = [np.zeros(3)] * count
        matrices = None
        for joint, node in enumerate(joints):
            if node < 0 or node in placed:
                matrices = rest_matrices(motion) if matrices is None else matrices
                above = sources[joints[skeleton.parents[joint]]]
                sources.append(source := _source(joint, node, above, placed))
                origins.append(_within(matrices[source], skeleton.positions[joint]))
                names.append(skeleton.names[joint])
                parents.append(parents[node])
                joints[joint] = len(names) - 1
        for joint, parent in enumerate(skeleton.parents.tolist()):
            parents[joints[joint]] = (
                joints[parent] if parent >= 0 else _frame(motion, parents[joints[joint]])
            )
        for node, follower in placed.items():
            parents[node] = joints[follower.joint]
        if parents == motion.parents.tolist():
            return cls(joints, sources, None, None)

        order = parents_first(parents, range(len(parents)))
        new = np.append(np.argsort(order), -1)
        kinds = np.append(motion.kinds, [JOINT] * (len(order) - count)).astype(np.int64)
        to_plain = Rehanging(
            tuple(names[node] for node in order),
            new[np.array(parents)[order]],
            kinds[order],
            np.array(sources)[order],
            np.array(origins)[order],
        )
        to_file = Rehanging(
            motion.names, motion.parents, motion.kinds, new[:count], np.zeros((count, 3))
        )
        return cls(new[joints].tolist(), new[:count].tolist(), to_plain, to_file)

    def grown(self, motion: Motion, growth: Rehanging, places: Indices) -> "MotionBinding":
        """The binding for a file that has gained nodes, with the same plain motion.

        `places` has the new index of each old node.
        """
        to_plain, to_file = (
            one or Rehanging.same(motion) for one in (self._to_plain, self._to_file)
        )
        sources = np.append(to_file.sources, -1)[growth.sources]
        return MotionBinding(
            self.joints,
            sources.tolist(),
            replace(to_plain, sources=places[to_plain.sources]),
            replace(growth, sources=sources),
        )

    def plain(self, motion: Motion) -> Motion:
        return self._to_plain.of(motion) if self._to_plain else motion

    def bound(self, plain: Motion, rest: Floats | None) -> Motion:
        """A plain motion in the file's hierarchy. `rest` is the file's rest pose, if known."""
        return self._to_file.of(plain, rest) if self._to_file else plain


UNBOUND = MotionBinding([], [], None, None)


def _source(joint: int, node: int, above: int, placed: dict[int, Follower]) -> int:
    """The node whose axes a joint takes, preferring a follower that has its whole roll."""
    if node < 0:
        return above
    whole = (n for n, one in placed.items() if one.joint == joint and not (one.own or one.onward))
    return next(whole, node)


def _within(matrix: Floats, point: Floats) -> Floats:
    return np.asarray(np.linalg.solve(matrix, np.append(point, 1.0))[:3])


def _frame(motion: Motion, node: int) -> int:
    """The nearest node, from this one upwards, that is not a joint; or -1."""
    while node >= 0 and motion.kinds[node] != FRAME:
        node = int(motion.parents[node])
    return node
