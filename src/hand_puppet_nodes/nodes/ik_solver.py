"""The step that solves the joints: `goals` to `pose`.

It owns the character, and publishes `rig`.
"""

from collections.abc import Mapping
from typing import Any

from hand_puppet_nodes.commands import command
from hand_puppet_nodes.face.channels import FaceFrame
from hand_puppet_nodes.face.compositor import FaceCompositor
from hand_puppet_nodes.files import is_written_out, user_path
from hand_puppet_nodes.formats.character import MANNEQUIN, CharacterSettings, load_character
from hand_puppet_nodes.ik.goals import Goals
from hand_puppet_nodes.ik.solver import IkSolver
from hand_puppet_nodes.messages.diagnostics import Level
from hand_puppet_nodes.messages.skeleton import PosedRig
from hand_puppet_nodes.messages.topics import (
    BASE_FACE,
    BASE_POSE,
    FACE_GOALS,
    FACE_POSE,
    GOALS,
    LIVE_POSE,
    POSE,
    SKELETON,
    TF,
    TIMELINE_POSE,
)
from hand_puppet_nodes.motion.base_pose import Compositor
from hand_puppet_nodes.rig.mannequin import bare_mannequin
from hand_puppet_nodes.rig.skeleton import RigPose
from hand_puppet_nodes.runtime.rig_publisher import RigPublisher
from hand_puppet_nodes.runtime.step_node import StepNode

_VIEWERS_RATE = 30
_TIMELINE_PATIENCE = 1.0  # seconds that a timeline pose holds, in case its sender died


class IkSolverNode(StepNode[CharacterSettings]):
    NAME, DEFAULTS = "ik_solver", CharacterSettings()

    def set_up(self) -> None:
        super().set_up()
        self._pose, self._description = self.publisher(POSE), RigPublisher(self)
        self._live = self.publisher(LIVE_POSE)
        self._viewers = [
            self.publisher(one) for one in (SKELETON, TF) if self.bus.can_send(one.ros_type)
        ]
        self._unshown: RigPose | None = None
        self._timeline_until = 0.0
        self._faces, self._face = FaceCompositor(bare_mannequin()), self.publisher(FACE_POSE)
        self._has_face = False  # in the last pose
        self._layers = Compositor(bare_mannequin())
        self._load(self.settings)
        self.subscribe(GOALS, self._step)
        self.subscribe(TIMELINE_POSE, self._follow_timeline)
        self.subscribe(BASE_POSE, self._layers.hear)
        self.subscribe(FACE_GOALS, self._faces.hear_live)
        self.subscribe(BASE_FACE, self._faces.hear_base)
        self.every(1 / _VIEWERS_RATE, self._show_viewers)

    def change(self, values: Mapping[str, object]) -> None:
        """Clears `roles` when the character changes, since a role map fits only one character."""
        is_another = values.get("character", self.settings.character) != self.settings.character
        super().change(
            {"roles": "", **values} if is_another and self.settings.character else values
        )

    def apply(self, settings: CharacterSettings) -> None:
        # Setting the parameter again loads a file that was edited; a looping bag must not.
        if settings != self._loaded or not self.prompter.recorded:
            self._load(settings)

    def describe(self, settings: dict[str, Any], chosen: dict[str, Any]) -> dict[str, Any]:
        return super().describe(self._files, self._files if chosen else {})

    def state(self) -> tuple[Level, str]:
        if "compiled" in self.facts():
            return Level.OK, "Compiling, which happens once. Until then the puppet is slower."
        return Level.OK, f"Posing {self._rig.name}"

    def facts(self) -> dict[str, str]:
        done, asked = self.bus.compiler.done, self.bus.compiler.asked
        return {"compiled": f"{done / asked:.2f}"} if done < asked else {}

    @command("use_mannequin")
    def _use_mannequin(self) -> str:
        """Sets `character` to the mannequin, with no role map."""
        self.set_parameters({"character": MANNEQUIN, "roles": ""})
        return "The character is the mannequin"

    def _load(self, settings: CharacterSettings) -> None:
        self._rig = load_character(settings.character or MANNEQUIN, settings.roles).rig
        self._solver = IkSolver(self._rig)
        self._loaded, self._unshown = settings, None
        self._layers.change_rig(self._rig)
        self._faces.change_rig(self._rig)
        if (roles := settings.roles) and not is_written_out(roles):
            roles = str(user_path(roles, "roles").resolve())
        self._files = {"character": self._rig.mesh.path, "roles": roles}
        self._description.send(self._rig)

    def _step(self, goals: Goals) -> None:
        self.reach(goals.stamp)
        if goals.fit(self._rig) and self.monotonic() > self._timeline_until:
            live = self._faces.live(self._solver.step(goals))
            if (pose := self._layers.step(live)) is live:
                self._send(live)
            else:
                self._send(self._faces.layered(pose, live.face))
                self._live.send(live)
        self.finish(goals.stamp)

    def _follow_timeline(self, pose: RigPose) -> None:
        """Publishes the editor's pose instead of solving. An empty pose goes back to solving."""
        fits = (pose.rig, len(pose.joints)) == (self._rig.id, len(self._rig.skeleton.names))
        self._timeline_until = self.monotonic() + _TIMELINE_PATIENCE if fits else 0.0
        if fits:
            self._send(self._faces.whole(pose))

    def _send(self, pose: RigPose) -> None:
        if self._has_face and not pose.face:  # first, or the last one would be put on this pose
            self._face.send(FaceFrame(pose.stamp, "", pose.face))
        self._pose.send(pose)
        if pose.face:
            self._face.send(FaceFrame(pose.stamp, "", pose.face))
        self._has_face = bool(pose.face)
        self.count_frame(pose.stamp)
        self._unshown = pose

    def _show_viewers(self) -> None:
        if pose := self._unshown:
            self._unshown = None
            for viewer in self._viewers:
                if viewer.heard:
                    viewer.send(PosedRig(self.namespace.strip("/"), self._rig, pose))
