"""When each foot comes down, and how fast the body goes, for an engine's sounds and blends."""

from dataclasses import dataclass, replace

import numpy as np

from hand_puppet_nodes.geometry.compiled import Flags, Floats
from hand_puppet_nodes.geometry.signals import runs, slopes, tidied
from hand_puppet_nodes.motion.in_place import steadied
from hand_puppet_nodes.motion.joins.body import FloorMove, JoinMotion, as_complex
from hand_puppet_nodes.motion.loops import loop_step, moved, surrounded
from hand_puppet_nodes.motion.motion import Motion
from hand_puppet_nodes.rig.roles import Roles

_SHORTEST_SWING = 0.1  # seconds
_AT_THE_SEAM = 0.04  # seconds, within which a step is taken to begin the loop
_LEAST_STEP = 0.08  # leg lengths that a foot goes while it is up
_SLOWEST_BELT = 0.25  # leg lengths a second
_LONG, _ENOUGH = 60.0, 30  # seconds, past which so many frames a second will do


@dataclass(frozen=True)
class Gait:
    loop: bool
    speed: float  # over the ground; on the spot, that at which its feet would stay planted
    footsteps: tuple[tuple[float, str], ...]  # seconds, and a side or a creature's joint

    @property
    def extras(self) -> dict[str, object]:
        steps = [{"time": round(time, 4), "foot": foot} for time, foot in self.footsteps]
        return {"loop": self.loop, "speed": round(self.speed, 3), "footsteps": steps}


def gait_of(motion: Motion, roles: Roles, standing: Floats) -> Gait:
    """Measures a motion's footsteps and speed. `roles` may be a creature's, or none."""
    step, duration = loop_step(motion), motion.duration
    body = JoinMotion.of(_even(motion), roles, standing)
    if belt := belt_of(body):
        offsets = -belt * body.motion.times
        body = JoinMotion.of(moved(body.motion, body.hips, 0.0, offsets), roles, standing)
        step = step and FloorMove(step.yaw, step.offset - belt * duration)
    if step:
        whole, _, own = surrounded(body.motion, body.hips, step)
        down = JoinMotion.of(whole, roles, standing).down[own]
        return gait_of_loop(replace(body, down=down), step.yaw)
    times, hips = body.motion.times, body.motion.world[:, body.hips]
    path = steadied(hips[:, 0], times) + 1j * steadied(hips[:, 1], times)
    steps = [landings(body, leg) for leg in range(len(body.legs))]
    return Gait(False, float(abs(np.diff(path)).sum()) / duration, _named(body, steps))


def gait_of_loop(loop: JoinMotion, yaw: float) -> Gait:
    """Measures the footsteps and speed of a loop that travels, and whose contacts are known."""
    start, end = as_complex(loop.motion.world[[0, -1], loop.hips])
    arc = abs(end - start) / np.sinc(yaw / (2 * np.pi))
    step = FloorMove(yaw, complex(end - start * np.exp(1j * yaw)))
    whole, frames, own = surrounded(loop.motion, loop.hips, step)
    around = replace(loop, motion=whole, down=loop.down[frames % loop.last])
    near, steps = round(_AT_THE_SEAM * loop.rate), []
    for leg in range(len(loop.legs)):
        found = (frame - own.start for frame in landings(around, leg))
        steps.append([f * (f > near) for f in found if -near <= f < loop.last - near])
    return Gait(True, float(arc) / loop.motion.duration, _named(loop, steps))


def landings(body: JoinMotion, leg: int) -> list[int]:
    """The frames at which that foot comes down after a step."""
    down = body.down[:, leg].any(axis=1) if body.is_humanoid else _is_down(body, leg)
    down = tidied(np.asarray(down), _SHORTEST_SWING * body.rate, 0)
    path = body.motion.world[:, body.legs[leg].end, :3]
    return [
        swing.stop
        for swing in runs(~down)
        if swing.stop < len(down)
        and np.linalg.norm(path[swing] - path[swing.stop], axis=1).max() > _LEAST_STEP * body.size
    ]


def belt_of(body: JoinMotion) -> complex:
    """The velocity of the ground under a body that walks on the spot, as x + iy; or else 0."""
    world, times = body.motion.world, body.motion.times
    start, end = as_complex(world[[0, -1], body.hips])
    if not body.legs or abs(end - start) > _SLOWEST_BELT * body.size * min(times[-1], 1):
        return 0j
    velocities = []
    for leg in body.legs:
        places, rotations = leg.foot(body.motion)
        soles, balls = places[:, 2] + leg.sole(rotations), leg.paths(body.motion)[:, 1]
        velocities.append(slopes(balls, times)[soles <= np.percentile(soles, 20), :2])
    belt = complex(*np.median(np.concatenate(velocities), axis=0))
    return belt * (abs(belt) > _SLOWEST_BELT * body.size)


def _is_down(body: JoinMotion, number: int) -> Flags:
    """When a creature's paw is down. At a run it is never still enough to count as a contact."""
    leg, times = body.legs[number], body.motion.times
    balls, hips = leg.paths(body.motion)[:, 1], body.motion.world[:, body.hips, :3]
    own, pace = (np.linalg.norm(slopes(one, times)[:, :2], axis=1) for one in (balls, hips))
    is_low = balls[:, 2] < np.percentile(balls[:, 2], 5) + 2 * _LEAST_STEP * body.size
    return np.asarray(body.down[:, number].any(axis=1) | (is_low & (own < 0.6 * pace)))


def _even(motion: Motion) -> Motion:
    if not motion.is_even:
        frames = max(round(motion.duration * np.clip(motion.rate, _ENOUGH, 2 * _ENOUGH)), 2)
        return motion.at(np.linspace(0, motion.duration, frames + 1))
    if motion.duration <= _LONG:
        return motion
    step = max(int(motion.rate // _ENOUGH), 1)
    return replace(motion, times=motion.times[::step], poses=motion.poses[::step])


def _named(body: JoinMotion, steps: list[list[int]]) -> tuple[tuple[float, str], ...]:
    motion = body.motion
    feet = [leg.side if body.is_humanoid else motion.names[leg.end] for leg in body.legs]
    pairs = zip(feet, steps, strict=True)
    return tuple(sorted((float(motion.times[at]), foot) for foot, own in pairs for at in own))
