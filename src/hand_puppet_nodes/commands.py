"""A command is declared once, on its handler.

Its service, its checks, the page's call and type, and its row in the reference come from that.
"""

from collections.abc import Callable, Mapping
from concurrent.futures import Future
from dataclasses import dataclass
from typing import Any, TypeVar

from hand_puppet_nodes.errors import PuppetError, listing
from hand_puppet_nodes.settings import Settings

Answer = str | Future[str]  # what it did; any thread may finish a Future
F = TypeVar("F", bound=Callable[..., Answer])


@dataclass(frozen=True)
class Command:
    name: str  # under its node's
    act: Callable[..., Answer]  # of its subject, and of any arguments
    arguments: type[Settings] | None
    present: Callable[[Any], Settings] | None

    def checked(self, given: Mapping[str, object]) -> dict[str, str]:
        """As text, so that a take may be given as 3 or "3", and be named 007."""
        if self.arguments:
            return {name: self.arguments.rule(name).text(name, v) for name, v in given.items()}
        if given:
            raise PuppetError(f"{self.name} takes no arguments, and was given {listing(given)}")
        return {}

    def run(self, subject: Callable[[], Any], given: Mapping[str, object]) -> Answer:
        """The subject is not asked for until the arguments are known to be sound."""
        texts = self.checked(given)
        if self.arguments is None:
            return self.act(subject())
        chosen = (self.present(subject()) if self.present else self.arguments()).updated(texts)
        return self.act(subject(), chosen)


def command(name: str, present: Callable[[Any], Settings] | None = None) -> Callable[[F], F]:
    """The handler's docstring says what it does, and the type of its `arguments` what it takes.

    Those that are left out are as `present` gives them for the subject, or else their defaults.
    """

    def declare(act: F) -> F:
        vars(act)["command"] = Command(name, act, act.__annotations__.get("arguments"), present)
        return act

    return declare


def commands_of(*holders: object) -> dict[str, Command]:
    """Those that some classes and modules declare, in the order of their source."""
    spaces = [one for holder in holders for one in getattr(holder, "__mro__", [holder])]
    marks = (getattr(member, "command", None) for one in spaces for member in vars(one).values())
    return {one.name: one for one in marks if isinstance(one, Command)}
