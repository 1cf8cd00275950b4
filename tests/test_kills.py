"""SIGKILL in the middle of a write, which is rare in the graph: here, writing never pauses."""

import os
import random
import signal
import subprocess
import sys
import time
from itertools import count
from pathlib import Path

import numpy as np
import pytest

from hand_puppet_nodes.bags.bag import Channel, Entry
from hand_puppet_nodes.bags.reader import open_bag
from hand_puppet_nodes.bags.writer import BagWriter
from hand_puppet_nodes.project.chunks import POSES
from hand_puppet_nodes.project.project import Project
from hand_puppet_nodes.project.store import Store
from hand_puppet_nodes.rig.skeleton import Pose
from hand_puppet_nodes.shot.takes import Take
from hand_puppet_nodes.takes.jobs import Workshop
from hand_puppet_nodes.takes.soundtrack import Soundtrack
from hand_puppet_nodes.takes.verbs import Mixing, OpenAudio
from tests.support.data import ROOT
from tests.support.graph import until
from tests.support.shots import beeps

KILLS, BATCH = 25, 40
NOISE = np.random.default_rng(0).random((200, 7), np.float32)


def saves(kind, path):
    """Yields after each batch is saved."""
    numbers = count(1)
    if kind == "project":
        project = Project(path)
        project.put(Take(1, "One", "", 0, "", 1, 0, 0, state="recording"))
        while True:
            for _ in range(BATCH):
                project.append(1, POSES, Pose(next(numbers), 0, NOISE))
            yield project.saver.save_now()
    writer, channel = BagWriter(path, kind), Channel("/a", "std_msgs/msg/String")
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


def test_a_change_to_the_audio_waits_for_another_save(tmp_path):
    (tmp_path / "a.wav").write_bytes(beeps(1, [0]))
    project, problems = Project(tmp_path / "a.puppet"), []
    sound = Soundtrack(project, Workshop(project, str), problems.append)
    sound.open(OpenAudio(path=str(tmp_path / "a.wav")))
    until(lambda: sound.audio.name)
    with project.store.transaction("saved") as database:
        database.execute("BEGIN IMMEDIATE")
        sound.adjust(Mixing(offset=2.0))
        time.sleep(0.1)
    sound.close()
    project.close()
    assert (sound.audio.offset, problems) == (2.0, [])


if __name__ == "__main__":  # a process of its own, since one with threads must not fork
    kill_often(sys.argv[1], Path(sys.argv[2]))
