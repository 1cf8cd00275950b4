"""The long jobs on a project."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.files import EXPORT_SUFFIXES, user_path
from hand_puppet_nodes.geometry.clock import LONGEST, SECOND
from hand_puppet_nodes.jobs.job import Job
from hand_puppet_nodes.jobs.queue import JobQueue
from hand_puppet_nodes.motion.cues import Cue
from hand_puppet_nodes.motion.layers.stack import Stack
from hand_puppet_nodes.motion.takes import Take
from hand_puppet_nodes.posing.timeline import Timeline
from hand_puppet_nodes.takes.derived import NO_HANDS, require_hands
from hand_puppet_nodes.takes.outputs import beside, check_export, files_in
from hand_puppet_nodes.takes.project import LONGEST_NAME, Project
from hand_puppet_nodes.takes.timeline_record import pack
from hand_puppet_nodes.takes.timeline_verbs import ExportTimeline
from hand_puppet_nodes.takes.verbs import Cycle, ExportPoses, ExportTo, Join

_MOST_JOINED = 50


class Workshop(JobQueue):
    def __init__(
        self,
        project: Project,
        receive: Callable[[Timeline], str],
        post: Callable[[Callable[[], Any]], None] = lambda collect: None,
    ) -> None:
        """`receive` is given each timeline that a job makes, and says what it did with it."""
        super().__init__(post)
        self.receive, self._project = receive, project

    def export(self, wish: ExportTo) -> Job:
        take = self._project.find(wish.take)
        output = self._output(wish.path, take.name, ".glb")
        return self._export(take.name, "export_take", take, output, wish, [take])

    def export_keys(self, timeline: Timeline, wish: ExportTimeline) -> Job:
        file, character = self._project.store.path, Path(timeline.rig.mesh.path)
        output = self._output(wish.path, f"{file.stem} timeline", f".{wish.format}", character)
        self._project.keep_character(timeline.rig)
        return self._export("the timeline", "export_keys", pack(timeline), output, wish, [])

    def export_layers(self, wish: ExportPoses) -> Job:
        file, stack = self._project.store.path, self._savable_stack()
        output = self._output(wish.path, f"{file.stem} layers", ".glb")
        return self._export("the layers", "export_layers", stack, output, wish, [])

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
        arguments = take, self._project.new_id(), files, values
        return self._make(
            f"Solving {take.name} again", "project_jobs:solve_take", [take], *arguments
        )

    def flatten(self) -> Job:
        arguments = self._savable_stack(), self._project.new_id()
        return self._make("Flattening the layers", "layers:flatten", [], *arguments)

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
        arguments = takes, project.new_id(), name, wish
        return self._make(f"Joining {name}", "seams:derive_take", takes, *arguments)

    def cycle(self, wish: Cycle) -> Job:
        project, take = self._project, self._project.find(wish.take)
        name = f"{take.name} cycle{' in place' * wish.in_place}"
        arguments = [take], project.new_id(), name, wish
        return self._make(
            f"Closing {take.name} into a cycle", "seams:derive_take", [take], *arguments
        )

    def free_path(self, name: str, suffix: str) -> Path:
        taken = [job.output for job in self.collect()]
        return beside(self._project.store.path, name, suffix, taken)

    def checked_path(self, path: str, suffixes: Sequence[str], *inputs: Path | str) -> Path:
        """For an export. The project may have files on stage that it has not saved yet."""
        output, project = user_path(path, "path").resolve(), self._project
        check_export(output, suffixes, project.store.path, *files_in(project.catalogue), *inputs)
        return output

    def _savable_stack(self) -> Stack:
        self._project.stack.require_layers()
        if self._project.saver.problem:
            raise PuppetError(self._project.saver.problem)
        return self._project.stack

    def _output(self, path: str, name: str, suffix: str, *inputs: Path) -> Path:
        """Beside the project unless a path is given."""
        if not path:
            return self.free_path(name, suffix)
        return self.checked_path(path, EXPORT_SUFFIXES, *inputs)

    def _export(
        self, name: str, function: str, what: object, output: Path, to: object, takes: list[Take]
    ) -> Job:
        return self.start(
            f"Exporting {name}",
            f"pipeline.project_jobs:{function}",
            *(self._project.store, what, output, to),
            output=output,
            first=partial(self._save, takes),
            then=lambda _: f"Exported {output}",
        )

    def _make(self, title: str, function: str, takes: list[Take], *arguments: object) -> Job:
        store, save = self._project.store, partial(self._save, takes)
        return self.start(
            title, f"pipeline.{function}", store, *arguments, first=save, then=self._list
        )

    def _list(self, solved: Take) -> str:
        if solved.hands == NO_HANDS:
            self._project.put(solved)
            return f"Made {solved.name}"
        name = f"{solved.name} on {Path(solved.character).stem}"[:LONGEST_NAME]
        self._project.put(replace(solved, name=name))
        return f"Solved {name}"

    def _save(self, takes: list[Take]) -> None:
        self._project.saver.save_now()
        for take in takes:
            self._project.require_saved(take)
