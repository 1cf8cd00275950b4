"""The Wiimote's strokes move the active handle, and its buttons key and choose."""

from hand_puppet_nodes.deform.deformation import FPS, LONGEST
from hand_puppet_nodes.deform.editor import MeshEditor
from hand_puppet_nodes.geometry.quaternions import inverse, multiply
from hand_puppet_nodes.geometry.vectors import sub
from hand_puppet_nodes.performance.hands.room import Tracked
from hand_puppet_nodes.performance.hands.wiimote import KEY, NEXT, STROKE_GAP, Button

_CLIENT = "wiimote"


class MeshStrokes:
    def __init__(self) -> None:
        self._last: Tracked | None = None
        self._buttons: frozenset[Button] = frozenset()
        self._silence = 0.0

    def step(self, pose: Tracked, editor: MeshEditor) -> None:
        before, self._last, self._silence = self._last, pose, 0.0
        if before and (before.position, before.rotation) != (pose.position, pose.rotation):
            rotation = multiply(pose.rotation, inverse(before.rotation))
            handle = editor.holders.get(_CLIENT, editor.active)
            editor.nudge(_CLIENT, handle, sub(pose.position, before.position), rotation)

    def watch(self, seconds: float, editor: MeshEditor) -> None:
        self._silence += seconds
        if self._last and self._silence > STROKE_GAP:
            self._last = None
            editor.release(_CLIENT)

    def press(self, buttons: frozenset[Button], editor: MeshEditor) -> frozenset[Button]:
        """Acts on the buttons that are newly down, and returns those."""
        pressed, self._buttons = buttons - self._buttons, buttons
        if KEY in pressed:  # and on by a second, so that the remote alone can animate
            editor.settle()
            editor.key("Keyed the shape", editor.grips())
            editor.make_room(following := min(editor.frame + FPS, LONGEST * FPS))
            editor.seek(following)
        if NEXT in pressed:
            editor.release(_CLIENT)
            editor.choose_next()
        return pressed
