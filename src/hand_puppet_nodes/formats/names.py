"""Nodes' names, which files may repeat and a rig may not."""

from collections.abc import Iterable


def unique_names(candidates: Iterable[tuple[int, str]]) -> dict[int, str]:
    """By node. The first to ask for a name keeps it, and a later one has its number added."""
    nodes: dict[str, int] = {}
    for node, name in candidates:
        while name in nodes:
            name += f"_{node}"
        nodes[name] = node
    return {node: name for name, node in nodes.items()}
