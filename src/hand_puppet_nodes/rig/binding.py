"""Binding a file's joints to the plain skeleton that the solvers work on."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
from msgspec import structs

from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.rig.anatomy import BodyTree
from hand_puppet_nodes.rig.armatures import Armature
from hand_puppet_nodes.rig.checks import faults, is_animal
from hand_puppet_nodes.rig.creature import find_hips
from hand_puppet_nodes.rig.followers import Follower
from hand_puppet_nodes.rig.humanoid import (
    deforming,
    find_details,
    find_limbs,
    require_humanoid,
)
from hand_puppet_nodes.rig.names import parse_name
from hand_puppet_nodes.rig.roles import ARM, LIMBS, ROLES, Roles
from hand_puppet_nodes.rig.skeleton import Skeleton, parents_first
from hand_puppet_nodes.rig.skin import Skin
from hand_puppet_nodes.rig.strays import gathered, loosened, strays_of, trunk_of
from hand_puppet_nodes.rig.twists import find_twists

_BY_SHAPE, _SUPPLIED = "found by its shape alone", "the file has no joint for it"
_JOINTS = ("joint", "end", "pivot")  # a Follower's fields that hold a joint's index
_FACE = 0.35  # leg lengths from the head


@dataclass(frozen=True, eq=False)
class Binding:
    """A plain skeleton with its roles, and how the file's joints follow it."""

    skeleton: Skeleton  # in a body's hierarchy, with two bones to each limb
    roles: Roles  # those that were found, even if it is no humanoid
    nodes: list[int]  # the file's joint for each, or -1 for one that was supplied
    followers: list[Follower]  # the file's joints that do not simply copy a joint
    problem: str  # why it is not a humanoid
    doubts: dict[str, str]  # the roles that the user should check, and why


@dataclass(frozen=True, eq=False)
class _Attempt:
    anatomy: BodyTree
    problem: str
    doubts: dict[str, str]
    is_named: bool = False  # whether it found a whole body, and the arms by more than their shape


def bind(
    skeleton: Skeleton, skin: Skin, carriers: set[int], given: Roles, character: Armature
) -> Binding:
    """Finds the roles among one character's joints, and builds its plain skeleton.

    `carriers` are the file's joints that deform a mesh, and `given` is the user's role map.
    """
    twins, members = character.twins, set(character.joints)
    own = np.array([twins.get(j, j if j in members else -1) for j in range(len(skeleton.names))])
    hanging = {j: twins[parent] for j in members if (parent := skeleton.parents[j]) in twins}
    skeleton, skin = skeleton.hung(hanging), skin.renumbered(own)
    carriers = {twins.get(joint, joint) for joint in carriers} & members
    given = {role: twins.get(joint, joint) for role, joint in given.items()}

    failed, followers = [], []
    for attempt in _attempts(skeleton, skin, carriers, given, members):
        if not attempt.problem:
            break
        failed.append(attempt)
    else:
        attempt = next((one for one in failed if one.is_named), failed[0])
    anatomy = attempt.anatomy
    if attempt.problem:
        roles = {role: j for role, j in anatomy.roles.items() if j < len(skeleton.names)}
        hips = given["hips"] if "hips" in given else find_hips(skeleton, skin, members)
        anatomy = BodyTree(gathered(skeleton, skin, carriers, hips), roles)
    else:
        followers = _followers(anatomy, skin, len(skeleton.names))
    placed = {follower.node: follower for follower in followers}
    followers += [
        structs.replace(placed.get(twin, Follower(twin, twin)), node=copy)
        for copy, twin in twins.items()
    ]
    supplied = {j for j in anatomy.roles.values() if j >= len(skeleton.names)}
    kept = (members - placed.keys()) | supplied | set(anatomy.roles.values())
    return _plain(replace(attempt, anatomy=anatomy), kept, followers, len(skeleton.names))


def _attempts(
    skeleton: Skeleton, skin: Skin, carriers: set[int], given: Roles, members: set[int]
) -> Iterator[_Attempt]:
    """Tries to find a humanoid in several ways, the most trustworthy first.

    It tries the file's own hierarchy, and then one rebuilt from where the bones lie. Then it tries
    both again with end joints added, which reveals limbs of only one or two bones.
    """
    trees, loose = [skeleton], strays_of(skeleton, carriers, [])
    for is_simple in (False, True):
        for tree in trees:
            joints = [joint for joint in deforming(tree, carriers, given) if joint in members]
            yield _attempt(tree, skin, carriers, given, joints, is_simple, loose)
            if tree is skeleton and not is_simple:
                pieces = loosened(tree, skin, carriers)
                if strays_of(pieces, carriers, [])[1:]:
                    trees.append(gathered(pieces, skin, carriers, trunk_of(pieces, carriers)))


def _attempt(
    skeleton: Skeleton,
    skin: Skin,
    carriers: set[int],
    given: Roles,
    joints: list[int],
    is_simple: bool,
    loose: list[int],
) -> _Attempt:
    count, searched = len(skeleton.names), _with_ends(skeleton, skin) if is_simple else skeleton
    roles, guessed = find_limbs(
        searched, skin, [*joints, *range(count, len(searched.names))], given
    )
    anatomy = BodyTree(skeleton, {role: joint for role, joint in roles.items() if joint < count})
    if all(limb[0] in anatomy.roles for limb in LIMBS):
        anatomy = BodyTree.of(skeleton, skin, carriers, anatomy.roles)
    roles = anatomy.roles
    has_limbs = all(roles.keys() >= set(limb) for limb in LIMBS)
    if has_limbs and is_animal(anatomy.skeleton, carriers, roles, guessed):
        for role in {role for role in roles if role.endswith(ARM)} - given.keys():
            del roles[role]
    try:
        require_humanoid(anatomy.skeleton, roles)
        trunk = anatomy.skeleton.lineage(roles["leftUpperArm"])
        trunk = [joint for joint in trunk if joint in anatomy.skeleton.lineage(roles["head"])]
        trunk += anatomy.skeleton.lineage(roles["leftUpperLeg"])[:-1]
        if carriers and carriers.isdisjoint(trunk) and "hips" not in given:
            raise PuppetError(_complaint(anatomy, ["hips", "spine"], "move no mesh"))
        _gather(anatomy, skin, carriers, loose)
        anatomy.roles = find_details(anatomy.skeleton, carriers, roles)
        anatomy.hang_details()
        require_humanoid(anatomy.skeleton, anatomy.roles)
    except PuppetError as error:
        return _Attempt(anatomy, str(error), {})
    doubts = dict.fromkeys(guessed, _BY_SHAPE)
    doubts |= {role: _SUPPLIED for role, joint in roles.items() if joint >= count}
    found = [*faults(anatomy.skeleton, skin, anatomy.roles, given)]
    doubts |= {role: _complaint(anatomy, *fault) for fault in found for role in fault[0]}
    problem = _complaint(anatomy, *found[0]) if found else ""
    return _Attempt(anatomy, problem, doubts, "leftUpperArm" not in guessed)


def _with_ends(skeleton: Skeleton, skin: Skin) -> Skeleton:
    """The skeleton with two more joints along each skinned leaf bone."""
    for joint in [j for j, below in enumerate(skeleton.children) if not below and j in skin.joints]:
        start = skeleton.positions[joint]
        end = skin.far_end([joint], start)
        skeleton = skeleton.extended("", joint, (start + end) / 2)
        skeleton = skeleton.extended("", len(skeleton.names) - 1, end)
    return skeleton


def _gather(anatomy: BodyTree, skin: Skin, carriers: set[int], loose: list[int]) -> None:
    """Attaches stray deforming bones to the body, and `loose` face bones to the head."""
    roles = anatomy.roles
    skeleton, head = gathered(anatomy.skeleton, skin, carriers, roles["hips"]), roles["head"]
    near = _FACE * skeleton.distance(roles["leftUpperLeg"], roles["leftFoot"])
    face = [j for j in loose if parse_name(skeleton.names[j]).has("face")]
    face = [j for j in face if skeleton.distance(j, head) < near and j != head]
    anatomy.skeleton = skeleton.hung(dict.fromkeys(face, head))


def _complaint(anatomy: BodyTree, roles: list[str], fault: str) -> str:
    joints = ", ".join(
        f"{role} ('{anatomy.skeleton.names[anatomy.roles[role]]}')" for role in roles
    )
    return f"not a humanoid as it was read: {joints} {fault}; name the right joints in a role map"


def _followers(anatomy: BodyTree, skin: Skin, count: int) -> list[Follower]:
    roles = anatomy.roles
    followers = [one for one in find_twists(anatomy.skeleton, skin, roles) if one.node < count]
    for upper, _, end in anatomy.rigid_limbs:
        followers = [one for one in followers if one.node != roles[upper]]
        pivot = roles[end if end.endswith("Foot") else upper]  # a foot must stay planted
        followers.append(Follower(roles[upper], roles[upper], roles[end], pivot=pivot))
    return followers + ([] if anatomy.trunk is None else [Follower(anatomy.trunk, roles["spine"])])


def _plain(attempt: _Attempt, kept: set[int], followers: list[Follower], count: int) -> Binding:
    """The binding, with only the `kept` joints, renumbered so that parents come first."""
    whole, roles = attempt.anatomy.skeleton, attempt.anatomy.roles
    above = [
        next((j for j in whole.lineage(joint)[-2::-1] if j in kept), -1)
        for joint in range(len(whole.names))
    ]
    order = parents_first(above, sorted(kept))
    places = {joint: place for place, joint in enumerate(order)} | {-1: -1}
    parents = np.array([places[above[joint]] for joint in order])
    at, rotations = whole.positions[order], whole.rotations[order]
    return Binding(
        Skeleton(tuple(whole.names[joint] for joint in order), parents, at, rotations),
        {role: places[roles[role]] for role in ROLES if role in roles},
        [joint if joint < count else -1 for joint in order],
        [
            structs.replace(one, **{name: places[getattr(one, name)] for name in _JOINTS})
            for one in followers
        ],
        attempt.problem,
        attempt.doubts,
    )
