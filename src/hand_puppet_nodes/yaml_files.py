"""Reading the YAML that users write, within bounds."""

import re
from collections.abc import Hashable
from pathlib import Path
from typing import Any

import yaml

from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.files import MEGABYTE, read_bytes

_DEEPEST_YAML = 32
_BAD_ESCAPE = "has a \\ escape that is no letter; put that text in single quotes"


class _UniqueKeys(yaml.constructor.BaseConstructor):
    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Hashable, Any]:
        seen = set()
        for key, _ in node.value:
            if isinstance(key, yaml.ScalarNode):
                if key.value in seen:
                    line = key.start_mark.line + 1
                    raise PuppetError(f"line {line}: '{key.value}' is given twice; keep one")
                seen.add(key.value)
        return super().construct_mapping(node, deep)

    def construct_scalar(self, node: yaml.ScalarNode) -> str:
        text = super().construct_scalar(node)
        if not node.style and ":\N{NO-BREAK SPACE}" in text:  # meant as a key
            line = node.start_mark.line + 1
            raise PuppetError(f"line {line}: has a no-break space after a colon; retype it")
        return text


class _TextLoader(_UniqueKeys, yaml.BaseLoader):
    pass


def read_yaml(path: Path) -> Any:
    return parse_yaml(read_bytes(path, MEGABYTE))


def parse_yaml(content: bytes) -> Any:
    """Parses YAML, leaving every scalar as text so that a bone `no` or `007` keeps its name."""
    try:
        return _bounded(yaml.load(content, _TextLoader))
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        unseen = error.problem_mark and "\N{NO-BREAK SPACE}" in (error.problem_mark.buffer or "")
        cause = "; it has no-break spaces, so retype those" if unseen else ""
        cause = "; indent with spaces, not tabs" if "'\\t'" in str(error.problem) else cause
        raise PuppetError(f"line {line}: not valid YAML: {error.problem}{cause}") from error
    except yaml.YAMLError as error:
        raise PuppetError("is not a YAML file; save it as UTF-8 text") from error
    except (ValueError, OverflowError) as error:
        raise PuppetError(_BAD_ESCAPE) from error
    except RecursionError as error:
        raise PuppetError("is nested too deeply") from error


def require_version_1(given: object, kind: str) -> None:
    if not re.fullmatch(r"1(\.0+)?", str(given).strip()):
        cure = "upgrade Hand Puppet" if str(given)[:1].isdigit() else "write `version: 1`"
        raise PuppetError(f"is not a version 1 {kind}; {cure}")


def _bounded(document: Any) -> Any:
    """Refuses a document that is too large or deep, as aliases can make even a small file."""
    level, room = [document or ""], 4 * MEGABYTE
    for _ in range(_DEEPEST_YAML):
        if (room := room - sum(map(len, level))) < 0:
            raise PuppetError("its aliases make it larger than the limit of 4 MB")
        if re.search("[\0\ud800-\udfff]", "".join(one for one in level if isinstance(one, str))):
            raise PuppetError(_BAD_ESCAPE)
        holders = [one for one in level if not isinstance(one, str)]
        level = [item for one in holders for item in one]
        level += [item for one in holders if isinstance(one, dict) for item in one.values()]
    if level:
        raise PuppetError("is nested too deeply")
    return document
