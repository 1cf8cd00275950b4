"""Commands for constraints: holding, reaching, looking and gazing."""

from dataclasses import dataclass
from typing import Any

from msgspec.structs import replace

from hand_puppet_nodes.commands import command
from hand_puppet_nodes.editor.commands.arguments import (
    FAR,
    LATEST,
    OnActor,
    Previewed,
    changed,
    moment,
)
from hand_puppet_nodes.editor.editor import Editor
from hand_puppet_nodes.errors import PuppetError, concerning
from hand_puppet_nodes.posing.anatomy import Anatomy
from hand_puppet_nodes.settings import Settings, setting
from hand_puppet_nodes.shot import edits
from hand_puppet_nodes.shot.model import Actor, Constraint, find


@dataclass(frozen=True)
class _Timed(OnActor):
    start: float = moment()
    end: float = setting(-1.0, "Seconds into the shot; never if left out.", within=(-1, LATEST))
    fade: float = setting(0.4, "Seconds that the constraint takes to fade in.", within=(0, 60))


@dataclass(frozen=True)
class Hold(_Timed):
    prop: str = setting("", "A prop's or a camera's id or name; the selected one if left out.")
    part: str = setting("rightHand", "The role or joint that holds the prop.")
    snap: bool = setting(False, "Bring the prop into the hand, rather than keep its offset.")


@dataclass(frozen=True)
class PutDown(Settings):
    prop: str = setting("", "A prop's or a camera's id or name; the selected one if left out.")
    at: float = moment()


@dataclass(frozen=True)
class LookAt(_Timed):
    target: str = setting("", "The target actor's id or name.")
    target_part: str = setting(
        "", "The target's role or joint; if left out, its head for a look or else its hips."
    )
    x: float = setting(0.0, "Metres from the middle of that part, along its own x.", within=FAR)
    y: float = setting(0.0, "Metres along that part's own y.", within=FAR)
    z: float = setting(0.0, "Metres along that part's own z.", within=FAR)


@dataclass(frozen=True)
class Reach(LookAt):
    part: str = setting("rightHand", "The hand or foot that reaches.")
    snap: bool = setting(True, "Bring the part to the target, rather than keep its offset.")


@dataclass(frozen=True)
class Gaze(LookAt):
    head: float = setting(0.6, "The head's share of the turn; the eyes do the rest.", within=(0, 1))
    seed: int = setting(0, "The random seed for blinks and saccades.", within=(0, 2**31 - 1))


@dataclass(frozen=True)
class WhichConstraint(Settings):
    constraint: int = setting(0, "The constraint's id.", within=(0, 2**31))


@dataclass(frozen=True)
class AdjustConstraint(Previewed, WhichConstraint):
    start: float = setting(0.0, "Seconds into the shot.", within=(0, LATEST))
    end: float = setting(-1.0, "Seconds into the shot; -1 for never.", within=(-1, LATEST))
    fade: float = setting(0.4, "Seconds that the constraint takes to fade in.", within=(0, 60))
    weight: float = setting(1.0, "The strength of a reach or a look.", within=(0, 1))
    snap: bool = setting(False, "Bring the two together, rather than keep their offset.")
    head: float = setting(0.6, "The head's share of a gaze.", within=(0, 1))
    seed: int = setting(
        0, "The random seed for a gaze's blinks and saccades.", within=(0, 2**31 - 1)
    )


@command("shot/hold")
def _hold(editor: Editor, arguments: Hold) -> str:
    """Makes an actor [pick up a prop](shots.md#constraints), or take it from whoever holds it."""
    selector, prop = editor.at_rest(), _prop(editor, arguments.prop)
    holder = selector.actor(arguments.actor) if arguments.actor else selector.character()
    part = _checked(editor, holder, arguments.part) if holder.kind == "character" else ""
    hold = replace(_timed(editor, "hold", holder, arguments), target_part=part, snap=arguments.snap)
    return selector.edit_actor(
        f"{holder.name} holds {prop.name}", edits.with_constraint(prop, hold)
    )


@command("shot/put_down")
def _put_down(editor: Editor, arguments: PutDown) -> str:
    """Ends the hold on a prop, which then stays where it is."""
    prop = _prop(editor, arguments.prop)
    prop = edits.put_down(prop, editor.moment(arguments.at))
    return editor.at_rest().edit_actor(f"Put {prop.name} down", prop)


@command("shot/reach")
def _reach(editor: Editor, arguments: Reach) -> str:
    """Keeps a hand or a foot on a prop or on another actor."""
    actor = editor.at_rest().character(arguments.actor)
    anatomy = Anatomy(editor.project.rig(actor.rig))
    if anatomy.find(arguments.part) not in anatomy.ends:
        raise PuppetError(f"{arguments.part} is no hand or foot of {actor.name}")
    target, aim = _aim(editor, "reach", arguments, "")
    actor = edits.with_constraint(actor, replace(aim, part=arguments.part, snap=arguments.snap))
    return editor.selector.edit_actor(f"{actor.name} reaches for {target.name}", actor)


@command("shot/look_at")
def _look_at(editor: Editor, arguments: LookAt) -> str:
    """Turns a character's head, a camera or a prop towards an actor."""
    actor = editor.at_rest().actor(arguments.actor)
    target, aim = _aim(editor, "look_at", arguments, "head")
    return editor.selector.edit_actor(
        f"{actor.name} looks at {target.name}", edits.with_constraint(actor, aim)
    )


@command("shot/gaze")
def _gaze(editor: Editor, arguments: Gaze) -> str:
    """Makes a character [gaze](faces.md#gaze) at an actor or a hand, with its eyes and head."""
    actor = editor.at_rest().character(arguments.actor)
    target, aim = _aim(editor, "gaze", arguments, "head")
    actor = edits.with_constraint(actor, replace(aim, head=arguments.head, seed=arguments.seed))
    return editor.selector.edit_actor(f"{actor.name} gazes at {target.name}", actor)


@command("shot/adjust_constraint")
def _adjust_constraint(editor: Editor, arguments: AdjustConstraint) -> str:
    """Changes a constraint's timing or strength."""
    actor, constraint = editor.at_rest().constraint(arguments.constraint)
    changes = arguments.given("start", "end", "fade", "weight", "snap", "head", "seed")
    changes |= {"end": None} if changes.get("end", 0) < 0 else {}
    actor = edits.with_constraint(actor, replace(constraint, **changes))
    return editor.selector.edit_actor(
        changed(_name(actor, constraint), changes), actor, arguments.preview
    )


@command("shot/delete_constraint")
def _delete_constraint(editor: Editor, arguments: WhichConstraint) -> str:
    """Deletes a constraint."""
    actor, constraint = editor.at_rest().constraint(arguments.constraint)
    others = tuple(one for one in actor.constraints if one is not constraint)
    return editor.selector.edit_actor(
        f"Deleted {_name(actor, constraint)}", replace(actor, constraints=others)
    )


def _prop(editor: Editor, wanted: str) -> Actor:
    rigid = [actor for actor in editor.selector.shot.actors if actor.kind != "character"]
    props = [actor for actor in rigid if actor.kind == "prop"]
    selected = [actor for actor in rigid if actor is editor.selector.selected]
    return find(rigid if wanted else selected or props, wanted, "prop")


def _timed(editor: Editor, kind: Any, target: Actor, arguments: _Timed) -> Constraint:
    start, end = editor.moment(arguments.start), arguments.end if arguments.end >= 0 else None
    return Constraint(
        editor.project.new_id(), kind, target.id, start=start, end=end, fade=arguments.fade
    )


def _aim(editor: Editor, kind: str, arguments: LookAt, usual: str) -> tuple[Actor, Constraint]:
    if not arguments.target.strip():
        raise PuppetError("choose a target")
    target = editor.selector.actor(arguments.target)
    part = (
        _checked(editor, target, arguments.target_part or usual)
        if target.kind == "character"
        else ""
    )
    offset = arguments.x, arguments.y, arguments.z
    return target, replace(_timed(editor, kind, target, arguments), target_part=part, offset=offset)


def _checked(editor: Editor, actor: Actor, part: str) -> str:
    with concerning(actor.name):
        Anatomy(editor.project.rig(actor.rig)).find(part or "hips")
    return part


def _name(actor: Actor, constraint: Constraint) -> str:
    return f"the {constraint.kind.removesuffix('_at')} of {actor.name}"
