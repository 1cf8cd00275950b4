"""A stand-in for the Leap service's WebSocket, on a loopback port of its own."""

import asyncio
import json
import socket
import threading

from aiohttp import web


class LeapService:
    """The legacy service sends frames once focused; Ultraleap's bridge sends them at once."""

    def __init__(self, messages=(), legacy=True):
        self.messages, self.legacy, self.heard = list(messages), legacy, []
        # Bound but not listening, the port is ours and refuses connections.
        self._holder = self._bind(0)
        self.port = self._holder.getsockname()[1]
        self.url = f"ws://127.0.0.1:{self.port}/v6.json"
        self._stopping, self._thread = threading.Event(), None

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stop()
        self._holder.close()

    def start(self):
        self._stopping.clear()
        listener = self._bind(self.port)
        listener.listen()
        self._thread = threading.Thread(target=lambda: asyncio.run(self._serve(listener)))
        self._thread.start()
        return self

    def stop(self):
        self._stopping.set()
        if self._thread:
            self._thread.join()

    @staticmethod
    def _bind(port):
        bound = socket.socket()
        shared = getattr(socket, "SO_REUSEPORT", socket.SO_REUSEADDR)  # Windows's name for it
        bound.setsockopt(socket.SOL_SOCKET, shared, 1)
        bound.bind(("127.0.0.1", port))
        return bound

    async def _serve(self, listener):
        app = web.Application()
        app.router.add_get("/v6.json", self._talk)
        runner = web.AppRunner(app, shutdown_timeout=0.05)
        await runner.setup()
        await web.SockSite(runner, listener).start()
        while not self._stopping.is_set():
            await asyncio.sleep(0.02)
        await runner.cleanup()

    async def _talk(self, request):
        client, focused = web.WebSocketResponse(), asyncio.Event()
        await client.prepare(request)
        await client.send_json(
            {"version": 6} | ({"serviceVersion": "2.3.1"} if self.legacy else {})
        )

        async def stream():
            if self.legacy:
                await focused.wait()
            for message in self.messages:
                await client.send_str(message if isinstance(message, str) else json.dumps(message))
                await asyncio.sleep(0.01)

        streaming = asyncio.create_task(stream())
        async for message in client:
            self.heard.append(message.data)
            if message.data in ('{"focused":true}', '{"background":true}'):
                focused.set()
        streaming.cancel()
        return client
