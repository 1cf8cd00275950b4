"""Finding the hips, head and jaw of a rig that is not a humanoid, and standing it up."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from hand_puppet_nodes.geometry.compiled import Floats
from hand_puppet_nodes.rig.build import centre_line, find_legs
from hand_puppet_nodes.rig.roles import Roles
from hand_puppet_nodes.rig.roles_by_name import NamedJoints
from hand_puppet_nodes.rig.skeleton import Skeleton
from hand_puppet_nodes.rig.skin import Skin

CREATURE_ROLES = ("hips", "head", "jaw")

_SLIGHT, _SNOUT = 0.03, 0.25  # of the body's size


def stand_creature(skeleton: Skeleton, skin: Skin, given: Roles) -> tuple[Roles, Floats]:
    """Returns a creature's roles, and the rigid 4x4 that stands it on the origin, facing +x.

    The file's upward axis is trusted.
    """
    hips = (
        given["hips"] if "hips" in given else find_hips(skeleton, skin, range(len(skeleton.names)))
    )
    body = skeleton.subtree(hips)
    named = NamedJoints(skeleton, sorted(body))
    head = given.get("head", named.extremities().get("head"))
    head = head if head in body[1:] else None

    matrix = np.eye(4)
    forward = _forward(skeleton, hips, head)
    matrix[:2, :2] = forward, (-forward[1], forward[0])
    points = np.vstack([skeleton.positions[body], skin.points_of(body)]) @ matrix[:3, :3].T
    low, high = points.min(axis=0), points.max(axis=0)
    if len(points) == len(body) and 0 < low[2] < 0.6 * high[2]:
        low[2] = 0.0  # with no soles to measure, trust the file's own floor
    matrix[:3, 3] = -(low[0] + high[0]) / 2, -matrix[1, :3] @ skeleton.positions[hips], -low[2]
    stood = replace(skeleton, positions=skeleton.positions @ matrix[:3, :3].T + matrix[:3, 3])

    roles = {"hips": hips}
    if (head := _head(stood, skin, hips) if head is None else head) != hips:
        roles["head"] = head
    jaw = given.get("jaw") or named.first("Jaw", among=named.below(head)) or _jaw(stood, hips, head)
    if jaw is not None and jaw in body and jaw not in roles.values():
        roles["jaw"] = jaw
    return roles, matrix


def find_hips(skeleton: Skeleton, skin: Skin, joints: Iterable[int]) -> int:
    """The joint that carries the whole mesh, in the skeleton's largest tree."""
    roots = [joint for joint in sorted(joints) if skeleton.parents[joint] < 0]
    tree = max(map(skeleton.subtree, roots), key=len)
    carriers = set(tree).intersection(skin.carriers[skin.weights > 0].tolist())
    if (fork := skeleton.fork(*carriers)) is not None:
        return fork
    joint = tree[0]
    while len(below := skeleton.children[joint]) == 1:
        forks = len(skeleton.children[below[0]]) > 2
        if skeleton.distance(joint, below[0]) > 1e-9 and not forks:
            break
        joint = below[0]
    return joint


def _forward(skeleton: Skeleton, hips: int, head: int | None) -> Floats:
    """The direction (x, y) that a creature faces, in its plane of symmetry.

    The head tells front from back; failing that the limbs do, and then the file's own axes.
    """
    from scipy.spatial import KDTree  # seldom needed

    points = skeleton.positions[skeleton.subtree(hips)] - skeleton.positions[hips]
    slight, joints = _SLIGHT * np.ptp(points, axis=0).max(), KDTree(points)
    axes = [*np.eye(2), *np.linalg.eigh(points[:, :2].T @ points[:, :2])[1].T]
    lefts = [np.array([-y, x, 0.0]) for x, y in axes]
    misses = [np.mean(joints.query(points - 2 * np.outer(points @ one, one))[0]) for one in lefts]
    best = next(at for at, miss in enumerate(misses) if miss <= min(misses) + slight / 3)
    forward: Floats = axes[best] * (-1.0 if axes[best][0] < 0 else 1.0)
    limbs = points[abs(points @ lefts[best]) > slight / 2]
    if head is not None:
        ahead = (skeleton.positions[head] - skeleton.positions[hips])[:2] @ forward
    elif len(limbs) > len(points) / 3 or best:
        ahead = (limbs if len(limbs) else points)[:, :2].mean(axis=0) @ forward
    else:
        return forward
    return -forward if ahead < -slight else forward


def _head(skeleton: Skeleton, skin: Skin, hips: int) -> int:
    """Guesses the head, on the chain that leads to the highest and foremost joint.

    It is a fork near the end of that chain, or else the chain's last skinned joint.
    """
    at, line = skeleton.positions, centre_line(skeleton, hips)
    legs = find_legs(skeleton, hips, None)
    front = max((at[leg.bones[0], 0] for leg in legs), default=at[hips, 0])
    size = np.ptp(at[line], axis=0).max()
    ahead = [joint for joint in line if at[joint, 0] >= front - _SNOUT * size / 2]
    end = max(ahead or line, key=lambda joint: at[joint, 0] + at[joint, 2])
    shoulders = {joint for leg in legs for joint in skeleton.lineage(leg.paw)}
    neck = [joint for joint in skeleton.chain(hips, end) if joint not in shoulders]
    forks = [
        j for j in neck if skeleton.children[j][1:] and skeleton.distance(j, end) < _SNOUT * size
    ]
    shown = [joint for joint in neck if joint in skin.joints]
    return (forks[:1] or shown or neck or [hips])[-1]


def _jaw(skeleton: Skeleton, hips: int, head: int) -> int | None:
    """Guesses the jaw: the head's lowest central branch that ends ahead of it and below."""
    at, line = skeleton.positions, centre_line(skeleton, hips)
    branches = skeleton.children[head] if head != hips else []
    ends = {j: at[skeleton.subtree(j)[-1]] - at[head] for j in branches if j in line}
    below = [j for j, (x, _, z) in ends.items() if x > 0 > z] if branches[1:] else []
    return min(below, key=lambda joint: ends[joint][2], default=None)
