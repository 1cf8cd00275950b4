"""The job queue, with real workers."""

import os
import re
import subprocess
from concurrent.futures import Future
from inspect import signature

import psutil
import pytest

from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.jobs import queue as queue_module
from hand_puppet_nodes.jobs.queue import JobQueue
from hand_puppet_nodes.jobs.worker import find, scratch_folder
from hand_puppet_nodes.processes import start_python
from tests.support.data import ROOT
from tests.support.graph import until

PID, MISBEHAVE, SPIN, WRITE = (
    f"/tests.support.jobs:{name}" for name in ("pid", "misbehave", "spin", "write_for_ever")
)


@pytest.fixture
def queue(monkeypatch):
    monkeypatch.setenv("PYTHONPATH", os.pathsep.join([str(ROOT), os.getenv("PYTHONPATH", "")]))
    yield (queue := JobQueue())
    queue.close()


def ended(queue, job):
    return until(lambda: [j for j in queue.collect() if j.id == job.id and j.state != "running"])[0]


def pid_of(queue, lane=""):
    return int(ended(queue, queue.start("", PID, then=str, lane=lane)).message)


def is_gone(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_the_main_worker_stays_warm_until_it_is_idle_and_a_named_one_until_released(
    queue, monkeypatch
):
    assert pid_of(queue) == pid_of(queue) != os.getpid()
    monkeypatch.setattr(queue_module, "IDLE", 0.05)
    hasty = JobQueue()
    named, main = pid_of(hasty, "clip"), pid_of(hasty)
    until(lambda: is_gone(main))
    assert pid_of(hasty, "clip") == named
    folder = scratch_folder(hasty.scratch("clip"))
    assert folder.is_dir()
    hasty.release("clip")
    until(lambda: is_gone(named) and not folder.exists())
    hasty.close()


@pytest.mark.parametrize(
    ("how", "problem"),
    [("refuse", "^no such take$"), ("fault", r"a fault .*KeyError"), ("die", "ended early")],
)
def test_a_failure_is_one_message_and_the_next_job_runs(queue, how, problem):
    told = []
    job = ended(queue, queue.start("", MISBEHAVE, how, output="a.glb", failed=told.append))
    assert (job.state, job.output, [job.message]) == ("failed", "", told)
    assert re.search(problem, job.message)
    assert pid_of(queue)


def test_cancelling_a_silent_job_leaves_the_file_as_it_was(queue, tmp_path):
    (folder := tmp_path / "out").mkdir()
    (path := folder / "a.glb").write_bytes(b"old")
    writing = queue.start("Writing", WRITE, path, output=path)
    waiting = queue.start("", SPIN, cancelled=(answer := Future()).cancel)
    until(lambda: len([*folder.iterdir()]) == 2)
    queue.cancel(waiting.id)
    assert [job.state for job in queue.collect()] == ["running", "cancelled"]
    assert answer.cancelled()
    assert queue.cancel() == f"Cancelling job {writing.id}: Writing"
    assert ended(queue, writing).state == "cancelled"
    assert ([*folder.iterdir()], path.read_bytes()) == ([path], b"old")
    for job, problem in [("", "no job is running"), ("x", "no job 'x'"), (writing.id, "ended")]:
        with pytest.raises(PuppetError, match=problem):
            queue.cancel(job)
    assert pid_of(queue)


def test_the_newest_unlisted_job_wins_in_the_same_worker_beside_a_long_one(queue, monkeypatch):
    monkeypatch.setattr(queue_module, "_PATIENCE", 0.05)
    long, worker, results = queue.start("Long", SPIN), pid_of(queue, "clip"), []
    queue.start("", SPIN, lane="clip", listed=False)
    until(lambda: queue.unlisted("clip").message == "Spinning")
    queue.start("", MISBEHAVE, "die", lane="clip", listed=False)
    queue.start("", PID, then=results.append, lane="clip", listed=False)
    until(lambda: queue.collect() and results)
    assert (results, queue.unlisted("clip")) == ([worker], None)
    assert [job.id for job in queue.collect() if job.state == "running"] == [long.id]


def test_a_worker_ends_with_its_parent_in_mid_work(queue):
    parent = (
        "import time; from hand_puppet_nodes.jobs.queue import JobQueue\n"
        f"q = JobQueue(); q.start('', '{PID}', then=str); q.start('', '{SPIN}')\n"
        "while not q.collect()[1].share: time.sleep(0.01)\n"
        "print(q.collect()[0].message, q.scratch(''), flush=True); time.sleep(600)"
    )
    with start_python("-c", parent, stdout=subprocess.PIPE) as process:
        worker, token = process.stdout.readline().decode().split()
        process.kill()
    until(lambda: is_gone(int(worker)))
    assert not scratch_folder(token).exists()


def test_every_function_that_the_source_names_can_be_found():
    sources = (path.read_text("utf-8") for path in (ROOT / "src").rglob("*.py"))
    names = {name for text in sources for name in re.findall(r'"(pipeline\.\w+:\w+)"', text)}
    assert names
    for name in names:
        assert "progress" in signature(find(name)).parameters, name


def test_a_worker_gives_way_to_the_graph_and_does_not_get_its_ctrl_c(queue):
    worker = pid_of(queue)
    assert psutil.Process(worker).nice() > psutil.Process().nice()
    assert os.getpgid(worker) != os.getpgid(0)
    assert os.getsid(worker) == os.getsid(0)  # Linux compares priorities only within a session
