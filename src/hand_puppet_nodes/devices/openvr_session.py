"""One connection to SteamVR, read into the room's axes."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from hand_puppet_nodes.devices.openvr_actions import (
    ACTION_SET,
    AXES,
    BUTTONS,
    action,
    write_manifest,
)
from hand_puppet_nodes.geometry.quaternions import from_axes
from hand_puppet_nodes.geometry.vectors import Vec
from hand_puppet_nodes.performance.hands.frame import (
    FARTHEST,
    JOINTS,
    KNUCKLES,
    MIDDLE,
    PALM,
    WORLD,
    Hand,
    HandFrame,
    Place,
    Side,
    unknown,
)
from hand_puppet_nodes.performance.hands.model import carried

_SIDES = (Side.LEFT, Side.RIGHT)  # whose values are OpenVR's controller roles too
_BONES = 31
_CONFIDENCES = {1: 0.6, 2: 1.0}  # by skeletal tracking level; 0 is animated from the buttons
_TROUBLES = {100: "calibrating", 101: "calibrating", 201: "out of range", 300: "rotation only"}
_GOOD = "tracked"
_UNBOUND = ", with no buttons until they are bound in SteamVR and its dashboard is closed"


@dataclass(frozen=True)
class SteamVrController:
    tip: Place | None  # None while it is out of sight
    axes: list[float]  # in WebXR's xr-standard layout, as are the buttons
    buttons: list[int]


@dataclass(frozen=True, eq=False, slots=True)
class VrFrame(HandFrame):
    """A frame of hands, with the state of each controller that is switched on."""

    controllers: dict[Side, SteamVrController] = field(default_factory=dict)


class SteamVrSession:
    def __init__(self, openvr: Any, system: Any) -> None:
        self._vr, self._system, self._input = openvr, system, openvr.VRInput()
        self._input.setActionManifestPath(str(write_manifest()))
        self._sets = (openvr.VRActiveActionSet_t * 1)()
        self._sets[0].ulActionSet = self._input.getActionSetHandle(ACTION_SET)
        self._actions = {
            (side, name): self._input.getActionHandle(action(side.name.lower(), name))
            for side in _SIDES
            for name in ("tip", "hand", *BUTTONS, *AXES)
        }
        self._poses = (openvr.TrackedDevicePose_t * openvr.k_unMaxTrackedDeviceCount)()
        self._bones, self._event = (openvr.VRBoneTransform_t * _BONES)(), openvr.VREvent_t()

    def is_quitting(self) -> bool:
        while self._system.pollNextEvent(self._event):
            if self._event.eventType == self._vr.VREvent_Quit:
                self._system.acknowledgeQuit_Exiting()
                return True
        return False

    def read(self, stamp: int) -> tuple[VrFrame, str]:
        """The current frame, and a line that gives the quality of each device's tracking."""
        standing, poses = self._vr.TrackingUniverseStanding, self._poses
        self._system.getDeviceToAbsoluteTrackingPose(standing, 0.0, poses)
        self._input.updateActionState(self._sets)
        words, controllers, hands = [f"Headset {_quality(poses[0])}"], {}, []
        for side in _SIDES:
            index = self._system.getTrackedDeviceIndexForControllerRole(side.value)
            if index < len(poses) and poses[index].bDeviceIsConnected:
                controllers[side], is_bound = self._controller(side, index)
                quality = _quality(poses[index]) + ("" if is_bound else _UNBOUND)
                words.append(f"{side.name.lower()} controller {quality}")
            if hand := self._hand(side):
                hands.append(hand)
        return VrFrame(stamp, WORLD, tuple(hands), _place(poses[0]), controllers), "; ".join(words)

    def _active(self, read: Callable[..., Any], side: Side, name: str, *arguments: object) -> Any:
        """An action's data, or None if nothing is bound to it."""
        try:
            data = read(self._actions[side, name], *arguments)
        except self._vr.error_code.InputError_NoData:
            return None
        return data if data.bActive else None

    def _pose(self, side: Side, name: str) -> Any:
        standing = self._vr.TrackingUniverseStanding
        data = self._active(self._input.getPoseActionDataRelativeToNow, side, name, standing, 0, 0)
        return data and data.pose

    def _controller(self, side: Side, index: int) -> tuple[SteamVrController, bool]:
        """A controller's state, and whether any of its buttons is bound.

        Buttons are read as actions, since a manifest switches `getControllerState` off.
        """
        place = _place(self._pose(side, "tip") or self._poses[index])
        buttons = [self._active(self._input.getDigitalActionData, side, n, 0) for n in BUTTONS]
        sticks = [self._active(self._input.getAnalogActionData, side, n, 0) for n in AXES]
        axes = [value for one in sticks for value in ((one.x, -one.y) if one else (0.0, 0.0))]
        pressed = [int(one.bState) if one else 0 for one in buttons]
        return SteamVrController(place, axes, pressed), any(buttons)

    def _hand(self, side: Side) -> Hand | None:
        if not self._active(self._input.getSkeletalActionData, side, "hand"):
            return None
        handle, pose = self._actions[side, "hand"], self._pose(side, "hand")
        try:
            confidence = _CONFIDENCES.get(self._input.getSkeletalTrackingLevel(handle).value)
            if not (confidence and pose and (root := _place(pose))):
                return None
            space = self._vr.VRSkeletalTransformSpace_Model
            freely = self._vr.VRSkeletalMotionRange_WithoutController
            self._input.getSkeletalBoneData(handle, space, freely, self._bones)
        except self._vr.error_code.InputError:  # it has no data yet, or has just gone
            return None
        # From the wrist on, its bones are in OpenXR's order.
        joints = np.array(
            [_ours(*bone.position.v[:3]) for bone in self._bones[:JOINTS]], np.float32
        )
        joints[PALM] = joints[KNUCKLES[MIDDLE] - 1 : KNUCKLES[MIDDLE] + 1].mean(axis=0)
        if not (abs(joints) < FARTHEST).all():
            return None
        placed = carried(joints, np.array((*root[0], *root[1])))
        return Hand(side.value, side, placed, unknown(4), confidence)


def _ours(right: float, up: float, back: float) -> Vec:
    return (-back, -right, up)


def _quality(pose: Any) -> str:
    if not pose.bDeviceIsConnected:
        return "not connected"
    return _TROUBLES.get(pose.eTrackingResult, _GOOD if pose.bPoseIsValid else "not tracked")


def _place(pose: Any) -> Place | None:
    """A tracked pose in our axes, or None if tracking is poor.

    A position that SteamVR only guesses would drag whatever is held.
    """
    if _quality(pose) != _GOOD:
        return None
    rows = [row[:] for row in pose.mDeviceToAbsoluteTracking.m]
    _, up, (x, y, z), position = (_ours(*column) for column in zip(*rows, strict=True))
    if not math.hypot(*position, *up, x, y, z) < FARTHEST:
        return None
    return position, from_axes((-x, -y, -z), up)
