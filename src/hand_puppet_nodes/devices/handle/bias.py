"""Estimating a gyroscope's bias: what it reads when it does not turn."""

import math

from hand_puppet_nodes.geometry.vectors import ZERO, Vec, length, lerp, sub

STILL_SAMPLES, FEW_SAMPLES = 300, 25
# Radians a second from the mean: of one sample, and of the last few, in which a tremor cancels.
_JOLT, _STEADY, _RECENT = math.radians(10), math.radians(2), 8
_LARGEST = math.radians(30)  # a second; a steady reading beyond it is a steady turn


class Bias:
    """The bias is the mean of 300 still samples in a row. Until then, a few give a first guess."""

    def __init__(self) -> None:
        self.value = ZERO
        self.forget()

    def forget(self) -> None:
        self.known, self._guessed = False, False
        self._mean, self._recent, self._count = ZERO, ZERO, 0

    def hear(self, spin: Vec) -> None:
        """Adds a sample of angular velocity, in radians a second.

        Call it until the bias is `known`.
        """
        self._recent = lerp(self._recent, spin, 1 / min(self._count + 1, _RECENT))
        swayed = self._count >= _RECENT and length(sub(self._recent, self._mean)) > _STEADY
        if swayed or length(sub(spin, self._mean)) > _JOLT:
            self._guessed |= self._count >= FEW_SAMPLES
            self._recent, self._count = spin, 0
        if length(spin) > _LARGEST:
            return
        self._count += 1
        self._mean = lerp(self._mean, spin, 1 / self._count)
        self.known = self._count == STILL_SAMPLES
        if self.known or (self._count >= FEW_SAMPLES and not self._guessed):
            self.value = self._mean
