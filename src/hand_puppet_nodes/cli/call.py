"""`handpuppet call`."""

import json
from contextlib import suppress
from pathlib import Path
from posixpath import join
from typing import Annotated

import typer

from hand_puppet_nodes.cli.options import AsJson, Namespace, print_report
from hand_puppet_nodes.errors import PuppetError, printable
from hand_puppet_nodes.files import names_file
from hand_puppet_nodes.runtime.environment import stay_on_loopback, without_ros


def call(
    service: Annotated[str, typer.Argument(help="The service, such as keyframe_recorder/record.")],
    arguments: Annotated[list[str] | None, typer.Argument(metavar="[NAME=VALUE]...")] = None,
    namespace: Namespace = "puppet",
    timeout: Annotated[
        float,
        typer.Option(min=0, max=3600, help="Seconds to wait for the service to appear and answer."),
    ] = 10.0,
    as_json: AsJson = False,
) -> None:
    """Call a service of the running graph."""
    values: dict[str, object] = dict(map(parse_argument, arguments or []))
    if service.endswith("/set_parameters_atomically"):  # commands read text; parameters have types
        values = {name: _typed(str(text)) for name, text in values.items()}
    if without_ros():
        from hand_puppet_nodes.runtime.channel import call_service
    else:
        stay_on_loopback()
        from hand_puppet_nodes.ros.caller import call_service

    answer = call_service(join("/", namespace.strip("/"), service), values, timeout) or "Done"
    if as_json:
        print_report({"message": answer}, as_json)
    else:
        print(printable(answer))


def _typed(text: str) -> object:
    """The text parsed as JSON, if that gives a value that a parameter can have."""
    with suppress(ValueError, RecursionError):
        value = json.loads(text)
        items = value if isinstance(value, list) else [value]
        fits = all(abs(item) < 2**63 for item in items if isinstance(item, int))
        if fits and {*map(type, items)} in ({bool}, {int}, {float}, {str}, set()):
            return value
    return text


def parse_argument(word: str) -> tuple[str, str]:
    """Splits `name=value`. A path is made absolute, since the node has its own working folder."""
    name, equals, value = word.partition("=")
    if not equals:
        raise PuppetError(f"'{word}' is not an argument; write name=value")
    name = name.removesuffix(":")
    if names_file(name, value) and value != "mannequin" and not value.startswith("~"):
        return name, str(Path(value).absolute())
    return name, value
