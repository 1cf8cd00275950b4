"""A sculpture in the project, and its mesh in the cache, where processes share it."""

import hashlib
from pathlib import Path

import msgspec

from hand_puppet_nodes.deform.sculpture import MeshFile, Sculpture
from hand_puppet_nodes.errors import PuppetError, concerning, printable
from hand_puppet_nodes.files import make_folder, user_folder, write_atomically
from hand_puppet_nodes.takes.store import VERSION, Store

_KEPT = 20  # meshes in the cache
_TABLES = (
    "CREATE TABLE IF NOT EXISTS sculpture (id INTEGER PRIMARY KEY, json BLOB NOT NULL)",
    "CREATE TABLE IF NOT EXISTS meshes (digest TEXT PRIMARY KEY, file BLOB NOT NULL)",
)


def load_sculpture(store: Store) -> Sculpture | None:
    if not store.query("SELECT 1 FROM sqlite_master WHERE name = 'sculpture'"):
        return None
    with store.transaction("read") as database:
        row = database.execute("SELECT json FROM sculpture").fetchone()
        return msgspec.json.decode(row[0], type=Sculpture) if row else None


def save_sculpture(store: Store, sculpture: Sculpture | None) -> None:
    if sculpture is None:
        return
    digest, text = sculpture.mesh.digest, msgspec.json.encode(sculpture)
    with store.transaction("saved") as database:
        for statement in ("BEGIN IMMEDIATE", *_TABLES, f"PRAGMA user_version = {VERSION}"):
            database.execute(statement)
        if not database.execute("SELECT 1 FROM meshes WHERE digest = ?", [digest]).fetchone():
            with concerning("the mesh cannot be saved"):
                content = _cached(sculpture.mesh).read_bytes()
            database.execute("DELETE FROM meshes")
            database.execute("INSERT INTO meshes VALUES (?, ?)", [digest, content])
        database.execute("REPLACE INTO sculpture VALUES (1, ?)", [text])


def keep_mesh(name: str, suffix: str, content: bytes) -> MeshFile:
    """In the cache, from where the project takes it."""
    mesh = MeshFile(printable(name), suffix, hashlib.sha256(content).hexdigest()[:16])
    make_folder((path := _cached(mesh)).parent)
    write_atomically(path, content)
    for old in sorted(path.parent.glob("[!.]*"), key=lambda one: -one.stat().st_mtime)[_KEPT:]:
        old.unlink(missing_ok=True)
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
    return user_folder("XDG_CACHE_HOME", ".cache") / "sculptures" / (mesh.digest + mesh.suffix)
