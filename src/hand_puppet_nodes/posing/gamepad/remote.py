"""Turning a gamepad's actions into calls to keyframe_recorder's services."""

import math

from msgspec.structs import replace

from hand_puppet_nodes.geometry.vectors import clamp
from hand_puppet_nodes.posing.calls import ServiceCall, next_joint, select
from hand_puppet_nodes.posing.state import TimelineState
from hand_puppet_nodes.rig.rig import Rig

_PLAIN = {
    **{name: f"timeline/{name}" for name in ("previous_key", "next_key")},
    **{name: name for name in ("undo", "redo")},
}
_PARTS = (  # round the body
    *("hips", "chest", "head", "leftLowerArm", "leftHand", "leftLowerLeg", "leftFoot"),
    *("rightFoot", "rightLowerLeg", "rightHand", "rightLowerArm"),
)
_SCRUB_SPEED = 2.0  # times real time, or the whole timeline in `_CROSSING` if that is faster
_CROSSING = 5.0  # seconds


class Remote:
    """Makes calls from presses. It updates `state` before any reply, so quick presses add up."""

    def __init__(self, state: TimelineState) -> None:
        self.state = state
        self._cursor: float | None = None  # while scrubbing

    def joint(self, rig: Rig) -> int:
        """The joint that the sticks move: the last selected, or else the hips."""
        selected = self.state.selected if self.state.rig == rig.id else []
        known = selected and 0 <= selected[-1] < len(rig.skeleton.names)
        return selected[-1] if known else rig.roles["hips"]

    def press(self, action: str, rig: Rig) -> list[ServiceCall]:
        state, step = self.state, -1 if action.startswith(("previous", "shorter")) else 1
        match action:
            case "previous_frame" | "next_frame":
                return self._seek(state.frame + step)
            case "previous_part" | "next_part":
                return self._choose(rig, step)
            case "longer" | "shorter":
                seconds = state.length / state.fps + step
                stretch = ServiceCall("timeline/length", {"seconds": seconds, "stretch": True})
                return [stretch] if seconds > 0 else []
            case "play":
                self.state = replace(state, playing=not state.playing)
                return [ServiceCall("timeline/pause" if state.playing else "timeline/play")]
            case "floor_lock":
                self.state = replace(state, floor_lock=not state.floor_lock)
                return [
                    ServiceCall("set_parameters_atomically", {"floor_lock": not state.floor_lock})
                ]
            case "pin":
                joint = self.joint(rig)
                pinned = joint not in state.pinned
                return [ServiceCall("timeline/pin", {"parts": f"#{joint}", "pinned": pinned})]
            case "key":
                return [ServiceCall("timeline/key", {})]
            case "delete_key":
                return [ServiceCall("timeline/delete_keys", {})]
        return [ServiceCall(_PLAIN[action])] if action in _PLAIN else []

    def scrub(self, amount: float, dt: float) -> list[ServiceCall]:
        """Moves the playhead. The first touch steps one frame, and a light push creeps."""
        state = self.state
        if not amount:
            self._cursor = None
            return []
        speed = max(_SCRUB_SPEED * state.fps, state.length / _CROSSING)
        before = state.frame if self._cursor is None else self._cursor
        step = math.copysign(1.0, amount) if self._cursor is None else amount**3 * speed * dt
        self._cursor = clamp(before + step, 0, state.length)
        return self._seek(round(self._cursor)) if round(self._cursor) != round(before) else []

    def _seek(self, frame: int) -> list[ServiceCall]:
        self.state = replace(self.state, frame=min(max(frame, 0), self.state.length), playing=False)
        return [ServiceCall("timeline/seek", {"frame": self.state.frame})]

    def _choose(self, rig: Rig, step: int) -> list[ServiceCall]:
        joint = next_joint(rig, _PARTS, self.joint(rig) if self.state.selected else None, step)
        self.state = replace(self.state, selected=[joint])
        return [select(joint)]
