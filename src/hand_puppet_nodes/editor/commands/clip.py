"""Commands for the open clip."""

import dataclasses
from dataclasses import dataclass
from pathlib import Path

from msgspec.structs import replace

from hand_puppet_nodes.commands import command
from hand_puppet_nodes.editor.commands.arguments import OnActor
from hand_puppet_nodes.editor.editor import Editor, exporting, started
from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.files import OUTPUT_SUFFIXES, user_path
from hand_puppet_nodes.formats.clip_settings import Naming, travel_setting
from hand_puppet_nodes.formats.role_map import role_map_text
from hand_puppet_nodes.geometry.clock import LONGEST_CLIP
from hand_puppet_nodes.posing.timeline import Timeline
from hand_puppet_nodes.project.clip_files import describe_file
from hand_puppet_nodes.project.clip_request import CONTACTS, PICTURE, Choices
from hand_puppet_nodes.settings import Settings, check_fps, only, setting
from hand_puppet_nodes.shot import edits
from hand_puppet_nodes.shot.model import Strip
from hand_puppet_nodes.shot.sources import keys_seconds


@dataclass(frozen=True)
class _Source(Choices):
    path: str = setting("", "A BVH, glTF, FBX or project file.")
    take: str = setting(
        "", "A take's id or name, instead of a path; the newest if both are left out."
    )


@dataclass(frozen=True)
class Open(OnActor, _Source):
    pass


@dataclass(frozen=True)
class PlayClip(Settings):
    at: float = setting(
        -1.0, "Seconds into the clip; the playhead if left out.", within=(-1, LONGEST_CLIP)
    )
    paused: bool = setting(False, "Pause there instead of playing.")


@dataclass(frozen=True)
class _ClipFile(Settings):
    path: str = setting("", "The file to write, whose extension chooses what is written.")
    kind: str = setting(
        "keys",
        "What to write beside the project if there is no path.",
        among=("keys", "picture", "contacts"),
    )


@dataclass(frozen=True)
class ExportClip(Naming, _ClipFile):
    travel: str = travel_setting()


@dataclass(frozen=True)
class Load(Settings):
    fps: float = setting(0.0, "The new keys' frame rate; 0 uses the shot's.", within=(0, 1000))

    def __post_init__(self) -> None:
        check_fps(self.fps)


@command("open_clip")
def _open(editor: Editor, arguments: Open) -> str:
    """Opens a file or a take as a clip, and loops it in the actor's place.

    Any [clip settings](#clip-settings) say how it is reduced to keys. `record` and `play` close it.
    """
    editor.capture.require_rest()
    if arguments.path and arguments.take:
        raise PuppetError("give a path or a take, not both")
    file = describe_file(user_path(arguments.path, "path").absolute()) if arguments.path else None
    take, choices = (
        None if file else editor.find_take(arguments.take),
        _portable(only(Choices, arguments)),
    )
    editor.at_rest().select(editor.selector.character(arguments.actor))
    return editor.clip.open(file, take, choices)


@command("adjust_clip", present=lambda editor: editor.clip.request().choices)
def _adjust(editor: Editor, arguments: Choices) -> str:
    """Changes the open clip's [settings](#clip-settings)."""
    return editor.clip.adjust(_portable(arguments))


@command("play_clip")
def _play(editor: Editor, arguments: PlayClip) -> str:
    """Plays the open clip from `at` seconds, or else from the playhead."""
    name, (first, last) = editor.clip.request().name, editor.clip.span
    if editor.clip.shown is None:
        raise PuppetError(f"{name} is still being opened")
    at = min(first + arguments.at, last) if arguments.at >= 0 else None
    editor.stage.playhead.go(at, arguments.paused)
    return f"{'Holding' if arguments.paused else 'Playing'} {name}"


@command("export_clip")
def _export(editor: Editor, arguments: ExportClip) -> str:
    """Starts a job that exports the open clip.

    `path` is a `.glb`, `.gltf`, `.bvh`, `.fbx` or `.vrma` for the keys, a `.png` for the picture or
    a `.yaml` for the contacts. With no `path`, `kind` (`keys`, `picture` or `contacts`) chooses
    what is written.
    """
    request = editor.clip.request()
    stem = Path(request.name).stem if request.file else request.name
    name = " ".join(filter(None, (stem, request.choices.clip, arguments.kind)))
    suffix = {"picture": PICTURE, "contacts": CONTACTS}.get(
        arguments.kind, f".{request.choices.format}"
    )
    output = editor.output(
        arguments.path, name, suffix, OUTPUT_SUFFIXES, request.file.path if request.file else ""
    )

    def report(summary: str) -> str:
        return ": ".join(filter(None, (f"Exported {output}", summary)))

    naming, title = only(Naming, arguments), f"Exporting {request.name}"
    return exporting(
        editor.clip.start(
            title, "write", request, output, naming, arguments.travel, output=output, then=report
        )
    )


@command("timeline/load")
def _load(editor: Editor, arguments: Load) -> str:
    """Starts a job that replaces the actor's keys with the open clip's, and sets `mode` to `pose`.

    The keys are chosen on whole frames.
    """
    request, selector, number = (
        editor.clip.request(),
        editor.selector,
        editor.selector.character().id,
    )
    original = editor.clip.source_strip()

    def keep(timeline: Timeline) -> str:
        actor, project, seconds = (
            editor.at_rest().actor(str(number)),
            editor.project,
            keys_seconds(timeline),
        )
        start = max(request.take.place_in_shot, 0.0) if request.take else 0.0
        strip = Strip(
            project.new_id(),
            request.name,
            project.keep_keys(timeline),
            seconds,
            0.0,
            seconds,
            start,
        )
        strip = replace(strip, reduced=original and replace(original, id=strip.id, start=start))
        actor = replace(actor, tracks=tuple(one for one in actor.tracks if one.kind != "keys"))
        actor = edits.with_track(actor, edits.keys_track(actor, project.new_id(), strip, False))
        shot = replace(edits.starting_with(selector.shot, actor), fps=timeline.fps)
        done = selector.edit(f"Put {len(timeline.keys)} keys on the timeline", shot)
        selector.select(actor, strip.id)
        if editor.node.answer(lambda: editor.node.set_parameters({"mode": "pose"})).ok:
            editor.stage.close()
            editor.stage.playhead.go(start, paused=True)
        return done

    title, fps = f"Putting {request.name} on the timeline", arguments.fps or selector.shot.fps
    return started(editor.clip.start(title, "timeline", request, fps, then=keep))


def _portable(choices: Choices) -> Choices:
    """The choices with their role map as text, since the project may outlive that file."""
    return dataclasses.replace(choices, clip_roles=role_map_text(choices.clip_roles))
