"""Where an export goes when it is given no path."""

from collections.abc import Container
from itertools import count
from pathlib import Path

from hand_puppet_nodes.files import file_name


def beside(project: Path, name: str, suffix: str, taken: Container[str] = ()) -> Path:
    """Never over another file, nor one of those that are about to be written."""
    names = (f"{file_name(name)}{f' ({n})' * (n > 1)}{suffix}" for n in count(1))
    paths = map(project.resolve().with_name, names)
    return next(path for path in paths if not path.exists() and str(path) not in taken)
