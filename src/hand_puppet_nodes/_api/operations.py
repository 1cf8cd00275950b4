"""The API's functions. Each does what the corresponding command does."""

from collections.abc import Iterable, Mapping, Sequence
from os import fspath
from pathlib import Path

from hand_puppet_nodes._api import values
from hand_puppet_nodes._api.shots import Pose as Pose
from hand_puppet_nodes._api.shots import Shot, stored_shot
from hand_puppet_nodes._api.values import Character, Clip, File, Keys, frame_rate, reapplied
from hand_puppet_nodes.cleaning.settings import Finding as Finding
from hand_puppet_nodes.cleaning.settings import tools_of
from hand_puppet_nodes.errors import PuppetError, concerning, listing, plainly
from hand_puppet_nodes.files import EXPORT_SUFFIXES, user_path
from hand_puppet_nodes.formats import character as characters
from hand_puppet_nodes.formats.clip_settings import Reading
from hand_puppet_nodes.formats.clips import Opened
from hand_puppet_nodes.formats.contact_file import parse_contacts
from hand_puppet_nodes.formats.rig_motion import roles_in
from hand_puppet_nodes.motion.keys.extraction import Keying
from hand_puppet_nodes.motion.keys.settings import check_tolerance
from hand_puppet_nodes.pipeline.applying import apply_clip
from hand_puppet_nodes.pipeline.cleaning import edited, findings_in
from hand_puppet_nodes.pipeline.clips import open_clip, parts_by_name
from hand_puppet_nodes.pipeline.recordings import open_recorded
from hand_puppet_nodes.pipeline.reduction import reduce
from hand_puppet_nodes.pipeline.rendition import render, video_settings
from hand_puppet_nodes.pipeline.tuning import Tuning
from hand_puppet_nodes.project.recovery import open_store
from hand_puppet_nodes.shot.model import find

_ROOTS = ("auto", "clip", "contacts")


@plainly()
def load_character(path: File = "mannequin", *, roles: File = "") -> Character:
    """Loads a character from a glTF, GLB, VRM, FBX or BVH file. `roles` is a role map's file."""
    return Character(characters.load_character(fspath(path), fspath(roles)))


@plainly()
def read_clip(
    path: File,
    *,
    clip: str | int = "",
    start: float | None = None,
    end: float | None = None,
    units: str = "auto",
    up: str = "auto",
    t_pose: str = "auto",
    roles: File = "",
) -> Clip:
    """Reads a clip from a BVH, glTF, GLB, VRM or FBX file, or a project's take.

    Any calibration frame is left out.
    """
    arguments = {"clip": str(clip), "units": units, "up": up, "t_pose": t_pose}
    opened = open_clip(
        user_path(path, "path"),
        Reading().updated(arguments | {"clip_roles": fspath(roles)}),
        start,
        end,
    )
    with concerning(fspath(path)):
        return Clip(opened, [path, roles])


@plainly()
def read_shot(project: File, *, shot: str | int = "") -> Shot:
    """Reads a project's shot, by id or name, or else its open one. The project is not changed."""
    store = open_store(path := user_path(project, "path"))
    catalogue, history = store.load()
    work = history.present.work
    with concerning(path):
        own = find(work.shots, str(shot), "shot") if shot else work.shot(catalogue.selection.shot)
    return stored_shot(store, work, own)


@plainly()
def perform(
    hands: File,
    character: Character | File | None = None,
    *,
    take: str | int = "",
    parameters: Mapping[str, object] | None = None,
    params_file: File | None = None,
    in_place: bool = False,
) -> Clip:
    """Animates a character from a Leap recording, a bag, a project's take or a video.

    The hands go through the same steps as in the live graph.
    """
    path, file = user_path(hands, "path"), user_path(params_file, "path") if params_file else None
    chosen = {
        name: fspath(value) if isinstance(value, Path) else value
        for name, value in (parameters or {}).items()
    }
    tuning = Tuning.read(file).choosing(chosen)
    recorded = open_recorded(path, tuning.mount, str(take), video=video_settings(file))
    loaded = values.loaded(character) if character else recorded.character()
    rendition = render(path, recorded, loaded, tuning, "scheme" in chosen, in_place)
    footage, problem = rendition.footage, loaded.rig.problem
    roles = roles_in(loaded, footage)
    opened = Opened(footage, [footage.name], roles, problem, False, "m", "y", rendition.notes)
    return Clip(opened, [path, file or "", loaded.rig.mesh.path], rig=loaded.rig.id)


def retarget(
    clip: Clip,
    character: Character | File,
    *,
    contacts: Mapping[str, Iterable[tuple[float, float]]] | None = None,
    root: str = "auto",
) -> Clip:
    """Puts a clip on another character, with its feet planted.

    `contacts` replace the detected ones, for the parts that they name.
    """
    if root not in _ROOTS:
        raise PuppetError(f"root must be one of {listing(_ROOTS)}, not '{root}'")
    loaded = values.loaded(character)
    given = {part: [*spans] for part, spans in (contacts or {}).items()}
    with concerning(clip.name):
        spans = parse_contacts(given, parts_by_name(clip._opened))
        applied = apply_clip(clip._opened, loaded, spans, root)
    return reapplied(clip, applied, clip.notes + loaded.notes, loaded.rig)


def edit(
    clip: Clip,
    *,
    start: float | None = None,
    end: float | None = None,
    parts: str | Sequence[str] | None = None,
    ease: float | None = None,
    trim: bool = False,
    mirror: bool = False,
    reverse: bool = False,
    smooth: bool = False,
    cutoff: float | None = None,
    exaggerate: float | None = None,
    overlap: float | None = None,
    offset: Sequence[float] | None = None,
    rotate: Sequence[float] | None = None,
    plant: bool = False,
    physics: bool = False,
    gravity: float | None = None,
    stretch: float | None = None,
    speed: Mapping[float, float] | None = None,
) -> Clip:
    """Applies clean-up tools to a range and some parts of a clip, in this signature's order."""
    tools = tools_of(locals())
    with concerning(clip.name):
        applied, notes = edited(clip._applied, tools)
    return reapplied(clip, applied, clip.notes + notes)


def check(clip: Clip, *, start: float | None = None, end: float | None = None) -> list[Finding]:
    """Lists a clip's faults in this range, in order, each with the tool that mends it."""
    with concerning(clip.name):
        return findings_in(clip._applied, start, end)


def reduce_to_keys(
    clip: Clip,
    *,
    tolerance_mm: float | None = None,
    count: int | None = None,
    method: str = "optimal",
    curves: str = "linear",
    fps: float | None = None,
    format: str = "glb",
    per_part: bool = False,
    travel: str = "hips",
) -> Keys:
    """Reduces a clip to the fewest keys that stay within `tolerance_mm`, or to `count` keys.

    The default tolerance is 10 mm, or less for small motion.
    """
    check_tolerance(tolerance_mm, may_be_0=False)
    travel = values.checked_travel(travel)
    if tolerance_mm is not None and count is not None:
        raise PuppetError("give tolerance_mm or count, not both")
    if count is not None and count < 2:
        raise PuppetError("count must be at least 2, for the first and last frames")
    if (suffix := f".{format.lower()}") not in EXPORT_SUFFIXES:
        formats = listing(one[1:] for one in EXPORT_SUFFIXES)
        raise PuppetError(f"format must be one of {formats}, not '{format}'")
    arguments = {"tolerance": tolerance_mm, "count": count, "method": method, "curves": curves}
    arguments["per_part"] = per_part
    keying = Keying().updated(
        {name: value for name, value in arguments.items() if value is not None}
    )
    with concerning(clip.name):
        return Keys(clip, reduce(clip._applied, keying, suffix, frame_rate(fps), travel=travel))
