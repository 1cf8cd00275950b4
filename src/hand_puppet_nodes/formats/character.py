"""Characters: a glTF, VRM, FBX or BVH file, or the mannequin, with the rig found in it."""

import zlib
from collections.abc import Container
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from msgspec import json, structs

from hand_puppet_nodes.errors import PuppetError, concerning
from hand_puppet_nodes.files import MEGABYTE, read_bytes, user_path
from hand_puppet_nodes.formats.gltf import Gltf, reporting_damage
from hand_puppet_nodes.formats.gltf_bind_pose import restore_bind_pose
from hand_puppet_nodes.formats.gltf_clips import keeping_clips
from hand_puppet_nodes.formats.gltf_face import read_face
from hand_puppet_nodes.formats.gltf_mannequin import mannequin_body, mannequin_gltf
from hand_puppet_nodes.formats.gltf_scale import apply_uneven_scale
from hand_puppet_nodes.formats.gltf_scene import FROM_GLTF, Scene
from hand_puppet_nodes.formats.role_map import read_role_map
from hand_puppet_nodes.rig.binding import Binding
from hand_puppet_nodes.rig.collision_shapes import measure_collision_shapes, measure_creature
from hand_puppet_nodes.rig.creature import CREATURE_ROLES, stand_creature
from hand_puppet_nodes.rig.description import Description, rig_of
from hand_puppet_nodes.rig.humanoid import placement
from hand_puppet_nodes.rig.rig import NOT_HUMANOID, MeshSource, Rig
from hand_puppet_nodes.rig.roles import ARM, LEG, Roles
from hand_puppet_nodes.rig.skeleton import LIKELY_HEIGHTS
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
class LoadedCharacter:
    """A character's model, that model's node tree, and the rig that poses it."""

    gltf: Gltf
    scene: Scene
    rig: Rig

    @property
    def skin(self) -> Skin:
        """The skinned vertices, with anything that the head carries but no other prop."""
        head = self.rig.skeleton.subtree(self.rig.parts["head"])
        return _skin(self.scene, self.rig.mesh, head)

    @property
    def notes(self) -> list[str]:
        """Warnings for the user about the character's size or units."""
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
    """Reads a character's model, puts it in its bind pose, and repairs common exporter faults."""
    if source == MANNEQUIN:
        return mannequin_gltf()
    from hand_puppet_nodes.formats import clips  # slow to import, and a launch may not need it

    path = user_path(source, "character")
    if path.suffix.lower() == ".bvh":
        return clips.standing_skeleton(path)
    with concerning(source), reporting_damage():
        gltf = clips.read_scene(path, with_clips=False)
        if stored_rig_file(path).is_file():
            return gltf  # its rig was made from it as it is, perhaps by another release
        with keeping_clips(gltf):
            restore_bind_pose(gltf)
        apply_uneven_scale(gltf)
        if path.suffix.lower() == ".fbx":
            clips.mend_size(gltf)
        return gltf


def stored_rig_file(model: Path) -> Path:
    """The file beside a project's copy of a character that holds the rig of its takes."""
    return model.with_name(f"{model.name}.rig.json")


def load_character(source: str = MANNEQUIN, role_map: str = "") -> LoadedCharacter:
    """Reads a character and finds its rig. `role_map` is a role map's path or its text."""
    gltf = read_model(source)
    path = Path(source) if source == MANNEQUIN else user_path(source, "character").resolve()
    if source != MANNEQUIN and not role_map and stored_rig_file(path).is_file():
        return _with_stored_rig(gltf, path)
    body = mannequin_body() if source == MANNEQUIN else gltf
    scene, binding, given = survey(source, body, role_map)
    skeleton, roles, problem = binding.skeleton, binding.roles, binding.problem
    nodes = [scene.joint_nodes[joint] if joint >= 0 else -1 for joint in binding.nodes]
    followers = [structs.replace(f, node=scene.joint_nodes[f.node]) for f in binding.followers]
    mesh = MeshSource(str(path), nodes, FROM_GLTF.tolist(), followers)
    with concerning(source), reporting_damage():
        mesh = structs.replace(mesh, springs=scene.spring_nodes())
        # A role map that names a limb says that it is meant as a humanoid.
        if problem and given.keys() - {*CREATURE_ROLES}:
            raise PuppetError(problem)
        if problem:
            limbs = [sum(role.endswith(parts) for role in roles) for parts in (ARM, LEG)]
            problem = problem if limbs[0] >= len(ARM) or min(limbs) else NOT_HUMANOID
            given = {role: mesh.carried[scene.joint_nodes[j]] for role, j in given.items()}
            roles, stood = stand_creature(skeleton, _skin(scene, mesh), given)
        else:
            stood = placement(skeleton, _skin(scene, mesh), roles)
        mesh = structs.replace(mesh, placement=(stood @ FROM_GLTF).tolist())
        skeleton = skeleton.placed(stood)
        measure = measure_creature if problem else measure_collision_shapes
        collision_shapes = measure(skeleton, _skin(scene, mesh), roles)
    known: tuple[object, ...] = (body.tree, sorted(roles.items()))
    is_own = nodes == scene.joint_nodes and not followers
    if not (is_own and np.array_equal(skeleton.parents, scene.skeleton(FROM_GLTF).parents)):
        known += (skeleton.parents.tolist(), nodes, followers)
    identity = zlib.crc32(repr(known).encode(), zlib.crc32(body.buffer))
    mesh = structs.replace(mesh, face=read_face(gltf, roles))
    rig = Rig(identity, Path(source).name, skeleton, roles, collision_shapes, mesh, problem)
    return LoadedCharacter(gltf, scene if body is gltf else Scene(gltf), rig)


def dressed(rig: Rig) -> LoadedCharacter:
    """Loads the model of a rig that exists already, without finding its roles again."""
    gltf = read_model(rig.mesh.path)
    return LoadedCharacter(gltf, Scene(gltf), rig)


def survey(source: str, gltf: Gltf, role_map: str) -> tuple[Scene, Binding, Roles]:
    """Finds a model's node tree, its binding (humanoid or not), and the role map's own roles."""
    with concerning(source), reporting_damage():
        scene = Scene(gltf)
        skeleton, skin = scene.skeleton(FROM_GLTF), scene.skin(FROM_GLTF)
        declared = scene.declared_roles()
    mapped = read_role_map(role_map, skeleton)
    with concerning(source), reporting_damage():
        return scene, scene.bind(skeleton, skin, mapped.over(declared)), mapped.roles


def _with_stored_rig(gltf: Gltf, path: Path) -> LoadedCharacter:
    text = read_bytes(stored_rig_file(path), 16 * MEGABYTE)
    with reporting_damage():
        scene, rig = Scene(gltf), rig_of(json.decode(text, type=Description))
        rows = rig.mesh.placement
        is_placed = [*map(len, rows)] == [4] * 4 and 0 < abs(np.linalg.det(rows)) < 1e30
        if not (is_placed and rig.mesh.nodes and rig.mesh.carried.keys() <= {*scene.joint_nodes}):
            raise PuppetError("a stored character does not fit its rig")
    mesh = structs.replace(rig.mesh, path=str(path), face=read_face(gltf, rig.roles))
    return LoadedCharacter(gltf, scene, replace(rig, mesh=mesh))


def _skin(scene: Scene, mesh: MeshSource, wearers: Container[int] = ()) -> Skin:
    """The model's skin, with its weights renumbered to the rig's joints."""
    carried = mesh.carried
    joints = np.array([*(carried.get(node, -1) for node in scene.joint_nodes), -1])
    worn = [number for number, joint in enumerate(joints.tolist()) if joint in wearers]
    return scene.skin(np.array(mesh.placement), worn).renumbered(joints)
