"""The one kind of error that users are shown."""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager


class PuppetError(Exception):
    """Bad input or a missing resource. The message names the place and the cure."""

    def __str__(self) -> str:
        # Users' text may hold line breaks, terminal escapes, or a whole file as one word.
        return printable(re.sub(r"(\S{400})\S+", r"\1...", super().__str__()))


def printable(text: str) -> str:
    """The text with a space in place of each control character."""
    return "".join(letter if letter.isprintable() else " " for letter in text)


def listing(names: Iterable[object], most: int = 80) -> str:
    """The names with commas between them, for a message. A long list is cut short."""
    shown = [str(name) for name in names]
    return ", ".join(shown[:most]) + (f" and {len(shown) - most} more" if shown[most:] else "")


@contextmanager
def plainly() -> Iterator[None]:
    """Turns an `OSError` about a path into a `PuppetError`, since the user can put it right."""
    try:
        yield
    except OSError as error:
        if error.filename is None:
            raise
        raise PuppetError(f"{error.filename}: {error.strerror}") from error


@contextmanager
def concerning(place: object) -> Iterator[None]:
    """Puts a file's or a node's name in front of any `PuppetError` raised inside."""
    try:
        with plainly():
            yield
    except PuppetError as error:
        raise PuppetError(f"{place}: {error}") from error
