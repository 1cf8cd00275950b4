"""What the editor's commands act on, and the jobs that several of them start."""

import secrets
import tempfile
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from contextlib import suppress
from pathlib import Path
from typing import Any

from hand_puppet_nodes.editor.recorder import RecorderSettings
from hand_puppet_nodes.editor.selection import Selector
from hand_puppet_nodes.editor.stage import Stage
from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.files import EXPORT_SUFFIXES, user_path
from hand_puppet_nodes.jobs.job import Job
from hand_puppet_nodes.project.outputs import beside, check_export, files_in
from hand_puppet_nodes.project.project import Project
from hand_puppet_nodes.runtime.node import PuppetNode
from hand_puppet_nodes.shot.model import KeysSource
from hand_puppet_nodes.shot.sources import needs
from hand_puppet_nodes.shot.state import SAMPLES
from hand_puppet_nodes.shot.takes import NO_HANDS, Take, find_take

_Function = str | Callable[..., object]


class Editor:
    def __init__(self, node: PuppetNode[RecorderSettings], project: Project) -> None:
        self.node, self.project, self.stage = node, project, Stage(node, project)
        self.selector, self.jobs = self.stage.selector, self.stage.jobs
        self.posing, self.capture, self.clip = (
            self.stage.posing,
            self.stage.capture,
            self.stage.clip,
        )
        self._samples: tempfile.TemporaryDirectory[str] | None = None

    def find_take(self, wanted: str) -> Take:
        return find_take(self.project.work.listed, wanted)

    def moment(self, seconds: float) -> float:
        """The time that a command was given, or the playhead's if that is negative (left out)."""
        return seconds if seconds >= 0 else max(self.stage.playhead.seconds, 0.0)

    def at_rest(self) -> Selector:
        """Gets ready for an edit of the shot, and returns the selector.

        It releases any grab, and refuses while a layer is being recorded.
        """
        if self.capture.is_recording_shot:
            self.capture.require_rest()
        self.posing.settle()
        return self.selector

    def start(self, title: str, function: _Function, *arguments: object, **how: Any) -> Job:
        """Starts a job.

        A `function` that is a name is looked up in `pipeline`, and runs once the project is saved,
        with its store as the first argument.
        """
        project = self.project
        if not isinstance(function, str):
            return self.jobs.start(title, function, *arguments, **how)
        first, name = project.require_saved, f"pipeline.{function}"
        return self.jobs.start(title, name, project.store, *arguments, first=first, **how)

    def answer_by_job(
        self, title: str, function: _Function, *arguments: object, then: Callable[[Any], str]
    ) -> Future[str]:
        """Starts a job and answers when it ends, for brief work that the next command may need."""
        answer = Future[str]()

        def finish(result: object) -> str:
            answer.set_result(words := then(result))
            return words

        def fail(problem: str) -> None:
            answer.set_exception(PuppetError(problem))

        self.start(title, function, *arguments, then=finish, failed=fail, cancelled=answer.cancel)
        return answer

    def make_take(self, title: str, function: str, *arguments: object) -> str:
        """Starts a job that returns a new take, which is then added to the project."""

        def keep(take: Take) -> str:
            verb = "Made" if take.hands == NO_HANDS else "Solved"
            return self.project.edit(f"{verb} {take.name}", self.project.work.with_take(take))

        return started(
            self.start(title, function, self.project.new_take_id(), *arguments, then=keep)
        )

    def export(self, name: str, function: str, output: Path, *arguments: object) -> str:
        done = f"Exported {output}"
        job = self.start(
            f"Exporting {name}", function, output, *arguments, output=output, then=lambda _: done
        )
        return exporting(job)

    def output(
        self,
        path: str,
        name: str,
        suffix: str,
        suffixes: Sequence[str] = EXPORT_SUFFIXES,
        *inputs: str,
    ) -> Path:
        """The checked path for an export, or a free one beside the project if `path` is empty."""
        project = self.project
        if not path:
            return beside(
                project.store.path, name, suffix, [job.output for job in self.jobs.collect()]
            )
        models = [project.rig(actor.rig).mesh.path for actor in self.selector.shot.actors]
        output = user_path(path, "path").resolve()
        check_export(
            output, suffixes, project.store.path, *files_in(project.catalogue), *models, *inputs
        )
        return output

    def keep_shown_keys(self) -> None:
        """Saves the stage's keys for a job to read, since blank keys are saved only when edited."""
        for _, need in needs(self.stage.shot):
            if isinstance(need.source, KeysSource):
                self.project.keep_keys(self.project.keys(need.source))

    def sample_file(self) -> Path:
        """A temporary path for a video's poses. Earlier such files are deleted."""
        self._samples = self._samples or tempfile.TemporaryDirectory(prefix="hand_puppet-")
        for older in (folder := Path(self._samples.name)).iterdir():
            with suppress(PermissionError):  # on Windows, while the studio sends it
                older.unlink()
        return folder / f"{secrets.token_hex(4)}{SAMPLES}"

    def close(self) -> None:
        self.stage.shut()
        if self._samples:
            self._samples.cleanup()


def started(job: Job) -> str:
    """The reply of a command that starts a job. The job's id is always its last word."""
    return f"{job.title} as job {job.id}"


def exporting(job: Job) -> str:
    return f"Exporting to {job.output} as job {job.id}"
