"""Finding the bones that share a limb's roll: twist bones, and extra segments."""

import numpy as np

from hand_puppet_nodes.rig.followers import Follower
from hand_puppet_nodes.rig.names import parse_name
from hand_puppet_nodes.rig.roles import LIMBS, Roles
from hand_puppet_nodes.rig.skeleton import Skeleton
from hand_puppet_nodes.rig.skin import Skin

_ON_THE_LINE = 0.08  # of the bone's length


def find_twists(skeleton: Skeleton, skin: Skin, roles: Roles) -> list[Follower]:
    """A follower for each twist bone, which rolls more the farther along the limb its skin is."""
    followers, taken = [], set(roles.values())
    for limb in LIMBS:
        upper, lower, end = (roles[role] for role in limb)
        for joint, below in ((upper, lower), (lower, end)):
            beyond, segments = set(skeleton.subtree(below)), skeleton.chain(joint, below)[:-1]
            near = [j for j in skeleton.subtree(joint)[1:] if j not in beyond and j not in taken]
            twists = [j for j in near if _is_twist(skeleton, skin, j, joint, below, j in segments)]
            last = next((j for j in segments[::-1] if j in twists), joint)
            for node in [joint, *twists] if twists else []:
                fraction = _along(skeleton, skin, node, joint, below)
                if joint == upper:  # the bone that the next hangs from keeps the whole roll
                    own, onward = (fraction - 1) * (node != last), 0.0
                else:
                    own, onward = fraction - 1, fraction * (node != joint)
                followers.append(Follower(node, joint, below, round(own, 3), round(onward, 3)))
    return followers


def _is_twist(
    skeleton: Skeleton, skin: Skin, node: int, joint: int, end: int, is_segment: bool
) -> bool:
    name, own = (parse_name(skeleton.names[one]) for one in (node, joint))
    if name.has("twists") or (is_segment and name.words == own.words):
        return True
    start, line = skeleton.positions[joint], skeleton.positions[end] - skeleton.positions[joint]
    if name.words != own.words or not len(points := skin.points_of([node])):
        return False
    places = np.array([skeleton.positions[node], (points.min(axis=0) + points.max(axis=0)) / 2])
    gaps = np.linalg.norm(np.cross(places - start, line), axis=1)
    return bool(gaps.max() < _ON_THE_LINE * (line @ line))


def _along(skeleton: Skeleton, skin: Skin, node: int, joint: int, end: int) -> float:
    """How far along the bone a node's skin is centred, from 0 at `joint` to 1 at `end`."""
    start, line = skeleton.positions[joint], skeleton.positions[end] - skeleton.positions[joint]
    weights = (skin.weights * (skin.carriers == node)).sum(axis=1)
    place = weights @ skin.points / weights.sum() if weights.any() else skeleton.positions[node]
    return float(np.clip((place - start) @ line / max(line @ line, 1e-12), 0, 1))
