"""The studio's web server, on a thread of its own."""

import asyncio
import errno
import io
import socket
import threading
from functools import partial
from pathlib import Path

from aiohttp import web
from aiohttp.http import HttpProcessingError
from aiohttp.typedefs import Handler
from PIL import Image

from hand_puppet_nodes.deform.deformation import MESH_SUFFIXES
from hand_puppet_nodes.deform.state import DeformState
from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.files import OUTPUT_SUFFIXES
from hand_puppet_nodes.formats.character import read_model
from hand_puppet_nodes.jobs.job import Jobs
from hand_puppet_nodes.performance.hands.room import Infrared
from hand_puppet_nodes.rig.armatures import SeveralCharactersError
from hand_puppet_nodes.studio.access import Access, LocalAccess
from hand_puppet_nodes.studio.blender_routes import blender_routes
from hand_puppet_nodes.studio.deform_routes import send_mesh_part
from hand_puppet_nodes.studio.protocol import Puppets
from hand_puppet_nodes.studio.role_routes import model_on_stage, send_review
from hand_puppet_nodes.studio.shot_routes import shot_routes
from hand_puppet_nodes.studio.tabs import PuppetView, talk
from hand_puppet_nodes.studio.uploads import ROUTES, Kind, receive

STATIC = Path(__file__).parent / "static"

_POLICY = (
    "default-src 'self'; img-src 'self' blob: data:; connect-src 'self' blob: data:; "
    "script-src 'self' 'wasm-unsafe-eval'; worker-src 'self' blob:; frame-ancestors 'none'"
)
# MediaPipe's face mesh makes functions from text. Its worker can reach only this server.
_TRACKER = "/static/tracker-worker.js"
_TRACKER_POLICY = "default-src 'none'; script-src 'self' 'unsafe-eval'; connect-src 'self'"
_EXPORTED = (*OUTPUT_SUFFIXES, *MESH_SUFFIXES, ".zip")
_LARGEST_INFRARED = (640, 640)
_HEARTBEAT_SECONDS = 30.0


def bind(port: int, address: str = LocalAccess.address) -> socket.socket:
    try:
        return socket.create_server((address, port))
    except OSError as error:
        if error.errno == errno.EADDRNOTAVAIL:
            raise PuppetError(f"{address} is not an address of this machine") from error
        # Not os.strerror, which does not know the numbers of Windows's sockets.
        reason = str(error.strerror).partition(" (while")[0].lower()
        raise PuppetError(
            f"port {port} cannot be used ({reason}); free it, or give another as port:=N"
        ) from error


def require_page() -> None:
    if not (STATIC / "index.html").is_file():
        raise PuppetError("the studio's page is not built; install Hand Puppet again")


class StudioServer:
    """Serves the page. Each route is for the puppet that `?puppet=` names, or the home one."""

    def __init__(
        self, port: int, home: str, puppet: PuppetView, access: Access | None = None
    ) -> None:
        require_page()
        self._access = access = access or LocalAccess()
        self._socket, self._home = bind(port, access.address), home
        self._puppets: dict[str, PuppetView] = {}
        self.cast({home: puppet})
        self.url = f"{access.scheme}://{access.name}:{self._socket.getsockname()[1]}"
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=lambda: asyncio.run(self._serve()), daemon=True)

    def cast(self, puppets: dict[str, PuppetView]) -> None:
        """Sets the puppets that tabs can choose among, by namespace."""
        if puppets != self._puppets:
            self._puppets = puppets
            for name, puppet in puppets.items():
                puppet.show("puppets", Puppets(name, sorted(puppets)))

    def start(self) -> None:
        self._thread.start()

    def stop(self) -> None:
        self._stopping.set()
        if self._thread.is_alive():
            self._thread.join(3.0)
        self._socket.close()

    async def _serve(self) -> None:
        app = web.Application(middlewares=[self._guard])
        app.on_response_prepare.append(_add_policies)
        app.router.add_get("/", partial(_send_page, "index.html"))
        app.router.add_get("/stage", partial(_send_page, "stream.html"))
        app.router.add_get("/socket", self._talk)
        app.router.add_get("/character.glb", self._send_character)
        app.router.add_post("/roles", self._send_review)
        app.router.add_get("/mesh/{part:triangles|shape|target}", self._send_mesh)
        for route, kind in ROUTES.items():
            app.router.add_post(route, partial(self._take_files, kind))
        app.router.add_get("/export", self._send_export)
        app.router.add_get("/infrared.jpg", self._send_infrared)
        app.router.add_routes(shot_routes(self._puppet))
        app.router.add_routes(blender_routes(self._puppet))
        app.router.add_static("/static", STATIC)
        runner = web.AppRunner(app, access_log=None, shutdown_timeout=0.1)
        await runner.setup()
        await web.SockSite(runner, self._socket, ssl_context=self._access.tls).start()
        while not self._stopping.is_set():
            await asyncio.sleep(0.1)
        await runner.cleanup()

    @web.middleware
    async def _guard(self, request: web.Request, handler: Handler) -> web.StreamResponse:
        self._access.check(request)
        return await handler(request)

    async def _talk(self, request: web.Request) -> web.WebSocketResponse:
        puppet = self._puppet(request)
        # On loopback, a tab that ends always closes its socket. Over a network it may just vanish.
        heartbeat = _HEARTBEAT_SECONDS if self._access.tls else None
        return await talk(request, puppet, heartbeat)

    def _puppet(self, request: web.Request) -> PuppetView:
        if puppet := self._puppets.get(request.query.get("puppet") or self._home):
            return puppet
        raise web.HTTPNotFound(text="There is no such puppet")

    async def _send_export(self, request: web.Request) -> web.FileResponse:
        jobs, mesh = map(self._puppet(request).channels.get, ("jobs", "deform"))
        of_mesh = [mesh.export] if isinstance(mesh, DeformState) and mesh.export else []
        for job in (jobs.jobs if isinstance(jobs, Jobs) else []) + of_mesh:
            is_export = job.state == "done" and job.output.lower().endswith(_EXPORTED)
            if is_export and job.id == request.query.get("job"):
                headers = {"Content-Type": "application/octet-stream"}
                return web.FileResponse(job.output, headers=headers)
        raise web.HTTPNotFound(text="There is no such export")

    async def _send_mesh(self, request: web.Request) -> web.StreamResponse:
        return await send_mesh_part(self._puppet(request).channels.get("deform"), request)

    async def _send_character(self, request: web.Request) -> web.Response:
        channels = self._puppet(request).channels
        try:
            model = await asyncio.to_thread(
                lambda: read_model(model_on_stage(channels)[1]).to_glb()
            )
        except PuppetError as error:
            raise web.HTTPNotFound(text=str(error)) from error
        return web.Response(body=model, content_type="model/gltf-binary")

    async def _send_review(self, request: web.Request) -> web.Response:
        return await send_review(self._puppet(request).channels, request)

    async def _send_infrared(self, request: web.Request) -> web.Response:
        if (infrared := self._puppet(request).infrared) is None:
            return web.Response(status=204)
        picture = await asyncio.to_thread(_jpeg, infrared)
        return web.Response(body=picture, content_type="image/jpeg")

    async def _take_files(self, kind: Kind | None, request: web.Request) -> web.Response:
        try:
            if request.content_type != "multipart/form-data":
                raise PuppetError("Send the files as multipart/form-data")
            which = request.query.get("character", "")
            service, arguments = await receive(await request.multipart(), kind, which)
            if kind == "actors":
                arguments |= {name: request.query[name] for name in "xy" if name in request.query}
            await self._puppet(request).upload(service, arguments)
        except SeveralCharactersError as error:  # the page asks which, and sends them again
            return web.json_response(error.names, status=409)
        except (PuppetError, ValueError, HttpProcessingError) as error:
            raise web.HTTPBadRequest(text=str(error)) from error
        return web.Response(status=204)


async def _send_page(name: str, request: web.Request) -> web.FileResponse:
    return web.FileResponse(STATIC / name)


def _jpeg(infrared: Infrared) -> bytes:
    picture, file = Image.fromarray(infrared.pixels), io.BytesIO()
    picture.thumbnail(_LARGEST_INFRARED)
    picture.save(file, "JPEG")
    return file.getvalue()


async def _add_policies(request: web.Request, response: web.StreamResponse) -> None:
    response.headers["Content-Security-Policy"] = (
        _TRACKER_POLICY if request.path == _TRACKER else _POLICY
    )
    response.headers["Cross-Origin-Resource-Policy"] = "same-origin"
    response.headers["X-Content-Type-Options"] = "nosniff"
    response.headers["Cache-Control"] = "no-cache"
