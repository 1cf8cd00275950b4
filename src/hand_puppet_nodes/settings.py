"""Settings: frozen dataclasses whose fields become ROS 2 parameters, checked in one place."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from typing import Any, Self, TypeVar

import msgspec

from hand_puppet_nodes.errors import PuppetError, listing

T = TypeVar("T")

_KINDS = {bool: "true or false", int: "a whole number", float: "a number", str: "text"}


@dataclass(frozen=True)
class Rule:
    """One setting's default, description and allowed values."""

    default: Any
    description: str
    within: tuple[float, float] | None
    among: tuple[str, ...]
    fixed: bool  # read once, at start-up
    listed: bool = False  # comma-separated text, which a command also accepts as a list

    @property
    def constraint(self) -> str:
        """The allowed values in words, for an error message."""
        if self.among:
            return f"one of {listing(self.among)}"
        if isinstance(self.default, tuple):
            return f"a list, each item {self._item_constraint(self.default[0])}"
        return self._item_constraint(self.default)

    def _item_constraint(self, example: object) -> str:
        span = " from {:g} to {:g}".format(*self.within) if self.within else ""
        return _KINDS[type(example)] + span

    def checked(self, name: str, value: object) -> object:
        """Checks `value`, and converts it from text or a whole number to the default's type."""
        try:
            return self._converted(value)
        except ValueError as error:
            given = f", not '{value}'" if isinstance(value, str | int | float) else ""
            raise PuppetError(f"parameter '{name}' must be {self.constraint}{given}") from error

    def text(self, name: str, value: object) -> str:
        """Checks a command's argument, and returns it as text."""
        items = value if self.listed and isinstance(value, list | tuple) else [value]
        if not all(isinstance(item, str | int | float) for item in items):
            raise PuppetError(f"parameter '{name}' must be {self.constraint}")
        self.checked(name, text := ",".join(map(str, items)))
        return text

    def _converted(self, value: object) -> object:
        if not isinstance(self.default, tuple):
            return self._checked_item(value, type(self.default))
        if not isinstance(value, list | tuple):
            raise ValueError
        return tuple(self._checked_item(item, type(self.default[0])) for item in value)

    def _checked_item(self, value: object, kind: type) -> object:
        if isinstance(value, str) and (kind is not str or self.among):
            value = value.strip().lower()
            if kind is bool:
                value = {"yes": True, "on": True, "no": False, "off": False}.get(value, value)
            elif kind is not str:
                value = float(value)
        item: Any = msgspec.convert(value, kind, strict=False)
        if self.among and item not in self.among:
            raise ValueError
        if self.within and not self.within[0] <= item <= self.within[1]:
            raise ValueError
        return item


def setting(
    default: T,
    description: str,
    *,
    within: tuple[float, float] | None = None,
    among: tuple[str, ...] = (),
    fixed: bool = False,
    listed: bool = False,
) -> T:
    """Declares a field of a `Settings` dataclass. The options are as in `Rule`."""
    rule = Rule(default, description, within, among, fixed, listed)
    return field(default=default, metadata={"rule": rule})


def check_fps(fps: float) -> None:
    """Checks a frame rate for which 0 stands for the motion's own, as a range cannot."""
    if 0 < fps < 1:
        raise PuppetError("parameter 'fps' must be 0, or from 1 to 1000")


@dataclass(frozen=True)
class Settings:
    """The base of a node's parameters, or of a command's arguments."""

    @classmethod
    def rules(cls) -> dict[str, Rule]:
        return {entry.name: entry.metadata["rule"] for entry in fields(cls)}

    @classmethod
    def rule(cls, name: str) -> Rule:
        if name not in (rules := cls.rules()):
            raise PuppetError(f"no parameter '{name}'; there are {listing(rules)}")
        return rules[name]

    def updated(self, values: Mapping[str, object]) -> Self:
        """A copy with these values, each checked against its rule."""
        changes: dict[str, Any] = {n: self.rule(n).checked(n, v) for n, v in values.items()}
        return replace(self, **changes)


S = TypeVar("S", bound=Settings)


def only(kind: type[S], more: object) -> S:
    """The settings of class `kind`, with their values taken from a larger set."""
    return kind(**{name: getattr(more, name) for name in kind.rules()})
