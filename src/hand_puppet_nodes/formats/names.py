"""Making node names unique, since a file may repeat a name and a rig may not."""

from collections.abc import Iterable


def unique_names(candidates: Iterable[tuple[int, str]]) -> dict[int, str]:
    """A name for each node.

    The first to have a name keeps it, and later ones get their index added.
    """
    nodes: dict[str, int] = {}
    for node, name in candidates:
        while name in nodes:
            name += f"_{node}"
        nodes[name] = node
    return {node: name for name, node in nodes.items()}
