"""Which of a gamepad's controls do what."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple


class Control(NamedTuple):
    """A button, or one direction of an axis."""

    number: int
    sign: int = 0  # 0 for a button

    def read(self, axes: Sequence[float], buttons: Sequence[int], dead_zone: float) -> float:
        """From 0 to 1; 0 too if the gamepad has no such control."""
        if not self.sign:
            return float(self.number < len(buttons) and buttons[self.number] != 0)
        push = self.sign * axes[self.number] if self.number < len(axes) else 0.0
        return min((push - dead_zone) / (1.0 - dead_zone), 1.0) if push > dead_zone else 0.0


class Chord(NamedTuple):
    """A control together with the modifiers that are held."""

    shifts: frozenset[Control]  # held meanwhile
    control: Control


@dataclass(frozen=True)
class Bindings:
    actions: dict[Chord, str]
    dead_zone: float

    @cached_property
    def shifts(self) -> frozenset[Control]:
        return frozenset(shift for chord in self.actions for shift in chord.shifts)

    @cached_property
    def controls(self) -> list[Control]:
        return sorted({chord.control for chord in self.actions} | self.shifts)

    def action(self, control: Control, held: frozenset[Control]) -> str | None:
        """A control's action under the `held` modifiers.

        A modifier falls back on its plain action.
        """
        shifted = self.actions.get(Chord(held & self.shifts - {control}, control))
        plain = self.actions.get(Chord(frozenset(), control))
        return shifted or (plain if control in self.shifts else None)
