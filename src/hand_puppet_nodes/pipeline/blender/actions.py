"""Converting a shot's actors to the F-curves of Actions for their objects in Blender."""

import json
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import cast

import msgspec
import numpy as np

from hand_puppet_nodes.errors import PuppetError, listing
from hand_puppet_nodes.files import read_bytes, write_atomically
from hand_puppet_nodes.formats.blender import (
    LARGEST_REQUEST,
    Animation,
    FCurve,
    Object,
    Owner,
    Part,
    Request,
    read_request,
)
from hand_puppet_nodes.formats.fbx.transforms import (
    ROTATION,
    SCALE,
    TRANSLATION,
    composed,
    decomposed,
)
from hand_puppet_nodes.formats.gltf_scene import FROM_GLTF
from hand_puppet_nodes.geometry.compiled import Floats
from hand_puppet_nodes.geometry.rotations import Rotation
from hand_puppet_nodes.motion.clip import Progress
from hand_puppet_nodes.motion.motion import UNMOVED, require_room
from hand_puppet_nodes.pipeline.blender.armature import TO_BLENDER, Bases, BlenderArmature, matrix
from hand_puppet_nodes.pipeline.blender.beziers import SampledProperty
from hand_puppet_nodes.pipeline.blender.fcurves import Property, apart, transform_channels
from hand_puppet_nodes.pipeline.shot_export import evaluator_of
from hand_puppet_nodes.project.characters import stored_character
from hand_puppet_nodes.project.contents import Work
from hand_puppet_nodes.project.keys import read_keys
from hand_puppet_nodes.project.store import Store
from hand_puppet_nodes.shot.evaluate import Evaluator, playing
from hand_puppet_nodes.shot.model import Actor, KeysSource, Placement, ShotModel, frame_rate
from hand_puppet_nodes.shot.state import ActorPose

_STEPS = 3  # samples a frame where there are keys, which tell the tangents of the shortest span
_AT_ONCE = 100_000  # frames times bones
_EXACT, _SHARED = 0.01, 0.85  # of the tolerance: an error that is none, and what the others share
_SPARE_TOLERANCE = 0.003  # metres, for the IK controls while FK is in use
_WEIGHT, _LENS = 0.002, 0.002  # how far a shape key may stray, and a focal length in millimetres
_CAMERA_AXES = np.array([[0, 0, -1, 0], [-1, 0, 0, 0], [0, 1, 0, 0], [0, 0, 0, 1.0]])
_LEVER = 1.0  # metres, at which a prop's or a camera's rotation is measured


def write_actions(
    store: Store,
    output: Path,
    asked: Path,
    work: Work,
    shot: ShotModel,
    only: int | None,
    progress: Progress,
) -> None:
    """Answers the extension's request in the file `asked`, by writing an `Animation` as JSON.

    It covers every actor, placed as in the shot, or `only` one, on the selected armature.
    """
    request = read_request(read_bytes(asked, LARGEST_REQUEST))
    takes_rate = request.is_rate_free and request.what != "take"
    fps = float(frame_rate(shot.fps)) if takes_rate else request.fps
    found = _Cast(
        store, request, [one for one in shot.actors if only in (None, one.id)], only is None
    )
    evaluator, last = evaluator_of(store, work, shot), max(round((shot.end - shot.start) * fps), 1)
    keys = {one.id: _keys(store, evaluator, one, fps, last) for one in found.actors}
    steps = _STEPS if any(own.every for own in keys.values()) else 1
    times = shot.start + np.arange(last * steps + 1) / (fps * steps)
    require_room(4 * len(times), sum(len(one.thing.bones) for one in found.armatures.values()))
    poses = []
    for number, seconds in enumerate(times.tolist()):
        progress(0.5 * number / len(times))
        poses.append(evaluator.poses(seconds))
    animation = Animation(fps, last, [], found.new_cameras, found.notes)
    for number, actor in enumerate(found.actors):
        progress(0.5 + 0.5 * number / len(found.actors))
        keying = _Keying(request, [one[actor.id] for one in poses], keys[actor.id], steps)
        for name, part, curves in found.owners(actor, evaluator, keying):
            title = (
                f"{shot.name} {name or actor.name}"
                if only is None or part != "object"
                else shot.name
            )
            animation.owners.append(Owner(name, part, actor.name, title, curves))
    if any(own.every for own in keys.values()) and abs(fps - shot.fps) > 0.01:
        animation.notes.append(f"The keys went from {shot.fps:g} fps to the scene's {fps:.5g}")
    curves = [curve for owner in animation.owners for curve in owner.curves]
    if strays := {curve.path for curve in curves if any(curve.added)}:
        count = f"{len(strays)} channels" if len(strays) > 1 else "One channel"
        words = f"{count} got breakdown keys, to stay within {request.tolerance:.3g} mm"
        animation.notes.append(words)
    write_atomically(output, msgspec.json.encode(animation))


@dataclass
class _Keys:
    """The frames on which an actor's strips have keys."""

    rows: list[set[int]]  # by row of its local pose
    values: set[int] = field(default_factory=set)  # of the channels that are no joint

    @property
    def every(self) -> set[int]:
        return self.values.union(*self.rows)


def _keys(store: Store, evaluator: Evaluator, actor: Actor, fps: float, last: int) -> _Keys:
    rig, start = evaluator.rigs[actor.id], evaluator.shot.start
    keys = _Keys([set() for _ in range(len(rig.rig.skeleton.names) + 1)])
    for track in playing(actor.tracks):
        for strip in (one for one in track.strips if isinstance(one.source, KeysSource)):
            timeline = read_keys(store, cast(KeysSource, strip.source))
            rate = float(frame_rate(timeline.fps))
            is_own = timeline.rig.id == actor.rig and not strip.mirror
            for key in timeline.keys:
                rows = np.flatnonzero(rig.mask(track.parts) & (key.rows if is_own else True))
                is_used = strip.first - 1e-6 <= key.frame / rate <= strip.last + 1e-6
                for repeat in range(int(np.ceil(strip.repeats)) * is_used):
                    seconds = strip.shot_time(key.frame / rate, repeat)
                    frame = round((seconds - start) * fps)
                    if 0 <= frame <= last and strip.start - 1e-6 <= seconds <= strip.end + 1e-6:
                        keys.values |= {frame} if key.values else set()
                        for row in rows.tolist():
                            keys.rows[row].add(frame)
    return keys


class _Keying:
    """Fits F-curves to one actor's sampled poses."""

    def __init__(self, request: Request, poses: list[ActorPose], keys: _Keys, steps: int) -> None:
        self.poses, self._keys, self._steps = poses, keys, steps
        self._unit, self._tolerance = request.unit, request.tolerance / 1000

    def bones(self, armature: BlenderArmature) -> Iterator[FCurve]:
        """Yields the bones' F-curves.

        Errors add up along a chain, so the channels in a chain that have any error share the
        tolerance.
        """
        joints, bones = np.array([one.joints for one in self.poses]), armature.thing.bones
        parts = np.array_split(joints, len(joints) * len(bones) // _AT_ONCE + 1)
        bases = Bases(*map(np.concatenate, zip(*map(armature.bases, parts), strict=True)))
        metres = self._unit * float(np.linalg.norm(armature.world[:3, :3], 2))
        heads, parents = armature.rests[:, :3, 3], armature.parents
        reaches = np.array([*(bone.length for bone in bones), 0.0])
        for level in armature.levels[::-1]:
            ways = np.linalg.norm(heads[level] - heads[parents[level]], axis=1)
            np.maximum.at(reaches, parents[level], reaches[level] + ways)
        properties, counts = dict[int, list[Property]](), np.zeros(len(bones) + 1)
        for bone in armature.controls.keyed:
            name, own = bones[bone].name, (one[:, bone] for one in bases)
            how = bones[bone].mode, metres, metres * reaches[bone], self._steps
            channels = transform_channels(next(own), next(own), next(own), *how)
            frames = self._frames(armature, bone)
            properties[bone] = [
                Property(f"pose.bones[{_quoted(name)}].{path}", name, channel, frames, rest)
                for path, (channel, rest) in channels.items()
            ]
            counts[bone] = sum(one.error > _EXACT * self._tolerance for one in properties[bone])
        for level in armature.levels:
            counts[level] += counts[parents[level]]
        for level in armature.levels[:0:-1]:
            np.maximum.at(counts, parents[level], counts[level])
        for bone in sorted(properties):
            allowance = _SHARED * self._tolerance / max(counts[bone], 1)
            allowance = max(allowance, _SPARE_TOLERANCE * (bone in armature.controls.spare))
            for one in properties[bone]:
                yield from one.curves(max(allowance, _EXACT * self._tolerance))
        for name, switch, value in armature.controls.switches:
            path = f"pose.bones[{_quoted(name)}][{_quoted(switch)}]"
            yield FCurve(path, 0, name, [0], [value], [0], [0], [True], [False])

    def transform(self, thing: Object, worlds: Floats) -> Iterator[FCurve]:
        """Yields the F-curves that give an object these matrices in Blender's world."""
        basis = matrix(thing.basis)
        own = basis @ np.linalg.pinv(matrix(thing.world)) @ worlds
        like = decomposed(basis, np.array(UNMOVED))
        poses = decomposed(own, np.tile(like, (len(own), 1)))
        how = thing.mode, self._unit, _LEVER, self._steps
        channels = transform_channels(
            poses[:, TRANSLATION], poses[:, ROTATION], poses[:, SCALE], *how
        )
        for path, (channel, _) in channels.items():
            rest = like[SCALE] if path == "scale" else None
            whole = Property(path, "Object Transforms", channel, self._keys.every, rest)
            yield from whole.curves(self._tolerance / 2)

    def value(
        self, path: str, values: Floats, tolerance: float, rest: float | None
    ) -> list[FCurve]:
        channel = SampledProperty(values[:, None], self._steps, partial(apart, 1.0))
        still = None if rest is None else np.array([rest])
        return [*Property(path, "", channel, self._keys.values, still).curves(tolerance)]

    def _frames(self, armature: BlenderArmature, bone: int) -> set[int]:
        """The frames with a key on any joint that moves this bone relative to its parent."""
        leaders, rig = armature.controls.placed | armature.controls.keyed, armature.character.rig
        above = int(armature.parents[bone])
        while above >= 0 and above not in leaders:
            above = int(armature.parents[above])
        joints = [armature.joints[leaders[one]] if one >= 0 else -1 for one in (bone, above)]
        own, its = ({*rig.skeleton.lineage(joint)} for joint in joints)
        rows = own ^ its or {joints[0]}
        rows |= {-1} if rig.roles["hips"] in rows else set()
        return set[int]().union(*(self._keys.rows[row] for row in rows))


class _Cast:
    """Matches each actor to an object in Blender.

    The first character's object stays where it is, and the others are placed relative to it.
    """

    def __init__(self, store: Store, request: Request, actors: list[Actor], is_shot: bool) -> None:
        self.armatures, self._things = dict[int, BlenderArmature](), dict[int, Object]()
        self.new_cameras, self.notes, self._unit = list[str](), list[str](), request.unit
        free = {thing.name: thing for thing in request.objects}
        for actor in sorted(actors, key=lambda one: one.name not in free):
            if actor.kind == "character":
                self._find_armature(store, actor, free, is_shot)
            elif (thing := free.get(actor.name)) and (thing.kind == "CAMERA") == (
                actor.kind == "camera"
            ):
                self._things[actor.id] = free.pop(actor.name)
            elif actor.kind == "camera":
                unmoved = np.eye(4).ravel().tolist()
                self._things[actor.id] = Object("", "CAMERA", "XYZ", unmoved, unmoved)
                self.new_cameras.append(actor.name)
        self.actors = [one for one in actors if one.id in self._things]
        if missing := [one.name for one in actors if one.id not in self._things]:
            if not self.actors:
                raise PuppetError(f"Blender's scene has no object for {listing(missing)}")
            self.notes.append(f"The scene has no object for {listing(missing)}")
        self._to_world = np.diag([1 / request.unit] * 3 + [1]) @ TO_BLENDER
        if first := next((one for one in self.actors if one.id in self.armatures), None):
            self._to_world = self.armatures[first.id].to_world @ np.linalg.inv(
                _placed(first.placement)
            )

    def owners(
        self, actor: Actor, evaluator: Evaluator, keying: _Keying
    ) -> Iterator[tuple[str, Part, list[FCurve]]]:
        thing, stood = self._things[actor.id], self._to_world @ _placed(actor.placement)
        world, count = matrix(thing.world), len(keying.poses)
        if armature := self.armatures.get(actor.id):
            curves, moved = [*keying.bones(armature)], stood @ np.linalg.inv(armature.to_world)
            if not np.allclose(moved, np.eye(4), atol=1e-5):
                curves += keying.transform(thing, np.tile(moved @ world, (count, 1, 1)))
            yield thing.name, "object", curves
            yield from self._faces(armature, keying)
            return
        poses = np.tile(UNMOVED, (count, 1))
        poses[:, :7] = [one.joints[0] for one in keying.poses]
        scales = np.linalg.norm(world[:3, :3], axis=0) * (np.sign(np.linalg.det(world)), 1, 1)
        if actor.kind == "camera":
            own = _CAMERA_AXES @ np.diag([*[1 / np.linalg.norm(stood[:3, 0])] * 3, 1])
        else:  # it was sent in its own axes, and with its scale
            model = np.array(evaluator.rigs[actor.id].rig.mesh.placement) @ FROM_GLTF.T
            own = np.diag([actor.scale] * 3 + [1]) @ model @ TO_BLENDER.T
            own = own @ np.diag([*(self._unit * scales), 1])
        yield thing.name, "object", [*keying.transform(thing, stood @ composed(poses) @ own)]
        if actor.kind == "camera":
            lenses = thing.sensor / 2 / np.tan([one.field_of_view / 2 for one in keying.poses])
            yield thing.name, "data", keying.value("lens", lenses, _LENS, None)

    def _faces(
        self, armature: BlenderArmature, keying: _Keying
    ) -> Iterator[tuple[str, Part, list[FCurve]]]:
        weights = np.array([armature.weights(one.face) for one in keying.poses])
        meshes: dict[str, list[FCurve]] = {}
        for (number, rest), column in zip(armature.shape_keys.values(), weights.T, strict=True):
            mesh, key = armature.thing.shape_keys[number]
            path = f"key_blocks[{_quoted(key)}].value"
            meshes.setdefault(mesh, []).extend(keying.value(path, column, _WEIGHT, rest))
        yield from ((mesh, "shape_keys", curves) for mesh, curves in meshes.items() if curves)

    def _find_armature(
        self, store: Store, actor: Actor, free: dict[str, Object], is_shot: bool
    ) -> None:
        """Matches a character to the armature of the same name, or else to the first that fits."""
        character = stored_character(store, actor.rig)
        armatures = [one for one in free.values() if one.bones]
        for thing in sorted(armatures, key=lambda one: one.name != actor.name):
            with suppress(*[PuppetError] * is_shot):
                self.armatures[actor.id] = armature = BlenderArmature(character, thing)
                self._things[actor.id], keyed = free.pop(thing.name), armature.controls.keyed
                held = [thing.bones[n].name for n in keyed if thing.bones[n].constrained]
                if held and not thing.rigify:
                    self.notes.append(f"Constraints have the last word on {listing(held, 4)}")
                return


def _placed(at: Placement) -> Floats:
    rotation = Rotation.from_euler("xyz", (at.roll, at.pitch, at.heading)).as_quat()
    return composed(np.r_[at.x, at.y, at.z, rotation, 1, 1, 1])


def _quoted(name: str) -> str:
    return json.dumps(name, ensure_ascii=False)
