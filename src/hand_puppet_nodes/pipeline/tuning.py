"""The steps' settings for an offline run."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Self, TypeVar

from hand_puppet_nodes.devices.settings import LeapSettings
from hand_puppet_nodes.errors import PuppetError, concerning, listing
from hand_puppet_nodes.formats.calibration import calibration_path, read_calibration
from hand_puppet_nodes.formats.parameters import read_parameters
from hand_puppet_nodes.performance.hands.flexion import Calibration
from hand_puppet_nodes.performance.hands.identifier import HandIdentifier
from hand_puppet_nodes.performance.hands.settings import IdentifierSettings
from hand_puppet_nodes.performance.marionette.settings import MapperSettings
from hand_puppet_nodes.performance.strings.lively import LivelySettings
from hand_puppet_nodes.performance.strings.scheme import SchemeSettings
from hand_puppet_nodes.pipeline.styles import settled_style
from hand_puppet_nodes.settings import Settings

S = TypeVar("S", bound=Settings)


@dataclass(frozen=True)
class Tuning:
    """The settings of the pipeline's steps, and which of them the user chose."""

    identifier: IdentifierSettings = field(default_factory=IdentifierSettings)
    mapper: MapperSettings = field(default_factory=SchemeSettings)
    balance: LivelySettings = field(default_factory=LivelySettings)
    mount: str = "desktop"
    chosen: frozenset[str] = frozenset()  # the settings that win over a recording's own

    @classmethod
    def read(cls, path: Path | None) -> Self:
        """Reads the settings from the parameter file that the live graph takes."""
        if path is None:
            return cls()
        file, tuning = read_parameters(path), cls()

        def section(node: str, defaults: Settings) -> dict[str, object]:
            values = file.values(node, defaults.rules())
            values.pop("use_sim_time", None)
            with concerning(f"{path}: {node}"):
                defaults.updated(values)
            return values

        for node, defaults in tuning.by_node().items():
            tuning = tuning.choosing(section(node, defaults))
        leap = LeapSettings().updated(section("leap_driver", LeapSettings()))
        return replace(tuning, mount=leap.mount)

    def by_node(self) -> dict[str, Settings]:
        return {
            "hand_identifier": self.identifier,
            "puppet_mapper": self.mapper,
            "balance_controller": self.balance,
        }

    def choosing(self, values: Mapping[str, object]) -> Self:
        """These settings with some values chosen by name, which no two steps share."""
        known = [name for settings in self.by_node().values() for name in settings.rules()]
        if unknown := [name for name in values if name not in known]:
            raise PuppetError(f"no parameter '{unknown[0]}'; there are {listing(known)}")

        if isinstance(style := values.get("style"), str):
            values = {**values, "style": settled_style(style)}

        def updated(own: S) -> S:
            return own.updated({name: values[name] for name in values if name in own.rules()})

        return replace(
            self,
            identifier=updated(self.identifier),
            mapper=updated(self.mapper),
            balance=updated(self.balance),
            chosen=self.chosen | {*values},
        )

    def over(self, node: str, recorded: dict[str, Any] | None) -> dict[str, Any] | None:
        """A node's recorded settings, with the chosen ones in their place."""
        if recorded is None or (own := self.by_node().get(node)) is None:
            return recorded
        return recorded | {name: getattr(own, name) for name in self.chosen & own.rules().keys()}

    def calibration(self) -> Calibration:
        return read_calibration(calibration_path(self.identifier.calibration_file))

    def new_identifier(self) -> HandIdentifier:
        return HandIdentifier(self.identifier, self.calibration())
