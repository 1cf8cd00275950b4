"""`handpuppet call`."""

import signal
from pathlib import Path
from typing import Annotated

import typer

from hand_puppet_nodes.cli.launch import prepare_ros
from hand_puppet_nodes.cli.options import AsJson, Namespace, print_report
from hand_puppet_nodes.errors import PuppetError, printable

_FILES = ("path", "character", "roles", "calibration_file")


def call(
    service: Annotated[str, typer.Argument(help="Such as keyframe_recorder/record.")],
    arguments: Annotated[list[str] | None, typer.Argument(metavar="[NAME=VALUE]...")] = None,
    namespace: Namespace = "puppet",
    timeout: Annotated[
        float,
        typer.Option(min=0, max=3600, help="Seconds to wait for it to appear, and to answer."),
    ] = 10.0,
    as_json: AsJson = False,
) -> None:
    """Call a service of the running graph."""
    values = {}
    for word in arguments or []:
        name, equals, value = word.partition("=")
        if not equals:
            raise PuppetError(f"'{word}' is not an argument; write name=value")
        name = name.removesuffix(":")
        # The node has a working folder of its own.
        is_file = name in _FILES and value not in ("", "mannequin") and not value.startswith("~")
        values[name] = str(Path(value).absolute()) if is_file else value
    prepare_ros()
    signal.signal(signal.SIGINT, signal.default_int_handler)  # an unfinished call is no success
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    from hand_puppet_nodes.graph.caller import call_service

    answer = call_service(service, values, namespace, timeout)
    print_report({"message": answer}, True) if as_json else print(printable(answer))
