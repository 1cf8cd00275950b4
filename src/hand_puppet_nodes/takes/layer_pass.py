"""One go at performing the armed parts: a rehearsal, or the recording of a layer."""

import re

import numpy as np
from msgspec.structs import replace

from hand_puppet_nodes.geometry.compiled import Floats
from hand_puppet_nodes.motion.layers.backdrop import WIDTH
from hand_puppet_nodes.motion.layers.blending import LIVE, carry
from hand_puppet_nodes.motion.layers.mix import Mix, between, stamp_of
from hand_puppet_nodes.motion.layers.run import Run
from hand_puppet_nodes.motion.layers.stack import FPS, LAST_FRAME, Layer
from hand_puppet_nodes.rig.skeleton import Pose
from hand_puppet_nodes.takes.project import LONGEST_NAME, Project
from hand_puppet_nodes.takes.tracks import POSES

_LISTED_EVERY = FPS // 5  # frames at full speed; a crash loses these, and what is unsaved


class Plan:
    """The layer that recording would make, so that a rehearsal looks just as it would."""

    def __init__(
        self, mix: Mix, armed: dict[str, list[int]], punch: tuple[int, int] | None, fade: int
    ) -> None:
        first, last = punch or (0, mix.last or LAST_FRAME)
        self.mix, self.fade = mix, min(fade, (last - first) // 2) if mix.last else 0
        joints = sorted({joint for part in armed.values() for joint in part})
        fades = self.fade * (first > 0), self.fade * (last < mix.last)
        self.layer = Layer(0, _title([*armed]), [*armed], joints, first, last, *fades)
        self.joints, self.mark = np.array(joints, np.int64), mix.mark_at(first)
        self._blank = np.zeros((len(mix.rig.skeleton.names) + 1, WIDTH), np.float32)
        self._blank[-1, :LIVE] = self.mark

    def table(self, frame: int, paused: bool) -> Floats:
        """A backdrop's. While it is paused, what is armed is live wherever the playhead is."""
        table = self._blank.copy()
        table[:-1, :LIVE] = self.mix.at(frame)
        inside = min(max(frame, 0), self.mix.last)
        table[self.joints, LIVE] = 1.0 if paused else self.layer.share(inside)
        return table


class Recording:
    """The project always lists the layer as if it had just been stopped."""

    def __init__(self, project: Project, plan: Plan, run: Run) -> None:
        self._project, self._plan, self._run = project, plan, run
        self.stack, layer = plan.mix.stack, plan.layer  # as the project should have it
        last = min(layer.last, layer.first + self.stack.room(len(layer.joints)))
        name = _unused(layer.name, {one.name for one in self.stack.layers})
        self._planned = replace(layer, id=project.new_id(), name=name, last=last)
        self.begins = self._stamp(layer.first)
        self.layer: Layer | None = None  # once it has any length
        self.rows: list[Floats] = []
        self._before: Pose | None = None

    @property
    def finished(self) -> bool:
        return self._next > self._planned.last

    def hear(self, live: Pose) -> None:
        plan, before = self._plan, self._before or live
        if live.rig != plan.mix.rig.id or len(live.joints) != len(plan.mix.rig.skeleton.names):
            return
        while not self.finished and (stamp := self._stamp(self._next)) <= live.stamp:
            joints = between(before, live, stamp)
            carry(plan.mix.armature, plan.mark, joints)
            row = Pose(stamp_of(self._next), live.rig, joints[plan.joints])
            self._project.append(self._planned.id, POSES, row)
            self.rows.append(row.joints)
            if len(self.rows) % round(_LISTED_EVERY * self._run.speed) == 0:
                self.enter()
        self._before = max(live, before, key=lambda pose: pose.stamp)

    def enter(self) -> None:
        """One that is stopped early fades out after that, so all that was seen is kept."""
        planned, fade = self._planned, self._plan.fade
        if len(self.rows) < 2:
            return
        last = min(self._next - 1 + fade, planned.last)
        layer = replace(planned, last=last, fade_out=fade) if last < planned.last else planned
        self.stack = self.stack.holding(layer, self._plan.mix.rig.id)
        self._project.set_stack(f"Recorded {layer.name}", self.stack, amend=bool(self.layer))
        self.layer = layer

    @property
    def _next(self) -> int:
        return self._planned.first + len(self.rows)

    def _stamp(self, frame: int) -> int:
        return self._run.stamp(frame - self._run.first)


def _title(parts: list[str]) -> str:
    """Such as "Arms, head"."""
    words = ", ".join(parts)
    words = words.replace("leftArm, rightArm", "arms")
    words = words.replace("leftFingers, rightFingers", "fingers")
    words = re.sub(r"\b(left|right)(Arm|Fingers)\b", lambda m: f"{m[1]} {m[2].lower()}", words)
    return (words[:1].upper() + words[1:])[: LONGEST_NAME - 3]


def _unused(name: str, taken: set[str]) -> str:
    names = (f"{name} {number}" if number > 1 else name for number in range(1, len(taken) + 2))
    return next(one for one in names if one not in taken)
