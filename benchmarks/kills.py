"""SIGKILL at a random moment, while a take or a layer is recorded and all else is edited."""

import json
import os
import random
import shutil
import signal
import tempfile
import time
import traceback
from dataclasses import replace
from itertools import count
from pathlib import Path
from unittest.mock import patch

import msgspec

from benchmarks.figure import Figure
from hand_puppet_nodes.deform.deformation import Deformation
from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.formats.character import load_character
from hand_puppet_nodes.performance.hands.frame import HandFrame
from hand_puppet_nodes.posing.timeline import Timeline
from hand_puppet_nodes.project.chunks import HANDS, POSES
from hand_puppet_nodes.project.meshes import keep_mesh
from hand_puppet_nodes.project.project import Project
from hand_puppet_nodes.takes import layer_edits
from hand_puppet_nodes.takes.jobs import Workshop
from hand_puppet_nodes.takes.layer_shelf import read_track
from hand_puppet_nodes.takes.layer_verbs import Adjust, Arm
from hand_puppet_nodes.takes.soundtrack import Soundtrack, stored_sound
from hand_puppet_nodes.takes.verbs import Mixing, OpenAudio
from tests.support.hands import hand
from tests.support.layers import Booth
from tests.support.shots import add_take, beeps, gliding
from tests.support.takes import Session

KILLS, AT_ONCE = 100, 2
RATE, LIFE = 100, (1.2, 2.0)  # frames a second; seconds, over the one that may be lost
SOUND = beeps(5, [1])


def prepare(path, rig):
    booth = Booth(path, rig)
    project, clip = booth.project, gliding(rig, 5, 0.1)
    booth.put_under(clip)
    layer_edits.adjust(project, Adjust(name="0"))
    project.rename(add_take(project, rig, clip), "0")
    project.set_timeline("", replace(Timeline.new(rig), length=1))
    project.set_deformation("", Deformation(keep_mesh("mesh", ".obj", b"v 0 0 0"), length=1))
    path.with_suffix(".wav").write_bytes(SOUND)
    sound = Soundtrack(project, Workshop(project, str), print)
    sound.open(OpenAudio(path=str(path.with_suffix(".wav"))))
    sound.close()
    booth.close()


def recording_a_take(path, rig):
    session = Session(path, rig, count_in=0, from_mark=False)
    frames = [HandFrame(0, "", (hand("right"),))]
    session.perform(frames)
    session.recorder.record()

    def step(number):
        session.perform(frames)
        layer_edits.adjust(session.project, Adjust(name=str(number)))
        return {"a take": session.stamp, "a layer's name": number}

    return session.project, step


def recording_a_layer(path, rig):
    booth = Booth(path, rig)
    booth.desk.arm(Arm("arms"))
    booth.desk.record(0)
    rows = booth.desk.recording.rows
    return booth.project, lambda number: booth.wait(1 / RATE) or {"a layer": len(rows)}


def work(begin, path, rig):
    """Each edit stores a rising number, so the project tells how far it had got."""
    project, record = begin(path, rig)
    sound, began = Soundtrack(project, None, print), time.monotonic()
    with path.with_suffix(".log").open("w", buffering=1) as log:
        for number in count(1):
            now, done = time.monotonic(), record(number)
            if number % 5 == 0:
                project.rename(project.takes[0], str(number))
                project.set_timeline("", replace(project.timeline, length=number))
                project.set_deformation(
                    "", msgspec.structs.replace(project.deformation, length=number)
                )
                sound.adjust(Mixing(offset=number))
                done |= dict.fromkeys(("a take's name", "keys", "a mesh", "audio"), number)
            print(json.dumps([now, done]), file=log)
            time.sleep(max(began + number / RATE - time.monotonic(), 0))


def kept(path):
    project = Project(path)
    store, (first, *takes), (base, *layers) = project.store, project.takes, project.stack.layers
    sound = Soundtrack(project, None, print)
    ends = [
        min(take.end, *(max(one.stamp for one in store.read(take.id, t)) for t in (POSES, HANDS)))
        for take in takes
    ]
    rows = [min(len(read_track(store, one)), one.last - one.first + 1) for one in layers]
    project.close()
    return {
        "a take": max(ends, default=0),
        "a layer": max(rows, default=0),
        "a take's name": int(first.name),
        "a layer's name": int(base.name),
        "keys": project.timeline.length,
        "a mesh": project.deformation.length,
        "audio": sound.audio.offset * (stored_sound(store) == SOUND),
    }


def kill_several(numbers, source, rig):
    """Each one's project, and when it was killed."""
    children, killed = {}, {}
    for number in numbers:
        path = Path(shutil.copy(source, source.with_stem(str(number))))
        if not (child := os.fork()):
            try:
                work((recording_a_take, recording_a_layer)[number % 2], path, rig)
            except BaseException:
                traceback.print_exc()
            os._exit(1)
        children[child] = path, random.Random(number).uniform(*LIFE)
    deadline = time.monotonic() + 60
    while time.monotonic() < deadline and not all(
        path.with_suffix(".log").exists() for path, _ in children.values()
    ):
        time.sleep(0.01)
    began, ends = time.monotonic(), []
    for child, (path, life) in sorted(children.items(), key=lambda item: item[1][1]):
        time.sleep(max(began + life - time.monotonic(), 0))
        killed[path] = time.monotonic()
        os.kill(child, signal.SIGKILL)
        ends.append(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]))
    assert set(ends) == {-signal.SIGKILL}, "one ended by itself"
    return killed


def measure():
    rig, losses, unopened = load_character().rig, {}, 0
    with tempfile.TemporaryDirectory() as folder, patch.dict(os.environ, XDG_CACHE_HOME=folder):
        prepare(source := Path(folder) / "source.puppet", rig)
        for first in range(0, KILLS, AT_ONCE):
            for path, killed in kill_several(range(first, first + AT_ONCE), source, rig).items():
                try:
                    saved = kept(path)
                except PuppetError:
                    unopened += 1
                    continue
                for now, done in map(json.loads, path.with_suffix(".log").read_text().splitlines()):
                    for kind, value in done.items():
                        loss = (killed - now) * (value > saved[kind])
                        losses[kind] = max(loss, losses.get(kind, 0))
    yield Figure(f"projects that did not open, of {KILLS}", unopened, at_most=0)
    for kind, loss in sorted(losses.items()):
        yield Figure(f"the most lost of {kind}", loss, "s", at_most=1)
