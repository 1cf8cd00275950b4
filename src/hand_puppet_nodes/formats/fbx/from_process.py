"""The reader's process: FBX comes in, and a glTF or the reason for refusing it goes out."""

import ctypes
import os
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
import ufbx

from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.formats.fbx.from_materials import Materials
from hand_puppet_nodes.formats.fbx.from_meshes import add_meshes
from hand_puppet_nodes.formats.fbx.from_nodes import Tree
from hand_puppet_nodes.formats.fbx.from_takes import add_takes
from hand_puppet_nodes.formats.gltf import Gltf

# FBX arrays are compressed, and may expand to any size. Real files need far less than this.
_MOST_MEMORY, _LEAST_MEMORY, _DENSEST = 8 * 2**30, 2**28, 200
_TOO_LARGE = "needs too much memory to read; export less of it, or export it as GLB"


def load(content: bytes) -> Any:
    try:
        scene = ufbx.load_memory(
            content,
            file_format=ufbx.FileFormat.FBX,
            target_axes=ufbx.axes_right_handed_y_up,
            target_unit_meters=1.0,
            space_conversion=ufbx.SpaceConversion.MODIFY_GEOMETRY,
            handedness_conversion_axis=ufbx.MirrorAxis.X,
            generate_missing_normals=True,
            clean_skin_weights=True,
            use_blender_pbr_material=True,
        )
    except ufbx.OutOfMemoryError as error:
        raise PuppetError(_TOO_LARGE) from error
    except ufbx.UfbxError as error:
        raise PuppetError(f"is not a whole FBX file ({error}); copy or export it again") from error
    # ufbx 0.0.5 hands out elements without counting the reference, and so frees them while in use.
    for element in [scene, *scene.elements]:
        ctypes.c_ssize_t.from_address(id(element)).value += 2**30
    return scene


def converted(scene: Any, folder: Path, with_clips: bool) -> Gltf:
    up = ("x", "-x", "y", "-y", "z", "-z", "y")[scene.settings.axes.up]
    declared = {"unit_metres": float(f"{scene.settings.unit_meters:.6g}"), "up": up}
    asset = {"version": "2.0", "generator": "Hand Puppet", "extras": {"fbx": declared}}
    gltf = Gltf({"asset": asset})
    tree = Tree(scene, as_bound=not with_clips or len(scene.anim_stacks) > 0)
    tree.add_to(gltf)
    add_takes(gltf, tree, scene, at_least_one=with_clips)
    add_meshes(gltf, tree, Materials(gltf, folder))
    return gltf


def _allow(more: int) -> None:
    """Limits this process's memory to `more` bytes beyond what it uses now, on Linux."""
    if sys.platform == "linux":
        import resource

        with suppress(ValueError, OSError):  # it has less already
            used = int(Path("/proc/self/statm").read_text().split()[5]) * resource.getpagesize()
            ceiling = resource.getrlimit(resource.RLIMIT_DATA)[1]
            resource.setrlimit(resource.RLIMIT_DATA, (used + min(more, _MOST_MEMORY), ceiling))


def main() -> None:
    answer: Gltf | str
    try:
        content = sys.stdin.buffer.read()
        _allow(_LEAST_MEMORY + _DENSEST * len(content))
        scene = load(content)
        _allow(_MOST_MEMORY)  # a few keys may stand for many frames
        with np.errstate(invalid="raise", over="raise", divide="raise"):
            answer = converted(scene, Path(sys.argv[1]), bool(sys.argv[2:]))
    except PuppetError as error:
        answer = str(error)
    except MemoryError:
        answer = _TOO_LARGE
    except (LookupError, ValueError, ArithmeticError) as error:
        answer = f"is damaged FBX ({error}); export it again"
    sys.stdout.buffer.write(msgspec.msgpack.encode(answer))
    sys.stdout.buffer.flush()
    os._exit(0)  # ufbx does not survive being cleared away


if __name__ == "__main__":
    main()
