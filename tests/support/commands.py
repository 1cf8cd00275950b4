"""The offline commands, run in this process, which spares each test the imports."""

import contextlib
import io
import json
import sys
from subprocess import CompletedProcess
from unittest import mock

from typer.main import get_command

from hand_puppet_nodes.cli import main
from hand_puppet_nodes.cli.app import app
from hand_puppet_nodes.formats.clip_settings import Reading
from hand_puppet_nodes.formats.clips import open_footage

_COMMAND = get_command(app)  # which a call of the app would build every time


def run(*arguments):
    """Its report. Bad input raises what the program would print."""
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        _COMMAND(args=[*map(str, arguments), "--json"], standalone_mode=False)
    return json.loads(printed.getvalue())


def handpuppet(*arguments):
    """The whole program: its status, and what it printed."""
    words, out, errors, status = (
        ["handpuppet", *map(str, arguments)],
        io.StringIO(),
        io.StringIO(),
        0,
    )
    with (
        mock.patch.object(sys, "argv", words),
        contextlib.redirect_stdout(out),
        contextlib.redirect_stderr(errors),
    ):
        try:
            main.handpuppet()
        except SystemExit as ending:
            status = ending.code or 0
    if isinstance(status, str):  # as Python ends
        print(status, file=errors)
        status = 1
    return CompletedProcess(words, status, out.getvalue(), errors.getvalue())


def paths_in(path, **reading):
    """Each node's world positions as the product reads them, with y up."""
    motion = open_footage(path, Reading(**reading)).footage.motion
    return dict(zip(motion.names, motion.world[..., [1, 2, 0]].transpose(1, 0, 2), strict=True))


def saved(path, text):
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return path
