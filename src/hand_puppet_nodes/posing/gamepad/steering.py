"""Moving about, and moving and turning the selected part, with the sticks."""

import math
from dataclasses import replace

from hand_puppet_nodes.geometry.quaternions import (
    IDENTITY,
    from_rotation_vector,
    multiply,
    normalised,
    rotate,
)
from hand_puppet_nodes.geometry.vectors import (
    UP,
    ZERO,
    Vec,
    add,
    length,
    moved,
    scale,
    shortened,
    sub,
    vec,
)
from hand_puppet_nodes.performance.hands.room import Navigation
from hand_puppet_nodes.posing.gamepad.pad import Pad
from hand_puppet_nodes.posing.grab import ROTATE, Event, Grab
from hand_puppet_nodes.posing.grabbing.scene import GrabScene

CLIENT = "gamepad"

_SPEED = 0.4  # of the character's height, a second
_TURN_SPEED = math.radians(90)
_LEASH = 0.1  # of its height: how far the target may get from a part that cannot follow


def navigation(pad: Pad) -> Navigation:
    return Navigation(
        (pad.amount("forward", "backward"), pad.amount("left", "right"), pad.amount("up", "down")),
        (0.0, pad.amount("look_down", "look_up"), pad.amount("turn_left", "turn_right")),
    )


class Steering:
    """Turns the sticks into grabs of the selected joint."""

    def __init__(self) -> None:
        self._grab: Grab | None = None
        self._joint = 0

    def step(self, pad: Pad, scene: GrabScene, joint: int, stamp: int, dt: float) -> list[Grab]:
        if not pad.holds("hold_part") or scene.pose is None:
            return self.drop()
        push, spin = _setpoints(pad, scene)
        if push == spin == ZERO:
            return []
        # The stronger push wins, since no stick is pushed quite straight.
        control = ROTATE if length(spin) > length(push) else ""
        joint = self._joint = self._joint if self._grab else joint  # a hand may select another
        part, place = scene.parts.name(joint), vec(scene.pose.joints[joint])
        grabs = []
        if self._grab is None or self._grab.control != control:
            grabs = self.drop()
            self._grab = Grab(stamp, CLIENT, Event.DOWN, part, place, IDENTITY, None, control)
            grabs.append(self._grab)
        position, rotation = self._grab.position, self._grab.rotation
        if control:
            delta = from_rotation_vector(scale(spin, _TURN_SPEED * dt))
            rotation = normalised(multiply(delta, rotation))
        else:
            wanted = moved(position, push, _SPEED * scene.height * dt)
            position = add(place, shortened(sub(wanted, place), _LEASH * scene.height))
        self._grab = Grab(stamp, CLIENT, Event.MOVE, part, position, rotation, None, control)
        return [*grabs, self._grab]

    def drop(self) -> list[Grab]:
        grab, self._grab = self._grab, None
        return [replace(grab, event=Event.UP)] if grab else []


def _setpoints(pad: Pad, scene: GrabScene) -> tuple[Vec, Vec]:
    """The sticks' move and turn, in the stage's axes. They are squared, for fine control."""

    def fine(positive: str, negative: str) -> float:
        amount = pad.amount(f"part_{positive}", f"part_{negative}")
        return amount * abs(amount)

    push = (fine("away", "nearer"), fine("left", "right"), fine("up", "down"))
    tilt = (fine("roll_right", "roll_left"), fine("tip_away", "tip_nearer"), 0.0)
    spin = moved(rotate(scene.camera, tilt), UP, fine("turn_left", "turn_right"))
    return rotate(scene.camera, push), spin
