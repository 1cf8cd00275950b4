"""Maps for the real marker takes, and synthetic markers on the real Leap takes."""

import json
from collections import defaultdict
from functools import cache

import numpy as np
from scipy.spatial.transform import Rotation

from hand_puppet_nodes.formats.markers import read_markers
from hand_puppet_nodes.performance.fingers.markers import ROLES, HandMap, MarkerTake
from hand_puppet_nodes.performance.fingers.reconstruction import Reconstruction
from hand_puppet_nodes.performance.fingers.sets import FULL, SETS, STATIC
from hand_puppet_nodes.performance.fingers.settings import Reconstructing
from hand_puppet_nodes.performance.hands.frame import FINGERS, Side
from tests.support.data import data_file, recording

GUITAR = {
    f"{finger}_{place}": f"R-{letter}{number}"
    for finger, letter in zip(FINGERS, "ABCDE", strict=True)
    for place, number in (("proximal", 3), ("middle", 2), ("tip", 1))
} | {"back": ["R-Wan-nei", "R-Wan-1", "R-Wan-2", "R-Wan-wai"]}
GLOVE = {f"{f}_{place}": f"{f}_{place}" for f in FINGERS for place in ("middle", "tip")} | {
    "back": ["hand_top", "hand_left", "hand_right"]
}
REAL = {"guitar": ("guitar_Pick1.csv", GUITAR), "glove": ("glove_qualisys.tsv", GLOVE)}
LEAP_TAKES = ("fingers_bending.json", "grab.json", "pinch.json", "orion_pinch.json")
CHAINS = np.add.outer((2, 7, 12, 17, 22), range(4))

_BACK = [(0.0, 0.015, 0.02), (-0.005, -0.02, 0.02), (-0.045, 0.02, 0.015), (-0.045, -0.02, 0.015)]


@cache
def real_take(name):
    file, roles = REAL[name]
    take = read_markers(data_file(f"markers/{file}"), 120)
    own = {role: take.names.index(roles[role]) for role in ROLES if role in roles}
    return take, HandMap(Side.RIGHT, own, tuple(map(take.names.index, roles["back"])))


def _units(vectors):
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)


@cache
def marked(name, skin=0.009):
    """The hand longest in view: its take, its map, and its (frames, 5, 4, 3) true joints."""
    tracks = defaultdict(list)
    for frame in recording(name):
        for hand in frame.hands:
            tracks[hand.id].append((frame.stamp, hand))
    stamps, hands = zip(*max(tracks.values(), key=len), strict=True)
    joints, side = np.array([hand.joints for hand in hands], float), hands[0].side
    palms = Rotation.from_quat([hand.rotation for hand in hands]).as_matrix()
    chains, thumbward = joints[:, CHAINS], 1 if side is Side.RIGHT else -1
    bones = _units(np.diff(chains, axis=2))
    hinges = np.array([(-0.3, 0.3, -0.9 * thumbward), *[(0, 1, 0)] * 4])
    hinges[0, 0] *= thumbward
    hinges = hinges @ palms.mT + 0.3 * np.cross(bones[:, :, :-1], bones[:, :, 1:]).sum(axis=2)
    backs = _units(np.cross(bones, hinges[:, :, None]))
    places = chains[:, :, :3] + np.diff(chains, axis=2) * np.array([[0.55], [0.5], [0.8]])
    bases = chains[:, :, :1] + skin * palms[:, None, None, :, 2]
    markers = np.concatenate([bases, places + skin * backs], axis=2).reshape(-1, 20, 3)
    points = np.hstack([markers, joints[:, :1] + _BACK @ palms.mT])
    points += np.random.default_rng(0).normal(0, 0.0002, points.shape)
    take = MarkerTake((*ROLES, *"abcd"), 1e9 / np.median(np.diff(stamps)), points)
    return (
        take,
        HandMap(side, {role: ROLES.index(role) for role in ROLES}, (20, 21, 22, 23)),
        chains,
    )


def wearing(name, markers, **options):
    """With that set's markers and no others, so that they alone calibrate it too."""
    take, full, truth = marked(name, **options)
    worn = SETS[FULL if markers == STATIC else markers].ravel()
    own = HandMap(full.side, {r: at for r, at in full.roles.items() if worn[at]}, full.back)
    return Reconstruction((take, own), None, Reconstructing()), truth


def errors(solved, truth):
    """The mean millimetres of its hinges and tips, and the mean degrees of its bones."""
    chains = solved.joints[:, CHAINS]
    cosines = (_units(np.diff(chains, axis=2)) * _units(np.diff(truth, axis=2))).sum(axis=3)
    millimetres = 1000 * np.linalg.norm(chains - truth, axis=3)[:, :, 1:].mean()
    return millimetres, np.degrees(np.arccos(cosines.clip(-1, 1))).mean()


def marker_files(folder):
    """A grabbing hand's markers and their map, as the arguments of `launch fingers`."""
    take, hand, _ = marked("grab.json")
    names = ",".join(f"{name}_{axis}" for name in take.names for axis in "xyz")
    rows = take.points.reshape(len(take.points), -1)
    np.savetxt(folder / "grab.csv", rows, "%.5f", ",", header=names, comments="")
    roles = {role: role for role in hand.roles} | {"back": [*"abcd"]}
    (folder / "map.yaml").write_text(json.dumps({"right": roles}))
    return "markers:=grab.csv", "map:=map.yaml", "rate:=60"
