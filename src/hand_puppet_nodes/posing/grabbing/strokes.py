"""Turning the Wiimote's strokes into grabs of one joint, and its buttons into service calls."""

from dataclasses import replace

from hand_puppet_nodes.geometry.quaternions import IDENTITY, inverse, multiply
from hand_puppet_nodes.geometry.vectors import add, length, moved, shortened, sub, vec
from hand_puppet_nodes.performance.hands.room import Tracked
from hand_puppet_nodes.performance.hands.wiimote import KEY, NEXT, STROKE_GAP, UNDO, Button
from hand_puppet_nodes.posing.anatomy import Anatomy
from hand_puppet_nodes.posing.calls import ServiceCall, next_joint, select
from hand_puppet_nodes.posing.grab import ROTATE, Event, Grab
from hand_puppet_nodes.posing.grabbing.scene import GrabScene
from hand_puppet_nodes.posing.state import TimelineState
from hand_puppet_nodes.rig.roles import ARM, LEG, SIDES

WIIMOTE = "wiimote"

_LIFE_SIZE = 1.7  # metres of the handle's travel that are the character's height
_LEASH = 0.1  # of its height: how far the target may get from a part that cannot follow
_TOUR = (
    *("hips", "spine", "chest", "head"),
    *(side + part for side in SIDES for part in ARM),
    *(side + part for side in SIDES for part in LEG),
)


class Strokes:
    def __init__(self) -> None:
        self._hold: tuple[int, Grab, Tracked] | None = None  # with the handle as it last was
        self._taken = False  # whether the timeline has said that it is held
        self._selected: list[int] = []
        self._buttons: frozenset[Button] = frozenset()
        self._silence = self._pause = 0.0

    def follow(self, timeline: TimelineState) -> list[Grab]:
        """Drops a hold that the editor has ended, as a seek does.

        The stroke may then take it anew.
        """
        was_taken, self._selected = self._taken, timeline.selected
        self._taken = any(held.client == WIIMOTE for held in timeline.held)
        return self.drop() if was_taken and not self._taken else []

    def step(self, handle: Tracked, scene: GrabScene) -> list[Grab]:
        self._silence = 0.0
        if scene.pose is None or self._pause > 0:
            return []
        if self._hold is None:
            named, anatomy = scene.settings.handle_joint, Anatomy(scene.rig)
            joint = anatomy.find(named) if named else self._joint(scene)
            part, place = scene.parts.name(joint), vec(scene.pose.joints[joint])
            control = "" if part == "hips" or joint in anatomy.ends else ROTATE
            grab = Grab(handle.stamp, WIIMOTE, Event.DOWN, part, place, IDENTITY, None, control)
        else:
            joint, grab, before = self._hold
            position, push = grab.position, sub(handle.position, before.position)
            if length(push) and not grab.control:
                place = vec(scene.pose.joints[joint])
                wanted = moved(position, push, scene.height / _LIFE_SIZE)
                # Never pulled back, since the pose comes late.
                leash = max(_LEASH * scene.height, length(sub(position, place)))
                position = add(place, shortened(sub(wanted, place), leash))
            rotation = multiply(multiply(handle.rotation, inverse(before.rotation)), grab.rotation)
            grab = replace(
                grab, stamp=handle.stamp, event=Event.MOVE, position=position, rotation=rotation
            )
        self._hold = joint, grab, handle
        return [grab]

    def press(
        self, buttons: frozenset[Button], scene: GrabScene
    ) -> tuple[list[Grab], list[ServiceCall]]:
        pressed, self._buttons, calls = buttons - self._buttons, buttons, []
        if KEY in pressed:
            calls.append(ServiceCall("timeline/key", {}))
        if UNDO in pressed:
            calls.append(ServiceCall("undo"))
        if NEXT in pressed:
            joint = next_joint(scene.rig, _TOUR, self._joint(scene) if self._selected else None)
            self._selected = [joint]
            calls.append(select(joint))
        if calls:
            self._pause = STROKE_GAP  # so that no new grab overtakes them
        return self.drop() if calls else [], calls

    def watch(self, seconds: float) -> list[Grab]:
        self._silence, self._pause = self._silence + seconds, self._pause - seconds
        return self.drop() if self._silence > STROKE_GAP else []

    def drop(self) -> list[Grab]:
        hold, self._hold, self._taken = self._hold, None, False
        return [replace(hold[1], event=Event.UP)] if hold else []

    def _joint(self, scene: GrabScene) -> int:
        known = [joint for joint in self._selected if joint < len(scene.rig.skeleton.names)]
        return known[-1] if known else scene.rig.roles["hips"]
