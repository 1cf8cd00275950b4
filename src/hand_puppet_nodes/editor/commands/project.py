"""Commands for undo, jobs, and a character's roles."""

from dataclasses import dataclass

from msgspec.structs import replace

from hand_puppet_nodes.commands import command
from hand_puppet_nodes.editor.commands.arguments import OnActor
from hand_puppet_nodes.editor.editor import Editor, started
from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.formats.character import MANNEQUIN, load_character
from hand_puppet_nodes.jobs.job import JobProgress, WhichJob
from hand_puppet_nodes.pipeline.role_review import picks_of, written_out
from hand_puppet_nodes.project.characters import model_of
from hand_puppet_nodes.project.purging import purge
from hand_puppet_nodes.settings import setting
from hand_puppet_nodes.shot.state import Correction


@dataclass(frozen=True)
class CorrectRoles(OnActor):
    roles: str = setting("", "A role map's file or text; empty for the detected roles.")


@command("undo")
def _undo(editor: Editor) -> str:
    """Takes back [the last thing done](project.md#undo). The answer says what that was."""
    return _step(editor, -1)


@command("redo")
def _redo(editor: Editor) -> str:
    """Repeats the last thing that was undone."""
    return _step(editor, 1)


@command("compact")
def _compact(editor: Editor) -> str:
    """Clears the history of undo, and starts a job that frees the space of all that was deleted."""
    _require_nothing_under_way(editor)
    project, spared = editor.project, editor.project.catalogue.next_take
    project.forget_history()

    def compact(progress: JobProgress) -> None:
        with project.saver.lock:
            project.require_saved()
            purge(project.store, spared)

    return started(editor.jobs.start("Compacting the project", compact, then=lambda _: "Compacted"))


@command("cancel")
def _cancel(editor: Editor, arguments: WhichJob) -> str:
    """Cancels the job with this id, or else the one that is running."""
    return editor.jobs.cancel(arguments.job)


@command("correct_roles")
def _correct_roles(editor: Editor, arguments: CorrectRoles) -> str:
    """Gives a character [these roles](characters.md#roles), and keeps them in the project.

    `roles` is a role map's file or text, or empty for the detected roles.
    """
    project, stage, actor = editor.project, editor.stage, editor.selector.character(arguments.actor)
    if (rig := project.rig(actor.rig)).mesh.path == MANNEQUIN:
        raise PuppetError("open a character first; the mannequin's roles are fixed")
    editor.capture.require_rest()
    source = model_of(project.store, rig.id, stage.casting.files(rig.id)["character"])
    corrected = load_character(source, arguments.roles or written_out({}))
    if corrected.rig.mesh.carried.keys().isdisjoint(rig.mesh.carried):
        raise PuppetError("those are the roles of another character in its file; open that one")
    editor.at_rest().select(actor)
    roles, kept = written_out(picks_of(corrected.scene, arguments.roles)), project.work.corrections
    original = next((one.original for one in kept if one.rig == rig.id), rig.id)
    # A correction of the corrected rig itself would replace it again at once.
    others = [one for one in kept if one.original not in (original, corrected.rig.id)]
    work = replace(
        project.work, corrections=(*others, Correction(original, corrected.rig.id, roles))
    )
    project.keep_rig(corrected.rig)
    stage.casting.note_files(corrected.rig.id, {"character": source, "roles": roles})
    stage.casting.recast(done := f"Corrected the roles of {rig.name}", work, corrected.rig)
    return done


def _step(editor: Editor, by: int) -> str:
    _require_nothing_under_way(editor)
    clip = editor.project.work.clip
    said = editor.project.step(by)
    if editor.project.work.clip != clip:
        editor.selector.note(clip_is_open=True)  # so that it is seen
    return said


def _require_nothing_under_way(editor: Editor) -> None:
    """Refuses during a recording, or a job that will edit the project when it ends."""
    editor.capture.require_rest()
    jobs = [job for job in editor.jobs.collect() if job.id not in editor.stage.loader.jobs]
    if making := [job.title for job in jobs if job.state == "running" and not job.output]:
        raise PuppetError(f"{making[0]} is under way; try again when it ends")
    editor.posing.settle()
