"""What Blender makes of a file: an importer that shares no code with ours."""

import json
import os
import shutil
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from tests.support.data import need


@dataclass(frozen=True)
class Imported:
    """In metres, with y up."""

    heads: dict  # each bone's (times, 3) world positions, by name
    duration: float  # seconds from the first key to the last
    rate: float  # the scene's frames a second
    bounds: np.ndarray  # (times, 2, 3), the lowest and highest corner of the skinned meshes, or NaN
    pictures: int  # images with pixels in them
    actions: list  # their names
    shapes: dict  # each shape key's value at those times, by name
    objects: dict  # each object's (times, 4, 4) world matrices, by name, with z up
    cameras: dict  # each one's vertical field of view, by its object's name
    zooms: dict  # the same at each of those times
    boxes: dict  # each mesh's (times, 2, 3) corners, by its object's name


def blender_imports(times_by_path):
    """Import each .glb, .bvh or .fbx in one run, and look at those seconds after its first key."""
    need(shutil.which("blender"), "Blender")
    jobs = [(str(path), [float(time) for time in times]) for path, times in times_by_path.items()]
    script = Path(__file__).with_name("blender_script.py")
    with tempfile.TemporaryDirectory() as folder:
        answer = Path(folder) / "answer.json"
        # Blender finds its Python by the PATH, and must not find ours.
        result = subprocess.run(
            [
                shutil.which("blender"),
                "-b",
                "--factory-startup",
                "--python-exit-code",
                "1",
                "-P",
                script,
            ],
            input=json.dumps({"jobs": jobs, "answer": str(answer)}),
            env={"PATH": os.defpath, "HOME": folder},
            capture_output=True,
            text=True,
        )
        assert result.returncode == 0, result.stdout[-2000:] + result.stderr[-2000:]
        seen = json.loads(answer.read_text())
    return {path: _imported(**one) for path, one in zip(times_by_path, seen, strict=True)}


def _imported(heads, bounds, **rest):
    return Imported(
        {name: np.array(h) for name, h in heads.items()}, bounds=np.array(bounds), **rest
    )
