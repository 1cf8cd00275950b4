"""Finding a glTF's face: VRM expressions, named morph targets, and eye and jaw bones."""

import math
from collections.abc import Collection, Iterator
from contextlib import suppress
from typing import Any

from hand_puppet_nodes.errors import printable
from hand_puppet_nodes.face.channels import ANGLES, BLINKS, LOOKS, VOWELS, WIDEST_GAZE
from hand_puppet_nodes.face.links import JAW, links_of
from hand_puppet_nodes.face.naming import channel_of
from hand_puppet_nodes.formats.gltf import Gltf
from hand_puppet_nodes.rig.face import MOST_CHANNELS, FaceRig, Morph, Shape

Tree = dict[str, Any]

_OVERRIDES = {"overrideBlink": BLINKS, "overrideMouth": VOWELS, "overrideLookAt": LOOKS}
_OPENERS = {"jawOpen", "aa", "mouthOpen"}
_DAMAGE = (AttributeError, KeyError, TypeError, ValueError, IndexError, OverflowError)
_LONGEST_NAME = 100


def read_face(gltf: Gltf, roles: Collection[str]) -> FaceRig:
    """Finds a model's face rig.

    Damaged expressions are left out, as the body can do without them.
    """
    tree = gltf.tree
    named: dict[str, list[Morph]] = {}
    for node in range(len(tree.get("nodes", []))):
        for target, name in enumerate(_target_names(gltf, node)):
            named.setdefault(name, []).append((node, target))
    known = {morph for morphs in named.values() for morph in morphs}
    plain = {name: [(*morph, 1.0) for morph in morphs] for name, morphs in named.items()}
    shapes: dict[str, Shape] = {}
    holds: dict[str, list[str]] = {}
    with suppress(*_DAMAGE):
        for name, binds, binary, held in _expressions(tree):
            if morphs := sorted(one for one in binds if one[:2] in known and 0 < one[2] <= 1):
                is_plain = not binary and morphs in plain.values()
                shapes.setdefault(name, Shape(morphs, binary, is_plain))
                holds.setdefault(name, held)
    eye_turn = _eye_turn(tree) if {"leftEye", "rightEye"} <= {*roles} else 0.0
    if eye_turn:
        shapes |= dict.fromkeys(LOOKS, Shape())
    declared, taken = {*shapes, *ANGLES, JAW}, [one.morphs for one in shapes.values() if one.plain]
    for name, morphs in plain.items():
        if morphs not in taken:
            free = (one for one in (channel_of(name), name) if one not in declared)
            channel = next(free, f"{name} morph")  # meshes may spell one shape differently
            shapes[channel] = Shape(shapes.get(channel, Shape()).morphs + morphs, plain=True)
    shapes = dict([*shapes.items()][: MOST_CHANNELS // 2])
    if "jaw" in roles and not _OPENERS & shapes.keys():
        shapes[JAW] = Shape()
    links = links_of(shapes)
    for name in holds.keys() & links.keys():
        links[name] |= {shape: -1.0 for shape in holds[name] if shape in shapes and shape != name}
    return FaceRig(shapes, links, eye_turn)


def _target_names(gltf: Gltf, node: int) -> list[str]:
    """The names of a node's morph targets.

    An unnamed target is called after its mesh, so that it shares no channel with another mesh's.
    """
    entry, names = gltf.tree["nodes"][node], list[str]()
    with suppress(*_DAMAGE):
        title = gltf.tree["meshes"][entry["mesh"]].get("name") or entry.get("name") or "Mesh"
        for place, name in enumerate(map(_clean, gltf.target_names(entry["mesh"]))):
            names.append(
                _clean(f"{title} {place + 1}") if name in ("", f"target_{place}") else name
            )
    return names


def _clean(name: object) -> str:
    """A name without commas or equals signs, which separate the entries in a list of channels."""
    words = printable(str(name)).replace(",", " ").replace("=", " ").split()
    return " ".join(words)[:_LONGEST_NAME]


def _expressions(tree: Tree) -> Iterator[tuple[str, list[tuple[int, int, float]], bool, list[str]]]:
    """Yields each VRM expression's name, binds, whether it is binary, and what it overrides."""
    extensions = tree.get("extensions", {})
    expressions = extensions.get("VRMC_vrm", {}).get("expressions") or {}
    for kind in ("preset", "custom"):
        for name, one in (expressions.get(kind) or {}).items():
            binds = [
                (int(bind["node"]), int(bind["index"]), min(float(bind["weight"]), 1.0))
                for bind in one.get("morphTargetBinds") or []
            ]
            overrides = (own for key, own in _OVERRIDES.items() if one.get(key, "none") != "none")
            held = [shape for shapes in overrides for shape in shapes]
            yield channel_of(_clean(name)), binds, bool(one.get("isBinary")), held
    groups = (extensions.get("VRM", {}).get("blendShapeMaster") or {}).get("blendShapeGroups")
    for group in groups or []:
        preset = group.get("presetName") or "unknown"
        binds = [
            (node, int(bind["index"]), min(float(bind.get("weight", 100)) / 100, 1.0))
            for bind in group.get("binds") or []
            for node, entry in enumerate(tree["nodes"])
            if entry.get("mesh") == bind["mesh"]
        ]
        name = _clean(group.get("name") or preset if preset == "unknown" else preset)
        yield channel_of(name), binds, bool(group.get("isBinary")), []


def _eye_turn(tree: Tree) -> float:
    """How far the eye bones may turn, in radians.

    It is 0 if a VRM looks with expressions instead.
    """
    extensions = tree.get("extensions", {})
    with suppress(*_DAMAGE):
        if look := extensions.get("VRMC_vrm", {}).get("lookAt"):
            is_bone, most = look.get("type", "bone") == "bone", "outputScale"
            outer = look.get("rangeMapHorizontalOuter", {})
        else:
            look, most = extensions["VRM"]["firstPerson"], "yRange"
            is_bone = look.get("lookAtTypeName", "Bone") == "Bone"
            outer = look.get("lookAtHorizontalOuter", {})
        return min(abs(math.radians(outer.get(most, 10))), WIDEST_GAZE) if is_bone else 0.0
    return WIDEST_GAZE
