"""Copying nodes from one glTF into another, with all that they use and nothing else."""

from copy import deepcopy
from typing import Any

from hand_puppet_nodes.formats.gltf import Gltf
from hand_puppet_nodes.formats.gltf_scene import NodeTree

INSTANCING = "EXT_mesh_gpu_instancing"
_LIGHTS, _QUANTISED = "KHR_lights_punctual", "KHR_mesh_quantization"
# The extensions that are copied. Any other may hold an index, which would go stale.
_CARRIED = ("KHR_materials_", "KHR_texture_transform", "KHR_node_visibility", _LIGHTS, INSTANCING)
_LEFT_OUT = ("KHR_materials_variants", "extras", "camera")

# The list that each key's index is into.
_LISTS = {
    "mesh": "meshes",
    "material": "materials",
    "indices": "accessors",
    "inverseBindMatrices": "accessors",
    "bufferView": "bufferViews",
    "index": "textures",
    "source": "images",
    "sampler": "samplers",
    "light": "lights",
}


def empty_gltf() -> Gltf:
    return Gltf({"asset": {"version": "2.0", "generator": "Hand Puppet"}})


def shown_roots(gltf: Gltf) -> list[int]:
    """The root nodes of the default scene, and those above the joints of that scene's skins."""
    tree, walked = gltf.tree, NodeTree(gltf)
    if not tree.get("scenes"):
        return walked.roots
    tops: dict[int, int] = {}
    for node, parent in walked.parents.items():
        tops[node] = tops.get(parent, node)
    shown = {tops[node] for node in tree["scenes"][tree.get("scene") or 0].get("nodes", [])}
    skins = {tree["nodes"][node].get("skin") for node in tops if tops[node] in shown} - {None}
    shown |= {tops[joint] for skin in skins for joint in tree["skins"][skin]["joints"]}
    return [root for root in walked.roots if root in shown]


class Copier:
    """Copies nodes from `source` to `target`, without animations or cameras.

    Nodes that are copied several times share their meshes, materials and pictures.
    """

    def __init__(self, source: Gltf, target: Gltf) -> None:
        self._source, self._target = source, target
        self._copies: dict[tuple[str, int], int] = {}
        if _QUANTISED in source.tree.get("extensionsUsed", []):
            self._declare(_QUANTISED)
        if notice := source.tree["asset"].get("copyright"):
            asset = target.tree["asset"]
            asset["copyright"] = "; ".join(filter(None, (asset.get("copyright"), str(notice))))

    def nodes(self, roots: list[int]) -> dict[int, int]:
        """Copies these nodes and all below them. Returns a map from old indices to new ones."""
        nodes, order = self._source.tree.get("nodes", []), [*roots]
        for node in order:
            order += nodes[node].get("children", [])
        start = len(self._target.tree.get("nodes", []))
        numbers = {node: start + place for place, node in enumerate(sorted(order))}
        worn = sorted({nodes[node]["skin"] for node in numbers if "skin" in nodes[node]})
        bare = [  # a skin with no mesh only marks joints
            number
            for number, skin in enumerate(self._source.tree.get("skins", []))
            if number not in worn and numbers.keys() >= {*skin["joints"]}
        ]
        skins = {skin: self._skin(skin, numbers) for skin in sorted(worn + bare)}
        for node in numbers:
            entry = self._linked(nodes[node])
            if children := entry.pop("children", None):
                entry["children"] = [numbers[child] for child in children]
            if "skin" in entry:
                entry["skin"] = skins[entry["skin"]]
            self._target.add("nodes", entry)
        return numbers

    def _skin(self, number: int, numbers: dict[int, int]) -> int:
        skin = self._linked(self._source.tree["skins"][number])
        skin["joints"] = [numbers[joint] for joint in skin["joints"]]
        skin.pop("skeleton", None)  # a hint that exporters often get wrong
        return self._target.add("skins", skin)

    def _copy(self, kind: str, number: int) -> int:
        if (kind, number) not in self._copies:
            self._copies[kind, number] = self._added(kind, number)
        return self._copies[kind, number]

    def _added(self, kind: str, number: int) -> int:
        source, target = self._source, self._target
        if kind == "lights":
            own = target.tree.setdefault("extensions", {}).setdefault(_LIGHTS, {kind: []})[kind]
            own.append(self._linked(source.tree["extensions"][_LIGHTS][kind][number]))
            return len(own) - 1
        entry = source.tree[kind][number]
        if kind == "bufferViews":
            place = {"byteOffset": target.append(source.view(number))}
            return target.add(kind, self._linked(entry) | place)
        if kind == "accessors" and self._is_packed(entry):
            # Its view may also hold the keys of every animation.
            view = source.tree["bufferViews"][entry["bufferView"]]
            start = entry.get("byteOffset", 0)
            if (size := source.size_of(entry)) + start > view["byteLength"]:
                raise ValueError(f"accessor {number} does not fit its buffer view")
            content = source.buffer[view["byteOffset"] + start : view["byteOffset"] + start + size]
            entry = {key: entry[key] for key in entry if key not in ("bufferView", "byteOffset")}
            place = {"bufferView": target.add_view(bytes(content), view.get("target"))}
            return target.add(kind, self._linked(entry) | place)
        return target.add(kind, self._linked(entry))

    def _is_packed(self, accessor: dict[str, Any]) -> bool:
        if "bufferView" not in accessor or accessor["type"] in ("MAT2", "MAT3"):
            return False
        return not self._source.tree["bufferViews"][accessor["bufferView"]].get("byteStride")

    def _linked(self, entry: dict[str, Any]) -> dict[str, Any]:
        """Copies a glTF entry and everything that it refers to, and updates its indices."""
        linked = {"extras": deepcopy(entry["extras"])} if "extras" in entry else {}
        for key, value in entry.items():
            if key in _LEFT_OUT or value is None or self._lacks_picture(value):
                continue
            if key == "extensions":
                if carried := {name: value[name] for name in value if self._declared(name)}:
                    linked[key] = self._linked(carried)
            elif key == "attributes":
                linked[key] = self._accessors(value)
            elif key == "targets":
                linked[key] = [*map(self._accessors, value)]
            elif isinstance(value, dict):
                linked[key] = self._linked(value)
            elif key == "primitives":
                linked[key] = [*map(self._linked, value)]
            elif key not in _LISTS:
                linked[key] = deepcopy(value)
            elif value >= 0:
                linked[key] = self._copy(_LISTS[key], int(value))
        return linked

    def _lacks_picture(self, use: Any) -> bool:
        """Whether `use` refers to a texture whose picture is only in an extension."""
        if not (isinstance(use, dict) and "index" in use):
            return False
        return use["index"] < 0 or "source" not in self._source.tree["textures"][int(use["index"])]

    def _accessors(self, table: dict[str, int]) -> dict[str, int]:
        return {name: self._copy("accessors", int(number)) for name, number in table.items()}

    def _declared(self, extension: str) -> bool:
        if is_carried := extension.startswith(_CARRIED) and extension not in _LEFT_OUT:
            self._declare(extension)
        return is_carried

    def _declare(self, extension: str) -> None:
        is_required = extension in self._source.tree.get("extensionsRequired", [])
        for key in ("extensionsUsed", "extensionsRequired")[: 1 + is_required]:
            self._target.tree[key] = sorted({*self._target.tree.get(key, []), extension})
