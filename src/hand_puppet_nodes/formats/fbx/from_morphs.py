"""Converting an FBX mesh's blend shapes to glTF morph targets."""

from typing import Any

import numpy as np
import ufbx

from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.formats.fbx.transforms import Floats, finite

MOST_OFFSETS = 20_000_000  # targets times vertices, in one mesh


class Morphs:
    """A mesh's morph targets, one for each shape. In-between shapes fade from one to the next."""

    def __init__(self, mesh: Any) -> None:
        self._count = mesh.num_vertices
        every = (channel for deformer in mesh.blend_deformers for channel in deformer.channels)
        self.channels = [channel for channel in every if len(channel.keyframes)]
        self._shapes = [key.shape for channel in self.channels for key in channel.keyframes]
        self.names = [
            channel.name if place == len(channel.keyframes) else f"{channel.name}_{place}"
            for channel in self.channels
            for place in range(1, len(channel.keyframes) + 1)
        ]

    def offsets(self) -> Floats:
        """How far each target moves each vertex, as (targets, vertices, 3)."""
        if len(self._shapes) * self._count > MOST_OFFSETS:
            raise PuppetError(
                f"has over {MOST_OFFSETS:,} blend shapes times vertices in a mesh; export fewer"
            )
        offsets = np.zeros((len(self._shapes), self._count, 3))
        for moves, shape in zip(offsets, self._shapes, strict=True):
            vertices = np.array(list(shape.offset_vertices), np.int64)
            given = finite(list(shape.position_offsets)).reshape(-1, 3)
            moves[vertices[vertices < self._count]] = given[vertices < self._count]
        return offsets

    def rest(self) -> Floats:
        """Each target's weight at rest, as (targets,)."""
        return np.hstack([_weights(one, finite([one.weight]))[0] for one in self.channels])

    def sampled(self, take: Any, times: Floats) -> Floats:
        """Each target's weight at these times of a take, as (frames, targets)."""
        anim, moments, columns = take.anim, times.tolist(), []
        for channel in self.channels:
            values = [ufbx.evaluate_blend_weight(anim, channel, at) for at in moments]
            columns.append(_weights(channel, finite(values)))
        return np.hstack(columns)


def _weights(channel: Any, values: Floats) -> Floats:
    """The weights of a channel's shapes for each of its values, as (values, shapes).

    Past its first or last shape, a channel is extrapolated linearly.
    """
    stops = np.array([0.0, *(key.target_weight or 1.0 for key in channel.keyframes)])
    order = np.argsort(stops)
    upper = np.searchsorted(stops[order], values).clip(1, len(stops) - 1)
    below, above = order[upper - 1], order[upper]
    along = (values - stops[below]) / np.maximum(stops[above] - stops[below], 1e-9)
    weights, rows = np.zeros((len(values), len(stops))), np.arange(len(values))
    weights[rows, below], weights[rows, above] = 1 - along, along
    return weights[:, 1:]
