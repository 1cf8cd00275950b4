"""From the landmarks of MediaPipe's face mesh to a face's channels.

Each channel is how far a distance has changed from the same face at rest. Distances are measured
in the head's own axes, over the span of the eyes, so that neither range nor turn changes them.
"""

import numpy as np

from hand_puppet_nodes.face.channels import HEAD, limited
from hand_puppet_nodes.geometry.compiled import Floats
from hand_puppet_nodes.geometry.filters import OneEuro

LANDMARKS = 478  # with the irises

# Pairs are the face's own left, then its right.
_OUTER_CORNER, _INNER_CORNER, _IRIS = [263, 33], [362, 133], [473, 468]
_UPPER_LID, _LOWER_LID = [386, 159], [374, 145]
_INNER_BROW, _OUTER_BROW, _MOUTH_CORNER = [336, 107], [334, 105], [291, 61]
_UPPER_LIP, _LOWER_LIP = 13, 14
_TEMPLE, _FOREHEAD, _UNDER_NOSE = [454, 234], 10, 2
# Those that no expression moves: the temples, the forehead, the nose and the eyes' corners.
_SKULL = [*_TEMPLE, 356, 127, _FOREHEAD, 338, 109, 168, 6, 195, 4, *_OUTER_CORNER, *_INNER_CORNER]

_REST_PICTURES = 8  # of which the median is the face at rest
_CUTOFF, _RESPONSIVENESS = 1.5, 4.0
# Of a channel's range, within which it stays at rest. A turn of the head bends the mesh a little.
_SLACK, _SLACK_PER_RADIAN, _MOST_SLACK = 0.1, 1.0, 0.5
# A whole movement, in spans of the eyes' outer corners, which is about 90 mm.
_JAW, _SMILE, _FROWN, _PUCKER, _BROW_UP, _BROW_DOWN = 0.3, 0.1, 0.05, 0.07, 0.05, 0.05
_EYEBALL = (1.0, 0.1, 0.06)  # how far an iris moves for a radian; its corners move up with it
_SHUT, _WIDE = 0.6, 0.35  # of the eye's opening at rest; the mesh's lids never quite meet


class FaceReader:
    """Measures a face's channels. The first pictures, and those after `rest`, are its neutral."""

    def __init__(self) -> None:
        self._resting: list[Floats] = []
        self._filter: OneEuro | None = None

    def rest(self) -> None:
        self._resting.clear()

    def step(self, pixels: Floats, dt: float) -> dict[str, float]:
        """The channels for (478, 3) landmarks in pixels: right, down and away from the camera.

        The result is empty if the landmarks cannot be a face.
        """
        from scipy.spatial.transform import Rotation  # slow to import

        seen = np.column_stack([-pixels[:, 2], pixels[:, 0], -pixels[:, 1]])  # as the face has it
        seen -= seen[_SKULL].mean(axis=0)
        across, up = np.subtract(*seen[_TEMPLE]), seen[_FOREHEAD] - seen[_UNDER_NOSE]
        if not min(float(np.linalg.norm(np.cross(across, up))), _span(seen)) > 1:
            return {}
        seen /= np.linalg.norm(seen[_SKULL])
        if len(self._resting) < _REST_PICTURES:
            self._resting.append(seen)
            self._rest = np.median(self._resting, axis=0)
            self._upright = Rotation.align_vectors(np.eye(3)[1:], [across, up], [np.inf, 1])[0]
        rotation = Rotation.align_vectors(seen[_SKULL], self._rest[_SKULL])[0]
        rest, now = self._upright.apply(self._rest), (self._upright * rotation.inv()).apply(seen)
        aside = float(np.hypot(*rotation.as_rotvec()[1:]))
        slack = min(_SLACK + _SLACK_PER_RADIAN * aside, _MOST_SLACK)
        values = _expression(rest / _span(rest), now / _span(rest), slack)
        values |= dict(zip(HEAD, rotation.as_euler("xyz").tolist(), strict=True))
        self._filter = self._filter or OneEuro(_CUTOFF, np.full(len(values), _RESPONSIVENESS))
        steady = self._filter.step(np.array([*values.values()]), dt)
        return limited(dict(zip(values, steady.tolist(), strict=True)))


def _span(face: Floats) -> float:
    return float(np.linalg.norm(np.subtract(*face[_OUTER_CORNER])))


def _expression(rest: Floats, now: Floats, slack: float) -> dict[str, float]:
    moved = now - rest
    eyes = (moved[_INNER_CORNER] + moved[_OUTER_CORNER]) / 2
    at_rest, opening = (face[_UPPER_LID, 2] - face[_LOWER_LID, 2] for face in (rest, now))
    opened = opening / np.maximum(at_rest, 0.02) - 1
    inner, outer = (moved[brow, 2] - eyes[:, 2] for brow in (_INNER_BROW, _OUTER_BROW))
    jaw = moved[_UPPER_LIP, 2] - moved[_LOWER_LIP, 2]
    widened = np.subtract(*moved[_MOUTH_CORNER, 1]) / 2
    raised = moved[_MOUTH_CORNER, 2] + 0.4 * max(jaw, 0.0)  # the jaw takes them part way down
    sided = {
        "eyeBlink": -opened / _SHUT,
        "eyeWide": opened / _WIDE,
        "browOuterUp": outer / _BROW_UP,
        "browDown": -(inner + outer) / 2 / _BROW_DOWN,
        "mouthSmile": (raised + max(widened, 0.0)) / _SMILE,
        "mouthFrown": -raised / _FROWN,
    }
    weights = {
        name + side: value
        for name, pair in sided.items()
        for side, value in zip(("Left", "Right"), pair, strict=True)
    }
    weights |= {"jawOpen": jaw / _JAW, "browInnerUp": inner.mean() / _BROW_UP}
    weights["mouthPucker"] = -widened / _PUCKER - max(jaw, 0.0) / _JAW
    # An iris cannot be seen under a closed lid.
    seen = np.clip(2 + 2 * opened / _SHUT, 0, 1)[:, None]
    _, left, up = (seen * (moved[_IRIS] - eyes)).sum(axis=0) / max(seen.sum(), 1) / _EYEBALL
    taut = {name: float(value - slack) / (1 - slack) for name, value in weights.items()}
    return taut | {"gazeYaw": float(left), "gazePitch": float(-up)}
