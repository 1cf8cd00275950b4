"""Writing BVH: every frame, with y up. The format has no scale, and no rotation at rest."""

import io
import re

import numpy as np

from hand_puppet_nodes.errors import printable
from hand_puppet_nodes.formats.gltf_scene import FROM_GLTF
from hand_puppet_nodes.geometry.compiled import Floats
from hand_puppet_nodes.geometry.rotations import Rotation, euler_angles
from hand_puppet_nodes.motion.motion import END_SITE, FRAME, Motion

_POSITIONS, _ROTATIONS = "Xposition Yposition Zposition ", "Zrotation Xrotation Yrotation"
_RIGID = 1e-5  # metres that an offset may change without needing channels


def bvh_bytes(motion: Motion, unit: float) -> bytes:
    """A motion with evenly spaced frames as BVH. `unit` is the file's unit of length, in metres."""
    writer = _Writer(motion, unit)
    roots = [node for node in writer.joints if motion.parents[node] not in writer.joints]
    writer.add(roots[0] if len(roots) == 1 else -1, -1, 0)
    heading = ("MOTION", f"Frames: {len(motion.times)}", f"Frame Time: {1 / motion.rate:.12f}")
    content = io.BytesIO()
    content.write("\n".join(("HIERARCHY", *writer.lines, *heading, "")).encode())
    np.savetxt(content, np.hstack(writer.columns).round(6) + 0.0, "%.6f")
    return content.getvalue()


class _Writer:
    """Collects the hierarchy's lines and the channels' columns.

    Node -1 is the origin, which is written as the root if a skeleton has several.
    """

    def __init__(self, motion: Motion, unit: float) -> None:
        self._motion, self._unit = motion, unit
        self._rest = motion.placed(motion.rest[None]).astype(float)
        self._axes = Rotation.from_matrix(FROM_GLTF[:3, :3].T)
        self.joints = np.flatnonzero(motion.kinds != FRAME).tolist()
        self.lines: list[str] = []
        self.columns: list[Floats] = []

    def add(self, node: int, parent: int, depth: int) -> None:
        motion, indent = self._motion, "\t" * depth
        offset = (self._places(self._rest, node) - self._places(self._rest, parent))[0]
        back = self._rotations(parent).inv()
        translations = back.apply(
            self._places(motion.world, node) - self._places(motion.world, parent)
        )
        if depth and abs(translations).max() < _RIGID:  # all-zero channels are read as padding
            offset = np.zeros(3)
        slides = depth == 0 or abs(translations - offset).max() > _RIGID
        placing = f"{indent}\tOFFSET " + " ".join(f"{x:.7f}" for x in offset / self._unit + 0.0)
        if node >= 0 and motion.kinds[node] == END_SITE and not slides:
            self.lines += [f"{indent}End Site", f"{indent}{{", placing, f"{indent}}}"]
            return
        name = re.sub("[{}]", "_", printable(motion.names[node])).strip() if node >= 0 else "Origin"
        channels = f"{indent}\tCHANNELS {6 if slides else 3} {_POSITIONS * int(slides)}{_ROTATIONS}"
        opening = f"{indent}{'JOINT' if depth else 'ROOT'} {name or f'joint_{node}'}"
        self.lines += [opening, f"{indent}{{", placing, channels]
        self.columns += [translations / self._unit] if slides else []
        self.columns.append(np.degrees(euler_angles(back * self._rotations(node), "ZXY")))
        below = [joint for joint in self.joints if self._parent(joint) == node]
        for child in below:
            self.add(child, node, depth + 1)
        if not below:
            self.lines += [f"{indent}\t{text}" for text in ("End Site", "{", "\tOFFSET 0 0 0", "}")]
        self.lines.append(f"{indent}}}")

    def _parent(self, node: int) -> int:
        parent = int(self._motion.parents[node])
        return parent if parent >= 0 and self._motion.kinds[parent] != FRAME else -1

    def _places(self, world: Floats, node: int) -> Floats:
        return self._axes.apply(world[:, node, :3].astype(float) * (node >= 0))

    def _rotations(self, node: int) -> Rotation:
        """A node's world rotation away from its rest on each frame, in the file's axes."""
        if node < 0:
            return Rotation.identity(len(self._motion.times))
        now, rest = (
            Rotation.from_quat(one[:, node, 3:]) for one in (self._motion.world, self._rest)
        )
        return self._axes * now * rest.inv() * self._axes.inv()
