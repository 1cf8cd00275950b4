"""Repairing faults of older exporters that viewers forgive and Khronos's validator does not."""

import numpy as np

from hand_puppet_nodes.formats.gltf import VERTICES, Gltf
from hand_puppet_nodes.formats.gltf_schema import ATTRIBUTES


def repair(gltf: Gltf) -> None:
    """Normalises skin weights, normals and rotations, as viewers do. Valid ones are untouched."""
    for node in gltf.tree.get("nodes", []):
        if abs((norm := float(np.linalg.norm(node.get("rotation", [1])))) - 1) > 1e-6:
            node["rotation"] = [component / norm for component in node["rotation"]]
    for mesh in gltf.tree.get("meshes", []):
        for primitive in mesh["primitives"]:
            _repair_weights(gltf, primitive["attributes"])
            _repair_normals(gltf, primitive["attributes"])


def _repair_weights(gltf: Gltf, attributes: dict[str, int]) -> None:
    sets = {n: gltf.read(attributes[n]) for n in attributes if n in ATTRIBUTES and "WEIGHTS" in n}
    if not sets:
        return
    totals = np.hstack(list(sets.values())).sum(axis=1, keepdims=True)
    counts = np.count_nonzero(np.hstack(list(sets.values())), axis=1, keepdims=True)
    if totals.all() and (abs(totals - 1) > 2e-7 * counts).any():
        for name, weights in sets.items():
            attributes[name] = gltf.add_accessor((weights / totals).astype("<f4"), VERTICES)


def _repair_normals(gltf: Gltf, attributes: dict[str, int]) -> None:
    if "NORMAL" in attributes:
        normals = np.nan_to_num(gltf.read(attributes["NORMAL"]), posinf=0, neginf=0)
        norms = np.linalg.norm(normals, axis=1, keepdims=True)
        if (abs(norms - 1) > 0.006).any():
            unit = np.where(norms > 0, normals / np.maximum(norms, 1e-30), (0, 1, 0))
            attributes["NORMAL"] = gltf.add_accessor(unit.astype("<f4"), VERTICES)
