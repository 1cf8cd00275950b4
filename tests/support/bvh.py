"""A reader of clean BVH that shares no code with the product, and synthetic clips to feed both."""

import re
from functools import cache

import numpy as np
from scipy.spatial.transform import Rotation

from tests.support.data import data_file

# Metres in a unit, frames, and whether the first is a calibration pose.
CMU = 0.0254 / 0.45
CLIPS = {
    "cmu_12_01_walk.bvh": (CMU, 524, True),
    "cmu_05_20_dance.bvh": (CMU, 1096, True),
    "cmu_01_01_jumps.bvh": (CMU, 2752, True),
    "pirouette_daz.bvh": (0.01, 592, True),
    "perfume_dance.bvh": (0.01, 1300, True),
    "jackson_6ch_fingers.bvh": (0.01, 513, False),
    "mixamo.bvh": (0.01, 69, False),
    "mixed_orders_z_up.bvh": (0.0254, 75, False),
    "bandai_run.bvh": (0.01, 24, False),
    "bandai_walk_turn_left.bvh": (0.01, 102, False),
}


class Bvh:
    def __init__(self, text, unit=1.0):
        head, body = text.split("MOTION")
        numbers = re.sub("Frames:|Frame Time:", "", body).split()
        frames, self.step = int(numbers[0]), float(numbers[1])
        columns = iter(np.array(numbers[2:], float).reshape(frames, -1).T)
        self.names, self.parents, translations, rotations, stack = [], [], [], [], [-1]
        for word, *rest in filter(None, map(str.split, head.splitlines())):
            if word in ("ROOT", "JOINT", "End"):
                self.names.append(
                    self.names[stack[-1]] + "_End" if word == "End" else " ".join(rest)
                )
                self.parents.append(stack[-1])
                stack.append(len(self.names) - 1)
                rotations.append(np.tile(np.eye(3), (frames, 1, 1)))
            elif word == "OFFSET":
                translations.append(np.tile(np.array(rest, float), (frames, 1)))
            elif word == "}":
                stack.pop()
            for channel in rest[1:] if word == "CHANNELS" else ():
                axis, values = "XYZ".index(channel[0]), next(columns)
                if channel.endswith("position"):
                    translations[-1][:, axis] = values
                else:
                    rotations[-1] @= Rotation.from_rotvec(
                        np.outer(values, np.eye(3)[axis]), True
                    ).as_matrix()
        self.translations, self.rotations = (
            unit * np.stack(translations, axis=1),
            np.stack(rotations, axis=1),
        )
        self.times = np.arange(frames) * self.step
        self.places = self.placed(self.translations, self.rotations)
        self.paths = dict(zip(self.names, self.places.transpose(1, 0, 2), strict=True))

    def placed(self, translations, rotations):
        places, rotations = translations.copy(), rotations.copy()
        for joint, parent in enumerate(self.parents):
            if parent >= 0:
                places[:, joint] = places[:, parent] + np.einsum(
                    "fij,fj->fi", rotations[:, parent], translations[:, joint]
                )
                rotations[:, joint] = rotations[:, parent] @ rotations[:, joint]
        return places

    def greedy_linear_keys(self, tolerance, first):
        """How many are left by splitting each span at its worst frame, until all fit."""
        count, waiting = 2, [(first, len(self.times) - 1)]
        while waiting:
            a, b = waiting.pop()
            fractions = np.linspace(0, 1, b - a + 1)[:, None, None]
            arcs = Rotation.from_matrix(
                self.rotations[a].transpose(0, 2, 1) @ self.rotations[b]
            ).as_rotvec()
            rotations = self.rotations[a] @ Rotation.from_rotvec(
                (fractions * arcs).reshape(-1, 3)
            ).as_matrix().reshape(len(fractions), -1, 3, 3)
            places = self.placed(
                self.translations[a] + fractions * (self.translations[b] - self.translations[a]),
                rotations,
            )
            errors = np.linalg.norm(places - self.places[a : b + 1], axis=2).max(axis=1)
            if errors.max() > tolerance:
                count, worst = count + 1, a + int(errors.argmax())
                waiting += [(a, worst), (worst, b)]
        return count


@cache
def real(name):
    """In metres, with y up."""
    bvh = Bvh(data_file(f"bvh/{name}").read_text(), CLIPS[name][0])
    if "z_up" in name:
        bvh.paths = {joint: path[:, [0, 2, 1]] * (1, 1, -1) for joint, path in bvh.paths.items()}
    return bvh


def farthest(ours, theirs, frames=slice(None)):
    """Over all of their joints."""
    return max(
        np.linalg.norm(ours[name] - path[frames], axis=1).max() for name, path in theirs.items()
    )


XYZ = "Xposition Yposition Zposition"
ZXY = "Zrotation Xrotation Yrotation"


def bvh_text(joints, rows, step=1 / 30):
    """`joints` are (depth, name, offset, channels); a name of None is an end site."""
    lines, level = ["HIERARCHY"], 0
    for depth, name, offset, channels in [*joints, (0, "", (), "")]:
        lines += ["  " * closed + "}" for closed in range(level - 1, depth - 1, -1)]
        if name == "":
            break
        indent, level = "  " * depth, depth + 1
        lines += [
            indent + (f"{'JOINT' if depth else 'ROOT'} {name}" if name else "End Site"),
            indent + "{",
        ]
        lines.append(f"{indent}  OFFSET " + " ".join(map(str, offset)))
        lines += [f"{indent}  CHANNELS {len(channels.split())} {channels}".rstrip()] * bool(name)
    lines += ["MOTION", f"Frames: {len(rows)}", f"Frame Time: {step:.9f}"]
    return "\n".join(lines + [" ".join(f"{value:.6f}" for value in row) for row in rows]) + "\n"


THIGH, ANKLE, RATE = 0.42, 0.08, 60


def body_text(hips, angles):
    """T-posed, in metres. `angles` gives some joints' (frames, 3) degrees about z, x and y."""
    joints = [(0, "Hips", (0, 0, 0), f"{XYZ} {ZXY}")]
    for side, x in (("Left", 1), ("Right", -1)):
        offsets = ((0.09 * x, 0, 0), (0, -THIGH, 0), (0, -THIGH, 0), (0, -0.055, 0.13))
        parts = zip(("UpLeg", "Leg", "Foot", "ToeBase"), offsets, strict=True)
        joints += [(depth, side + part, at, ZXY) for depth, (part, at) in enumerate(parts, 1)]
        joints.append((5, None, (0, 0, 0.06), ""))
    joints += [(1, "Spine", (0, 0.12, 0), ZXY), (2, "Chest", (0, 0.2, 0), ZXY)]
    for side, x in (("Left", 1), ("Right", -1)):
        offsets = ((0.18 * x, 0.18, 0), (0.28 * x, 0, 0), (0.25 * x, 0, 0))
        parts = zip(("Arm", "ForeArm", "Hand"), offsets, strict=True)
        joints += [(depth, side + part, at, ZXY) for depth, (part, at) in enumerate(parts, 3)]
        joints.append((6, None, (0.15 * x, 0, 0), ""))
    joints += [
        (3, "Neck", (0, 0.22, 0), ZXY),
        (4, "Head", (0, 0.09, 0), ZXY),
        (5, None, (0, 0.2, 0), ""),
    ]
    tracks = [np.broadcast_to(angles.get(name, 0.0), hips.shape) for _, name, *_ in joints if name]
    return bvh_text(joints, np.hstack([hips, *tracks]), 1 / RATE)


def about_x(degrees):
    return np.outer(degrees, (0, 1, 0))


def walk(seconds=4, in_place=False, stair=0.0):
    """Along z at 0.8 m/s, rising by `stair` at each step.

    Returns its text and, for each side, exactly when that foot is down.
    """
    times = np.arange(seconds * RATE + 1) / RATE
    hips = np.column_stack(
        [0 * times, 0.86 + 0.01 * np.cos(4 * np.pi * (times - 0.3)), 0.8 * times]
    )
    hips[:, 1] += 2 * stair * (times - 0.3) - 0.6 * abs(stair)
    angles, down = {}, {}
    for side, lag, x in (("Left", 0, 1), ("Right", 0.5, -1)):
        stride, phase = np.divmod(times + lag, 1)
        swing = np.clip((phase - 0.6) / 0.4, 0, 1)
        strides = stride - lag + swing**2 * (3 - 2 * swing)
        ahead = 0.8 * (strides + 0.3) - hips[:, 2]
        below = hips[:, 1] - ANKLE - 0.1 * np.sin(np.pi * swing) - 2 * stair * strides
        bend = np.degrees(np.arccos(np.hypot(ahead, below) / (2 * THIGH)))
        thigh = -np.degrees(np.arctan2(ahead, below)) - bend
        legs = {"UpLeg": thigh, "Leg": 2 * bend, "Foot": -thigh - 2 * bend}
        angles |= {side + part: about_x(degrees) for part, degrees in legs.items()}
        angles[side + "Arm"] = np.outer(np.sin(2 * np.pi * phase), (0, 0, 25 * x)) + np.array(
            [-70 * x, 0, 0]
        )
        angles[side + "ForeArm"] = (0, 0, -30 * x)
        down[side.lower()] = swing == 0
    return body_text(hips[:1] + 0 * hips if in_place else hips, angles), down
