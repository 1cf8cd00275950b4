"""The action manifest for SteamVR's input system, with bindings for the usual controllers."""

import json
from collections.abc import Mapping
from pathlib import Path

from hand_puppet_nodes.files import make_folder, user_folder, write_atomically
from hand_puppet_nodes.rig.roles import SIDES

ACTION_SET = "/actions/puppet"
BUTTONS = ("trigger", "squeeze", "pad_click", "stick_click", "primary", "secondary")  # as in WebXR
AXES = ("pad", "stick")

_TYPES = {"tip": "pose", **dict.fromkeys(BUTTONS, "boolean"), **dict.fromkeys(AXES, "vector2")}
_WAND = {"pad": "trackpad", "secondary": "application_menu"}
# Each controller's own names for its inputs; a pair where the left and the right differ.
_CONTROLLERS: dict[str, Mapping[str, str | tuple[str, str]]] = {
    "knuckles": {"pad": "trackpad", "stick": "thumbstick", "primary": "a", "secondary": "b"},
    "oculus_touch": {"stick": "joystick", "primary": ("x", "a"), "secondary": ("y", "b")},
    "vive_controller": _WAND,
    "holographic_controller": {**_WAND, "stick": "joystick"},
    "generic": _WAND,  # which SteamVR falls back on
}
_MODES = {"pad": "trackpad", "stick": "joystick"}


def action(side: str, name: str) -> str:
    return f"{ACTION_SET}/in/{side}_{name}"


def write_manifest() -> Path:
    """Writes the manifest and the bindings to the user's cache, and returns the manifest's path.

    SteamVR reads it only from a file, and ignores a path with `..` in it.
    """
    make_folder(folder := user_folder("cache").resolve() / "openvr")
    files = {f"{kind}.json": _bindings(kind) for kind in _CONTROLLERS}
    for name, content in (files | {"actions.json": _manifest()}).items():
        write_atomically(folder / name, json.dumps(content, indent=2).encode())
    return folder / "actions.json"


def _manifest() -> object:
    actions = []
    for side in SIDES:
        actions += [{"name": action(side, name), "type": kind} for name, kind in _TYPES.items()]
        skeleton = {"type": "skeleton", "skeleton": f"/skeleton/hand/{side}"}
        actions.append({"name": action(side, "hand"), **skeleton})
    return {
        "action_sets": [{"name": ACTION_SET, "usage": "leftright"}],
        "actions": [{**one, "requirement": "optional"} for one in actions],
        "default_bindings": [
            {"controller_type": kind, "binding_url": f"{kind}.json"} for kind in _CONTROLLERS
        ],
    }


def _bindings(kind: str) -> object:
    poses, skeleton, sources = [], [], []
    for place, side in enumerate(SIDES):
        hand = f"/user/hand/{side}"
        poses.append({"output": action(side, "tip"), "path": f"{hand}/pose/tip"})
        skeleton.append({"output": action(side, "hand"), "path": f"{hand}/input/skeleton/{side}"})
        for name, own in {"trigger": "trigger", "squeeze": "grip", **_CONTROLLERS[kind]}.items():
            mode, outputs = "button", {"click": name}
            if name in AXES:
                mode, outputs = _MODES[name], {"position": name, "click": f"{name}_click"}
            elif (kind, name) == ("knuckles", "squeeze"):  # which senses fingers, and has no switch
                mode, outputs = "grab", {"grab": name}
            sources.append(
                {
                    "path": f"{hand}/input/{own if isinstance(own, str) else own[place]}",
                    "mode": mode,
                    "inputs": {what: {"output": action(side, to)} for what, to in outputs.items()},
                }
            )
    return {
        "controller_type": kind,
        "name": "Hand Puppet",
        "bindings": {ACTION_SET: {"poses": poses, "skeleton": skeleton, "sources": sources}},
    }
