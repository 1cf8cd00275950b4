"""Files dropped on the page: saving them in the user's cache, and choosing what to do with them."""

import asyncio
import os
import shutil
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Literal
from urllib.parse import unquote

import msgspec
from aiohttp import BodyPartReader, MultipartReader

from hand_puppet_nodes.deform.deformation import MESH_SUFFIXES
from hand_puppet_nodes.errors import PuppetError, concerning, listing
from hand_puppet_nodes.files import CLIP_SUFFIXES, MEGABYTE, keep_newest, move, user_folder
from hand_puppet_nodes.formats.bounds import path_inside
from hand_puppet_nodes.formats.character import load_character, read_model
from hand_puppet_nodes.formats.gltf import reporting_damage
from hand_puppet_nodes.formats.gltf_container import LARGEST_FILE
from hand_puppet_nodes.formats.gltf_scene import Scene
from hand_puppet_nodes.pipeline.role_review import picks_of, written_out
from hand_puppet_nodes.pipeline.styles import learnt_style
from hand_puppet_nodes.rig.armatures import SeveralCharactersError
from hand_puppet_nodes.yaml_files import read_yaml

Kind = Literal["characters", "clips", "contacts", "meshes", "actors", "props", "strips", "styles"]
Upload = tuple[str, dict[str, str]]  # the service to call, and its arguments

ROUTES: dict[str, Kind | None] = {
    "/drop": None,
    "/character": "characters",
    "/actor": "actors",
    "/prop": "props",
    "/clip": "clips",
    "/strip": "strips",
    "/style": "styles",
    "/mesh": "meshes",
}
MOST_FILES = 200
_KEPT = 20  # the newest drops of each kind; a running graph reads its character and clip from here
_ADD_ACTOR = "keyframe_recorder/shot/add_actor"
_YAML = (".yaml", ".yml")


async def receive(parts: MultipartReader, kind: Kind | None, which: str = "") -> Upload:
    """Saves one drop, and returns the call that opens it.

    A drop is a model with the files that it refers to, contacts, or a scheme. With no `kind`, the
    files decide it. `which` chooses among a file's characters, or among a style's clips.
    """
    cache = user_folder("cache")
    try:
        cache.mkdir(parents=True, exist_ok=True)
        folder = Path(tempfile.mkdtemp(dir=cache))
        try:
            await _save(parts, folder)
            kind = kind or await asyncio.to_thread(_kind_of, folder)
            (store := cache / kind).mkdir(exist_ok=True)
            folder = move(folder, store / folder.name)
            chosen = await asyncio.to_thread(_upload, folder, kind, which)
        except BaseException as error:
            shutil.rmtree(folder, ignore_errors=True)
            if kind in ("characters", "actors") and (several := _several(error)):
                raise several from None
            if isinstance(error, PuppetError):
                raise PuppetError(str(error).replace(f"{folder}{os.sep}", "")) from error
            raise
        keep_newest(store, _KEPT)
    except OSError as error:
        raise PuppetError(f"the files cannot be kept in {cache}: {error.strerror}") from error
    return chosen


async def _save(parts: MultipartReader, folder: Path) -> None:
    size = 0
    for _ in range(MOST_FILES + 1):
        part = await parts.next()
        if not isinstance(part, BodyPartReader):
            return
        path = path_inside(folder, unquote(part.filename or ""))
        if not path or path == folder.resolve():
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


def _found(folder: Path, suffixes: Sequence[str]) -> list[Path]:
    return [path for path in folder.rglob("*") if path.suffix.lower() in suffixes]


def _kind_of(folder: Path) -> Kind:
    if not (models := _found(folder, CLIP_SUFFIXES)):
        return "meshes" if _found(folder, MESH_SUFFIXES) else "contacts"
    if len(models) == 1 and _is_clip(models[0]):
        return "clips"
    from hand_puppet_nodes.formats.props import is_character  # slow to import

    is_bare = len(models) == 1 and not _found(folder, _YAML)
    return "props" if is_bare and not is_character(str(models[0])) else "characters"


def _is_clip(path: Path) -> bool:
    """Whether a file has animation and no mesh. An FBX's animation is too slow to check here."""
    from hand_puppet_nodes.formats.clips import read_scene  # slow to import

    if (suffix := path.suffix.lower()) == ".bvh":
        return True
    with concerning(path), reporting_damage():
        tree = read_scene(path, with_clips=False).tree
        return not tree.get("meshes") and (suffix == ".fbx" or bool(tree.get("animations")))


def _several(error: BaseException | None) -> SeveralCharactersError | None:
    while error is not None and not isinstance(error, SeveralCharactersError):
        error = error.__cause__
    return error


def _upload(folder: Path, kind: Kind, which: str) -> Upload:
    if scheme := next(filter(_is_scheme, _found(folder, _YAML)), None):
        if len(_found(folder, (*_YAML, *CLIP_SUFFIXES, *MESH_SUFFIXES))) > 1:
            raise PuppetError(f"{scheme.name}: is a scheme; drop it by itself")
        with concerning(scheme):
            text = msgspec.json.encode(read_yaml(scheme)).decode()
        return "puppet_mapper/use_scheme", {"name": scheme.name, "text": text}
    match kind:
        case "characters":
            source, roles = _character(folder, which)
            return "ik_solver/set_parameters_atomically", {"character": source, "roles": roles}
        case "actors":
            source, roles = _character(folder, which)
            return _ADD_ACTOR, {"kind": "character", "path": source, "roles": roles}
        case "props":
            return _ADD_ACTOR, {"kind": "prop", "path": _model(folder)[0]}
        case "strips":
            source, roles = _model(folder)
            return "keyframe_recorder/shot/add_strip", {"path": source, "clip_roles": roles}
        case "styles":  # learnt here, so that no frame waits for that
            source, roles = _model(folder)
            style = learnt_style(Path(source), which, roles)
            return "balance_controller/use_style", {"style": style}
        case "clips" | "contacts":
            return _clip(folder)
    if len(meshes := _found(folder, MESH_SUFFIXES)) != 1:
        raise PuppetError(f"Drop one mesh at a time: {listing(MESH_SUFFIXES)}")
    return "mesh_deformer/open", {"path": str(meshes[0])}


def _is_scheme(path: Path) -> bool:
    """Whether a YAML file is a scheme: contacts are lists, and no role is `name` or `base`."""
    with concerning(path):
        entries = read_yaml(path)
    if not isinstance(entries, dict) or path.stem.lower().endswith(".scheme"):
        return path.stem.lower().endswith(".scheme")
    fields = {key.strip().lower(): value for key, value in entries.items()}
    return "ties" in fields or any(isinstance(fields.get(key), str) for key in ("name", "base"))


def _model(folder: Path) -> tuple[str, str]:
    """The paths of the one dropped model, and of its role map if it has one."""
    models, maps = _found(folder, CLIP_SUFFIXES), _found(folder, _YAML)
    if len(models) != 1 or len(maps) > 1:
        raise PuppetError(
            "Drop one .glb, .gltf, .vrm, .fbx or .bvh at a time, with a role map if it needs one"
        )
    return str(models[0]), str(maps[0]) if maps else ""


def _character(folder: Path, which: str) -> tuple[str, str]:
    source, roles = _model(folder)
    if which:
        with concerning(source), reporting_damage():
            roles = written_out(picks_of(Scene(read_model(source)), roles) | {"character": which})
    load_character(source, roles)
    return source, roles


def _clip(folder: Path) -> Upload:
    """The call that opens a clip with any contacts and role map, or that only sets contacts."""
    models, texts = _found(folder, CLIP_SUFFIXES), _found(folder, _YAML)
    files = {
        "clip_roles" if models and _is_role_map(one) else "contacts_file": one for one in texts
    }
    if len(models) > 1 or len(files) < len(texts) or not (models or texts):
        raise PuppetError(
            "Drop one .glb, .gltf, .vrm, .fbx or .bvh at a time, or a clip's contacts as .yaml"
        )
    files |= {"path": models[0]} if models else {}
    arguments = {name: str(path) for name, path in files.items()}
    return f"keyframe_recorder/{'open' if models else 'adjust'}_clip", arguments


def _is_role_map(path: Path) -> bool:
    with concerning(path):
        entries = read_yaml(path)
    return isinstance(entries, dict) and not any(isinstance(one, list) for one in entries.values())
