"""The role editor's route."""

import asyncio
from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path
from typing import Any

import msgspec
from aiohttp import web

from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.pipeline.role_review import Picks, Review, Reviewer
from hand_puppet_nodes.project.characters import model_of
from hand_puppet_nodes.project.store import Store
from hand_puppet_nodes.rig.description import Description, rig_of
from hand_puppet_nodes.shot.state import Overview


async def send_review(channels: Mapping[str, object], request: web.Request) -> web.Response:
    """Sends a review of the character's roles, with the posted picks, or as they are for null."""
    try:
        picks: Any = msgspec.json.decode(await request.read(), type=Picks | None)
        review = await asyncio.to_thread(_review, {**channels}, picks)
    except (PuppetError, ValueError) as error:
        raise web.HTTPBadRequest(text=str(error)) from error
    return web.Response(body=msgspec.json.encode(review), content_type="application/json")


def model_on_stage(channels: Mapping[str, object]) -> tuple[Description, str]:
    """The lead's rig, and the path of its model."""
    rig, project = channels.get("rig"), channels.get("project")
    if not isinstance(rig, Description):
        raise PuppetError("There is no character yet")
    if not isinstance(project, Overview):
        return rig, rig.mesh.path
    return rig, model_of(Store(Path(project.path)), rig.id, rig.mesh.path)


def _review(channels: Mapping[str, object], picks: Picks | None) -> Review:
    (rig, source), project, role_map = model_on_stage(channels), channels.get("project"), ""
    corrections = []
    if isinstance(project, Overview):
        corrections = [
            one.roles for one in project.corrections if rig.id in (one.original, one.rig)
        ]
        files = project.settings.get("ik_solver", {})
        role_map = files.get("roles", "") if files.get("character") == rig.mesh.path else ""
    review = _reviewer(msgspec.json.encode(rig), source, [*corrections, role_map][0]).review(picks)
    review.needs_a_look &= not any(corrections)
    return review


@lru_cache(1)
def _reviewer(rig: bytes, source: str, role_map: str) -> Reviewer:
    return Reviewer(rig_of(msgspec.json.decode(rig, type=Description)), source, role_map)
