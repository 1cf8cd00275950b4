"""Options of the commands that take hands from a video."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from hand_puppet_nodes.errors import concerning

if TYPE_CHECKING:
    from hand_puppet_nodes.devices.webcam.settings import WebcamSettings

HandModel = Annotated[str, typer.Option(metavar="FILE", help="MediaPipe's hand_landmarker.task.")]
AcceptMetrics = Annotated[
    bool,
    typer.Option(
        "--accept-mediapipe-metrics",
        help="For a video: agree that MediaPipe may send usage metrics to Google.",
    ),
]


def video_settings(params_file: Path | None, accept: bool, hand_model: str) -> "WebcamSettings":
    """Those of `webcam_driver` in the parameter file, under the options that are given."""
    from hand_puppet_nodes.devices.webcam.settings import WebcamSettings
    from hand_puppet_nodes.formats.parameters import read_parameters

    node, rules = "webcam_driver", WebcamSettings.rules()
    values = read_parameters(params_file).values(node, rules) if params_file else {}
    values.pop("use_sim_time", None)
    options = {"accept_mediapipe_metrics": accept, "hand_model": hand_model}
    with concerning(f"{params_file}: {node}"):
        return WebcamSettings().updated(values | {k: v for k, v in options.items() if v})
