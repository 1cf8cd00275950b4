"""The table of tools."""

from collections.abc import Callable
from typing import Any

from hand_puppet_nodes.cleaning.feet import plant
from hand_puppet_nodes.cleaning.mirroring import mirror
from hand_puppet_nodes.cleaning.physics import physics
from hand_puppet_nodes.cleaning.settings import Tool
from hand_puppet_nodes.cleaning.shaping import exaggerate, offset, overlap
from hand_puppet_nodes.cleaning.smoothing import smooth
from hand_puppet_nodes.cleaning.subject import Subject
from hand_puppet_nodes.cleaning.timing import retime, reverse, trim

_TOOLS: list[Callable[[Subject, Any], Subject]] = [
    *(offset, smooth, retime, trim, reverse, mirror, exaggerate, overlap, plant, physics)
]


def apply(subject: Subject, tool: Tool) -> Subject:
    """Runs the tool that these settings are for, which is found by its annotation."""
    act = next(one for one in _TOOLS if isinstance(tool, one.__annotations__["tool"]))
    return act(subject, tool)
