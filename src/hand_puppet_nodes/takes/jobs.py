"""Long jobs on a project, one after another. Each has a process, or it would hold up the graph."""

import secrets
import subprocess
import sys
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import count
from pathlib import Path
from typing import IO, Any, cast

import msgspec
from msgspec.structs import replace

from hand_puppet_nodes.animation.cues import Cue
from hand_puppet_nodes.animation.layers.stack import Stack
from hand_puppet_nodes.animation.takes import Job, Take
from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.files import EXPORT_SUFFIXES, check_output, file_name, user_path
from hand_puppet_nodes.geometry.clock import LONGEST, SECOND
from hand_puppet_nodes.posing.timeline import Timeline
from hand_puppet_nodes.takes.derived import NO_HANDS, require_hands
from hand_puppet_nodes.takes.project import LONGEST_NAME, Project
from hand_puppet_nodes.takes.timeline_record import pack, unpack
from hand_puppet_nodes.takes.verbs import Cycle, Cycling, Join, Seam

_WORKER = (sys.executable, "-P", "-m", "hand_puppet_nodes.pipeline.worker")
_MOST_JOINED = 50
_MOST_JOBS = 50  # waiting; and that many that have ended are still listed


class Export(msgspec.Struct, tag=True):
    project: str
    take: Take
    output: str
    fps: float
    in_place: bool = False


class Solve(msgspec.Struct, tag=True):
    project: str
    take: Take
    id: int
    character: str
    roles: str
    settings: dict[str, Any]


class ExportKeys(msgspec.Struct, tag=True):
    project: str
    timeline: bytes
    output: str


class Flatten(msgspec.Struct, tag=True):
    project: str
    stack: Stack
    id: int  # of the take to make, if there is no output
    output: str
    fps: float


class Derive(msgspec.Struct, tag=True):
    """Takes joined at such seams, or else one closed into a cycle."""

    project: str
    takes: list[Take]
    id: int
    name: str
    seam: Seam
    cycling: Cycling | None


Order = Export | Solve | ExportKeys | Flatten | Derive


class Report(msgspec.Struct):
    share: float
    done: bool = False
    problem: str = ""
    take: Take | None = None
    summary: str = ""  # of what was exported, or else done
    timeline: bytes = b""  # that was made


class Workshop:
    """Its thread only notes how jobs stand, and `collect` takes the news over from it."""

    def __init__(self, project: Project, receive: Callable[[Timeline], str]) -> None:
        """`receive` is given each timeline that a job makes, and says what it did with it."""
        self._receive = receive
        self._project, self._pool = project, ThreadPoolExecutor(1)
        self._jobs: dict[str, Job] = {}
        self._reports: dict[str, Report] = {}
        self._process: subprocess.Popen[bytes] | None = None
        self._closing = False

    def export(self, take: Take, path: str, fps: float, in_place: bool = False) -> Job:
        if 0 < fps < 1:
            raise PuppetError("parameter 'fps' must be 0, or from 1 to 1000")
        output = self._output(path, take.name, ".glb")
        order = Export(str(self._project.store.path), take, output, fps, in_place)
        return self._start(f"Exporting {take.name}", order)

    def export_keys(self, timeline: Timeline, path: str, suffix: str) -> Job:
        project = self._project.store.path
        output = self._output(
            path, f"{project.stem} timeline", suffix, Path(timeline.rig.mesh.path)
        )
        self._project.keep_character(timeline.rig)
        return self._start(
            "Exporting the timeline", ExportKeys(str(project), pack(timeline), output)
        )

    def solve(self, take: Take, stages: Mapping[str, Cue]) -> Job:
        """With the graph's character and settings of now, from the side that it was watched."""
        require_hands(take)
        values = {n: v for cue in stages.values() for n, v in (cue.settings or {}).items()}
        chosen = self._project.catalogue.settings.get("puppet_mapper", {})
        if "character" not in values:
            raise PuppetError("there is no character yet")
        files = values.pop("character"), values.pop("roles", "")
        values.pop("calibration_file", None)
        if chosen.get("view", "camera") == "camera":
            values.pop("view", None)
        order = Solve(str(self._project.store.path), take, self._project.new_id(), *files, values)
        return self._start(f"Solving {take.name} again", order)

    def flatten(self, path: str | None, fps: float) -> Job:
        """The layers, to a file; or with None, to a take."""
        project, file = self._project, self._project.store.path
        project.stack.require_layers()
        if 0 < fps < 1:
            raise PuppetError("parameter 'fps' must be 0, or from 1 to 1000")
        if project.saver.problem:
            raise PuppetError(project.saver.problem)
        output = "" if path is None else self._output(path, f"{file.stem} layers", ".glb")
        order = Flatten(str(file), project.stack, 0 if output else project.new_id(), output, fps)
        return self._start(f"{'Exporting' if output else 'Flattening'} the layers", order)

    def join(self, wish: Join) -> Job:
        project, names = self._project, [name for name in wish.takes.split(",") if name.strip()]
        takes = [*map(project.find, names)] if names else project.takes[-2:]
        if not 2 <= len(takes) <= _MOST_JOINED:
            raise PuppetError(f"give 2 to {_MOST_JOINED} takes to join, with commas between")
        if other := next((take for take in takes if take.rig != takes[0].rig), None):
            raise PuppetError(
                f"{takes[0].name} is on {takes[0].character} and {other.name} on another "
                f"character, {other.character}; solve one again on the other's first"
            )
        if sum(last - first for first, last in (take.span for take in takes)) > LONGEST:
            raise PuppetError(f"together they are over {LONGEST // SECOND // 60} minutes long")
        name = " + ".join(take.name for take in takes)
        order = Derive(str(project.store.path), takes, project.new_id(), name, wish, None)
        return self._start(f"Joining {name}", order)

    def cycle(self, wish: Cycle) -> Job:
        project, take = self._project, self._project.find(wish.take)
        name = f"{take.name} cycle{' in place' * wish.in_place}"
        order = Derive(str(project.store.path), [take], project.new_id(), name, wish, wish)
        return self._start(f"Closing {take.name} into a cycle", order)

    def free_path(self, name: str, suffix: str) -> Path:
        """Beside the project, and never over another file."""
        project, stem = self._project.store.path.resolve(), file_name(name)
        taken = [job.output for job in self._jobs.values()]
        paths = (project.with_name(f"{stem}{f' ({n})' * (n > 1)}{suffix}") for n in count(1))
        return next(one for one in paths if not one.exists() and str(one) not in taken)

    def listed(self, title: str, output: str) -> tuple[Job, Callable[[Report], None]]:
        """A new job, and a way for whichever thread does it to say how it stands."""
        if sum(job.state == "running" for job in self._jobs.values()) >= _MOST_JOBS:
            raise PuppetError(f"{_MOST_JOBS} jobs are waiting; let some finish first")
        job = Job(secrets.token_hex(4), title, output=output)
        self._jobs[job.id] = job
        return job, partial(self._reports.__setitem__, job.id)

    def collect(self) -> list[Job]:
        for key in [*self._reports]:
            report, job = self._reports.pop(key), self._jobs[key]
            if report.done:
                wrote = f"Exported {job.output}" if job.title.startswith("Exporting") else ""
                exported = ": ".join(filter(None, (wrote, report.summary)))
                message = self._list(report.take) if report.take else exported
                message = self._receive(unpack(report.timeline)) if report.timeline else message
                job = replace(job, state="done", message=message)
            elif report.problem:
                job = replace(job, state="failed", message=report.problem, output="")
            self._jobs[key] = replace(job, share=report.share)
        for key in [key for key, job in self._jobs.items() if job.state != "running"][:-_MOST_JOBS]:
            del self._jobs[key]
        return [*self._jobs.values()]

    def close(self) -> None:
        self._closing = True
        if self._process:
            self._process.kill()
        self._pool.shutdown(cancel_futures=True)
        self.collect()

    def _output(self, path: str, name: str, suffix: str, *inputs: Path) -> str:
        """Beside the project unless a path is given."""
        if not path:
            return str(self.free_path(name, suffix))
        output = user_path(path, "path").resolve()
        check_output(output, EXPORT_SUFFIXES, self._project.store.path, *inputs)
        return str(output)

    def _start(self, title: str, order: Order) -> Job:
        job, tell = self.listed(title, getattr(order, "output", ""))
        self._pool.submit(self._run, order, tell)
        return job

    def _list(self, solved: Take) -> str:
        if solved.hands == NO_HANDS:
            self._project.put(solved)
            return f"Made {solved.name}"
        name = f"{solved.name} on {Path(solved.character).stem}"[:LONGEST_NAME]
        self._project.put(replace(solved, name=name))
        return f"Solved {name}"

    def _run(self, order: Order, tell: Callable[[Report], None]) -> None:
        try:
            if isinstance(order, ExportKeys | Flatten):
                self._project.saver.save_now()
            else:
                for take in order.takes if isinstance(order, Derive) else [order.take]:
                    self._project.require_saved(take)
            self._follow(order, tell)
        except (PuppetError, OSError, ValueError) as error:
            tell(Report(0.0, problem=str(error)))

    def _follow(self, order: Order, tell: Callable[[Report], None]) -> None:
        pipe = subprocess.PIPE
        with subprocess.Popen(_WORKER, stdin=pipe, stdout=pipe, start_new_session=True) as process:
            self._process = process
            if self._closing:
                process.kill()
            with cast(IO[bytes], process.stdin) as orders:
                orders.write(msgspec.json.encode(order))
            for line in process.stdout or ():
                tell(report := msgspec.json.decode(line, type=Report))
                if report.done or report.problem:
                    return
        raise PuppetError(f"its worker ended early, with status {process.returncode}")
