"""SIGKILL at a random moment of recording, editing, migrating or exporting.

Each victim is a process that logs what it has done. Its project is then opened as a launch would.
"""

import json
import os
import random
import shutil
import signal
import tempfile
import time
import traceback
from collections import defaultdict
from contextlib import ExitStack
from dataclasses import replace
from functools import cache, partial
from itertools import count, cycle, islice
from pathlib import Path
from unittest.mock import patch

import msgspec
from msgspec import structs

from benchmarks.figure import Figure
from hand_puppet_nodes.deform.deformation import Deformation
from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.formats.character import load_character
from hand_puppet_nodes.formats.clip_settings import ExportOptions
from hand_puppet_nodes.geometry.clock import SECOND
from hand_puppet_nodes.performance.hands.frame import HandFrame
from hand_puppet_nodes.pipeline.takes import export_take
from hand_puppet_nodes.posing.timeline import Timeline
from hand_puppet_nodes.project.chunks import HANDS, POSES
from hand_puppet_nodes.project.contents import Recording, key_of
from hand_puppet_nodes.project.lock import claim, claim_whole
from hand_puppet_nodes.project.meshes import keep_mesh, read_meshes
from hand_puppet_nodes.project.project import Project
from hand_puppet_nodes.project.recovery import open_store, whole_store
from hand_puppet_nodes.project.store import Store
from hand_puppet_nodes.rig.skeleton import RigPose
from hand_puppet_nodes.shot import edits
from hand_puppet_nodes.shot.model import Actor, ShotModel, Sound, StoredFile, Strip, Track
from hand_puppet_nodes.shot.takes import NO_HANDS, Take
from tests.support.data import DATA
from tests.support.graph import until
from tests.support.hands import hand
from tests.support.shots import add_take, beeps, gliding
from tests.support.takes import Session

KILLS, AT_ONCE = 1000, 4
RATE = 100  # frames a second
RELEASED = DATA / "released/shot.puppet"
SOUND = beeps(5, [1])
EDITS = "a take's name", "a layer's name", "keys", "a mesh", "audio"
UNOPENED, LOST = "projects that did not open", "the most lost of a take"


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
    shot = edits.with_actor(
        ShotModel(1, "Shot"), Actor(6, "Actor", "character", rig.id, tracks=tracks)
    )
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
        project.append(take.id, POSES, RigPose(stamp := number * SECOND // RATE, rig.id, joints))
        return {"a layer": stamp}

    return project, step


def record_and_edit(begin, path, rig, log):
    project, record = begin(path, rig)
    mesh, began = read_meshes(project.store, project.work)[0].mesh, time.monotonic()
    for number in count(1):
        log(time.monotonic(), record(number))
        if number % 5 == 0:
            edit_all(project, rig, mesh, number)
            answer = partial(log, time.monotonic(), dict.fromkeys(EDITS, number))
            project.saver.saved().add_done_callback(lambda _, answer=answer: answer())
        time.sleep(max(began + number / RATE - time.monotonic(), 0))


def check_recorded(path, entries, killed):
    saved = kept(path)
    late = [(name, now) for now, done in entries for name in done if done[name] > saved[name]]
    return {
        "answered edits lost": sum(name in EDITS for name, _ in late),
        LOST: max((killed - now for _, now in late), default=0),
    }


def kept(path):
    project = reopened(path)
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


def migrate(path, _, log):
    """One copy of a released project after another."""
    while True:
        shutil.copyfile(RELEASED, path.with_suffix(".new")).replace(path)
        log(time.monotonic(), {})
        claim_whole(path, ExitStack())


def check_migrated(path, *_):
    reopened(path).close()
    return {"migrations that differ": contents(Store(path)) != released_contents()}


def contents(store):
    """But for the takes' dates, since a layer gets that of its migration."""
    takes = tuple(structs.replace(take, created="") for take in store.work().takes)
    rows = (store.query(f"SELECT * FROM {table}") for table in ("chunks", "blobs", "characters"))
    return structs.replace(store.work(), takes=takes), *map(sorted, rows)


@cache
def released_contents():
    return contents(open_store(RELEASED))


def export(path, _, log):
    """Over the file of the export before, from the project while it is open."""
    project = Project(path)
    while True:
        export_take(project.store, path.with_suffix(".glb"), project.work.takes[0], ExportOptions())
        log(time.monotonic(), {})


def check_exported(path, *_):
    project, whole = reopened(path), path.with_name("whole.glb")
    export_take(project.store, whole, project.work.takes[0], ExportOptions())
    project.close()
    return {"exports cut short": path.with_suffix(".glb").read_bytes() != whole.read_bytes()}


def reopened(path):
    with ExitStack() as held:
        if not claim(path, held) or whole_store(path, thoroughly=True).recovery:
            raise PuppetError("it is locked or damaged")
        return Project(claim_whole(path, held).path)


# What a victim does, the seconds that it lives, and what is checked.
KINDS = (
    (partial(record_and_edit, recording_a_take), (0.2, 2.0), check_recorded),
    (partial(record_and_edit, recording_a_layer), (0.2, 2.0), check_recorded),
    (migrate, (0.0, 0.5), check_migrated),
    (export, (0.0, 0.5), check_exported),
)


def start(work, path, rig):
    if child := os.fork():
        return child
    try:
        file = os.open(path.with_suffix(".log"), os.O_WRONLY | os.O_CREAT | os.O_APPEND)
        work(path, rig, lambda *entry: os.write(file, json.dumps(entry).encode() + b"\n"))
    except BaseException:
        traceback.print_exc()
    os._exit(1)


def kill_several(work, lives, paths, rig):
    """When each was killed, counted from when all of them are at work."""
    children, killed = [start(work, path, rig) for path in paths], {}
    logs = [path.with_suffix(".log") for path in paths]
    until(lambda: all(log.exists() and log.stat().st_size for log in logs))
    began = time.monotonic()
    for life, child, path in sorted(zip(lives, children, paths, strict=True)):
        time.sleep(max(began + life - time.monotonic(), 0))
        killed[path] = time.monotonic()
        os.kill(child, signal.SIGKILL)
    ends = {os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) for child in children}
    assert ends == {-signal.SIGKILL}, "one ended by itself"
    return killed


def measure():
    rig, chance, faults = load_character().rig, random.Random(0), defaultdict(list)
    with tempfile.TemporaryDirectory() as folder, patch.dict(os.environ, XDG_CACHE_HOME=folder):
        prepare(source := Path(folder) / "source.puppet", rig)
        store = Store(source)  # a first export loads what the victims would otherwise each load
        export_take(store, source.with_suffix(".glb"), store.takes()[0], ExportOptions())
        for work, life, check in islice(cycle(KINDS), KILLS // AT_ONCE):
            with tempfile.TemporaryDirectory() as own:
                paths = [Path(shutil.copy(source, f"{own}/{n}.puppet")) for n in range(AT_ONCE)]
                lives = [chance.uniform(*life) for _ in paths]
                for path, killed in kill_several(work, lives, paths, rig).items():
                    entries = map(json.loads, path.with_suffix(".log").read_text().splitlines())
                    try:
                        found = check(path, entries, killed) | {UNOPENED: 0}
                    except PuppetError:
                        found = {UNOPENED: 1}
                    for name, value in found.items():
                        faults[name].append(value)
    yield Figure(
        "the most lost of a take", max(faults.pop("the most lost of a take")), "s", at_most=1
    )
    for name, values in faults.items():
        yield Figure(f"{name}, in {len(values):,} kills", sum(values), at_most=0)
