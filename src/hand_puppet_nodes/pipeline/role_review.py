"""Working out what the role editor shows for a character and some picked roles.

Nothing is saved.
"""

import math
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import msgspec
import numpy as np
import yaml

from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.formats.character import load_character, read_model, stored_rig_file, survey
from hand_puppet_nodes.formats.gltf_scene import FROM_GLTF, Scene
from hand_puppet_nodes.formats.role_map import read_role_map
from hand_puppet_nodes.geometry.vectors import Vec
from hand_puppet_nodes.ik.trial_moves import trial_moves
from hand_puppet_nodes.rig.binding import Binding
from hand_puppet_nodes.rig.description import Description, describe
from hand_puppet_nodes.rig.rig import Rig
from hand_puppet_nodes.rig.roles import LIMBS, ROLES
from hand_puppet_nodes.rig.twins import twins_of

Picks = dict[str, str]  # a role map's entries: each role's joint by name, and any `character`


class FileJoint(msgspec.Struct):
    name: str
    parent: int
    position: Vec  # in the file's space
    twin: int  # on the other side, or -1


class TrialMove(msgspec.Struct):
    name: str
    roles: list[str]
    poses: list[list[float]]


class Review(msgspec.Struct):
    """What the role editor shows: the joints, the roles found, any doubts, and trial moves."""

    joints: list[FileJoint]
    picks: Picks
    written: str  # the picks as the parameter `roles` takes them
    file: str  # and as a role map's file
    roles: dict[str, int] = {}  # the file's joint for each, or -1 if it was supplied
    doubts: dict[str, str] = {}
    problem: str = ""
    needs_a_look: bool = False
    rig: Description | None = None  # None while the picks make no character
    moves: list[TrialMove] = []


def written_out(picks: Picks) -> str:
    """The picks as one line of text, as the parameter `roles` takes them."""
    return _dumped({**_in_order(picks), "version": 1}, on_one_line=True).strip()[1:-1]


def picks_of(scene: Scene, role_map: str) -> Picks:
    skeleton = scene.skeleton(FROM_GLTF)
    mapped = read_role_map(role_map, skeleton)
    picks = {role: skeleton.names[joint] for role, joint in mapped.roles.items()}
    return picks | ({"character": mapped.character} if mapped.character else {})


class Reviewer:
    """Reviews picks for one character, whose `rig` was made from `source` with `role_map`."""

    def __init__(self, rig: Rig, source: str, role_map: str) -> None:
        self._source, self._gltf = source, read_model(source)
        scene = Scene(self._gltf)
        own, stood = scene.skeleton(np.eye(4)), scene.skeleton(np.array(rig.mesh.placement))
        centred = replace(
            stood, positions=stood.positions - rig.skeleton.position(rig.roles["hips"])
        )
        self._joints = [
            FileJoint(own.names[joint], int(own.parents[joint]), own.position(joint), twin)
            for joint, twin in enumerate(twins_of(centred))
        ]
        self._saved: Picks = {}
        with suppress(PuppetError):  # its file may be gone
            self._saved = picks_of(scene, role_map)
        if not self._saved and (role_map or stored_rig_file(Path(source)).is_file()):
            self._saved = self._recovered(rig, scene)

    def review(self, picks: Picks | None = None) -> Review:
        """Binds the character with these picks, or with its current ones if they are None."""
        picks = _in_order(self._saved if picks is None else picks)
        file = _dumped({"version": 1, **picks}, on_one_line=False)
        review = Review(self._joints, picks, written_out(picks), file)
        try:
            binding = self._bound(picks)
            review.roles = {role: binding.nodes[joint] for role, joint in binding.roles.items()}
            review.doubts, review.problem = binding.doubts, binding.problem
            rig = load_character(self._source, review.written).rig
        except PuppetError as error:
            review.problem = review.problem or str(error).removeprefix(f"{self._source}: ")
            return review
        # A head that was found by its shape, or a joint that was supplied, is seldom wrong.
        doubted = review.doubts.keys() & {role for limb in LIMBS for role in limb}
        doubted = {role for role in doubted if review.roles.get(role, -1) >= 0}
        review.needs_a_look = rig.nearly_humanoid or (rig.is_humanoid and bool(doubted))
        review.rig = describe(rig)
        review.moves = [
            TrialMove(move.name, move.roles, [pose.joints.ravel().tolist() for pose in poses])
            for move, poses in trial_moves(rig)
        ]
        return review

    def _bound(self, picks: Picks) -> Binding:
        return survey(self._source, self._gltf, written_out(picks))[1]

    def _recovered(self, rig: Rig, scene: Scene) -> Picks:
        """Rebuilds a lost role map, from the rig's roles that would not be found without one."""
        nodes = {role: rig.mesh.nodes[joint] for role, joint in rig.roles.items() if role in ROLES}
        own = {role: scene.names[node] for role, node in nodes.items() if node >= 0}
        try:
            binding = self._bound({})
        except PuppetError:  # it is one of several, and its joints tell which
            return own
        if binding.problem and not rig.is_humanoid:
            return {}
        found = {role: binding.skeleton.names[joint] for role, joint in binding.roles.items()}
        return {role: name for role, name in own.items() if found.get(role) != name}


def _in_order(picks: Picks) -> Picks:
    return {key: picks[key] for key in ("character", *ROLES) if key in picks}


def _dumped(entries: dict[str, object], on_one_line: bool) -> str:
    return yaml.safe_dump(
        entries, default_flow_style=on_one_line, allow_unicode=True, sort_keys=False, width=math.inf
    )
