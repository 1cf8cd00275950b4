"""HTTP requests to the studio on this machine. Each waits on a thread of its own."""

import json
import secrets
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import closing, contextmanager
from http.client import HTTPConnection, HTTPException, HTTPResponse
from typing import Any
from urllib.parse import quote, urlencode

PROTOCOL = 1

_HOST = "127.0.0.1"
_GREETING, _PATIENCE = 5.0, 600.0  # seconds
_LONGEST_REFUSAL = 1000  # bytes


class RefusalError(Exception):
    """A failure whose message is shown to the user."""


class Studio:
    def __init__(self, port: int, puppet: str = "") -> None:
        self._port, self._puppet = port, puppet

    def ask(self, route: str, request: object) -> Future[Any]:
        """Posts a request as JSON. The future gives the decoded answer."""

        def send() -> Any:
            with self.posted(route, json.dumps(request).encode()) as response:
                return json.loads(response.read() or "null")

        return in_background(send)

    def upload(self, route: str, name: str, content: bytes) -> Future[Any]:
        mark = secrets.token_hex(16)
        disposition = f'form-data; name="file"; filename="{quote(name, safe="")}"'
        head = f"--{mark}\r\nContent-Disposition: {disposition}\r\n\r\n"

        def send() -> None:
            body = head.encode() + content + f"\r\n--{mark}--\r\n".encode()
            with self.posted(route, body, f"multipart/form-data; boundary={mark}"):
                pass

        return in_background(send)

    @contextmanager
    def posted(
        self, route: str, body: bytes, kind: str = "application/json", patience: float = _PATIENCE
    ) -> Iterator[HTTPResponse]:
        self.greet()
        with self._answer("POST", route, body, kind, patience) as response:
            if response.status >= 300:
                words = response.read(_LONGEST_REFUSAL).decode(errors="replace")
                raise RefusalError(f"The studio says: {words}")
            yield response

    def greet(self) -> None:
        """Checks that a studio of this version is on the port, before anything is sent to it."""
        with self._answer("GET", "/blender", None, "application/json", _GREETING) as response:
            words = response.read(_LONGEST_REFUSAL).decode(errors="replace")
        if response.status == 404 and "puppet" in words:
            raise RefusalError(f"The studio has no puppet called {self._puppet}")
        if words != f"Hand Puppet {PROTOCOL}":
            raise RefusalError(
                f"What answers on port {self._port} is another version of the studio, or another "
                "program; run `handpuppet blender install` again, or change the port"
            )

    @contextmanager
    def _answer(
        self, method: str, route: str, body: bytes | None, kind: str, patience: float
    ) -> Iterator[HTTPResponse]:
        """Makes one request. urllib is avoided, as it follows proxies and redirects elsewhere."""
        address = f"{route}?{urlencode({'puppet': self._puppet})}"
        try:
            with closing(HTTPConnection(_HOST, self._port, patience)) as connection:
                connection.request(method, address, body, {"Content-Type": kind})
                yield connection.getresponse()
        except ConnectionRefusedError as error:
            words = f"No studio is on port {self._port}; start one with `handpuppet launch live`"
            raise RefusalError(words) from error
        except TimeoutError as error:
            raise RefusalError("The studio is busy, and did not answer; try again") from error
        except (OSError, HTTPException, ValueError) as error:
            words = "The studio hung up. It has stopped, or serves a network and wants its token"
            raise RefusalError(words) from error


def in_background(work: Callable[[], Any]) -> Future[Any]:
    """Runs `work` on a daemon thread. Blender would wait for a pool's threads when it quits."""
    future = Future[Any]()

    def run() -> None:
        try:
            future.set_result(work())
        except Exception as error:
            future.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return future
