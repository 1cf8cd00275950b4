"""Finding the humanoid in a skeleton, and standing it on the stage."""

import numpy as np

from hand_puppet_nodes.errors import PuppetError, listing
from hand_puppet_nodes.geometry.compiled import Floats
from hand_puppet_nodes.rig.finger_roles import finger_roles
from hand_puppet_nodes.rig.roles import ARM, LEG, LIMBS, REQUIRED, SIDES, Roles, misfit
from hand_puppet_nodes.rig.roles_by_name import NamedJoints
from hand_puppet_nodes.rig.roles_by_shape import head_above, roles_by_shape, toe_direction
from hand_puppet_nodes.rig.skeleton import Skeleton
from hand_puppet_nodes.rig.skin import Skin


def deforming(skeleton: Skeleton, carriers: set[int], roles: Roles) -> list[int]:
    """The joints that move the mesh, followed by those below them, such as fingertips."""
    if not carriers:
        return [*range(len(skeleton.names))]
    carriers = carriers.union(roles.values())
    above = {joint for carrier in carriers for joint in skeleton.lineage(carrier)}
    below = (j for j in range(len(skeleton.names)) if not carriers.isdisjoint(skeleton.lineage(j)))
    return [*dict.fromkeys([*sorted(above), *below])]


def find_limbs(
    skeleton: Skeleton, skin: Skin, joints: list[int], given: Roles
) -> tuple[Roles, set[str]]:
    """Finds the head and the limbs among `joints`: as `given`, or else by name, or else by shape.

    Returns the roles, and which of them were found by shape alone.
    """
    named = NamedJoints(skeleton, joints)
    by_name = named.extremities()
    for parts in (ARM, LEG):
        if not any(side + parts[-1] in by_name | given for side in SIDES):
            by_name |= named.open_limbs(parts)
    by_name = named.limbs(by_name)
    by_name, chosen = _unmirrored(skeleton, skin, by_name), given | named.ends_below(given)
    roles = filled(chosen, {role: j for role, j in by_name.items() if _stays(role, chosen)})
    roles = filled(filled(roles, named.limbs(roles)), by_name)
    known = set(roles)
    tops = {side + parts[0] for side in SIDES for parts in (ARM, LEG)}
    if not known >= tops:
        roles = filled(roles, roles_by_shape(skeleton, skin, set(joints), roles.get("leftHand")))
    if "head" not in roles and roles.keys() >= tops:
        arms, legs = ([roles[side + parts[0]] for side in SIDES] for parts in (ARM, LEG))
        up = skeleton.positions[arms].sum(axis=0) - skeleton.positions[legs].sum(axis=0)
        chest = skeleton.fork(*arms)
        head = None if chest is None else head_above(skeleton, skin, chest, arms + legs, up)
        roles = filled(roles, {} if head is None else {"head": head})
    return roles, roles.keys() - known


def find_details(skeleton: Skeleton, carriers: set[int], roles: Roles) -> Roles:
    """Adds the optional roles (chest, neck, fingers and so on) to the required ones."""
    named = NamedJoints(skeleton, deforming(skeleton, carriers, roles))
    found, arms = named.details(roles), [roles[side + ARM[0]] for side in SIDES]
    if (top := skeleton.fork(*arms, roles["head"])) is not None:
        spine = skeleton.chain(roles["spine"], top)
        spine = spine if len(spine) < 3 else [spine[(len(spine) - 1) // 2], spine[-1]]
        found |= dict(zip(("chest", "upperChest"), spine, strict=False))
        links = {"neck": roles["head"], "leftShoulder": arms[0], "rightShoulder": arms[1]}
        for role, end in links.items():
            if between := skeleton.chain(top, end)[:-1]:
                found[role] = between[0]
    for side in SIDES:
        hand = roles[side + "Hand"]
        found |= finger_roles(skeleton, hand, named.below(hand), carriers, side)
    return filled(roles, found)


def filled(roles: Roles, extra: Roles) -> Roles:
    """`roles`, plus each of `extra` whose role and joint are both still free."""
    taken = set(roles.values())
    return {role: joint for role, joint in extra.items() if joint not in taken} | roles


def require_humanoid(skeleton: Skeleton, roles: Roles) -> None:
    if missing := [role for role in REQUIRED if role not in roles]:
        cure = "name the joints in a role map if it is one"
        raise PuppetError(f"not a humanoid: missing roles {listing(missing)}; {cure}")
    if reason := misfit(skeleton, roles):
        raise PuppetError(f"not a humanoid: {reason}; correct it with a role map")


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
    shins = [j for side in SIDES for j in skeleton.subtree(roles[side + LEG[0]])]
    soles = skin.points_of(feet if len(skin.points_of(feet)) else shins)
    floor = float((np.vstack([at[feet], soles]) @ up).min())
    if not len(soles) and 0 < floor < 0.15 * abs(rise[axis]):
        floor = 0.0  # with no soles to measure, trust the file's own floor
    matrix = np.eye(4)
    matrix[:3, :3] = forward, np.cross(up, forward), up
    between_legs = at[[roles[side + "UpperLeg"] for side in SIDES]].mean(axis=0)
    matrix[:3, 3] = *-(matrix[:2, :3] @ between_legs), -floor
    return matrix


def _stays(role: str, given: Roles) -> bool:
    """Whether a role found by name is kept. A limb whose end is given is searched again."""
    return not any(limb[-1] in given and role in limb for limb in LIMBS)


def faces_backwards(skeleton: Skeleton, skin: Skin, roles: Roles) -> bool:
    """Whether the toes point away from the front that the left and right roles imply."""
    if not {"leftFoot", "rightFoot", "leftUpperLeg"} <= roles.keys():
        return False
    joints = [roles["leftFoot"], roles["rightFoot"], roles.get("head", roles["leftUpperLeg"])]
    left, right, head = skeleton.positions[joints]
    forward = np.cross(left - right, head - left)
    toes = toe_direction(skeleton, skin, joints[:2])
    return bool(toes @ forward < -0.02 * np.linalg.norm(forward) * np.linalg.norm(head - left))


def _unmirrored(skeleton: Skeleton, skin: Skin, roles: Roles) -> Roles:
    """Exchanges the left and right roles of a rig that was mirrored after it was named."""
    if not faces_backwards(skeleton, skin, roles):
        return roles
    other = {"left": "right", "right": "left"}
    return {
        next((other[s] + role[len(s) :] for s in SIDES if role.startswith(s)), role): joint
        for role, joint in roles.items()
    }
