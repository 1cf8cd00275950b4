"""What the page may call: the commands and switches of some nodes, with no path among them."""

from collections.abc import Callable, Mapping
from typing import Any

from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.files import names_file
from hand_puppet_nodes.runtime.bus import SET_PARAMETERS, Arguments
from hand_puppet_nodes.runtime.node import PuppetNode
from hand_puppet_nodes.settings import Rule

FindNode = Callable[[str], type[PuppetNode[Any]]]

PAGE_NODES = (
    *("hand_identifier", "puppet_mapper", "balance_controller", "ik_solver"),
    *("keyframe_recorder", "mesh_deformer", "face_controller", "renderer"),
)


def switches(node: type[PuppetNode[Any]]) -> dict[str, Rule]:
    """The parameters that the page may set. None is free text, which could be a path."""
    return {
        name: rule
        for name, rule in node.DEFAULTS.rules().items()
        if not rule.fixed and (rule.among or isinstance(rule.default, int | float))
    }


def checked_call(find_node: FindNode, service: str, given: Mapping[str, object]) -> Arguments:
    """Refuses a call that the page may not make, and otherwise returns its checked arguments."""
    node, _, name = service.partition("/")
    if node in PAGE_NODES and name == SET_PARAMETERS and (rules := switches(find_node(node))):
        if others := [one for one in given if one not in rules]:
            raise PuppetError(f"the page may not set parameter '{others[0]}'")
        return {one: rules[one].checked(one, value) for one, value in given.items()}
    if node not in PAGE_NODES or not (command := find_node(node).commands().get(name)):
        raise PuppetError(f"the page may not call '{service}'")
    texts = command.checked(given)
    if paths := [one for one, text in texts.items() if names_file(one, text)]:
        raise PuppetError(f"the page may not name a file, as parameter '{paths[0]}' does")
    return texts if command.arguments else None
