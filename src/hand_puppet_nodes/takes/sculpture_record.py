"""Sculptures in the project, and their meshes in the cache, where processes share it."""

import hashlib
from contextlib import suppress
from pathlib import Path

import msgspec

from hand_puppet_nodes.deform.sculpture import MeshFile, Sculpture
from hand_puppet_nodes.errors import PuppetError, concerning, printable
from hand_puppet_nodes.files import make_folder, user_folder, write_atomically
from hand_puppet_nodes.takes.store import OPTIONAL_TABLES, VERSION, Store

_KEPT = 20  # meshes in the cache


def load_sculptures(store: Store) -> tuple[Sculpture, ...]:
    if not store.query("SELECT 1 FROM sqlite_master WHERE name = 'sculpture'"):
        return ()
    with store.transaction("read") as database:
        rows = database.execute("SELECT json FROM sculpture ORDER BY id").fetchall()
        return tuple(msgspec.json.decode(text, type=Sculpture) for (text,) in rows)


def save_sculptures(store: Store, sculptures: tuple[Sculpture, ...]) -> None:
    meshes = {one.mesh.digest: one.mesh for one in sculptures}
    rows = [*enumerate(map(msgspec.json.encode, sculptures), 1)]
    with store.transaction("saved") as database:
        for statement in ("BEGIN IMMEDIATE", *OPTIONAL_TABLES, f"PRAGMA user_version = {VERSION}"):
            database.execute(statement)
        stored = {digest for (digest,) in database.execute("SELECT digest FROM meshes")}
        for digest in meshes.keys() - stored:
            with concerning("the mesh cannot be saved"):
                content = _cached(meshes[digest]).read_bytes()
            database.execute("INSERT INTO meshes VALUES (?, ?)", [digest, content])
        database.executemany("DELETE FROM meshes WHERE digest = ?", zip(stored - meshes.keys()))
        database.execute("DELETE FROM sculpture")
        database.executemany("INSERT INTO sculpture VALUES (?, ?)", rows)


def keep_mesh(name: str, suffix: str, content: bytes) -> MeshFile:
    """In the cache, from where the project takes it."""
    mesh = MeshFile(printable(name), suffix, hashlib.sha256(content).hexdigest()[:16])
    make_folder((path := _cached(mesh)).parent)
    write_atomically(path, content)
    for old in sorted(path.parent.glob("[!.]*"), key=lambda one: -one.stat().st_mtime)[_KEPT:]:
        with suppress(FileNotFoundError, PermissionError):  # Windows keeps one that is being read
            old.unlink()
    return mesh


def is_cached(mesh: MeshFile) -> bool:
    return _cached(mesh).exists()


def mesh_path(mesh: MeshFile, project: str) -> Path:
    """In the cache, to which the project gives it back if need be."""
    if not (path := _cached(mesh)).exists():
        query = "SELECT CAST(file AS BLOB) FROM meshes WHERE digest = ?"
        rows = Store(Path(project)).query(query, mesh.digest)
        if not rows:
            raise PuppetError(f"{mesh.name} is no longer kept; open its file again")
        if keep_mesh(mesh.name, mesh.suffix, rows[0][0] or b"").digest != mesh.digest:
            raise PuppetError(f"{project}: its copy of {mesh.name} is damaged; open its file again")
    return path


def _cached(mesh: MeshFile) -> Path:
    return user_folder("cache") / "sculptures" / (mesh.digest + mesh.suffix)
