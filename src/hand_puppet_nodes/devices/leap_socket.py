"""Leap's WebSocket protocol, as served by the legacy service and by Ultraleap's bridge."""

import asyncio
import time

import aiohttp
import msgspec

from hand_puppet_nodes.devices.link import RETRY_SECONDS, Link
from hand_puppet_nodes.formats.leap_frames import LeapFrame, to_hand_frame, warm_up
from hand_puppet_nodes.geometry.clock import SECOND

_SILENCE = 2.0  # seconds
_RECONNECT_AFTER = 5  # silences: a peer that vanished never says goodbye
# The bridge compares whole strings, so these must stay compact.
_MODES = {
    "desktop": '{"optimizeHMD":false}',
    "headset": '{"optimizeHMD":true}',
    "screentop": '{"optimizeScreentop":true}',
}
_NO_FRAMES = "Connected, but no frames come; check that the Leap is plugged in"
_FRAMES = msgspec.json.Decoder(LeapFrame, strict=False)


class _DeviceState(msgspec.Struct):
    attached: bool = True
    streaming: bool = True


class _Event(msgspec.Struct):
    state: _DeviceState | bool | None = None  # `deviceConnect` says only whether it is attached


class _Notice(msgspec.Struct):
    version: int | None = None
    event: _Event | None = None


def stream_socket(link: Link, url: str, mount: str | None) -> None:
    """Sends hand frames until the link stops. With no `mount`, the tracking mode is left alone."""
    warm_up()

    async def until_stopped() -> None:
        task = asyncio.create_task(_keep_connected(link, url, mount))
        while not (link.stopping.is_set() or task.done()):
            await asyncio.sleep(0.1)
        if task.done():
            task.result()

    asyncio.run(until_stopped())


async def _keep_connected(link: Link, url: str, mount: str | None) -> None:
    requests = ['{"background":true}', '{"focused":true}', *([_MODES[mount]] if mount else [])]
    async with aiohttp.ClientSession(timeout=aiohttp.ClientTimeout(total=_SILENCE)) as session:
        while True:
            try:
                async with session.ws_connect(
                    url, timeout=aiohttp.ClientWSTimeout(ws_close=0.2)
                ) as socket:
                    for request in requests:
                        await socket.send_str(request)
                    await _Listener(link, mount or "desktop").listen(socket)
            except aiohttp.WSServerHandshakeError:
                link.report(False, f"What answers at {url} is not a Leap WebSocket; check the url")
            except (aiohttp.ClientError, OSError):
                link.report(
                    False,
                    f"Nothing answers at {url}; start the Leap service with web apps allowed, "
                    "or Ultraleap's WebSocket bridge",
                )
            await asyncio.sleep(RETRY_SECONDS)


class _Listener:
    def __init__(self, link: Link, mount: str) -> None:
        self._link, self._mount = link, mount
        self._offset: int | None = None
        self._why_silent = _NO_FRAMES

    async def listen(self, socket: aiohttp.ClientWebSocketResponse) -> None:
        silences = 0
        while silences < _RECONNECT_AFTER:
            try:
                message = await socket.receive(_SILENCE)
            except TimeoutError:
                silences += 1
                self._link.report(False, self._why_silent)
                continue
            if message.type not in (aiohttp.WSMsgType.TEXT, aiohttp.WSMsgType.BINARY):
                self._link.report(False, "The Leap service closed the connection; reconnecting")
                return
            silences = 0
            self._read(message.data)

    def _read(self, text: str | bytes) -> None:
        try:
            frame = _FRAMES.decode(text)
        except (ValueError, RecursionError) as error:
            self._notice(text, error)
        else:
            self._link.send(to_hand_frame(frame, self._stamp(frame), self._mount))
            self._link.report(True, "Tracking")

    def _notice(self, text: str | bytes, not_a_frame: Exception) -> None:
        try:
            notice = msgspec.json.decode(text, type=_Notice)
        except (ValueError, RecursionError):
            notice = _Notice()
        if notice.event and (state := notice.event.state) is not None:
            state = _DeviceState(state) if isinstance(state, bool) else state
            if state.attached and state.streaming:
                self._why_silent = _NO_FRAMES
            else:
                paused = "Tracking is paused; resume it in the Leap control panel"
                self._why_silent = paused if state.attached else "The Leap is unplugged"
                self._link.report(False, self._why_silent)
        elif notice.version is None and notice.event is None:
            self._link.report(False, f"The service sent something unreadable: {not_a_frame}")

    def _stamp(self, frame: LeapFrame) -> int:
        """A frame's capture time on our clock.

        The quickest frame so far gives the clocks' offset.
        """
        captured = round(1000 * frame.timestamp)
        offset = time.perf_counter_ns() - captured
        if self._offset is None or offset - self._offset > SECOND:  # its clock restarted
            self._offset = offset
        self._offset = min(self._offset + 2000, offset)  # the creep follows a slow clock
        return captured + self._offset
