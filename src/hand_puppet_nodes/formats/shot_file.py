"""Writing a whole shot as one file. glTF's z, x and y axes are the stage's x, y and z."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from hand_puppet_nodes.errors import PuppetError, concerning, listing, printable
from hand_puppet_nodes.face.curves import Columns
from hand_puppet_nodes.formats.character import LoadedCharacter
from hand_puppet_nodes.formats.clip_settings import Naming
from hand_puppet_nodes.formats.exports import encoded, prepared
from hand_puppet_nodes.formats.footage import Footage
from hand_puppet_nodes.formats.gltf import Gltf, reporting_damage
from hand_puppet_nodes.formats.gltf_merging import Copier, empty_gltf, shown_roots
from hand_puppet_nodes.formats.gltf_sampling import PATHS
from hand_puppet_nodes.formats.gltf_scene import FROM_GLTF, NodeTree, Scene, decompose
from hand_puppet_nodes.formats.names import unique_names
from hand_puppet_nodes.formats.rig_motion import footage_of
from hand_puppet_nodes.formats.tracks import POINTER, GltfTrack, zoom_of
from hand_puppet_nodes.geometry.compiled import Floats
from hand_puppet_nodes.geometry.rotations import Rotation, unroll
from hand_puppet_nodes.motion.clip import RigClip
from hand_puppet_nodes.motion.footsteps import Gait
from hand_puppet_nodes.motion.keys.curves import Curves
from hand_puppet_nodes.motion.motion import (
    FRAME,
    ROTATION,
    SCALE,
    STILL,
    TRANSLATION,
    UNMOVED,
    Motion,
    require_room,
)
from hand_puppet_nodes.rig.rig import Rig
from hand_puppet_nodes.shot.model import Actor, Kind, Placement

_AXES = Rotation.from_matrix(FROM_GLTF[:3, :3])
_ABOUT_FACE = Rotation.from_quat((0, 1, 0, 0))  # glTF's cameras look backwards
_NEAR, _FAR = 0.02, 1000.0  # metres


@dataclass(frozen=True, eq=False)
class Member:
    """One actor of the shot, with its model and its pose on every frame."""

    name: str
    kind: Kind
    rig: Rig
    gltf: Gltf | None  # a camera has none
    joints: Floats  # (frames, n, 7), in its own frame
    placement: Placement
    scale: float = 1.0  # of a prop's model
    field_of_view: Floats | None = None  # (frames,), of a camera
    face: Columns = field(default_factory=dict)  # of a character


def shot_bytes(
    members: Sequence[Member],
    fps: float,
    suffix: str,
    naming: Naming,
    title: str,
    aspect: float,
    travel: str = "hips",
    bvh_unit: float = 1.0,
) -> bytes:
    """A file with one animation for all actors.

    A lone model keeps its names, clips and extensions.
    """
    require_format(members, suffix, travel)
    times, first = np.arange(len(members[0].joints)) / float(fps), members[0]
    if is_for_engine(suffix, travel) and first.gltf:  # in its own frame, wherever it was placed
        character = LoadedCharacter(first.gltf, Scene(first.gltf), first.rig)
        footage = footage_of(character, RigClip(times, first.joints, first.face), title or "Shot")
        footage = prepared(footage.named(naming), suffix, travel)
        return encoded(footage, Curves.on_every_frame(footage.motion), suffix, float(fps), bvh_unit)
    footage = _Assembly(members, times, aspect).footage(title or "Shot").named(naming)
    if suffix == ".bvh":  # it has no node to hold the placement, so the hips take it
        rest = np.vstack([UNMOVED, footage.motion.rest[1:]])
        footage = replace(footage, motion=replace(footage.motion, rest=rest))
    return encoded(footage, Curves.on_every_frame(footage.motion), suffix, float(fps), bvh_unit)


def is_for_engine(suffix: str, travel: str) -> bool:
    """Whether the export is of one character in its own frame, ignoring its placement."""
    return suffix == ".vrma" or travel == "root"


def require_format(actors: Sequence[Actor | Member], suffix: str, travel: str = "hips") -> None:
    """Refuses a format or a kind of travel that cannot hold these actors."""
    if not actors:
        raise PuppetError("the shot has no actors to export")
    if [actor.kind for actor in actors] == ["character"]:
        return
    names = listing(actor.name for actor in actors if actor.kind == "character")
    choice = f", or choose one actor ({names})" if names else ""
    if suffix in (".bvh", ".vrma"):
        kind = suffix[1:].upper()
        raise PuppetError(f"{kind} holds one character and nothing else; export GLB or FBX{choice}")
    if travel == "root":
        raise PuppetError(f"travel on the root is for a character alone; leave that out{choice}")


class _Assembly:
    """Merges the actors' models into one glTF, and collects the motion of the nodes that move."""

    def __init__(self, members: Sequence[Member], times: Floats, aspect: float) -> None:
        self._times, self._aspect = times, aspect
        self._whole = members[0].gltf if len(members) == 1 else None
        self._gltf = self._whole.copy() if self._whole else empty_gltf()
        self._copiers: dict[int, Copier] = {}
        self._motions: list[tuple[list[int], Motion]] = []  # each with the glTF's nodes of its own
        self._tracks: list[GltfTrack] = []
        self._gait: Gait | None = None  # of a character that is alone
        names = unique_names(enumerate((printable(one.name) or one.kind for one in members), 1))
        roots = []
        for member, name in zip(members, names.values(), strict=True):
            with concerning(name), reporting_damage():
                roots.append(self._add(member, name))
        self._gltf.tree |= {"scene": 0, "scenes": [{"nodes": roots}]}

    def footage(self, title: str) -> Footage:
        nodes = [node for own, _ in self._motions for node in own]
        motions = [motion for _, motion in self._motions]
        places, parents = {node: n for n, node in enumerate(nodes)}, NodeTree(self._gltf).parents
        motion = Motion(
            tuple(name for one in motions for name in one.names),
            np.array([places.get(parents[node], -1) for node in nodes]),
            np.concatenate([one.kinds for one in motions]),
            FROM_GLTF,
            np.concatenate([one.rest for one in motions]),
            self._times,
            np.concatenate([one.poses for one in motions], axis=1),
        )
        # An animation must have a channel.
        is_animated = self._tracks or motion.moving.any() or (motion.kinds != FRAME).any()
        name = title if is_animated else ""
        return Footage(name, self._gltf, nodes, motion, tracks=tuple(self._tracks), gait=self._gait)

    def _add(self, member: Member, name: str) -> int:
        """Adds an actor, and returns its top node, which has the actor's name."""
        entry: dict[str, Any] = {"name": name}
        if member.field_of_view is not None:
            entry["camera"] = self._add_camera(name, member.field_of_view)
        top = below = self._add_node(entry, _path(member))
        if member.gltf is None:
            return top
        stance = FROM_GLTF.T @ np.array(member.rig.mesh.placement)
        if not np.allclose(stance, np.eye(4), atol=STILL):  # its file does not stand on the origin
            decompose(stood := {"matrix": stance.T.ravel().tolist()})
            pose = np.concatenate([stood[path] for path in PATHS])
            below = self._add_node({"name": f"{name}:Model"}, np.tile(pose, (len(self._times), 1)))
            entry["children"] = [below]
        self._add_model(member, member.gltf, "" if self._whole else f"{name}:", below)
        return top

    def _add_model(self, member: Member, model: Gltf, prefix: str, parent: int) -> None:
        if self._whole:
            walked = NodeTree(model)
            roots, numbers = walked.roots, {node: node for node in walked.parents}
        else:
            if member.rig.id not in self._copiers:
                self._copiers[member.rig.id] = Copier(model, self._gltf)
            numbers = self._copiers[member.rig.id].nodes(roots := shown_roots(model))
        nodes = self._gltf.tree["nodes"]
        nodes[parent] |= {"children": [numbers[root] for root in roots]} if roots else {}
        names = {old: str(model.tree["nodes"][old].get("name") or f"node_{old}") for old in numbers}
        if member.kind == "character":
            character = LoadedCharacter(model, Scene(model), member.rig)
            footage = footage_of(character, RigClip(self._times, member.joints, member.face), "")
            self._gait = footage.measured_gait if self._whole else None
            names, motion = character.scene.names, footage.motion
            shown = [place for place, node in enumerate(footage.nodes) if node in numbers]
            motion = replace(
                motion,
                names=tuple(prefix + motion.names[place] for place in shown),
                kinds=motion.kinds[shown],
                rest=motion.rest[shown],
                poses=motion.poses[:, shown],
            )
            self._keep([numbers[footage.nodes[place]] for place in shown], motion)
            self._tracks += [
                replace(track, target=track.target | {"node": numbers[track.target["node"]]})
                for track in footage.tracks
                if track.target.get("node") in numbers
            ]
        for old, new in numbers.items() if prefix else ():
            nodes[new]["name"] = prefix + names[old]

    def _add_node(self, entry: dict[str, Any], poses: Floats) -> int:
        """Adds a node that has these (frames, 10) poses. Its rest pose is the first of them."""
        poses = poses.astype(np.float32)
        rest = poses[:1].astype(float)
        entry |= {path: rest[0, part].tolist() for path, part in PATHS.items()}
        node, kinds = self._gltf.add("nodes", entry), np.array([FRAME])
        alone = (entry["name"],), np.array([-1]), kinds, FROM_GLTF
        self._keep([node], Motion(*alone, rest, self._times, poses[:, None]))
        return node

    def _add_camera(self, name: str, angles: Floats) -> int:
        lens = {"aspectRatio": self._aspect, "yfov": float(angles[0]), "znear": _NEAR, "zfar": _FAR}
        entry = {"name": name, "type": "perspective", "perspective": lens}
        camera, tree = self._gltf.add("cameras", entry), self._gltf.tree
        if np.ptp(angles) > STILL:
            values = angles.astype("<f4")[:, None, None]
            self._tracks.append(GltfTrack(zoom_of(camera), self._times, values))
            tree["extensionsUsed"] = sorted({*tree.get("extensionsUsed", []), POINTER})
        return camera

    def _keep(self, nodes: list[int], motion: Motion) -> None:
        self._motions.append((nodes, motion))
        require_room(len(self._times), sum(len(own) for own, _ in self._motions))


def _path(member: Member) -> Floats:
    """(frames, 10): a character's placement, or a prop's or a camera's pose in the world."""
    at, frames = member.placement, len(member.joints)
    placed = Rotation.from_euler("xyz", (at.roll, at.pitch, at.heading))
    own = np.tile(UNMOVED[:7], (frames, 1)) if member.kind == "character" else member.joints[:, 0]
    rotations = _AXES.inv() * placed * Rotation.from_quat(own[:, ROTATION].astype(float)) * _AXES
    poses = np.empty((frames, len(UNMOVED)))
    poses[:, TRANSLATION] = _AXES.inv().apply(
        placed.apply(own[:, TRANSLATION].astype(float)) + np.array([at.x, at.y, at.z])
    )
    poses[:, ROTATION] = (
        rotations * _ABOUT_FACE if member.kind == "camera" else rotations
    ).as_quat()
    poses[:, SCALE] = member.scale if member.kind == "prop" else 1.0
    unroll(poses[:, ROTATION])
    return poses
