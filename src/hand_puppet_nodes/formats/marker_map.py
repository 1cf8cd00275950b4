"""Marker maps: YAML lines of `role: marker name`, under `left:` or `right:`."""

from collections.abc import Sequence
from pathlib import Path

from hand_puppet_nodes.errors import PuppetError, concerning, listing
from hand_puppet_nodes.performance.fingers.markers import ROLES, HandMap
from hand_puppet_nodes.performance.hands.frame import Side
from hand_puppet_nodes.rig.roles import spelling
from hand_puppet_nodes.yaml_files import read_yaml, require_version_1

_BACK = "back"
_SIDES = {"left": Side.LEFT, "right": Side.RIGHT}
_BY_SPELLING = {role.replace("_", ""): role for role in (*ROLES, _BACK)}


def actors(names: Sequence[str]) -> list[str]:
    """The subjects in names such as `Anna:RFIN`."""
    return list(dict.fromkeys(filter(None, (_parts(name)[0] for name in names))))


def read_marker_map(path: Path, names: Sequence[str], actor: str = "") -> list[HandMap]:
    """Reads a map for a take with these marker names, and returns the left hand first.

    With `actor`, that actor's markers are used, whatever prefixes the map has.
    """
    cast = actors(names)
    if actor and actor.casefold() not in map(str.casefold, cast):
        known = f"there are {listing(cast)}" if cast else "no marker's name has a prefix"
        raise PuppetError(f"the take has no actor '{actor}'; {known}")
    with concerning(path):
        hands = _hands(read_yaml(path))
        used: dict[int, str] = {}
        maps = []
        for word in filter(hands.__contains__, _SIDES):
            found: dict[str, list[int]] = {}
            for role, wanted in _entries(word, hands[word]):
                with concerning(place := f"{word} {role}"):
                    marker = _find(wanted, names, actor)
                    if marker in used:
                        raise PuppetError(f"'{names[marker]}' is also {used[marker]}; keep one")
                used[marker] = place
                found.setdefault(role, []).append(marker)
            roles = {role: found[role][0] for role in ROLES if role in found}
            maps.append(HandMap(_SIDES[word], roles, tuple(found.get(_BACK, ()))))
        return maps


def _hands(document: object) -> dict[str, object]:
    hands: dict[str, object] = {}
    for key, entries in document.items() if isinstance(document, dict) else ():
        word = key.lower()
        if word == "version":
            require_version_1(entries, "marker map")
        elif word not in _SIDES:
            raise PuppetError(f"'{key}' is not a hand; indent the roles under `left:` or `right:`")
        elif word in hands:
            raise PuppetError(f"'{word}' is given twice; keep one")
        elif entries:
            hands[word] = entries
    if not hands:
        raise PuppetError(
            "must hold `left:` or `right:`, with lines of `role: marker name` under it"
        )
    return hands


def _entries(side: str, entries: object) -> list[tuple[str, str]]:
    """One hand's (role, marker name) pairs. `back` has a pair for each of its names."""
    if not isinstance(entries, dict):
        raise PuppetError(
            f"{side}: must hold lines of `role: marker name`, such as `index_tip: RIX`"
        )
    roles: dict[str, list[str]] = {}
    for key, value in entries.items():
        role = _BY_SPELLING.get(spelling(key))
        if role is None:
            known = listing(_BY_SPELLING.values())
            raise PuppetError(f"{side}: '{key}' is not a role; there are {known}")
        if role in roles:
            raise PuppetError(f"{side}: {role} is given twice; keep one")
        roles[role] = value if role == _BACK and isinstance(value, list) else [value]
        if not all(isinstance(name, str) for name in roles[role]):
            form = "a list of markers' names" if role == _BACK else "one marker's name"
            raise PuppetError(f"{side} {role}: must be {form}")
    return [(role, name) for role, names in roles.items() for name in names if name]


def _find(wanted: str, names: Sequence[str], actor: str) -> int:
    prefix, label = _parts(wanted)
    owner = (actor or prefix).casefold()
    alike = {
        index: subject
        for index, (subject, name) in enumerate(map(_parts, names))
        if name.casefold() == label.casefold()
    }
    matches = [index for index, subject in alike.items() if subject.casefold() == owner] or [
        index for index, subject in alike.items() if not (subject and owner)
    ]
    if not matches:
        whose = f" of {actor}" if actor else ""
        raise PuppetError(f"there is no marker '{wanted}'{whose}; there are {listing(names, 300)}")
    if len(cast := dict.fromkeys(alike[index] for index in matches)) > 1:
        raise PuppetError(f"'{wanted}' is on several actors; choose with --actor: {listing(cast)}")
    matches = [index for index in matches if _parts(names[index])[1] == label] or matches
    if matches[1:]:
        spellings = listing(names[index] for index in matches)
        raise PuppetError(f"'{wanted}' could be any of {spellings}; spell it as the take does")
    return matches[0]


def _parts(name: str) -> tuple[str, str]:
    subject, _, label = name.rpartition(":")
    return subject.strip(), label.strip()
