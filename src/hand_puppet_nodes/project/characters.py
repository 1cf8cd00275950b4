"""A project's characters and props. It keeps a copy of each, so the user's file may go."""

from contextlib import suppress
from dataclasses import replace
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
    LoadedCharacter,
    load_character,
    read_model,
    stored_rig_file,
)
from hand_puppet_nodes.formats.gltf import Gltf, read_gltf, reporting_damage
from hand_puppet_nodes.formats.gltf_face import read_face
from hand_puppet_nodes.project.store import Store, is_project
from hand_puppet_nodes.rig.description import Description, describe, rig_of
from hand_puppet_nodes.rig.rig import Rig
from hand_puppet_nodes.shot.rigs import CAMERA

_NOT_STORED = "its character was not stored; solve or pose it again on another"


def keep_character(store: Store, rig: Rig, model: Gltf | None = None) -> None:
    """Stores a rig and its model, which is read from the rig's file unless `model` is given."""
    source = rig.mesh.path
    known = store.query("SELECT source FROM characters WHERE id = ? AND length(glb)", rig.id)
    # The project's own copy must not take the place of the user's file.
    if rig is CAMERA or known == [(source,)] or (known and is_copy(source)):
        return
    try:
        glb = b"" if known else (model or read_model(source)).to_glb()
    except PuppetError:  # on another host, or gone already; its takes can still be solved again
        glb = b""
    description = msgspec.json.encode(describe(rig)).decode()
    with store.transaction("saved") as database:
        database.execute("UPDATE characters SET source = NULL WHERE source = ?", [source])
        if known:
            database.execute("UPDATE characters SET source = ? WHERE id = ?", [source, rig.id])
        else:
            row = (rig.id, source, description, glb)
            database.execute("INSERT OR REPLACE INTO characters VALUES (?, ?, ?, ?)", row)


def stored_ids(store: Store) -> list[int]:
    return [number for (number,) in store.query("SELECT id FROM characters")]


def stored_rig(store: Store, rig_id: int) -> Rig:
    if rig_id == CAMERA.id:
        return CAMERA
    if not (found := store.query("SELECT rig FROM characters WHERE id = ?", rig_id)):
        raise PuppetError(_NOT_STORED)
    try:
        rig = rig_of(msgspec.json.decode(found[0][0], type=Description))
    except (ValueError, TypeError, PuppetError) as error:
        raise PuppetError(f"{store.name}: a stored character is damaged ({error})") from error
    return rig if rig.mesh.face or not rig.skeleton.names[1:] else _with_face(store, rig)


def stored_model(store: Store, rig_id: int) -> bytes:
    """A stored character's model, as the bytes of a GLB."""
    if _is_mannequin(store, rig_id):  # which may have been stored without its face
        return read_model(MANNEQUIN).to_glb()
    query = "SELECT CAST(glb AS BLOB) FROM characters WHERE id = ? AND length(glb)"
    if not (found := store.query(query, rig_id)):
        raise PuppetError(_NOT_STORED)
    return bytes(found[0][0])


def stored_gltf(store: Store, rig_id: int) -> Gltf:
    with concerning(store.name), reporting_damage():
        return read_gltf(_unpacked(store, rig_id)[1])


def stored_character(store: Store, rig_id: int) -> LoadedCharacter:
    """Loads a stored character, with exactly the rig that its takes were posed on."""
    _, path = _unpacked(store, rig_id)
    with concerning(store.name):
        return load_character(str(path))


def stored_settings(store: Store, rig_id: int) -> dict[str, str]:
    """The `character` and `roles` parameters that load the project's copy of a character."""
    rig, path = _unpacked(store, rig_id)
    if rig.mesh.path == MANNEQUIN and rig_id == _mannequin_id():
        return {"character": MANNEQUIN, "roles": ""}
    return {"character": str(path), "roles": ""}


def reachable(store: Store, settings: dict[str, str]) -> dict[str, str]:
    """These `character` and `roles` settings, or the project's copy's if their files are gone."""
    source = settings.get("character", MANNEQUIN)
    if source == MANNEQUIN or _exist(settings):
        return settings
    if (copied := copied_rig(store, source)) is not None:
        roles = settings.get("roles", "")
        return stored_settings(store, copied) | ({"roles": roles} if is_written_out(roles) else {})
    found = store.query("SELECT id FROM characters WHERE source = ?", source)
    return stored_settings(store, found[0][0]) if found else settings


def model_of(store: Store, rig_id: int, source: str) -> str:
    """The path of a rig's own model file if that exists, or else of the project's copy."""
    is_there = source == MANNEQUIN or Path(source).is_file() or not _is_stored(store, rig_id)
    return source if is_there else stored_settings(store, rig_id)["character"]


def settings_for(store: Store, rig_id: int, own: dict[str, str] | None) -> dict[str, str]:
    """The parameters that load a rig: its `own` while those files exist, or else its copy's."""
    is_mannequin = own and own.get("character") == MANNEQUIN and rig_id == _mannequin_id()
    if own and (is_mannequin or _exist(own)):
        return own
    return stored_settings(store, rig_id)


def is_copy(source: str) -> bool:
    """Whether this path is a stored character that was unpacked into the cache."""
    return Path(source).is_relative_to(_copies())


def copied_rig(store: Store, source: str) -> int | None:
    """The id of the stored character that this file is a copy of, if it is one."""
    folder = Path(source).parent
    is_ours = folder.parent == _copies() and folder.name.isdecimal()
    return int(folder.name) if is_ours and _is_stored(store, int(folder.name)) else None


def _with_face(store: Store, rig: Rig) -> Rig:
    """Adds the face to a rig that was stored without one, from the JSON chunk of its GLB."""
    query = "SELECT substr(CAST(glb AS BLOB), ?, ?) FROM characters WHERE id = ?"
    if _is_mannequin(store, rig.id):
        return load_character().rig
    with suppress(PuppetError), reporting_damage():
        size = int.from_bytes(store.query(query, 13, 4, rig.id)[0][0] or b"", "little")
        tree = msgspec.json.decode(store.query(query, 21, size, rig.id)[0][0] or b"")
        face = read_face(Gltf(tree), rig.roles)
        return replace(rig, mesh=msgspec.structs.replace(rig.mesh, face=face))
    return rig


def _is_mannequin(store: Store, rig_id: int) -> bool:
    """Whether a stored rig is the built-in mannequin, which is slow to make and so comes last."""
    query = """SELECT 1 FROM characters WHERE id = ? AND instr(rig, '"path":"mannequin"')"""
    return bool(store.query(query, rig_id)) and rig_id == _mannequin_id()


def _is_stored(store: Store, rig_id: int) -> bool:
    query = "SELECT 1 FROM characters WHERE id = ? AND length(glb)"
    return is_project(store.path) and bool(store.query(query, rig_id))


def _exist(settings: dict[str, str]) -> bool:
    return all(Path(one).is_file() for one in settings.values() if one and not is_written_out(one))


@cache
def _mannequin_id() -> int:
    """The rig id of this release's mannequin. Another release's is another character."""
    return load_character().rig.id


def _copies() -> Path:
    return (user_folder("cache") / "stored").resolve()


def _unpacked(store: Store, rig_id: int) -> tuple[Rig, Path]:
    """A stored rig, and the path in the cache to which its model has been written."""
    if not _is_stored(store, rig_id):
        raise PuppetError(_NOT_STORED)
    rig = stored_rig(store, rig_id)
    path = _copies() / str(rig_id) / file_name(rig.name)
    if path.suffix.lower() in (".bvh", ".fbx"):  # a GLB is stored, and its name picks its reader
        path = path.with_suffix(".glb")
    is_there = path.is_file() and stored_rig_file(path).is_file()
    if not is_there or (
        rig.mesh.path == MANNEQUIN and path.read_bytes() != stored_model(store, rig_id)
    ):
        make_folder(path.parent)
        write_atomically(stored_rig_file(path), msgspec.json.encode(describe(rig)))
        write_atomically(path, stored_model(store, rig_id))
    return rig, path
