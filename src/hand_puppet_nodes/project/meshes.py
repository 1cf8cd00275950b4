"""A project's mesh deformations, and the cache through which processes share their meshes."""

import hashlib
from contextlib import suppress
from pathlib import Path

import msgspec

from hand_puppet_nodes.deform.deformation import Deformation, MeshFile
from hand_puppet_nodes.errors import PuppetError, printable
from hand_puppet_nodes.files import make_folder, user_folder, write_atomically
from hand_puppet_nodes.project.contents import Work
from hand_puppet_nodes.project.store import Store

_KEPT = 20  # meshes in the cache


def read_meshes(store: Store, work: Work) -> tuple[Deformation, ...]:
    blobs = store.blobs(work.meshes) if work.meshes else {}
    try:
        return tuple(
            msgspec.json.decode(blobs.get(key, b""), type=Deformation) for key in work.meshes
        )
    except (ValueError, RecursionError) as error:
        raise PuppetError(f"{store.name}: a mesh's paint and keys are damaged ({error})") from error


def cached_content(mesh: MeshFile) -> bytes:
    """A mesh file's bytes, or none if it has left the cache, as one that is stored may have."""
    with suppress(OSError):
        return _cached(mesh).read_bytes()
    return b""


def keep_mesh(name: str, suffix: str, content: bytes) -> MeshFile:
    """Writes a mesh file to the cache, from where the project stores it."""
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
    """A mesh's path in the cache. If it is missing there, it is copied back from the project."""
    if not (path := _cached(mesh)).exists():
        if not (content := Store(Path(project)).blob(mesh.digest)):
            raise PuppetError(f"{mesh.name} is no longer kept; open its file again")
        if keep_mesh(mesh.name, mesh.suffix, content).digest != mesh.digest:
            raise PuppetError(f"{project}: its copy of {mesh.name} is damaged; open its file again")
    return path


def _cached(mesh: MeshFile) -> Path:
    return user_folder("cache") / "sculptures" / (mesh.digest + mesh.suffix)
