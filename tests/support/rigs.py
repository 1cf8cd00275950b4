"""Variations on the mannequin's body, as other tools would export it."""

from copy import deepcopy

import numpy as np
from scipy.spatial.transform import Rotation

from hand_puppet_nodes.formats.character import load_character
from hand_puppet_nodes.formats.gltf_mannequin import mannequin_body
from tests.support.motion import Player


class Variant:
    def __init__(self):
        self.gltf = deepcopy(mannequin_body())
        self.nodes = {node["name"]: node for node in self.gltf.tree["nodes"]}
        self.numbers = {name: number for number, name in enumerate(self.nodes)}

    def under(self, degrees=(0, 0, 0), scale=(1, 1, 1), translation=(0, 0, 0)):
        """Hang the skeleton from a transformed armature."""
        rotation = Rotation.from_euler("xyz", degrees, degrees=True).as_quat().tolist()
        armature = {"name": "Armature", "children": [0], "rotation": rotation}
        armature |= {"scale": list(scale), "translation": list(translation)}
        self.gltf.tree["scenes"][0]["nodes"][0] = self.gltf.add("nodes", armature)
        return self

    def posed(self, **degrees):
        for name, angles in degrees.items():
            rotation = Rotation.from_euler("xyz", angles, degrees=True)
            self.nodes[name]["rotation"] = rotation.as_quat().tolist()
        return self

    def rebound(self):
        """Modelled in its present pose."""
        gltf, skin = self.gltf, self.gltf.tree["skins"][0]
        world = Player(gltf.to_glb()).matrices([0])
        world = np.array([world[joint][0] for joint in skin["joints"]])
        moves = world @ gltf.read(skin["inverseBindMatrices"]).reshape(-1, 4, 4).transpose(0, 2, 1)
        for attributes in (one["attributes"] for one in gltf.tree["meshes"][0]["primitives"]):
            points = np.insert(gltf.read(attributes["POSITION"]), 3, 1, axis=1)
            moved = moves[gltf.read(attributes["JOINTS_0"])[:, 0].astype(int)] @ points[..., None]
            attributes["POSITION"] = gltf.add_accessor(moved[:, :3, 0].astype("<f4"))
        binds = np.linalg.inv(world).transpose(0, 2, 1).round(9)
        skin["inverseBindMatrices"] = gltf.add_accessor(binds.astype("<f4"))
        return self

    def in_centimetres(self):
        """The same character, as Mixamo stores one: z down, under a scale of 0.01."""
        space = np.eye(4)
        space[:3, :3] = 0.01 * Rotation.from_euler("x", 90, degrees=True).as_matrix()
        skin = self.gltf.tree["skins"][0]
        for joint in skin["joints"]:
            node = self.gltf.tree["nodes"][joint]
            node["translation"] = np.linalg.solve(space[:3, :3], node["translation"]).tolist()
        binds = (
            self.gltf.read(skin["inverseBindMatrices"]).reshape(-1, 4, 4) @ np.linalg.inv(space).T
        )
        skin["inverseBindMatrices"] = self.gltf.add_accessor(binds.astype("<f4"))
        self.nodes["Mannequin"]["scale"] = [11, 11, 11]
        return self.under((90, 0, 0), (0.01, 0.01, 0.01))

    def renamed(self, rename):
        for name, node in self.nodes.items():
            node["name"] = rename(name)
            if not node["name"]:
                del node["name"]
        return self

    def save(self, path):
        path.write_bytes(self.gltf.to_glb())
        return str(path)

    def load(self, folder, role_map=""):
        return load_character(self.save(folder / "variant.glb"), role_map)

    def roles_found(self, folder):
        """Each role found, to the mannequin's own name for that joint."""
        rig, names = self.load(folder).rig, list(self.nodes)
        return {role: names[rig.mesh.nodes[joint]] for role, joint in rig.roles.items()}
