"""Commands for the project's library of poses."""

from dataclasses import dataclass, replace
from functools import partial

import msgspec
from msgspec import structs

from hand_puppet_nodes.commands import Answer, command
from hand_puppet_nodes.editor.commands.arguments import OnActor, Previewed
from hand_puppet_nodes.editor.commands.keys import Parts, joints_of, posed_keys
from hand_puppet_nodes.editor.editor import Editor
from hand_puppet_nodes.errors import PuppetError, listing
from hand_puppet_nodes.geometry.compiled import Floats
from hand_puppet_nodes.jobs.job import JobProgress
from hand_puppet_nodes.posing.anatomy import keys_carry_over
from hand_puppet_nodes.posing.blending import in_place_of
from hand_puppet_nodes.posing.body import Body, at_rest
from hand_puppet_nodes.posing.state import Thumbnail
from hand_puppet_nodes.posing.thumbnails import thumbnail
from hand_puppet_nodes.posing.timeline import Timeline
from hand_puppet_nodes.project.assets import read_rig
from hand_puppet_nodes.project.contents import SavedPose
from hand_puppet_nodes.project.store import Store
from hand_puppet_nodes.settings import Settings, setting
from hand_puppet_nodes.shot.edits import unused_name
from hand_puppet_nodes.shot.takes import checked_name

MOST_POSES = 200


@dataclass(frozen=True)
class Save(OnActor):
    name: str = setting("", "The pose's name; a numbered one if left out.")


@dataclass(frozen=True)
class Which(Settings):
    pose: str = setting("", "A saved pose's name.")


@dataclass(frozen=True)
class Rename(Which):
    name: str = setting("", "The pose's new name.")


@dataclass(frozen=True)
class Apply(Previewed, Parts, Which):
    amount: float = setting(1.0, "How far to blend towards the pose.", within=(0, 1))
    flipped: bool = setting(False, "Apply the pose's mirror image.")


@command("poses/save")
def _save(editor: Editor, arguments: Save) -> str:
    """Saves the pose at the playhead in the project's [library](posing.md#the-pose-library)."""
    project = editor.project
    if len(project.work.poses) >= MOST_POSES:
        raise PuppetError(f"a project holds at most {MOST_POSES} poses; delete some")
    name = _free_name(editor, arguments.name or "Pose")
    keys = posed_keys(editor, OnActor(str(editor.selector.character(arguments.actor).id)))
    body, blank = keys.body, Timeline.new(keys.body.rig)
    local_pose = in_place_of(body, at_rest(body.rig), keys.local_pose())
    source = project.keep_keys(blank.with_keys([replace(blank.keys[0], local_pose=local_pose)]))
    saved = SavedPose(name, body.rig.id, source, thumbnail(body, local_pose))
    return _keep(editor, f"Saved the pose {name}", [*project.work.poses, saved])


@command("poses/apply")
def _apply(editor: Editor, arguments: Apply) -> Answer:
    """Blends a saved pose onto these parts, or else onto the whole body where it stands."""
    saved, project = _find(editor, arguments), editor.project
    actor, fitted = editor.selector.character(arguments.actor), editor.posing.fitted_poses
    on_actor, rig = OnActor(str(actor.id)), project.rig(actor.rig)

    def blend(local_pose: Floats) -> str:
        fitted[saved.source, rig.id], keys = local_pose, posed_keys(editor, on_actor)
        if keys.body.rig.id != rig.id:
            raise PuppetError("the character was changed meanwhile; try again")
        how = joints_of(keys, arguments), arguments.amount, arguments.flipped
        timeline = keys.blended(local_pose, *how)
        return editor.posing.keep(f"Applied {saved.name}", timeline, arguments.preview)

    timeline = project.keys(saved.source)
    if saved.rig == rig.id or (saved.source, rig.id) in fitted:
        return blend(fitted.get((saved.source, rig.id), timeline.keys[0].local_pose))
    if not keys_carry_over(timeline.rig, rig):
        raise PuppetError(f"{saved.name} is a pose of {timeline.rig.name}, unlike {actor.name}")
    fit = partial(_fitted, project.store, timeline, posed_keys(editor, on_actor).body)
    return editor.answer_by_job(f"Fitting {saved.name} to {actor.name}", fit, then=blend)


@command("poses/rename")
def _rename(editor: Editor, arguments: Rename) -> str:
    """Renames a saved pose."""
    saved = _find(editor, arguments)
    renamed = structs.replace(saved, name=_free_name(editor, arguments.name, saved))
    poses = [renamed if one is saved else one for one in editor.project.work.poses]
    return _keep(editor, f"Renamed {saved.name} to {renamed.name}", poses)


@command("poses/delete")
def _delete(editor: Editor, arguments: Which) -> str:
    """Deletes a saved pose."""
    saved = _find(editor, arguments)
    others = [one for one in editor.project.work.poses if one is not saved]
    return _keep(editor, f"Deleted the pose {saved.name}", others)


@command("poses/list")
def _list(editor: Editor) -> str:
    """Lists the saved poses as JSON, each with its `name` and the `strokes` of its thumbnail."""
    poses = [Thumbnail(one.name, [*one.strokes]) for one in editor.project.work.poses]
    return msgspec.json.encode(poses).decode()


def _fitted(store: Store, timeline: Timeline, body: Body, progress: JobProgress) -> Floats:
    from hand_puppet_nodes.posing.motions import refitted  # slow to import, and seldom needed

    return refitted(timeline, read_rig(store, timeline.rig).body, body).keys[0].local_pose


def _find(editor: Editor, which: Which) -> SavedPose:
    poses = {one.name.casefold(): one for one in editor.project.work.poses}
    if not (found := poses.get(which.pose.strip().casefold())):
        names = listing(one.name for one in poses.values()) or "none"
        raise PuppetError(f"no pose '{which.pose}'; there are {names}")
    return found


def _free_name(editor: Editor, name: str, own: SavedPose | None = None) -> str:
    taken = [one.name for one in editor.project.work.poses if one is not own]
    return unused_name(checked_name(name, "a pose's"), taken)


def _keep(editor: Editor, description: str, poses: list[SavedPose]) -> str:
    editor.at_rest()
    return editor.project.edit(description, structs.replace(editor.project.work, poses=(*poses,)))
