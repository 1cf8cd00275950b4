"""Loading props and sets: any glTF or FBX, treated as one rigid object."""

import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from hand_puppet_nodes.errors import PuppetError, concerning
from hand_puppet_nodes.files import user_path
from hand_puppet_nodes.formats.character import MANNEQUIN, survey
from hand_puppet_nodes.formats.gltf import MOST_NODES, Gltf, reporting_damage
from hand_puppet_nodes.formats.gltf_mannequin import mannequin_gltf
from hand_puppet_nodes.formats.gltf_merging import INSTANCING, Copier, empty_gltf, shown_roots
from hand_puppet_nodes.formats.gltf_repairs import repair
from hand_puppet_nodes.formats.gltf_scene import FROM_GLTF, NodeTree, inverse_binds
from hand_puppet_nodes.geometry.compiled import Floats
from hand_puppet_nodes.geometry.vectors import vec
from hand_puppet_nodes.rig.armatures import SeveralCharactersError
from hand_puppet_nodes.rig.collision_shapes import Box
from hand_puppet_nodes.rig.rig import MeshSource, Rig
from hand_puppet_nodes.shot.rigs import CAMERA, rigid_rig

_THINNEST = 1e-4  # metres; a floor has no thickness, and a box must
_FEWEST_JOINTS = 3  # of a creature


def load_prop(path: str) -> tuple[Rig, Gltf]:
    """A prop's one-joint rig and its model: the default scene, without animations or cameras."""
    if path.lower().endswith(".bvh"):
        raise PuppetError(f"{path}: has no mesh, so it cannot be a prop")
    source = path if path == MANNEQUIN else str(user_path(path, "prop").resolve())
    with concerning(path), reporting_damage():
        gltf = _as_shown(_read(path))
        if not (boxes := [*_boxes(gltf).values()]):
            raise PuppetError("has no mesh, so it cannot be a prop")
    low, high = np.vstack(boxes).min(axis=0), np.vstack(boxes).max(axis=0)
    box = Box(vec((low + high) / 2), vec(np.maximum((high - low) / 2, _THINNEST)))
    identity = zlib.crc32(repr(("prop", gltf.tree)).encode(), zlib.crc32(gltf.buffer))
    mesh = MeshSource(source, [], FROM_GLTF.tolist())
    return rigid_rig(max(identity, CAMERA.id + 1), Path(path).name, box, mesh), gltf


def is_character(path: str) -> bool:
    """Whether a file is a character rather than a prop: a humanoid, or mostly skinned.

    A set with a skinned flag in it is still a prop.
    """
    if path == MANNEQUIN or path.lower().endswith(".bvh"):
        return True
    with concerning(path), reporting_damage():
        gltf = _read(path)
        skins, nodes = gltf.tree.get("skins", []), gltf.tree.get("nodes", [])
        if len({joint for skin in skins for joint in skin["joints"]}) >= _FEWEST_JOINTS:
            boxes = _boxes(gltf)
            skinned = [box for node, box in boxes.items() if "skin" in nodes[node]]
            if not skinned or 2 * _size(skinned) >= _size([*boxes.values()]):
                return True
    try:
        return not survey(path, gltf, "")[1].problem
    except PuppetError as error:  # it has no nodes to make a skeleton of, or too many
        return isinstance(error, SeveralCharactersError) and bool(skins)


def triangles_of(gltf: Gltf) -> Floats:
    """A prop's triangles, as (n, 3, 3) corners in the stage's axes."""
    matrices, found = NodeTree(gltf).matrices, list[Floats]([np.zeros((0, 3, 3))])
    with reporting_damage():
        for node in matrices:
            for primitive, points in _primitives(gltf, node, matrices):
                found.append(points[gltf.triangles(primitive, len(points))])
    return np.asarray(np.concatenate(found) @ FROM_GLTF[:3, :3].T)


def _read(path: str) -> Gltf:
    from hand_puppet_nodes.formats.clips import read_as_gltf  # slow to import

    return mannequin_gltf() if path == MANNEQUIN else read_as_gltf(user_path(path, "model"), False)


def _as_shown(model: Gltf) -> Gltf:
    roots, gltf = shown_roots(model), empty_gltf()
    repair(model)
    _spell_out_instances(model)
    numbers = Copier(model, gltf).nodes(roots)
    gltf.tree |= {"scene": 0, "scenes": [{"nodes": [numbers[root] for root in roots]}]}
    return gltf


def _spell_out_instances(gltf: Gltf) -> None:
    """Replaces GPU instancing with a node for each instance, which FBX and many importers need."""
    for node in [*gltf.tree.get("nodes", [])]:
        instancing = (node.get("extensions") or {}).pop(INSTANCING, None)
        if not (instancing and "mesh" in node):
            continue
        given = instancing["attributes"]
        paths = [path for path in ("translation", "rotation", "scale") if path.upper() in given]
        columns: dict[str, Floats] = {path: gltf.read(given[path.upper()]) for path in paths}
        if "rotation" in columns:
            norms = np.linalg.norm(columns["rotation"], axis=1, keepdims=True)
            columns["rotation"] /= norms.clip(1e-12)
        count = min(map(len, columns.values()), default=1)
        if len(gltf.tree["nodes"]) + count > MOST_NODES:
            raise PuppetError(f"has more than {MOST_NODES:,} nodes and instances")
        shown = {key: node.pop(key) for key in ("mesh", "skin", "weights") if key in node}
        for row in range(count):
            place = {path: values[row].tolist() for path, values in columns.items()}
            node.setdefault("children", []).append(gltf.add("nodes", shown | place))


def _boxes(gltf: Gltf) -> dict[int, Floats]:
    """The lowest and the highest corner of each node's mesh, in the stage's axes."""
    matrices, boxes = NodeTree(gltf).matrices, {}
    for node in matrices:
        if clouds := [points for _, points in _primitives(gltf, node, matrices)]:
            points = np.vstack(clouds) @ FROM_GLTF[:3, :3].T
            if not (abs(points) < 1e9).all():
                raise ValueError("a vertex is not a number, or is impossibly far away")
            boxes[node] = np.array([points.min(axis=0), points.max(axis=0)])
    return boxes


def _primitives(
    gltf: Gltf, node: int, matrices: dict[int, Floats]
) -> Iterator[tuple[dict[str, Any], Floats]]:
    """Yields each primitive of a node with its world positions, after morphing and skinning."""
    if "mesh" not in (entry := gltf.tree["nodes"][node]):
        return
    for primitive in gltf.tree["meshes"][entry["mesh"]]["primitives"]:
        if "POSITION" not in (attributes := primitive["attributes"]):
            continue
        points: Floats = gltf.read(attributes["POSITION"])
        targets = primitive.get("targets", [])
        for weight, target in zip(gltf.morph_weights(node), targets, strict=False):
            if weight and "POSITION" in target:
                points += weight * gltf.read(target["POSITION"])
        points = np.insert(points, 3, 1.0, axis=1)
        if "skin" in entry and "WEIGHTS_0" in attributes:
            skin = gltf.tree["skins"][entry["skin"]]
            moves = np.array([matrices[joint] for joint in skin["joints"]])
            points = _skinned(gltf, attributes, points, moves @ inverse_binds(gltf, skin))
        else:
            points = points @ matrices[node].T
        if len(points):
            yield primitive, points[:, :3]


def _skinned(gltf: Gltf, attributes: dict[str, Any], points: Floats, moves: Floats) -> Floats:
    placed = np.zeros_like(points)
    for name in (name for name in attributes if name.startswith("WEIGHTS_")):
        weights = gltf.read(attributes[name])
        slots = gltf.read(attributes[name.replace("WEIGHTS", "JOINTS")]).astype(int) * (weights > 0)
        for weight, slot in zip(weights.T, slots.T, strict=True):
            placed += weight[:, None] * np.einsum("vij,vj->vi", moves[slot], points)
    if not (weighted := placed[:, 3] > 0).any():
        return placed[:0]
    placed[~weighted] = placed[weighted][0]  # so that the others keep their indices
    return np.asarray(placed / placed[:, 3:])


def _size(boxes: list[Floats]) -> float:
    return float(np.ptp(np.vstack(boxes), axis=0).max())
