"""Baking non-uniform scale out of a skeleton, since it would stretch a bone as that turned."""

from typing import Any

import numpy as np

from hand_puppet_nodes.formats.gltf import Gltf
from hand_puppet_nodes.formats.gltf_scene import Scene, decompose, inverse_binds, rotation_of
from hand_puppet_nodes.formats.gltf_schema import check_animations
from hand_puppet_nodes.geometry.compiled import Floats
from hand_puppet_nodes.geometry.rotations import Rotation

_EVEN = 0.99  # the least of a scale's shortest side to its longest


def apply_uneven_scale(gltf: Gltf) -> None:
    """Moves any non-uniform scale above joints into the bind matrices. No joint or vertex moves."""
    scene = Scene(gltf)
    stretched = {joint for joint in scene.joint_nodes if _is_uneven(scene, scene.parents[joint])}
    if not stretched:
        return
    evened = set(stretched)
    for node in stretched:
        while _is_uneven(scene, node := scene.parents[node]):
            evened.add(node)
    worlds = {node: _evened(scene.matrices[node]) for node in evened}
    stretches = {node: np.linalg.solve(worlds[node], scene.matrices[node]) for node in evened}
    for skin in gltf.tree.get("skins", []):
        binds = np.array([stretches.get(joint, np.eye(4)) for joint in skin["joints"]])
        binds = (binds @ inverse_binds(gltf, skin)).transpose(0, 2, 1).round(12)
        skin["inverseBindMatrices"] = gltf.add_accessor(binds.astype("<f4"))
    check_animations(gltf.tree)
    for number in sorted(evened):
        node, parent = gltf.tree["nodes"][number], scene.parents[number]
        decompose(node)
        before, above = dict(node), worlds.get(parent, scene.matrices.get(parent, np.eye(4)))
        for key in ("translation", "rotation", "scale"):
            node.pop(key, None)
        node["matrix"] = np.linalg.solve(above, worlds[number]).T.ravel().tolist()
        decompose(node)
        _convert_keys(gltf, number, before, stretches.get(parent, np.eye(4)))
        _keep_stretched(gltf, node, evened, stretches[number])


def _is_uneven(scene: Scene, node: int) -> bool:
    if node < 0:
        return False
    sides = np.linalg.svd(scene.matrices[node][:3, :3], compute_uv=False)
    return bool(0 < sides[-1] <= _EVEN * sides[0])


def _evened(matrix: Floats) -> Floats:
    even = matrix.copy()
    even[:3, :3] = rotation_of(matrix).as_matrix() * np.cbrt(np.linalg.det(matrix))
    return even


def _keep_stretched(gltf: Gltf, node: dict[str, Any], evened: set[int], stretch: Floats) -> None:
    """Keeps the stretch on a node's own mesh and unskinned children.

    They go under two new nodes, since one node can scale only along its own axes.
    """
    nodes, children = gltf.tree["nodes"], node.get("children", [])
    props = [child for child in children if child not in evened and "skin" not in nodes[child]]
    own = {"mesh": node.pop("mesh")} if "mesh" in node and "skin" not in node else {}
    if props or own:
        sides, axes = np.linalg.eigh(stretch[:3, :3])
        rotation = Rotation.from_matrix(axes * np.linalg.det(axes))
        inner = {"name": "Stretched", "rotation": rotation.inv().as_quat().tolist()} | own
        outer = {
            "name": "Stretch",
            "rotation": rotation.as_quat().tolist(),
            "scale": sides.tolist(),
        }
        outer["children"] = [gltf.add("nodes", inner | ({"children": props} if props else {}))]
        node["children"] = [*(n for n in children if n not in props), gltf.add("nodes", outer)]


def _convert_keys(gltf: Gltf, number: int, before: dict[str, Any], stretch: Floats) -> None:
    """Converts a node's keys so that they differ from its new rest as they did from the old."""
    now = gltf.tree["nodes"][number]
    x, y, z, w = (
        Rotation.from_quat(now["rotation"])
        * Rotation.from_quat(before.get("rotation", (0, 0, 0, 1))).inv()
    ).as_quat()
    changes = {
        "translation": stretch[:3, :3],
        "rotation": np.array([[w, -z, y, x], [z, w, -x, y], [-y, x, w, z], [-x, -y, -z, w]]),
        "scale": np.diag(np.divide(now["scale"], before.get("scale", (1, 1, 1)))),
    }
    for animation in gltf.tree.get("animations", []):
        for channel in animation["channels"]:
            path, samplers = channel["target"]["path"], animation["samplers"]
            if channel["target"].get("node") == number and path in changes:
                sampler = samplers[channel["sampler"]]
                values = (gltf.read(sampler["output"]) @ changes[path].T).astype("<f4")
                shared = sum(one["sampler"] == channel["sampler"] for one in animation["channels"])
                if shared > 1:
                    channel["sampler"] = len(samplers)
                    samplers.append(sampler := dict(sampler))
                sampler["output"] = gltf.add_accessor(values)
