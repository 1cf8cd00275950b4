"""The recorder's services for the project as a whole: its takes, its undo and its jobs."""

from hand_puppet_nodes.commands import command
from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.graph.job_words import exporting, started
from hand_puppet_nodes.graph.screening import Screening
from hand_puppet_nodes.jobs.job import WhichJob
from hand_puppet_nodes.takes.jobs import Workshop
from hand_puppet_nodes.takes.recorder import Recorder
from hand_puppet_nodes.takes.timeline_verbs import ExportTimeline, Load
from hand_puppet_nodes.takes.verbs import ExportTo, Play, Rename, Trim, Which


class ProjectServices:
    def __init__(self, recorder: Recorder, workshop: Workshop, screening: Screening) -> None:
        self._recorder, self._workshop, self._screening = recorder, workshop, screening
        self._project, self._find = recorder.project, recorder.project.find

    @command("play")
    def _play(self, arguments: Play) -> str:
        """Plays its trimmed part, or from `at` seconds."""
        return self._screening.play(arguments)

    @command("rename")
    def _rename(self, arguments: Rename) -> str:
        """Renames it."""
        return self._project.rename(self._find(arguments.take), arguments.name)

    @command("trim")
    def _trim(self, arguments: Trim) -> str:
        """Seconds of the untrimmed take; all of it if left out."""
        return self._project.trim(self._find(arguments.take), arguments.start, arguments.end)

    @command("delete")
    def _delete(self, arguments: Which) -> str:
        """Deletes it, which can be undone."""
        return self._project.delete(self._find(arguments.take))

    @command("export")
    def _export(self, arguments: ExportTo) -> str:
        """Starts a job. `path` is a `.glb`, `.gltf`, `.bvh` or `.fbx`; with none, a GLB goes beside
        the project."""
        return exporting(self._workshop.export(arguments))

    @command("solve")
    def _solve(self, arguments: Which) -> str:
        """Starts a job that solves it again as a new take."""
        stages = self._screening.characters.stages
        return started(self._workshop.solve(self._find(arguments.take), stages))

    @command("cancel")
    def _cancel(self, arguments: WhichJob) -> str:
        """Ends a job, which leaves no file and no take."""
        return self._workshop.cancel(arguments.job)

    @command("undo")
    def _undo(self) -> str:
        """Takes back [the last thing done](takes.md#undo). The answer says what that was."""
        self._settle()
        return self._project.undo()

    @command("redo")
    def _redo(self) -> str:
        """Does it again."""
        self._settle()
        return self._project.redo()

    @command("timeline/load")
    def _load(self, arguments: Load) -> str:
        """Starts a job that replaces the keys with the open clip's, chosen on whole frames, and
        sets `mode` to `pose`."""
        fps = arguments.fps or self._screening.keys.state().fps
        return started(self._screening.clip.desk.make_timeline(fps))

    @command("timeline/export")
    def _export_keys(self, arguments: ExportTimeline) -> str:
        """Starts a job. With no `path`, a file of that `format` goes beside the project."""
        return exporting(self._workshop.export_keys(self._screening.keys.timeline(), arguments))

    def _settle(self) -> None:
        """What is under way is the last thing done, so nothing before it is taken back."""
        self._recorder.require_rest()
        jobs = self._workshop.collect()
        making = [job.title for job in jobs if job.state == "running" and not job.output]
        if making or self._screening.layers.copying:
            raise PuppetError(
                f"{[*making, 'Copying the base'][0]} is under way; try again when it ends"
            )
        self._screening.keys.settle()
