"""Preparing a glTF for Blender's importer, with each Bézier handle as one more key."""

from pathlib import Path
from typing import Any

import numpy as np

from .gltf_file import GltfFile, Numbers
from .studio import RefusalError

_FAULTS = (OSError, ValueError, LookupError, TypeError, AttributeError, ArithmeticError)


def unfolded(path: Path) -> tuple[bytes, float]:
    """A glTF as a GLB with its cubic keys unfolded, and its frame rate or else 0."""
    try:
        gltf = GltfFile(path)
        animations = gltf.tree.get("animations", [])
        for sampler in (one for animation in animations for one in animation["samplers"]):
            if sampler.get("interpolation") == "CUBICSPLINE":
                _unfold(gltf, sampler)
        fps = float(animations[0].get("extras", {}).get("fps", 0)) if animations else 0.0
        return gltf.as_glb(), fps if 1 <= fps <= 1000 else 0.0
    except (*_FAULTS, RecursionError) as error:
        raise RefusalError(f"{path.name} cannot be read as glTF ({error!s:.200})") from error


@np.errstate(all="raise", under="ignore")
def _unfold(gltf: GltfFile, sampler: dict[str, Any]) -> None:
    """Rewrites a cubic sampler so that each of its Bézier handles is a key."""
    times, stored = gltf.read(sampler["input"]), gltf.read(sampler["output"])
    if not (np.isfinite(times).all() and np.isfinite(stored).all()):
        raise ValueError("a key is not a number")
    into, values, out_of = stored.reshape(len(times), 3, -1).transpose(1, 0, 2)
    thirds = np.diff(times, axis=0) / 3

    def in_turn(keys: Numbers, leaving: Numbers, arriving: Numbers) -> Numbers:
        spans = np.stack([keys[:-1], keys[:-1] + leaving, keys[1:] - arriving], axis=1)
        return np.vstack([spans.reshape(-1, keys.shape[1]), keys[-1:]])

    points = in_turn(values, out_of[:-1] * thirds, into[1:] * thirds)
    sampler["input"] = gltf.add(in_turn(times, thirds, thirds))
    points = np.stack([0 * points, points, 0 * points], axis=1)
    sampler["output"] = gltf.add(points.reshape(-1, stored.shape[1]))
