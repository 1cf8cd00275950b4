"""Opening recorded hands: a Leap recording, a bag, a project's take or a video."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

from hand_puppet_nodes.bags.bag import is_bag
from hand_puppet_nodes.devices.webcam.settings import WebcamSettings, is_video
from hand_puppet_nodes.errors import PuppetError, concerning
from hand_puppet_nodes.face.channels import FaceFrame
from hand_puppet_nodes.files import without_counter
from hand_puppet_nodes.formats.character import MANNEQUIN, LoadedCharacter, load_character
from hand_puppet_nodes.formats.gltf_scene import FROM_GLTF
from hand_puppet_nodes.formats.leap_recording import read_recording
from hand_puppet_nodes.performance.marionette.walking.ground import Ground, ground_of
from hand_puppet_nodes.pipeline.performance import Input
from hand_puppet_nodes.pipeline.takes import take_inputs
from hand_puppet_nodes.project.assets import take_faces
from hand_puppet_nodes.project.characters import stored_character
from hand_puppet_nodes.project.recovery import open_store
from hand_puppet_nodes.project.store import is_project
from hand_puppet_nodes.shot.takes import find_take

if TYPE_CHECKING:
    from hand_puppet_nodes.bags.replay import Performance


@dataclass(frozen=True)
class Recorded:
    """A recording's inputs for a `Performer`, whatever kind of file they came from."""

    name: str
    inputs: Iterable[Input]
    character: Callable[[], LoadedCharacter] = load_character  # that it was performed on
    span: tuple[int, int] | None = None  # the stamps that are wanted of it
    damage: Sequence[str] = ()
    faces: Iterable[FaceFrame] = ()  # as they were shown


def open_recorded(
    path: Path, mount: str, take: str = "", namespace: str = "", video: WebcamSettings | None = None
) -> Recorded:
    if is_project(path):
        takes = (store := open_store(path)).takes()
        with concerning(path):
            chosen = find_take(takes, take)
        character = partial(stored_character, store, chosen.rig)
        inputs, faces = take_inputs(store, chosen), take_faces(store, chosen)
        return Recorded(chosen.name, inputs, character, chosen.span, faces=faces)
    if take:
        raise PuppetError(f"{path}: is not a project, so it has no takes")
    if is_video(path):
        from hand_puppet_nodes.devices.webcam.source import read_video  # slow to import

        return Recorded(
            _name(path), read_video(replace(video or WebcamSettings(), camera=str(path)))
        )
    if not is_bag(path):
        losses: list[str] = []
        frames = read_recording(path, mount, losses)
        return Recorded(_name(path), frames, damage=losses)
    performance = open_performance(path, namespace)
    name, damage = _name(performance.bag.path.resolve()), performance.bag.damage
    character = partial(performed_on, performance)
    return Recorded(name, performance.inputs(), character, None, damage, performance.faces())


def on_set(recorded: Recorded, path: Path) -> Recorded:
    """Replaces a recording's ground with the mesh at `path`, which is in metres with y up."""
    from hand_puppet_nodes.formats.meshes import read_mesh  # seldom needed

    mesh = read_mesh(path)
    with concerning(path):
        ground = ground_of(mesh.vertices[mesh.triangles] @ FROM_GLTF[:3, :3].T)
        if not len(ground.triangles):
            raise PuppetError("has nothing level enough to stand on; its y must be up")
    others = (item for item in recorded.inputs if not isinstance(item, Ground))
    return replace(recorded, inputs=chain([ground], others))


def _name(path: Path) -> str:
    return without_counter(path.stem if is_video(path) else path.name.partition(".")[0])


def open_performance(path: Path, namespace: str) -> "Performance":
    from hand_puppet_nodes.bags.reader import open_bag  # slow to import, and seldom needed
    from hand_puppet_nodes.bags.replay import Performance

    bag = open_bag(path)
    with concerning(path):
        return Performance(bag, namespace)


def performed_on(performance: "Performance") -> LoadedCharacter:
    """Loads the character that a bag was recorded with."""
    files = next((cue.settings for cue in performance.opening if cue.node == "ik_solver"), {}) or {}
    with concerning(f"{performance.bag.path}: give --character, as its own cannot be used"):
        return load_character(str(files.get("character") or MANNEQUIN), str(files.get("roles", "")))


def cast(character: str, roles: str, recorded: Callable[[], LoadedCharacter]) -> LoadedCharacter:
    """Loads the character that was asked for, or else the recording's own."""
    return load_character(character or MANNEQUIN, roles) if character or roles else recorded()
