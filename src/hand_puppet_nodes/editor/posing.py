"""Posing the selected actor: which strip of keys is edited, and how its keys show in the shot."""

import zlib
from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple, cast

import msgspec
import numpy as np
from msgspec.structs import replace

from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.face.channels import FACE
from hand_puppet_nodes.geometry.compiled import Flags, Floats
from hand_puppet_nodes.motion.parts import parts_of
from hand_puppet_nodes.posing.balance import balance
from hand_puppet_nodes.posing.editor import KeyEditor, KeySpace
from hand_puppet_nodes.posing.grab import Event, Grab
from hand_puppet_nodes.posing.hand_keys import CLIENT, HandKeys
from hand_puppet_nodes.posing.state import Balance, Guides, Held, Mode, TimelineState
from hand_puppet_nodes.posing.timeline import Timeline
from hand_puppet_nodes.rig.roles import SIDES
from hand_puppet_nodes.shot import edits
from hand_puppet_nodes.shot.evaluate import Evaluator
from hand_puppet_nodes.shot.kernels import add_change, blend
from hand_puppet_nodes.shot.model import (
    Actor,
    ClipSource,
    KeysSource,
    ShotModel,
    Strip,
    Track,
    frame_rate,
)
from hand_puppet_nodes.shot.sources import KeySampler, Need, keys_seconds

if TYPE_CHECKING:
    from hand_puppet_nodes.editor.stage import Stage

_FIRST_LENGTH = 5.0  # seconds


class Target(NamedTuple):
    """A strip that is being edited, with its track and actor."""

    actor: Actor  # which includes the track
    track: Track
    strip: Strip
    is_new: bool = False  # not in the shot until its first edit


class StripSpace(KeySpace):
    """Converts between a strip's stored keys and the poses that they give, at full weight."""

    def __init__(self, evaluator: Evaluator, target: Target, rate: float) -> None:
        self._evaluator, self._target, self._rate, self.repeat = evaluator, target, rate, 0
        actor = evaluator.actors[target.actor.id]
        track = next(one for one in actor.tracks if one.id == target.track.id)
        self._track = evaluator.players[actor.rig, track]
        self._strip = self._track.placed(
            [s.strip.id for s in self._track.strips].index(target.strip.id)
        )
        self.grounded = not (track.additive or self._track.rig.is_rigid)
        self.mirrors, self.played = target.strip.mirror, self._track.rows

    def flipped(self, local_pose: Floats) -> Floats:
        return self._strip.flipped(local_pose)

    def rows(self, rows: Flags) -> Flags:
        return rows[[*self._track.rig.body.anatomy.twins, -1]] if self.mirrors else rows

    def shown(self, frame: float, stored: Floats) -> Floats:
        track, own = self._track, self._strip.flipped(stored.copy())
        own = self._strip.move_of(self.repeat).carry(own, track.rig.hips)
        if track.rows.all() and not track.track.additive:
            return own
        local_pose = self._beneath(frame)
        if track.track.additive:
            add_change(local_pose, self._strip.reference, own, track.rows, 1.0)
        else:
            blend(local_pose, own, track.rows, 1.0)
        return local_pose

    def stored(self, frame: float, shown: Floats) -> Floats:
        track, own = self._track, shown.astype(float)
        if track.track.additive:
            own = self._strip.reference.copy()
            add_change(own, self._beneath(frame), shown.astype(float), track.rows, 1.0)
        return self._strip.flipped(
            self._strip.move_of(self.repeat).inverse().carry(own, track.rig.hips)
        )

    def _beneath(self, frame: float) -> Floats:
        actor, track, strip, _ = self._target
        return self._evaluator.beneath(
            actor.id, track.id, strip.shot_time(frame / self._rate, self.repeat)
        )


class Posing:
    """Connects a `KeyEditor` to the selected actor's strip of keys."""

    def __init__(self, stage: "Stage") -> None:
        self._stage, self._project, self._selector = stage, stage.project, stage.selector
        self.hand_keys = HandKeys()
        self._editor: KeyEditor | None = None
        self._edited: Target | None = None
        self._space: StripSpace | None = None
        self._blanks: dict[tuple[int, float, int], KeysSource] = {}
        self.fitted_poses: dict[tuple[KeysSource, int], Floats] = {}  # the library's, by rig
        self._balance: tuple[object, Balance | None] = None, None
        self._library: tuple[object, int] = (), 0

    def target(self, shot: ShotModel, actor: Actor) -> Target:
        """The strip that posing edits on this actor, or a new one if the actor has no keys."""
        if found := edits.keys_of(actor, self._selector.selection.strip):
            return Target(actor, *found)
        number = self._project.catalogue.next_id
        return self.new_target(shot, actor, number, any(actor.strips))

    def new_target(self, shot: ShotModel, actor: Actor, number: int, additive: bool) -> Target:
        """A new strip of keys and its track, with the ids `number` and `number + 1`.

        Additive keys last as long as the shot.
        """
        seconds = shot.end - shot.start if additive or shot.length else _FIRST_LENGTH
        blank = actor.rig, shot.fps, max(round(seconds * shot.rate), 1)
        if blank not in self._blanks:
            timeline = Timeline.new(self._project.rig(actor.rig), *blank[1:])
            self._blanks[blank] = self._project.keep_keys(timeline, saved=False)
        seconds = keys_seconds(self._project.keys(source := self._blanks[blank]))
        strip = Strip(number, "Keys", source, seconds, 0.0, seconds, shot.start)
        track = edits.keys_track(actor, number + 1, strip, additive)
        return Target(edits.with_track(actor, track), track, strip, is_new=True)

    def timeline(self, target: Target) -> Timeline:
        """The target's keys as they are stored, which may be on another rig."""
        return self._project.keys(cast(KeysSource, target.strip.source))

    def with_keys(self, target: Target, timeline: Timeline, saved: bool = True) -> ShotModel:
        source = self._project.keep_keys(timeline, saved)
        strip = edits.with_keys(target.strip, source, keys_seconds(timeline))
        if target.is_new and saved:
            self._project.note(next_id=max(self._project.catalogue.next_id, target.track.id + 1))
        actor = edits.with_track(target.actor, edits.with_strip(target.track, strip))
        shot = edits.with_actor(self._selector.shot, actor)
        return (
            replace(shot, fps=timeline.fps) if timeline.fps != self.timeline(target).fps else shot
        )

    def editor(self, wanted: str = "", pause: bool = True, in_any_mode: bool = False) -> KeyEditor:
        """The key editor, on the playhead's frame. An actor that is named is selected first."""
        stage, actor = self._stage, self._selector.actor(wanted)
        if (
            actor.kind == "character"
            and (mode := stage.settings.mode) != "pose"
            and not in_any_mode
        ):
            doing = "performing" if mode == "perform" else "bending a mesh"
            raise PuppetError(f"the studio is {doing}; set the mode to pose first")
        if stage.capture.is_recording:
            raise PuppetError("a take is being recorded; stop it first")
        if actor is not self._selector.selected:
            self.settle()
            self._selector.select(actor)
        editor = self._up_to_date(actor)
        if not editor.gesture:
            editor.frame = self.frame_at(stage.playhead.seconds)
            if pause and stage.showing in ("live", "shot"):
                self.seek(editor.frame)
        return editor

    def keep(self, description: str, timeline: Timeline, preview: bool = False) -> str:
        """Replaces the keys that `editor` last gave, as a step of undo or as a preview."""
        target, shot = cast(Target, self._edited), self._selector.shot
        if target.actor.id in {one.id for one in shot.actors}:
            if timeline.keys[1:] and not np.array_equal(
                timeline.keys[0].local_pose, self._shown.keys[0].local_pose
            ):
                target = target._replace(strip=self.anchored(target))
            self._selector.edit(description, self.with_keys(target, timeline, not preview), preview)
        return description

    def anchored(self, target: Target) -> Strip:
        """The strip with a fixed placement, if it is a clip that is placed by its first pose.

        Otherwise, editing that pose would move the whole clip.
        """
        actor, track, strip, _ = target
        is_clip = isinstance((strip.reduced or strip).source, ClipSource)
        if not (is_clip and strip.follows and strip.repeats == 1 and strip is track.strips[0]):
            return strip
        evaluator = self._stage.evaluator_of(self._selector.shot, actor.id)
        move = evaluator.players[actor.rig, track].placed(0).move
        return replace(strip, follows=False, placement=move.placement)

    def seek(self, frame: int) -> str:
        """Pauses on a frame of the keys that `editor` last gave."""
        editor, strip = cast(KeyEditor, self._editor), cast(Target, self._edited).strip
        editor.seek(frame)
        seconds = strip.shot_time(
            editor.frame / self._rate, self._space.repeat if self._space else 0
        )
        self._stage.playhead.go(max(seconds, 0.0), paused=True)
        return f"At frame {editor.frame}"

    def frame_at(self, seconds: float) -> int:
        strip = cast(Target, self._edited).strip
        repeat, time = strip.source_time(seconds)
        if self._space:
            self._space.repeat = repeat
        return round((time + max(seconds - strip.end, 0.0) * strip.speed) * self._rate)

    def choose_joints(self) -> None:
        """Deselects a strip of face keys, since a pose cannot go into one."""
        if actor := self._selector.selected:
            found = edits.keys_of(actor, self._selector.selection.strip)
            if found and found[0].parts == (FACE,):
                self._selector.select(actor, 0)

    def settle(self) -> None:
        """Releases and keys any grab, and cancels any countdown to keying fingers."""
        self.hand_keys.cancel()
        if self._editor:
            self._editor.settle()

    def hear(self, grab: Grab) -> None:
        if grab.event is Event.DOWN and grab.client in SIDES and self.hand_keys.counting:
            return  # a pinch is then a shape to key
        if self._stage.is_posing and (grab.event is Event.DOWN or self._is_holding):
            self.choose_joints()
            self.editor(str(self._selector.character().id)).hear(grab)

    def held(self, seconds: float) -> dict[int, Floats]:
        """Advances a grab or a finger shape by `seconds`. Returns its unkeyed pose, by actor."""
        if not (self._editor and self._edited and (self._is_holding or self.hand_keys.counting)):
            return {}
        self._editor.solve()
        local_pose = self.hand_keys.step(self._editor, seconds)
        self.hand_keys.key_if_due(self._editor)
        return {self._edited.actor.id: local_pose}

    def guides(self) -> Guides | None:
        editor = self._current()
        if editor is None or not self._stage.playhead.run.paused:
            return None
        return editor.guide.news(editor.frame, editor.selected)

    def state(self) -> TimelineState:
        stage, editor, timeline = self._stage, self._current(), self.stored()
        holds = editor.gesture.holds if editor and editor.gesture else {}
        rig, settings = editor and editor.body.rig, stage.settings
        hands = [rig.roles[side + "Hand"] for side in self.hand_keys.counting] if rig else []
        lead = self._selector.lead
        return TimelineState(
            cast(Mode, settings.mode),
            stage.is_posing,
            lead.rig if lead and settings.mode == "pose" else None,
            timeline.fps if timeline else self._selector.shot.fps,
            timeline.length if timeline else round(_FIRST_LENGTH * self._selector.shot.fps),
            editor.frame if editor else 0,
            stage.is_posing and not stage.playhead.run.paused,
            *(settings.loop, settings.floor_lock, settings.key_selected),
            editor.selected if editor else [],
            sorted(editor.timeline.pins) if editor else [],
            [Held(client, hold.joint) for client, hold in holds.items()]
            + [Held(CLIENT, joint) for joint in hands],
            bool(editor and editor.copied is not None),
            settings.whole_body,
            editor.selected_keys if editor else [],
            self._balance_of(editor) if editor and stage.playhead.run.paused else None,
            parts_of(rig).offered if rig else [],
            self._library_version(),
        )

    def stored(self) -> Timeline | None:
        """The selected actor's keys, with any preview."""
        if actor := self._selector.selected:
            with suppress(PuppetError):  # which the loader reports
                return self.timeline(
                    self.target(self._selector.dragged, self._selector.dragged.actor(actor.id))
                )
        return None

    @property
    def _is_holding(self) -> bool:
        return bool(self._editor and self._editor.gesture)

    @property
    def _shown(self) -> Timeline:
        return cast(KeyEditor, self._editor).timeline

    @property
    def _rate(self) -> float:
        return float(frame_rate(self._shown.fps))

    def _balance_of(self, editor: KeyEditor) -> Balance | None:
        held = editor.gesture and editor.gesture.local_pose.tobytes()
        if (shown := (editor.player, editor.frame, held)) != self._balance[0]:
            is_humanoid = editor.body.rig.is_humanoid
            self._balance = (
                shown,
                balance(editor.body, editor.local_pose()) if is_humanoid else None,
            )
        return self._balance[1]

    def _library_version(self) -> int:
        if (poses := self._project.work.poses) is not self._library[0]:
            self._library = poses, zlib.crc32(msgspec.json.encode(poses)) if poses else 0
        return self._library[1]

    def _current(self) -> KeyEditor | None:
        """The key editor, if the studio is posing. It never waits for anything to load."""
        stage, actor = self._stage, self._selector.selected
        if (
            not (actor and stage.is_posing)
            or stage.is_loading
            or stage.selector.dragged is not stage.selector.shot
        ):
            return self._editor if stage.is_posing else None
        with suppress(PuppetError):
            return self.editor(pause=False)
        return None

    def _up_to_date(self, actor: Actor) -> KeyEditor:
        stage, editor, shot = self._stage, self._editor, self._selector.shot
        target = self.target(shot, actor)
        if editor is None or target != self._edited:
            shown = edits.with_actor(shot, edits.up_to(target.actor, target.track))
            evaluator = stage.evaluator_of(shown, actor.id)
            keys = cast(KeySampler, stage.loader.assets.sources[Need.of(*target[:3])])
            if editor is None or editor.body.rig.id != actor.rig:
                editor = self._editor = KeyEditor(
                    evaluator.rigs[actor.id].body, keys.timeline, self.keep
                )
            if self._edited and self._edited.strip.id != target.strip.id:
                editor.selected_keys = []
            self._edited = target
            self._space = StripSpace(evaluator, target, float(frame_rate(keys.timeline.fps)))
            editor.show(keys.timeline, self._space)
        settings = stage.settings
        editor.floor_lock, editor.key_selected = settings.floor_lock, settings.key_selected
        editor.whole_body = settings.whole_body
        return editor
