"""The characters in a project. It keeps each one whole, so that it outlives their files."""

from functools import cache
from pathlib import Path

import msgspec

from hand_puppet_nodes.errors import PuppetError, concerning
from hand_puppet_nodes.files import (
    file_name,
    is_written_out,
    make_folder,
    user_folder,
    write_atomically,
)
from hand_puppet_nodes.formats.character import (
    MANNEQUIN,
    Character,
    load_character,
    read_model,
    stored_rig_file,
)
from hand_puppet_nodes.rig.description import Description, describe, rig_of
from hand_puppet_nodes.rig.rig import Rig
from hand_puppet_nodes.takes.store import Store


def keep_character(store: Store, rig: Rig) -> None:
    source = rig.mesh.path
    known = store.query("SELECT source FROM characters WHERE id = ? AND length(glb)", rig.id)
    # The project's own copy must not take the place of the user's file.
    if known == [(source,)] or (known and Path(source).is_relative_to(_copies())):
        return
    try:
        glb = b"" if known else read_model(source).to_glb()
    except PuppetError:  # on another host, or gone already; its takes can still be solved again
        glb = b""
    description = msgspec.json.encode(describe(rig)).decode()
    with store.transaction("saved") as database:
        if not known:
            row = (rig.id, description, glb)
            database.execute("INSERT OR REPLACE INTO characters VALUES (?, NULL, ?, ?)", row)
        database.execute("UPDATE characters SET source = NULL WHERE source = ?", [source])
        database.execute("UPDATE characters SET source = ? WHERE id = ?", [source, rig.id])


def stored_character(store: Store, rig_id: int) -> Character:
    """With the very rig that its takes were posed on."""
    _, path = _unpacked(store, rig_id)
    with concerning(store.path):
        return load_character(str(path))


def stored_settings(store: Store, rig_id: int) -> dict[str, str]:
    """What brings a stored character on stage."""
    rig, path = _unpacked(store, rig_id)
    if rig.mesh.path == MANNEQUIN and rig_id == _mannequin_id():
        return {"character": MANNEQUIN, "roles": ""}
    return {"character": str(path), "roles": ""}


def reachable(store: Store, settings: dict[str, str]) -> dict[str, str]:
    """The user's own files while they exist, and the project's copy once they do not."""
    source = settings.get("character", MANNEQUIN)
    files = [name for name in settings.values() if name and not is_written_out(name)]
    if source == MANNEQUIN or all(Path(name).is_file() for name in files):
        return settings
    found = store.query("SELECT id FROM characters WHERE source = ?", source)
    return stored_settings(store, found[0][0]) if found else settings


@cache
def _mannequin_id() -> int:
    """Another release's mannequin is another character."""
    return load_character().rig.id


def _copies() -> Path:
    return (user_folder("XDG_CACHE_HOME", ".cache") / "stored").resolve()


def _unpacked(store: Store, rig_id: int) -> tuple[Rig, Path]:
    found = store.query(
        "SELECT rig, CAST(glb AS BLOB) FROM characters WHERE id = ? AND length(glb)", rig_id
    )
    if not found:
        raise PuppetError("its character was not stored; solve or pose it again on another")
    try:
        rig = rig_of(msgspec.json.decode(found[0][0], type=Description))
    except (ValueError, TypeError, PuppetError) as error:
        raise PuppetError(f"{store.path}: a stored character is damaged ({error})") from error
    path = _copies() / str(rig_id) / file_name(rig.name)
    if path.suffix.lower() in (".bvh", ".fbx"):  # a GLB is stored, and its name picks its reader
        path = path.with_suffix(".glb")
    if not (path.is_file() and stored_rig_file(path).is_file()):
        make_folder(path.parent)
        write_atomically(stored_rig_file(path), msgspec.json.encode(describe(rig)))
        write_atomically(path, found[0][1])
    return rig, path
