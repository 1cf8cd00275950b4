"""A subset of ROS 2's YAML launch format. Anything outside it is refused by name."""

import json
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import Any

from hand_puppet_nodes.errors import PuppetError, concerning, listing
from hand_puppet_nodes.files import SHARE, user_path
from hand_puppet_nodes.runtime.substitutions import PACKAGE, Substitutions, truth
from hand_puppet_nodes.yaml_files import read_yaml

_SUFFIX = ".launch.yaml"
_CONDITIONS = ("if", "unless")
_KEYS = {
    "arg": ("name", "default", "description", "choice"),
    "let": ("name", "value", *_CONDITIONS),
    "set_env": ("name", "value", *_CONDITIONS),
    "include": ("file", "arg", *_CONDITIONS),
    "node": ("pkg", "exec", "name", "namespace", "output", "param", "remap", *_CONDITIONS),
}
_ROS_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_]{0,99}")
_MOST_FILES = 64
_UNSET = ("unset", "")  # how a launch file leaves a parameter out; ROS ignores unknown ones

Parameter = Path | tuple[str, object]  # a file, or a name and its value


@dataclass(frozen=True)
class NodeEntry:
    executable: str
    name: str  # empty if an outside program keeps its own
    namespace: str  # with no leading slash
    parameters: list[Parameter]  # later ones win
    remaps: list[tuple[str, str]]
    outside: bool = False  # a program that is not one of our nodes
    environment: dict[str, str] = field(default_factory=dict)  # set by the launch, for all nodes

    @property
    def full_name(self) -> str:
        return str(PurePosixPath("/", self.namespace, self.name)) if self.name else self.executable


def find_launch_file(name: str) -> Path:
    files = sorted((SHARE / "launch").glob(f"*{_SUFFIX}"))
    shipped = {path.name.removesuffix(_SUFFIX): path for path in files}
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
    reader = _Reader(arguments)
    reader.read_file(path)
    with concerning(path.name):
        if unknown := [name for name in arguments if name not in reader.declared]:
            raise PuppetError(f"no argument '{unknown[0]}'; there are {listing(reader.declared)}")
        if not reader.nodes:
            raise PuppetError("starts no node")
    return reader.nodes


def ros_arguments(
    name: str, namespace: str, remaps: Sequence[tuple[str, str]], parameters: Sequence[Parameter]
) -> list[str]:
    """A node's name, namespace, remappings and parameters, as ROS 2 command-line arguments."""
    arguments = ["--ros-args"]
    for old, new in [("__node", name), ("__ns", namespace and f"/{namespace}"), *remaps]:
        if new:
            arguments += ["-r", f"{old}:={new}"]
    for source in parameters:
        if isinstance(source, Path):
            arguments += ["--params-file", str(source)]
        elif source[1] not in ((), []):  # ROS has no empty list; the default then stands
            arguments += ["-p", f"{source[0]}:={json.dumps(source[1], ensure_ascii=False)}"]
    return arguments


class _Reader:
    """Reads a launch file and those that it includes, which share their variables as in ROS 2."""

    def __init__(self, arguments: Mapping[str, str]) -> None:
        self.nodes: list[NodeEntry] = []
        self.declared: list[str] = []
        self._variables = dict(arguments)
        self._environment: dict[str, str] = {}
        self._open: list[Path] = []  # each includes the next
        self._files_read = 0

    def read_file(self, path: Path) -> None:
        with concerning(path.name):
            actions = _actions(path)
            if path.resolve() in self._open:
                raise PuppetError("includes itself")
            self._files_read += 1
            if self._files_read > _MOST_FILES:
                raise PuppetError(f"a launch may read at most {_MOST_FILES} files")
            self._open.append(path.resolve())
            for number, action in enumerate(actions, 1):
                with concerning(f"action {number}"):
                    try:
                        self._read(action)
                    except KeyError as error:
                        raise PuppetError(f"{error} is missing") from error
                    except (AttributeError, TypeError, ValueError) as error:
                        raise PuppetError(f"is not laid out as one of {listing(_KEYS)}") from error
            self._open.pop()

    def _expand(self, text: str) -> str:
        return Substitutions(self._variables, self._environment, self._open[-1].parent).expand(text)

    def _read(self, action: dict[str, Any]) -> None:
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
        elif kind == "set_env":
            if not _ROS_NAME.fullmatch(name := self._expand(entry["name"])):
                raise PuppetError(f"'{name}' is not the name of an environment variable")
            self._environment[name] = self._expand(entry["value"])
        elif kind == "include":
            self._include(entry)
        else:
            self.nodes.append(self._node(entry))

    def _declare(self, entry: dict[str, Any]) -> None:
        name = entry["name"]
        if name not in self.declared:
            self.declared.append(name)
        if name not in self._variables:
            if "default" not in entry:
                raise PuppetError(f"the argument '{name}' is required; add {name}:=VALUE")
            self._variables[name] = self._expand(entry["default"])
        choices = [choice["value"] for choice in entry.get("choice", [])]
        if choices and self._variables[name] not in choices:
            raise PuppetError(f"the argument '{name}' must be one of {listing(choices)}")

    def _include(self, entry: dict[str, Any]) -> None:
        path = user_path(self._expand(entry["file"]), "included file")
        for argument in entry.get("arg", []):
            _require_known(argument.keys(), ("name", "value"))
            self._variables[self._expand(argument["name"])] = self._expand(argument["value"])
        self.read_file(path)

    def _node(self, entry: dict[str, Any]) -> NodeEntry:
        outside = "pkg" not in entry
        if not outside and (package := self._expand(entry["pkg"])) != PACKAGE:
            raise PuppetError(f"the package '{package}' needs the real `ros2 launch`")
        executable = self._expand(entry["exec"])
        name = self._expand(entry.get("name", "")) or ("" if outside else executable)
        namespace = self._expand(entry.get("namespace", "")).strip("/")
        remaps = [(self._expand(r["from"]), self._expand(r["to"])) for r in entry.get("remap", [])]
        topics = [topic.removeprefix("~").lstrip("/") for pair in remaps for topic in pair]
        for label in (*filter(None, [name, namespace]), *topics):
            if not all(map(_ROS_NAME.fullmatch, [label] if label is name else label.split("/"))):
                raise PuppetError(
                    f"'{label}' is not a ROS name; use a letter, then letters, digits or _"
                )
        parameters = [self._parameter(parameter, outside) for parameter in entry.get("param", [])]
        parameters = [one for one in parameters if one != _UNSET]
        return NodeEntry(
            executable, name, namespace, parameters, remaps, outside, self._environment
        )

    def _parameter(self, entry: dict[str, Any], outside: bool) -> Parameter:
        _require_known(entry.keys(), ("name", "value", "type", "from"))
        if "from" in entry:
            return user_path(self._expand(entry["from"]), "parameter file")
        # Our nodes take text, and give it their setting's own type whatever `type` says.
        kind = entry.get("type", "").removeprefix("list_of_") if outside else "str"
        name, value = self._expand(entry["name"]), entry["value"]
        if isinstance(value, list):
            return name, [_typed(self._expand(item), kind) for item in value]
        return name, _typed(self._expand(value), kind)


def _actions(path: Path) -> list[Any]:
    if path.suffix.lower() in (".py", ".xml"):
        raise PuppetError("needs the real `ros2 launch`; this reads YAML launch files")
    document = read_yaml(path)
    if not isinstance(document, dict) or not isinstance(document.get("launch"), list):
        raise PuppetError("must hold `launch:` and a list of actions")
    return list(document["launch"])


def _typed(text: str, kind: str) -> object:
    """The text as a number or a boolean if it reads as one, unless `kind` is "str"."""
    with suppress(ValueError, OverflowError, RecursionError):
        if kind != "str" and isinstance(value := json.loads(text.lower()), int | float):
            return float(value) if kind == "float" else value
    return text


def _require_known(keys: Any, known: Any) -> None:
    for key in keys:
        if key not in known:
            raise PuppetError(
                f"'{key}' needs the real `ros2 launch`; here there are {listing(known)}"
            )
