"""Commands that the Blender extension calls through the studio."""

from contextlib import suppress
from dataclasses import dataclass
from typing import cast

from msgspec.structs import replace

from hand_puppet_nodes.commands import Answer, command
from hand_puppet_nodes.editor.editor import Editor, started
from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.files import check_output, user_path
from hand_puppet_nodes.settings import Settings, setting
from hand_puppet_nodes.shot import edits
from hand_puppet_nodes.shot.model import Actor, KeysSource, ShotModel, Track, check
from hand_puppet_nodes.shot.takes import Take


@dataclass(frozen=True)
class FromBlender(Settings):
    path: str = setting("", "A file with the extension's request.")


@dataclass(frozen=True)
class ToBlender(FromBlender):
    answer_file: str = setting("", "The .json file to write the curves to.")
    what: str = setting("take", "The motion to send.", among=("take", "keys", "shot"))
    take: str = setting(
        "", "A take's id or name; the one on the stage, or the newest, if left out."
    )


@command("blender/curves")
def _curves(editor: Editor, arguments: ToBlender) -> str:
    """Starts a job that writes curves for Blender's objects.

    [The extension](blender.md) calls it.
    """
    editor.capture.require_rest()
    shot, actor = _subject(editor, arguments)
    edits.require_length(shot)
    asked, output = user_path(arguments.path, "path"), user_path(arguments.answer_file, "answer")
    check_output(output, (".json",), asked)
    given, done = (output, asked, editor.project.work, shot, actor), f"Sent {shot.name} to Blender"
    title, function = f"Keying {shot.name} for Blender", "blender.actions:write_actions"
    return started(editor.start(title, function, *given, then=lambda _: done))


@command("blender/add_action")
def _add_action(editor: Editor, arguments: FromBlender) -> Answer:
    """Makes a take of a Blender Action, and adds it to the lead. The extension calls it."""
    editor.capture.require_rest()
    lead, project = editor.at_rest().character(), editor.project

    def keep(take: Take) -> str:
        selector, strip = editor.at_rest(), take.strip(project.new_id(), 0.0)
        actor = edits.appended(selector.actor(str(lead.id)), strip, None, project.new_id())
        shot = check(edits.with_actor(selector.shot, actor))
        done = project.edit(f"Added {take.name}", project.work.with_take(take).with_shot(shot))
        selector.select(actor, strip.id)
        with suppress(PuppetError):  # something else has the stage by now
            editor.stage.open()
        return done

    given = project.new_take_id(), user_path(arguments.path, "path"), lead.rig
    title, function = "Reading an Action from Blender", "blender.takes:take_of_action"
    return editor.answer_by_job(title, function, *given, then=keep)


def _subject(editor: Editor, arguments: ToBlender) -> tuple[ShotModel, int | None]:
    """The shot to send, and its only actor if any. A take or some keys are made into a shot."""
    selector = editor.at_rest()
    if arguments.what == "shot":
        return selector.shot, None
    if arguments.what == "take":
        take = (None if arguments.take else editor.stage.take) or editor.find_take(arguments.take)
        track = Track(2, take.name, (take.strip(3, 0.0),), hold=True)
        return ShotModel(
            0, take.name, (Actor(1, take.name, "character", take.rig, tracks=(track,)),)
        ), 1
    lead = selector.character()
    if not (found := edits.keys_of(lead, selector.selection.strip)):
        raise PuppetError(f"{lead.name} has no keys yet; pose it, or reduce a take")
    track, strip = found
    shot = edits.with_actor(selector.shot, edits.up_to(lead, track))
    fps = editor.project.keys(cast(KeysSource, strip.source)).fps
    return replace(
        shot, name=strip.name, fps=fps, start=strip.start, length=strip.end - strip.start
    ), lead.id
