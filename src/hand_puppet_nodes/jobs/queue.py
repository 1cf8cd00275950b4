"""The queue of long jobs, with their progress and cancellation."""

import secrets
import threading
import time
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from queue import Empty, Queue
from typing import Any

from msgspec.structs import replace

from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.files import remove_drafts
from hand_puppet_nodes.jobs.job import Job
from hand_puppet_nodes.jobs.worker import UnwantedError, Worker, outcome

IDLE = 30.0  # seconds after which the main lane's worker gives its memory back
_PATIENCE = 1.0  # seconds that outdated work goes on, so that a moving slider still gets answers
_MOST_JOBS = 50  # that may wait; as many finished jobs stay listed


@dataclass(eq=False)
class _Task:
    job: Job
    lane: str
    listed: bool
    then: Callable[[Any], str | None] | None
    failed: Callable[[str], None] | None
    on_cancel: Callable[[], object] | None = None
    cancelled: bool = False
    outdated: bool = False
    began: float = 0.0

    def progress(self, fraction: float, doing: str = "") -> None:
        if self.cancelled or (self.outdated and time.monotonic() > self.began + _PATIENCE):
            raise UnwantedError
        self.job = replace(self.job, share=round(fraction, 2), message=doing)


class _Lane:
    """A thread that runs jobs one after another, and its worker process."""

    def __init__(self, idle: float | None) -> None:
        self.worker, self.lock = Worker(), threading.Lock()
        self.waiting: Queue[Callable[[], None] | None] = Queue()
        self.running: _Task | None = None
        self.thread = threading.Thread(target=self._run, args=[idle], daemon=True)
        self.thread.start()

    def _run(self, idle: float | None) -> None:
        while True:
            try:
                step = self.waiting.get(timeout=idle)
            except Empty:
                step = self.worker.end
            if step is None:
                return self.worker.end()
            step()


class JobQueue:
    """Runs jobs for the bus's thread.

    The jobs of a lane run in turn, and lanes run side by side. A named lane's worker lasts until
    `release`, so that its functions may cache.
    """

    def __init__(self, post: Callable[[Callable[[], Any]], None] = lambda collect: None) -> None:
        """`post` runs a function on the bus's thread. Without it, call `collect` for results."""
        self._post = post
        self._lanes: dict[str, _Lane] = {}
        self._tasks: dict[str, _Task] = {}
        self._ended: deque[tuple[_Task, str, Any]] = deque()

    def start(
        self,
        title: str,
        function: str | Callable[..., object],
        *arguments: object,
        output: Path | str = "",
        first: Callable[[], object] | None = None,
        then: Callable[[Any], str | None] | None = None,
        failed: Callable[[str], None] | None = None,
        cancelled: Callable[[], object] | None = None,
        lane: str = "",
        listed: bool = True,
    ) -> Job:
        """Queues a call of `function(*arguments, progress=...)`.

        A function that is given by name, such as `pipeline.takes:export_take`, runs in the lane's
        worker, and any other on the lane's thread. `first` runs on that thread before it. Back on
        the bus's thread, `then` gets the result and returns the job's message, or `failed` gets the
        problem, or `cancelled` is called. A job that is not `listed` replaces the earlier such jobs
        of its lane.
        """
        running = [task for task in self._tasks.values() if task.job.state == "running"]
        if listed and sum(task.listed for task in running) >= _MOST_JOBS:
            raise PuppetError(f"{_MOST_JOBS} jobs are waiting; let some finish first")
        for older in running:
            older.outdated |= not (listed or older.listed) and older.lane == lane
        job, own = Job(secrets.token_hex(4), title, output=str(output)), self._lane(lane)
        self._tasks[job.id] = task = _Task(job, lane, listed, then, failed, cancelled)

        def work() -> object:
            task.progress(0.0)
            task.began = time.monotonic()
            if first:
                first()
            if isinstance(function, str):
                return own.worker.call(function, arguments, task.progress)
            return function(*arguments, progress=task.progress)

        own.waiting.put(partial(self._run, own, task, work))
        return job

    def fail(self, title: str, problem: str) -> None:
        """Lists a failure that was not a job's, so that the studio shows it."""
        job = Job(secrets.token_hex(4), title, "failed", message=problem)
        self._tasks[job.id] = _Task(job, "", True, None, None)

    def cancel(self, job: str = "") -> str:
        """Cancels the job with this id, or else the oldest listed job that is running."""
        running = [one.id for one in self.collect() if one.state == "running"]
        if not (task := self._tasks.get(job or next(iter(running), ""))):
            raise PuppetError(f"there is no job '{job}'" if job else "no job is running")
        if task.job.state != "running":
            raise PuppetError(f"job {task.job.id} has already ended")
        self._cancel(task)
        return f"Cancelling job {task.job.id}: {task.job.title}"

    def unlisted(self, lane: str) -> Job | None:
        """The lane's newest unlisted job, if it has yet to end."""
        jobs = [task.job for task in self._tasks.values() if task.lane == lane and not task.listed]
        return jobs[-1] if jobs else None

    def scratch(self, lane: str) -> str:
        """The token of the lane's `scratch_folder`, for results too large for the pipe."""
        return self._lane(lane).worker.token

    def release(self, lane: str) -> None:
        """Cancels a lane's unlisted jobs, and ends its worker once its other jobs are done."""
        for task in self._tasks.values():
            if task.lane == lane and not task.listed:
                self._cancel(task)
        if own := self._lanes.get(lane):
            own.waiting.put(own.worker.end)

    def collect(self) -> list[Job]:
        """Runs the callbacks of the jobs that have ended, and returns all the listed jobs."""
        while self._ended:
            self._finish(*self._ended.popleft())
        listed = [task.job for task in self._tasks.values() if task.listed]
        for job in [job for job in listed if job.state != "running"][:-_MOST_JOBS]:
            del self._tasks[job.id]
        return [job for job in listed if job.id in self._tasks]

    def close(self) -> None:
        self._post = lambda collect: None
        for task in self._tasks.values():
            self._cancel(task)
        for lane in self._lanes.values():
            lane.waiting.put(None)
            lane.thread.join()
        self.collect()

    def _lane(self, name: str) -> _Lane:
        if name not in self._lanes:
            self._lanes[name] = _Lane(None if name else IDLE)
        return self._lanes[name]

    def _cancel(self, task: _Task) -> None:
        if task.job.state == "running" and not task.cancelled:
            with (lane := self._lanes[task.lane]).lock:
                task.cancelled = True
                if lane.running is task:
                    lane.worker.kill()
                elif not task.began:
                    self._end(task, "cancelled", "Cancelled")

    def _run(self, lane: _Lane, task: _Task, work: Callable[[], object]) -> None:
        with lane.lock:
            if task.cancelled:
                return
            lane.running = task
        state, result = outcome(work)
        with lane.lock:
            lane.running = None
        if state != "done" and task.job.output:
            remove_drafts(Path(task.job.output))
        self._end(task, state, result)

    def _end(self, task: _Task, state: str, result: object) -> None:
        self._ended.append((task, state, result))
        self._post(self.collect)

    def _finish(self, task: _Task, state: Any, result: Any) -> None:
        if task.job.state != "running" or task.job.id not in self._tasks:
            return
        if not task.listed:
            del self._tasks[task.job.id]
            state = "cancelled" if task.cancelled else state
        if state == "done":
            state, result = outcome(partial(task.then, result)) if task.then else (state, "")
        whole = {"share": 1.0} if state == "done" else {"output": ""}
        task.job = replace(task.job, state=state, message=result or "", **whole)
        failed, task.then, task.failed = task.failed, None, None  # to free what they hold
        if state == "failed" and failed:
            failed(result)
        elif state == "cancelled" and task.on_cancel:
            task.on_cancel()
