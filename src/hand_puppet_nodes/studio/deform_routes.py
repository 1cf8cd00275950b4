"""A mesh's shapes and exports for the page."""

import asyncio
from pathlib import Path
from typing import Annotated, Literal

import msgspec
from aiohttp import web

from hand_puppet_nodes.deform.sculpture import MESH_SUFFIXES
from hand_puppet_nodes.deform.state import Command, DeformState, HandleHold, Verb, solver_file
from hand_puppet_nodes.errors import PuppetError, listing

# Those of the deformer's services, but for a path, which the page may not name.
_Argument = Literal[
    "handle", "layer", "vertices", "mask", "stiffness", "erase", "seconds", "to",
    "up", "length", "curves", "format", "animation",
]  # fmt: skip


class UseMesh(msgspec.Struct, tag="deform"):
    verb: Annotated[str, msgspec.Meta(max_length=32)]
    arguments: dict[_Argument, str | bool | int | float] = {}


MeshCommand = UseMesh | HandleHold


def for_deformer(wish: MeshCommand | Verb) -> Command:
    if isinstance(wish, UseMesh):
        return Command(Verb(wish.verb, {str(name): one for name, one in wish.arguments.items()}))
    return Command(wish)


def dropped_mesh(folder: Path) -> Verb:
    if len(found := [one for one in folder.rglob("*") if one.suffix.lower() in MESH_SUFFIXES]) != 1:
        raise PuppetError(f"Drop one mesh at a time: {listing(MESH_SUFFIXES)}")
    return Verb("open", {"path": str(found[0])})


async def send_mesh_part(state: object, request: web.Request) -> web.StreamResponse:
    """Triangles are uint32, a target is float32 places, and a shape has normals among those."""
    part, binary = request.match_info["part"], {"Content-Type": "application/octet-stream"}
    if isinstance(state, DeformState):
        shown, export = state.shown, state.export
        if part == "export" and export and export.state == "done":
            if export.output.lower().endswith(MESH_SUFFIXES):
                return web.FileResponse(export.output, headers=binary)
        elif part != "export" and shown and shown.mesh == request.query.get("mesh"):
            path = solver_file(shown.folder, shown.mesh, part, shown.shape * (part == "shape"))
            try:
                return web.Response(body=await asyncio.to_thread(path.read_bytes), headers=binary)
            except OSError as error:
                raise web.HTTPNotFound(text="The mesh's solver is not on this machine") from error
    raise web.HTTPNotFound(text="There is no such mesh")
