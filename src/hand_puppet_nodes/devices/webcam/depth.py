"""How far a hand is from the camera, from how large it looks.

Bending the fingers changes that size too, by a fifth for a fist. So a change of size counts at once
only while the hand keeps its shape; otherwise it is set aside, and let in slowly.
"""

import math

import numpy as np
from scipy.spatial.transform import Rotation

from hand_puppet_nodes.devices.webcam.shape import AVERAGE_TOTAL, bone_total
from hand_puppet_nodes.geometry.compiled import Floats

_RESHAPING = 0.05  # metres a second, of the average landmark, at which half is set aside
_LETTING_IN = 5.0  # seconds
_MOST_ASIDE = 0.25  # as a logarithm
_SMOOTHING = 0.12  # seconds; unsmoothed, the noise would pass for a hand that is pulled away


class Depth:
    def __init__(self) -> None:
        self._shape: Floats | None = None
        self._measured = self._aside = self._smooth = 0.0  # logarithms of the range

    def step(self, landmarks: Floats, dt: float) -> tuple[Floats, float]:
        """Returns the landmarks in metres, and the hand's distance from the camera.

        `landmarks` are (21, 3), relative to the palm, as if the palm were at a distance of 1.
        """
        measured = math.log(AVERAGE_TOTAL / bone_total(landmarks))
        shape = (landmarks - landmarks.mean(axis=0)) * math.exp(measured)
        if self._shape is None:
            self._smooth = measured
        elif dt > 0:
            change = shape - Rotation.align_vectors(shape, self._shape)[0].apply(self._shape)
            reshaping = (np.linalg.norm(change, axis=1).mean() / dt / _RESHAPING) ** 2
            aside = self._aside + (measured - self._measured) * reshaping / (1 + reshaping)
            self._aside = np.clip(aside * math.exp(-dt / _LETTING_IN), -_MOST_ASIDE, _MOST_ASIDE)
            self._smooth += (measured - self._aside - self._smooth) * -math.expm1(-dt / _SMOOTHING)
        self._shape, self._measured = shape, measured
        return landmarks * math.exp(measured), math.exp(self._smooth)
