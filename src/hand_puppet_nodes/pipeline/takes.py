"""Reading a project's takes, exporting them, and solving them again."""

import heapq
from collections.abc import Iterator
from itertools import chain, islice
from operator import itemgetter
from pathlib import Path

from msgspec.structs import replace

from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.face.compositor import with_faces
from hand_puppet_nodes.formats.character import LoadedCharacter, load_character
from hand_puppet_nodes.formats.clip_settings import ExportOptions
from hand_puppet_nodes.formats.exports import export
from hand_puppet_nodes.formats.footage import Footage
from hand_puppet_nodes.formats.rig_motion import footage_of
from hand_puppet_nodes.motion.clip import Progress, RigClip, within
from hand_puppet_nodes.motion.in_place import without_travel
from hand_puppet_nodes.pipeline.performance import Input, Performer
from hand_puppet_nodes.pipeline.tuning import Tuning
from hand_puppet_nodes.project.assets import take_faces
from hand_puppet_nodes.project.characters import keep_character, stored_character
from hand_puppet_nodes.project.chunks import CUES, GROUNDS, HANDS, MOST_ROWS, POSES
from hand_puppet_nodes.project.store import Store, chunks_of
from hand_puppet_nodes.rig.skeleton import RigPose
from hand_puppet_nodes.shot.takes import LONGEST_NAME, Take


def take_inputs(store: Store, take: Take) -> Iterator[Input]:
    """The cues, hands and ground that a take was performed with, for a `Performer`."""
    take.require_hands()
    frames = ((frame.stamp, frame) for frame in store.read(take.hands, HANDS))
    timed = heapq.merge(frames, store.read(take.id, GROUNDS), key=itemgetter(0))
    return chain(store.read(take.id, CUES), map(itemgetter(1), timed))


def take_clip(
    store: Store, take: Take, progress: Progress = lambda _: None
) -> tuple[LoadedCharacter, RigClip]:
    """A take's character, and the trimmed part of its recorded poses."""
    character = stored_character(store, take.rig)
    clip = RigClip.of(within(store.read(take.id, POSES), take.span, progress))
    if clip.joints.shape[1] != len(character.rig.skeleton.names):
        raise PuppetError(f"{take.name}: its poses do not fit its character")
    return character, clip


def take_footage(
    store: Store, take: Take, progress: Progress = lambda _: None
) -> tuple[LoadedCharacter, Footage]:
    character, clip = take_clip(store, take, progress)
    return character, footage_of(character, clip, take.name)


def export_take(
    store: Store,
    output: Path,
    take: Take,
    options: ExportOptions,
    progress: Progress = lambda _: None,
) -> dict[str, object]:
    character, clip = take_clip(store, take, progress)
    report = {"output": str(output), "take": take.name, "character": take.character}
    return report | export_clip(character, clip, take.name, output, options)


def export_clip(
    character: LoadedCharacter, clip: RigClip, name: str, output: Path, options: ExportOptions
) -> dict[str, object]:
    """Writes a character's clip, and returns its number of frames and its duration."""
    clip = without_travel(character.rig, clip) if options.in_place else clip
    footage = footage_of(character, clip, name).named(options.naming)
    motion = export(footage, output, options.fps, options.bvh_unit, travel=options.travel)
    return {"frames": len(motion.times), "duration": round(motion.duration, 3)}


def solve_again(
    store: Store,
    number: int,
    take: Take,
    files: dict[str, str],
    settings: dict[str, object],
    progress: Progress,
) -> Take:
    character = load_character(files["character"], files["roles"])
    tuning = Tuning().choosing(settings)
    solved = solve_take(store, take, number, character, tuning, progress)
    return replace(solved, name=f"{take.name} on {Path(solved.character).stem}"[:LONGEST_NAME])


def solve_take(
    store: Store,
    take: Take,
    number: int,
    character: LoadedCharacter,
    tuning: Tuning,
    progress: Progress,
) -> Take:
    """Solves a take's hands again as the new take `number`. The caller adds it to the project."""
    rig, performer = character.rig, Performer(character.rig, tuning)
    keep_character(store, rig)
    solved = with_faces(
        rig, performer.poses(take_inputs(store, take), take.end), take_faces(store, take)
    )
    poses, count = within(solved, (take.start, take.end), progress), 0
    while part := list(islice(poses, MOST_ROWS)):
        store.save(chunks_of(number, POSES, part))
        count, last = count + len(part), part[-1]
    if not count:
        raise PuppetError(f"{take.name} has no hands in it")
    if last.stamp < take.end:  # at rest by then
        store.save(chunks_of(number, POSES, [RigPose(take.end, rig.id, last.joints, last.face)]))
    cues = [
        replace(cue, settings=tuning.over(cue.node, cue.settings))
        for cue in store.read(take.id, CUES)
    ]
    grounds = [*store.read(take.id, GROUNDS)]
    store.save(chunks_of(number, CUES, cues) + chunks_of(number, GROUNDS, grounds))
    return replace(take, id=number, rig=rig.id, character=rig.name, state="whole")
