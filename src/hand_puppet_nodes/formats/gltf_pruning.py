"""Taking out of a glTF the accessors that nothing uses, and their bytes."""

from collections.abc import Iterator
from typing import Any

from hand_puppet_nodes.formats.gltf import Gltf

_Reference = tuple[dict[str, Any], str]  # an object, and its key that holds an index

_ACCESSOR_KEYS = {"indices", "inverseBindMatrices", "input", "output"}
# These hold indices under keys of their own, which would go stale.
_OPAQUE = ("EXT_structural_metadata", "EXT_feature_metadata", "EXT_mesh_manifold", "MPEG_")


def prune(gltf: Gltf) -> None:
    tree = gltf.tree
    if any(name.startswith(_OPAQUE) for name in tree.get("extensionsUsed", [])):
        return
    dropped = _keep_used(tree, "accessors", [*_accessor_references(tree)])
    if not dropped:
        return
    shared = {accessor.get("bufferView") for accessor in dropped} - {None}
    for accessor in tree.get("accessors", []):
        if accessor.get("bufferView") in shared:
            _give_own_view(gltf, accessor)
    references = [(one, "bufferView") for one in _objects(tree) if _has_index(one, "bufferView")]
    _keep_used(tree, "bufferViews", references)
    gltf.compact()


def _keep_used(tree: dict[str, Any], kind: str, references: list[_Reference]) -> list[Any]:
    """Drops the entries of one kind that nothing refers to, and returns them."""
    entries, wanted = tree.pop(kind, []), [holder[key] for holder, key in references]
    used = {old: new for new, old in enumerate(sorted(set(wanted) & set(range(len(entries)))))}
    for (holder, key), old in zip(references, wanted, strict=True):
        holder[key] = used.get(old, old)
    if used:
        tree[kind] = [entries[old] for old in used]
    return [entry for old, entry in enumerate(entries) if old not in used]


def _give_own_view(gltf: Gltf, accessor: dict[str, Any]) -> None:
    """Gives an accessor a view of its own, as exporters often put all their keys in one."""
    view = gltf.tree["bufferViews"][accessor["bufferView"]]
    if "byteStride" not in view and accessor["type"] not in ("MAT2", "MAT3"):
        start = view["byteOffset"] + accessor.pop("byteOffset", 0)
        own = view | {"byteOffset": start, "byteLength": gltf.size_of(accessor)}
        accessor["bufferView"] = gltf.add("bufferViews", own)


def _accessor_references(tree: dict[str, Any]) -> Iterator[_Reference]:
    for entry in _objects([tree.get(kind) for kind in ("meshes", "nodes", "skins", "animations")]):
        yield from ((entry, key) for key in _ACCESSOR_KEYS if _has_index(entry, key))
        targets = entry.get("targets")
        for table in (entry.get("attributes"), *(targets if isinstance(targets, list) else ())):
            if isinstance(table, dict):
                yield from ((table, key) for key in table if _has_index(table, key))


def _has_index(entry: dict[str, Any], key: str) -> bool:
    return isinstance(entry.get(key), int | float)


def _objects(value: Any) -> Iterator[dict[str, Any]]:
    """Every JSON object at any depth, but for those in an application's own `extras`."""
    if isinstance(value, dict):
        yield value
        value = [item for key, item in value.items() if key != "extras"]
    for item in value if isinstance(value, list) else ():
        if isinstance(item, dict | list):
            yield from _objects(item)
