"""A subset of ROS 2's YAML launch format. Anything outside it is refused by name."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from hand_puppet_nodes.errors import PuppetError, concerning, listing
from hand_puppet_nodes.files import SHARE, read_yaml, user_path
from hand_puppet_nodes.graph.substitutions import PACKAGE, Substitutions, truth

_SUFFIX = ".launch.yaml"
_CONDITIONS = ("if", "unless")
_KEYS = {
    "arg": ("name", "default", "description", "choice"),
    "let": ("name", "value", *_CONDITIONS),
    "node": ("pkg", "exec", "name", "namespace", "output", "param", "remap", *_CONDITIONS),
}
_ROS_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_]{0,99}")


@dataclass(frozen=True)
class NodeEntry:
    executable: str
    name: str
    namespace: str  # with no leading slash
    parameters: list[Path | tuple[str, object]]  # files and single values; later ones win
    remaps: list[tuple[str, str]]


def find_launch_file(name: str) -> Path:
    shipped = {path.name.removesuffix(_SUFFIX): path for path in (SHARE / "launch").iterdir()}
    if Path(name).is_file():
        return Path(name)
    if name.removesuffix(_SUFFIX) not in shipped:
        raise PuppetError(f"{name}: no such launch file; give a path, or one of {listing(shipped)}")
    return shipped[name.removesuffix(_SUFFIX)]


def parse_arguments(words: list[str]) -> dict[str, str]:
    for word in words:
        if ":=" not in word:
            raise PuppetError(f"'{word}' is not a launch argument; write name:=value")
    return dict(word.split(":=", 1) for word in words)


def read_launch_file(path: Path, arguments: Mapping[str, str]) -> list[NodeEntry]:
    with concerning(path.name):
        if path.suffix.lower() in (".py", ".xml"):
            raise PuppetError("needs the real `ros2 launch`; this reads YAML launch files")
        document = read_yaml(path)
        if not isinstance(document, dict) or not isinstance(document.get("launch"), list):
            raise PuppetError("must hold `launch:` and a list of actions")
        reader = _Reader(path, arguments)
        for number, action in enumerate(document["launch"], 1):
            with concerning(f"action {number}"):
                try:
                    reader.read(action)
                except KeyError as error:
                    raise PuppetError(f"{error} is missing") from error
                except (AttributeError, TypeError, ValueError) as error:
                    raise PuppetError("is not laid out as an arg, a let or a node") from error
        if unknown := [name for name in arguments if name not in reader.declared]:
            raise PuppetError(f"no argument '{unknown[0]}'; there are {listing(reader.declared)}")
        if not reader.nodes:
            raise PuppetError("starts no node")
        return reader.nodes


class _Reader:
    def __init__(self, path: Path, arguments: Mapping[str, str]) -> None:
        self.nodes: list[NodeEntry] = []
        self.declared: list[str] = []
        self._variables = dict(arguments)
        self._expand = Substitutions(self._variables, path.resolve().parent).expand

    def read(self, action: dict[str, Any]) -> None:
        ((kind, entry),) = action.items()
        _require_known([kind], _KEYS)
        _require_known(entry.keys(), _KEYS[kind])
        if truth(self._expand(entry.get("unless", "false"))):
            return
        if not truth(self._expand(entry.get("if", "true"))):
            return
        if kind == "arg":
            self._declare(entry)
        elif kind == "let":
            self._variables[entry["name"]] = self._expand(entry["value"])
        else:
            self.nodes.append(self._node(entry))

    def _declare(self, entry: dict[str, Any]) -> None:
        name = entry["name"]
        self.declared.append(name)
        if name not in self._variables:
            if "default" not in entry:
                raise PuppetError(f"the argument '{name}' is required; add {name}:=VALUE")
            self._variables[name] = self._expand(entry["default"])
        choices = [choice["value"] for choice in entry.get("choice", [])]
        if choices and self._variables[name] not in choices:
            raise PuppetError(f"the argument '{name}' must be one of {listing(choices)}")

    def _node(self, entry: dict[str, Any]) -> NodeEntry:
        if (package := self._expand(entry["pkg"])) != PACKAGE:
            raise PuppetError(f"the package '{package}' needs the real `ros2 launch`")
        executable = self._expand(entry["exec"])
        name = self._expand(entry.get("name", "")) or executable
        namespace = self._expand(entry.get("namespace", "")).strip("/")
        remaps = [(self._expand(r["from"]), self._expand(r["to"])) for r in entry.get("remap", [])]
        topics = [topic.removeprefix("~").lstrip("/") for pair in remaps for topic in pair]
        for label in (name, *filter(None, [namespace]), *topics):
            if not all(map(_ROS_NAME.fullmatch, [label] if label is name else label.split("/"))):
                raise PuppetError(
                    f"'{label}' is not a ROS name; use a letter, then letters, digits or _"
                )
        parameters = [self._parameter(parameter) for parameter in entry.get("param", [])]
        return NodeEntry(executable, name, namespace, parameters, remaps)

    def _parameter(self, entry: dict[str, Any]) -> Path | tuple[str, object]:
        _require_known(entry.keys(), ("name", "value", "type", "from"))
        if "from" in entry:
            return user_path(self._expand(entry["from"]), "parameter file")
        value = entry["value"]  # its type is the setting's own, whatever `type` says
        expanded = (
            list(map(self._expand, value)) if isinstance(value, list) else self._expand(value)
        )
        return self._expand(entry["name"]), expanded


def _require_known(keys: Any, known: Any) -> None:
    for key in keys:
        if key not in known:
            raise PuppetError(
                f"'{key}' needs the real `ros2 launch`; here there are {listing(known)}"
            )
