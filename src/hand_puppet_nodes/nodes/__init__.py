"""One thin node per file, each around one step or device."""

import importlib
from typing import TYPE_CHECKING, cast

from hand_puppet_nodes.errors import PuppetError, listing
from hand_puppet_nodes.formats.parameters import NODE_NAMES

if TYPE_CHECKING:
    from hand_puppet_nodes.runtime.launcher import NodeType


def find_node(executable: str) -> "NodeType":
    """A node's class. For `leap_driver`, it is `LeapDriverNode` in `leap_driver.py`."""
    if executable not in NODE_NAMES:
        raise PuppetError(f"no node is called '{executable}'; there are {listing(NODE_NAMES)}")
    module = importlib.import_module(f"{__name__}.{executable}")
    return cast("NodeType", getattr(module, executable.title().replace("_", "") + "Node"))
