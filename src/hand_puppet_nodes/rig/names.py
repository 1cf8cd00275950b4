"""Parsing joint names, with the vocabulary in config/bone_names.yaml."""

import re
import unicodedata
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Any

from hand_puppet_nodes.files import SHARE
from hand_puppet_nodes.rig.roles import SIDES
from hand_puppet_nodes.rig.skeleton import MOST_JOINTS
from hand_puppet_nodes.yaml_files import read_yaml

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_GLUED = re.compile("^(left|right)")  # as in Lefthand


@dataclass(frozen=True)
class Name:
    """A joint's name as a side and lower-case words."""

    side: str
    words: tuple[str, ...]

    def has(self, kind: str) -> bool:
        return not set(self.words).isdisjoint(_vocabulary()[kind])

    @property
    def is_helper(self) -> bool:
        is_palm = self.has("palm_bones") and "thumb" not in self.words
        return is_palm or self.has("helpers") or self.has("twists")

    def rank(self, part: str) -> int | None:
        """How well this name matches a part, from 0 for the best; None if it does not."""
        words, own = _vocabulary()["parts"][part], "".join(self.words)
        return int(words.index(own)) if own in words else None

    @property
    def finger(self) -> str:
        """The finger that is named. The last word wins, so RingPinky is a little finger."""
        fingers = _vocabulary()["fingers"]
        return ["", *(one for word in self.words for one in fingers if word in fingers[one])][-1]


@lru_cache(2 * MOST_JOINTS)
def parse_name(name: str) -> Name:
    known, text = _vocabulary(), unicodedata.normalize("NFKC", re.split("[:|]", name)[-1])
    for word in () if text.isascii() else sorted(known["japanese"], key=len, reverse=True):
        text = text.replace(word, f" {known['japanese'][word]} ")
    words = [word.lower() for word in _WORD.findall(text)]
    words = [part for word in words for part in _GLUED.sub(r"\1 ", word).split()]
    side = next((side for side in SIDES if set(words) & set(known[side])), "")
    dropped = {*known["left"], *known["right"], *known["filler"]}
    return Name(side, tuple(word for word in words if word not in dropped))


@cache
def _vocabulary() -> Any:
    return read_yaml(SHARE / "config" / "bone_names.yaml")
