"""`handpuppet call`."""

import signal
from pathlib import Path
from typing import Annotated

import typer

from hand_puppet_nodes.cli.launch import prepare_ros
from hand_puppet_nodes.cli.options import AsJson, Namespace, print_report
from hand_puppet_nodes.errors import PuppetError, printable
from hand_puppet_nodes.files import is_written_out

_FILES = ("path", "character", "roles", "clip_roles")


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
    values = dict(map(parse_argument, arguments or []))
    prepare_ros()
    signal.signal(signal.SIGINT, signal.default_int_handler)  # an unfinished call is no success
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    from hand_puppet_nodes.graph.caller import call_service

    answer = call_service(service, values, namespace, timeout)
    if as_json:
        print_report({"message": answer}, as_json)
    else:
        print(printable(answer))


def parse_argument(word: str) -> tuple[str, str]:
    """A file's path is made absolute, since the node has a working folder of its own."""
    name, equals, value = word.partition("=")
    if not equals:
        raise PuppetError(f"'{word}' is not an argument; write name=value")
    name = name.removesuffix(":")
    is_file = name in _FILES or name.endswith("_file")
    is_file &= not (name.endswith("roles") and is_written_out(value))
    is_file |= name == "scheme" and value.lower().endswith((".yaml", ".yml"))
    if is_file and value not in ("", "mannequin") and not value.startswith("~"):
        return name, str(Path(value).absolute())
    return name, value
