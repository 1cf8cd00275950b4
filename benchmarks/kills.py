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
from msgspec import structs

from benchmarks.figure import Figure
from hand_puppet_nodes.deform.deformation import Deformation
from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.formats.character import load_character
from hand_puppet_nodes.geometry.clock import SECOND
from hand_puppet_nodes.performance.hands.frame import HandFrame
from hand_puppet_nodes.posing.timeline import Timeline
from hand_puppet_nodes.project.chunks import HANDS, POSES
from hand_puppet_nodes.project.contents import Recording, key_of
from hand_puppet_nodes.project.meshes import keep_mesh, read_meshes
from hand_puppet_nodes.project.project import Project
from hand_puppet_nodes.project.recovery import whole_store
from hand_puppet_nodes.rig.skeleton import Pose
from hand_puppet_nodes.shot import edits
from hand_puppet_nodes.shot.model import Actor, Shot, Sound, StoredFile, Strip, Track
from hand_puppet_nodes.shot.takes import NO_HANDS, Take
from tests.support.hands import hand
from tests.support.shots import add_take, beeps, gliding
from tests.support.takes import Session

KILLS, AT_ONCE = 100, 2
RATE, LIFE = 100, (1.2, 2.0)  # frames a second; seconds, over the one that may be lost
SOUND = beeps(5, [1])
EDITS = "a take's name", "a layer's name", "keys", "a mesh", "audio"


def prepare(path, rig):
    project = Project(path)
    add_take(project, rig, gliding(rig, 5, 0.1))
    project.keep_blob(key_of(SOUND), lambda: SOUND)
    project.note(next_id=10)
    edit_all(project, rig, keep_mesh("mesh", ".obj", b"v 0 0 0"), 1)
    project.close()


def edit_all(project, rig, mesh, number):
    """Each edit stores a rising number, so the project tells how far it had got."""
    first = structs.replace(project.work.takes[0], name=str(number))
    project.edit("Renamed", project.work.with_take(first))
    keys = Strip(2, "Keys", project.keep_keys(replace(Timeline.new(rig), length=number)), 1, 0, 1)
    tracks = Track(3, "Keys", (keys,)), Track(4, str(number), (first.strip(5, 0.0),))
    shot = edits.with_actor(Shot(1, "Shot"), Actor(6, "Actor", "character", rig.id, tracks=tracks))
    sound = Sound(StoredFile("a.wav", key_of(SOUND)), 0, float(number))
    project.edit("Edited the shot", project.work.with_shot(structs.replace(shot, sound=sound)))
    text = msgspec.json.encode(Deformation(mesh, length=number))
    project.keep_blob(key_of(text), lambda: text)
    project.edit("Bent", structs.replace(project.work, meshes=(key_of(text),)))


def recording_a_take(path, rig):
    session = Session(path, rig, count_in=0, from_mark=False)
    frames = [HandFrame(0, "", (hand("right"),))]
    session.perform(frames)
    session.recorder.record()
    return session.project, lambda number: session.perform(frames) or {"a take": session.stamp}


def recording_a_layer(path, rig):
    project, (joints, *_) = Project(path), gliding(rig, 0, 0).joints
    take = Take(project.new_take_id(), "Arms", "", rig.id, rig.name, NO_HANDS, 0, 0, listed=False)
    strip = structs.replace(take.strip(7, 0.0), last=60.0)
    project.begin(Recording(take, 1, 6, Track(8, "Arms", (strip,), ("arms",))))

    def step(number):
        project.append(take.id, POSES, Pose(stamp := number * SECOND // RATE, rig.id, joints))
        return {"a layer": stamp}

    return project, step


def work(begin, path, rig):
    project, record = begin(path, rig)
    mesh, began = read_meshes(project.store, project.work)[0].mesh, time.monotonic()
    with path.with_suffix(".log").open("w", buffering=1) as log:
        for number in count(1):
            now, done = time.monotonic(), record(number)
            if number % 5 == 0:
                edit_all(project, rig, mesh, number)
                done |= dict.fromkeys(EDITS, number)
            print(json.dumps([now, done]), file=log)
            time.sleep(max(began + number / RATE - time.monotonic(), 0))


def kept(path):
    if whole_store(path).recovery:
        raise PuppetError("it is damaged")
    project = Project(path)
    store, (first, *takes), (shot,) = project.store, project.work.takes, project.work.shots
    keys, base, *layers = shot.actors[0].tracks

    def end(take, *streams):
        return min(take.end, *(max(one.stamp for one in store.read(take.id, s)) for s in streams))

    numbers = int(first.name), int(base.name), project.keys(keys.strips[0].source).length
    numbers += (read_meshes(store, project.work)[0].length,)
    numbers += (shot.sound.offset * (store.blob(shot.sound.file.key) == SOUND),)
    project.close()
    return dict(zip(EDITS, numbers, strict=True)) | {
        "a take": max((end(take, POSES, HANDS) for take in takes if take.listed), default=0),
        "a layer": max((end(take, POSES) for take in takes if layers), default=0),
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
