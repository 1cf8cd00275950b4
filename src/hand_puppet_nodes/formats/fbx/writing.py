"""Writing a model and its clips as binary FBX, in centimetres with y up."""

from collections.abc import Sequence

import numpy as np

from hand_puppet_nodes.errors import printable
from hand_puppet_nodes.formats.fbx.records import Record, encoded, fields, properties
from hand_puppet_nodes.formats.fbx.to_clips import takes_of
from hand_puppet_nodes.formats.fbx.to_document import Document, Id
from hand_puppet_nodes.formats.fbx.to_layout import Layout
from hand_puppet_nodes.formats.fbx.to_materials import add_materials
from hand_puppet_nodes.formats.fbx.to_meshes import add_geometry, surface_of
from hand_puppet_nodes.formats.fbx.to_morphs import PERCENT, add_morphs
from hand_puppet_nodes.formats.fbx.to_nodes import LCL_TRANSLATION, add_models
from hand_puppet_nodes.formats.fbx.to_skins import BindPose
from hand_puppet_nodes.formats.fbx.to_take import FbxCurve, add_take, ticks_of
from hand_puppet_nodes.formats.footage import Keyed
from hand_puppet_nodes.formats.gltf import Gltf, reporting_damage

_TIME_MODES = {
    120: 1, 100: 2, 60: 3, 50: 4, 48: 5, 30: 6, 29.97: 9, 25: 10, 24: 11, 23.976: 13, 96: 15,
    72: 16, 59.94: 17,
}  # fmt: skip
_CUSTOM_RATE = 14


def fbx_bytes(clips: Sequence[Keyed], fps: float) -> bytes:
    """An FBX of the first clip's model, with a take for each clip and then the model's own."""
    footage, frames = clips[0].footage, clips[0].curves.frames
    document, name, listed = Document(), printable(footage.name), []
    with reporting_damage():
        layout = Layout(footage)
        takes, orders = takes_of(clips, layout)
        models, attributes = add_models(document, layout, orders)
        sliding = {node for take in takes for node, slot in take.nodes if slot == LCL_TRANSLATION}
        morphs = _add_meshes(document, footage.gltf, layout, models, sliding)
    for take in takes:
        curves = {(models[node], slot): curve for (node, slot), curve in take.nodes.items()}
        curves |= {(attributes[node], slot): curve for (node, slot), curve in take.lenses.items()}
        for node, (times, weights, _) in take.weights.items():
            for channel, own in zip(morphs[node], weights.T, strict=True):
                curves[channel, PERCENT] = FbxCurve(times, 100 * own[:, None])
        listed.append(add_take(document, printable(take.name), take.duration, curves))
    settings = _settings(fps, np.int64(ticks_of(footage.motion.times[frames[-1]])))
    index = Record("Takes", (), fields(Current=name) + listed)
    return encoded([settings, *document.sections(name), index])


def _add_meshes(
    document: Document, gltf: Gltf, layout: Layout, models: dict[int, Id], sliding: set[int]
) -> dict[int, list[Id]]:
    """Adds the meshes with their materials and skins.

    Returns their blend shape channels by node.
    """
    meshes = {node: entry["mesh"] for node, entry in enumerate(layout.nodes) if "mesh" in entry}
    shapes = {mesh: surface_of(gltf, mesh) for mesh in set(meshes.values())}
    surfaces = {node: shapes[mesh] for node, mesh in meshes.items()}
    finishes = {node: np.unique(surface.finishes).tolist() for node, surface in surfaces.items()}
    materials = add_materials(document, gltf, set().union(*finishes.values()))
    binding, morphs = BindPose(gltf, layout, surfaces, sliding), {}
    for node, surface in binding.surfaces.items():
        geometry = add_geometry(
            document, layout.names[node], surface, space := binding.spaces[node]
        )
        document.connect(geometry, models[node])
        for finish in finishes[node]:
            document.connect(materials[finish], models[node])
        binding.add_skin(document, node, geometry, models)
        offsets, names = surface.offsets @ space[:3, :3].T, gltf.target_names(meshes[node])
        morphs[node] = add_morphs(document, geometry, offsets, names, layout.weights[node])
    binding.add_pose(document, models)
    return morphs


def _settings(fps: float, end: np.int64) -> Record:
    axes = {"UpAxis": 1, "FrontAxis": 2, "CoordAxis": 0, "OriginalUpAxis": 1}
    settings = properties(
        *((name, "int", axis) for name, axis in axes.items()),
        *((f"{name}Sign", "int", 1) for name in axes),
        ("UnitScaleFactor", "double", 1.0),
        ("OriginalUnitScaleFactor", "double", 1.0),
        ("TimeMode", "enum", _TIME_MODES.get(round(fps, 3), _CUSTOM_RATE)),
        ("TimeSpanStart", "time", np.int64(0)),
        ("TimeSpanStop", "time", end),
        ("CustomFrameRate", "double", float(fps)),
    )
    return Record("GlobalSettings", (), [*fields(Version=1000), settings])
