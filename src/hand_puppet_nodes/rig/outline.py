"""The few points of a character that can touch a floor."""

import numpy as np

from hand_puppet_nodes.rig.rig import Rig
from hand_puppet_nodes.rig.skin import Skin, directions, outermost

# A joint's surface is represented by its farthest vertex in each of these directions.
_DIRECTIONS = directions(2)


def outline(rig: Rig, skin: Skin) -> Skin:
    """A small skin of the outermost points of the hips and all that hangs from them."""
    rest, joints, pieces = rig.skeleton.positions, rig.skeleton.subtree(rig.roles["hips"]), []
    feet = [rig.skeleton.subtree(leg.paw) for leg in rig.build.legs]
    for joint in joints:
        own = np.flatnonzero((skin.joints == joint) & (skin.points[:, 2] > _hem(rig, joint)))
        if len(own):
            outer = own[outermost(skin.points[own], _DIRECTIONS)]
            carriers = np.where(np.isin(skin.carriers[outer], joints), skin.carriers[outer], joint)
            pieces.append(Skin(skin.points[outer], carriers, skin.weights[outer]))
        foot = next((foot for foot in feet if joint in foot), [])
        if foot and not len(skin.points_of(foot)):
            pieces.append(Skin.rigid(rest[[joint]] * (1, 1, 0), np.array([joint])))
        is_root = rig.is_humanoid and rest[joint, 2] <= 0.3 * rig.leg_length  # it is on the floor
        if foot or not is_root:
            pieces.append(Skin.rigid(rest[[joint]], np.array([joint])))
    return Skin.joined(pieces)


def _hem(rig: Rig, joint: int) -> float:
    """The height below which a joint's vertices are ignored, lest a robe prop the body up."""
    if not rig.is_humanoid:
        return -np.inf
    line, heights = set(rig.skeleton.lineage(joint)), rig.skeleton.positions[:, 2]
    if line & {*rig.pair("Foot"), *rig.pair("UpperArm"), rig.roles["head"]}:
        return -np.inf
    if line & set(rig.pair("UpperLeg")):
        return float(heights[rig.roles["leftFoot"]])
    return float(heights[rig.roles["leftUpperLeg"]] - 0.25 * rig.leg_length)
