"""Long jobs on a project, one after another. Each has a process, or it would hold up the graph."""

import secrets
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from msgspec.structs import replace

from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.files import EXPORT_SUFFIXES, user_path
from hand_puppet_nodes.geometry.clock import LONGEST, SECOND
from hand_puppet_nodes.motion.cues import Cue
from hand_puppet_nodes.motion.layers.stack import Stack
from hand_puppet_nodes.motion.takes import Job, Take
from hand_puppet_nodes.posing.timeline import Timeline
from hand_puppet_nodes.takes.derived import NO_HANDS, require_hands
from hand_puppet_nodes.takes.job_orders import (
    Derive,
    Export,
    ExportKeys,
    Flatten,
    Order,
    Report,
    Solve,
)
from hand_puppet_nodes.takes.outputs import beside, check_export, files_in
from hand_puppet_nodes.takes.project import LONGEST_NAME, Project
from hand_puppet_nodes.takes.timeline_record import pack, unpack
from hand_puppet_nodes.takes.timeline_verbs import ExportTimeline
from hand_puppet_nodes.takes.verbs import Cycle, ExportPoses, ExportTo, Join
from hand_puppet_nodes.takes.worker_process import WorkerProcess, line_of

_MOST_JOINED = 50
_MOST_JOBS = 50  # waiting; and that many that have ended are still listed


class Workshop:
    """Its thread only notes how jobs stand, and `collect` takes the news over from it."""

    def __init__(self, project: Project, receive: Callable[[Timeline], str]) -> None:
        """`receive` is given each timeline that a job makes, and says what it did with it."""
        self._receive = receive
        self._project, self._pool = project, ThreadPoolExecutor(1)
        self._jobs: dict[str, Job] = {}
        self._reports: dict[str, Report] = {}
        self._worker = WorkerProcess("pipeline.worker")
        self._closing = False

    def export(self, wish: ExportTo) -> Job:
        take = self._project.find(wish.take)
        output = self._output(wish.path, take.name, ".glb")
        order = Export(str(self._project.store.path), take, output, wish.fps, wish.in_place, wish)
        return self._start(f"Exporting {take.name}", order)

    def export_keys(self, timeline: Timeline, wish: ExportTimeline) -> Job:
        file, character = self._project.store.path, Path(timeline.rig.mesh.path)
        output = self._output(wish.path, f"{file.stem} timeline", f".{wish.format}", character)
        self._project.keep_character(timeline.rig)
        order = ExportKeys(str(file), pack(timeline), output, wish.in_place, wish)
        return self._start("Exporting the timeline", order)

    def export_layers(self, wish: ExportPoses) -> Job:
        file, stack = self._project.store.path, self._savable_stack()
        output = self._output(wish.path, f"{file.stem} layers", ".glb")
        order = Flatten(str(file), stack, 0, output, wish.fps, wish.in_place, wish)
        return self._start("Exporting the layers", order)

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

    def flatten(self) -> Job:
        project, stack = self._project, self._savable_stack()
        order = Flatten(str(project.store.path), stack, project.new_id(), "", 0.0)
        return self._start("Flattening the layers", order)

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
        taken = [job.output for job in self._jobs.values()]
        return beside(self._project.store.path, name, suffix, taken)

    def checked_path(self, path: str, suffixes: Sequence[str], *inputs: Path | str) -> Path:
        """For an export. The project may have files on stage that it has not saved yet."""
        output, project = user_path(path, "path").resolve(), self._project
        check_export(output, suffixes, project.store.path, *files_in(project.catalogue), *inputs)
        return output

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
        self._worker.interrupt()
        self._pool.shutdown(cancel_futures=True)
        self.collect()

    def _savable_stack(self) -> Stack:
        self._project.stack.require_layers()
        if self._project.saver.problem:
            raise PuppetError(self._project.saver.problem)
        return self._project.stack

    def _output(self, path: str, name: str, suffix: str, *inputs: Path) -> str:
        """Beside the project unless a path is given."""
        if not path:
            return str(self.free_path(name, suffix))
        return str(self.checked_path(path, EXPORT_SUFFIXES, *inputs))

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
        worker, report = self._worker, Report(0.0)
        worker.start()
        try:
            worker.write(line_of(order))
            while not (report.done or report.problem or self._closing):
                tell(report := worker.read(Report))
        except (OSError, ValueError) as error:
            raise PuppetError("its worker ended early, perhaps short of memory") from error
        finally:
            worker.end()
