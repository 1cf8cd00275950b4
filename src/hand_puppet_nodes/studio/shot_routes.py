"""The routes that carry a shot's audio, its actors' models, and its poses for a video."""

import asyncio
import tempfile
from collections.abc import Callable
from pathlib import Path

import msgspec
from aiohttp import web

from hand_puppet_nodes.errors import PuppetError, concerning
from hand_puppet_nodes.files import MEGABYTE, file_name, keep_newest, make_folder, user_folder
from hand_puppet_nodes.formats.audio import LARGEST_AUDIO, read_audio
from hand_puppet_nodes.jobs.job import Jobs
from hand_puppet_nodes.project.characters import stored_model, stored_rig
from hand_puppet_nodes.project.store import Store
from hand_puppet_nodes.rig.description import describe
from hand_puppet_nodes.shot.state import FACES, SAMPLES, Overview, ShotState
from hand_puppet_nodes.studio.tabs import PuppetView

_KEPT = 3  # uploads, which are needed only until the project has its copy
_BYTES = "application/octet-stream"


def shot_routes(puppet_of: Callable[[web.Request], PuppetView]) -> web.RouteTableDef:
    routes = web.RouteTableDef()

    @routes.get("/audio")
    async def send_audio(request: web.Request) -> web.Response:
        project, state = map(puppet_of(request).channels.get, ("project", "shot"))
        if not (
            isinstance(project, Overview) and isinstance(state, ShotState) and state.shot.sound
        ):
            raise web.HTTPNotFound(text="There is no audio")
        try:
            content = await asyncio.to_thread(
                Store(Path(project.path)).blob, state.shot.sound.file.key
            )
        except PuppetError as error:
            raise web.HTTPNotFound(text=str(error)) from error
        if not content:
            raise web.HTTPNotFound(text="There is no audio")
        return web.Response(body=content, content_type=_BYTES)

    @routes.post("/audio")
    async def take_audio(request: web.Request) -> web.Response:
        puppet = puppet_of(request)
        try:
            path = str(await _receive(request))
            await puppet.upload("keyframe_recorder/open_audio", {"path": path})
        except PuppetError as error:
            raise web.HTTPBadRequest(text=str(error)) from error
        return web.Response(status=204)

    @routes.get(r"/actor/{part:rig|model}")
    async def send_actor(request: web.Request) -> web.Response:
        project, state = map(puppet_of(request).channels.get, ("project", "shot"))
        stored = {str(rig): rig for rig in state.stored} if isinstance(state, ShotState) else {}
        if not (
            isinstance(project, Overview) and (rig := stored.get(request.query.get("rig", "")))
        ):
            raise web.HTTPNotFound(text="There is no such actor")
        read = stored_model if request.match_info["part"] == "model" else _described_rig
        try:
            content = await asyncio.to_thread(read, Store(Path(project.path)), rig)
        except PuppetError as error:
            raise web.HTTPNotFound(text=str(error)) from error
        return web.Response(body=content, content_type=_BYTES)

    @routes.get("/poses")
    async def send_poses(request: web.Request) -> web.FileResponse:
        jobs = puppet_of(request).channels.get("jobs")
        for job in jobs.jobs if isinstance(jobs, Jobs) else ():
            ready = job.state == "done" and job.output.endswith(SAMPLES)
            if ready and job.id == request.query.get("job"):
                path = Path(job.output).with_suffix(FACES if "faces" in request.query else SAMPLES)
                return web.FileResponse(path, headers={"Content-Type": _BYTES})
        raise web.HTTPNotFound(text="There are no such poses")

    return routes


def _described_rig(store: Store, rig: int) -> bytes:
    return msgspec.json.encode(describe(stored_rig(store, rig)))


async def _receive(request: web.Request) -> Path:
    name = file_name(request.query.get("name", "audio"))
    with concerning(name):
        make_folder(store := user_folder("cache") / "audio")
        keep_newest(store, _KEPT - 1)
        path = Path(tempfile.mkdtemp(dir=store)) / name
        try:
            with path.open("wb") as file:
                async for part in request.content.iter_chunked(MEGABYTE):
                    file.write(part)
                    if file.tell() > LARGEST_AUDIO:
                        break
        except OSError as error:
            raise PuppetError(f"cannot be kept in {store}: {error.strerror}") from error
        await asyncio.to_thread(read_audio, path)
    return path
