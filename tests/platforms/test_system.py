"""What differs from one system to the next."""

import sqlite3
import ssl
import subprocess
import sys
import threading
import time
from contextlib import ExitStack, closing
from pathlib import Path

import numpy as np
import pytest

from hand_puppet_nodes.devices.webcam.process import answers
from hand_puppet_nodes.devices.webcam.sightings import DetectorJob
from hand_puppet_nodes.files import file_name, sqlite_uri, user_folder, write_atomically
from hand_puppet_nodes.processes import start_python, writing_to_pipe
from hand_puppet_nodes.project.lock import claim
from hand_puppet_nodes.runtime.timer import Clock
from hand_puppet_nodes.studio.access import NetworkAccess
from tests.support.graph import until

_USUAL = {
    "linux": (".local/share/hand_puppet", ".config/hand_puppet", ".cache/hand_puppet"),
    "darwin": (*["Library/Application Support/hand_puppet"] * 2, "Library/Caches/hand_puppet"),
    "win32": (*["AppData/Local/hand_puppet"] * 2, "AppData/Local/hand_puppet/Cache"),
}


def test_the_users_folders_are_the_usual_ones_unless_a_variable_moves_them(monkeypatch, tmp_path):
    for kind, usual in zip(("data", "config", "cache"), _USUAL[sys.platform], strict=True):
        monkeypatch.setenv(variable := f"XDG_{kind.upper()}_HOME", str(tmp_path))
        assert user_folder(kind) == tmp_path / "hand_puppet"
        monkeypatch.setenv(variable, "")
        assert user_folder(kind) == Path.home() / usual


def test_a_name_that_windows_keeps_for_a_device_is_changed():
    names = ("Aux", "con.glb", "LPT1 .x", "Console", "nul walk")
    assert [*map(file_name, names)] == ["_Aux", "_con.glb", "_LPT1 .x", "Console", "nul walk"]


def test_a_file_is_replaced_once_its_reader_lets_go(tmp_path):
    (path := tmp_path / "a").write_bytes(b"old")
    threading.Timer(0.05, path.open("rb").close).start()
    write_atomically(path, b"new")
    assert [one.read_bytes() for one in tmp_path.iterdir()] == [b"new"]


def test_sqlite_finds_any_name(tmp_path):
    path = tmp_path / "é 手 #1 %41.puppet"
    with closing(sqlite3.connect(sqlite_uri(path, "mode=rwc"), uri=True)) as database:
        database.execute("CREATE TABLE a (b)")
    assert [*tmp_path.iterdir()] == [path]


def test_a_project_is_locked_until_its_holder_is_killed(tmp_path):
    holding = (
        "import contextlib, os, pathlib, sys; from hand_puppet_nodes.project.lock import claim\n"
        "print(claim(pathlib.Path(sys.argv[1]), held := contextlib.ExitStack()), flush=True)\n"
        "os.read(0, 1)"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with start_python("-c", holding, str(tmp_path / "a"), **pipes) as holder, ExitStack() as held:
        assert holder.stdout.readline().strip() == b"True"
        assert not claim(tmp_path / "a", held)
        holder.kill()
        until(lambda: claim(tmp_path / "a", held))
    assert [*tmp_path.iterdir()] == []


def test_writing_to_a_worker_that_has_ended_is_a_broken_pipe():
    with start_python("-c", "", stdin=subprocess.PIPE, bufsize=0) as worker:
        worker.wait(60)
        with pytest.raises(BrokenPipeError), writing_to_pipe():
            worker.stdin.write(b"call")


def test_a_worker_that_waits_on_its_input_leaves_standard_input_free():
    working = (
        "import os, threading; from hand_puppet_nodes.processes import take_input\n"
        "threading.Thread(target=take_input().read, args=[1]).start()\n"
        "import scipy.linalg; os._exit(7 + len(os.read(0, 1)))"
    )
    with start_python("-c", working, stdin=subprocess.PIPE) as worker:
        assert worker.wait(60) == 7


def test_the_detectors_process_reads_a_video(tmp_path):
    cv2 = pytest.importorskip("cv2")
    path = str(tmp_path / "grey.avi")
    video = cv2.VideoWriter(path, cv2.VideoWriter.fourcc(*"MJPG"), 30, (64, 48))
    for shade in range(5):
        video.write(np.full((48, 64, 3), shade, np.uint8))
    video.release()
    path = Path(path).rename(tmp_path / "é 手.avi")
    seen = answers(DetectorJob(str(path), "", is_video=True, live=False), threading.Event())
    assert [(one.width, one.height) for one in seen] == [(64, 48)] * 5


def test_a_camera_is_opened_on_the_calling_thread(monkeypatch):
    cv2, threads = pytest.importorskip("cv2"), []
    from hand_puppet_nodes.devices.webcam.pictures import pictures

    monkeypatch.setattr(cv2, "VideoCapture", lambda _: threads.append(threading.current_thread()))
    pictures(DetectorJob("0", "", is_video=False))
    assert threads == [threading.current_thread()]


def test_a_certificate_is_made_with_no_other_program(monkeypatch):
    from cryptography import x509

    monkeypatch.setenv("PATH", "")
    access = NetworkAccess("127.0.0.1", "")
    assert isinstance(access.tls, ssl.SSLContext)
    made = x509.load_pem_x509_certificate(
        (user_folder("config") / "network/studio.pem").read_bytes()
    )
    made.verify_directly_issued_by(made)
    assert made.fingerprint(made.signature_hash_algorithm).hex() == access.fingerprint


def test_stamps_are_finer_than_the_tick_of_windows():
    clock, stamps = Clock(), []
    for _ in range(50):
        began = time.perf_counter()
        while time.perf_counter() < began + 1e-4:
            pass
        stamps.append(clock.now())
    assert len({*stamps}) == 50
    assert stamps[-1] == pytest.approx(time.time_ns(), abs=1e9)
