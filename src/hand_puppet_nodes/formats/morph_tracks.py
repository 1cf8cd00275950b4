"""Converting between a face's channels and the glTF tracks of its meshes' morph weights."""

from collections.abc import Sequence

import numpy as np

from hand_puppet_nodes.face.curves import Columns, corners
from hand_puppet_nodes.formats.gltf import Gltf
from hand_puppet_nodes.formats.gltf_face import read_face
from hand_puppet_nodes.formats.tracks import GltfTrack
from hand_puppet_nodes.geometry.compiled import Floats
from hand_puppet_nodes.rig.face import FaceRig, Morph

_UNSEEN = 1e-4  # a change of weight


def morph_tracks(
    gltf: Gltf, face: FaceRig, times: Floats, columns: Columns
) -> tuple[GltfTrack, ...]:
    """A track of weights for each mesh that these channels move, without redundant keys."""
    tables: dict[int, Floats] = {}
    for (node, target), weights in _weights(face, columns).items():
        if node not in tables:
            tables[node] = np.tile(gltf.morph_weights(node), (len(times), 1)).astype("<f4")
        tables[node][:, target] = weights
    tracks = []
    for node, table in sorted(tables.items()):
        kept = corners(times, table, _UNSEEN)
        tracks.append(
            GltfTrack({"node": node, "path": "weights"}, times[kept], table[kept, :, None])
        )
    return tuple(tracks)


def channels_in(gltf: Gltf, tracks: Sequence[GltfTrack], times: Floats) -> dict[str, Floats]:
    """The face channels that these tracks play: one for each morph target that leaves its rest."""
    moved = {track.channel[0]: track for track in tracks if track.channel[1] == "weights"}
    if not moved:
        return {}
    tables = {node: track.at(times)[:, :, 0] for node, track in moved.items()}
    columns = {}
    for name, shape in read_face(gltf, ()).shapes.items():
        for node, target, _ in shape.morphs if shape.plain else ():
            if node in tables and target < tables[node].shape[1]:
                column = tables[node][:, target]
                if abs(column - gltf.morph_weights(node)[target]).max() > _UNSEEN:
                    columns[name] = column
    return columns


def _weights(face: FaceRig, columns: Columns) -> dict[Morph, Floats]:
    """Each morph target's weight, as `FaceRig.weights` gives it, but for all frames at once."""
    amounts: dict[str, Floats] = {}
    for channel, column in columns.items():
        for name, gain in face.links.get(channel, {}).items():
            amounts[name] = amounts.get(name, 0.0) + gain * column
    weights: dict[Morph, Floats] = {}
    for name, total in amounts.items():
        shape = face.shapes[name]
        amount = (total >= 0.5).astype(np.float32) if shape.binary else total.clip(0, 1)
        for node, target, gain in shape.morphs:
            weights[node, target] = np.minimum(weights.get((node, target), 0.0) + gain * amount, 1)
    return weights
