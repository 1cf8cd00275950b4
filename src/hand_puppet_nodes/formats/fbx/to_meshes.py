"""Converting a glTF's meshes to FBX geometry."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.formats.fbx.records import Record, fields
from hand_puppet_nodes.formats.fbx.to_document import Document, Id
from hand_puppet_nodes.formats.fbx.to_materials import GAMMA
from hand_puppet_nodes.formats.fbx.transforms import Floats, moved, turned_normals, wound
from hand_puppet_nodes.formats.gltf import TRIANGLES, Gltf

_MOST_OFFSETS = 50_000_000  # in one mesh


@dataclass(frozen=True, eq=False)
class MergedMesh:
    """All of a mesh's primitives in one."""

    points: Floats
    normals: Floats | None
    uvs: Floats
    triangles: NDArray[np.int64]
    finishes: NDArray[np.int64]  # each triangle's glTF material, or -1
    pulls: Floats  # rows of a point, a place in the skin's joints, and a weight
    offsets: Floats  # (morph targets, points, 3)
    colours: Floats | None  # (points, 4)


def surface_of(gltf: Gltf, mesh: int) -> MergedMesh:
    """Merges the triangle primitives of a glTF mesh."""
    points, uvs, pulls = [np.zeros((0, 3))], [np.zeros((0, 2))], [np.zeros((0, 3))]
    normals, triangles, finishes = [], [np.zeros((0, 3), np.int64)], []
    targets, shown = len(gltf.target_names(mesh)), []
    for primitive in gltf.tree["meshes"][mesh]["primitives"]:
        attributes, start = primitive["attributes"], sum(map(len, points))
        if primitive.get("mode", TRIANGLES) < TRIANGLES or "POSITION" not in attributes:
            continue
        points.append(gltf.read(attributes["POSITION"]))
        shown.append((primitive, slice(start, start + len(points[-1]))))
        normals.append(gltf.read(attributes["NORMAL"]) if "NORMAL" in attributes else None)
        uvs.append(_uvs(gltf, primitive, len(points[-1])))
        triangles.append(start + gltf.triangles(primitive, len(points[-1])))
        finishes += [primitive.get("material", -1)] * len(triangles[-1])
        for name in (name for name in attributes if name.startswith("WEIGHTS_")):
            weights = gltf.read(attributes[name])
            slots = gltf.read(attributes[name.replace("WEIGHTS", "JOINTS")])
            used = weights.nonzero()
            pulls.append(np.column_stack([start + used[0], slots[used], weights[used]]))
    if targets * (count := sum(map(len, points))) > _MOST_OFFSETS:
        raise PuppetError(f"has over {_MOST_OFFSETS:,} morph targets times vertices; write a GLB")
    offsets, colours = np.zeros((targets, count, 3), np.float32), np.ones((count, 4))
    for primitive, span in shown:
        for number, target in enumerate(primitive.get("targets", [])):
            offsets[number, span] = gltf.read(target["POSITION"]) if "POSITION" in target else 0
        if "COLOR_0" in primitive["attributes"]:
            given = gltf.read(primitive["attributes"]["COLOR_0"])
            colours[span, : given.shape[1]] = given
    known = [block for block in normals if block is not None]
    return MergedMesh(
        np.vstack(points),
        np.vstack(known) if known and len(known) == len(normals) else None,
        np.vstack(uvs),
        np.vstack(triangles),
        np.array(finishes, np.int64),
        np.vstack(pulls),
        offsets,
        colours if (colours != 1).any() else None,
    )


def add_geometry(document: Document, name: str, surface: MergedMesh, space: Floats) -> Id:
    """Adds a mesh, transformed by `space`. Connect its materials in the order of their indices."""
    triangles = wound(surface.triangles, space).astype(np.int32)
    closed = np.column_stack([triangles[:, :2], ~triangles[:, 2]])  # how a face's end is marked
    slots = np.unique(surface.finishes, return_inverse=True)[1].astype(np.int32)
    layers = [
        _layer("UV", "ByPolygonVertex", "IndexToDirect", UV=surface.uvs, UVIndex=triangles),
        _layer("Material", "ByPolygon", "IndexToDirect", Materials=slots),
    ]
    if surface.normals is not None:
        normals = turned_normals(surface.normals, space)
        layers.insert(0, _layer("Normal", "ByVertice", "Direct", Normals=normals))
    if surface.colours is not None:
        colours = surface.colours.clip(0, 1) ** (1 / GAMMA, 1 / GAMMA, 1 / GAMMA, 1)
        layers.append(
            _layer(
                "Color", "ByPolygonVertex", "IndexToDirect", Colors=colours, ColorIndex=triangles
            )
        )
    uses = [Record("LayerElement", (), fields(Type=layer.name, TypedIndex=0)) for layer in layers]
    shape = fields(
        Vertices=moved(surface.points, space), PolygonVertexIndex=closed, GeometryVersion=124
    )
    index = Record("Layer", (0,), fields(Version=100) + uses)
    return document.add("Geometry", name, "Mesh", *shape, *layers, index)


def _layer(kind: str, mapping: str, reference: str, **arrays: NDArray[Any]) -> Record:
    name = {"UV": "map1", "Color": "colours"}.get(kind, "")
    layout = fields(MappingInformationType=mapping, ReferenceInformationType=reference, **arrays)
    return Record(f"LayerElement{kind}", (0,), fields(Version=101, Name=name) + layout)


def _uvs(gltf: Gltf, primitive: dict[str, Any], count: int) -> NDArray[np.float64]:
    """The texture coordinates of a primitive's base colour, with v counted from the bottom."""
    material = gltf.tree["materials"][primitive["material"]] if "material" in primitive else {}
    use = material.get("pbrMetallicRoughness", {}).get("baseColorTexture", {})
    use = use | use.get("extensions", {}).get("KHR_texture_transform", {})
    accessor = primitive["attributes"].get(f"TEXCOORD_{use.get('texCoord', 0)}")
    given = np.zeros((count, 2)) if accessor is None else gltf.read(accessor)
    cosine, sine = np.cos(use.get("rotation", 0)), np.sin(use.get("rotation", 0))
    turned = given * use.get("scale", 1) @ [[cosine, -sine], [sine, cosine]]
    uvs: NDArray[np.float64] = (turned + use.get("offset", 0)) * (1, -1) + (0, 1)
    return uvs
