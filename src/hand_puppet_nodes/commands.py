"""Declaring a node's commands.

Each is declared once, on its handler. Its service, its checks, the page's call and type, and its
entry in the reference all come from that declaration.
"""

from collections.abc import Callable, Mapping
from concurrent.futures import Future
from dataclasses import dataclass
from typing import Any, TypeVar

from hand_puppet_nodes.errors import PuppetError, listing
from hand_puppet_nodes.settings import Settings

Answer = str | Future[str]  # a command's reply; any thread may finish a Future
F = TypeVar("F", bound=Callable[..., Answer])


@dataclass(frozen=True)
class Command:
    """A declared command: its handler, and the settings class of its arguments."""

    name: str  # relative to the node's name
    act: Callable[..., Answer]  # the handler, given its subject and any arguments
    arguments: type[Settings] | None
    present: Callable[[Any], Settings] | None

    def checked(self, given: Mapping[str, object]) -> dict[str, str]:
        """Checks the arguments, and returns them as text.

        A take may then be given as 3 or "3", and one that is named 007 keeps its zeros.
        """
        if self.arguments:
            return {name: self.arguments.rule(name).text(name, v) for name, v in given.items()}
        if given:
            raise PuppetError(f"{self.name} takes no arguments, and was given {listing(given)}")
        return {}

    def run(self, subject: Callable[[], Any], given: Mapping[str, object]) -> Answer:
        """Calls the handler. `subject` is not called until the arguments have been checked."""
        texts = self.checked(given)
        if self.arguments is None:
            return self.act(subject())
        chosen = (self.present(subject()) if self.present else self.arguments()).updated(texts)
        return self.act(subject(), chosen)


def command(name: str, present: Callable[[Any], Settings] | None = None) -> Callable[[F], F]:
    """Declares a handler as a command.

    The handler's docstring says what it does, and the type of its `arguments` what it takes. An
    argument that is left out has its default or, with `present`, the subject's current value.
    """

    def declare(act: F) -> F:
        vars(act)["command"] = Command(name, act, act.__annotations__.get("arguments"), present)
        return act

    return declare


def commands_of(*holders: object) -> dict[str, Command]:
    """The commands that these classes and modules declare, by name and in source order."""
    spaces = [one for holder in holders for one in getattr(holder, "__mro__", [holder])]
    marks = (getattr(member, "command", None) for one in spaces for member in vars(one).values())
    return {one.name: one for one in marks if isinstance(one, Command)}
