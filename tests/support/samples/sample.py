"""A sample file with the ways to damage it and to read it."""

import random
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from tests.support.mutation import (
    in_bytes,
    in_database,
    in_field,
    in_glb,
    in_json,
    in_words,
    in_yaml,
)

TEXT = (in_words, in_words, in_bytes)
YAML, JSON = (*TEXT, in_yaml, in_yaml), (*TEXT, in_json, in_field)
GLB, DATABASE = (in_bytes, *[in_glb] * 5), (in_bytes, *[in_database] * 4)


@dataclass(frozen=True)
class Sample:
    content: bytes
    damages: tuple
    read: Callable[[Path], list]  # gives those of its numbers that must be finite
    rounds: int = 25  # of damage, in a quick test

    def damaged(self, seed):
        chance = random.Random(seed)
        return chance.choice(self.damages)(self.content, chance)
