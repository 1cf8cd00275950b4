"""The humanoid roles of VRM 1.0, by which everything else addresses a rig."""

import re
from itertools import pairwise

from hand_puppet_nodes.rig.skeleton import Skeleton

Roles = dict[str, int]  # role to joint

SIDES = ("left", "right")
ARM = ("UpperArm", "LowerArm", "Hand")
LEG = ("UpperLeg", "LowerLeg", "Foot")
FINGER_BONES = {
    "Thumb": ("Metacarpal", "Proximal", "Distal"),
    **dict.fromkeys(("Index", "Middle", "Ring", "Little"), ("Proximal", "Intermediate", "Distal")),
}

LIMBS = [[side + part for part in parts] for side in SIDES for parts in (ARM, LEG)]
REQUIRED = ("hips", "spine", "head", *(side + part for side in SIDES for part in ARM + LEG))
ROLES = (
    *("hips", "spine", "chest", "upperChest", "neck", "head", "jaw"),
    *(side + part for side in SIDES for part in ("Eye", "Shoulder", *ARM, *LEG, "Toes")),
    *(
        side + finger + bone
        for side in SIDES
        for finger, bones in FINGER_BONES.items()
        for bone in bones
    ),
)

# In each of these chains, every role must hang below the one before it.
_DESCENTS = (
    ("hips", "spine", "head"),
    *(("spine", *(side + part for part in ARM)) for side in SIDES),
    *(("hips", *(side + part for part in LEG)) for side in SIDES),
)


def misfit(skeleton: Skeleton, roles: Roles) -> str | None:
    """Why a complete set of roles cannot be solved as a humanoid, if it cannot."""
    names = skeleton.names
    if len(set(roles.values())) < len(roles):
        joint = next(j for j in roles.values() if list(roles.values()).count(j) > 1)
        sharing = " and ".join(role for role in roles if roles[role] == joint)
        return f"{sharing} are both '{names[joint]}'"
    for descent in _DESCENTS:
        for above, below in pairwise(descent):
            top, bottom = roles[above], roles[below]
            if not skeleton.chain(top, bottom):
                return f"{below} ('{names[bottom]}') does not hang from {above} ('{names[top]}')"
            if above.startswith(SIDES) and skeleton.distance(top, bottom) < 1e-6:
                return f"{above} ('{names[top]}') has no length"
    return None


def spelling(name: str) -> str:
    """A name without case or separators, so `leftHand` and `left_hand` compare equal."""
    return re.sub(r"[\s_-]", "", name.lower())
