"""The contacts file: YAML that gives the spans of seconds in which each body part is planted."""

import math
from collections.abc import Mapping
from pathlib import Path

from hand_puppet_nodes.errors import PuppetError, concerning, listing
from hand_puppet_nodes.files import write_atomically
from hand_puppet_nodes.motion.actor import PARTS
from hand_puppet_nodes.motion.contacts import Spans
from hand_puppet_nodes.rig.roles import spelling
from hand_puppet_nodes.yaml_files import read_yaml, require_version_1

_ALIASES = {"Knee": "LowerLeg", "Elbow": "LowerArm", "Toe": "Toes"}
_BY_SPELLING = {part.lower(): part for part in PARTS} | {
    part.replace(role, word).lower(): part
    for word, role in _ALIASES.items()
    for part in PARTS
    if part.endswith(role)
}


def read_contacts(path: Path, joints: Mapping[str, str]) -> Spans:
    """Reads a contacts file. `joints` maps joint names, which the file may use, to body parts."""
    with concerning(path):
        return parse_contacts(read_yaml(path), joints)


def parse_contacts(entries: object, joints: Mapping[str, str]) -> Spans:
    if not isinstance(entries, dict):
        raise PuppetError("must hold lines such as `leftFoot: [[0, 0.5], [1.2, 1.8]]`")
    spans: dict[str, list[tuple[float, float]]] = {}
    known = {spelling(name): part for name, part in joints.items()} | _BY_SPELLING
    for key, given in entries.items():
        if key.lower() == "version":
            require_version_1(given, "contacts file")
            continue
        if (part := known.get(spelling(key))) is None:
            raise PuppetError(f"'{key}' is not a part that can rest; there are {listing(PARTS)}")
        if part in spans:
            raise PuppetError(f"{part} is given twice; keep one")
        with concerning(key):
            if given and not isinstance(given, list):
                raise PuppetError("must be a list such as [[0, 0.5], [1.2, 1.8]], or [] for never")
            spans[part] = [*map(_span, given or [])]
    return spans


def write_contacts(path: Path, spans: Spans) -> None:
    lines = ["# The seconds from which and to which each part rests.", "version: 1"]
    lines += [f"{part}: {[list(span) for span in spans[part]]}" for part in spans]
    write_atomically(path, "".join(line + "\n" for line in lines).encode())


def _span(given: object) -> tuple[float, float]:
    try:
        start, end = map(float, given if isinstance(given, list | tuple) else ())
    except (ValueError, TypeError):
        start = end = math.nan
    if not 0 <= start <= end < math.inf:
        raise PuppetError(
            f"{str(given)[:40]} is not a start and a later end in seconds, such as [1.2, 1.8]"
        )
    return start, end
