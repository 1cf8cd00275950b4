"""Finding the humanoid in a skeleton, and standing it on the stage."""

import numpy as np

from hand_puppet_nodes.errors import PuppetError, listing
from hand_puppet_nodes.geometry.compiled import Floats
from hand_puppet_nodes.rig.roles import ARM, LEG, REQUIRED, ROLES, SIDES, Roles, misfit
from hand_puppet_nodes.rig.roles_by_name import NamedJoints
from hand_puppet_nodes.rig.roles_by_shape import roles_by_shape, toe_direction
from hand_puppet_nodes.rig.skeleton import Skeleton
from hand_puppet_nodes.rig.skin import Skin

_HEAD_AND_LIMBS = {"head", *(side + part for side in SIDES for part in ARM + LEG)}
_UPRIGHT = 0.5  # cosine of the widest angle between legs and spine


def find_roles(skeleton: Skeleton, skin: Skin, given: Roles) -> Roles:
    """Every role that can be told: those `given`, then by name, then by shape."""
    carriers = {*np.unique(skin.joints).tolist(), *given.values()}
    everything = set(range(len(skeleton.names)))
    # Unweighted joints below a weighted one stay in: they mark toes and fingertips.
    deforming = {j for j in everything if carriers.intersection(skeleton.lineage(j))}
    deforming |= {joint for carrier in carriers for joint in skeleton.lineage(carrier)}
    if not len(skin.joints):
        deforming = everything
    named = NamedJoints(skeleton, deforming)

    by_name = _unmirrored(skeleton, skin, named.extremities())
    roles = named.limbs(by_name | given)
    if not roles.keys() >= _HEAD_AND_LIMBS:
        roles = _filled(roles, roles_by_shape(skeleton, skin, deforming, roles.get("leftHand")))
    if roles.keys() >= _HEAD_AND_LIMBS:
        roles = _filled(roles, _trunk(skeleton, skin, roles) | named.details(roles))
        if _on_all_fours(skeleton, roles):
            forelegs = {side + part for side in SIDES for part in ARM} - given.keys()
            roles = {role: joint for role, joint in roles.items() if role not in forelegs}
    return {role: roles[role] for role in ROLES if role in roles}


def require_humanoid(skeleton: Skeleton, roles: Roles) -> None:
    if missing := [role for role in REQUIRED if role not in roles]:
        cure = "name the joints in a role map if it is one"
        if roles.keys() >= _HEAD_AND_LIMBS:
            cure = "parent its limbs and head to one spine, and export it again"
        raise PuppetError(f"not a humanoid: missing roles {listing(missing)}; {cure}")
    if reason := misfit(skeleton, roles):
        raise PuppetError(f"not a humanoid: {reason}; correct the role map or the bone's parent")


def placement(skeleton: Skeleton, skin: Skin, roles: Roles) -> Floats:
    """The rigid 4x4 transform that stands a humanoid on the origin, facing +x."""
    at = skeleton.positions
    ankles = [roles[side + "Foot"] for side in SIDES]
    rise = at[roles["head"]] - at[ankles].mean(axis=0)
    axis = int(np.argmax(abs(rise)))
    up = np.eye(3)[axis] * np.sign(rise[axis])
    left = sum(at[roles["left" + part]] - at[roles["right" + part]] for part in (LEG[0], ARM[0]))
    forward = np.cross(left, up)
    if np.linalg.norm(forward) < 1e-9:
        raise PuppetError("not a humanoid: its left and right limbs start at the same place")
    forward /= np.linalg.norm(forward)
    nearest_axis = np.round(forward)
    if np.linalg.norm(forward - nearest_axis) < 0.05:  # modelled square, rigged a little askew
        forward = nearest_axis
    feet = [joint for ankle in ankles for joint in skeleton.subtree(ankle)]
    soles = skin.points_of(feet)
    floor = float((np.vstack([at[feet], soles]) @ up).min())
    if not len(soles) and 0 < floor < 0.15 * abs(rise[axis]):
        floor = 0.0  # with no soles to measure, trust the file's own floor
    matrix = np.eye(4)
    matrix[:3, :3] = forward, np.cross(up, forward), up
    between_legs = at[[roles[side + "UpperLeg"] for side in SIDES]].mean(axis=0)
    matrix[:3, 3] = *-(matrix[:2, :3] @ between_legs), -floor
    return matrix


def _filled(roles: Roles, extra: Roles) -> Roles:
    taken = set(roles.values())
    return {role: joint for role, joint in extra.items() if joint not in taken} | roles


def _trunk(skeleton: Skeleton, skin: Skin, roles: Roles) -> Roles:
    arms = [roles[side + "UpperArm"] for side in SIDES]
    hips = roles.get("hips", skeleton.fork(*arms, *(roles[side + "UpperLeg"] for side in SIDES)))
    top = skeleton.fork(*arms, roles["head"])
    if hips is None or top is None:
        return {}
    spine = skeleton.chain(hips, top)
    if len(spine) > 3:
        spine = [spine[0], spine[len(spine) // 2], spine[-1]]
    if "hips" not in roles:  # a Biped's legs hang from its spine, above the pelvis that is skinned
        leg = skeleton.distance(roles["leftUpperLeg"], roles["leftFoot"])
        near = (j for j in skeleton.lineage(hips) if skeleton.distance(j, hips) < 0.3 * leg)
        hips = next((joint for joint in near if joint in skin.joints), hips)
    found = {"hips": hips, **dict(zip(("spine", "chest", "upperChest"), spine, strict=False))}
    links = {"neck": roles["head"], "leftShoulder": arms[0], "rightShoulder": arms[1]}
    for role, end in links.items():
        if between := skeleton.chain(top, end)[:-1]:
            found[role] = between[0]
    return found


def _on_all_fours(skeleton: Skeleton, roles: Roles) -> bool:
    feet, hips, shoulders = (
        skeleton.positions[[roles[side + part] for side in SIDES]].mean(axis=0)
        for part in ("Foot", "UpperLeg", "UpperArm")
    )
    legs, spine = hips - feet, shoulders - hips
    return bool(legs @ spine < _UPRIGHT * np.linalg.norm(legs) * np.linalg.norm(spine))


def _unmirrored(skeleton: Skeleton, skin: Skin, roles: Roles) -> Roles:
    """A mirrored rig has its left names on its right; the toes give it away."""
    if not {"head", "leftFoot", "rightFoot"} <= roles.keys():
        return roles
    left, right, head = skeleton.positions[[roles["leftFoot"], roles["rightFoot"], roles["head"]]]
    forward = np.cross(left - right, head - left)
    toes = toe_direction(skeleton, skin, [roles["leftFoot"], roles["rightFoot"]])
    if toes @ forward >= -0.02 * np.linalg.norm(forward) * np.linalg.norm(head - left):
        return roles
    other = {"left": "right", "right": "left"}
    return {
        next((other[s] + role[len(s) :] for s in SIDES if role.startswith(s)), role): joint
        for role, joint in roles.items()
    }
