"""Whether the roles that were found make a plausible body."""

from collections.abc import Iterator

import numpy as np

from hand_puppet_nodes.rig.humanoid import faces_backwards
from hand_puppet_nodes.rig.names import parse_name
from hand_puppet_nodes.rig.roles import ARM, LEG, LIMBS, SIDES, Roles
from hand_puppet_nodes.rig.skeleton import Skeleton
from hand_puppet_nodes.rig.skin import Skin

_UPRIGHT, _ERECT = 0.5, 0.8  # cosines of the widest angle between legs and spine
_DOWN = 0.15  # leg lengths above the ankles
_UNEVEN = 4.0  # the greatest ratio between the two bones of a limb
_LOPSIDED = 1.8  # the greatest ratio between the left and the right limb

Fault = tuple[list[str], str]  # the roles concerned, and what is wrong with them


def is_animal(skeleton: Skeleton, carriers: set[int], roles: Roles, guessed: set[str]) -> bool:
    """Whether the limbs that were taken for arms are really forelegs, wings or the like.

    The test is stricter for arms that were `guessed` from their shape alone.
    """
    feet, hips, shoulders = (
        skeleton.positions[[roles[side + part] for side in SIDES]].mean(axis=0)
        for part in ("Foot", "UpperLeg", "UpperArm")
    )
    legs, spine = hips - feet, shoulders - hips
    is_guess, norms = "leftUpperArm" in guessed, np.linalg.norm(legs) * np.linalg.norm(spine)
    if legs @ spine < (_ERECT if is_guess else _UPRIGHT) * norms:
        return True
    arms = [joint for role, joint in roles.items() if role.endswith(ARM) and role in guessed]
    if any(parse_name(skeleton.names[joint]).has("not_arms") for joint in arms):
        return True
    # Any other legs would reach the floor, ahead of the feet or behind them.
    own = {j for side in SIDES for j in skeleton.subtree(roles[side + "UpperLeg"])}
    others = skeleton.positions[sorted(carriers - own)] - feet
    ahead = np.cross(skeleton.positions[roles["leftFoot"]] - feet, legs)
    is_down = others @ legs < _DOWN * (legs @ legs)
    is_apart = abs(others @ ahead) > np.linalg.norm(ahead) * np.linalg.norm(legs) / 2
    return is_guess and int((is_down & is_apart).sum()) > 1


def faults(skeleton: Skeleton, skin: Skin, roles: Roles, given: Roles) -> Iterator[Fault]:
    """Each way in which the roles make an implausible body.

    Odd proportions are allowed in a limb whose three joints the user has `given`.
    """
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
    for upper, lower, _ in (ARM, LEG):
        tops, middles_apart = (at["left" + part] - at["right" + part] for part in (upper, lower))
        if middles_apart @ tops < -0.5 * (tops @ tops):
            yield ["left" + upper, "left" + lower], "make a limb that crosses the body"
    arms, legs = (at["left" + parts[0]] - at["right" + parts[0]] for parts in (ARM, LEG))
    if arms @ legs < 0:
        yield ["leftUpperArm", "leftUpperLeg"], "are on opposite sides"
    elif faces_backwards(skeleton, skin, roles):
        yield ["leftFoot", "rightFoot"], "have changed sides, since the toes point backwards"
