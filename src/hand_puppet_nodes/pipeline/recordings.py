"""Recorded hands, from a Leap recording, a bag or a project's take."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from hand_puppet_nodes.animation.takes import find_take
from hand_puppet_nodes.bags.bag import is_bag
from hand_puppet_nodes.errors import PuppetError, concerning
from hand_puppet_nodes.formats.character import MANNEQUIN, Character, load_character
from hand_puppet_nodes.formats.leap_recording import read_recording
from hand_puppet_nodes.pipeline.performance import Input
from hand_puppet_nodes.pipeline.takes import take_inputs
from hand_puppet_nodes.takes.cast import stored_character
from hand_puppet_nodes.takes.store import Store, is_project


@dataclass(frozen=True)
class Recorded:
    name: str
    inputs: Iterable[Input]
    character: Callable[[], Character] = load_character  # that it was performed on
    span: tuple[int, int] | None = None  # the stamps that are wanted of it
    damage: tuple[str, ...] = ()


def open_recorded(path: Path, mount: str, take: str = "", namespace: str = "") -> Recorded:
    if is_project(path):
        takes = (store := Store(path)).takes()
        with concerning(path):
            chosen = find_take(takes, take)
        character = partial(stored_character, store, chosen.rig)
        return Recorded(chosen.name, take_inputs(store, chosen), character, chosen.span)
    if take:
        raise PuppetError(f"{path}: is not a project, so it has no takes")
    if is_bag(path):
        return _from_bag(path, namespace)
    return Recorded(path.name.partition(".")[0], read_recording(path, mount))


def _from_bag(path: Path, namespace: str) -> Recorded:
    from hand_puppet_nodes.bags.reader import open_bag  # slow to import, and seldom needed
    from hand_puppet_nodes.bags.replay import Performance

    bag = open_bag(path)
    with concerning(path):
        performance = Performance(bag, namespace)
    files = next((cue.settings for cue in performance.opening if cue.node == "ik_solver"), {}) or {}

    def character() -> Character:
        with concerning(f"{path}: give --character, as its own cannot be used"):
            return load_character(
                str(files.get("character") or MANNEQUIN), str(files.get("roles", ""))
            )

    name = bag.path.resolve().name.partition(".")[0]
    return Recorded(name, performance.inputs(), character, damage=tuple(bag.damage))
