"""Keying the character's fingers from the shape of a tracked hand."""

from dataclasses import dataclass

from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.geometry.clock import SECOND
from hand_puppet_nodes.geometry.compiled import Floats
from hand_puppet_nodes.ik.fingers import FingerIk
from hand_puppet_nodes.performance.hands.frame import GRACE, Hand, HandFrame
from hand_puppet_nodes.performance.hands.shape import shape_of
from hand_puppet_nodes.posing.editor import KeyEditor
from hand_puppet_nodes.rig.roles import SIDES

CLIENT = "fingers"  # who holds the character's hands during a countdown


@dataclass
class _Countdown:
    solvers: dict[str, FingerIk]
    named: bool  # whether the sides were asked for, so that either hand will do for them
    seconds: float
    waited: float = 0.0


class HandKeys:
    """Keys the fingers from the hands in view, at once or after a countdown."""

    def __init__(self) -> None:
        self._seen: dict[str, tuple[int, Hand]] = {}
        self._countdown: _Countdown | None = None

    @property
    def counting(self) -> list[str]:
        """The sides that are about to be keyed."""
        return [*self._countdown.solvers] if self._countdown else []

    def hear(self, frame: HandFrame) -> None:
        seen = self._seen | {h.side.name.lower(): (frame.stamp, h) for h in frame.hands if h.side}
        self._seen = {
            s: one for s, one in seen.items() if abs(frame.stamp - one[0]) < GRACE * SECOND
        }

    def begin(self, editor: KeyEditor, side: str, delay: float) -> str:
        """Keys the fingers, or starts a countdown of `delay` seconds.

        Returns a message. `side` is the character's: left, right, both, or auto for that of the
        selection.
        """
        editor.settle()
        named = _selected(editor) if side == "auto" else SIDES if side == "both" else (side,)
        rig = editor.body.rig
        rig.require_humanoid("keying fingers")
        solvers = {one: FingerIk(rig.skeleton, rig.roles, one) for one in named or SIDES}
        if not (solvers := {one: solver for one, solver in solvers.items() if len(solver.joints)}):
            raise PuppetError(f"{rig.name} has no finger joints to key; name them in a role map")
        countdown = _Countdown(solvers, bool(named), delay)
        if delay:
            self._countdown = countdown
            return f"Keying the fingers once a hand has been in view for {delay:g} s"
        if not (rotations := self._rotations(countdown)):
            raise PuppetError("no hand is in view; show one, or give a delay")
        return self._key(editor, rotations)

    def cancel(self) -> str:
        self._countdown = None
        return "The fingers are left as they were"

    def forget(self) -> None:
        """Drops the hands and any countdown, when hands stop arriving or the character changes."""
        self._seen, self._countdown = {}, None

    def step(self, editor: KeyEditor, dt: float) -> Floats:
        """The local pose to show. During a countdown, it has the fingers as they would be keyed."""
        if not (countdown := self._countdown):
            return editor.local_pose()
        rotations = self._rotations(countdown)
        countdown.waited = countdown.waited + dt if rotations else 0.0
        return editor.turned(rotations)

    def key_if_due(self, editor: KeyEditor) -> None:
        """Keys the fingers if the countdown is over. It waits while a part is being held."""
        countdown = self._countdown
        due = countdown and countdown.waited >= countdown.seconds and not editor.gesture
        if countdown and due and (rotations := self._rotations(countdown)):
            self._key(editor, rotations)

    def _key(self, editor: KeyEditor, rotations: dict[int, Floats]) -> str:
        self.cancel()
        return editor.rotate(f"Shaped the fingers at frame {editor.frame}", rotations)

    def _rotations(self, countdown: _Countdown) -> dict[int, Floats]:
        rotations: dict[int, Floats] = {}
        stand_in = next(iter(self._seen.values()), None) if countdown.named else None
        for side, solver in countdown.solvers.items():
            if seen := self._seen.get(side, stand_in):
                rotations.update(
                    zip(solver.joints, solver.rotations(shape_of(seen[1])), strict=True)
                )
        return rotations


def _selected(editor: KeyEditor) -> tuple[str, ...]:
    """The sides whose arm, hand or fingers are selected."""
    anatomy, roles = editor.body.anatomy, editor.body.rig.roles
    ends = {limb.end for joint in editor.selected if (limb := anatomy.limb_of(joint))}
    return tuple(side for side in SIDES if roles.get(side + "Hand") in ends)
