"""A model and its keys as one glTF, in the model's own space and units."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from hand_puppet_nodes.animation.keys.curves import Curves
from hand_puppet_nodes.animation.motion import JOINT, STILL, Motion
from hand_puppet_nodes.formats.footage import Footage
from hand_puppet_nodes.formats.gltf import Gltf
from hand_puppet_nodes.formats.gltf_sampling import PATHS
from hand_puppet_nodes.formats.gltf_scene import decompose


def animated_gltf(footage: Footage, curves: Curves, fps: float) -> Gltf:
    """The keys replace the model's own animations; everything else is kept. `fps` may be 0."""
    gltf, motion = footage.gltf.copy(), footage.motion
    gltf.tree.pop("animations", None)
    if not footage.name:
        return gltf
    times = motion.times[curves.frames].astype("<f4")
    kept = np.concatenate([[True], np.diff(times) > 0])  # keys must still differ in float32
    every_key, both_ends = (
        gltf.add_accessor(times[kept]),
        gltf.add_accessor(np.unique(times[[0, -1]])),
    )
    samplers: list[dict[str, Any]] = []
    channels = []
    for place, path in _channels(motion):
        node, part = footage.nodes[place], PATHS[path]
        decompose(gltf.tree["nodes"][node])
        values = motion.poses[curves.frames[kept], place, part]
        sampler: dict[str, Any] = {"input": every_key}
        if not motion.moving[place, part.start]:
            sampler, values = {"input": both_ends}, values[:2]
        elif curves.slopes is not None:
            into, out_of = curves.slopes[:, :, place, part][:, kept]
            values = np.stack([into, values, out_of], axis=1).reshape(-1, values.shape[1])
            sampler["interpolation"] = "CUBICSPLINE"
        elif (node, path) in footage.stepped and len(times) == len(motion.times):
            sampler["interpolation"] = "STEP"
        channels.append({"sampler": len(samplers), "target": {"node": node, "path": path}})
        samplers.append(sampler | {"output": gltf.add_accessor(values.astype("<f4"))})
    animation = {"name": footage.name, "samplers": samplers, "channels": channels}
    gltf.tree["animations"] = [animation | ({"extras": {"fps": fps}} if fps else {})]
    return gltf


def _channels(motion: Motion) -> Iterator[tuple[int, str]]:
    """Every joint's rotation, so that an engine blends whole poses, and whatever leaves rest."""
    displaced = abs(motion.poses[0] - motion.rest) > STILL * np.maximum(abs(motion.rest), 1)
    for place, changes in enumerate((motion.moving | displaced).tolist()):
        for path, part in PATHS.items():
            if any(changes[part]) or (path == "rotation" and motion.kinds[place] == JOINT):
                yield place, path
