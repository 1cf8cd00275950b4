"""`handpuppet blender`."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

import typer

from hand_puppet_nodes import __version__
from hand_puppet_nodes.cli.options import AsJson, print_report
from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.files import check_output, make_folder, write_atomically

blender = typer.Typer(help="The extension for Blender 4.2 and later.", rich_markup_mode=None)

_PATIENCE = 120  # seconds
_BY_HAND = "or write its zip with `handpuppet blender zip`, and drop that on Blender"


@blender.command()
def install(
    program: Annotated[
        Path | None, typer.Option("--blender", help="Blender's program, if it is not found.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Install the extension in Blender, and switch it on."""
    from hand_puppet_nodes.formats.archives import zipped
    from hand_puppet_nodes.formats.blender import NAME, OLDEST, extension_files

    for one in [program] if program else _programs():
        if _version(_run(one, "--version", strictly=bool(program))) >= OLDEST:
            with TemporaryDirectory() as folder:
                write_atomically(
                    archive := Path(folder, f"{NAME}.zip"), zipped(extension_files(__version__))
                )
                _run(
                    one,
                    "--command",
                    "extension",
                    "install-file",
                    "-r",
                    "user_default",
                    "-e",
                    str(archive),
                )
            return print_report(
                {"installed_in": [str(one)], "next": "Start Blender again"}, as_json
            )
    if program:
        raise PuppetError(f"{program}: is not Blender 4.2 or later")
    folders = [one for one in sorted(_settings().glob("*.*")) if _version(one.name) >= OLDEST]
    if not folders:
        raise PuppetError(f"found no Blender 4.2 or later; give --blender PROGRAM, {_BY_HAND}")
    for settings in folders:
        make_folder(own := settings / "extensions" / "user_default" / NAME)
        for name, content in extension_files(__version__).items():
            write_atomically(own / name, content)
    step = "Start Blender again, and tick Hand Puppet in Preferences > Add-ons"
    return print_report({"installed_in": [*map(str, folders)], "next": step}, as_json)


@blender.command("zip")
def write_zip(
    output: Annotated[Path, typer.Option("--output", "-o", help="The .zip file to write.")] = Path(
        "hand_puppet.zip"
    ),
    as_json: AsJson = False,
) -> None:
    """Write the extension as a zip, to drop on Blender."""
    from hand_puppet_nodes.formats.archives import zipped
    from hand_puppet_nodes.formats.blender import extension_files

    check_output(output, (".zip",))
    write_atomically(output, zipped(extension_files(__version__)))
    print_report({"output": str(output)}, as_json)


def _programs() -> list[Path]:
    """Blender's programs: the one on the PATH, and then the installed ones, newest first."""
    usual = [
        *Path(os.environ.get("PROGRAMFILES", "/")).glob("Blender Foundation/*/blender.exe"),
        *Path("/Applications").glob("Blender*.app/Contents/MacOS/Blender"),
    ]
    return [*map(Path, filter(None, [shutil.which("blender")])), *sorted(usual, reverse=True)]


def _settings() -> Path:
    """The folder in which each version of Blender that has been run keeps the user's settings."""
    from platformdirs import user_config_path

    own = {"win32": "Blender Foundation/Blender", "darwin": "Blender"}.get(sys.platform, "blender")
    return user_config_path(roaming=True) / own


def _version(text: str) -> tuple[int, ...]:
    found = re.search(r"^(?:Blender )?(\d+)\.(\d+)", text, re.MULTILINE)
    return tuple(map(int, found.groups())) if found else ()


def _run(program: Path, *arguments: str, strictly: bool = True) -> str:
    """Runs Blender without our Python's variables, and returns what it printed."""
    variables = {name: v for name, v in os.environ.items() if not name.startswith("PYTHON")}
    command = [shutil.which(program) or program, *arguments]
    try:
        done = subprocess.run(
            command,
            env=variables,
            capture_output=True,
            text=True,
            errors="replace",
            timeout=_PATIENCE,
            check=True,
        )
    except (OSError, subprocess.SubprocessError) as error:
        if not strictly:
            return ""
        said = (getattr(error, "stderr", "") or getattr(error, "stdout", "") or str(error)).strip()
        raise PuppetError(f"{program}: failed ({said[-300:]}); try again, {_BY_HAND}") from error
    return done.stdout
