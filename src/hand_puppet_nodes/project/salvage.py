"""Working out a damaged project's contents from truncated JSON, and from its poses alone."""

import json
import re
from contextlib import suppress
from itertools import chain, combinations
from typing import Any

import msgspec
import numpy as np

from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.geometry.clock import LONGEST, SECOND
from hand_puppet_nodes.motion.parts import BODY, parts_of
from hand_puppet_nodes.project.characters import stored_rig
from hand_puppet_nodes.project.chunks import POSES
from hand_puppet_nodes.project.store import Store
from hand_puppet_nodes.rig.description import describe
from hand_puppet_nodes.rig.rig import Rig
from hand_puppet_nodes.rig.skeleton import RigPose
from hand_puppet_nodes.shot.takes import NO_HANDS, Take, today


def fields_in(text: str, kind: type[msgspec.Struct]) -> dict[str, Any]:
    """Those fields of `kind` that are complete and of the right type in some damaged JSON."""
    fields = {}
    for field in msgspec.structs.fields(kind):
        if found := re.search(rf'"{field.name}"\s*:\s*', text):
            with suppress(ValueError, RecursionError):
                value, _ = json.JSONDecoder().raw_decode(text, found.end())
                fields[field.name] = msgspec.convert(value, field.type)
    return fields


def character_name(store: Store, rig: int) -> str:
    with suppress(PuppetError):
        return stored_rig(store, rig).name
    return "unknown"


def first_pose(store: Store, take: int) -> RigPose | None:
    with suppress(PuppetError):
        return next(store.read(take, POSES), None)
    return None


def found_take(store: Store, number: int, first: RigPose, end: int) -> Take:
    """A take for poses that nothing lists.

    If they were an older format's layer, the take is unlisted, and their stamps are shot times.
    """
    streams = {name for (name,) in store.query("SELECT track FROM chunks WHERE take = ?", number)}
    hands, joints = number if "hands" in streams else NO_HANDS, tuple[int, ...]()
    with suppress(PuppetError):
        if len((rig := stored_rig(store, first.rig)).skeleton.names) > len(first.joints):
            joints = joints_in(rig, first)
    if end - first.stamp > LONGEST:  # a chunk's label may be damaged, so ask the poses themselves
        end = first.stamp
        with suppress(PuppetError):
            for pose in store.read(number, POSES):
                end = max(end, pose.stamp)
    # A take that was made from others begins at one second.
    is_layer = joints or (streams == {POSES.name} and first.stamp != SECOND and end < LONGEST)
    facts = f"Recovered {number}", today(), first.rig, character_name(store, first.rig), hands
    span, begins = (
        (first.stamp, max(end, first.stamp + 1)),
        first.stamp / SECOND if is_layer else 0.0,
    )
    return Take(number, *facts, *span, None, "recovered", begins, not is_layer, joints)


def joints_in(rig: Rig, pose: RigPose) -> tuple[int, ...]:
    """Guesses which joints a partial pose has, from their bones' lengths and their rotations."""
    parts, skeleton, own = parts_of(rig), rig.skeleton, pose.joints.astype(float)
    offered, moving = [{*parts.joints([name])} for name in parts.offered], parts.joints([BODY])
    any_two = combinations(
        [set(), {moving[0]}, *offered, *map(set, map(skeleton.subtree, moving))], 2
    )
    choices = chain(any_two, *(combinations(offered, n) for n in range(3, len(offered) + 1)))
    unions = (set[int]().union(*one) for one in choices if sum(map(len, one)) == len(own))
    rotations = np.array([joint.rotation for joint in describe(rig).joints])

    def unlikeness(joints: tuple[int, ...]) -> float:
        rest, rows = skeleton.positions[[*joints]], {joint: n for n, joint in enumerate(joints)}
        above = [rows.get(parent, n) for n, parent in enumerate(skeleton.parents[[*joints]])]
        lengths = [np.linalg.norm(one - one[above], axis=1) for one in (rest, own[:, :3])]
        turned = 1 - abs((rotations[[*joints]] * own[:, 3:]).sum(axis=1))
        moved = np.linalg.norm(rest - own[:, :3], axis=1)
        return float((1e4 * abs(lengths[0] - lengths[1]) + 10 * turned + moved).sum())

    fitting = sorted({(*sorted(one),) for one in unions if len(one) == len(own)})
    return min(fitting, key=unlikeness, default=(*range(len(own)),))


def parts_in(store: Store, take: Take) -> tuple[str, ...]:
    """The fewest parts that cover exactly a take's joints."""
    if not take.joints:
        return (BODY,)
    parts, chosen, left = parts_of(stored_rig(store, take.rig)), list[str](), {*take.joints}
    for name in (BODY, *parts.offered, *(f"#{joint}" for joint in take.joints), "root"):
        if (own := {*parts.joints([name])}) & left and own <= {*take.joints}:
            chosen, left = [*chosen, name], left - own
    return tuple(chosen)
