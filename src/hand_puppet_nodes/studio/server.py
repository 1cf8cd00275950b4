"""The studio's web server, on a thread of its own and on loopback alone."""

import asyncio
import os
import re
import socket
import threading
from collections.abc import Callable
from pathlib import Path

import msgspec
from aiohttp import WSMsgType, web
from aiohttp.typedefs import Handler

from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.formats.character import MANNEQUIN, read_model
from hand_puppet_nodes.messages.rig import Description
from hand_puppet_nodes.studio.protocol import (
    Command,
    Next,
    PageMessage,
    UseCharacter,
    UseMannequin,
    VirtualHands,
    wire_form,
)
from hand_puppet_nodes.studio.uploads import receive_character

STATIC = Path(__file__).parent / "static"
HOST = "127.0.0.1"

_LOCAL_HOST = re.compile(r"(localhost|127\.0\.0\.1|\[::1\])(:\d+)?", re.IGNORECASE)
_POLICY = (
    "default-src 'self'; img-src 'self' blob: data:; connect-src 'self' blob: data:; "
    "script-src 'self' 'wasm-unsafe-eval'; worker-src blob:; frame-ancestors 'none'"
)
_POLL_SECONDS = 1 / 120
_LARGEST_MESSAGE = 64 * 1024
_PAGE_MESSAGES = msgspec.json.Decoder(PageMessage)


def bind(port: int) -> socket.socket:
    try:
        return socket.create_server((HOST, port))
    except OSError as error:
        reason = os.strerror(error.errno or 0).lower()
        raise PuppetError(
            f"port {port} cannot be used ({reason}); free it, or give another as port:=N"
        ) from error


def require_page() -> None:
    if not (STATIC / "index.html").is_file():
        raise PuppetError("the studio's page is not built; install Hand Puppet again")


class StudioServer:
    """`obey` is called on the server's thread; `show` may be called from any."""

    def __init__(self, port: int, obey: Callable[[Command], None]) -> None:
        require_page()
        self._socket, self._obey = bind(port), obey
        self.url = f"http://{HOST}:{self._socket.getsockname()[1]}"
        self.tabs: set[web.WebSocketResponse] = set()
        self._channels: dict[str, object] = {}
        self._puppeteer: web.WebSocketResponse | None = None  # the tab with the virtual hands
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=lambda: asyncio.run(self._serve()), daemon=True)

    def show(self, channel: str, value: object) -> None:
        """`value` must not change afterwards."""
        self._channels[channel] = value

    def start(self) -> None:
        self._thread.start()

    def stop(self) -> None:
        self._stopping.set()
        if self._thread.is_alive():
            self._thread.join(3.0)
        self._socket.close()

    async def _serve(self) -> None:
        app = web.Application(middlewares=[_local_only])
        app.router.add_get("/", _index)
        app.router.add_get("/socket", self._talk)
        app.router.add_get("/character.glb", self._send_character)
        app.router.add_post("/character", self._take_character)
        app.router.add_static("/static", STATIC)
        runner = web.AppRunner(app, access_log=None, shutdown_timeout=0.1)
        await runner.setup()
        await web.SockSite(runner, self._socket).start()
        while not self._stopping.is_set():
            await asyncio.sleep(0.1)
        await runner.cleanup()

    async def _talk(self, request: web.Request) -> web.WebSocketResponse:
        # No heartbeat: on loopback, a tab that ends always closes its socket.
        tab = web.WebSocketResponse(max_msg_size=_LARGEST_MESSAGE, compress=False, timeout=0.1)
        await tab.prepare(request)
        wanted = asyncio.Event()
        feeding = asyncio.create_task(self._feed(tab, wanted))
        self.tabs.add(tab)
        try:
            async for message in tab:
                if message.type is WSMsgType.TEXT:
                    self._hear(tab, message.data, wanted)
        finally:
            feeding.cancel()
            self.tabs.discard(tab)
            if tab is self._puppeteer:
                self._obey(VirtualHands([]))
        return tab

    def _hear(self, tab: web.WebSocketResponse, text: str, wanted: asyncio.Event) -> None:
        try:
            message = _PAGE_MESSAGES.decode(text)
        except (ValueError, RecursionError):
            return
        if isinstance(message, Next):
            wanted.set()
        elif isinstance(message, UseMannequin):
            self._obey(UseCharacter(MANNEQUIN, ""))
        else:
            if isinstance(message, VirtualHands):
                self._puppeteer = tab
            self._obey(message)

    async def _feed(self, tab: web.WebSocketResponse, wanted: asyncio.Event) -> None:
        sent: dict[str, object] = {}
        while await wanted.wait():
            newest = self._channels.copy()
            if changed := {k: wire_form(v) for k, v in newest.items() if sent.get(k) is not v}:
                wanted.clear()
                sent = newest
                try:
                    await tab.send_frame(msgspec.json.encode(changed), WSMsgType.TEXT)
                except ConnectionError:
                    return
            else:
                await asyncio.sleep(_POLL_SECONDS)

    async def _send_character(self, request: web.Request) -> web.Response:
        rig = self._channels.get("rig")
        if not isinstance(rig, Description):
            raise web.HTTPNotFound(text="There is no character yet")
        try:
            model = await asyncio.to_thread(lambda: read_model(rig.mesh.path).to_glb())
        except PuppetError as error:
            raise web.HTTPNotFound(text=str(error)) from error
        return web.Response(body=model, content_type="model/gltf-binary")

    async def _take_character(self, request: web.Request) -> web.Response:
        try:
            if request.content_type != "multipart/form-data":
                raise PuppetError("Send the character as multipart/form-data")
            self._obey(await receive_character(await request.multipart()))
        except (PuppetError, ValueError) as error:
            raise web.HTTPBadRequest(text=str(error)) from error
        return web.Response(status=204)


async def _index(request: web.Request) -> web.FileResponse:
    return web.FileResponse(STATIC / "index.html")


@web.middleware
async def _local_only(request: web.Request, handler: Handler) -> web.StreamResponse:
    """Another site must not reach the studio, from its own origin or by rebinding its name."""
    host = request.headers.get("Host", "")
    own_origin = f"http://{host}"
    if not _LOCAL_HOST.fullmatch(host) or request.headers.get("Origin", own_origin) != own_origin:
        raise web.HTTPForbidden(text="The studio answers only its own page, on localhost")
    response = await handler(request)
    if not response.prepared:
        response.headers["Content-Security-Policy"] = _POLICY
        response.headers["Cross-Origin-Resource-Policy"] = "same-origin"
        response.headers["X-Content-Type-Options"] = "nosniff"
        response.headers["Cache-Control"] = "no-cache"
    return response
