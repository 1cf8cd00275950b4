"""The measures of a gait and of a jump, from joints alone, for ours and for captured ones alike."""

import numpy as np
from scipy.signal import find_peaks
from scipy.spatial.transform import Rotation

from hand_puppet_nodes.formats.clip_settings import Reading
from hand_puppet_nodes.formats.rig_motion import clip_of
from hand_puppet_nodes.pipeline.applying import apply_clip
from hand_puppet_nodes.pipeline.clips import open_clip
from tests.performance.marionette.gait import knee_angles, matrices
from tests.support.data import data_file

_SAMPLES = 100


def retargeted(name, character, clip=""):
    applied = apply_clip(open_clip(data_file(name), Reading(clip=clip)), character, {})
    return clip_of(character, applied.footage.motion)


def curves(rig, poses):
    """Each (frames,), or (frames, 3) for a place. Angles are degrees."""
    poses = np.asarray(poses, float)
    moves, at = matrices(rig, poses), {r: poses[:, j, :3] for r, j in rig.roles.items()}
    found = {"pelvis": (at["leftUpperLeg"] + at["rightUpperLeg"]) / 2}
    pelvis = rig.skeleton.fork(*rig.pair("UpperLeg"))
    parts = {"pelvis": pelvis, "chest": rig.chest, "head": rig.roles["head"]}
    for part, joint in (parts | {"foot": rig.roles["leftFoot"]}).items():
        angles = np.unwrap(Rotation.from_matrix(moves[:, joint, :, :3]).as_euler("ZXY"), axis=0)
        for name, angle in zip(("yaw", "roll", "pitch"), np.degrees(angles).T, strict=True):
            found[f"{part} {name}"] = angle
    for side, knee in zip(("left", "right"), knee_angles(rig, poses).T, strict=True):
        upper = at[side + "LowerArm"] - at[side + "UpperArm"]
        lower = at[side + "Hand"] - at[side + "LowerArm"]
        bend = np.arctan2(np.linalg.norm(np.cross(upper, lower), axis=1), (upper * lower).sum(1))
        found |= {f"{side} knee": knee, f"{side} elbow": np.degrees(bend)}
        found |= {f"{side} arm": upper, f"{side} foot": at[side + "Foot"]}
    return found


def strides(rig, times, poses):
    """Each whole stride's curves, evenly sampled from one forward swing of a foot to its next."""
    found = curves(rig, poses)
    yaw, apart = np.radians(found["pelvis yaw"]), found["left foot"] - found["right foot"]
    lead = apart[:, 0] * np.cos(yaw) + apart[:, 1] * np.sin(yaw)
    peaks = (find_peaks(way * lead, prominence=0.4 * np.ptp(lead))[0] for way in (1, -1))
    ends = times[max(peaks, key=len)]
    for start, end in zip(ends, ends[1:]) if len(ends) > 1 else [times[[0, -1]]]:  # noqa: B905, RUF007
        moments = np.linspace(start, end, _SAMPLES + 1)
        yield {"time": moments - start} | {
            name: np.apply_along_axis(lambda one, at=moments: np.interp(at, times, one), 0, values)
            for name, values in found.items()
        }


def measures(rig, times, poses):
    """The median over whole strides, peak to peak. Lengths are millimetres."""
    each = [_measured(rig, stride) for stride in strides(rig, np.asarray(times), poses)]
    return {name: float(np.median([one[name] for one in each])) for name in each[0]}


def _measured(rig, stride):
    def steadied(values):  # without what its travel and its turning add
        return values - np.linspace(values[0], values[-1], len(values))

    yaw = stride["pelvis yaw"]
    heading = np.radians(yaw - steadied(yaw) + steadied(yaw).mean())
    ahead = np.column_stack([np.cos(heading), np.sin(heading), 0 * heading])
    left = np.cross((0, 0, 1), ahead)
    way = np.r_[0, (np.diff(stride["pelvis"], axis=0) * ahead[1:]).sum(axis=1).cumsum()]
    feet = [stride[f"{side} foot"] - stride["pelvis"] for side in ("left", "right")]
    backwards = [np.gradient((foot * ahead).sum(axis=1)) < 0 for foot in feet]
    heights = [stride[f"{side} foot"][:, 2] for side in ("left", "right")]
    down = [back & (z < np.median(z)) for back, z in zip(backwards, heights, strict=True)]
    across = [(foot * left).sum(axis=1)[on].mean() for foot, on in zip(feet, down, strict=True)]
    arms = [stride[f"{side} arm"] for side in ("left", "right")]
    swings = [np.degrees(np.arctan2((arm * ahead).sum(axis=1), -arm[:, 2])) for arm in arms]
    knees = [stride[f"{side} knee"] for side in ("left", "right")]
    return {
        "speed": way[-1] / stride["time"][-1],
        "pelvis rise": 1000 * np.ptp(stride["pelvis"][:, 2]),
        "pelvis surge": 1000 * np.ptp(steadied(way)),
        "pelvis tilt": np.ptp(stride["pelvis pitch"]),
        "pelvis yaw": np.ptp(steadied(yaw)),
        "chest pitch": np.ptp(stride["chest pitch"]),
        "chest yaw": np.ptp(steadied(stride["chest yaw"])),
        "head pitch": np.ptp(stride["head pitch"]),
        "yaw correlation": np.corrcoef(steadied(yaw), steadied(stride["chest yaw"]))[0, 1],
        "least knee bend": min(knee[on].min() for knee, on in zip(knees, down, strict=True)),
        "most knee bend": max(map(np.max, knees)),
        "step": way[-1] / 2 / rig.leg_length,
        "step width": 1000 * (across[0] - across[1]),
        "arm swing": np.mean([np.ptp(swing) for swing in swings]),
        "elbow bend": np.mean([stride["left elbow"], stride["right elbow"]]),
        "lean": stride["chest pitch"].mean(),
    }


def jumps(rig, times, poses):
    """The measures of each flight of more than a quarter of a second."""
    poses, times = np.asarray(poses, float), np.asarray(times)
    found = curves(rig, poses)
    feet = [joint for ankle in rig.pair("Foot") for joint in rig.skeleton.subtree(ankle)]
    lowest = (poses[:, feet, 2] - rig.skeleton.positions[feet, 2]).min(axis=1)
    pelvis, rate = found["pelvis"], (len(times) - 1) / np.ptp(times)
    standing = rig.skeleton.positions[rig.roles["leftUpperLeg"], 2]
    edges = np.flatnonzero(np.diff(np.r_[0, lowest > 0.05 * rig.leg_length, 0])).reshape(-1, 2)
    for start, end in edges[np.diff(edges)[:, 0] > 0.25 * rate]:
        before, after = slice(max(start - round(rate), 0), start), slice(end, end + round(rate))
        yield {
            "take-off": times[start],
            "flight": (end - start) / rate,
            "height": 1000 * (pelvis[start:end, 2].max() - standing),
            "distance": 1000 * np.linalg.norm((pelvis[end - 1] - pelvis[start])[:2]),
            "gravity": -2 * np.polyfit(times[start:end] - times[start], pelvis[start:end, 2], 2)[0],
            "crouch": 1000 * (standing - pelvis[before, 2].min()),
            "lean in the crouch": found["chest pitch"][before].max(),
            "give": 1000 * (standing - pelvis[after, 2].min()),
        }
