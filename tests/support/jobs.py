"""Jobs for the tests of the queue, and a way to spare other tests a worker's imports."""

import os
import pickle
import time

from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.files import write_atomically
from hand_puppet_nodes.jobs.worker import Worker, find


def in_this_process(monkeypatch):
    def call(worker, function, arguments, progress):
        return find(function)(*pickle.loads(pickle.dumps(arguments)), progress=progress)

    monkeypatch.setattr(Worker, "call", call)


def pid(progress):
    print("a library's chatter", flush=True)
    return os.getpid()


def misbehave(how, progress):
    if how == "die":
        os._exit(1)
    raise PuppetError("no such take") if how == "refuse" else KeyError(how)


def spin(progress):
    while True:
        for fraction in (0.25, 0.5):
            progress(fraction, "Spinning")
            time.sleep(0.01)


def write_for_ever(path, progress):
    os.fsync = lambda file: time.sleep(600)
    write_atomically(path, b"half")
