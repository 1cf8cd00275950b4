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
    return "".join(letter if letter.isprintable() else " " for letter in text)


def listing(names: Iterable[object], most: int = 80) -> str:
    shown = [str(name) for name in names]
    return ", ".join(shown[:most]) + (f" and {len(shown) - most} more" if shown[most:] else "")


@contextmanager
def plainly() -> Iterator[None]:
    """Whatever the system refuses of a user's path is theirs to cure, and no fault of ours."""
    try:
        yield
    except OSError as error:
        if error.filename is None:
            raise
        raise PuppetError(f"{error.filename}: {error.strerror}") from error


@contextmanager
def concerning(place: object) -> Iterator[None]:
    """Put a file or node name in front of any error raised inside."""
    try:
        with plainly():
            yield
    except PuppetError as error:
        raise PuppetError(f"{place}: {error}") from error
