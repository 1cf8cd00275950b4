"""A footage as a binary FBX file, in centimetres with y up."""

import numpy as np

from hand_puppet_nodes.errors import printable
from hand_puppet_nodes.formats.fbx.records import Record, encoded, fields, properties
from hand_puppet_nodes.formats.fbx.to_document import Document, Id
from hand_puppet_nodes.formats.fbx.to_layout import Layout
from hand_puppet_nodes.formats.fbx.to_materials import add_materials
from hand_puppet_nodes.formats.fbx.to_meshes import add_geometry, surface_of
from hand_puppet_nodes.formats.fbx.to_nodes import TRANSLATION, Channels, add_models, channels_of
from hand_puppet_nodes.formats.fbx.to_skins import Binding
from hand_puppet_nodes.formats.fbx.to_take import TICKS, add_take
from hand_puppet_nodes.formats.footage import Footage
from hand_puppet_nodes.formats.gltf import Gltf, reporting_damage
from hand_puppet_nodes.geometry.compiled import Indices

_TIME_MODES = {
    120: 1, 100: 2, 60: 3, 50: 4, 48: 5, 30: 6, 29.97: 9, 25: 10, 24: 11, 23.976: 13, 96: 15,
    72: 16, 59.94: 17,
}  # fmt: skip
_CUSTOM_RATE = 14


def fbx_bytes(footage: Footage, frames: Indices, fps: float) -> bytes:
    """The model, and its motion as one take with linear keys at those frames only."""
    document, motion, name = Document(), footage.motion, printable(footage.name)
    with reporting_damage():
        layout = Layout(footage)
    moves: dict[int, Channels] = {}
    for own, node in enumerate(footage.nodes if name else []):
        if not layout.is_skinned(node):
            poses = layout.converted(node, motion.poses[frames, own])
            moves[node] = channels_of(motion, own, frames, poses)
    models = add_models(document, layout, moves)
    sliding = {node for node, channels in moves.items() if TRANSLATION in channels.curves}
    with reporting_damage():
        _add_meshes(document, footage.gltf, layout, models, sliding)
    ticks = np.round(motion.times[frames].astype(float) * TICKS).astype(np.int64)
    curves = {models[node]: channels.curves for node, channels in moves.items()}
    takes = [add_take(document, name, ticks, curves)] if name else []
    listed = Record("Takes", (), fields(Current=name) + takes)
    return encoded([_settings(fps, ticks[-1]), *document.sections(name), listed])


def _add_meshes(
    document: Document, gltf: Gltf, layout: Layout, models: dict[int, Id], sliding: set[int]
) -> None:
    meshes = {node: entry["mesh"] for node, entry in enumerate(layout.nodes) if "mesh" in entry}
    surfaces = {node: surface_of(gltf, mesh) for node, mesh in meshes.items()}
    finishes = {node: np.unique(surface.finishes).tolist() for node, surface in surfaces.items()}
    materials = add_materials(document, gltf, set().union(*finishes.values()))
    binding = Binding(gltf, layout, surfaces, sliding)
    for node, surface in surfaces.items():
        geometry = add_geometry(document, layout.names[node], surface, binding.spaces[node])
        document.connect(geometry, models[node])
        for finish in finishes[node]:
            document.connect(materials[finish], models[node])
        binding.add_skin(document, node, geometry, models)
    binding.add_pose(document, models)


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
