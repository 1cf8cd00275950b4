"""The handle tracker's settings."""

from dataclasses import dataclass

from hand_puppet_nodes.settings import Settings, setting


@dataclass(frozen=True)
class HandleSettings(Settings):
    method: str = setting("vqf", "How the orientation is found.", among=("vqf", "paper"))
    dead_band: float = setting(
        0.015, "Radians a second under which the paper's method sees no turn.", within=(0, 1)
    )
    clutch: bool = setting(True, "The handle turns only while B is held, if there are buttons.")
    speed: float = setting(0.3, "Metres a second at which the buttons move it.", within=(0, 10))
    rate: float = setting(60.0, "Poses a second during a stroke, at most.", within=(10, 1000))
