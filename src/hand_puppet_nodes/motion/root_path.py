"""Root motion: a body's path and heading along the floor, without its sway."""

from typing import NamedTuple

import numpy as np

from hand_puppet_nodes.geometry.compiled import Floats
from hand_puppet_nodes.geometry.rotations import Rotation, units
from hand_puppet_nodes.geometry.vectors import LEFT
from hand_puppet_nodes.motion.in_place import steadied
from hand_puppet_nodes.motion.joins.body import JoinMotion, Plane, as_complex
from hand_puppet_nodes.motion.loops import loop_step
from hand_puppet_nodes.motion.motion import Motion
from hand_puppet_nodes.rig.roles import Roles

_ASKEW = np.radians(20)  # by which a loop may face aside from a way that is meant as straight on
_NEAR = 0.25  # leg lengths


class RootPath(NamedTuple):
    """For each frame, the `FloorMove` from where the body stands at rest to where it is."""

    hips: int
    yaws: Floats
    offsets: Plane


def root_path(motion: Motion, roles: Roles, standing: Floats) -> RootPath:
    """The smoothed path of the feet, so a bow is not travel. A loop's has a constant speed."""
    some = np.linspace(0, motion.duration or 1.0, 3)
    body, times = JoinMotion.of(motion.at(some), roles, standing), motion.times
    guides = [leg.end for leg in body.legs] or [body.hips]
    stood = motion.placed(standing[None])[0].astype(float)
    left: Floats = np.array(LEFT)
    if "leftUpperLeg" in roles:
        left = units(stood[roles["leftUpperLeg"], :3] - stood[roles["rightUpperLeg"], :3])
    lefts = sum(
        Rotation.from_quat(motion.world[:, joint, 3:]).apply(
            Rotation.from_quat(stood[joint, 3:]).inv().apply(left)
        )
        for joint in guides
    )
    side, home = complex(as_complex(left)) or 1j, complex(as_complex(stood[guides]).mean())
    headings = np.unwrap(np.angle(as_complex(np.asarray(lefts)) / side))
    middles = as_complex(motion.world[:, guides]).mean(axis=1)
    if step := loop_step(motion):
        yaws, offsets = step.steadily(times / motion.duration)
        heading = float((headings - yaws).mean())
        if not step.yaw and abs(step.offset) > _NEAR * body.size:
            aside = float(np.angle((step.offset / side / np.exp(1j * heading)) ** 4)) / 4
            heading += aside * (abs(aside) < _ASKEW)
        start = ((middles - offsets) * np.exp(-1j * yaws)).mean()
        headings, middles = heading + yaws, start * np.exp(1j * yaws) + offsets
    else:
        headings = steadied(headings, times)
        middles = steadied(middles.real, times) + 1j * steadied(middles.imag, times)
    if abs(middles[0] - home * np.exp(1j * headings[0])) < _NEAR * body.size:
        home = middles[0] * np.exp(-1j * headings[0])  # so that it starts on the very origin
    return RootPath(body.hips, headings, middles - home * np.exp(1j * headings))
