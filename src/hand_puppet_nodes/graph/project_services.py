"""The recorder's services for the project as a whole: its takes, its undo and its jobs."""

from collections.abc import Callable
from typing import Any

from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.graph.job_words import exporting, started
from hand_puppet_nodes.graph.screening import Screening
from hand_puppet_nodes.runtime.node import PuppetNode
from hand_puppet_nodes.takes.jobs import Workshop
from hand_puppet_nodes.takes.recorder import Recorder
from hand_puppet_nodes.takes.timeline_verbs import ExportTimeline, Load
from hand_puppet_nodes.takes.verbs import ExportTo, Play, Rename, Trim, Which


def serve_project(
    node: PuppetNode[Any], recorder: Recorder, workshop: Workshop, screening: Screening
) -> None:
    project, find, keys = recorder.project, recorder.project.find, screening.keys

    def after_settling(step: Callable[[], str]) -> str:
        """What is under way is the last thing done, so nothing before it is taken back."""
        recorder.require_rest()
        making = [
            job.title for job in workshop.collect() if job.state == "running" and not job.output
        ]
        if making or screening.layers.copying:
            raise PuppetError(
                f"{[*making, 'Copying the base'][0]} is under way; try again when it ends"
            )
        keys.settle()
        return step()

    def load(wish: Load) -> str:
        return started(screening.clip.desk.make_timeline(wish.fps or keys.state().fps))

    def export_keys(wish: ExportTimeline) -> str:
        return exporting(workshop.export_keys(keys.timeline(), wish))

    node.command("undo", lambda: after_settling(project.undo))
    node.command("redo", lambda: after_settling(project.redo))
    node.command_with("timeline/load", Load(), load)
    node.command_with("timeline/export", ExportTimeline(), export_keys)
    node.command_with("play", Play(), screening.play)
    node.command_with("rename", Rename(), lambda a: project.rename(find(a.take), a.name))
    node.command_with("trim", Trim(), lambda a: project.trim(find(a.take), a.start, a.end))
    node.command_with("delete", Which(), lambda a: project.delete(find(a.take)))
    node.command_with("export", ExportTo(), lambda a: exporting(workshop.export(a)))
    node.command_with(
        "solve",
        Which(),
        lambda a: started(workshop.solve(find(a.take), screening.characters.stages)),
    )
