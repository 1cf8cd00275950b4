"""Whether the roles that were found make a plausible body."""

from collections.abc import Iterator

import numpy as np

from hand_puppet_nodes.rig.humanoid import faces_backwards
from hand_puppet_nodes.rig.roles import ARM, LEG, LIMBS, SIDES, Roles
from hand_puppet_nodes.rig.skeleton import Skeleton
from hand_puppet_nodes.rig.skin import Skin

_UNEVEN = 4.0  # the most that one bone of a limb is longer than the other
_LOPSIDED = 1.8  # and a limb than its twin

Fault = tuple[list[str], str]  # the roles concerned, and what is wrong with them


def faults(skeleton: Skeleton, skin: Skin, roles: Roles, given: Roles) -> Iterator[Fault]:
    """Odd proportions are no fault in a limb whose three joints the user has named."""
    at = {role: skeleton.positions[joint] for role, joint in roles.items()}
    bones = {
        limb[0]: np.linalg.norm(np.diff([at[role] for role in limb], axis=0), axis=1)
        for limb in LIMBS
    }
    middles = {part: (at["left" + part] + at["right" + part]) / 2 for part in (ARM[0], *LEG)}
    for limb in (limb for limb in LIMBS if not given.keys() >= set(limb)):
        own, part = bones[limb[0]], limb[0].removeprefix("left").removeprefix("right")
        if own.max() > _UNEVEN * own.min():
            yield limb, f"make bones of {own[0]:.2g} and {own[1]:.2g} m"
        elif _LOPSIDED * own.sum() < (longest := max(bones[s + part].sum() for s in SIDES)):
            yield limb, f"make a limb of {own.sum():.2g} m, and its twin is {longest:.2g} m"
        elif np.linalg.norm(at[limb[0]] - middles[part]) > 1.5 * own.sum():
            yield limb, "make a limb that starts farther from the body than it is long"
    if (at["head"] - middles[LEG[0]]) @ (middles[LEG[0]] - middles["Foot"]) <= 0:
        yield ["head"], "is not above the hips"
    arms, legs = (at["left" + parts[0]] - at["right" + parts[0]] for parts in (ARM, LEG))
    if arms @ legs < 0:
        yield ["leftUpperArm", "leftUpperLeg"], "are on opposite sides"
    elif faces_backwards(skeleton, skin, roles):
        yield ["leftFoot", "rightFoot"], "have changed sides, since the toes point backwards"
