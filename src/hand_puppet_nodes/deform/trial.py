"""The paper's timed task: bend the mesh until it lies on a target."""

from hand_puppet_nodes.deform.editor import MeshEditor
from hand_puppet_nodes.deform.grips import Grips
from hand_puppet_nodes.deform.state import Trial


class TrialClock:
    """Times a trial from the first move until the mesh is close. Returning to rest resets it."""

    def __init__(self) -> None:
        self.trial, self._seconds = Trial(), 0.0
        self._target: Grips | None = None

    def step(self, editor: MeshEditor, seconds: float, close: bool | None) -> None:
        """Lets time pass.

        `close` is whether the mesh is on its target, or None if not yet known.
        """
        before, self._target = self._target, editor.deformation.target
        if self._target is None or before != self._target or editor.grips() == editor.at_rest():
            self.trial, self._seconds = Trial(), 0.0
            return
        close = self.trial.close if close is None else close
        self._seconds += 0.0 if self.trial.reached else seconds
        self.trial = Trial(close, round(self._seconds, 1), self.trial.reached or close)
