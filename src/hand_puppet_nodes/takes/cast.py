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
from hand_puppet_nodes.motion.takes import Correction
from hand_puppet_nodes.rig.description import Description, describe, rig_of
from hand_puppet_nodes.rig.rig import Rig
from hand_puppet_nodes.takes.store import Store, is_project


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
    if source == MANNEQUIN or _exist(settings):
        return settings
    if (copied := copied_rig(store, source)) is not None:
        roles = settings.get("roles", "")
        return stored_settings(store, copied) | ({"roles": roles} if is_written_out(roles) else {})
    found = store.query("SELECT id FROM characters WHERE source = ?", source)
    return stored_settings(store, found[0][0]) if found else settings


def model_of(store: Store, rig_id: int, source: str) -> str:
    """A rig's own file, or else the project's copy."""
    is_there = source == MANNEQUIN or Path(source).is_file() or not _is_stored(store, rig_id)
    return source if is_there else stored_settings(store, rig_id)["character"]


def corrected_settings(store: Store, shown: Rig, correction: Correction) -> dict[str, str]:
    """What gives the character on stage these roles."""
    files = {"character": model_of(store, shown.id, shown.mesh.path), "roles": correction.roles}
    is_own = _exist(files) and copied_rig(store, files["character"]) is None
    if is_own or not _is_stored(store, correction.rig):
        return files
    return stored_settings(store, correction.rig)


def copied_rig(store: Store, source: str) -> int | None:
    """The stored character that this file is a copy of, if it is."""
    folder = Path(source).parent
    is_copy = folder.parent == _copies() and folder.name.isdecimal()
    return int(folder.name) if is_copy and _is_stored(store, int(folder.name)) else None


def _is_stored(store: Store, rig_id: int) -> bool:
    query = "SELECT 1 FROM characters WHERE id = ? AND length(glb)"
    return is_project(store.path) and bool(store.query(query, rig_id))


def _exist(settings: dict[str, str]) -> bool:
    return all(Path(one).is_file() for one in settings.values() if one and not is_written_out(one))


@cache
def _mannequin_id() -> int:
    """Another release's mannequin is another character."""
    return load_character().rig.id


def _copies() -> Path:
    return (user_folder("cache") / "stored").resolve()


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
