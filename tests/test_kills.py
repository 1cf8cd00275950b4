"""SIGKILL in the middle of a write, which is rare in the graph: here, writing never pauses."""

import os
import random
import shutil
import signal
import subprocess
import sys
import time
from itertools import count
from pathlib import Path

import numpy as np
import pytest

from hand_puppet_nodes.bags.bag import BagChannel, Entry
from hand_puppet_nodes.bags.reader import open_bag
from hand_puppet_nodes.bags.writer import BagWriter
from hand_puppet_nodes.project.chunks import POSES
from hand_puppet_nodes.project.contents import Recording
from hand_puppet_nodes.project.project import Project
from hand_puppet_nodes.project.recovery import up_to_date, whole_store
from hand_puppet_nodes.project.store import Store
from hand_puppet_nodes.rig.skeleton import RigPose
from hand_puppet_nodes.shot.takes import Take
from tests.support.data import ROOT

KILLS, BATCH = 25, 40
OLD = ROOT / "tests/recordings/version_3.puppet"
NOISE = np.random.default_rng(0).random((200, 7), np.float32)


def saves(kind, path):
    """Yields after each batch is saved."""
    numbers = count(1)
    if kind == "project":
        project = Project(path)
        project.begin(Recording(Take(1, "One", "", 0, "", 1, 0, 0)))
        while True:
            for _ in range(BATCH):
                project.append(1, POSES, RigPose(next(numbers), 0, NOISE))
            yield project.saver.save_now()
    writer, channel = BagWriter(path, kind), BagChannel("/a", "std_msgs/msg/String")
    while True:
        for _ in range(BATCH):
            writer.write(Entry(next(numbers), channel, NOISE.tobytes()))
        yield writer.sync()


def kill_often(kind, folder):
    for number in range(KILLS):
        hear, tell = os.pipe()
        if not (child := os.fork()):
            for _ in saves(kind, folder / str(number)):
                os.write(tell, b".")
        os.close(tell)
        os.read(hear, 1)
        time.sleep(random.Random(number).uniform(0, 0.04))
        os.kill(child, signal.SIGKILL)
        os.waitpid(child, 0)
        print(1 + len(os.read(hear, 9999)), flush=True)


@pytest.mark.parametrize("kind", ["project", "mcap", "sqlite3"])
def test_all_that_was_saved_opens_after_a_kill(tmp_path, kind):
    command = [sys.executable, "-m", "tests.test_kills", kind, tmp_path]
    batches = subprocess.check_output(command, cwd=ROOT).split()
    assert len(batches) == KILLS
    for number, saved in enumerate(map(int, batches)):
        path = tmp_path / str(number)
        if kind == "project":
            (take,) = Store(path).takes()
            found = [(pose.stamp, pose.joints.tobytes()) for pose in Store(path).read(1, POSES)]
            assert take.end == len(found)
        else:
            bag = open_bag(path)
            found = [(entry.time, entry.data) for entry in bag.read(bag.channels)]
        assert len(found) >= saved * BATCH
        assert found == [(stamp + 1, NOISE.tobytes()) for stamp in range(len(found))]


def kill_migrations(folder):
    """At every third thing that it does to a file, until one gets to its end."""
    writes = {"execute", "executemany", "__exit__", "write", "fsync", "chmod", "replace", "unlink"}

    def watch(frame, event, function):
        name = getattr(function, "__name__", "")
        is_read = frame.f_code.co_name in ("query", "is_project", "rows", "_cast", "fill", "_layer")
        if event == "c_return" and name in writes and not is_read and next(calls) == number:
            os.kill(os.getpid(), signal.SIGKILL)

    for number in count(0, 3):
        (folder / str(number)).mkdir()
        path, calls = Path(shutil.copy(OLD, folder / str(number))), count()
        if not (child := os.fork()):
            sys.setprofile(watch)
            up_to_date(Store(path))
            os._exit(0)
        if not os.WIFSIGNALED(os.waitpid(child, 0)[1]):
            return


def test_a_migration_survives_a_kill_at_any_point(tmp_path):
    subprocess.run(
        [sys.executable, "-m", "tests.test_kills", "migration", tmp_path], cwd=ROOT, check=True
    )
    paths, untouched, found = [*tmp_path.glob(f"*/{OLD.name}")], 0, set()
    for path in paths:
        is_untouched = path.read_bytes() == OLD.read_bytes()
        assert is_untouched or Store(path).version() == 4
        untouched += is_untouched
        store = up_to_date(whole_store(path))
        assert (store.recovery, [*path.parent.iterdir()]) == ("", [path])
        rows = [
            tuple(store.query(f"SELECT * FROM {one}")) for one in ("chunks", "blobs", "characters")
        ]
        found.add((*rows, store.work().shots))
    assert (len(found), 8 < untouched < len(paths)) == (1, True)


if __name__ == "__main__":  # a process of its own, since one with threads must not fork
    if sys.argv[1] == "migration":
        kill_migrations(Path(sys.argv[2]))
    else:
        kill_often(sys.argv[1], Path(sys.argv[2]))
