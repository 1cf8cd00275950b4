"""Finding where on the body a bone belongs, when the file hangs it from the root or a control."""

import numpy as np

from hand_puppet_nodes.geometry.compiled import Floats
from hand_puppet_nodes.rig.names import parse_name
from hand_puppet_nodes.rig.skeleton import Skeleton
from hand_puppet_nodes.rig.skin import Skin

# Factors on the distance to a possible parent: a stray bone met at its side, a stray bone met from
# behind, and any bone that shares vertices with the child.
_BRANCH, _BEHIND, _SHARED = 1.5, 4.0, 0.25
_TOUCHING, _APART = 0.03, 0.15  # of the body's size
_ALIKE = 0.02  # of their lengths, between two branches that are a pair


def strays_of(skeleton: Skeleton, carriers: set[int], body: list[int]) -> list[int]:
    """The top joint of each branch that deforms the mesh but is not in `body`."""
    outside = carriers.difference(body)
    return [j for j in sorted(outside) if outside.isdisjoint(skeleton.lineage(j)[:-1])]


def loosened(skeleton: Skeleton, skin: Skin, carriers: set[int]) -> Skeleton:
    """Unparents each bone that starts far from its parent and right at another bone's end."""
    bones, at = sorted(carriers.intersection(skin.joints.tolist())), skeleton.positions
    if not bones:
        return skeleton
    ends = np.array([skin.far_end([bone], at[bone]) for bone in bones])
    size, parents = np.ptp(skin.points, axis=0).max(), dict[int, int]()
    for bone in bones:
        above = [j for j in skeleton.lineage(bone)[:-1] if j in bones][-1:]
        gaps = np.linalg.norm(ends - at[bone], axis=1)
        gaps[bones.index(bone)] = np.inf
        if above and gaps.min() < _TOUCHING * size:
            apart = np.linalg.norm(skin.points_of(above) - at[bone], axis=1).min()
            parents |= {bone: -1} if apart > _APART * size else {}
    return skeleton.hung(parents)


def trunk_of(skeleton: Skeleton, carriers: set[int]) -> int:
    """The branch to attach the others to: the hips, or else the longest unpaired one."""
    lengths = {
        top: sum(skeleton.distance(top, joint) for joint in skeleton.subtree(top))
        for top in strays_of(skeleton, carriers, [])
    }

    def likeness(top: int) -> tuple[bool, bool, float]:
        name, own = parse_name(skeleton.names[top]), lengths[top]
        is_lone = sum(abs(other - own) <= _ALIKE * own for other in lengths.values()) == 1
        return not name.side and name.rank("Hips") is not None, not name.side and is_lone, own

    return max(lengths, key=likeness)


def gathered(skeleton: Skeleton, skin: Skin, carriers: set[int], top: int) -> Skeleton:
    """Attaches each stray branch, nearest first, to the nearest bone that hangs from `top`."""
    if above := [joint for joint in skeleton.lineage(top)[:-1] if joint in carriers]:
        skeleton = skeleton.hung({above[0]: top})  # a root with vertices of its own
    body = skeleton.subtree(top)
    if not (strays := strays_of(skeleton, carriers, body)):
        return skeleton
    bones = [*body, *(joint for stray in strays for joint in skeleton.subtree(stray))]
    costs = _gaps(skeleton, skin, strays, bones, len(body))
    costs[:, [joint not in carriers and joint != top for joint in bones]] = np.inf
    is_attached, waiting, parents = np.arange(len(bones)) < len(body), [*range(len(strays))], {}
    while waiting:
        near = np.where(is_attached, costs[waiting], np.inf)
        row, column = np.unravel_index(np.argmin(near), near.shape)
        stray = strays[waiting.pop(int(row))]
        parents[stray] = bones[column]
        is_attached |= np.isin(bones, skeleton.subtree(stray))
    return skeleton.hung(parents)


def _gaps(skeleton: Skeleton, skin: Skin, joints: list[int], bones: list[int], own: int) -> Floats:
    """(joints, bones): how far each joint is from each bone. The first `own` are the body's."""
    starts = skeleton.positions[bones]
    lines = np.array([skin.far_end([bone], skeleton.positions[bone]) for bone in bones]) - starts
    offsets = skeleton.positions[joints, None] - starts
    along = (offsets * lines).sum(axis=2) / np.maximum((lines * lines).sum(axis=1), 1e-12)
    # A bone hangs from the one that ends where it starts, and not from one that starts there too.
    gaps: Floats = np.linalg.norm(offsets - np.clip(along, 0.1, 1)[..., None] * lines, axis=2)
    gaps[:, own:] *= np.select([along[:, own:] < 0, along[:, own:] < 0.7], [_BEHIND, _BRANCH], 1)
    for row, joint in enumerate(joints):
        blended = ((skin.carriers == joint) & (skin.weights > 0)).any(axis=1)
        gaps[row, np.isin(bones, skin.carriers[blended][skin.weights[blended] > 0])] *= _SHARED
    return gaps
