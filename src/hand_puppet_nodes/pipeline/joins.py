"""Joining clips or takes end to end, or closing one into a cycle."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from hand_puppet_nodes.errors import PuppetError, concerning
from hand_puppet_nodes.formats.footage import Footage
from hand_puppet_nodes.formats.gltf_scene import FROM_GLTF, Scene
from hand_puppet_nodes.formats.rig_motion import clip_of, roles_in
from hand_puppet_nodes.formats.tracks import GltfTrack, spliced
from hand_puppet_nodes.formats.vrma import face_of
from hand_puppet_nodes.motion.clip import Progress
from hand_puppet_nodes.motion.footsteps import belt_of, gait_of_loop
from hand_puppet_nodes.motion.joins.body import JoinMotion, as_complex
from hand_puppet_nodes.motion.joins.cuts import best_cut, best_loop
from hand_puppet_nodes.motion.joins.settings import SHORTEST_PART, Cycling, Joining
from hand_puppet_nodes.motion.joins.stitching import cycled, in_place, joined
from hand_puppet_nodes.motion.joins.stride import best_stride
from hand_puppet_nodes.motion.loops import AROUND, loop_step, moved, surrounded
from hand_puppet_nodes.motion.motion import TRANSLATION, Motion
from hand_puppet_nodes.pipeline.applying import Applied
from hand_puppet_nodes.pipeline.takes import take_footage
from hand_puppet_nodes.project.assets import write_take
from hand_puppet_nodes.project.store import Store
from hand_puppet_nodes.rig.roles import REQUIRED
from hand_puppet_nodes.shot.takes import Take

_SHORTEST_LOOP = 0.5  # seconds, of one that is no stride
_SLOWEST = 24  # frames a second, below which a transition has too few to blend in


@dataclass(frozen=True, eq=False)
class Joined:
    footage: Footage
    report: dict[str, object]
    skipped: float = 0.0  # seconds at the start of the first part


def join(
    parts: Sequence[tuple[str, Applied]], joining: Joining, progress: Progress = lambda _: None
) -> Joined:
    """Joins clips with blended transitions. Each part comes with the name that its errors use."""
    (first, model), rate = parts[0], max(_rate(applied.footage.motion) for _, applied in parts)
    for name, applied in parts[1:]:
        if not _is_same_skeleton(model.footage.plain, applied.footage.plain):
            raise PuppetError(
                f"{first} and {name} have different skeletons; give a --character to put both on"
            )
    bodies = [_body(name, applied, rate) for name, applied in parts]
    whole, transitions, tracks = bodies[0], [], _tracks(model, bodies[0], 0, bodies[0].last)
    for number, body in enumerate(bodies[1:], 1):
        progress(number / len(bodies))
        last, start = best_cut(whole, body) if joining.find else (whole.last, 0)
        whole = joined(whole.part(0, last), body.part(start, body.last), joining.blend)
        transitions.append(round(last / rate, 3))
        later = _tracks(parts[number][1], body, start, body.last)
        tracks = spliced([track.between(0, last / rate) for track in tracks], later, last / rate)
    name = " + ".join(applied.footage.name for _, applied in parts)
    return _joined(
        replace(model.footage, name=name, tracks=tracks, origin=None), whole, seams=transitions
    )


def cycle(name: str, applied: Applied, cycling: Cycling, fps: float = 0.0) -> Joined:
    """Closes a clip into a loop that starts on the origin.

    With `fps`, the loop is stretched to a whole number of frames.
    """
    body = _body(name, applied, _rate(applied.footage.motion))
    whole = _Cut(body, 0, body.last, _tracks(applied, body, 0, body.last))
    if not cycling.find and cycling.foot == "auto":
        return _cycle(applied, whole, cycling, fps)
    if stride := _stride(whole, applied, cycling):
        return _cycle(applied, stride, cycling, fps)
    # A clip of hardly more than a stride has that foot come down but once, until it is closed.
    first, last = best_loop(body, cycling.shortest or _SHORTEST_LOOP)
    loop = whole._replace(first=first, last=last)
    ring = cycled(body.part(first, last), cycling.blend)[0]
    tracks = tuple(track.closed(cycling.blend / 2) for track in loop.own_tracks)
    if stride := _stride(_Cut(ring, 0, ring.last, tracks, first / body.rate), applied, cycling):
        return _cycle(applied, stride, cycling, fps)
    if cycling.foot != "auto":
        raise PuppetError(
            f"{name}: has no stride that starts on a contact of its {cycling.foot} foot"
        )
    return _cycle(applied, loop, cycling, fps)


class _Cut(NamedTuple):
    """The range of a motion's frames that a cycle is made of."""

    body: JoinMotion
    first: int
    last: int
    tracks: tuple[GltfTrack, ...]  # of all of the body's frames
    begins: float = 0.0  # seconds into the clip, of its frame 0
    belt: complex = 0j  # the velocity of any treadmill that it was taken off

    @property
    def own_tracks(self) -> tuple[GltfTrack, ...]:
        start, end = self.first / self.body.rate, self.last / self.body.rate
        return tuple(track.between(start, end) for track in self.tracks)


def _cycle(applied: Applied, cut: _Cut, cycling: Cycling, fps: float) -> Joined:
    body, first, last, _, begins, belt = cut
    tracks = cut.own_tracks
    ring, move = cycled(body.part(first, last), cycling.blend)
    start, end = ring.motion.world[[0, -1], ring.hips, :2]
    report: dict[str, object] = {
        "from": round(begins + first / body.rate, 3),
        "to": round(begins + last / body.rate, 3),
        "travel_m": 0.0 if belt else round(float(np.linalg.norm(end - start)), 3),
        "turn_degrees": round(float(np.degrees(move.yaw)), 1),
    }
    if fps:
        duration = max(round(ring.motion.duration * fps), 1) / fps
        ring = ring.with_poses(ring.motion.poses, ring.down, ring.last / duration)
    gait = None if belt_of(ring) else gait_of_loop(ring, move.yaw)
    ring = in_place(ring, move) if cycling.in_place or belt else ring
    is_humanoid = set(REQUIRED) <= applied.roles.keys()
    home = (
        0j if is_humanoid else as_complex(ring.motion.placed(applied.standing[None])[0, ring.hips])
    )
    offset = complex(home - as_complex(ring.motion.world[0, ring.hips]))
    ring, tracks = ring.moved(0.0, offset, 0.0), _shifted(applied.footage, tracks, offset)
    tracks = tuple(
        track.between(0, track.times[-1], ring.motion.duration).closed(cycling.blend / 2)
        for track in tracks
    )
    made = _joined(replace(applied.footage, tracks=tracks), ring, **report)
    return replace(
        made, footage=replace(made.footage, gait=gait), skipped=begins + first / body.rate
    )


def _stride(whole: _Cut, applied: Applied, cycling: Cycling) -> _Cut | None:
    """Finds one stride to loop, or returns None.

    A creature's stride is that of its hindmost leg on the chosen side. In a clip that already
    loops, the stride may cross the clip's end.
    """
    body, tracks, side = whole.body, whole.tracks, cycling.foot.replace("auto", "left")
    if not (legs := [number for number, leg in enumerate(body.legs) if leg.side == side]):
        return None
    motion, belt, once = body.motion, belt_of(body), body.motion.duration
    if belt:
        motion = moved(motion, body.hips, 0.0, -belt * motion.times)
    if once <= AROUND and (step := loop_step(motion)):
        motion = moved(surrounded(motion, body.hips, step)[0], body.hips, step.yaw, step.offset)
        tracks = spliced(spliced(tracks, tracks, once), tracks, 2 * once)
    if motion is not body.motion:
        body = JoinMotion.of(motion, applied.roles, applied.standing)
    if not (stride := best_stride(body, legs[-1], cycling.shortest)):
        return None
    return _Cut(body, *stride, tracks, whole.begins - stride[0] // whole.last * once, belt)


def derive_take(
    store: Store, number: int, takes: list[Take], name: str, joining: Joining, progress: Progress
) -> Take:
    """Writes a new take that is the join of these takes, or the cycle of the first."""
    parts = []
    for take in takes:
        character, footage = take_footage(store, take)
        applied = Applied(footage, {}, footage.plain.rest, roles_in(character, footage))
        parts.append((take.name, applied))
    made = (
        cycle(*parts[0], joining)
        if isinstance(joining, Cycling)
        else join(parts, joining, progress)
    )
    face = face_of(made.footage, made.footage.motion.times)
    clip = replace(clip_of(character, made.footage.motion), face=face)
    begins = takes[0].place_in_shot + made.skipped
    return write_take(store, number, name, character.rig, clip, begins)


def _rate(motion: Motion) -> float:
    rate = motion.rate if motion.is_even else round(motion.rate)
    return rate * float(np.ceil(_SLOWEST / max(rate, 1e-3) - 1e-3))


def _body(name: str, applied: Applied, rate: float) -> JoinMotion:
    motion = applied.footage.plain
    with concerning(name):
        if motion.duration < SHORTEST_PART:
            raise PuppetError(f"lasts {motion.duration:.2f} s, and a join needs {SHORTEST_PART} s")
        times = motion.whole_frames(rate)
        even = replace(motion.at(times * motion.duration / times[-1]), times=times)
        return JoinMotion.of(even, applied.roles, applied.standing)


def _is_same_skeleton(one: Motion, other: Motion) -> bool:
    if one.names != other.names or not np.array_equal(one.parents, other.parents):
        return False
    fixed = ~(one.moving | other.moving)[:, TRANSLATION]
    bones = [motion.poses[0, :, TRANSLATION][fixed] for motion in (one, other)]
    near = 1e-3 * abs(bones[0]).max(initial=0)
    return np.allclose(one.space, other.space) and np.allclose(bones[0], bones[1], atol=near)


def _tracks(applied: Applied, body: JoinMotion, first: int, last: int) -> tuple[GltfTrack, ...]:
    """A clip's tracks between two frames of `body`, stretched to whole frames as `body` was."""
    start, end = (applied.footage.motion.duration * frame / body.last for frame in (first, last))
    duration = (last - first) / body.rate
    return tuple(track.between(start, end, duration) for track in applied.footage.tracks)


def _shifted(footage: Footage, tracks: tuple[GltfTrack, ...], by: complex) -> tuple[GltfTrack, ...]:
    """Moves animated props and cameras with the body, unless a parent already carries them."""
    scene, way = Scene(footage.gltf), FROM_GLTF[:3, :3].T @ (by.real, by.imag, 0)
    movers = {track.channel[0] for track in tracks if track.channel[1] == "translation"}
    carriers, shifted = movers.union(scene.joint_nodes), []
    for track in tracks:
        node, path = track.channel
        above = parent = -1 if node is None else scene.parents[node]
        while above >= 0 and above not in carriers:
            above = scene.parents[above]
        if path == "translation" and above < 0:
            offset = np.linalg.pinv(scene.matrices.get(parent, np.eye(4))[:3, :3]) @ way
            track = replace(track, values=(track.values + offset).astype(np.float32))
        shifted.append(track)
    return tuple(shifted)


def _joined(model: Footage, body: JoinMotion, **report: object) -> Joined:
    slide = {"added_foot_slide_mm": round(1000 * body.slid, 2)}
    return Joined(model.with_plain(body.motion), report | slide)
