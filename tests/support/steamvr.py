"""A stand-in for SteamVR, behind the `openvr` package's own tables of C functions.

All of that package's Python runs as it would with a headset. Run as a program, it is `hmd_driver`.
"""

import ctypes
import json
import os
import sys
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import openvr

from tests.support.xr import hand_pose, track, trigger

INDICES = {"left": 4, "right": 3}  # base stations come between
_INPUTS = {"button": {"click", "touch"}, "grab": {"grab"}}  # of each mode of a binding
_INPUTS |= dict.fromkeys(("trackpad", "joystick"), frozenset({"click", "touch", "position"}))


class SteamVr:
    """It plays `poses` of the recording, one for each reading, and then stays on the last.

    A `controller` of None takes no bindings. There is no legacy state, which a manifest turns off.
    """

    def __init__(self, poses, controller="knuckles", level=openvr.VRSkeletalTracking_Estimated):
        self.poses, self.controller, self.level = list(poses), controller, level
        self.refusal, self.results, self.absent, self.events = 0, {}, set(), []
        self.shape, self.stick = "flat", (0.25, 0.5)
        self.readings = self.open = self.starts = self.quits = 0
        self._handles, self._bound, self._at = [None], {}, 0
        self._tables = {
            "IVRSystem": self._table(openvr.IVRSystem_FnTable),
            "IVRInput": self._table(openvr.IVRInput_FnTable),
        }
        self.library = SimpleNamespace(
            VR_InitInternal2=self._start,
            VR_ShutdownInternal=lambda: setattr(self, "open", 0),
            VR_GetInitToken=lambda: id(self) + self.starts,
            VR_IsInterfaceVersionValid=lambda name: True,
            VR_GetGenericInterface=lambda name, error: ctypes.addressof(
                self._tables[name.decode().removeprefix("FnTable:").partition("_")[0]]
            ),
        )

    def _table(self, kind):
        return kind(**{n: f(getattr(self, n)) for n, f in kind._fields_ if hasattr(self, n)})

    def _start(self, error, application, info):
        assert application == openvr.VRApplication_Background
        error._obj.value = self.refusal
        self.starts, self.open = self.starts + 1, int(not self.refusal)

    def _fill(self, pose, device):
        _, places, rotations = track(device)
        matrix = np.column_stack([rotations[self._at].as_matrix(), places[self._at]])
        for row, values in zip(pose.mDeviceToAbsoluteTracking.m, matrix, strict=True):
            row[:] = values
        pose.bDeviceIsConnected = pose.bPoseIsValid = device not in self.absent
        pose.eTrackingResult = self.results.get(device, openvr.TrackingResult_Running_OK)

    def _source(self, handle):
        """The side, and the rest of the path that the bindings give this action."""
        parts = self._bound.get(self._handles[handle], "////").split("/", 4)
        return (parts[3], parts[4]) if parts[3] not in self.absent else ("", "")

    def getDeviceToAbsoluteTrackingPose(self, origin, seconds, poses, count):
        self._at = self.poses[min(self.readings, len(self.poses) - 1)]
        self.readings += 1
        if origin == openvr.TrackingUniverseStanding:
            for device, index in {"camera": 0, **INDICES}.items():
                self._fill(poses[index], device)

    def getTrackedDeviceIndexForControllerRole(self, role):
        side = ("left", "right")[role - 1]
        return openvr.k_unTrackedDeviceIndexInvalid if side in self.absent else INDICES[side]

    def pollNextEvent(self, event, size):
        if found := bool(self.events):
            event[0].eventType = self.events.pop(0)
        return found

    def acknowledgeQuit_Exiting(self):
        self.quits += 1

    def setActionManifestPath(self, path):
        manifest = json.loads((path := Path(path.decode())).read_text())
        self._types = {one["name"]: one["type"] for one in manifest["actions"]}
        kinds = {one["controller_type"] for one in manifest["default_bindings"]}
        chosen = self.controller if self.controller in {*kinds, None} else "generic"
        for default in manifest["default_bindings"]:
            if default["controller_type"] == chosen:
                bindings = json.loads((path.parent / default["binding_url"]).read_text())
                (ours,) = bindings["bindings"].values()
                self._bound = {
                    one["output"]: one["path"] for one in ours["poses"] + ours["skeleton"]
                }
                for source in ours["sources"]:
                    if source["inputs"].keys() <= _INPUTS[source["mode"]]:
                        self._bound |= {
                            one["output"]: source["path"] for one in source["inputs"].values()
                        }
        valid = path.is_absolute() and self._bound.keys() <= self._types.keys()
        if ".." in path.parts:  # which it takes, and does not load
            self._bound = {}
        return 0 if valid else _INVALID_PARAM

    def getActionHandle(self, name, handle):
        handle[0] = len(self._handles)
        self._handles.append(name.decode())
        return 0

    getActionSetHandle = getActionHandle

    def updateActionState(self, sets, size, count):
        return 0 if count == 1 and sets[0].ulActionSet else _INVALID_HANDLE

    def _typed(self, handle, *kinds):
        if self._types.get(self._handles[handle]) not in kinds:
            return _WRONG_TYPE
        return 0 if self._bound else _NO_DATA

    def getDigitalActionData(self, handle, data, size, device):
        side, path = self._source(handle)
        data[0].bActive = bool(side)
        data[0].bState = path == "input/trigger" and bool(trigger(side)[self._at])
        return self._typed(handle, "boolean")

    def getAnalogActionData(self, handle, data, size, device):
        if self._source(handle)[1] in ("input/thumbstick", "input/joystick"):
            data[0].bActive = True
            data[0].x, data[0].y = self.stick
        return self._typed(handle, "vector2")

    def getPoseActionDataRelativeToNow(self, handle, origin, seconds, data, size, device):
        if side := self._source(handle)[0]:
            data[0].bActive = True
            self._fill(data[0].pose, side)
        return self._typed(handle, "pose", "skeleton")

    def getSkeletalActionData(self, handle, data, size):
        data[0].bActive = bool(self._source(handle)[0])
        return self._typed(handle, "skeleton")

    def getSkeletalTrackingLevel(self, handle, level):
        level[0] = self.level
        return 0

    def getSkeletalBoneData(self, handle, space, motion, bones, count):
        if count != 31 or space != openvr.VRSkeletalTransformSpace_Model or not self.shape:
            return _NO_DATA
        for bone, place in enumerate(hand_pose(self.shape, self._source(handle)[0]), 1):
            bones[bone].position.v[:] = (*place, 1.0)
        return 0


def error_number(kind):
    return next(number for number, known in kind.error_index.items() if known is kind)


_WRONG_TYPE = error_number(openvr.error_code.InputError_WrongType)
_INVALID_HANDLE = error_number(openvr.error_code.InputError_InvalidHandle)
_INVALID_PARAM = error_number(openvr.error_code.InputError_InvalidParam)
_NO_DATA = error_number(openvr.error_code.InputError_NoData)

if __name__ == "__main__":
    from hand_puppet_nodes.cli.main import node

    steam = SteamVr([1000], level=openvr.VRSkeletalTracking_Full)
    openvr._openvr, os.environ["VR_OVERRIDE"], sys.argv[0] = steam.library, "stand-in", "hmd_driver"
    sys.exit(node())
