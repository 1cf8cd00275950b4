"""Starting a Python process of our own and talking to it through pipes, alike on every system."""

import errno
import os
import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import IO, Any

# A terminal's Ctrl-C is the parent's to handle. A new session would do that too, but Linux
# shares the processor among sessions first, and then `give_way` would have no effect.
_APART: dict[str, Any] = {"process_group": 0}
if sys.platform == "win32":
    _APART = {"creationflags": subprocess.CREATE_NEW_PROCESS_GROUP}


def start_python(
    *arguments: str, prefix: Sequence[str] = (), **streams: Any
) -> subprocess.Popen[bytes]:
    """Starts Python with these arguments. `prefix` is a program to run it under."""
    return subprocess.Popen([*prefix, sys.executable, "-P", *arguments], **_APART, **streams)


def give_way() -> None:
    """Lowers a worker's priority, since the live performance comes first."""
    if sys.platform == "win32":
        import ctypes

        this_process = ctypes.c_void_p(-1)
        ctypes.windll.kernel32.SetPriorityClass(
            this_process, subprocess.BELOW_NORMAL_PRIORITY_CLASS
        )
    else:
        os.nice(5)


def take_input() -> IO[bytes]:
    """Takes a worker's standard input for one thread to wait on, and leaves the rest with none.

    On Windows, a library such as numpy's looks at standard input as it loads, and would hang until
    that thread's read ended.
    """
    taken = os.fdopen(os.dup(0), "rb")
    os.dup2(nothing := os.open(os.devnull, os.O_RDONLY), 0)
    os.close(nothing)
    return taken


@contextmanager
def writing_to_pipe() -> Iterator[None]:
    """Raises `BrokenPipeError` for a pipe with no reader, where Windows raises `EINVAL`."""
    try:
        yield
    except OSError as error:
        if error.errno == errno.EINVAL:
            raise BrokenPipeError(errno.EPIPE, os.strerror(errno.EPIPE)) from error
        raise
