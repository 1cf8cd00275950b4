"""Commands for recording, and for the list of takes."""

from dataclasses import dataclass

from msgspec.structs import replace

from hand_puppet_nodes.commands import command
from hand_puppet_nodes.editor.casting import SOLVER
from hand_puppet_nodes.editor.commands.arguments import LATEST, ExportPoses, OnActor, export_options
from hand_puppet_nodes.editor.editor import Editor
from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.geometry.clock import LONGEST, SECOND
from hand_puppet_nodes.motion.joins.settings import Cycling, Joining
from hand_puppet_nodes.settings import Settings, only, setting
from hand_puppet_nodes.shot.takes import Take, checked_name

_MOST_JOINED = 50


@dataclass(frozen=True)
class Which(Settings):
    take: str = setting("", "A take's id or name; the newest if left out.")


@dataclass(frozen=True)
class Play(OnActor, Which):
    at: float = setting(
        -1.0, "Seconds into the take; its trimmed start if left out.", within=(-1, LATEST)
    )
    paused: bool = setting(False, "Pause there instead of playing.")
    loop: bool = setting(False, "Play until stopped.")


@dataclass(frozen=True)
class Rename(Which):
    name: str = setting("", "The take's new name.")


@dataclass(frozen=True)
class Trim(Which):
    start: float = setting(0.0, "Seconds into the untrimmed take.", within=(0, LATEST))
    end: float = setting(
        float(LATEST), "Seconds into the untrimmed take; its end if left out.", within=(0, LATEST)
    )


@dataclass(frozen=True)
class Export(Which, ExportPoses):
    pass


@dataclass(frozen=True)
class Solve(OnActor, Which):
    pass


@dataclass(frozen=True)
class Join(Joining):
    takes: str = setting(
        "", "Ids or names, with commas between; the newest two if left out.", listed=True
    )


@dataclass(frozen=True)
class Cycle(Which, Cycling):
    pass


@command("record")
def _record(editor: Editor) -> str:
    """Counts in and records a take.

    While the shot is on the stage, the take also becomes a strip.
    """
    editor.stage.record()
    return f"Recording in {editor.stage.settings.count_in:g} s"


@command("stop")
def _stop(editor: Editor) -> str:
    """Ends the recording or the count-in, or else returns the stage to the live puppet."""
    return editor.stage.stop()


@command("play")
def _play(editor: Editor, arguments: Play) -> str:
    """Plays a take in the actor's place, from its trimmed start or from `at` seconds."""
    take, actor = editor.find_take(arguments.take), editor.selector.character(arguments.actor)
    editor.capture.require_rest()
    editor.selector.select(actor)
    editor.stage.play_take(take, arguments.at, arguments.paused, arguments.loop)
    return f"Playing {take.name}"


@command("rename")
def _rename(editor: Editor, arguments: Rename) -> str:
    """Renames a take."""
    take, name = editor.find_take(arguments.take), checked_name(arguments.name, "a take's")
    return _edit(editor, f"Renamed {take.name} to {name}", replace(take, name=name))


@command("trim")
def _trim(editor: Editor, arguments: Trim) -> str:
    """Trims a take to a range, in seconds of the whole take. With no range, it removes the trim."""
    take, start = editor.find_take(arguments.take), arguments.start
    end = take.duration if arguments.end > take.duration - 0.001 else arguments.end
    if start >= end:
        raise PuppetError(f"start must come before end, within the take's {take.duration:.2f} s")
    trim = None if (start, end) == (0, take.duration) else (start, end)
    return _edit(
        editor, f"Trimmed {take.name} to {start:.2f}-{end:.2f} s", replace(take, trim=trim)
    )


@command("delete")
def _delete(editor: Editor, arguments: Which) -> str:
    """Removes a take from the list. Strips that use it go on playing it."""
    take = editor.find_take(arguments.take)
    return _edit(editor, f"Deleted {take.name}", replace(take, listed=False))


@command("export")
def _export(editor: Editor, arguments: Export) -> str:
    """Starts a job that exports a take as a `.glb`, `.gltf`, `.bvh`, `.fbx` or `.vrma`.

    With no `path`, it writes a GLB.
    """
    take = editor.find_take(arguments.take)
    output, how = editor.output(arguments.path, take.name, ".glb"), export_options(arguments)
    return editor.export(take.name, "takes:export_take", output, take, how)


@command("solve")
def _solve(editor: Editor, arguments: Solve) -> str:
    """Starts a job that solves a take's hands again on the actor's character, as a new take."""
    take, stage = editor.find_take(arguments.take), editor.stage
    take.require_hands()
    files = stage.casting.files(editor.selector.character(arguments.actor).rig)
    # Its face stays as it was performed.
    cues = (
        cue for node, cue in stage.recorder.steps.items() if node not in (SOLVER, "face_controller")
    )
    values = {name: value for cue in cues for name, value in (cue.settings or {}).items()}
    values.pop("calibration_file", None)
    # Keep the view that the take was performed in, unless the user has chosen one.
    if editor.project.catalogue.settings.get("puppet_mapper", {}).get("view", "camera") == "camera":
        values.pop("view", None)
    return editor.make_take(f"Solving {take.name} again", "takes:solve_again", take, files, values)


@command("join")
def _join(editor: Editor, arguments: Join) -> str:
    """Starts a job that [joins](exporting.md#joining-takes) `takes`, or else the newest two, as a
    new take."""
    names = [name for name in arguments.takes.split(",") if name.strip()]
    takes = [*map(editor.find_take, names)] if names else editor.project.work.listed[-2:]
    if not 2 <= len(takes) <= _MOST_JOINED:
        raise PuppetError(f"give 2 to {_MOST_JOINED} takes to join")
    if other := next((take for take in takes if take.rig != takes[0].rig), None):
        raise PuppetError(
            f"{takes[0].name} is on {takes[0].character} and {other.name} on another "
            f"character, {other.character}; solve one again on the other's first"
        )
    if sum(last - first for first, last in (take.span for take in takes)) > LONGEST:
        raise PuppetError(f"together they are over {LONGEST // SECOND // 60} minutes long")
    name, joining = (
        " + ".join(take.name for take in takes),
        only(Joining, arguments),
    )
    return editor.make_take(f"Joining {name}", "joins:derive_take", takes, name, joining)


@command("cycle")
def _cycle(editor: Editor, arguments: Cycle) -> str:
    """Starts a job that closes a take into a [cycle](exporting.md#cycles), as a new take."""
    take, cycling = editor.find_take(arguments.take), only(Cycling, arguments)
    name, title = (
        f"{take.name} cycle{' in place' * cycling.in_place}",
        f"Closing {take.name} into a cycle",
    )
    return editor.make_take(title, "joins:derive_take", [take], name, cycling)


def _edit(editor: Editor, description: str, take: Take) -> str:
    return editor.project.edit(description, editor.project.work.with_take(take))
