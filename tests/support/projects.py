"""Projects of each format, and what they export."""

import sqlite3
from contextlib import closing

import numpy as np

from hand_puppet_nodes.project.recovery import up_to_date
from hand_puppet_nodes.project.store import Store
from tests.support.commands import paths_in, run, saved
from tests.support.data import data_file
from tests.support.motion import Player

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


def export(project, *options):
    run("export", project, "-o", output := project.with_name("out.glb"), *options)
    return output


def exported(project, *options):
    """(nodes, frames, 3)"""
    return np.array([*paths_in(export(project, *options)).values()])


def apart(glb, other):
    """Metres at the most, at the other's keys, as a player that is not the product's has them."""
    ours, theirs = Player(glb.read_bytes()), Player(other.read_bytes())
    assert abs(ours.times[-1] - theirs.times[-1]) < 1e-4
    found, wanted = ours.paths(theirs.times), theirs.paths(theirs.times)
    return max(np.linalg.norm(found[name] - wanted[name], axis=1).max() for name in wanted)


def agrees(project, name):
    return apart(export(project, *EXPORTS[name]), data_file(f"released/{name}.glb")) < 1e-3


def alter(path, *statements):
    with closing(sqlite3.connect(path)) as database, database:
        for statement in statements:
            database.execute(statement)
    return path


def zeroed(content, page):
    return content[: (page - 1) * PAGE] + bytes(PAGE) + content[page * PAGE :]
