"""Characters: a glTF, VRM, FBX or BVH file, or the mannequin, with the rig found in it."""

import zlib
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from hand_puppet_nodes.errors import PuppetError, concerning
from hand_puppet_nodes.files import user_path
from hand_puppet_nodes.formats.gltf import Gltf, reporting_damage
from hand_puppet_nodes.formats.gltf_bind_pose import restore_bind_pose
from hand_puppet_nodes.formats.gltf_clips import keeping_clips
from hand_puppet_nodes.formats.gltf_mannequin import mannequin_gltf
from hand_puppet_nodes.formats.gltf_scene import FROM_GLTF, Scene
from hand_puppet_nodes.formats.role_map import given_roles
from hand_puppet_nodes.rig.bulk import measure_bulk, measure_creature
from hand_puppet_nodes.rig.creature import CREATURE_ROLES, stand_creature
from hand_puppet_nodes.rig.humanoid import find_roles, placement, require_humanoid
from hand_puppet_nodes.rig.rig import NOT_HUMANOID, MeshSource, Rig
from hand_puppet_nodes.rig.roles import ARM, LEG, REQUIRED, Roles
from hand_puppet_nodes.rig.skeleton import LIKELY_HEIGHTS, Skeleton
from hand_puppet_nodes.rig.skin import Skin
from hand_puppet_nodes.settings import Settings, setting

MANNEQUIN = "mannequin"


@dataclass(frozen=True)
class CharacterSettings(Settings):
    character: str = setting(
        "", "A glTF, GLB, VRM or FBX file, or mannequin; if empty, the project's or the bag's."
    )
    roles: str = setting("", "A YAML map of `role: joint name` that overrides the roles found.")


@dataclass(frozen=True)
class Character:
    gltf: Gltf
    scene: Scene
    rig: Rig

    @property
    def skin(self) -> Skin:
        """With any helmet or hat, but no other prop."""
        head = self.rig.skeleton.subtree(self.rig.parts["head"])
        return self.scene.skin(np.array(self.rig.mesh.placement), head)

    @property
    def notes(self) -> list[str]:
        """On its size, where that is in doubt."""
        height = float(np.ptp(self.rig.skeleton.positions[[*self.rig.roles.values()], 2]))
        if self.rig.name.lower().endswith(".fbx"):
            words = self.gltf.tree["asset"]["extras"]["fbx"].get("read_as")
            if words:
                return [f"The character's units are taken as {words}"]
        height = height if self.rig.is_humanoid else self.rig.stature
        if LIKELY_HEIGHTS[0] < height < LIKELY_HEIGHTS[1]:
            return []
        cure = "`handpuppet convert` it first, with its --units"
        return [f"The character is {height:.3g} m tall, and stays so; if that is wrong, {cure}"]


def read_model(source: str) -> Gltf:
    """In its bind pose, and with its exporter's slips repaired."""
    if source == MANNEQUIN:
        return mannequin_gltf()
    from hand_puppet_nodes.formats import clips  # slow to import, and a launch may not need it

    path = user_path(source, "character")
    if path.suffix.lower() == ".bvh":
        return clips.standing_skeleton(path)
    with concerning(source), reporting_damage():
        gltf = clips.read_scene(path, with_clips=False)
        with keeping_clips(gltf):
            restore_bind_pose(gltf)
        if path.suffix.lower() == ".fbx":
            clips.mend_size(gltf)
        return gltf


def load_character(source: str = MANNEQUIN, role_map: str = "") -> Character:
    gltf = read_model(source)
    scene, roles = survey(source, gltf, role_map)
    skeleton = scene.skeleton(FROM_GLTF)
    given = given_roles({}, role_map, skeleton)
    with concerning(source), reporting_damage():
        # A role map that names a limb says that it is meant as a humanoid.
        problem = "" if given.keys() - {*CREATURE_ROLES} else _problem(skeleton, roles)
        if problem:
            roles, stood = stand_creature(skeleton, scene.skin(FROM_GLTF), given)
            _require_even(scene, [roles["hips"]])
        else:
            require_performable(scene, roles)
            stood = placement(skeleton, scene.skin(FROM_GLTF), roles)
        skeleton = scene.skeleton(to_world := stood @ FROM_GLTF)
        measure = measure_creature if problem else measure_bulk
        bulk = measure(skeleton, scene.skin(to_world), roles)
    path = source if source == MANNEQUIN else str(user_path(source, "character").resolve())
    identity = zlib.crc32(
        repr((gltf.tree, sorted(roles.items()))).encode(), zlib.crc32(gltf.buffer)
    )
    mesh = MeshSource(path, scene.joint_nodes, to_world.tolist())
    rig = Rig(identity, Path(source).name, skeleton, roles, bulk, mesh, problem)
    return Character(gltf, scene, rig)


def dressed(rig: Rig) -> Character:
    """With this very rig, whichever role map made it."""
    gltf = read_model(rig.mesh.path)
    return Character(gltf, Scene(gltf), rig)


def require_performable(scene: Scene, roles: Roles) -> None:
    require_humanoid(scene.skeleton(FROM_GLTF), roles)
    _require_even(scene, [roles[role] for role in REQUIRED])


def _problem(skeleton: Skeleton, roles: Roles) -> str:
    """Why it is no humanoid; in full, if it has enough of one's limbs to be meant as one."""
    try:
        require_humanoid(skeleton, roles)
    except PuppetError as error:
        limbs = [sum(role.endswith(parts) for role in roles) for parts in (ARM, LEG)]
        return str(error) if limbs[0] >= len(ARM) or min(limbs) else NOT_HUMANOID
    return ""


def _require_even(scene: Scene, joints: list[int]) -> None:
    for joint in joints:
        if scene.stretched(joint):
            name = scene.names[scene.joint_nodes[joint]]
            raise PuppetError(
                f"'{name}' is under an uneven scale; apply the scale and export again"
            )


def survey(source: str, gltf: Gltf, role_map: str) -> tuple[Scene, Roles]:
    """A model's node tree and whichever roles it has, humanoid or not."""
    with concerning(source), reporting_damage():
        scene = Scene(gltf)
        skeleton, skin = scene.skeleton(FROM_GLTF), scene.skin(FROM_GLTF)
        declared = scene.declared_roles()
    return scene, find_roles(skeleton, skin, given_roles(declared, role_map, skeleton))
