"""`handpuppet identify`."""

from pathlib import Path
from typing import Annotated

import typer

from hand_puppet_nodes.cli.options import (
    AcceptMetrics,
    AsJson,
    HandModel,
    MountOption,
    Namespace,
    ParamsFile,
    Recording,
    WhichTake,
    print_report,
)
from hand_puppet_nodes.files import check_output, write_atomically


def identify(
    hands: Recording,
    output: Annotated[Path, typer.Option("--output", "-o", help="The .csv file to write.")],
    mount: MountOption = None,
    params_file: ParamsFile = None,
    take: WhichTake = "",
    namespace: Namespace = "",
    accept_metrics: AcceptMetrics = False,
    hand_model: HandModel = "",
    as_json: AsJson = False,
) -> None:
    """Name each fingertip of a hand recording, and give its flexion."""
    check_output(output, [".csv"], hands, params_file, hand_model)
    from hand_puppet_nodes.performance.hands.frame import HandFrame
    from hand_puppet_nodes.pipeline.fingertips import fingertip_csv, fingertips
    from hand_puppet_nodes.pipeline.recordings import open_recorded
    from hand_puppet_nodes.pipeline.rendition import video_settings
    from hand_puppet_nodes.pipeline.tuning import Tuning

    tuning = Tuning.read(params_file)
    video = video_settings(params_file, accept_metrics, hand_model)
    inputs = open_recorded(hands, mount or tuning.mount, take, namespace, video).inputs
    frames = [item for item in inputs if isinstance(item, HandFrame)]
    rows = list(fingertips(frames, tuning.new_identifier()))
    write_atomically(output, fingertip_csv(rows))
    print_report({"output": str(output), "frames": len(frames), "rows": len(rows)}, as_json)
