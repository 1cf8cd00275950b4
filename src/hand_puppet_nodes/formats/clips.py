"""Any BVH, glTF or FBX file, opened as a clip: in metres, the right way up, with its roles."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from hand_puppet_nodes.errors import PuppetError, concerning, listing
from hand_puppet_nodes.files import CLIP_SUFFIXES, without_counter
from hand_puppet_nodes.formats.bvh_reading import read_bvh
from hand_puppet_nodes.formats.clip_settings import Reading
from hand_puppet_nodes.formats.footage import Footage
from hand_puppet_nodes.formats.gltf import Gltf, read_gltf, reporting_damage
from hand_puppet_nodes.formats.gltf_bind_pose import restore_bind_pose
from hand_puppet_nodes.formats.gltf_clips import clip_names, keeping_clips, origin_of
from hand_puppet_nodes.formats.gltf_repairs import repair
from hand_puppet_nodes.formats.gltf_sampling import at_rest, sampled
from hand_puppet_nodes.formats.gltf_scene import FROM_GLTF, Scene
from hand_puppet_nodes.formats.gltf_skeleton import skeleton_gltf
from hand_puppet_nodes.formats.role_map import read_role_map
from hand_puppet_nodes.formats.units import choose_unit, choose_up, upright
from hand_puppet_nodes.formats.vrma import mark_joints
from hand_puppet_nodes.geometry.compiled import Floats
from hand_puppet_nodes.geometry.rotations import Rotation
from hand_puppet_nodes.motion.binding import UNBOUND, MotionBinding
from hand_puppet_nodes.motion.motion import FRAME, SCALE, TRANSLATION, Motion
from hand_puppet_nodes.motion.standing import (
    mean_pose,
    opens_with_calibration,
    skeleton_in,
    standing_pose,
    stands,
    stature,
    upward,
)
from hand_puppet_nodes.rig.armatures import SeveralCharactersError
from hand_puppet_nodes.rig.build import build_of
from hand_puppet_nodes.rig.creature import stand_creature
from hand_puppet_nodes.rig.roles import Roles
from hand_puppet_nodes.rig.skeleton import LIKELY_HEIGHTS, Skeleton
from hand_puppet_nodes.rig.skin import NO_SKIN, Skin


@dataclass(frozen=True, eq=False)
class Opened:
    footage: Footage  # with every frame
    clips: list[str]  # all that the file has
    roles: Roles  # of the plain motion's nodes; none unless it is a humanoid
    problem: str  # why it is not one
    calibrated: bool  # whether its first frame is a calibration pose
    units: str  # the file's, and how that is known
    up: str
    notes: list[str]


def open_footage(path: Path, reading: Reading) -> Opened:
    notes: list[str] = []
    is_bvh = path.suffix.lower() == ".bvh"
    with concerning(path):
        footage, clips = (_from_bvh if is_bvh else _from_scene)(path, reading.clip, notes)
    footage, roles, problem = _bound(path, footage, reading.clip_roles)
    # A glTF, and an FBX as it is read, are in metres with y up already, by their own word.
    stated = footage.gltf.tree["asset"]["extras"]["fbx"] if _is_fbx(path) else {}
    own_unit, own_up = stated.get("unit_metres", 1.0), stated.get("up", "y")
    height = stature(footage.plain, roles)
    unit, units = choose_unit(reading.units, None if is_bvh else own_unit, height, bool(roles))
    seen = upward(footage.plain, roles, not is_bvh) @ FROM_GLTF[:3, :3] if roles else None
    axis, up = choose_up(reading.up, None if is_bvh else own_up, seen)
    scale, rotation = unit / own_unit, upright(axis) * upright(own_up).inv()
    if roles and not LIKELY_HEIGHTS[0] < height * scale < LIKELY_HEIGHTS[1]:
        notes.append(f"It is {height * scale:.3g} m tall; if that is wrong, give its units")
    if (unit, axis) != (own_unit, own_up):
        # A humanoid's roles do not depend on its size, but the offsets in a rehanging do.
        is_bound = is_bvh and axis == own_up and roles and footage.plain is footage.motion
        footage = (_baked if is_bvh else _hung)(footage, scale, rotation)
        if not is_bound:
            footage, roles, problem = _bound(path, footage, reading.clip_roles)
    motion = footage.plain
    calibrated = {"keep": False, "drop": len(motion.times) > 1}.get(reading.t_pose)
    if calibrated is None:
        calibrated = opens_with_calibration(motion, roles)
    return Opened(footage, clips, roles, problem, calibrated, units, up, notes)


def read_scene(path: Path, with_clips: bool) -> Gltf:
    """Reads a glTF or an FBX as a glTF, and repairs its exporter's slips."""
    gltf = read_as_gltf(path, with_clips)
    Scene(gltf)  # refuses a tree past the limits before any work is done on it
    repair(gltf)
    mark_joints(gltf)
    return gltf


def read_as_gltf(path: Path, with_clips: bool) -> Gltf:
    if not _is_fbx(path):
        return read_gltf(path)
    from hand_puppet_nodes.formats.fbx.reading import read_fbx  # seldom needed

    return read_fbx(path, with_clips)


def mend_size(gltf: Gltf) -> None:
    """Brings an FBX character whose file misstates its units to life size, and notes that."""
    stated = gltf.tree["asset"]["extras"]["fbx"]
    footage, roles, _ = _bound("its skeleton", at_rest(gltf, Scene(gltf)), "")
    own = stated["unit_metres"]
    unit, words = choose_unit("auto", own, stature(footage.plain, roles), bool(roles))
    if unit != own:
        _hung(footage, unit / own, Rotation.identity())
        stated["read_as"] = words


def standing_skeleton(path: Path) -> Gltf:
    """A BVH's skeleton as a character, in a standing pose, which its zero pose need not be."""
    opened = open_footage(path, Reading())
    motion, pose = opened.footage.motion, opened.footage.motion.rest
    if opened.roles:
        plain = opened.footage.plain
        standing = standing_pose(plain, opened.roles, opened.calibrated)
        pose = opened.footage.binding.bound(replace(plain, rest=standing), None).rest
    return skeleton_gltf(replace(motion, rest=pose))


def _is_fbx(path: Path) -> bool:
    return path.suffix.lower() == ".fbx"


def _from_bvh(path: Path, wanted: str, notes: list[str]) -> tuple[Footage, list[str]]:
    motion = read_bvh(path, notes)
    _chosen([path.stem], wanted)
    nodes = [*range(len(motion.names))]
    return Footage(without_counter(path.stem), skeleton_gltf(motion), nodes, motion), [path.stem]


def _from_scene(path: Path, wanted: str, notes: list[str]) -> tuple[Footage, list[str]]:
    if path.suffix.lower() not in CLIP_SUFFIXES:
        raise PuppetError(f"is not a clip; its name must end in one of {listing(CLIP_SUFFIXES)}")
    with reporting_damage():
        gltf = read_scene(path, with_clips=True)
        clips = clip_names(gltf)
        if not (clips or wanted):
            return at_rest(gltf, Scene(gltf)), []
        chosen = _chosen(clips, wanted)
        if len(clips) > 1 and not wanted:
            notes.append(f"It has {len(clips)} clips, and the first is used: {listing(clips, 8)}")
        footage = sampled(gltf, gltf.tree["animations"][chosen], clips[chosen], notes)
        with keeping_clips(gltf):
            restore_bind_pose(gltf)
        footage = replace(footage, origin=origin_of(gltf, chosen))
        rest = at_rest(gltf, Scene(gltf), frozenset(footage.nodes)).motion.rest
    return replace(footage, motion=replace(footage.motion, rest=rest)), clips


def _chosen(clips: list[str], wanted: str) -> int:
    numbers, folded = range(1, len(clips) + 1), [name.casefold() for name in clips]
    for names, name in (
        (clips, wanted),
        ([*map(str, numbers)], wanted or "1"),
        (folded, wanted.strip().casefold()),
    ):
        if name in names:
            return names.index(name)
    choices = listing(f"{number} ({name})" for number, name in enumerate(clips, 1))
    raise PuppetError(f"has no clip '{wanted}'; there are {choices or 'none'}")


def _bound(source: object, footage: Footage, role_map: str) -> tuple[Footage, Roles, str]:
    """Binds a clip's skeleton. Returns the clip, its roles, and why it has none.

    Roles are looked for at rest, and in the mean pose if the rest pose is not a standing one.
    """
    motion, joints = footage.motion, np.flatnonzero(footage.motion.kinds != FRAME)
    with concerning(source), reporting_damage():
        scene = Scene(footage.gltf)
        rest, skin, declared = (
            scene.skeleton(FROM_GLTF),
            scene.skin(FROM_GLTF),
            scene.declared_roles(),
        )
    given, found, problem = read_role_map(role_map, rest).over(declared), None, ""
    for pose in _likely_poses(motion):
        skeleton = replace(rest, positions=skeleton_in(motion, pose).positions[joints])
        try:
            binding = scene.bind(skeleton, skin, given)
        except SeveralCharactersError as error:
            return replace(footage, binding=UNBOUND), {}, str(error)
        problem = problem or binding.problem
        if not binding.problem:
            found = binding, replace(motion, rest=pose)
            if stands(binding.skeleton, binding.roles):
                break
        elif pose is motion.rest and _is_on_all_fours(skeleton):
            break  # at a gallop, its mean pose could pass for a humanoid's that lies down
        # Vertices at their joints tell which joints carry the mesh, and nothing of the rest pose.
        mean = skeleton_in(motion, mean_pose(motion)).positions[joints]
        skin = Skin.rigid(mean[skin.joints], skin.joints)
    if found is None:
        return replace(footage, binding=UNBOUND, roles={}), {}, problem
    binding, posed = found
    places = dict(enumerate(joints.tolist()))
    nodes = MotionBinding.of(posed, binding.skeleton, binding.nodes, binding.followers, places)
    roles = {role: nodes.joints[joint] for role, joint in binding.roles.items()}
    return replace(footage, binding=nodes, roles=roles), roles, ""


def _likely_poses(motion: Motion) -> Iterator[Floats]:
    yield motion.rest
    yield mean_pose(motion)


def _is_on_all_fours(skeleton: Skeleton) -> bool:
    roles, matrix = stand_creature(skeleton, NO_SKIN, {})
    legs, at = build_of(stood := skeleton.placed(matrix), roles).legs, stood.positions
    if len(legs) < 4:
        return False
    tops, paws = at[[leg.bones[0] for leg in legs]], at[[leg.paw for leg in legs]]
    drops = tops[:, 2] - paws[:, 2]
    is_level = np.ptp(tops[:, 2]) < np.ptp(tops[:, 0]) and np.ptp(paws[:, 2]) < drops.min() / 2
    return bool(is_level and drops.min() > max(leg.length for leg in legs) / 3)


def _baked(footage: Footage, scale: float, rotation: Rotation) -> Footage:
    """Scales and rotates a bare skeleton and its motion, by changing their own numbers."""
    motion, matrix = footage.motion, rotation.as_matrix().round()
    change = np.eye(10)
    change[TRANSLATION, TRANSLATION], change[3:6, 3:6] = scale * matrix.T, matrix.T
    change[SCALE, SCALE] = abs(matrix.T)
    for values in (motion.rest, *np.split(motion.poses, range(64, len(motion.poses), 64))):
        values[:] = values @ change  # a few frames at a time, which stay in the processor's cache
    return replace(footage, gltf=skeleton_gltf(motion), motion=replace(motion))


def _hung(footage: Footage, scale: float, rotation: Rotation) -> Footage:
    """Scales and rotates a model by hanging it from a new root, which leaves its meshes alone."""
    gltf, motion = footage.gltf, footage.motion
    roots = Scene(gltf).roots
    transform = {"rotation": rotation.as_quat().tolist(), "scale": [scale] * 3}
    root = gltf.add("nodes", {"name": "Placement", "children": roots} | transform)
    gltf.tree |= {"scene": 0, "scenes": [{"nodes": [root]}]}
    still = at_rest(gltf, Scene(gltf), frozenset(footage.nodes))
    poses = np.insert(motion.poses, 0, still.motion.poses[0, 0], axis=1)
    motion = replace(still.motion, times=motion.times, poses=poses)
    return replace(footage, nodes=still.nodes, motion=motion)
