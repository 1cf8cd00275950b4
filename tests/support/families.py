"""Synthetic characters with the bones of well-known families of rig, and a tube on each bone.

A line is `name < parent at point to point`. With no `to`, the bone has no skin. A name with `{}` is
on both sides. Indented names continue from the line above, and start where it ends.
"""

import re

import numpy as np

from hand_puppet_nodes.formats.gltf import INDICES, VERTICES, Gltf

# In a T-pose, with y up and facing +z; x is for the left side.
POINTS = {
    "floor": (0, 0, 0),
    "pelvis": (0, 0.95, 0),
    "waist": (0, 1.08, 0),
    "ribs": (0, 1.25, 0),
    "nape": (0, 1.47, 0),
    "skull": (0, 1.57, 0),
    "crown": (0, 1.8, 0),
    "collar": (0.03, 1.42, 0),
    "shoulder": (0.18, 1.42, 0),
    "biceps": (0.32, 1.42, -0.005),
    "elbow": (0.46, 1.42, -0.01),
    "radius": (0.59, 1.42, -0.005),
    "wrist": (0.72, 1.42, 0),
    "palm": (0.8, 1.42, 0),
    "blade": (0.8, 1.42, 0.7),
    "hip": (0.1, 0.92, 0),
    "thigh": (0.1, 0.71, 0.01),
    "knee": (0.1, 0.5, 0.02),
    "calf": (0.1, 0.29, 0.01),
    "ankle": (0.1, 0.08, 0),
    "arch": (0.1, 0.05, 0.06),
    "ball": (0.1, 0.03, 0.12),
    "toe": (0.1, 0.03, 0.19),
    "sole": (0.1, 0, 0),
}
for _finger, _across in enumerate((0.035, 0.03, 0.01, -0.01, -0.03)):
    _start, _way = (
        ((0.745, 1.41), (0.02, 0, 0.022)) if _finger == 0 else ((0.8, 1.42), (0.03, 0, 0))
    )
    POINTS[f"c{_finger}"] = (0.735, 1.42, _across / 2)
    for _bone in range(4):
        POINTS[f"f{_finger}{_bone}"] = tuple(np.add((*_start, _across), np.multiply(_bone, _way)))


def _fingers(hand, pattern, names=("thumb", "index", "middle", "ring", "pinky"), palm=None):
    lines = []
    for finger, name in enumerate(names):
        parent = hand
        if palm and finger:
            parent = palm.format("{}", name=name, finger=finger)
            lines.append(f"{parent} < {hand} at c{finger} to f{finger}0")
        for bone in range(3):
            own = pattern.format("{}", name=name, finger=finger + 1, bone=bone + 1)
            lines.append(f"{own} < {parent} at f{finger}{bone} to f{finger}{bone + 1}")
            parent = own
    return "\n".join(lines)


FAMILIES = {
    "unreal": (
        ("l", "r"),
        """root at floor
        pelvis < root at pelvis to waist; spine_01 to ribs; spine_02 to nape; neck_01 to skull
        head < neck_01 at skull to crown
        clavicle_{} < spine_02 at collar to shoulder
        upperarm_{} < clavicle_{} at shoulder from biceps to elbow; lowerarm_{} to radius
        upperarm_twist_01_{} < upperarm_{} at shoulder to biceps
        lowerarm_twist_01_{} < lowerarm_{} at radius to wrist
        hand_{} < lowerarm_{} at wrist to palm
        thigh_{} < pelvis at hip from thigh to knee; calf_{} to calf
        thigh_twist_01_{} < thigh_{} at hip to thigh
        calf_twist_01_{} < calf_{} at calf to ankle
        foot_{} < calf_{} at ankle to ball; ball_{} to toe
        ik_foot_{} < root at ankle
        """
        + _fingers("hand_{}", "{name}_0{bone}_{}", palm="{name}_metacarpal_{}"),
    ),
    "auto_rig_pro": (
        ("l", "r"),
        """root.x at pelvis to waist; spine_01.x to ribs; spine_02.x to nape; neck.x to skull
        head.x < neck.x at skull to crown
        shoulder.{} < spine_02.x at collar to shoulder
        arm_stretch.{} < shoulder.{} at shoulder from biceps to elbow; forearm_stretch.{} to radius
        c_arm_twist_offset.{} < arm_stretch.{} at shoulder to biceps
        forearm_twist.{} < forearm_stretch.{} at radius to wrist
        hand.{} < forearm_stretch.{} at wrist to palm
        thigh_stretch.{} < root.x at hip from thigh to knee; leg_stretch.{} to calf
        thigh_twist.{} < thigh_stretch.{} at hip to thigh
        leg_twist.{} < leg_stretch.{} at calf to ankle
        foot.{} < leg_stretch.{} at ankle to ball; toes_01.{} to toe
        """
        + _fingers("hand.{}", "{name}{bone}.{}", palm="{name}1_base.{}"),
    ),
    "reallusion": (
        ("CC_Base_L", "CC_Base_R"),
        """CC_Base_BoneRoot at floor
        CC_Base_Hip < CC_Base_BoneRoot at pelvis
        CC_Base_Pelvis < CC_Base_Hip at pelvis to waist
        CC_Base_Waist < CC_Base_Hip at waist to ribs; CC_Base_Spine01 to nape
        CC_Base_NeckTwist01 < CC_Base_Spine01 at nape to skull; CC_Base_Head to crown
        {}_Clavicle < CC_Base_Spine01 at collar to shoulder
        {}_Upperarm < {}_Clavicle at shoulder
        {}_UpperarmTwist01 < {}_Upperarm at shoulder to biceps; {}_UpperarmTwist02 to elbow
        {}_Forearm < {}_Upperarm at elbow
        {}_ForearmTwist01 < {}_Forearm at elbow to radius; {}_ForearmTwist02 to wrist
        {}_Hand < {}_Forearm at wrist to palm
        {}_Thigh < CC_Base_Pelvis at hip
        {}_ThighTwist01 < {}_Thigh at hip to thigh; {}_ThighTwist02 to knee
        {}_Calf < {}_Thigh at knee
        {}_CalfTwist01 < {}_Calf at knee to calf; {}_CalfTwist02 to ankle
        {}_Foot < {}_Calf at ankle to ball
        {}_ToeBaseShareBone < {}_Foot at ball
        {}_ToeBase < {}_Foot at ball to toe
        """
        + _fingers("{}_Hand", "{}_{name}{bone}", ("Thumb", "Index", "Mid", "Ring", "Pinky")),
    ),
    "daz": (
        ("l", "r"),
        """hip at pelvis
        pelvis < hip at pelvis to waist
        abdomenLower < hip at waist to ribs; chestUpper to nape; neckLower to skull; head to crown
        {}Collar < chestUpper at collar to shoulder; {}ShldrBend to biceps; {}ShldrTwist to elbow
        {}ForearmBend < {}ShldrTwist at elbow to radius; {}ForearmTwist to wrist; {}Hand to palm
        {}ThighBend < pelvis at hip to thigh; {}ThighTwist to knee; {}Shin to ankle; {}Foot to arch
        {}Metatarsals < {}Foot at arch to ball; {}Toe to toe
        """
        + _fingers(
            "{}Hand",
            "{}{name}{bone}",
            ("Thumb", "Index", "Mid", "Ring", "Pinky"),
            "{}Carpal{finger}",
        ),
    ),
    "makehuman": (
        ("L", "R"),
        """root at pelvis to waist; spine03 to ribs; spine01 to nape; neck01 to skull; head to crown
        clavicle.{} < spine01 at collar to shoulder; upperarm01.{} to biceps; upperarm02.{} to elbow
        lowerarm01.{} < upperarm02.{} at elbow to radius; lowerarm02.{} to wrist; wrist.{} to palm
        pelvis.{} < root at pelvis to hip; upperleg01.{} to thigh; upperleg02.{} to knee
        lowerleg01.{} < upperleg02.{} at knee to calf; lowerleg02.{} to ankle; foot.{} to ball
        toe1-1.{} < foot.{} at ball to toe
        """
        + _fingers("wrist.{}", "finger{finger}-{bone}.{}", palm="metacarpal{finger}.{}"),
    ),
    "on_controls": (
        ("L", "R"),
        """Root at floor
        Hips < Root at pelvis to waist; Spine to ribs; Chest to nape; Neck to skull
        HeadCtrl < Root at skull
        Head < HeadCtrl at skull to crown
        UpperArm.{} < Chest at shoulder to elbow; LowerArm.{} to wrist
        Hand.{} < Hips at wrist to palm
        UpperLeg.{} < Hips at hip to knee; LowerLeg.{} to ankle
        Pedal.{} < Root at sole
        Foot.{} < Pedal.{} at ankle to toe
        """,
    ),
    "two_bones_and_a_weapon": (
        ("L", "R"),
        """Body at pelvis to nape
        Head < Body at nape to crown
        Arm.{} < Body at shoulder to elbow; Hand.{} to palm
        Weapon < Hand.R at -palm to -blade
        Thigh.{} < Body at hip to knee; Shin.{} to sole
        """,
    ),
    "fingers_on_the_forearm": (
        ("L", "R"),
        """Hips at pelvis to waist; Torso to nape; Head to crown
        UpperArm.{} < Torso at shoulder to elbow; LowerArm.{} to palm
        UpperLeg.{} < Hips at hip to knee; LowerLeg.{} to ankle; Foot.{} to toe
        """
        + _fingers("LowerArm.{}", "{name}{bone}.{}", ("Thumb", "Index", "Ring")),
    ),
    "one_bone_limbs": (
        ("left", "right"),
        """root at floor
        torso < root at pelvis to nape; head to crown
        arm-{} < torso at shoulder to palm
        leg-{} < root at hip to sole
        """,
    ),
    "legs_on_the_trunk": (
        ("L", "R"),
        """Body at ribs from pelvis to crown
        UpperArm.{} < Body at shoulder to elbow; Forearm.{} to wrist; Hand.{} to palm
        Thigh.{} < Body at hip to knee; Shin.{} to ankle; Foot.{} to toe
        """,
    ),
}
_LINE = re.compile(r"(\S+)(?: < (\S+))?(?: at (\S+))?(?: from (\S+))?(?: to (\S+))?")


def _point(name, sign):
    return np.multiply(POINTS[name.lstrip("-")], (-1 if name[0] == "-" else sign, 1, 1))


# No humanoid, though its ears are a pair of like chains above its hind legs.
DOG = (
    ("L", "R"),
    """Back at pelvis to withers; Neck to muzzle; Head to brow
    Ear1.{} < Head at brow to ear1; Ear2.{} to ear2; Ear3.{} to ear3
    Hind1.{} < Back at hip to knee; Hind2.{} to ankle; Hind3.{} to toe
    Fore1.{} < Back at breast to paw; Fore2.{} to claw
    """,
)
POINTS |= {"withers": (0, 1.2, 0.5), "muzzle": (0, 1.6, 0.6), "brow": (0.04, 1.8, 0.6)}
POINTS |= {f"ear{n}": (0.05 + 0.1 * n, 1.8 + 0.1 * n, 0.6) for n in (1, 2, 3)}
POINTS |= {"breast": (0.1, 1.1, 0.55), "paw": (0.1, 0.08, 0.55), "claw": (0.1, 0.03, 0.65)}


def bones_of(family):
    """Each bone's parent, place, and the two ends of its skin if it has one."""
    (left, right), text = DOG if family == "dog" else FAMILIES[family]
    bones = {}
    for side, sign in ((left, 1), (right, -1)):
        for line in text.strip().splitlines():
            before = None
            for part in line.strip().replace("{}", side).split("; "):
                name, parent, at, start, end = _LINE.fullmatch(part).groups()
                parent, at = (parent, at) if at else before
                ends = end and (_point(start or at, sign), _point(end, sign))
                bones.setdefault(name, (parent, _point(at, sign), ends))
                before = name, end
    ordered = {}
    while bones:
        for name in [name for name, bone in bones.items() if bone[0] in (None, *ordered)]:
            ordered[name] = bones.pop(name)
    return ordered


def family_gltf(family, named=True):
    bones, gltf = bones_of(family), Gltf({"asset": {"version": "2.0"}, "scene": 0})
    numbers = {name: number for number, name in enumerate(bones)}
    for name, (parent, at, _) in bones.items():
        offset = at - (bones[parent][1] if parent else 0)
        gltf.add("nodes", {"translation": offset.tolist()} | ({"name": name} if named else {}))
        if parent:
            gltf.tree["nodes"][numbers[parent]].setdefault("children", []).append(numbers[name])
    skinned = {name: ends for name, (_, _, ends) in bones.items() if ends}
    points, joints, faces = [], [], []
    for name, (start, end) in skinned.items():
        # The ring at its start is shared with the bone that ends there.
        before = next((n for n, ends in skinned.items() if np.allclose(ends[1], start)), name)
        faces += [np.add(len(points), face) for face in _TUBE]
        points += _rings(start, end)
        joints += [(numbers[name], numbers[before] * (before != name), 0, 0)] * 8
        joints += [(numbers[name], 0, 0, 0)] * 16
    joints = np.array(joints, "<u2")
    weights = np.where((joints[:, 1] > 0)[:, None], (0.51, 0.49, 0, 0), (1, 0, 0, 0))
    attributes = {"POSITION": np.array(points, "<f4"), "WEIGHTS_0": weights.astype("<f4")}
    attributes = {
        n: gltf.add_accessor(v, VERTICES) for n, v in (attributes | {"JOINTS_0": joints}).items()
    }
    indices = gltf.add_accessor(np.array(faces, "<u2").ravel(), INDICES)
    binds = np.tile(np.eye(4, dtype="<f4"), (len(bones), 1, 1))
    binds[:, 3, :3] = [-at for _, at, _ in bones.values()]
    skin = {"joints": [*numbers.values()], "inverseBindMatrices": gltf.add_accessor(binds)}
    mesh = gltf.add("meshes", {"primitives": [{"attributes": attributes, "indices": indices}]})
    body = gltf.add("nodes", {"name": "Skin", "mesh": mesh, "skin": gltf.add("skins", skin)})
    gltf.tree["scenes"] = [{"nodes": [0, body]}]
    return gltf


_TUBE = [
    [8 * ring + (side + step) % 8 + 8 * up for step, up in corners]
    for ring in range(2)
    for side in range(8)
    for corners in (((0, 0), (1, 0), (1, 1)), ((0, 0), (1, 1), (0, 1)))
]


def _rings(start, end):
    along = (end - start) / np.linalg.norm(end - start)
    across = np.cross(along, (0, 0, 1) if abs(along[2]) < 0.5 else (1, 0, 0))
    across /= np.linalg.norm(across)
    is_trunk = abs(start[0]) + abs(end[0]) < 0.01
    radius = 0.1 if is_trunk else min(0.3 * np.linalg.norm(end - start), 0.04)
    angles = np.arange(8) * np.pi / 4
    ring = np.outer(np.cos(angles), across) + np.outer(np.sin(angles), np.cross(along, across))
    points = [start + fraction * (end - start) + radius * ring for fraction in (0, 0.5, 1)]
    return [*np.maximum(np.vstack(points), (-9, 0, -9))]
