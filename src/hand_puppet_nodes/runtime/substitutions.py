"""The `$(...)` substitutions of ROS 2 launch files."""

import os
import re
from collections.abc import Callable, Mapping
from pathlib import Path

from hand_puppet_nodes.errors import PuppetError, listing
from hand_puppet_nodes.files import SHARE

PACKAGE = "hand_puppet_nodes"

_TOKEN = re.compile(r"\$\(|\\.|\s+|.", re.DOTALL)
_TRUTHS = {"true": True, "1": True, "false": False, "0": False}
_DEEPEST, _LONGEST = 32, 100_000


def truth(text: str) -> bool:
    if text.lower() not in _TRUTHS:
        raise PuppetError(f"'{text}' is not true or false")
    return _TRUTHS[text.lower()]


class Substitutions:
    def __init__(
        self, variables: Mapping[str, str], environment: Mapping[str, str], folder: Path
    ) -> None:
        self._variables, self._environment = variables, environment
        self._functions: dict[str, Callable[..., object]] = {
            "var": self._variable,
            "env": self._from_environment,
            "anon": lambda name: f"{name}_{os.getpid()}",
            "dirname": lambda: folder,
            "find-pkg-share": _share,
            "equals": _equal,
            "not-equals": lambda a, b: not _equal(a, b),
            "not": lambda a: not truth(a),
            "and": lambda a, b: truth(a) and truth(b),
            "or": lambda a, b: truth(a) or truth(b),
        }

    def expand(self, text: str) -> str:
        """Expands the substitutions in a text. Their results are never expanded again."""
        calls, quotes = [[""]], [""]  # the words of each open substitution, and its open quote
        room = _LONGEST
        for token in _TOKEN.findall(text):
            words, inside = calls[-1], len(calls) > 1
            if token == "$(":
                calls.append([""])
                quotes.append("")
            elif inside and token in "'\"" and quotes[-1] in ("", token):
                quotes[-1] = "" if quotes[-1] else token
            elif inside and not quotes[-1] and token == ")":
                quotes.pop()
                result = self._call(*calls.pop())
                calls[-1][-1] += result
                if (room := room - len(result)) < 0:  # a variable may be doubled again and again
                    raise PuppetError(f"substitutions give more than {_LONGEST:,} characters")
            elif inside and not quotes[-1] and token.isspace():
                words.append("")
            else:
                words[-1] += token[-1] if token.startswith("\\") else token
            if len(calls) > _DEEPEST:
                raise PuppetError(f"substitutions are nested more than {_DEEPEST} deep")
        if len(calls) > 1:
            raise PuppetError(f"'{text}' has an unclosed $(")
        return calls[0][0]

    def _call(self, name: str, *arguments: str) -> str:
        if name not in self._functions:
            raise PuppetError(
                f"$({name}) needs the real `ros2 launch`; this reads {listing(self._functions)}"
            )
        try:
            result = self._functions[name](*arguments)
        except TypeError as error:
            raise PuppetError(f"$({name}) has the wrong number of arguments") from error
        return str(result).lower() if isinstance(result, bool) else str(result)

    def _variable(self, name: str) -> str:
        if name not in self._variables:
            raise PuppetError(f"$(var {name}) is not declared before its use")
        return self._variables[name]

    def _from_environment(self, name: str, default: str | None = None) -> str:
        value = self._environment.get(name, os.environ.get(name, default))
        if value is None:
            raise PuppetError(f"the environment variable {name} is not set")
        return value


def _equal(a: str, b: str) -> bool:
    return _TRUTHS.get(a.lower(), a) == _TRUTHS.get(b.lower(), b)


def _share(package: str) -> Path:
    if package != PACKAGE:
        raise PuppetError(f"the package '{package}' needs the real `ros2 launch`")
    return SHARE
