"""`handpuppet convert`."""

from pathlib import Path

from hand_puppet_nodes.cli import clip_options as shared
from hand_puppet_nodes.cli.batch import Report, run_on
from hand_puppet_nodes.cli.options import AsJson, Carrier, Fps, Name, Only, Travel
from hand_puppet_nodes.errors import concerning


def convert(
    source: shared.Source,
    output: shared.Output,
    to: shared.To = None,
    clip: shared.WhichClip = "",
    start: shared.Start = None,
    end: shared.End = None,
    units: shared.Units = "auto",
    up: shared.Up = "auto",
    t_pose: shared.TPose = "auto",
    fps: Fps = None,
    bvh_units: shared.BvhUnits = shared.BvhUnit.m,
    name: Name = "",
    only: Only = False,
    travel: Travel = Carrier.hips,
    as_json: AsJson = False,
) -> None:
    """Convert a clip or a character to another format, with every frame."""
    from hand_puppet_nodes.formats.clip_settings import UNITS, Naming
    from hand_puppet_nodes.formats.exports import export
    from hand_puppet_nodes.pipeline.clips import describe, open_clip

    reading = shared.reading_of(clip, units, up, t_pose, "")

    def work(one: Path, written: Path) -> Report:
        opened = open_clip(one, reading, start, end)
        footage = opened.footage.named(Naming(name, only))
        if dropped := opened.calibrated and (
            reading.t_pose == "drop" or (start, end) != (None, None)
        ):
            footage = footage.after_first_frame()
        with concerning(one):
            kept = opened.calibrated and not dropped
            motion = export(footage, written, fps or 0.0, UNITS[bvh_units], kept, travel)
        return describe(opened, motion, dropped)

    run_on(source, output, to, work, as_json)
