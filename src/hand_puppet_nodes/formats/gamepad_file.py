"""Gamepad bindings: those in config/gamepad.yaml, with a user's own file over them."""

import re
from contextlib import suppress
from pathlib import Path
from typing import Any

from hand_puppet_nodes.errors import PuppetError, concerning, listing
from hand_puppet_nodes.files import SHARE
from hand_puppet_nodes.posing.gamepad.bindings import Bindings, Chord, Control
from hand_puppet_nodes.yaml_files import read_yaml, require_version_1

_USUAL = SHARE / "config" / "gamepad.yaml"
_HEADINGS = ("version", "dead_zone", "controls", "actions")
_CONTROL = re.compile(r"button\s*([0-9]{1,3})|axis\s*([0-9]{1,3})\s+(positive|negative)")


def read_bindings(path: Path | None = None) -> Bindings:
    """The default bindings, overridden by the user's file if one is given.

    A chord that the user gives to an action is taken from the action that had it.
    """
    with concerning(_USUAL):
        usual = _read(_USUAL)
    with concerning(path or _USUAL):
        own = _read(path) if path else {}
        own_controls, own_actions = _section(own, "controls"), _section(own, "actions")
        if unknown := [name for name in own_actions if name not in usual["actions"]]:
            raise PuppetError(f"no action '{unknown[0]}'; there are {listing(usual['actions'])}")
        controls = {n: _control(n, text) for n, text in (usual["controls"] | own_controls).items()}
        # A usual name gives way to one of the user's for the same button or axis.
        taken = {controls[name] for name in own_controls}
        gone = {n for n, control in controls.items() if control in taken and n not in own_controls}
        kept = {
            name: text
            for name, text in usual["actions"].items()
            if name not in own_actions and not gone & {*re.findall(r"\w+", text)}
        }
        actions = _chords(kept, controls) | _chords(own_actions, controls)
        return Bindings(actions, _dead_zone((usual | own)["dead_zone"]))


def _read(path: Path) -> dict[str, Any]:
    document = _lowered(read_yaml(path) or {}, "the file")
    if unknown := [name for name in document if name not in _HEADINGS]:
        raise PuppetError(f"no heading '{unknown[0]}'; there are {listing(_HEADINGS)}")
    require_version_1(document.get("version", 1), "file of bindings")
    return document


def _lowered(table: object, what: str) -> dict[str, Any]:
    if not isinstance(table, dict):
        raise PuppetError(f"{what} must hold `name: value` lines, as in {_USUAL}")
    return {name.lower(): value for name, value in table.items()}


def _section(document: dict[str, Any], heading: str) -> dict[str, Any]:
    return _lowered(document.get(heading) or {}, f"'{heading}'")


def _dead_zone(text: Any) -> float:
    with suppress(TypeError, ValueError):
        if 0 <= (value := float(text)) <= 0.9:
            return value
    raise PuppetError(f"'dead_zone' must be a number from 0 to 0.9, not '{text}'")


def _control(name: str, text: object) -> Control:
    if not (match := _CONTROL.fullmatch(str(text).strip().lower())):
        raise PuppetError(
            f"control '{name}' must be like `button 3` or `axis 1 negative`, not '{text}'"
        )
    return Control(int(match[1] or match[2]), {"positive": 1, "negative": -1}.get(match[3], 0))


def _chords(actions: dict[str, Any], controls: dict[str, Control]) -> dict[Chord, str]:
    chords: dict[Chord, str] = {}
    for action, given in actions.items():
        texts = given if isinstance(given, list) else str(given).split(",")
        for text in (str(text).strip().lower() for text in texts):
            if text in ("", "none", "null", "~"):
                continue
            *shifts, last = names = [name.strip() for name in text.split("+")]
            if unknown := [name for name in names if name not in controls]:
                raise PuppetError(
                    f"action '{action}': no control '{unknown[0]}'; there are {listing(controls)}"
                )
            chord = Chord(frozenset(controls[name] for name in shifts), controls[last])
            if chords.setdefault(chord, action) != action:
                raise PuppetError(f"'{text}' is given to both '{chords[chord]}' and '{action}'")
    return chords
