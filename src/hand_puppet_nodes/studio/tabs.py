"""A tab's WebSocket: its commands in, and the newest value of each channel out."""

import asyncio
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial

import msgspec
from aiohttp import WSMsgType, web

from hand_puppet_nodes.files import MEGABYTE
from hand_puppet_nodes.formats.character import MANNEQUIN
from hand_puppet_nodes.performance.hands.room import Infrared
from hand_puppet_nodes.studio.headset_protocol import Headset, Wearer
from hand_puppet_nodes.studio.posing_protocol import Hold, TabHolds
from hand_puppet_nodes.studio.protocol import (
    Asked,
    Call,
    Command,
    Gamepad,
    Next,
    PageMessage,
    Reply,
    UseMannequin,
    VirtualHands,
    use_character,
    wire_form,
)

_POLL_SECONDS = 1 / 120
_LARGEST_MESSAGE = MEGABYTE  # a long clip's contacts
_MOST_REPLIES = 1024  # that a tab has yet to read
_PAGE_MESSAGES = msgspec.json.Decoder(PageMessage)


class Puppet:
    """What tabs see of one namespace. `obey` is called on the server's thread."""

    def __init__(self, obey: Callable[[Command], None]) -> None:
        self.obey = obey
        self.channels: dict[str, object] = {}
        self.tabs: set[web.WebSocketResponse] = set()
        self.puppeteer: web.WebSocketResponse | None = None  # the tab with the virtual hands
        self.player: web.WebSocketResponse | None = None  # and the one with the gamepad
        self.wearer = Wearer()
        self.infrared: Infrared | None = None

    def show(self, channel: str, value: object) -> None:
        """From any thread. `value` must not change afterwards."""
        self.channels[channel] = value


class _Replies:
    """Those for one tab."""

    def __init__(self) -> None:
        self._loop, self._waiting = asyncio.get_running_loop(), asyncio.Queue[Reply]()

    def answer(self, number: int, ok: bool, message: str) -> None:
        if self._waiting.qsize() < _MOST_REPLIES:
            with suppress(RuntimeError):  # the server has stopped
                self._loop.call_soon_threadsafe(
                    self._waiting.put_nowait, Reply(number, ok, message)
                )

    async def send(self, tab: web.WebSocketResponse) -> None:
        with suppress(ConnectionError):
            while reply := await self._waiting.get():
                await tab.send_frame(msgspec.json.encode({"reply": reply}), WSMsgType.TEXT)


async def talk(
    request: web.Request, puppet: Puppet, heartbeat: float | None
) -> web.WebSocketResponse:
    """Until the tab goes, when whatever it held is let go."""
    tab = web.WebSocketResponse(
        max_msg_size=_LARGEST_MESSAGE, compress=False, timeout=0.1, heartbeat=heartbeat
    )
    await tab.prepare(request)
    wanted, holds, replies = asyncio.Event(), TabHolds(), _Replies()
    sending = [*map(asyncio.create_task, (_feed(tab, puppet, wanted), replies.send(tab)))]
    puppet.tabs.add(tab)
    try:
        async for message in tab:
            if message.type is WSMsgType.TEXT:
                _hear(tab, puppet, message.data, wanted, holds, replies)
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
        if puppet.wearer.admits(tab, Headset(), time.monotonic()):
            puppet.obey(Headset())
    return tab


def _hear(
    tab: web.WebSocketResponse,
    puppet: Puppet,
    text: str,
    wanted: asyncio.Event,
    holds: TabHolds,
    replies: _Replies,
) -> None:
    try:
        message = _PAGE_MESSAGES.decode(text)
    except (ValueError, RecursionError):
        return
    if isinstance(message, Next):
        wanted.set()
    elif isinstance(message, Call):
        puppet.obey(Asked(message.service, message.arguments, partial(replies.answer, message.id)))
    elif isinstance(message, UseMannequin):
        puppet.obey(use_character(MANNEQUIN, ""))
    elif isinstance(message, Hold):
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
