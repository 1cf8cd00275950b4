"""Finding the faults of a motion. Lengths here are in leg lengths, unless they say otherwise."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
from scipy import ndimage

from hand_puppet_nodes.cleaning.feet import end_name, slips, stances
from hand_puppet_nodes.cleaning.physics import centre_of_mass, overhang
from hand_puppet_nodes.cleaning.settings import Fault, Finding
from hand_puppet_nodes.cleaning.shaping import bends
from hand_puppet_nodes.cleaning.smoothing import filtered, without_pops
from hand_puppet_nodes.cleaning.subject import Subject, facing, path, soles
from hand_puppet_nodes.geometry.compiled import Flags, Floats
from hand_puppet_nodes.geometry.rotations import units
from hand_puppet_nodes.geometry.signals import runs, slopes, smoothed, tidied
from hand_puppet_nodes.geometry.vectors import UP
from hand_puppet_nodes.motion.joins.body import about_vertical
from hand_puppet_nodes.motion.motion import JOINT
from hand_puppet_nodes.motion.parts import ROOT, Parts

_SLIDE, _SUNK, _THROUGH, _OVERHANG = 0.035, 0.035, 0.04, 0.12
_SHAKE, _POP, _SLOW, _BEARING = 0.004, 0.025, 0.3, 0.008
_HASTE = 0.15  # of its move in a frame, by which quick motion strays from a smooth curve
_KNEE_POP, _NEAR_STRAIGHT = np.radians([5, 25])
_SHAKE_CUTOFF = 12.0  # hertz
_MARGIN, _GAP, _WINDOW, _LEAN = 0.2, 0.2, 0.25, 0.3  # seconds
_GRAVITY = 9.81
_TOOLS: dict[Fault, Any] = {"foot_slide": "plant", "knee_pop": "smooth", "jitter": "smooth"}


def check(subject: Subject) -> list[Finding]:
    """Every fault that is found in a motion, in the order of their starts."""
    if len(subject.motion.times) < 2:
        return []
    checks = [_slides, _penetrations, _knee_pops, _jitters]
    checks += [_through_the_trunk, _off_balance] if subject.rig.is_humanoid else []
    return sorted((one for find in checks for one in find(subject)), key=lambda one: one.start)


def _finding(
    subject: Subject, kind: Fault, run: slice, part: str, magnitude: float, **arguments: str
) -> Finding:
    """A finding for these frames. Its tool's range has a margin in which to ease in and out."""
    times = subject.motion.times
    start, end = float(times[run.start]), float(times[run.stop - 1])
    span = {
        "start": round(max(start - _MARGIN, 0), 3),
        "end": round(min(end + _MARGIN, float(times[-1])), 3),
    }
    tool: Any = "offset" if "move" in arguments else _TOOLS.get(kind, "plant")
    is_angle = kind == "knee_pop"
    magnitude = round(float(np.degrees(magnitude) if is_angle else 1000 * magnitude), 1)
    unit: Any = "degrees" if is_angle else "mm"
    return Finding(
        kind, round(start, 3), round(end, 3), part, magnitude, unit, tool, span | arguments
    )


def _spans(subject: Subject, flags: Flags, shortest: float = 0.0) -> list[slice]:
    return runs(tidied(flags, _GAP * subject.motion.rate, shortest * subject.motion.rate))


def _move(subject: Subject, frame: int, way: Floats) -> str:
    """A world vector as the offset tool's `move` argument, relative to the body's heading."""
    own = about_vertical(-float(subject.headings[frame])).apply(way)
    return ",".join(f"{round(metres, 3) + 0:g}" for metres in own.tolist())


def _slides(subject: Subject) -> Iterator[Finding]:
    for leg, stance in zip(subject.legs, stances(subject), strict=True):
        steps, heights = slips(subject, leg, *leg.foot(subject.motion)), soles(subject.motion, leg)
        for run in runs(stance):
            # A sole that is landing or leaving is not sliding.
            down = heights[run] < np.percentile(heights[run], 30) + _BEARING * subject.size
            down[1:] &= down[:-1].copy()
            down[0] = False
            slid = np.linalg.norm(np.cumsum(steps[run] * down[:, None], axis=0), axis=1).max()
            if slid > _SLIDE * subject.size:
                yield _finding(subject, "foot_slide", run, end_name(subject, leg), slid)


def _penetrations(subject: Subject) -> Iterator[Finding]:
    motion, least = subject.motion, _SUNK * subject.size
    for leg in subject.legs:
        depths = subject.level - soles(motion, leg)
        for run in _spans(subject, depths > least):
            name = end_name(subject, leg)
            yield _finding(subject, "floor_penetration", run, name, depths[run].max())
    feet = {joint for leg in subject.legs for joint in (leg.end, *leg.toes)}
    for part, joints in _parts(subject).items():
        joints = [j for j in joints if j not in feet and motion.kinds[j] == JOINT]
        depths = subject.floor - motion.world[:, joints, 2].min(axis=1, initial=np.inf)
        for run in _spans(subject, depths > least):
            move = f"0,0,{depths[run].max():.3f}"
            magnitude = depths[run].max()
            yield _finding(
                subject, "floor_penetration", run, part, magnitude, parts=part, move=move
            )


def _knee_pops(subject: Subject) -> Iterator[Finding]:
    """Finds knees that snap to or from straight, as they do when a foot is out of reach."""
    motion = subject.motion
    for leg in subject.legs:
        angles = bends(motion, leg)[:, None]
        snaps = abs(angles - filtered(motion, angles, _SHAKE_CUTOFF))[:, 0]
        straightest = ndimage.minimum_filter1d(angles[:, 0], 2 * round(0.03 * motion.rate) + 1)
        pops = abs(angles - without_pops(angles))[:, 0]
        flags = ((snaps > _KNEE_POP) & (straightest < _NEAR_STRAIGHT)) | (pops > 2 * _KNEE_POP)
        name = end_name(subject, replace(leg, end=leg.middle))
        for run in _spans(subject, flags):
            magnitude = np.maximum(snaps, pops)[run].max()
            parts = "legs" if subject.rig.is_humanoid else motion.names[leg.top]
            yield _finding(subject, "knee_pop", run, name, magnitude, parts=parts)


def _jitters(subject: Subject) -> Iterator[Finding]:
    """Finds shakes and pops. A part is measured from its parent, so as not to inherit any."""
    motion, window = subject.motion, 2 * round(_WINDOW * subject.motion.rate / 2) + 3
    for part, joints in _parts(subject).items():
        children, base = subject.rig.skeleton.children, int(motion.parents[joints[0]])
        tips = sorted({*joints, *(child for joint in joints for child in children[joint])})
        shakes = pops = np.zeros(len(motion.times))
        for tip in (j for j in tips if j not in joints or not children[j] or j == subject.hips):
            places = path(motion, tip)
            if subject.hips not in joints:
                places = facing(motion, base).inv().apply(places - path(motion, base))
            calm = filtered(motion, places, min(_SHAKE_CUTOFF, motion.rate / 3))
            allowed = _HASTE * np.linalg.norm(np.gradient(calm, axis=0), axis=1)
            strays = np.linalg.norm(places - calm, axis=1)
            shakes = np.maximum(shakes, strays * (strays > _SHAKE * subject.size + allowed))
            pops = np.maximum(pops, np.linalg.norm(places - without_pops(places), axis=1))
        lasting = ndimage.median_filter(shakes, window, mode="reflect") > 0
        flags = tidied(lasting, _GAP * motion.rate, window) | (pops > _POP * subject.size)
        for run in _spans(subject, flags):
            magnitude = np.maximum(shakes, pops)[run].max()
            yield _finding(subject, "jitter", run, part, magnitude, parts=part)


def _through_the_trunk(subject: Subject) -> Iterator[Finding]:
    """Finds forearms inside the trunk, taken as an elliptical cylinder from hips to shoulders."""
    motion, rig = subject.motion, subject.rig
    low, high = (
        np.mean([path(motion, joint) for joint in rig.pair(part)], axis=0)
        for part in ("UpperLeg", "UpperArm")
    )
    up, height = units(high - low), np.linalg.norm(high - low, axis=1)
    lefts = sum(subject.rotation(joint).apply((0, 1, 0)) for joint in (subject.hips, rig.chest))
    forward = units(np.cross(lefts, up))
    axes = np.stack([forward, np.cross(up, forward), up], axis=1)
    radii = rig.collision_shapes.trunk.half[:2]
    for side, arm in zip(("left", "right"), subject.arms, strict=True):
        elbow, wrist = path(motion, arm.middle), path(motion, arm.end)
        points = np.array([elbow, (elbow + wrist) / 2, wrist]) - low
        own = np.einsum("fij,pfj->pfi", axes, points)
        out = np.maximum(np.linalg.norm(own[..., :2] / radii, axis=2, keepdims=True), 1e-6)
        ways = (own[..., :2] + 1e-9) * np.maximum(1 / out - 1, 0)
        # Along the ray it may be far from a surface that is near.
        depths = np.minimum(np.linalg.norm(ways, axis=2), (1 - out[..., 0]) * min(radii) * 1.2)
        depths = np.minimum(depths, np.minimum(own[..., 2], height - own[..., 2]))
        for run in _spans(subject, depths.max(axis=0) > _THROUGH * subject.size):
            point, frame = np.unravel_index(depths[:, run].argmax(), depths[:, run].shape)
            at = run.start + int(frame)
            move, part = _move(subject, at, ways[point, at] @ axes[at, :2]), side + "Arm"
            magnitude = depths[point, at]
            yield _finding(
                subject, "limb_through_trunk", run, part, magnitude, parts=part, move=move
            )


def _off_balance(subject: Subject) -> Iterator[Finding]:
    """Finds a nearly still body with neither its centre of mass nor of pressure over its feet."""
    motion = subject.motion
    centres = smoothed(centre_of_mass(subject), 0.08 * motion.rate)
    velocities = slopes(centres, motion.times)
    heights = (centres @ UP - subject.floor)[:, None]
    ways = overhang(subject, centres)
    pushed = overhang(subject, centres - slopes(velocities, motion.times) * heights / _GRAVITY)
    magnitudes = np.minimum(np.linalg.norm(ways, axis=1), np.linalg.norm(pushed, axis=1))
    flags = (
        (magnitudes > _OVERHANG * subject.size) & subject.down.any(axis=(1, 2)) & ~subject.propped
    )
    flags &= np.linalg.norm(velocities, axis=1) < _SLOW * subject.size
    for run in _spans(subject, tidied(flags, 0, _LEAN * motion.rate)):
        at = run.start + int(magnitudes[run].argmax())
        move = _move(subject, at, np.r_[ways[at], 0])
        yield _finding(subject, "off_balance", run, ROOT, magnitudes[at], parts=ROOT, move=move)


def _parts(subject: Subject) -> dict[str, list[int]]:
    parts = Parts(subject.rig)
    return {name: joints for one in parts.offered for name, joints in parts.choose(one).items()}
