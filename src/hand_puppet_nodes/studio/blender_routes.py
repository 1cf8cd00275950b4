"""The routes of the extension for Blender, and its zip."""

import asyncio
import time
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import msgspec
from aiohttp import web

from hand_puppet_nodes import __version__
from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.files import MEGABYTE, write_atomically
from hand_puppet_nodes.formats.archives import zipped
from hand_puppet_nodes.formats.blender import (
    GREETING,
    LARGEST_REQUEST,
    NAME,
    Request,
    extension_files,
    read_request,
)
from hand_puppet_nodes.jobs.job import Jobs
from hand_puppet_nodes.rig.description import Description, rig_of
from hand_puppet_nodes.rig.skeleton import RigPose
from hand_puppet_nodes.shot.state import ShotState
from hand_puppet_nodes.studio.protocol import Compared
from hand_puppet_nodes.studio.role_routes import model_on_stage
from hand_puppet_nodes.studio.tabs import PuppetView

_EDITOR = "keyframe_recorder/"
_LIVE_RATE, _REPEAT = 60, 1.0  # a second; and seconds after which a pose is sent again
_POLL, _PATIENCE = 0.05, 590.0  # seconds


def blender_routes(puppet_of: Callable[[web.Request], PuppetView]) -> web.RouteTableDef:
    routes = web.RouteTableDef()

    @routes.get("/blender")
    async def greet(request: web.Request) -> web.Response:
        puppet_of(request)
        return web.Response(text=GREETING)

    @routes.get(f"/blender/{NAME}.zip")
    async def send_extension(request: web.Request) -> web.Response:
        return web.Response(
            body=zipped(extension_files(__version__)), content_type="application/zip"
        )

    @routes.post("/blender/rate")
    async def take_rate(request: web.Request) -> web.Response:
        """Gives an empty shot the scene's frame rate, so that its keys land on whole frames."""
        puppet = puppet_of(request)
        with _refusing():
            fps, state = (
                round(read_request(await _body(request)).fps, 3),
                puppet.channels.get("shot"),
            )
            if isinstance(state, ShotState) and not state.end and state.shot.fps != fps:
                await puppet.upload(f"{_EDITOR}shot/adjust", {"fps": fps})
        return web.Response(status=204)

    @routes.post("/blender/action")
    async def take_action(request: web.Request) -> web.Response:
        puppet = puppet_of(request)
        async with _kept(request) as (_, path):
            await puppet.upload(f"{_EDITOR}blender/add_action", {"path": str(path)})
        return web.Response(status=204)

    @routes.post("/blender/curves")
    async def send_curves(request: web.Request) -> web.Response:
        puppet = puppet_of(request)
        async with _kept(request) as (asked, path):
            answer = path.with_name("curves.json")
            files = {"path": str(path), "answer_file": str(answer)}
            started = await puppet.upload(
                f"{_EDITOR}blender/curves", files | {"what": asked.what, "take": asked.take}
            )
            await _done(puppet, started.split()[-1])
            content = await asyncio.to_thread(answer.read_bytes)
        return web.Response(body=content, content_type="application/json")

    @routes.post("/blender/live")
    async def send_poses(request: web.Request) -> web.StreamResponse:
        """Streams a line of JSON for each pose, and last a string that says why it ended."""
        channels, response = puppet_of(request).channels, web.StreamResponse()
        with _refusing():
            asked = read_request(await _body(request))
            rig, line_of = await asyncio.to_thread(_live_poses, {**channels}, asked)
        await response.prepare(request)
        sent, due = None, 0.0
        with suppress(ConnectionError):
            while isinstance(now := channels.get("rig"), Description) and now.id == rig:
                shown = channels.get("pose")
                pose = shown.pose if isinstance(shown, Compared) else shown
                if (
                    isinstance(pose, RigPose)
                    and pose.rig == rig
                    and (pose is not sent or time.monotonic() > due)
                ):
                    sent, due = pose, time.monotonic() + _REPEAT
                    await response.write(line_of(pose))
                await asyncio.sleep(1 / _LIVE_RATE)
            await response.write(
                msgspec.json.encode("The studio has another character now") + b"\n"
            )
        return response

    return routes


def _live_poses(
    channels: dict[str, object], asked: Request
) -> tuple[int, Callable[[RigPose], bytes]]:
    from hand_puppet_nodes.pipeline.blender.live import LivePoses  # slow to import

    rig, model = model_on_stage(channels)
    return rig.id, LivePoses(asked, rig_of(rig), model).line


@contextmanager
def _refusing() -> Iterator[None]:
    try:
        yield
    except PuppetError as error:
        raise web.HTTPBadRequest(text=str(error)) from error


async def _body(request: web.Request) -> bytes:
    if request.content_type != "application/json":  # which no page can send unasked
        raise PuppetError("Send it as application/json")
    content = bytearray()
    async for part in request.content.iter_chunked(MEGABYTE):
        content += part
        if len(content) > LARGEST_REQUEST:
            raise PuppetError(f"it is over the limit of {LARGEST_REQUEST // MEGABYTE} MB")
    return bytes(content)


@asynccontextmanager
async def _kept(request: web.Request) -> AsyncIterator[tuple[Request, Path]]:
    """Writes the request to a temporary file, for a job to read."""
    with (
        _refusing(),
        TemporaryDirectory(prefix="hand_puppet-", ignore_cleanup_errors=True) as folder,
    ):
        content, path = await _body(request), Path(folder, "request.json")
        asked = await asyncio.to_thread(read_request, content)
        await asyncio.to_thread(write_atomically, path, content)
        yield asked, path


async def _done(puppet: PuppetView, wanted: str) -> None:
    for _ in range(round(_PATIENCE / _POLL)):
        jobs = puppet.channels.get("jobs")
        for job in jobs.jobs if isinstance(jobs, Jobs) else ():
            if job.id == wanted and job.state == "done":
                return
            if job.id == wanted and job.state != "running":
                raise PuppetError(job.message or "it was cancelled")
        await asyncio.sleep(_POLL)
    raise PuppetError("it is still busy with other jobs; try again")
