"""ROS 2 parameter files, for launching and for the offline commands alike."""

from collections.abc import Collection
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from hand_puppet_nodes.errors import PuppetError, concerning, listing
from hand_puppet_nodes.yaml_files import read_yaml

_MARKER = "ros__parameters"
_DEEPEST = 8

NODE_NAMES = (
    *("demo_driver", "leap_driver", "hmd_driver", "hand_identifier", "puppet_mapper", "grabber"),
    *("balance_controller", "ik_solver", "renderer", "keyframe_recorder"),
    *("bag_recorder", "bag_player", "webcam_driver"),
    *("wiimote_driver", "handle_tracker", "mesh_deformer"),
    *("marker_player", "finger_solver", "vmc_sender", "vmc_receiver", "face_controller"),
)


@dataclass(frozen=True)
class ParameterFile:
    sections: list[tuple[str, dict[str, Any]]]  # a pattern of node names, and its values

    def values(
        self, node: str, known: Collection[str], namespace: str | None = None
    ) -> dict[str, Any]:
        """The values for a node in `namespace`, or in any namespace if that is None.

        A section with a wildcard gives only the parameters in `known`.
        """
        found: dict[str, Any] = {}
        for pattern, values in self.sections:
            space, _, name = pattern.rpartition("/")
            if name == "**":
                space, name = pattern, "*"
            # ROS would match a bare name only outside any namespace, which nobody here means.
            inside = (
                namespace is None
                or not space
                or any(
                    fnmatchcase(f"/{namespace}".rstrip("/"), form)
                    for form in (space, space.replace("/**", ""))
                )
            )
            if inside and fnmatchcase(node, name):
                found |= {k: v for k, v in values.items() if name == node or k in known}
        return found

    def require_nodes(self, names: Collection[str]) -> None:
        """Refuses a section for an unknown node, so that a misspelt name is not ignored."""
        for pattern, _ in self.sections:
            name = pattern.rpartition("/")[2]
            if "*" not in name and name not in {*names, *NODE_NAMES}:
                raise PuppetError(f"no node is called '{name}'; there are {listing(NODE_NAMES)}")


def read_parameters(path: Path, other_nodes: Collection[str] = ()) -> ParameterFile:
    with concerning(path):
        file = ParameterFile(_sections(read_yaml(path) or {}, ""))
        file.require_nodes(other_nodes)
        return file


def _sections(tree: object, name: str) -> list[tuple[str, dict[str, Any]]]:
    if not isinstance(tree, dict) or name.count("/") > _DEEPEST:
        raise PuppetError(f"'{name or 'the file'}' must hold a node's name, then `{_MARKER}:`")
    sections = []
    for key, below in tree.items():
        if key != _MARKER:
            sections += _sections(below, f"{name}/{key.strip('/')}")
        elif name and isinstance(below or {}, dict):
            sections.append((name, below or {}))
        else:
            raise PuppetError(
                f"`{_MARKER}:` must follow a node's name and hold `name: value` lines"
            )
        if len(sections) > 1000:
            raise PuppetError("has more than 1,000 sections")
    return sections
