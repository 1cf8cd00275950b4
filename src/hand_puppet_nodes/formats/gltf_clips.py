"""Naming, identifying and keeping the animations that a model already has."""

import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

import numpy as np

from hand_puppet_nodes.errors import printable
from hand_puppet_nodes.formats.clip_settings import Naming
from hand_puppet_nodes.formats.gltf import Gltf, reporting_damage
from hand_puppet_nodes.formats.gltf_scene import decompose
from hand_puppet_nodes.formats.gltf_schema import check_animations

_UNMOVED = {"translation": (0, 0, 0), "rotation": (0, 0, 0, 1), "scale": (1, 1, 1)}


class Origin(NamedTuple):
    """Identifies one animation of a file, however that file was opened."""

    number: int
    checksum: int


def clip_names(gltf: Gltf) -> list[str]:
    """Checks a glTF's animations against the schema, and returns their names."""
    check_animations(gltf.tree)
    return _names(gltf)


def _names(gltf: Gltf) -> list[str]:
    animations = gltf.tree.get("animations", [])
    return [str(one.get("name") or f"Clip {n}") for n, one in enumerate(animations, 1)]


def origin_of(gltf: Gltf, number: int) -> Origin:
    animation = gltf.tree["animations"][number]
    checksum = zlib.crc32(repr((animation.get("name"), animation["channels"])).encode())
    for sampler in animation["samplers"]:
        checksum = zlib.crc32(gltf.read(sampler["output"]).tobytes(), checksum)
    return Origin(number, checksum)


def has_clip(gltf: Gltf, origin: Origin) -> bool:
    with reporting_damage():
        return origin.number < len(_names(gltf)) and origin_of(gltf, origin.number) == origin


def with_room_for(
    gltf: Gltf, usual: str, naming: Naming, origin: Origin | None = None
) -> tuple[Gltf, str]:
    """Returns the model without the animations that a new one replaces, and the new one's name.

    A name from `naming` replaces any animation of that name. Otherwise only `origin` is replaced,
    and `usual` is made unique. The result shares everything else with `gltf`.
    """
    name = printable(naming.name).strip()
    names = {} if naming.only else dict(enumerate(_names(gltf)))
    if name:
        names = {number: own for number, own in names.items() if own != name}
    elif names and origin and has_clip(gltf, origin):
        del names[origin.number]
    candidates = (usual, *(f"{usual}_{number + 2}" for number in range(len(names))))
    name = name or next(one for one in candidates if one not in names.values())
    tree = {key: value for key, value in gltf.tree.items() if key != "animations"}
    tree |= {"animations": [gltf.tree["animations"][number] for number in names]} if names else {}
    return Gltf(tree, gltf.buffer), name


def add_channel(animation: dict[str, Any], target: dict[str, Any], sampler: dict[str, Any]) -> None:
    animation["channels"].append({"sampler": len(animation["samplers"]), "target": target})
    animation["samplers"].append(sampler)


@contextmanager
def keeping_clips(gltf: Gltf) -> Iterator[None]:
    """Keeps a model's animations playing the same while the block changes its rest pose.

    An animation that relied on a node's old rest gets a key with that value.
    """
    saved = [dict(node) for node in gltf.tree.get("nodes", [])] if "animations" in gltf.tree else []
    yield
    changed = {}
    for number, (before, now) in enumerate(zip(saved, gltf.tree.get("nodes", []), strict=False)):
        if before != now:
            decompose(before)
            decompose(now := dict(now))
            for path, unmoved in _UNMOVED.items():
                if not np.allclose(before.get(path, unmoved), now.get(path, unmoved), atol=1e-7):
                    changed[number, path] = np.array([before.get(path, unmoved)], "<f4")
    if changed:
        check_animations(gltf.tree)
        for animation in gltf.tree.get("animations", []):
            _hold(gltf, animation, changed)


def _hold(gltf: Gltf, animation: dict[str, Any], values: dict[tuple[int, str], Any]) -> None:
    targets = (channel["target"] for channel in animation["channels"])
    keyed = {(target.get("node"), target["path"]) for target in targets}
    if unkeyed := [channel for channel in values if channel not in keyed]:
        start = min((gltf.read(one["input"])[0, 0] for one in animation["samplers"]), default=0)
        times = gltf.add_accessor(np.array([start], "<f4"))
        for node, path in unkeyed:
            sampler = {"input": times, "output": gltf.add_accessor(values[node, path])}
            add_channel(animation, {"node": node, "path": path}, sampler)
