"""Converting MediaPipe's 21 landmarks to a `Hand`."""

import numpy as np
from scipy.spatial.transform import Rotation

from hand_puppet_nodes.geometry.compiled import Floats
from hand_puppet_nodes.performance.hands.frame import KNUCKLES, PALM, TIPS, WRIST, Hand, Side
from hand_puppet_nodes.performance.hands.model import local_joints

PALM_LANDMARKS = [0, 5, 9, 13, 17]  # the wrist and the fingers' knuckles
# Each landmark's joint, and the landmark at the other end of its bone.
JOINT_OF = [WRIST, *(joint for tip in TIPS for joint in range(tip - 3, tip + 1))]
_PARENTS = [0 if landmark % 4 == 1 else landmark - 1 for landmark in range(1, 21)]
_METACARPALS = [knuckle - 1 for knuckle in KNUCKLES[1:]]

_AVERAGE = local_joints(np.zeros(5))
_LEAST_SIZE = 20  # pixels, of all bones together


def bone_total(landmarks: Floats) -> float:
    """The summed length of a hand's bones, which measures its size in any pose."""
    return float(np.linalg.norm(landmarks[1:] - landmarks[_PARENTS], axis=1).sum())


AVERAGE_TOTAL = bone_total(_AVERAGE[JOINT_OF])


def at_unit_range(pixels: Floats, picture: tuple[int, int], focal: float) -> Floats | None:
    """Unprojects (21, 3) landmarks from pixels to our axes, with the camera at the origin.

    The palm is put at a distance of 1. Returns None if the landmarks cannot be a hand.
    """
    if not _LEAST_SIZE < bone_total(pixels) < np.inf:
        return None
    right, down = (pixels[:, :2] - np.array(picture) / 2).T
    rays = np.stack([np.full(len(pixels), -focal), right, -down], axis=1)
    lengths = np.linalg.norm(rays, axis=1)
    beyond = (pixels[:, 2] - pixels[PALM_LANDMARKS, 2].mean()) / lengths
    return np.asarray(rays * ((1 + beyond) / lengths)[:, None])


def to_hand(track: int, side: Side, landmarks: Floats, confidence: float) -> Hand:
    """Makes a `Hand` of (21, 3) landmarks in metres.

    MediaPipe has no palm or metacarpals, so an average hand's are fitted to the wrist and the
    knuckles.
    """
    average = _AVERAGE * (1, -1 if side is Side.LEFT else 1, 1)
    ours, seen = average[JOINT_OF][PALM_LANDMARKS], landmarks[PALM_LANDMARKS]
    rotation = Rotation.align_vectors(seen - seen.mean(axis=0), ours - ours.mean(axis=0))[0]
    joints = np.empty(average.shape, np.float32)
    unseen = [PALM, *_METACARPALS]
    joints[unseen] = rotation.apply(average[unseen] - ours.mean(axis=0)) + seen.mean(axis=0)
    joints[JOINT_OF] = landmarks
    return Hand(track, side, joints, rotation.as_quat().astype(np.float32), confidence)
