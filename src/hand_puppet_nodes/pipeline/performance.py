"""Turning hands into poses offline, through the same steps as the live graph."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

from hand_puppet_nodes.face.channels import FaceFrame
from hand_puppet_nodes.face.compositor import with_faces
from hand_puppet_nodes.ik.solver import IkSolver
from hand_puppet_nodes.motion.base_pose import BasePose, Compositor
from hand_puppet_nodes.motion.clip import RigClip, within
from hand_puppet_nodes.motion.cues import Cue, Fingers, Prompter
from hand_puppet_nodes.performance.hands.frame import HandFrame
from hand_puppet_nodes.performance.hands.held import DEVICES
from hand_puppet_nodes.performance.hands.identifier import HandIdentifier
from hand_puppet_nodes.performance.hands.settings import IdentifierSettings
from hand_puppet_nodes.performance.marionette.mapper import View
from hand_puppet_nodes.performance.marionette.settings import MapperSettings
from hand_puppet_nodes.performance.marionette.walking.ground import FLAT, Ground
from hand_puppet_nodes.performance.strings.lively import LivelyBalancer
from hand_puppet_nodes.performance.strings.mapper import SchemeMapper
from hand_puppet_nodes.pipeline.tuning import Tuning
from hand_puppet_nodes.rig.description import describe, rig_of
from hand_puppet_nodes.rig.rig import Rig
from hand_puppet_nodes.rig.skeleton import RigPose

Input = HandFrame | View | Cue | BasePose | Ground


class Performer:
    """The graph's four steps, chained for one character."""

    def __init__(self, rig: Rig, tuning: Tuning) -> None:
        rig = rig_of(describe(rig))  # to the last bit as the nodes receive it
        self._rig, self.identifier = rig, tuning.new_identifier()
        self.mapper = SchemeMapper(rig, tuning.mapper)
        self.balance = LivelyBalancer(rig, tuning.balance)
        self.solver = IkSolver(rig)
        self.layers = Compositor(rig)
        self._ground = FLAT
        self.frames = self.controlled_frames = 0
        self.before_frame: Callable[[int], None] = lambda stamp: None
        self._own_fingers = Fingers(tuning.calibration())
        self._prompters: dict[str, Prompter[Any]] = {
            node: Prompter(node, own, tuning.chosen) for node, own in tuning.by_node().items()
        }

    def step(self, frame: HandFrame) -> RigPose:
        self._reach(frame.stamp)
        hands = self.identifier.step(frame)
        is_device, pose = frame.frame_id in DEVICES, self._pose(hands)
        if is_device:
            self.mapper.hear(frame)
        self.frames += 1
        self.controlled_frames += is_device or any(hand.settled >= 1.0 for hand in hands.hands)
        return pose

    def change_rig(self, rig: Rig) -> None:
        """Switches to another character, as the live nodes do."""
        self.mapper.change_rig(rig)
        self.balance = LivelyBalancer(
            rig, self._prompters["balance_controller"].settings, self._ground
        )
        self.solver = IkSolver(rig)
        self.layers.change_rig(rig)

    def perform(
        self,
        inputs: Iterable[Input],
        span: tuple[int, int] | None = None,
        faces: Iterable[FaceFrame] = (),
    ) -> RigClip:
        poses = with_faces(self._rig, self.poses(inputs, span[1] if span else None), faces)
        return RigClip.of(within(poses, span) if span else poses)

    def poses(self, inputs: Iterable[Input], until: int | None = None) -> Iterator[RigPose]:
        """Yields the poses that the graph would publish for these inputs.

        After the last frame, the character relaxes up to the stamp `until`.
        """
        for item in inputs:
            if isinstance(item, HandFrame):
                yield from self._bridge(item.stamp)
                yield self.step(item)
            elif isinstance(item, View):
                self.mapper.look(item)
            elif isinstance(item, BasePose):
                self.layers.hear(item)
            elif isinstance(item, Ground):
                self._ground = item
                self.balance.stand_on(item)
            else:
                for prompter in self._prompters.values():
                    prompter.receive(item)
        if until is not None:
            yield from self._bridge(until + 1)

    def _bridge(self, stamp: int) -> Iterator[RigPose]:
        for idle in self.identifier.bridge(stamp):
            self._reach(idle.stamp)
            yield self._pose(idle)

    def _pose(self, hands: HandFrame) -> RigPose:
        return self.layers.step(self.solver.step(self.balance.step(self.mapper.step(hands))))

    def _reach(self, stamp: int) -> None:
        self.before_frame(stamp)
        for prompter in self._prompters.values():
            for cue in prompter.due(stamp):
                self._follow(prompter, cue)

    def _follow(self, prompter: Prompter[Any], cue: Cue) -> None:
        prompter.recall(cue)
        step: HandIdentifier | SchemeMapper | LivelyBalancer
        match prompter.settings:
            case IdentifierSettings() as settings:
                fingers, step = prompter.fingers or self._own_fingers, self.identifier
                step.configure(settings, fingers.calibration)
                step.calibrating = fingers.calibrating
                if cue.action == "settle":
                    step.settle()
            case MapperSettings() as settings:
                (step := self.mapper).configure(settings)
                if cue.action == "recentre":
                    step.recentre()
            case settings:
                (step := self.balance).configure(settings)
        if cue.action == "restart":
            step.restart()
