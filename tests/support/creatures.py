"""Skeletons that are no humanoids, made by code, each joint with a box round its bone."""

from itertools import product

import numpy as np
from scipy.spatial.transform import Rotation

from hand_puppet_nodes.formats.character import load_character
from hand_puppet_nodes.formats.gltf import Gltf

_CORNERS = np.array([*product((-1, 1), repeat=3)], float)
_FACES = [(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)]


def chain(name, parent, *places):
    names = [f"{name}{number}" for number in range(len(places))]
    return [*zip(names, [parent, *names], places, strict=False)]


def limbs(name, parent, *places):
    mirrored = [(x, -y, z) for x, y, z in places]
    return chain(f"{name}A", parent, *places) + chain(f"{name}B", parent, *mirrored)


TRUNK = chain(
    "s", None, (-0.3, 0, 0.5), (0, 0, 0.52), (0.3, 0, 0.5), (0.45, 0, 0.65), (0.55, 0, 0.8)
)
# Each joint's name, its parent's, and its place: x forward, y left and z up.
SHAPES = {
    "stick": chain("s", None, (0, 0, 0.1)),
    "snake": chain("s", None, *((0.15 * n, 0, 0.03) for n in range(12))),
    "lamp": chain("s", None, (0, 0, 0.03), (0, 0, 0.08), (-0.15, 0, 0.4), (0.1, 0, 0.65)),
    "cat": [
        *TRUNK,
        *chain("j", "s4", (0.58, 0, 0.75), (0.7, 0, 0.72)),
        *limbs("e", "s4", (0.53, 0.05, 0.88)),
        *chain("t", "s0", (-0.4, 0, 0.6), (-0.45, 0, 0.8), (-0.42, 0, 1.05)),
        *limbs("f", "s2", (0.3, 0.03, 0.5), (0.3, 0.1, 0.48), (0.27, 0.1, 0.25), (0.3, 0.1, 0.03)),
        *limbs(
            "h", "s0", (-0.3, 0.1, 0.48), (-0.22, 0.1, 0.3), (-0.36, 0.1, 0.16), (-0.3, 0.1, 0.03)
        ),
    ],
    "lizard": [
        *chain("s", None, (-0.3, 0, 0.2), (0, 0, 0.2), (0.3, 0, 0.2), (0.5, 0, 0.22)),
        *chain("t", "s0", (-0.5, 0, 0.15), (-0.8, 0, 0.06), (-1.1, 0, 0.03)),
        *limbs("f", "s2", (0.3, 0.08, 0.2), (0.27, 0.3, 0.18), (0.32, 0.33, 0.03)),
        *limbs("h", "s0", (-0.3, 0.08, 0.2), (-0.22, 0.3, 0.18), (-0.3, 0.33, 0.03)),
    ],
}


def creature_file(folder, shape, heading=0.0, scale=1.0):
    names, parents, places = zip(*SHAPES[shape], strict=True)
    turned = scale * Rotation.from_euler("z", heading, degrees=True).apply(places)
    at = dict(zip(names, turned[:, [1, 2, 0]], strict=True))
    gltf, points = Gltf({"asset": {"version": "2.0"}, "scene": 0}), []
    for name, parent in zip(names, parents, strict=True):
        children = [n for n, one in enumerate(parents) if one == name]
        node = {"name": name, "translation": (at[name] - at.get(parent, 0)).tolist()}
        gltf.add("nodes", node | ({"children": children} if children else {}))
        ends = np.array([at[name], at[names[children[0]]] if children else at[name]])
        points.append(
            ends[np.repeat([0, 1], 4)]
            + scale * np.repeat([0.03, 0.015 if children else 0.03], 4)[:, None] * _CORNERS
        )
    quads = np.concatenate([np.add(_FACES, 8 * joint) for joint in range(len(names))])
    binds = np.tile(np.eye(4), (len(names), 1, 1))
    binds[:, 3, :3] = -np.array([*at.values()])
    carriers = np.outer(np.repeat(range(len(names)), 8), [1, 0, 0, 0])
    attributes = {
        "POSITION": np.concatenate(points).astype("<f4"),
        "JOINTS_0": carriers.astype("<u2"),
        "WEIGHTS_0": np.tile([1, 0, 0, 0], (len(carriers), 1)).astype("<f4"),
    }
    primitive = {
        "attributes": {name: gltf.add_accessor(values) for name, values in attributes.items()},
        "indices": gltf.add_accessor(quads[:, [0, 1, 2, 0, 2, 3]].ravel().astype("<u2")),
    }
    skin = {
        "joints": [*range(len(names))],
        "inverseBindMatrices": gltf.add_accessor(binds.astype("<f4")),
    }
    mesh = {
        "mesh": gltf.add("meshes", {"primitives": [primitive]}),
        "skin": gltf.add("skins", skin),
    }
    gltf.add("scenes", {"nodes": [0, gltf.add("nodes", mesh)]})
    (path := folder / f"{shape}.glb").write_bytes(gltf.to_glb())
    return str(path)


def creature(folder, shape, **options):
    return load_character(creature_file(folder, shape, **options))


def surface(character, joints):
    """Every vertex in a pose, skinned here and not by the product."""
    skeleton, skin, rotations = character.rig.skeleton, character.skin, []
    for parent, row in zip(skeleton.parents, joints, strict=True):
        own = Rotation.from_quat(row[3:])
        rotations.append(own if parent < 0 else rotations[parent] * own)
    moves = (
        Rotation.concatenate(rotations) * Rotation.from_quat(skeleton.rotations).inv()
    ).as_matrix()
    offsets = skin.points[:, None] - skeleton.positions[skin.carriers]
    placed = np.einsum("vkij,vkj->vki", moves[skin.carriers], offsets) + joints[skin.carriers, :3]
    return np.einsum("vk,vki->vi", skin.weights, placed)
