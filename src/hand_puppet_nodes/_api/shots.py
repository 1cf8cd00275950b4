"""A shot for scripts, built on the editor's own edits and evaluator."""

import math
from dataclasses import dataclass
from itertools import count
from os import fspath
from pathlib import Path
from typing import Any, Literal, cast

import numpy as np
from msgspec.structs import replace

from hand_puppet_nodes._api.values import Character, Clip, File, frame_rate, frozen, loaded
from hand_puppet_nodes.errors import PuppetError, concerning, listing, plainly
from hand_puppet_nodes.files import EXPORT_SUFFIXES, user_path
from hand_puppet_nodes.formats import character as characters
from hand_puppet_nodes.formats.clip_settings import ExportOptions, Naming
from hand_puppet_nodes.formats.gltf import Gltf
from hand_puppet_nodes.formats.gltf_scene import Scene
from hand_puppet_nodes.formats.props import load_prop
from hand_puppet_nodes.geometry.compiled import Floats
from hand_puppet_nodes.geometry.rotations import Rotation
from hand_puppet_nodes.pipeline.applying import apply_clip, as_rig_clip
from hand_puppet_nodes.pipeline.shot_export import write_shot
from hand_puppet_nodes.pipeline.sources import load_assets
from hand_puppet_nodes.posing.key import EASED, LINEAR, STEPPED, Key
from hand_puppet_nodes.posing.timeline import Timeline
from hand_puppet_nodes.project.characters import stored_gltf
from hand_puppet_nodes.project.contents import Work
from hand_puppet_nodes.project.outputs import check_export
from hand_puppet_nodes.project.store import Store
from hand_puppet_nodes.rig.rig import Rig
from hand_puppet_nodes.rig.skin import NO_SKIN, Skin
from hand_puppet_nodes.shot import edits, model
from hand_puppet_nodes.shot.evaluate import Evaluator
from hand_puppet_nodes.shot.model import FIELD_OF_VIEW, LONGEST_SHOT, Actor, Constraint, Placement
from hand_puppet_nodes.shot.rigs import CAMERA, ActorRig
from hand_puppet_nodes.shot.sources import Assets, KeySampler, Need, Samples, keys_seconds
from hand_puppet_nodes.shot.transform import Transform

_STILL = 1.0  # seconds for which a clip of one pose lasts
_RANGES = {
    **dict.fromkeys(("x", "y", "z", "heading", "pitch", "roll"), (-1000, 1000)),
    **dict.fromkeys(("seconds", "start", "end", "first", "last", "length"), (0, LONGEST_SHOT)),
    **dict.fromkeys(("fade", "fade_in", "fade_out"), (0, LONGEST_SHOT)),
    **{"fps": (1, 1000), "aspect": (0.2, 5), "scale": (0.001, 1000), FIELD_OF_VIEW: (0.01, 3)},
    **{"speed": (0.01, 100), "repeats": (0.001, 100_000)},
}


@dataclass(frozen=True, eq=False)
class Pose:
    """An actor at one moment, from `Shot.evaluate`. A prop or a camera has one joint."""

    joints: tuple[str, ...]
    roles: dict[str, str]
    positions: Floats  # (joints, 3): metres in the world, with z up
    rotations: Floats  # (joints, 4): x y z w, from how each joint rests to how it is in the world
    field_of_view: float | None


class Shot:
    """Characters, props and cameras on one timeline. Each is known by its name."""

    def __init__(
        self, name: str = "Shot", *, fps: float = 24, length: float = 0, aspect: float = 16 / 9
    ) -> None:
        shot = model.ShotModel(1, name, **_numbers(fps=fps, length=length, aspect=aspect))
        self._assets, self._ids = Assets(), count(2**31)  # past any project's
        self._evaluator = Evaluator(shot, self._assets)
        self._models: dict[int, Gltf] = {}  # by rig
        self._sources: list[Path] = []  # no export may replace these

    @property
    def name(self) -> str:
        return self._shot.name

    @property
    def actors(self) -> dict[str, str]:
        """Each actor's kind, by name: character, prop or camera."""
        return {actor.name: actor.kind for actor in self._shot.actors}

    @property
    def span(self) -> tuple[float, float]:
        """The seconds at which the shot starts and ends."""
        return self._shot.start, self._shot.end

    @plainly()
    def add_character(
        self,
        character: Character | File = "mannequin",
        name: str = "",
        *,
        x: float = 0,
        y: float = 0,
        z: float = 0,
        heading: float = 0,
    ) -> str:
        """Adds a character at this place, and returns its name."""
        own = loaded(character)
        place = Placement(**_numbers(x=x, y=y, z=z, heading=heading))
        return self._add("character", name, own.rig, own.skin, own.gltf, place)

    @plainly()
    def add_prop(
        self,
        path: File,
        name: str = "",
        *,
        x: float = 0,
        y: float = 0,
        z: float = 0,
        heading: float = 0,
        pitch: float = 0,
        roll: float = 0,
        scale: float = 1,
    ) -> str:
        """Adds any glTF or FBX model as one rigid prop, and returns its name."""
        place = Placement(**_numbers(x=x, y=y, z=z, heading=heading, pitch=pitch, roll=roll))
        rig, gltf = load_prop(fspath(path))
        return self._add("prop", name, rig, NO_SKIN, gltf, place, **_numbers(scale=scale))

    def add_camera(
        self,
        name: str = "",
        *,
        x: float = 4,
        y: float = 0,
        z: float = 1.2,
        heading: float = math.pi,
        pitch: float = 0,
        roll: float = 0,
        field_of_view: float = 0.6,
    ) -> str:
        """Adds a camera, which looks along its own x, and returns its name."""
        place = Placement(**_numbers(x=x, y=y, z=z, heading=heading, pitch=pitch, roll=roll))
        lens = _numbers(field_of_view=field_of_view)
        return self._add("camera", name, CAMERA, NO_SKIN, None, place, **lens)

    def add_strip(
        self,
        actor: str,
        clip: Clip,
        *,
        start: float | None = None,
        first: float = 0,
        last: float | None = None,
        speed: float = 1,
        repeats: float = 1,
        mirror: bool = False,
        fade_in: float = 0,
        fade_out: float = 0,
    ) -> None:
        """Adds a clip to a character, at `start` or after its last strip. Overlaps cross-fade."""
        own, number = self._actor(actor, "character"), next(self._ids)
        length = max(float(clip.times[-1]), _STILL if len(clip.times) == 1 else 0.0)
        timing = _numbers(first=first, last=length if last is None else last, speed=speed)
        timing |= _numbers(repeats=repeats, fade_in=fade_in, fade_out=fade_out)
        source = model.ClipSource(model.StoredFile(clip.name, f"{number:x}"))
        strip = model.Strip(number, clip.name, source, length, mirror=mirror, **timing)
        own = edits.appended(own, strip, _numbers(start=start).get("start"), next(self._ids))
        model.check(edits.with_actor(self._shot, own))  # before the wait for retargeting
        rig, gltf = self._rig(own).rig, self._models[own.rig]
        character = characters.LoadedCharacter(gltf, Scene(gltf), rig)
        with concerning(clip.name):
            applied = (
                clip._applied if clip._rig == rig.id else apply_clip(clip._opened, character, {})
            )
        samples = Samples.of(rig, as_rig_clip(character, applied))
        self._assets.sources[Need(source, own.rig, False)] = samples
        self._put(own)
        self._sources += clip._sources

    def key(
        self,
        actor: str,
        seconds: float,
        *,
        x: float | None = None,
        y: float | None = None,
        z: float | None = None,
        heading: float | None = None,
        pitch: float | None = None,
        roll: float | None = None,
        field_of_view: float | None = None,
        interpolation: str = "eased",
    ) -> None:
        """Keys a prop's or a camera's pose in the world, on the nearest frame.

        Whatever is not given keeps the value that it has at that time.
        """
        place = _numbers(x=x, y=y, z=z, heading=heading, pitch=pitch, roll=roll)
        lens, seconds = _numbers(field_of_view=field_of_view), _numbers(seconds=seconds)["seconds"]
        own, kinds = (
            self._actor(actor, *(() if lens else ("prop",)), "camera"),
            (EASED, LINEAR, STEPPED),
        )
        if interpolation not in kinds:
            raise PuppetError(
                f"interpolation must be one of {listing(kinds)}, not '{interpolation}'"
            )
        if (frame := self._evaluator.frame_of(own.id, seconds)) is None:
            raise PuppetError(f"{own.name} is being held; key it before it is picked up, or after")
        local_pose = self._evaluator.tracked(own.id, seconds)
        now = (frame @ Transform.of_root(local_pose, 0)).placement
        local_pose[-1, :3], local_pose[0] = frame.inverse() @ Transform.of(replace(now, **place))
        track, strip, timeline = self._keys_of(own)
        if own.kind == "camera":
            lens = {FIELD_OF_VIEW: self._evaluator.field_of_view(own.id, seconds)} | lens
        time = strip.source_time(seconds)[1] + max(seconds - strip.end, 0.0) * strip.speed
        at, rows = round(time * model.frame_rate(timeline.fps)), np.ones(len(local_pose), bool)
        timeline = timeline.with_keys([Key(at, local_pose, rows, interpolation, values=lens)])
        source = model.KeysSource(f"{next(self._ids):x}")
        track = edits.with_strip(track, edits.with_keys(strip, source, keys_seconds(timeline)))
        sources = self._assets.sources
        sources[Need(source, own.rig, False)] = KeySampler(timeline, self._rig(own), False)
        self._put(edits.with_track(own, track))
        if all(one.source != strip.source for other in self._shot.actors for one in other.strips):
            sources.pop(Need(strip.source, own.rig, False), None)

    def hold(
        self,
        actor: str,
        prop: str,
        start: float = 0,
        end: float | None = None,
        *,
        part: str = "rightHand",
        snap: bool = False,
        fade: float = 0.4,
    ) -> None:
        """Makes an actor pick a prop up, or take it from its holder, and put it down at `end`."""
        timing = _numbers(start=start, end=end, fade=fade)
        self._constrain(self._actor(prop, "prop", "camera"), "hold", actor, part, timing, snap=snap)

    def reach(
        self,
        actor: str,
        target: str,
        start: float = 0,
        end: float | None = None,
        *,
        part: str = "rightHand",
        target_part: str = "",
        offset: tuple[float, float, float] = (0, 0, 0),
        snap: bool = True,
        fade: float = 0.4,
    ) -> None:
        """Keeps a hand or a foot on a prop or on another actor."""
        own, timing = self._actor(actor, "character"), _numbers(start=start, end=end, fade=fade)
        if (anatomy := self._rig(own).body.anatomy).find(part) not in anatomy.ends:
            raise PuppetError(f"{part} is no hand or foot of {own.name}")
        more = {"part": part, "snap": snap, "offset": _offset(*offset)}
        self._constrain(own, "reach", target, target_part, timing, **more)

    def look_at(
        self,
        actor: str,
        target: str,
        start: float = 0,
        end: float | None = None,
        *,
        target_part: str = "head",
        offset: tuple[float, float, float] = (0, 0, 0),
        fade: float = 0.4,
    ) -> None:
        """Turns a character's head, a camera or a prop towards an actor."""
        own, timing = self._actor(actor), _numbers(start=start, end=end, fade=fade)
        self._constrain(own, "look_at", target, target_part, timing, offset=_offset(*offset))

    def evaluate(self, seconds: float) -> dict[str, Pose]:
        """Every actor's pose at that time, by name."""
        seconds = _numbers(seconds=seconds)["seconds"]
        return {actor.name: self._pose(actor, seconds) for actor in self._shot.actors}

    def export(
        self,
        path: File,
        *,
        actor: str = "",
        fps: float | None = None,
        name: str = "",
        only: bool = False,
    ) -> None:
        """Writes every actor, or only one, as the .glb, .gltf, .fbx or .bvh that `path` names."""
        check_export(output := user_path(path, "path"), EXPORT_SUFFIXES, *self._sources)
        options = ExportOptions(frame_rate(fps), naming=Naming(name, only))
        chosen = self._actor(actor).id if actor else None
        write_shot(self._evaluator, self._models.__getitem__, output, chosen, options)

    def __repr__(self) -> str:
        return f"<Shot '{self.name}': {len(self.actors)} actors until {self._shot.end:.2f} s>"

    @property
    def _shot(self) -> model.ShotModel:
        return self._evaluator.shot

    def _actor(self, name: str, *kinds: str) -> Actor:
        named = [actor for actor in self._shot.actors if actor.name == name]  # before any id
        actor = named[0] if named else model.find(self._shot.actors, name, "actor")
        if kinds and actor.kind not in kinds:
            raise PuppetError(
                f"{actor.name} is a {actor.kind}, and this is for a {' or a '.join(kinds)}"
            )
        return actor

    def _rig(self, actor: Actor) -> ActorRig:
        return self._assets.rigs[actor.rig]

    def _put(self, actor: Actor) -> None:
        shot = model.check(edits.with_actor(self._shot, actor))
        self._evaluator = Evaluator(shot, self._assets, self._evaluator)

    def _add(
        self,
        kind: model.Kind,
        name: str,
        rig: Rig,
        skin: Skin,
        gltf: Gltf | None,
        place: Placement,
        **more: Any,
    ) -> str:
        own = edits.unused_name(name.strip() or Path(rig.name).stem, self.actors)
        if name.strip() and name.strip().casefold() in map(str.casefold, self.actors):
            raise PuppetError(f"there is an actor called {name} already; choose another name")
        if rig.id not in (rigs := self._assets.rigs):
            rigs[rig.id] = ActorRig(rig, skin)
        if gltf:
            self._models[rig.id] = gltf
            self._sources.append(Path(rig.mesh.path).absolute())
        self._put(Actor(next(self._ids), own, kind, rig.id, place, **more))
        return own

    def _keys_of(self, actor: Actor) -> tuple[model.Track, model.Strip, Timeline]:
        """A prop's or a camera's track, strip and keys. New keys begin at its placement."""
        if not any(actor.strips):
            local_pose, number = self._rig(actor).standing, next(self._ids)
            lens = {FIELD_OF_VIEW: actor.field_of_view} if actor.kind == "camera" else {}
            first = Key(0, local_pose, np.ones(len(local_pose), bool), values=lens)
            timeline = Timeline(self._rig(actor).rig, (first,), self._shot.fps, 1)
            seconds, source = keys_seconds(timeline), model.KeysSource(f"{number:x}")
            strip = model.Strip(number, "Keys", source, seconds, 0.0, seconds, self._shot.start)
            return edits.keys_track(actor, next(self._ids), strip, False), strip, timeline
        found = edits.keys_of(actor)
        if not found or found[0].additive or [*actor.strips][1:]:
            raise PuppetError(f"{actor.name} has motion besides its keys; key it in the studio")
        keys = self._assets.sources[Need.of(actor, *found)]
        return *found, cast(KeySampler, keys).timeline

    def _constrain(
        self,
        actor: Actor,
        kind: Literal["hold", "reach", "look_at"],
        target: str,
        target_part: str,
        timing: dict[str, Any],
        **more: Any,
    ) -> None:
        other = self._actor(target)
        part = target_part if other.kind == "character" else ""
        with concerning(other.name):
            self._rig(other).body.anatomy.find(part or "hips")
        constraint = Constraint(next(self._ids), kind, other.id, target_part=part, **timing, **more)
        self._put(edits.with_constraint(actor, constraint))

    def _pose(self, actor: Actor, seconds: float) -> Pose:
        evaluator, rig = self._evaluator, self._rig(actor).rig
        own = self._rig(actor).body.placed(evaluator.local_pose(actor.id, seconds))
        place, rotation = evaluator.placements[actor.id]
        placed, names = Rotation.from_quat(rotation), rig.skeleton.names
        return Pose(
            names,
            {role: names[joint] for role, joint in rig.roles.items()} if names[1:] else {},
            frozen(placed.apply(own[:, :3]) + np.array(place)),
            frozen((placed * Rotation.from_quat(own[:, 3:])).as_quat()),
            evaluator.field_of_view(actor.id, seconds) if actor.kind == "camera" else None,
        )


def stored_shot(store: Store, work: Work, own: model.ShotModel) -> Shot:
    shot, rigs = Shot(), {actor.rig for actor in own.actors if actor.kind != "camera"}
    shot._assets, shot._sources = load_assets(store, work, own), [store.name.absolute()]
    shot._models = {rig: stored_gltf(store, rig) for rig in rigs}
    shot._evaluator = Evaluator(own, shot._assets)
    return shot


def _numbers(**given: float | None) -> dict[str, Any]:
    """The arguments that are not None, as floats, each checked against its range."""
    numbers = {name: float(value) for name, value in given.items() if value is not None}
    for name, value in numbers.items():
        low, high = _RANGES[name]
        if not low <= value <= high:
            raise PuppetError(f"{name} must be from {low:g} to {high:g}, not {value:g}")
    return numbers


def _offset(x: float, y: float, z: float) -> tuple[float, ...]:
    return tuple(_numbers(x=x, y=y, z=z).values())
