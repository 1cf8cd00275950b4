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

_MOST_MEMORY = 8 * 2**30  # since its arrays are packed, and may unpack to any size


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
    gltf, tree = (
        Gltf({"asset": asset}),
        Tree(scene, as_bound=not with_clips or len(scene.anim_stacks) > 0),
    )
    tree.add_to(gltf)
    if with_clips:
        add_takes(gltf, tree, scene)
    add_meshes(gltf, tree, Materials(gltf, folder))
    return gltf


def main() -> None:
    answer: Gltf | str
    if sys.platform == "linux":
        import resource

        with suppress(ValueError):  # it has less already
            resource.setrlimit(resource.RLIMIT_DATA, (_MOST_MEMORY, _MOST_MEMORY))
    try:
        with np.errstate(invalid="raise", over="raise", divide="raise"):
            answer = converted(load(sys.stdin.buffer.read()), Path(sys.argv[1]), bool(sys.argv[2:]))
    except PuppetError as error:
        answer = str(error)
    except MemoryError:
        answer = "needs too much memory to read; export less of it, or export it as GLB"
    except (LookupError, ValueError, ArithmeticError) as error:
        answer = f"is damaged FBX ({error}); export it again"
    sys.stdout.buffer.write(msgspec.msgpack.encode(answer))
    sys.stdout.buffer.flush()
    os._exit(0)  # ufbx does not survive being cleared away


if __name__ == "__main__":
    main()
