"""A clip on a character, or on its own skeleton, with its contacts."""

import ctypes
import sys
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property, partial

import numpy as np

from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.face.bones import bones_of
from hand_puppet_nodes.face.curves import Columns, frames_of
from hand_puppet_nodes.formats.character import LoadedCharacter
from hand_puppet_nodes.formats.clips import Opened
from hand_puppet_nodes.formats.footage import Footage
from hand_puppet_nodes.formats.gltf_sampling import at_rest
from hand_puppet_nodes.formats.rig_motion import clip_of, footage_of, roles_in
from hand_puppet_nodes.formats.vrma import face_of
from hand_puppet_nodes.geometry.compiled import Floats, Indices
from hand_puppet_nodes.motion.actor import MocapActor
from hand_puppet_nodes.motion.clip import RigClip
from hand_puppet_nodes.motion.contacts import (
    Contacts,
    Spans,
    detect,
    foot_slide,
    in_seconds,
    overridden,
)
from hand_puppet_nodes.motion.loops import closed, loop_step, surrounded
from hand_puppet_nodes.motion.motion import Motion
from hand_puppet_nodes.motion.retargeting.figure import Figure
from hand_puppet_nodes.motion.retargeting.grounding import retarget
from hand_puppet_nodes.motion.root import lacks_position, recovered, walk_steps
from hand_puppet_nodes.motion.standing import standing_pose
from hand_puppet_nodes.pipeline.clips import describe, timing
from hand_puppet_nodes.rig.roles import Roles


@dataclass(frozen=True, eq=False)
class Applied:
    footage: Footage  # with no calibration frame
    report: dict[str, object]
    standing: Floats  # a pose of its plain motion
    roles: Roles = field(default_factory=dict)  # among that one's nodes; none but a humanoid's
    contacts: Contacts = field(default_factory=dict)
    source_slide: float | None = None  # in millimetres, before it was retargeted
    tread: Floats | None = None  # as an actor's

    @property
    def spans(self) -> Spans:
        return in_seconds(self.contacts, self.footage.motion.times)

    def actor(self, motion: Motion) -> MocapActor:
        """The humanoid in this clip's motion, or in another motion of the same nodes."""
        is_own = motion is self.footage.motion
        return self._own_actor if is_own else self._actor_in(self.footage.binding.plain(motion))

    @cached_property
    def _own_actor(self) -> MocapActor:
        return self._actor_in(self.footage.plain)

    def _actor_in(self, plain: Motion) -> MocapActor:
        return replace(MocapActor.of(plain, self.roles, self.standing), tread=self.tread)

    def slide(self, motion: Motion) -> float:
        return _millimetres(foot_slide(self.actor(motion), self.contacts))

    def on(self, motion: Motion) -> "Applied":
        """The clip with a resampled motion.

        A part rests only where it did on both frames beside.
        """
        before = self.footage.motion.times
        times = before if motion.poses is self.footage.motion.poses else motion.times  # retimed
        contacts = {
            part: np.interp(times, before, on) > 0.999 for part, on in self.contacts.items()
        }
        footage, report = replace(self.footage, motion=motion), self.report | timing(motion)
        return replace(self, footage=footage, contacts=contacts, report=report)


def apply_clip(
    opened: Opened, character: LoadedCharacter | None, spans: Spans, root: str = "auto"
) -> Applied:
    """Finds a clip's contacts, and retargets it if there is a character.

    `spans` override the contacts. `root` is `clip`, `contacts`, or `auto`.
    """
    return begin_applying(opened, character, spans, root)()


def begin_applying(
    opened: Opened, character: LoadedCharacter | None, spans: Spans, root: str
) -> Callable[[], Applied]:
    """Does all of `apply_clip` that needs the clip's frames, and returns a function for the rest.

    A caller that lets go of `opened` in between never holds the clip and its result together.
    """
    footage, roles = opened.footage, opened.roles
    require_retargetable(opened, character)
    own = footage.after_first_frame() if opened.calibrated else footage
    motion, report = own.plain, describe(opened, own.motion, dropped=True)
    if not roles:
        if spans and not character:
            raise PuppetError(opened.problem)
        return partial(Applied, own, report, motion.rest)
    standing = standing_pose(footage.plain, roles, opened.calibrated)
    # A loop is worked on between its neighbours, so that its two ends come out alike.
    whole, frames, inner = motion, np.arange(len(motion.times)), slice(None)
    if step := loop_step(motion):
        whole, frames, inner = surrounded(motion, roles["hips"], step)
    actor = MocapActor.of(replace(whole.unhidden()) if character else whole, roles, standing)
    if character and (root == "contacts" or (root == "auto" and lacks_position(actor))):
        actor = recovered(actor, _on(overridden({}, spans, motion.times), frames))
        actor = actor.moved((actor.carried[0] - actor.carried[inner][0]) * (1, 1, 0))
        steps = len(walk_steps(actor)) * motion.duration / (whole.duration or 1)
        report |= {"root": "from the contacts", "walk_steps": round(steps)}
    contacts = overridden(_on(detect(actor), inner), spans, motion.times)
    if character is None:
        return partial(Applied, own, report, standing, roles, contacts)
    # In a list, so that `finish` can let go of it as soon as it has the poses.
    figures = [retarget(actor, _on(contacts, frames), character.rig, character.skin)]
    slide = _millimetres(foot_slide(actor, _on(contacts, frames)))
    report |= {"character": character.rig.name, "notes": opened.notes + character.notes}
    times, face = motion.times, face_of(own, motion.times)
    name, origin, tracks = own.name, own.origin, own.tracks

    def finish() -> Applied:
        clip = _with_face(figures.pop(), inner, times, face)
        _release_memory()
        footage = footage_of(character, clip, name)
        roles = roles_in(character, footage)
        if step:
            travels = bool(step.offset) or "root" in report
            footage = footage.with_plain(closed(footage.plain, roles["hips"], step.yaw, travels))
        footage, tread = footage.made_from(origin, tracks), character.rig.ball("left")
        return Applied(footage, report, footage.plain.rest, roles, contacts, slide, tread)

    return finish


def _with_face(figure: Figure, frames: slice, times: Floats, face: Columns) -> RigClip:
    joints = figure.poses()[frames]
    for pose, values in zip(joints, frames_of(face, len(joints)), strict=True) if face else ():
        bones_of(figure.rig).show(pose, values)
    return RigClip(times, joints, face)


def as_rig_clip(character: LoadedCharacter, applied: Applied) -> RigClip:
    """A clip that has been applied to this character, as poses of its rig and face channels."""
    footage = applied.footage
    face = face_of(footage, footage.motion.times)
    return replace(clip_of(character, footage.motion), face=face)


def require_retargetable(opened: Opened, character: LoadedCharacter | None) -> None:
    if not opened.footage.name:
        raise PuppetError("holds no animation; give it as the character, with a clip to put on it")
    if character and not character.rig.is_humanoid:
        if opened.roles or not _is_own(opened.footage.motion, character):
            character.rig.require_humanoid("retargeting")
    elif character and not opened.roles:
        raise PuppetError(opened.problem)


def _on(contacts: Contacts, frames: Indices | slice) -> Contacts:
    return {part: flags[frames] for part, flags in contacts.items()}


def _is_own(motion: Motion, character: LoadedCharacter) -> bool:
    """Whether it is a clip of this very skeleton, which needs no retargeting."""
    return motion.names == at_rest(character.gltf, character.scene).motion.names


def _millimetres(metres: float) -> float:
    return round(1000 * metres, 2)


def _release_memory() -> None:
    """Gives the system back the arrays that have been freed, which glibc may otherwise keep."""
    if sys.platform == "linux" and hasattr(library := ctypes.CDLL(None), "malloc_trim"):
        library.malloc_trim(0)
