"""Characters: a glTF, VRM, FBX or BVH file, or the mannequin, with the rig found in it."""

import zlib
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from hand_puppet_nodes.errors import PuppetError, concerning
from hand_puppet_nodes.files import user_path
from hand_puppet_nodes.formats.clips import read_scene, standing_skeleton
from hand_puppet_nodes.formats.gltf import Gltf, reporting_damage
from hand_puppet_nodes.formats.gltf_bind_pose import restore_bind_pose
from hand_puppet_nodes.formats.gltf_mannequin import mannequin_gltf
from hand_puppet_nodes.formats.gltf_scene import FROM_GLTF, Scene
from hand_puppet_nodes.formats.role_map import given_roles
from hand_puppet_nodes.rig.bulk import measure_bulk
from hand_puppet_nodes.rig.humanoid import find_roles, placement, require_humanoid
from hand_puppet_nodes.rig.rig import MeshSource, Rig
from hand_puppet_nodes.rig.roles import REQUIRED, Roles
from hand_puppet_nodes.rig.skin import Skin
from hand_puppet_nodes.settings import Settings, setting

MANNEQUIN = "mannequin"


@dataclass(frozen=True)
class CharacterSettings(Settings):
    character: str = setting(
        "", "A glTF, GLB or VRM file, or mannequin; if empty, the project's or the bag's."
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
        head = self.rig.skeleton.subtree(self.rig.roles["head"])
        return self.scene.skin(np.array(self.rig.mesh.placement), head)


def read_model(source: str) -> Gltf:
    """In its bind pose, and with its exporter's slips repaired."""
    if source == MANNEQUIN:
        return mannequin_gltf()
    path = user_path(source, "character")
    if path.suffix.lower() == ".bvh":
        return standing_skeleton(path)
    with concerning(source), reporting_damage():
        gltf = read_scene(path, with_clips=False)
        restore_bind_pose(gltf)
        return gltf


def load_character(source: str = MANNEQUIN, role_map: str = "") -> Character:
    gltf = read_model(source)
    scene, roles = survey(source, gltf, role_map)
    with concerning(source), reporting_damage():
        skeleton = scene.skeleton(FROM_GLTF)
        require_performable(scene, roles)
        to_world = placement(skeleton, scene.skin(FROM_GLTF), roles) @ FROM_GLTF
        skeleton = scene.skeleton(to_world)
        bulk = measure_bulk(skeleton, scene.skin(to_world), roles)
    path = source if source == MANNEQUIN else str(user_path(source, "character").resolve())
    identity = zlib.crc32(
        repr((gltf.tree, sorted(roles.items()))).encode(), zlib.crc32(gltf.buffer)
    )
    mesh = MeshSource(path, scene.joint_nodes, to_world.tolist())
    return Character(gltf, scene, Rig(identity, Path(source).name, skeleton, roles, bulk, mesh))


def dressed(rig: Rig) -> Character:
    """With this very rig, whichever role map made it."""
    gltf = read_model(rig.mesh.path)
    return Character(gltf, Scene(gltf), rig)


def require_performable(scene: Scene, roles: Roles) -> None:
    skeleton = scene.skeleton(FROM_GLTF)
    require_humanoid(skeleton, roles)
    for role in REQUIRED:
        if scene.stretched(roles[role]):
            name = skeleton.names[roles[role]]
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
