"""The table of commands."""

from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Annotated, Any

import typer

from hand_puppet_nodes import __version__
from hand_puppet_nodes.cli.bag import bag
from hand_puppet_nodes.cli.blender import blender
from hand_puppet_nodes.cli.call import call
from hand_puppet_nodes.cli.cleaning import check, edit
from hand_puppet_nodes.cli.convert import convert
from hand_puppet_nodes.cli.deform import deform
from hand_puppet_nodes.cli.doctor import doctor
from hand_puppet_nodes.cli.export import export
from hand_puppet_nodes.cli.fingers import fingers
from hand_puppet_nodes.cli.identify import identify
from hand_puppet_nodes.cli.inspect import inspect
from hand_puppet_nodes.cli.joins import cycle, join
from hand_puppet_nodes.cli.keys import keys
from hand_puppet_nodes.cli.launch import launch
from hand_puppet_nodes.cli.perform import perform
from hand_puppet_nodes.cli.retarget import retarget
from hand_puppet_nodes.cli.speak import speak
from hand_puppet_nodes.files import user_path


def _expanded(value: Any) -> Any:
    if isinstance(value, list):
        return [*map(_expanded, value)]
    return user_path(value, "path") if isinstance(value, Path) else value


def _expanding_paths(command: Callable[..., Any]) -> Callable[..., Any]:
    """Makes a command expand `~` in its paths, which no shell does for `--output=~/x.glb`."""
    return wraps(command)(lambda **given: command(**{k: _expanded(v) for k, v in given.items()}))


app = typer.Typer(add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False)
_CLIPS = (convert, retarget, edit, check, keys, join, cycle)
for command in (
    launch,
    call,
    perform,
    speak,
    export,
    *_CLIPS,
    fingers,
    deform,
    identify,
    inspect,
    doctor,
):
    app.command()(command)
app.add_typer(bag, name="bag")
app.add_typer(blender, name="blender")
for entry in (*app.registered_commands, *bag.registered_commands, *blender.registered_commands):
    entry.callback = entry.callback and _expanding_paths(entry.callback)


def _show_version(wanted: bool) -> None:
    if wanted:
        print(__version__)
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Print the version.")
    ] = False,
) -> None:
    """Animate a 3D character with your hands."""
