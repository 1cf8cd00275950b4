"""Schemes as YAML: a user's file, a shipped one, or the text itself."""

import re
from contextlib import suppress
from functools import cache
from typing import Any

import msgspec
import yaml

from hand_puppet_nodes.errors import PuppetError, concerning, listing, printable
from hand_puppet_nodes.files import MEGABYTE, SHARE, user_path
from hand_puppet_nodes.performance.strings.scheme import (
    BUILT_IN,
    FINGER_INPUTS,
    MOST_TIES,
    Scheme,
    Tie,
)
from hand_puppet_nodes.yaml_files import parse_yaml, read_yaml, require_version_1

_FOLDER, _ENDING = SHARE / "config", ".scheme.yaml"
_KEYS = ("version", "name", "base", "ties")
_LONGEST_NAME = 60
_YES_OR_NO = {"yes": "true", "on": "true", "no": "false", "off": "false"}


@cache
def scheme_names() -> tuple[str, ...]:
    return (
        *BUILT_IN,
        *sorted(path.name.removesuffix(_ENDING) for path in _FOLDER.glob(f"*{_ENDING}")),
    )


def read_scheme(given: str) -> Scheme:
    """The scheme for a name, a file's path, or the text that `as_setting` gave."""
    if (name := given.strip().lower() or BUILT_IN[0]) in BUILT_IN:
        return Scheme(1, name, name)
    if name.startswith("{"):
        with concerning("scheme"):
            return parse_scheme(given, "mine")
    path = _FOLDER / (name + _ENDING) if name in scheme_names() else user_path(given, "scheme")
    with concerning(path):
        if not path.exists():
            raise PuppetError(f"is no scheme; give a file, or one of {listing(scheme_names())}")
        return _scheme(read_yaml(path), path.stem.removesuffix(".scheme"))


def parse_scheme(text: str, name: str) -> Scheme:
    if len(content := text.encode(errors="replace")) > MEGABYTE:
        raise PuppetError("is larger than the limit of 1 MB")
    return _scheme(parse_yaml(content), name)


def as_setting(scheme: Scheme) -> str:
    """A scheme as a parameter's value. It holds the whole content, so a take needs no file."""
    is_built_in = scheme == Scheme(1, scheme.name, scheme.name) and scheme.name in BUILT_IN
    return scheme.name if is_built_in else msgspec.json.encode(scheme).decode()


def with_own_scheme(kept: dict[str, str], before: object, after: object) -> dict[str, str]:
    """The user's own schemes by name, after the setting changes from `before` to `after`.

    A scheme is dropped only when it is renamed.
    """
    old, new = _own(before), _own(after)
    if old and new and new.name not in kept and msgspec.structs.replace(old, name=new.name) == new:
        kept, old = {name: one for name, one in kept.items() if name != old.name}, None
    return kept | {scheme.name: as_setting(scheme) for scheme in (old, new) if scheme}


def _own(setting: object) -> Scheme | None:
    with suppress(PuppetError):
        if isinstance(setting, str) and setting.startswith("{"):
            scheme = read_scheme(setting)
            if scheme.name not in scheme_names() or scheme != read_scheme(scheme.name):
                return scheme
    return None


def as_text(scheme: Scheme) -> str:
    fields = {"version": 1} | _stated(scheme) | {"ties": [*map(_stated, scheme.ties)]}
    return yaml.safe_dump(fields, sort_keys=False, default_flow_style=None, allow_unicode=True)


def _stated(value: msgspec.Struct) -> dict[str, object]:
    """A struct's fields that differ from their defaults."""
    fields = ((one, getattr(value, one.name)) for one in msgspec.structs.fields(value))
    return {one.name: given for one, given in fields if given != one.default}


def _scheme(document: object, name: str) -> Scheme:
    fields = _fields(document, _KEYS, "must hold `version: 1` and a list of `ties`")
    if "version" not in fields:
        raise PuppetError("has no version; begin it with `version: 1`")
    require_version_1(fields["version"], "scheme")
    if (base := _word(fields.get("base", ""))) not in ("", *BUILT_IN):
        raise PuppetError(f"its base must be one of {listing(BUILT_IN)}, not '{base}'")
    if not isinstance(entries := fields.get("ties") or [], list):
        raise PuppetError("its ties must be a list, each beginning with `- `")
    if len(entries) > MOST_TIES:
        raise PuppetError(f"has more than {MOST_TIES} ties")
    if not isinstance(name := fields.get("name") or name, str):
        raise PuppetError("its name must be text")
    ties = []
    for number, entry in enumerate(entries, 1):
        with concerning(f"tie {number}"):
            ties.append(_tie(entry))
    return Scheme(1, printable(name).strip()[:_LONGEST_NAME] or "mine", base, tuple(ties))


def _tie(entry: object) -> Tie:
    fields = _fields(entry, Tie.__struct_fields__, "must have a source, an input and a joint")
    if missing := [key for key in ("source", "input", "joint") if not fields.get(key)]:
        raise PuppetError(f"has no {missing[0]}")
    fields |= {key: _word(fields[key]) for key in fields.keys() & {"source", "input", "output"}}
    fields.setdefault("output", FINGER_INPUTS.get(fields["input"], fields["input"]))
    if optional := _word(fields.get("optional", "")):
        fields["optional"] = _YES_OR_NO.get(optional, optional)
    for key in fields.keys() & {"gain", "limits", "bones", "lag"}:
        fields[key] = _numbers(key, fields[key])
    try:
        return msgspec.convert(fields, Tie, strict=False)
    except msgspec.ValidationError as error:
        reason, _, place = str(error).partition(" - at `$.")
        raise PuppetError(f"{place.rstrip('`')}: {reason}" if place else reason) from error


def _fields(entry: object, keys: tuple[str, ...], cure: str) -> dict[str, Any]:
    if not isinstance(entry, dict):
        raise PuppetError(cure)
    fields = {key.strip().lower(): value for key, value in entry.items()}
    if unknown := [key for key in fields if key not in keys]:
        hint = "; write decimals with a point" if unknown[0].isdigit() else ""
        raise PuppetError(f"'{unknown[0]}' is not one of {listing(keys)}{hint}")
    if len(fields) < len(entry):
        raise PuppetError("a key is given twice; keep one")
    return fields


def _word(value: object) -> str:
    return re.sub(r"[\s_-]+", " ", value).strip().lower() if isinstance(value, str) else "a list"


def _numbers(key: str, value: Any) -> object:
    try:
        return [*map(float, value)] if isinstance(value, list) else float(value)
    except (ValueError, TypeError) as error:
        kind = "two numbers, as in [-30, 45]" if key == "limits" else "a number, as in 1.5"
        raise PuppetError(f"its {key} must be {kind}") from error
