"""A mesh's shapes and exports for the page."""

import asyncio

from aiohttp import web

from hand_puppet_nodes.deform.sculpture import MESH_SUFFIXES
from hand_puppet_nodes.deform.state import DeformState, solver_file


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
