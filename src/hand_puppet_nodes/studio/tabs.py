"""A tab's WebSocket: its commands in, and the newest value of each channel out."""

import asyncio
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import partial

import msgspec
from aiohttp import WSMsgType, web

from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.files import MEGABYTE
from hand_puppet_nodes.performance.hands.room import Infrared
from hand_puppet_nodes.studio.camera_protocol import SeenFace, SeenHands
from hand_puppet_nodes.studio.headset_protocol import Headset, Wearer
from hand_puppet_nodes.studio.posing_protocol import PageGrab, TabHolds
from hand_puppet_nodes.studio.protocol import (
    Asked,
    Call,
    Command,
    Gamepad,
    Next,
    PageMessage,
    Reply,
    VirtualHands,
    wire_form,
)

_POLL_SECONDS = 1 / 120
_LARGEST_MESSAGE = MEGABYTE  # a long clip's contacts
_PATIENCE = 120.0  # seconds for the graph to answer an upload
_MOST_REPLIES = 1024  # that a tab has yet to read
_PAGE_MESSAGES = msgspec.json.Decoder(PageMessage)


class PuppetView:
    """What tabs see of one namespace. `obey` is called on the server's thread."""

    def __init__(self, obey: Callable[[Command], None]) -> None:
        self.obey = obey
        self.channels: dict[str, object] = {}
        self.tabs: set[web.WebSocketResponse] = set()
        self.puppeteer: web.WebSocketResponse | None = None  # the tab with the virtual hands
        self.player: web.WebSocketResponse | None = None  # and the one with the gamepad
        self.filmer: web.WebSocketResponse | None = None  # and the one with the camera
        self.wearer = Wearer()
        self.infrared: Infrared | None = None

    def show(self, channel: str, value: object) -> None:
        """Sets a channel's value, from any thread. `value` must not change afterwards."""
        self.channels[channel] = value

    async def upload(self, service: str, arguments: Mapping[str, object]) -> str:
        """Calls a service on files that a tab has sent. Returns its answer, or raises its error."""
        replies = _Replies()
        self.obey(Asked(service, arguments, partial(replies.answer, 0), is_upload=True))
        try:
            reply = await asyncio.wait_for(replies.waiting.get(), _PATIENCE)
        except TimeoutError as error:
            raise PuppetError("the graph did not answer") from error
        if reply.error is not None:
            raise PuppetError(reply.error)
        return reply.result or ""


class _Replies:
    def __init__(self) -> None:
        self._loop, self.waiting = asyncio.get_running_loop(), asyncio.Queue[Reply]()

    def answer(self, number: int, ok: bool, words: str, revision: int) -> None:
        reply = Reply(number, revision, words) if ok else Reply(number, revision, error=words)
        if self.waiting.qsize() < _MOST_REPLIES:
            with suppress(RuntimeError):  # the server has stopped
                self._loop.call_soon_threadsafe(self.waiting.put_nowait, reply)


class _Feed:
    """What one tab is sent."""

    def __init__(self, tab: web.WebSocketResponse, puppet: PuppetView) -> None:
        self._tab, self._puppet, self._sent = tab, puppet, dict[str, object]()
        self.wanted, self.replies = asyncio.Event(), _Replies()

    async def update(self) -> None:
        while await self.wanted.wait():
            if changed := self._changed():
                self.wanted.clear()
                await self._send(changed)
            else:
                await asyncio.sleep(_POLL_SECONDS)

    async def reply(self) -> None:
        while reply := await self.replies.waiting.get():
            await self._send(self._changed() | {"reply": reply})

    def _changed(self) -> dict[str, object]:
        sent, self._sent = self._sent, self._puppet.channels.copy()
        return {name: wire_form(v) for name, v in self._sent.items() if sent.get(name) is not v}

    async def _send(self, message: object) -> None:
        with suppress(ConnectionError):
            await self._tab.send_frame(msgspec.json.encode(message), WSMsgType.TEXT)


async def talk(
    request: web.Request, puppet: PuppetView, heartbeat: float | None
) -> web.WebSocketResponse:
    """Serves one tab until it closes, and then releases whatever it held."""
    tab = web.WebSocketResponse(
        max_msg_size=_LARGEST_MESSAGE, compress=False, timeout=0.1, heartbeat=heartbeat
    )
    await tab.prepare(request)
    feed, holds = _Feed(tab, puppet), TabHolds()
    sending = [*map(asyncio.create_task, (feed.update(), feed.reply()))]
    puppet.tabs.add(tab)
    try:
        async for message in tab:
            if message.type is WSMsgType.TEXT:
                _hear(tab, puppet, message.data, feed, holds)
    finally:
        for task in sending:
            task.cancel()
        puppet.tabs.discard(tab)
        for release in holds.releases():
            puppet.obey(release)
        if tab is puppet.puppeteer:
            puppet.obey(VirtualHands([]))
        if tab is puppet.player:
            puppet.obey(Gamepad([], []))
        if tab is puppet.filmer:
            puppet.obey(SeenHands(640, 480, []))
            puppet.obey(SeenFace(None))
        if puppet.wearer.admits(tab, Headset(), time.monotonic()):
            puppet.obey(Headset())
    return tab


def _hear(
    tab: web.WebSocketResponse, puppet: PuppetView, text: str, feed: _Feed, holds: TabHolds
) -> None:
    try:
        message = _PAGE_MESSAGES.decode(text)
    except (ValueError, RecursionError):
        return
    if isinstance(message, Next):
        feed.wanted.set()
    elif isinstance(message, Call):
        answer = partial(feed.replies.answer, message.id)
        puppet.obey(Asked(message.service, message.arguments, answer))
    elif isinstance(message, PageGrab):
        if hold := holds.admit(message):
            puppet.obey(hold)
    elif isinstance(message, Headset):
        if puppet.wearer.admits(tab, message, time.monotonic()):
            puppet.obey(message)
    else:
        if isinstance(message, VirtualHands):
            puppet.puppeteer = tab
        elif isinstance(message, Gamepad):
            puppet.player = tab
        elif isinstance(message, SeenHands | SeenFace):
            puppet.filmer = tab
        puppet.obey(message)
