"""The studio's web server, on a thread of its own and on loopback alone."""

import asyncio
import os
import re
import socket
import threading
from collections.abc import Callable
from functools import partial
from pathlib import Path

import msgspec
from aiohttp import WSMsgType, web
from aiohttp.typedefs import Handler

from hand_puppet_nodes.animation.takes import Jobs
from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.files import MEGABYTE
from hand_puppet_nodes.formats.character import MANNEQUIN, read_model
from hand_puppet_nodes.messages.rig import Description
from hand_puppet_nodes.studio.posing_protocol import Hold, TabHolds
from hand_puppet_nodes.studio.protocol import (
    Command,
    Next,
    PageMessage,
    UseCharacter,
    UseMannequin,
    VirtualHands,
    wire_form,
)
from hand_puppet_nodes.studio.uploads import Kind, receive
from hand_puppet_nodes.takes.clip_verbs import OUTPUT_SUFFIXES

STATIC = Path(__file__).parent / "static"
HOST = "127.0.0.1"

_LOCAL_HOST = re.compile(r"(localhost|127\.0\.0\.1|\[::1\])(:\d+)?", re.IGNORECASE)
_POLICY = (
    "default-src 'self'; img-src 'self' blob: data:; connect-src 'self' blob: data:; "
    "script-src 'self' 'wasm-unsafe-eval'; worker-src blob:; frame-ancestors 'none'"
)
_POLL_SECONDS = 1 / 120
_LARGEST_MESSAGE = MEGABYTE  # a long clip's contacts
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


class Puppet:
    """What tabs see of one namespace. `obey` is called on the server's thread."""

    def __init__(self, obey: Callable[[Command], None]) -> None:
        self.obey = obey
        self.channels: dict[str, object] = {}
        self.tabs: set[web.WebSocketResponse] = set()
        self.puppeteer: web.WebSocketResponse | None = None  # the tab with the virtual hands

    def show(self, channel: str, value: object) -> None:
        """From any thread. `value` must not change afterwards."""
        self.channels[channel] = value


class StudioServer:
    """Every route is about the puppet that `?puppet=` names, or else the home one."""

    def __init__(self, port: int, home: str, puppet: Puppet) -> None:
        require_page()
        self._socket, self._home = bind(port), home
        self._puppets: dict[str, Puppet] = {}
        self.cast({home: puppet})
        self.url = f"http://{HOST}:{self._socket.getsockname()[1]}"
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=lambda: asyncio.run(self._serve()), daemon=True)

    def cast(self, puppets: dict[str, Puppet]) -> None:
        if puppets != self._puppets:
            self._puppets = puppets
            for name, puppet in puppets.items():
                puppet.show("puppets", {"own": name, "all": sorted(puppets)})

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
        app.router.add_post("/character", partial(self._take_files, "characters"))
        app.router.add_post("/clip", partial(self._take_files, "clips"))
        app.router.add_post("/drop", partial(self._take_files, None))
        app.router.add_get("/export", self._send_export)
        app.router.add_static("/static", STATIC)
        runner = web.AppRunner(app, access_log=None, shutdown_timeout=0.1)
        await runner.setup()
        await web.SockSite(runner, self._socket).start()
        while not self._stopping.is_set():
            await asyncio.sleep(0.1)
        await runner.cleanup()

    async def _talk(self, request: web.Request) -> web.WebSocketResponse:
        puppet = self._puppet(request)
        # No heartbeat: on loopback, a tab that ends always closes its socket.
        tab = web.WebSocketResponse(max_msg_size=_LARGEST_MESSAGE, compress=False, timeout=0.1)
        await tab.prepare(request)
        wanted, holds = asyncio.Event(), TabHolds()
        feeding = asyncio.create_task(_feed(tab, puppet, wanted))
        puppet.tabs.add(tab)
        try:
            async for message in tab:
                if message.type is WSMsgType.TEXT:
                    _hear(tab, puppet, message.data, wanted, holds)
        finally:
            feeding.cancel()
            puppet.tabs.discard(tab)
            for release in holds.releases():
                puppet.obey(release)
            if tab is puppet.puppeteer:
                puppet.obey(VirtualHands([]))
        return tab

    def _puppet(self, request: web.Request) -> Puppet:
        if puppet := self._puppets.get(request.query.get("puppet") or self._home):
            return puppet
        raise web.HTTPNotFound(text="There is no such puppet")

    async def _send_export(self, request: web.Request) -> web.FileResponse:
        jobs = self._puppet(request).channels.get("jobs")
        for job in jobs.jobs if isinstance(jobs, Jobs) else ():
            is_export = job.state == "done" and job.output.endswith(OUTPUT_SUFFIXES)
            if is_export and job.id == request.query.get("job"):
                headers = {"Content-Type": "application/octet-stream"}
                return web.FileResponse(job.output, headers=headers)
        raise web.HTTPNotFound(text="There is no such export")

    async def _send_character(self, request: web.Request) -> web.Response:
        rig = self._puppet(request).channels.get("rig")
        if not isinstance(rig, Description):
            raise web.HTTPNotFound(text="There is no character yet")
        try:
            model = await asyncio.to_thread(lambda: read_model(rig.mesh.path).to_glb())
        except PuppetError as error:
            raise web.HTTPNotFound(text=str(error)) from error
        return web.Response(body=model, content_type="model/gltf-binary")

    async def _take_files(self, kind: Kind | None, request: web.Request) -> web.Response:
        try:
            if request.content_type != "multipart/form-data":
                raise PuppetError("Send the files as multipart/form-data")
            self._puppet(request).obey(await receive(await request.multipart(), kind))
        except (PuppetError, ValueError) as error:
            raise web.HTTPBadRequest(text=str(error)) from error
        return web.Response(status=204)


def _hear(
    tab: web.WebSocketResponse, puppet: Puppet, text: str, wanted: asyncio.Event, holds: TabHolds
) -> None:
    try:
        message = _PAGE_MESSAGES.decode(text)
    except (ValueError, RecursionError):
        return
    if isinstance(message, Next):
        wanted.set()
    elif isinstance(message, UseMannequin):
        puppet.obey(UseCharacter(MANNEQUIN, ""))
    elif isinstance(message, Hold):
        if hold := holds.admit(message):
            puppet.obey(hold)
    else:
        if isinstance(message, VirtualHands):
            puppet.puppeteer = tab
        puppet.obey(message)


async def _feed(tab: web.WebSocketResponse, puppet: Puppet, wanted: asyncio.Event) -> None:
    sent = {"notice": puppet.channels.get("notice")}  # that was for the tabs of its time
    while await wanted.wait():
        newest = puppet.channels.copy()
        if changed := {k: wire_form(v) for k, v in newest.items() if sent.get(k) is not v}:
            wanted.clear()
            sent = newest
            try:
                await tab.send_frame(msgspec.json.encode(changed), WSMsgType.TEXT)
            except ConnectionError:
                return
        else:
            await asyncio.sleep(_POLL_SECONDS)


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
