"""A mesh's shapes for the page."""

import asyncio

from aiohttp import web

from hand_puppet_nodes.deform.state import DeformState, solver_file


async def send_mesh_part(state: object, request: web.Request) -> web.StreamResponse:
    """Sends a mesh's uint32 triangles, a target's float32 positions, or a shape with normals."""
    part, shown = request.match_info["part"], isinstance(state, DeformState) and state.shown
    if not (shown and shown.mesh == request.query.get("mesh")):
        raise web.HTTPNotFound(text="There is no such mesh")
    path = solver_file(shown.folder, shown.mesh, part, shown.shape * (part == "shape"))
    try:
        return web.Response(body=await asyncio.to_thread(path.read_bytes))
    except OSError as error:
        raise web.HTTPNotFound(text="The mesh's solver is not on this machine") from error
