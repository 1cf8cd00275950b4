"""The programs' entry points. An error that users can cure is one line and exit status 1."""

import gc
import io
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from hand_puppet_nodes.errors import PuppetError, plainly, printable


def handpuppet() -> None:
    with _plain_endings():
        if sys.argv[1:2] == ["launch"]:  # Ctrl-C is a normal end from the first moment
            from hand_puppet_nodes.runtime.environment import Shutdown

            Shutdown()
        import typer

        from hand_puppet_nodes.cli.app import app

        try:
            sys.exit(app(standalone_mode=False, args=sys.argv[1:] or ["--help"]))
        except typer.TyperException as error:
            print(f"handpuppet: {printable(error.format_message())} See --help.", file=sys.stderr)
            sys.exit(2)


def node() -> None:
    """Runs the node that the program is named after, as `ros2 run` expects."""
    with _plain_endings():
        from hand_puppet_nodes.cli.launch import run_node

        run_node(Path(sys.argv[0]).stem, sys.argv)


@contextmanager
def _plain_endings() -> Iterator[None]:
    # Nothing here gains from a pool of BLAS threads, and its idle spinning costs a core.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.set_threshold(50_000)  # collecting among the libraries' objects took a sixth of a start
    if sys.platform == "win32":  # where a pipe or a file gets a code page that lacks most letters
        for stream in (sys.stdout, sys.stderr):
            if isinstance(stream, io.TextIOWrapper):
                stream.reconfigure(encoding="utf-8", errors=stream.errors)
    try:
        with plainly():
            yield
    except PuppetError as error:
        sys.exit(f"handpuppet: {error}")
    except KeyboardInterrupt:
        sys.exit(130)
