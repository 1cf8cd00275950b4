"""`handpuppet inspect`."""

from typing import Annotated

import typer

from hand_puppet_nodes.cli.options import AsJson, RoleMap, print_report


def inspect(
    file: Annotated[
        str, typer.Argument(help="A character, clip, marker file, Leap recording, bag or project.")
    ],
    roles: RoleMap = "",
    rate: Annotated[
        float, typer.Option(help="The frame rate of a marker table with no time column.")
    ] = 0.0,
    as_json: AsJson = False,
) -> None:
    """Say what a file holds: roles, clips, markers, hands, topics, takes or shots."""
    from hand_puppet_nodes.pipeline.summaries import summarise

    print_report(summarise(file, roles, rate), as_json)
