"""Every mesh of a GLB as its first animation moves it, from the specification alone."""

import numpy as np

from tests.support.motion import Player

_KINDS = {5120: "i1", 5121: "u1", 5122: "<i2", 5123: "<u2", 5125: "<u4", 5126: "<f4"}
_WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4, "MAT4": 16}


class Skinner(Player):
    def read(self, index):
        accessor = self.tree["accessors"][index]
        view, kind = (
            self.tree["bufferViews"][accessor["bufferView"]],
            _KINDS[accessor["componentType"]],
        )
        size, width = np.dtype(kind).itemsize, _WIDTHS[accessor["type"]]
        start = view.get("byteOffset", 0) + accessor.get("byteOffset", 0)
        strides = view.get("byteStride", size * width), size
        values = np.ndarray((accessor["count"], width), kind, self.buffer, start, strides)
        return values / (np.iinfo(kind).max if accessor.get("normalized") else 1.0)

    def at_rest(self):
        tracks, self.tracks = self.tracks, {}
        vertices = self.vertices([0.0])[0]
        self.tracks = tracks
        return vertices

    def vertices(self, times, most=3000):
        """(times, vertices, 3) with y up; of a large mesh, about `most` of them."""
        world, pieces = self.matrices(times), []
        for number, node in enumerate(self.tree["nodes"]):
            mesh = self.tree["meshes"][node["mesh"]] if "mesh" in node else {"primitives": []}
            for attributes in (primitive["attributes"] for primitive in mesh["primitives"]):
                points = np.insert(self.read(attributes["POSITION"]), 3, 1, axis=1)
                some = slice(None, None, len(points) // most + 1)
                if "skin" in node:
                    pieces.append(self._skinned(node, attributes, world, points, some))
                else:
                    pieces.append(np.einsum("fij,vj->fvi", world[number], points[some]))
        return np.concatenate(pieces, axis=1)[..., :3]

    def parts(self, times):
        """Each bone or prop that moves vertices: its (times, 4, 4) motion away from rest, and its
        origin and those vertices at rest."""
        world, parts = self.matrices(times), {}
        tracks, self.tracks = self.tracks, {}
        rest, self.tracks = self.matrices([0.0]), tracks
        for number, node in enumerate(self.tree["nodes"]):
            mesh = self.tree["meshes"][node["mesh"]] if "mesh" in node else {"primitives": []}
            for attributes in (primitive["attributes"] for primitive in mesh["primitives"]):
                points = np.insert(self.read(attributes["POSITION"]), 3, 1, axis=1)
                if "skin" not in node:
                    parts.setdefault(number, []).append(points @ rest[number][0].T)
                    continue
                points = self._skinned(node, attributes, rest, points, slice(None))[0]
                slots, weights = (self.read(attributes[n]) for n in ("JOINTS_0", "WEIGHTS_0"))
                for slot in np.unique(slots[weights > 0]):
                    joint = self.tree["skins"][node["skin"]]["joints"][int(slot)]
                    own = ((slots == slot) & (weights > 0)).any(axis=1)
                    parts.setdefault(joint, []).append(points[own])
        return [
            (world[n] @ np.linalg.inv(rest[n][0]), rest[n][0, :, 3], np.vstack(points)[:, :3])
            for n, points in parts.items()
        ]

    def _skinned(self, node, attributes, world, points, some):
        skin = self.tree["skins"][node["skin"]]
        binds = self.read(skin["inverseBindMatrices"]).reshape(-1, 4, 4).transpose(0, 2, 1)
        joints = np.stack([world[joint] for joint in skin["joints"]], axis=1) @ binds
        slots, weights = (
            np.hstack([self.read(attributes[n])[some] for n in sorted(attributes) if kind in n])
            for kind in ("JOINTS", "WEIGHTS")
        )
        moved = (joints[:, slots.astype(int)] @ points[some, None, :, None])[..., 0]
        return (moved * weights[..., None]).sum(axis=2)
