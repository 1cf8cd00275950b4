"""`handpuppet export`."""

from pathlib import Path
from typing import Annotated

import typer

from hand_puppet_nodes.cli.options import Animated, AsJson, Fps, WhichTake, print_report


def export(
    project: Annotated[Path, typer.Argument(help="A project file.")],
    output: Animated,
    take: WhichTake = "",
    fps: Fps = None,
    as_json: AsJson = False,
) -> None:
    """Export a take as it was performed, and as it is trimmed."""
    from hand_puppet_nodes.animation.takes import find_take
    from hand_puppet_nodes.errors import concerning
    from hand_puppet_nodes.files import EXPORT_SUFFIXES, check_output
    from hand_puppet_nodes.pipeline.takes import export_take
    from hand_puppet_nodes.takes.store import Store

    check_output(output, EXPORT_SUFFIXES, project)
    takes = (store := Store(project)).takes()
    with concerning(project):
        chosen = find_take(takes, take)
    clip = export_take(store, chosen, output, fps or 0.0)
    report = {"output": str(output), "take": chosen.name, "character": chosen.character}
    print_report(report | {"frames": len(clip.times), "duration": round(clip.duration, 3)}, as_json)
