"""Choosing the bones of an armature to key, and the joint that each follows.

On a control rig such as Rigify's, the keyed bones are its controls.
"""

import re
from dataclasses import dataclass, field

from hand_puppet_nodes.formats.blender import Object
from hand_puppet_nodes.rig.rig import Rig

Switch = tuple[str, str, float]  # a bone, one of its properties, and the value

# With these, Rigify's FK controls are in use, and each hangs from its parent as a plain bone does.
_SWITCHES = {"IK_FK": 1, "FK_limb_follow": 0, "neck_follow": 1, "head_follow": 1}
_SWITCHES |= {"torso_parent": 1, "IK_parent": 1, "pole_parent": 1, "pole_vector": 1}
_RIGIFY_NAME = re.compile(r"DEF-(.*?)((?:[._-][LR])?(?:\.\d+)?)")


@dataclass
class ControlBones:
    """The bones to key, by index. Joints are numbered as in `BlenderArmature.joints`."""

    keyed: dict[int, int]  # the joint that each follows
    placed: dict[int, int] = field(default_factory=dict)  # the same, by the rig's own constraints
    spare: set[int] = field(default_factory=set)  # keyed for later, and moving nothing as yet
    switches: list[Switch] = field(default_factory=list)


def plain_controls(thing: Object, joints: dict[int, int], rig: Rig) -> ControlBones:
    """Keys every bone in `joints` (bone to joint), and each IK target and pole with its limb."""
    keyed, numbers = dict(joints), {bone.name: n for n, bone in enumerate(thing.bones)}
    with_roles = {*rig.roles.values()}
    for number, bone in enumerate(thing.bones):
        if bone.ik_target and number in joints:
            below = (n for n in joints if thing.bones[n].parent == number)
            end = next((n for n in below if thing.bones[n].name != bone.ik_target), number)
            for name, leader in ((bone.ik_target, end), (bone.ik_pole, bone.parent)):
                if (
                    name in numbers
                    and leader in joints
                    and joints.get(numbers[name]) not in with_roles
                ):
                    keyed[numbers[name]] = joints[leader]
    return ControlBones(keyed)


def rigify_controls(thing: Object, rig: Rig) -> ControlBones:
    """Keys a Rigify rig's FK controls, with its IK controls following so that users can switch."""
    numbers, controls = {bone.name: n for n, bone in enumerate(thing.bones)}, ControlBones({})
    face = rig.skeleton.subtree(rig.roles["head"])[1:] if "head" in rig.roles else []

    def key(name: str, joint: int) -> bool:
        if is_there := name in numbers:
            controls.keyed.setdefault(numbers[name], joint)
        return is_there

    for role, name in (("hips", "torso"), ("neck", "neck"), ("head", "head")):
        if role in rig.roles:
            key(name, rig.roles[role])
    for joint, name in enumerate(rig.skeleton.names):
        if not (parts := _RIGIFY_NAME.fullmatch(name)) or joint in face:
            continue
        stem, ending = parts.groups()
        own = (f"{kind}-{stem}{ending}" for kind in ("DEF", "ORG"))
        controls.placed |= {numbers[one]: joint for one in own if one in numbers}
        if not key(f"{stem}_fk{ending}", joint):
            key(stem + ending, joint)
        is_top = f"{stem}_ik_target{ending}" in numbers
        if key(ik := f"{stem}_ik{'_target' * is_top}{ending}", joint):
            controls.spare.add(numbers[ik])
    controls.switches = [
        (bone.name, name, _SWITCHES[name])
        for bone in thing.bones
        for name in bone.properties
        if name in _SWITCHES
    ]
    return controls
