"""Where an export goes when it is given no path, and where it may not go."""

import hashlib
from collections.abc import Container, Sequence
from contextlib import suppress
from itertools import count
from pathlib import Path

from hand_puppet_nodes.deform.deformation import MeshFile
from hand_puppet_nodes.errors import PuppetError, printable
from hand_puppet_nodes.files import (
    check_output,
    file_name,
    is_same_file,
    user_folder,
    user_path,
)
from hand_puppet_nodes.formats.character import read_model
from hand_puppet_nodes.formats.gltf import read_gltf
from hand_puppet_nodes.project.contents import Catalogue
from hand_puppet_nodes.project.meshes import read_meshes
from hand_puppet_nodes.project.recovery import open_store
from hand_puppet_nodes.project.store import Store, is_project


def beside(project: Path, name: str, suffix: str, taken: Container[str] = ()) -> Path:
    """A path beside the project that names no existing file, and is not among those `taken`."""
    names = (f"{file_name(name)}{f' ({n})' * (n > 1)}{suffix}" for n in count(1))
    paths = map(project.resolve().with_name, names)
    return next(path for path in paths if not path.exists() and str(path) not in taken)


def check_export(output: Path, suffixes: Sequence[str], *inputs: Path | str | None) -> None:
    """As `check_output`, but also protects the files that any input project was made from."""
    check_output(output, suffixes, *inputs)
    for path in (user_path(one, "path") for one in inputs if one and output.is_file()):
        if is_project(path):
            store = open_store(path, trusting=True)
            if _is_character(store, output):
                raise PuppetError(f"{output}: is the project's own character; choose another name")
            check_output(output, suffixes, *files_in(store.load()[0]))
            for deformation in read_meshes(store, store.work()):
                check_mesh(output, deformation.mesh)


def check_mesh(output: Path, mesh: MeshFile) -> None:
    """Refuses to overwrite a project's mesh, which is known by name and content, not by path."""
    content, file = b"", output.resolve()
    if (printable(file.stem), file.suffix.lower()) == (mesh.name, mesh.suffix):
        with suppress(PuppetError, OSError):
            content = read_gltf(file).to_glb() if mesh.suffix == ".glb" else file.read_bytes()
    if hashlib.sha256(content).hexdigest().startswith(mesh.digest):
        raise PuppetError(f"{output}: is the project's own mesh; choose another name")


def files_in(catalogue: Catalogue) -> list[str]:
    """Every setting that may be a path, such as the character's and its role map's."""
    groups = (*catalogue.settings.values(), *catalogue.files.values())
    return [value for group in groups for value in group.values() if isinstance(value, str)]


def _is_character(store: Store, output: Path) -> bool:
    """Whether `output` is one of the project's characters.

    One that was dropped on the studio, or has moved since, is recognised by its name and content.
    """
    cache = user_folder("cache").resolve()
    for number, source, name in store.query(
        "SELECT id, source, json_extract(rig, '$.name') FROM characters WHERE json_valid(rig)"
    ):
        if source and is_same_file(output, source):
            return True
        if source and Path(source).is_file() and not Path(source).is_relative_to(cache):
            continue
        if name in (output.name, output.resolve().name):
            with suppress(PuppetError):
                glb = read_model(str(output)).to_glb()
                if store.query("SELECT 1 FROM characters WHERE id = ? AND glb = ?", number, glb):
                    return True
    return False
