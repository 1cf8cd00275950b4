"""Commands for a character's named clips, which are exported to a game engine."""

from dataclasses import dataclass
from pathlib import Path

from msgspec.structs import replace

from hand_puppet_nodes.commands import command
from hand_puppet_nodes.editor.commands.arguments import Changes, OnActor, changed
from hand_puppet_nodes.editor.editor import Editor
from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.files import user_path
from hand_puppet_nodes.formats.clip_settings import ClipSet
from hand_puppet_nodes.motion.keys.settings import check_tolerance, tolerance_setting
from hand_puppet_nodes.settings import only, setting
from hand_puppet_nodes.shot import edits
from hand_puppet_nodes.shot.model import LONGEST_SHOT, find
from hand_puppet_nodes.shot.named_clips import MOST_CLIPS, NamedClip, clips_of
from hand_puppet_nodes.shot.takes import checked_name

_CHANGES = ("name", "start", "end", "loop", "travel", "tolerance")
_SECONDS = (0, LONGEST_SHOT + 1)


@dataclass(frozen=True)
class _Clip(Changes):
    name: str = setting("", "The animation's name.")
    start: float = setting(0.0, "The clip's start, in seconds into its shot.", within=_SECONDS)
    end: float = setting(0.0, "The clip's end, in seconds into its shot.", within=_SECONDS)
    loop: str = setting(
        "no",
        "Loop the whole range, or one stride from a contact of the left or right foot.",
        among=("no", "whole", "left", "right"),
    )
    travel: str = setting(
        "root",
        "The joint that carries the clip's travel; none keeps it in place.",
        among=("root", "hips", "none"),
    )
    tolerance: float = tolerance_setting()

    def __post_init__(self) -> None:
        check_tolerance(self.tolerance)


@dataclass(frozen=True)
class AddClip(OnActor, _Clip):
    pass


@dataclass(frozen=True)
class WhichClip(OnActor):
    clip: str = setting("", "A named clip's id or name; the last if left out.")


@dataclass(frozen=True)
class AdjustClip(_Clip, WhichClip):
    pass


@dataclass(frozen=True)
class ExportClips(OnActor, ClipSet):
    path: str = setting("", "A file, a folder or a .zip; one beside the project if left out.")


@command("clips/add")
def _add(editor: Editor, arguments: AddClip) -> str:
    """Adds a [named clip](exporting.md#a-set-of-clips-for-an-engine) for a range of the shot.

    The range defaults to the selected strip, or else the whole shot.
    """
    selector, work = editor.at_rest(), editor.project.work
    shot, actor = selector.shot, selector.character(arguments.actor)
    edits.require_length(shot)
    if len(work.named_clips) >= MOST_CLIPS:
        raise PuppetError(f"a project holds at most {MOST_CLIPS} named clips")
    own = next((one for one in actor.strips if one.id == selector.selection.strip), shot)
    name = edits.unused_name(own.name, [one.name for one in _clips(editor, arguments)])
    clip = NamedClip(editor.project.new_id(), name, shot.id, actor.id, own.start, own.end)
    clip = _checked(editor, arguments, replace(clip, **arguments.given(*_CHANGES)))
    clips = (*work.named_clips, clip)
    return editor.project.edit(f"Added the clip {clip.name}", replace(work, named_clips=clips))


@command("clips/adjust")
def _adjust(editor: Editor, arguments: AdjustClip) -> str:
    """Changes a named clip's name, range or settings."""
    was, changes = _find(editor, arguments), arguments.given(*_CHANGES)
    work, clip = editor.project.work, _checked(editor, arguments, replace(was, **changes))
    clips = tuple(clip if one.id == clip.id else one for one in work.named_clips)
    return editor.project.edit(changed(was.name, changes), replace(work, named_clips=clips))


@command("clips/delete")
def _delete(editor: Editor, arguments: WhichClip) -> str:
    """Deletes a named clip. Its motion stays in the shot."""
    clip, work = _find(editor, arguments), editor.project.work
    clips = tuple(one for one in work.named_clips if one.id != clip.id)
    return editor.project.edit(f"Deleted the clip {clip.name}", replace(work, named_clips=clips))


@command("clips/export")
def _export(editor: Editor, arguments: ExportClips) -> str:
    """Starts a job that exports a character's named clips from every shot, reduced to keys."""
    actor = editor.at_rest().character(arguments.actor)
    if not (clips := _clips(editor, arguments)):
        raise PuppetError(f"{actor.name} has no named clips yet; add one first")
    given = user_path(arguments.path, "path").resolve() if arguments.path else None
    options, name = only(ClipSet, arguments).for_output(given), f"{actor.name} clips"
    suffix = ".zip" if options.each else f".{options.format}"
    is_folder = given and given.suffix.lower() != suffix
    output = (
        Path(given or "") if is_folder else editor.output(arguments.path, name, suffix, [suffix])
    )
    work = editor.project.work
    return editor.export(name, "named_clips:export_clips", output, work, clips, options)


def _clips(editor: Editor, arguments: OnActor) -> list[NamedClip]:
    rig, work = editor.at_rest().character(arguments.actor).rig, editor.project.work
    return clips_of(work.named_clips, work.shots, rig)


def _find(editor: Editor, arguments: WhichClip) -> NamedClip:
    return find(_clips(editor, arguments), arguments.clip, "named clip")


def _checked(editor: Editor, arguments: OnActor, clip: NamedClip) -> NamedClip:
    name, others = checked_name(clip.name, "a clip's"), _clips(editor, arguments)
    if name.casefold() in (one.name.casefold() for one in others if one.id != clip.id):
        raise PuppetError(f"there is a clip called {name} already; choose another name")
    if clip.end <= clip.start:
        raise PuppetError("a clip must end after it starts")
    return replace(clip, name=name)
