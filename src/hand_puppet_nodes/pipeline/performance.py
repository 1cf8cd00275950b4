"""Hands to a clip, through the same stages as the live graph."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self, TypeVar

import numpy as np

from hand_puppet_nodes.animation.clip import Clip
from hand_puppet_nodes.devices.settings import LeapSettings
from hand_puppet_nodes.errors import concerning
from hand_puppet_nodes.formats.calibration import calibration_path, read_calibration
from hand_puppet_nodes.formats.parameters import read_parameters
from hand_puppet_nodes.geometry.clock import SECOND
from hand_puppet_nodes.hands.frame import HandFrame
from hand_puppet_nodes.hands.identifier import HandIdentifier
from hand_puppet_nodes.hands.settings import IdentifierSettings
from hand_puppet_nodes.ik.solver import IkSolver
from hand_puppet_nodes.marionette.balance import BalanceController
from hand_puppet_nodes.marionette.mapper import PuppetMapper
from hand_puppet_nodes.marionette.settings import BalanceSettings, MapperSettings
from hand_puppet_nodes.messages.rig import describe, rig_of
from hand_puppet_nodes.rig.rig import Rig
from hand_puppet_nodes.rig.skeleton import Pose
from hand_puppet_nodes.settings import Settings

S = TypeVar("S", bound=Settings)


@dataclass(frozen=True)
class Tuning:
    identifier: IdentifierSettings = field(default_factory=IdentifierSettings)
    mapper: MapperSettings = field(default_factory=MapperSettings)
    balance: BalanceSettings = field(default_factory=BalanceSettings)
    mount: str = "desktop"

    @classmethod
    def read(cls, path: Path | None) -> Self:
        """From the parameter file that the live graph takes."""
        if path is None:
            return cls()
        file = read_parameters(path)

        def section(node: str, defaults: S) -> S:
            values = file.values(node, defaults.rules())
            values.pop("use_sim_time", None)
            with concerning(f"{path}: {node}"):
                return defaults.updated(values)

        return cls(
            section("hand_identifier", IdentifierSettings()),
            section("puppet_mapper", MapperSettings()),
            section("balance_controller", BalanceSettings()),
            section("leap_driver", LeapSettings()).mount,
        )

    def new_identifier(self) -> HandIdentifier:
        calibration = read_calibration(calibration_path(self.identifier.calibration_file))
        return HandIdentifier(self.identifier, calibration)


class Performer:
    def __init__(self, rig: Rig, tuning: Tuning) -> None:
        rig = rig_of(describe(rig))  # to the last bit as the nodes receive it
        self.identifier = tuning.new_identifier()
        self.mapper = PuppetMapper(rig, tuning.mapper)
        self.balance = BalanceController(rig, tuning.balance)
        self.solver = IkSolver(rig)
        self.controlled_frames = 0

    def step(self, frame: HandFrame) -> Pose:
        hands = self.identifier.step(frame)
        self.controlled_frames += any(hand.settled >= 1.0 for hand in hands.hands)
        return self.solver.step(self.balance.step(self.mapper.step(hands)))

    def perform(self, frames: Sequence[HandFrame]) -> Clip:
        times = np.array([frame.stamp - frames[0].stamp for frame in frames]) / SECOND
        return Clip(times, np.array([self.step(frame).joints for frame in frames]))
