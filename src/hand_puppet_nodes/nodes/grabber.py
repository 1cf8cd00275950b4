"""The node that turns hands, controllers, a Wiimote and a gamepad into `grabs` while posing.

The gamepad also moves the view.
"""

from contextlib import ExitStack, suppress
from dataclasses import replace
from functools import partial

from hand_puppet_nodes.commands import command
from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.files import user_path
from hand_puppet_nodes.formats.gamepad_file import read_bindings
from hand_puppet_nodes.messages import topics
from hand_puppet_nodes.messages.diagnostics import Level
from hand_puppet_nodes.messages.joy import Joy
from hand_puppet_nodes.performance.hands.frame import HandFrame, Side
from hand_puppet_nodes.performance.hands.room import Navigation, Room, Tracked
from hand_puppet_nodes.performance.hands.wiimote import Button
from hand_puppet_nodes.performance.marionette.mapper import View
from hand_puppet_nodes.posing.anatomy import Anatomy
from hand_puppet_nodes.posing.calls import ServiceCall
from hand_puppet_nodes.posing.gamepad.pad import Pad
from hand_puppet_nodes.posing.gamepad.remote import Remote
from hand_puppet_nodes.posing.gamepad.steering import CLIENT, Steering, navigation
from hand_puppet_nodes.posing.grab import Grab
from hand_puppet_nodes.posing.grabbing.grabber import Grabber
from hand_puppet_nodes.posing.grabbing.holder import CLIENTS
from hand_puppet_nodes.posing.grabbing.settings import GrabberSettings
from hand_puppet_nodes.posing.grabbing.strokes import WIIMOTE, Strokes
from hand_puppet_nodes.posing.state import TimelineState
from hand_puppet_nodes.rig.rig import Rig
from hand_puppet_nodes.runtime.node import PuppetNode
from hand_puppet_nodes.runtime.requests import Requests
from hand_puppet_nodes.runtime.timer import Timer

_TICK = 1 / 30  # ticks are counted, so that a stall is not taken for silence
_TRIGGER, _SQUEEZE = 0, 1
_TIP_ACTIONS = {"grab_left": Side.LEFT, "grab_right": Side.RIGHT, "grab": Side.UNKNOWN}


class GrabberNode(PuppetNode[GrabberSettings]):
    NAME, DEFAULTS = "grabber", GrabberSettings()

    def set_up(self) -> None:
        self._grabber: Grabber | None = None
        self._posing: Grabber | None = None  # `_grabber`, but only while posing
        self._while_posing = ExitStack()
        self._view: View | None = None
        self._room = Room()
        self._shown = False  # whether the last pointers had any hand
        self._pad, self._steering, self._strokes = Pad(read_bindings()), Steering(), Strokes()
        self._remote: Remote | None = None
        self._following_pad = Timer(self, _TICK, self._follow_pad)
        self._held: set[str] = set()
        self._moving = Navigation()
        self.apply(self.settings)
        self._requests = Requests(self, self.complain)
        self._grabs, self._pointers = self.publisher(topics.GRABS), self.publisher(topics.POINTERS)
        self._navigation = self.publisher(topics.NAVIGATION)
        self.subscribe(topics.RIG, self._take_rig)
        self.subscribe(topics.TIMELINE, self._follow_timeline)
        self.subscribe(topics.VIEW, self._look)
        self.subscribe(topics.ROOM, self._move_room)
        self.subscribe(topics.JOY, self._hear_pad)

    def apply(self, settings: GrabberSettings) -> None:
        if self._grabber and settings.handle_joint not in ("", self.settings.handle_joint):
            Anatomy(self._grabber.scene.rig).find(settings.handle_joint)
        path = user_path(settings.gamepad_file, "file") if settings.gamepad_file else None
        if path or self.settings.gamepad_file:
            self._pad.bindings = read_bindings(path)
        if self._grabber:
            self._send(self._grabber.configure(settings))

    def state(self) -> tuple[Level, str]:
        if self._grabber is None:
            return Level.WARN, "Waiting for the rig"
        return Level.OK, "Ready to grab" if self._posing else "Not posing"

    def stop(self) -> None:
        if grabber := self._posing:
            self._posing = None
            self._while_posing.close()
            self._send(grabber.restart() + self._steering.drop() + self._strokes.drop())
            self._watch(grabber)

    def _take_rig(self, rig: Rig) -> None:
        if self._grabber:
            self._send(self._grabber.change_rig(rig) + self._steering.drop() + self._strokes.drop())
        else:
            self._grabber = Grabber(rig, self.settings)
            self._catch_up()

    def _follow_timeline(self, timeline: TimelineState) -> None:
        if self._remote is None:
            self._remote = Remote(timeline)
            if {held.client for held in timeline.held} & {CLIENT, WIIMOTE, *CLIENTS.values()}:
                # Pausing keys whatever was held when this node was killed.
                self._call([ServiceCall("timeline/pause")])
        self._remote.state = timeline
        self._send(self._strokes.follow(timeline))
        self._catch_up()

    def _look(self, view: View) -> None:
        self._view = view
        self._catch_up()

    def _move_room(self, room: Room) -> None:
        self._room = room
        self._catch_up()

    def _catch_up(self) -> None:
        if (grabber := self._grabber) is None:
            return
        grabber.scene.room = self._room
        if self._view:
            grabber.scene.camera = self._view.rotation
        if not (self._remote and self._remote.state.on_stage):
            self.stop()
        elif self._posing is None:
            self._begin_posing(grabber)

    def _begin_posing(self, grabber: Grabber) -> None:
        """Subscribes to the streams only now, so that they cost nothing during a performance."""
        self._posing, grabber.scene.pose, stack = grabber, None, self._while_posing
        stack.callback(self.every(_TICK, partial(self._watch, grabber)))
        stack.callback(self.subscribe(topics.POSE, grabber.scene.see).close)
        stack.callback(self.subscribe(topics.HANDS, partial(self._step, grabber)).close)
        stack.callback(
            self.subscribe(topics.WIIMOTE_HANDLE, partial(self._move_handle, grabber)).close
        )
        stack.callback(
            self.subscribe(topics.WIIMOTE_JOY, partial(self._hear_wiimote, grabber)).close
        )
        for side, (poses, joys) in topics.CONTROLLERS.items():
            stack.callback(
                self.subscribe(poses, partial(self._move_controller, grabber, side)).close
            )
            stack.callback(
                self.subscribe(joys, partial(self._hear_controller, grabber, side)).close
            )

    def _step(self, grabber: Grabber, frame: HandFrame) -> None:
        self._send(grabber.step(frame))
        self.count_frame(frame.stamp)

    def _move_controller(self, grabber: Grabber, side: Side, tip: Tracked) -> None:
        self._send(
            grabber.move_controller(side, tip if tip.stamp else replace(tip, stamp=self.now()))
        )

    def _hear_controller(self, grabber: Grabber, side: Side, joy: Joy) -> None:
        squeezed = self.settings.squeeze and joy.pressed(_SQUEEZE)
        self._send(grabber.pull_trigger(side, joy.pressed(_TRIGGER) or squeezed))

    def _move_handle(self, grabber: Grabber, handle: Tracked) -> None:
        try:
            self._send(self._strokes.step(handle, grabber.scene))
        except PuppetError as error:  # this character has no such joint
            self.complain(f"handle_joint: {error}")

    def _hear_wiimote(self, grabber: Grabber, joy: Joy) -> None:
        grabs, calls = self._strokes.press(frozenset(filter(joy.pressed, Button)), grabber.scene)
        self._send(grabs)
        self._call(calls)

    def _watch(self, grabber: Grabber) -> None:
        self._send(grabber.watch(_TICK) + self._strokes.watch(_TICK))
        pointers = grabber.pointers()
        if pointers.hands or self._shown:
            self._pointers.send(pointers)
        self._shown = bool(pointers.hands)

    def _hear_pad(self, joy: Joy) -> None:
        pressed = self._pad.hear(joy.axes, joy.buttons)
        self._release_tips()
        if "recentre" in pressed:
            self._recentre()
        if (grabber := self._posing) and self._remote:
            for action in pressed:
                self._call(self._remote.press(action, grabber.scene.rig))
                if action in _TIP_ACTIONS:
                    with suppress(PuppetError):  # there was nothing to grab
                        self._send(grabber.press(_TIP_ACTIONS[action]))
        if not self._pad.at_rest:
            self._following_pad.switch(True)

    def _follow_pad(self) -> None:
        (pad := self._pad).watch(_TICK)
        self._release_tips()
        before, self._moving = self._moving, navigation(pad)
        if {before, self._moving} != {Navigation()}:
            self._navigation.send(self._moving)
        if (grabber := self._posing) and (remote := self._remote):
            joint = remote.joint(grabber.scene.rig)
            self._send(self._steering.step(pad, grabber.scene, joint, self.now(), _TICK))
            self._call(remote.scrub(pad.amount("scrub_on", "scrub_back"), _TICK))
        self._following_pad.switch(not pad.at_rest)

    def _recentre(self) -> None:
        for name in ("renderer", "hmd_driver", "handle_tracker"):
            if self.bus.offers(self, f"{name}/recentre"):
                self._requests.call(f"{name}/recentre")

    def _release_tips(self) -> None:
        before, self._held = self._held, self._pad.held
        if self._posing:
            for action in (before - self._held) & _TIP_ACTIONS.keys():
                self._send(self._posing.release(_TIP_ACTIONS[action]))

    @command("press")
    def _press(self) -> str:
        """Grabs with the index fingertip of whichever free hand is nearest to a part."""
        if (grabber := self._posing) is None:
            raise PuppetError("hands grab only while posing")
        self._send(grabs := grabber.press(Side.UNKNOWN))
        return f"Holding {grabs[0].part}" if grabs else "Holding already"

    @command("release")
    def _release(self) -> str:
        """Lets go of what `press` grabbed."""
        self._send(grabs := self._grabber.release(Side.UNKNOWN) if self._grabber else [])
        return f"Let go of {grabs[0].part}" if grabs else "Nothing was held"

    def _send(self, grabs: list[Grab]) -> None:
        for grab in grabs:
            self._grabs.send(grab)

    def _call(self, calls: list[ServiceCall]) -> None:
        for service, arguments in calls:
            self._requests.call(f"keyframe_recorder/{service}", arguments)
