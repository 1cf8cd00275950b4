"""The live link: an armature takes each pose that the studio has."""

import json
from contextlib import suppress
from typing import Any

import bpy

from . import scene
from .studio import RefusalError, Studio, in_background

_CHANNELS = {"location": 3, "rotation_quaternion": 4, "rotation_euler": 3}
_CHANNELS |= {"rotation_axis_angle": 4, "scale": 3}
_SILENCE = 60.0  # seconds; a studio that is there repeats its pose every second


class LiveLink:
    """Streams poses onto an armature.

    A thread receives them, and `show` applies the newest on Blender's main thread.
    """

    def __init__(self, studio: Studio, armature: Any) -> None:
        self.name, self._is_open, bones = armature.name, True, armature.pose.bones
        self._count, self._newest, self._shown = len(bones), b"", b""
        self._before: dict[str, Any] = {"bones": {}, "switches": [], "shape_keys": []}
        for channel, width in _CHANNELS.items():
            bones.foreach_get(channel, values := [0.0] * (width * len(bones)))
            self._before["bones"][channel] = values
        self._values: dict[tuple[str, str, str], Any] = {}  # the originals, for `close`
        request = json.dumps(scene.described([armature])).encode()
        self._reading = in_background(lambda: self._read(studio, request))

    def show(self) -> bool:
        """Applies the newest pose, and returns whether it was new. Raises if the link is broken."""
        if self._reading.done():
            self._reading.result()
            raise RefusalError("The studio has stopped")
        if (newest := self._newest) is self._shown:
            return False
        self._shown = newest
        self._set(json.loads(newest))
        return True

    def close(self) -> None:
        """Stops the link, and restores the pose that the armature had before."""
        self._is_open = False
        for (kind, owner, name), value in self._values.items():
            self._before[kind].append((owner, name, value))
        with suppress(RefusalError):
            self._set(self._before)

    def _read(self, studio: Studio, request: bytes) -> None:
        with studio.posted("/blender/live", request, patience=_SILENCE) as response:
            while self._is_open and (line := response.readline()).endswith(b"\n"):
                if line.startswith(b'"'):
                    raise RefusalError(json.loads(line))
                self._newest = line

    def _set(self, pose: dict[str, Any]) -> None:
        armature = scene.found(self.name)
        if len(bones := armature.pose.bones) != self._count:
            raise RefusalError(f"The bones of {self.name} have changed; send it again")
        for channel, values in pose["bones"].items():
            bones.foreach_set(channel, values)
        try:
            for bone, name, value in pose["switches"]:
                self._values.setdefault(("switches", bone, name), was := bones[bone][name])
                bones[bone][name] = type(was)(value)
            keys = {
                m: scene.found(m).data.shape_keys.key_blocks
                for m in {one[0] for one in pose["shape_keys"]}
            }
            for mesh, name, value in pose["shape_keys"]:
                if abs((key := keys[mesh][name]).value - value) > 1e-4:
                    self._values.setdefault(("shape_keys", mesh, name), key.value)
                    key.value = value
        except (KeyError, AttributeError) as error:
            raise RefusalError(f"{self.name} has changed; start the link again") from error
        armature.update_tag(refresh={"OBJECT", "DATA"})


def redraw() -> None:
    for window in bpy.context.window_manager.windows:
        for area in (one for one in window.screen.areas if one.type == "VIEW_3D"):
            area.tag_redraw()
