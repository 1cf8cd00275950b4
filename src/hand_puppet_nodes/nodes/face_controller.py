"""The node that mixes the live face: `face` and `hands` to `face/goals`."""

from dataclasses import dataclass

from hand_puppet_nodes.commands import command
from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.face.channels import FaceFrame
from hand_puppet_nodes.face.controller import MICROPHONE, FaceController
from hand_puppet_nodes.face.settings import (
    FINGERS,
    KEYS,
    FaceSettings,
    FaceState,
    find_channel,
    text_of,
    values_in,
)
from hand_puppet_nodes.geometry.clock import SECOND
from hand_puppet_nodes.messages import topics
from hand_puppet_nodes.messages.diagnostics import Level
from hand_puppet_nodes.performance.hands.frame import HandFrame, Side
from hand_puppet_nodes.performance.marionette.mapper import View
from hand_puppet_nodes.rig.face import NO_VALUES, Values
from hand_puppet_nodes.rig.mannequin import bare_mannequin
from hand_puppet_nodes.rig.rig import Rig
from hand_puppet_nodes.rig.skeleton import RigPose
from hand_puppet_nodes.runtime.state_publisher import StatePublisher
from hand_puppet_nodes.runtime.step_node import StepNode
from hand_puppet_nodes.settings import Settings, setting

_REPEAT = SECOND // 4  # how often an unchanged face is sent again
_OF_SIDE = {Side.LEFT: FINGERS[:5], Side.RIGHT: FINGERS[5:]}


@dataclass(frozen=True)
class HoldValues(Settings):
    values: str = setting(
        "", "Channels and their values, such as `happy=0.5, blinkLeft=1`.", listed=True
    )


@dataclass(frozen=True)
class Trigger(Settings):
    channel: str = setting("", "An expression or a morph target; if left out, none.")


@dataclass(frozen=True)
class TieFinger(Trigger):
    finger: str = setting(FINGERS[4], "The finger that controls the channel.", among=FINGERS)


@dataclass(frozen=True)
class BindKey(Trigger):
    key: int = setting(1, "The digit that is pressed with Alt.", within=(1, KEYS))


class FaceControllerNode(StepNode[FaceSettings]):
    NAME, DEFAULTS = "face_controller", FaceSettings()

    def set_up(self) -> None:
        super().set_up()
        self._rig = bare_mannequin()
        self._controller = FaceController(self._rig, self.settings)
        self._goals, self._sent = self.publisher(topics.FACE_GOALS), FaceFrame(0, "", NO_VALUES)
        self._latest = 0
        StatePublisher(self, topics.FACE_STATE, self._face_state)
        self.subscribe(topics.RIG, self._take_rig)
        self.subscribe(topics.FACE, self._hear)
        self.subscribe(topics.HANDS, self._step)
        self.subscribe(topics.VIEW, self._look)
        self.subscribe(topics.POSE, self._see, lambda: self._controller.settings.gaze != "none")
        self.every(0.25, self.publish_states)

    def apply(self, settings: FaceSettings) -> None:
        self._controller.configure(settings)

    def state(self) -> tuple[Level, str]:
        if not self._rig.face.links:
            return Level.OK, f"{self._rig.name} has no face"
        return Level.OK, f"Sources: {', '.join(self._controller.sources) or 'none'}"

    @command("hold")
    def _hold(self, arguments: HoldValues) -> str:
        """Holds channels of [the live face](faces.md) at these values.

        A value of 0 releases one.
        """
        if not (given := values_in(arguments.values, "values")):
            raise PuppetError("give values, such as happy=0.5")
        values = {self._channel(name): value for name, value in given.items()}
        held = self._controller.settings.held_values() | values
        self.set_parameters({"held": text_of({n: value for n, value in held.items() if value})})
        return f"Holding {text_of(values)}"

    @command("relax")
    def _relax(self) -> str:
        """Releases every channel that is held or triggered."""
        self.set_parameters({"held": "", "expression": ""})
        return "The face is at rest"

    @command("trigger")
    def _trigger(self, arguments: Trigger) -> str:
        """Blends to an expression, or back to neutral if that one is already on."""
        channel = arguments.channel and self._channel(arguments.channel)
        channel = "" if channel == self._controller.settings.expression else channel
        self.set_parameters({"expression": channel})
        return f"The expression is {channel or 'neutral'}"

    @command("tie")
    def _tie(self, arguments: TieFinger) -> str:
        """Ties a channel to a finger, so that bending the finger controls it."""
        channel = arguments.channel and self._channel(arguments.channel)
        ties = self._controller.settings.ties() | {arguments.finger: channel}
        self.set_parameters({"finger_ties": text_of({n: own for n, own in ties.items() if own})})
        return f"The {arguments.finger} works {channel or 'no channel'}"

    @command("bind_key")
    def _bind_key(self, arguments: BindKey) -> str:
        """Chooses the expression that Alt and a digit trigger in the studio."""
        channel = arguments.channel and self._channel(arguments.channel)
        keys = [*self._controller.settings.keys(), *[""] * KEYS][:KEYS]
        keys = ["" if one == channel else one for one in keys]
        keys[arguments.key - 1] = channel
        self.set_parameters({"expression_keys": ", ".join(keys).rstrip(", ")})
        return f"Alt+{arguments.key} triggers {channel or 'nothing'}"

    def _channel(self, name: str) -> str:
        return find_channel(self._rig.face, name, self._rig.name)

    def _face_state(self) -> FaceState:
        own = self._controller.settings
        bound = own.held_values(), own.expression, own.keys(), own.ties()
        return FaceState(*bound, own.blend_time, own.blinks, own.gaze, self._controller.sources)

    def _take_rig(self, rig: Rig) -> None:
        self._rig = rig
        self._controller.change_rig(rig)

    def _look(self, view: View) -> None:
        self._controller.viewer = view.position

    def _see(self, pose: RigPose) -> None:
        if (pose.rig, len(pose.joints)) == (self._rig.id, len(self._rig.skeleton.names)):
            # A pose from another process comes without its face.
            face = pose.face or self._sent.values
            self._controller.pose = RigPose(pose.stamp, pose.rig, pose.joints, face)

    def _hear(self, frame: FaceFrame) -> None:
        self._controller.hear(frame)
        if frame.source == MICROPHONE:
            self._send(self._controller.values())

    def _step(self, frame: HandFrame) -> None:
        self.reach(frame.stamp)
        flexions: dict[str, float] = {}
        for hand in frame.hands if self._controller.has_ties else ():
            own = (hand.settled * hand.flexion).tolist()
            flexions |= zip(_OF_SIDE.get(hand.side, ()), own, strict=False)
        self._latest = frame.stamp
        self._send(self._controller.step(frame.stamp, flexions))

    def _send(self, values: Values) -> None:
        is_due = values and abs(self._latest - self._sent.stamp) > _REPEAT
        if is_due or values != self._sent.values:
            self._sent = FaceFrame(self._latest, "", values)
            self._goals.send(self._sent)
