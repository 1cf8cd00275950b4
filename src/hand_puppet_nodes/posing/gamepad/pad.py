"""A gamepad's state, as actions."""

from collections.abc import Sequence

from hand_puppet_nodes.posing.gamepad.bindings import Bindings, Control

_PRESSES, _RELEASES = 0.4, 0.2  # of an axis that stands for a button
_UNPLUGGED = 0.5  # seconds of silence, which is all that tells of it


class Pad:
    """Tracks which actions a gamepad holds down, and how far."""

    def __init__(self, bindings: Bindings) -> None:
        self.bindings = bindings
        self._down: dict[Control, str | None] = {}  # with the action that its press began
        self._amounts: dict[str, float] = {}
        self._silence = 0.0
        self.at_rest = True

    @property
    def held(self) -> set[str]:
        return {action for action in self._down.values() if action}

    def holds(self, action: str) -> bool:
        """Whether an action's control is pushed, even if its press was forgotten in a silence."""
        return action in self.held or action in self._amounts

    def amount(self, positive: str, negative: str) -> float:
        return self._amounts.get(positive, 0.0) - self._amounts.get(negative, 0.0)

    def hear(self, axes: Sequence[float], buttons: Sequence[int]) -> list[str]:
        """Takes a gamepad's state, and returns the actions that have just been pressed."""
        bindings, before, self._silence = self.bindings, self._down, 0.0
        values = {c: c.read(axes, buttons, bindings.dead_zone) for c in bindings.controls}
        down = [c for c, v in values.items() if v > (_RELEASES if c in before else _PRESSES)]
        held = frozenset(down)
        self._down = {c: before[c] if c in before else bindings.action(c, held) for c in down}
        pushed = sorted((value, control) for control, value in values.items() if value)
        self._amounts = {action: v for v, c in pushed if (action := bindings.action(c, held))}
        self.at_rest = not pushed
        return [action for c, action in self._down.items() if action and c not in before]

    def watch(self, seconds: float) -> None:
        self._silence += seconds
        if self._silence > _UNPLUGGED:
            # They stay down with no action, so that a gamepad that was only late presses nothing.
            self._down, self._amounts, self.at_rest = dict.fromkeys(self._down), {}, True
