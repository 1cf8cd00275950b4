"""Publishing the poses of what is on the stage.

The lead's go to `ik_solver`, as finished poses or, while the shot is performed over, as base poses.
Base poses are sent ahead of their stamps, so that no frame of hands waits for one.
"""

from functools import partial
from typing import Any

import numpy as np

from hand_puppet_nodes.editor.capture import NOTICE, TrackPlan
from hand_puppet_nodes.editor.stage import Stage
from hand_puppet_nodes.face.channels import FACE, FaceFrame
from hand_puppet_nodes.face.compositor import LIVE_FACE, LIVE_HEAD
from hand_puppet_nodes.geometry.clock import SECOND
from hand_puppet_nodes.geometry.compiled import Floats
from hand_puppet_nodes.messages import topics
from hand_puppet_nodes.motion.base_pose import WIDTH, BasePose
from hand_puppet_nodes.motion.blending import LIVE
from hand_puppet_nodes.motion.parts import BODY
from hand_puppet_nodes.posing.local_poses import local_poses_of
from hand_puppet_nodes.project import contents
from hand_puppet_nodes.rig.face import Values
from hand_puppet_nodes.rig.skeleton import RigPose
from hand_puppet_nodes.runtime.faces import subscribe_to_poses
from hand_puppet_nodes.runtime.node import PuppetNode
from hand_puppet_nodes.runtime.timer import Timer
from hand_puppet_nodes.shot.evaluate import Evaluator
from hand_puppet_nodes.shot.state import ShotPose
from hand_puppet_nodes.shot.transform import UNMOVED, Transform

_RATE, _STILL_PERIOD = 60, 0.05  # seconds between poses while nothing moves
_BASE_RATE, _STILL_BASE_RATE = 120, 30
_AHEAD = SECOND * 3 // 10  # longer than any gap between frames of hands


class ShotPlayer:
    def __init__(self, node: PuppetNode[Any], stage: Stage) -> None:
        self._node, self._stage, self._playhead = node, stage, stage.playhead
        self._whole, self._bases = (
            node.publisher(topics.TIMELINE_POSE),
            node.publisher(topics.BASE_POSE),
        )
        self._originals, self._all = (
            node.publisher(topics.ORIGINAL_POSE),
            node.publisher(topics.SHOT_POSES),
        )
        self._faces = node.publisher(topics.BASE_FACE)
        self._timer, self._stepped = Timer(node, 1 / _RATE, self._step), 0.0
        self._live: RigPose | None = None  # the solver's newest
        self._sent: tuple[object, float] = (None, 0.0)
        self._has_lead = False  # whether whole poses are being sent
        self._based: object = None  # what the base poses were made from
        self._next_base = 0  # the stamp of the next base pose
        subscribe_to_poses(node, partial(setattr, self, "_live"), lambda: stage.evaluator)

    def follow(self) -> None:
        """Runs the timer only while there is something to play, and sends any base poses due."""
        if self._stage.evaluator is None:
            self._hand_back()
            self._stepped = self._node.monotonic()
        self._timer.switch(self._stage.evaluator is not None)
        self.send_base_poses()

    def send_base_poses(self) -> None:
        stage, playhead, lead = self._stage, self._playhead, self._stage.selector.lead
        evaluator, notice = (
            stage.evaluator if stage.is_performed else None,
            playhead.latest + round(NOTICE * SECOND),
        )
        if not (evaluator and lead and lead.id in evaluator.rigs):
            if self._based:
                self._based = None
                self._bases.send(BasePose(notice, 0, np.empty((0, WIDTH), np.float32)))
            return
        plan, is_still = stage.capture.lead_plan, playhead.run.paused or self._waits
        if (based := (lead.id, plan, evaluator, playhead.moves, is_still)) != self._based:
            self._based, self._next_base = based, notice
        period = SECOND // (_STILL_BASE_RATE if is_still else _BASE_RATE)
        self._next_base = max(self._next_base, playhead.latest - period)
        while self._next_base <= playhead.latest + _AHEAD:
            seconds = playhead.seconds if is_still else playhead.at(self._next_base)
            table, face = self._base(evaluator, lead.id, plan, seconds)
            self._faces.send(FaceFrame(self._next_base, "", face))
            self._bases.send(BasePose(self._next_base, lead.rig, table))
            self._next_base += period

    @property
    def _waits(self) -> bool:
        return self._stage.is_waiting and not self._stage.capture.is_recording

    def _base(
        self, evaluator: Evaluator, lead: int, plan: TrackPlan | None, seconds: float
    ) -> tuple[Floats, Values]:
        rig, mark = evaluator.rigs[lead], Transform.of(plan.strip.placement) if plan else UNMOVED
        table = np.zeros((len(rig.standing), WIDTH), np.float32)
        pose = evaluator.pose(lead, max(seconds, evaluator.shot.start))
        table[:-1, :LIVE], weights = pose.joints, {LIVE_FACE: 0.0}
        table[-1, :LIVE] = (*mark.position, *mark.rotation)
        if plan:
            weight, parts = self._stage.capture.weight(plan, seconds), plan.track.parts
            table[:-1, LIVE] = rig.mask(parts)[:-1] * weight
            weights[LIVE_FACE] = weight if BODY in parts or FACE in parts else 0.0
            weights[LIVE_HEAD] = float(table[rig.rig.parts["head"], LIVE])
        return table, {**pose.face, **weights}

    def _step(self) -> None:
        stage, playhead, now = self._stage, self._playhead, self._node.monotonic()
        before, self._stepped = self._stepped, now
        stage.follow()
        if self._waits:
            playhead.wait(now - before)
        self.follow()
        held, evaluator = stage.posing.held(now - before), stage.evaluator
        if (
            evaluator is None
            or (lead := contents.lead(stage.shot, stage.selector.selection)) is None
        ):
            return
        seconds, is_live = (
            max(playhead.seconds, 0.0),
            stage.showing == "live" or stage.capture.lead_plan,
        )
        is_still = not (held or is_live or stage.capture.plans) and self._sent[0] == (
            evaluator,
            seconds,
        )
        if is_still and now < self._sent[1] + _STILL_PERIOD:
            return
        self._sent, given = (
            ((evaluator, seconds), now),
            held | stage.capture.live(evaluator, seconds),
        )
        rig, live, faces = evaluator.rigs.get(lead.id), self._live, stage.capture.live_faces()
        if (
            is_live
            and rig
            and live
            and (live.rig, len(live.joints) + 1) == (lead.rig, len(rig.standing))
        ):
            given[lead.id] = local_poses_of(rig.rig, live.joints).astype(float)
            faces[lead.id] = live.face
        stamp, poses = playhead.now(), evaluator.poses(seconds, given, faces)
        if stage.showing == "live" or stage.is_performed:
            self._hand_back()
        elif rig and not (stage.is_loading and stage.showing == "take"):
            if shown := stage.clip.shown:  # sent first, so that it arrives before its pose
                original = shown.original.local_pose(seconds - shown.strip.start)
                self._originals.send(RigPose(stamp, lead.rig, rig.body.pose(original)))
            self._has_lead = True
            self._faces.send(FaceFrame(stamp, "", face := poses[lead.id].face))
            self._whole.send(RigPose(stamp, lead.rig, poses[lead.id].joints, face))
        self._all.send(ShotPose(stamp, seconds, poses))

    def _hand_back(self) -> None:
        """Sends an empty pose, which gives the lead back to the hands."""
        if self._has_lead:
            self._has_lead = False
            self._whole.send(RigPose(self._playhead.now(), 0, np.empty((0, 7), np.float32)))
