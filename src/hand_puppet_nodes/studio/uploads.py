"""Characters dropped on the page: kept in the user's cache, and checked before they are used."""

import asyncio
import shutil
import tempfile
from pathlib import Path
from urllib.parse import unquote

from aiohttp import BodyPartReader, MultipartReader

from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.files import MEGABYTE, user_folder
from hand_puppet_nodes.formats.character import load_character
from hand_puppet_nodes.formats.gltf import LARGEST_FILE
from hand_puppet_nodes.studio.protocol import UseCharacter

MOST_FILES = 200
_KEPT = 20  # the newest drops; a running graph reads its character from here
_MODELS, _MAPS = (".glb", ".gltf", ".vrm"), (".yaml", ".yml")


async def receive_character(parts: MultipartReader) -> UseCharacter:
    """One model, with any files that it refers to and a role map."""
    store = user_folder("XDG_CACHE_HOME", ".cache") / "characters"
    try:
        store.mkdir(parents=True, exist_ok=True)
        folder = Path(tempfile.mkdtemp(dir=store))
        try:
            await _save(parts, folder)
            chosen = await asyncio.to_thread(_checked, folder)
        except BaseException:
            shutil.rmtree(folder, ignore_errors=True)
            raise
        for old in sorted(store.iterdir(), key=lambda path: -path.stat().st_mtime)[_KEPT:]:
            shutil.rmtree(old, ignore_errors=True)
    except OSError as error:
        raise PuppetError(f"the files cannot be kept in {store}: {error.strerror}") from error
    return chosen


async def _save(parts: MultipartReader, folder: Path) -> None:
    size = 0
    for _ in range(MOST_FILES + 1):
        part = await parts.next()
        if not isinstance(part, BodyPartReader):
            return
        path = (folder / unquote(part.filename or "")).resolve()
        if not path.parent.is_relative_to(folder.resolve()):
            raise PuppetError("a dropped file has no usable name")
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("wb") as file:
            while chunk := await part.read_chunk(MEGABYTE):
                if (size := size + len(chunk)) > LARGEST_FILE:
                    raise PuppetError(
                        f"the files are over the limit of {LARGEST_FILE // MEGABYTE} MB"
                    )
                file.write(chunk)
    raise PuppetError(f"drop at most {MOST_FILES} files")


def _checked(folder: Path) -> UseCharacter:
    models, maps = (
        [str(path) for path in folder.rglob("*") if path.suffix.lower() in suffixes]
        for suffixes in (_MODELS, _MAPS)
    )
    if len(models) != 1 or len(maps) > 1:
        raise PuppetError("Drop one .glb, .gltf or .vrm character, with a role map if it needs one")
    chosen = UseCharacter(models[0], maps[0] if maps else "")
    try:
        load_character(chosen.character, chosen.roles)
    except PuppetError as error:
        raise PuppetError(str(error).replace(f"{folder}/", "")) from error
    return chosen
