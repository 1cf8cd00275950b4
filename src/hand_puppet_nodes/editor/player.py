"""Publishing the poses of what is on the stage.

The lead's go to `ik_solver`: whole, or as base poses for armed parts to be performed over. Those are
sent ahead of their stamps, so that no frame of hands waits for one.
"""

from functools import partial
from typing import Any

import numpy as np

from hand_puppet_nodes.editor.capture import NOTICE, Plan
from hand_puppet_nodes.editor.stage import Stage
from hand_puppet_nodes.geometry.clock import SECOND
from hand_puppet_nodes.geometry.compiled import Floats
from hand_puppet_nodes.messages import topics
from hand_puppet_nodes.motion.base_pose import WIDTH, BasePose
from hand_puppet_nodes.motion.blending import LIVE
from hand_puppet_nodes.posing.postures import postures_of
from hand_puppet_nodes.project import contents
from hand_puppet_nodes.rig.skeleton import Pose
from hand_puppet_nodes.runtime.node import PuppetNode
from hand_puppet_nodes.runtime.timer import Timer
from hand_puppet_nodes.shot.evaluate import Evaluator
from hand_puppet_nodes.shot.state import ShotPose
from hand_puppet_nodes.shot.transform import Transform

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
        self._timer, self._stepped = Timer(node, 1 / _RATE, self._step), 0.0
        self._live: Pose | None = None  # the solver's newest
        self._sent: tuple[object, float] = (None, 0.0)
        self._has_lead = False  # whether whole poses are being sent
        self._based: object = None  # what the base poses were made from
        self._first_base = self._next_base = 0  # stamps
        node.subscribe(topics.POSE, partial(setattr, self, "_live"), lambda: stage.evaluator)

    def follow(self) -> None:
        """Its timer runs only while there is something to play."""
        if self._stage.evaluator is None:
            self._hand_back()
            self._stepped = self._node.monotonic()
        self._timer.switch(self._stage.evaluator is not None)
        self.send_base_poses()

    def send_base_poses(self) -> None:
        playhead, plan, evaluator = self._playhead, self._lead_plan(), self._stage.evaluator
        notice = playhead.latest + round(NOTICE * SECOND)
        if (based := plan and (plan, evaluator, playhead.moves)) != self._based:
            self._first_base = self._first_base if self._based else notice
            self._based, self._next_base = based, notice
            if not plan:
                self._bases.send(BasePose(notice, 0, np.empty((0, WIDTH), np.float32)))
        period = SECOND // (_STILL_BASE_RATE if playhead.run.paused else _BASE_RATE)
        self._next_base = max(self._next_base, playhead.latest - period)
        while plan and evaluator and self._next_base <= playhead.latest + _AHEAD:
            table = self._table(evaluator, plan, playhead.at(self._next_base))
            self._bases.send(BasePose(self._next_base, plan.actor.rig, table))
            self._next_base += period

    def _lead_plan(self) -> Plan | None:
        capture, lead = self._stage.capture, self._stage.selector.lead
        is_armed = lead and capture.armed and capture.armed[0] == lead.id
        return capture.plans.get(lead.id) if lead and is_armed else None

    def _table(self, evaluator: Evaluator, plan: Plan, seconds: float) -> Floats:
        rig, mark = evaluator.rigs[plan.actor.id], Transform.of(plan.strip.placement)
        table = np.zeros((len(rig.standing), WIDTH), np.float32)
        table[:-1, :LIVE] = rig.body.pose(
            evaluator.posture(plan.actor.id, max(seconds, evaluator.shot.start))
        )
        table[:-1, LIVE] = rig.mask(plan.track.parts)[:-1] * self._stage.capture.share(
            plan, seconds
        )
        table[-1, :LIVE] = (*mark.position, *mark.rotation)
        return table

    def _step(self) -> None:
        stage, playhead, now = self._stage, self._playhead, self._node.monotonic()
        before, self._stepped = self._stepped, now
        stage.follow()
        self.follow()
        if (stage.is_loading or stage.casting.is_changing) and not stage.capture.plans:
            playhead.wait(now - before)
        held = stage.posing.held(now - before)
        evaluator, lead = stage.evaluator, contents.lead(stage.shot, stage.selector.selection)
        if evaluator is None or lead is None:
            return
        seconds = max(playhead.seconds, 0.0)
        is_based = self._based and playhead.latest >= self._first_base
        is_live = bool(stage.showing == "live" or is_based)
        moving = held or stage.capture.plans or is_live
        if (
            not moving
            and self._sent[0] == (evaluator, seconds)
            and now < self._sent[1] + _STILL_PERIOD
        ):
            return
        self._sent, given = (
            ((evaluator, seconds), now),
            held | stage.capture.live(evaluator, seconds),
        )
        rig, live = evaluator.rigs.get(lead.id), self._live
        if (
            is_live
            and rig
            and live
            and (live.rig, len(live.joints) + 1) == (lead.rig, len(rig.standing))
        ):
            given[lead.id] = postures_of(rig.rig, live.joints).astype(float)
        stamp, poses = playhead.now(), evaluator.poses(seconds, given)
        if is_live:
            self._hand_back()
        elif rig and not (stage.is_loading and stage.showing == "take"):
            if shown := stage.clip.shown:  # first, to be there when its pose is
                original = shown.original.posture(seconds - shown.strip.start)
                self._originals.send(Pose(stamp, lead.rig, rig.body.pose(original)))
            self._has_lead = True
            self._whole.send(Pose(stamp, lead.rig, poses[lead.id].joints))
        self._all.send(ShotPose(stamp, seconds, poses))

    def _hand_back(self) -> None:
        if self._has_lead:
            self._has_lead = False
            self._whole.send(Pose(self._playhead.now(), 0, np.empty((0, 7), np.float32)))
