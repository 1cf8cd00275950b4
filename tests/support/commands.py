"""The offline commands, run in this process, which spares each test the imports."""

import contextlib
import io
import json

from hand_puppet_nodes.cli.app import app
from hand_puppet_nodes.formats.clips import Reading, open_footage


def run(*arguments):
    """Its report. Bad input raises what the program would print."""
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        app(args=[*map(str, arguments), "--json"], standalone_mode=False)
    return json.loads(printed.getvalue())


def paths_in(path, **reading):
    """Each node's world positions as the product reads them, with y up."""
    motion = open_footage(path, Reading(**reading)).footage.motion
    return dict(zip(motion.names, motion.world[..., [1, 2, 0]].transpose(1, 0, 2), strict=True))


def saved(path, text):
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return path
