"""Projects of each format, and what they export."""

import sqlite3
from contextlib import closing

import numpy as np

from hand_puppet_nodes.project.recovery import up_to_date
from hand_puppet_nodes.project.store import Store
from tests.support.commands import paths_in, run, saved
from tests.support.data import data_file

PAGE = 4096
EXPORTS = {  # of the released project, by the name of the file that the release wrote
    "take1": ("--take", 1, "--fps", 30),
    "take2": ("--take", 2, "--fps", 30),
    "layers": ("--layers", "--fps", 30),
    "timeline": ("--timeline",),
}


def released(path, migrated=False):
    saved(path, data_file("released/shot.puppet").read_bytes())
    return up_to_date(Store(path)).path if migrated else path


def places(glb):
    """(nodes, frames, 3)"""
    return np.array([*paths_in(glb).values()])


def exported(project, *options):
    run("export", project, "-o", output := project.with_name("out.glb"), *options)
    return places(output)


def from_release(found, name):
    """Metres, at the most."""
    wanted = places(data_file(f"released/{name}.glb"))
    assert found.shape == wanted.shape
    return np.linalg.norm(found - wanted, axis=2).max()


def alter(path, *statements):
    with closing(sqlite3.connect(path)) as database, database:
        for statement in statements:
            database.execute(statement)
    return path


def zeroed(content, page):
    return content[: (page - 1) * PAGE] + bytes(PAGE) + content[page * PAGE :]
