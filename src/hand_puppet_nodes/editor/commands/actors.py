"""Commands for a shot's characters, props and cameras, and where they are."""

import math
import re
from dataclasses import dataclass
from pathlib import Path

from msgspec.structs import replace

from hand_puppet_nodes.commands import Answer, command
from hand_puppet_nodes.editor.casting import SOLVER
from hand_puppet_nodes.editor.commands.arguments import (
    FAR,
    ROUND,
    Changes,
    OnActor,
    Previewed,
    changed,
)
from hand_puppet_nodes.editor.editor import Editor
from hand_puppet_nodes.errors import PuppetError, printable
from hand_puppet_nodes.files import user_path
from hand_puppet_nodes.formats.character import MANNEQUIN
from hand_puppet_nodes.formats.role_map import role_map_text
from hand_puppet_nodes.project.clip_files import describe_file
from hand_puppet_nodes.rig.rig import Rig
from hand_puppet_nodes.runtime.bus import SET_PARAMETERS
from hand_puppet_nodes.settings import Settings, setting
from hand_puppet_nodes.shot import edits
from hand_puppet_nodes.shot.model import FIELD_OF_VIEW, MOST_ACTORS, Actor, Kind, Placement
from hand_puppet_nodes.shot.rigs import CAMERA
from hand_puppet_nodes.shot.takes import checked_name
from hand_puppet_nodes.shot.transform import Transform

_PLACE = Placement.__struct_fields__
_CAMERA = Placement(4.0, 0.0, 1.2, math.pi)  # facing a character on the origin
_NAMESPACE = re.compile(r"(/[A-Za-z_]\w*)+", re.ASCII)


@dataclass(frozen=True)
class _Placed(Changes):
    x: float = setting(0.0, "Metres forward.", within=FAR)
    y: float = setting(0.0, "Metres to the left.", within=FAR)
    z: float = setting(0.0, "Metres up.", within=FAR)
    heading: float = setting(0.0, "Radians to the left, about z.", within=ROUND)
    pitch: float = setting(0.0, "Radians about y, for a prop or a camera.", within=ROUND)
    roll: float = setting(0.0, "Radians about x, for a prop or a camera.", within=ROUND)


@dataclass(frozen=True)
class _Model(Settings):
    path: str = setting("", "A glTF, GLB, VRM, FBX or BVH file; the mannequin if left out.")
    name: str = setting("", "The actor's name; its file's name if left out.")
    kind: str = setting(
        "auto",
        "The kind of actor; with auto, a model with a skeleton is a character.",
        among=("auto", "character", "prop", "camera"),
    )
    roles: str = setting("", "A role map for a character: a file, or its text.")
    like: str = setting("", "An actor whose model to use, instead of a path.")


@dataclass(frozen=True)
class _Lens(Changes):
    field_of_view: float = setting(
        0.6, "A camera's vertical field of view, in radians.", within=(0.01, 3)
    )


@dataclass(frozen=True)
class AddActor(_Lens, _Placed, _Model):
    pass


@dataclass(frozen=True)
class Rename(OnActor):
    name: str = setting("", "The actor's new name.")


@dataclass(frozen=True)
class Place(_Lens, Previewed, _Placed, OnActor):
    scale: float = setting(1.0, "The scale of a prop's model.", within=(0.001, 1000))
    key: bool = setting(False, "Key a prop's or a camera's pose in the world, at the playhead.")


@dataclass(frozen=True)
class LinkTo(OnActor):
    puppet: str = setting("", "The namespace that performs the actor; none if left out.")


@command("shot/add_actor")
def _add_actor(editor: Editor, arguments: AddActor) -> Answer:
    """Adds a [character, a prop or a camera](shots.md#actors), and selects it.

    The answer comes once the actor is in the shot.
    """
    selector, project = editor.at_rest(), editor.project
    editor.capture.require_rest()
    if len(selector.shot.actors) >= MOST_ACTORS:
        raise PuppetError(f"a shot holds at most {MOST_ACTORS} actors")
    if arguments.name.strip().casefold() in (
        actor.name.casefold() for actor in selector.shot.actors
    ):
        raise PuppetError(f"there is an actor called {arguments.name} already; choose another name")
    name = arguments.name and checked_name(arguments.name, "an actor's")
    if (lens := arguments.given(FIELD_OF_VIEW)) and arguments.kind != "camera":
        raise PuppetError("only a camera has a field of view")

    def add(kind: Kind, rig: Rig, like: Actor | None = None) -> str:
        shot, place = editor.at_rest().shot, _CAMERA if kind == "camera" else Placement()
        own = edits.unused_name(
            name or printable(Path(rig.name).stem), [one.name for one in shot.actors]
        )
        actor = Actor(
            project.new_id(), own, kind, rig.id, replace(place, **arguments.given(*_PLACE))
        )
        actor = _upright(replace(actor, scale=like.scale) if like else replace(actor, **lens))
        shot = edits.with_actor(shot, actor)
        shot = replace(shot, camera=actor.id) if kind == "camera" and shot.camera is None else shot
        done = selector.edit(f"Added {own}", shot)
        if not editor.capture.is_recording:
            selector.select(actor)
        return done

    def keep(loaded: tuple[Kind, Rig, list[str]]) -> str:
        kind, rig, notes = loaded
        project.keep_rig(rig)
        if kind == "character":
            editor.stage.casting.note_files(rig.id, {"character": rig.mesh.path, "roles": roles})
        return ". ".join([add(kind, rig), *notes])

    if arguments.kind == "camera":
        return add("camera", CAMERA)
    if arguments.like:
        like = selector.actor(arguments.like)
        return add(like.kind, project.rig(like.rig), like)
    source, roles = arguments.path or MANNEQUIN, role_map_text(arguments.roles)
    if source != MANNEQUIN:
        source = describe_file(user_path(source, "path").resolve()).path
    title = f"Opening {printable(Path(source).name)}"
    return editor.answer_by_job(
        title, "sources:load_actor", source, arguments.kind, roles, then=keep
    )


@command("shot/rename_actor")
def _rename_actor(editor: Editor, arguments: Rename) -> str:
    """Renames an actor."""
    actor, name = (
        editor.at_rest().actor(arguments.actor),
        checked_name(arguments.name, "an actor's"),
    )
    name = edits.unused_name(name, [a.name for a in editor.selector.shot.actors if a is not actor])
    return editor.selector.edit_actor(f"Renamed {actor.name} to {name}", replace(actor, name=name))


@command("shot/delete_actor")
def _delete_actor(editor: Editor, arguments: OnActor) -> str:
    """Deletes an actor, with its tracks and every constraint that refers to it."""
    editor.capture.require_rest()
    actor = editor.at_rest().actor(arguments.actor)
    shot = edits.without_actor(editor.selector.shot, actor.id)
    if not any(one.kind == "character" for one in shot.actors):
        raise PuppetError(f"{actor.name} is the only character; add another first")
    return editor.selector.edit(f"Deleted {actor.name}", shot)


@command("shot/place")
def _place(editor: Editor, arguments: Place) -> str:
    """Moves, turns or scales an actor, with all of its motion.

    With `key`, it keys a prop or a camera at the playhead instead.
    """
    selector, place = editor.at_rest(), arguments.given(*_PLACE)
    actor, others = selector.actor(arguments.actor), arguments.given("scale", "field_of_view")
    for name, kind in (("scale", "prop"), ("field_of_view", "camera")):
        if name in others and actor.kind != kind:
            raise PuppetError(f"only a {kind} has a {name.replace('_', ' ')}")
    if arguments.key:
        return _key(editor, actor, arguments)
    moved = _upright(replace(actor, placement=replace(actor.placement, **place), **others))
    done = f"Moved {actor.name}" if place else changed(actor.name, others)
    return selector.edit_actor(done, moved, arguments.preview)


@command("shot/link")
def _link(editor: Editor, arguments: LinkTo) -> str:
    """Has [another namespace](shots.md#two-performers) perform an actor in the next recording."""
    editor.capture.require_rest()
    actor, namespace = (
        editor.selector.character(arguments.actor),
        f"/{arguments.puppet.strip(' /')}",
    )
    if namespace == "/":
        editor.capture.link(actor, "")
        return f"Nobody else performs {actor.name}"
    node, solver = editor.node, f"{namespace}/{SOLVER}/{SET_PARAMETERS}"
    if (
        not _NAMESPACE.fullmatch(namespace)
        or namespace == node.namespace
        or not node.bus.offers(node, solver)
    ):
        raise PuppetError(f"there is no other puppet called {namespace}")
    editor.stage.open(playing=True)
    editor.capture.link(actor, namespace)
    return f"{namespace} performs {actor.name}"


def _key(editor: Editor, actor: Actor, arguments: Place) -> str:
    if actor.kind == "character":
        raise PuppetError(f"{actor.name} is a character, which is keyed by posing it")
    posing, selector = editor.posing, editor.selector
    keys, seconds = posing.editor(str(actor.id)), editor.stage.playhead.seconds
    is_ever_held = any(one.kind == "hold" for one in actor.constraints)
    needed = selector.shot.actors if is_ever_held else (actor,)
    evaluator = editor.stage.evaluator_of(selector.shot, *(one.id for one in needed))
    if (frame := evaluator.frame_of(actor.id, seconds)) is None:
        raise PuppetError(f"{actor.name} is being held; key it before it is picked up, or after")
    local_pose = keys.local_pose().copy()
    now = frame @ Transform.of_root(local_pose, 0)
    wanted = Transform.of(replace(now.placement, **arguments.given(*_PLACE)))
    local_pose[-1, :3], local_pose[0] = frame.inverse() @ wanted
    values: dict[str, float] = {}
    if actor.kind == "camera":
        lens = evaluator.field_of_view(actor.id, seconds)
        values = {FIELD_OF_VIEW: lens} | arguments.given(FIELD_OF_VIEW)
    timeline = keys.keyed(local_pose, values, dict.fromkeys(values, actor.field_of_view))
    shot = posing.with_keys(posing.target(selector.shot, actor), timeline, not arguments.preview)
    return selector.edit(f"Keyed {actor.name} at frame {keys.frame}", shot, arguments.preview)


def _upright(actor: Actor) -> Actor:
    if actor.kind == "character" and (actor.placement.pitch or actor.placement.roll):
        raise PuppetError("a character stands upright, so it has no pitch or roll")
    return actor
