"""How `handpuppet call` reaches a graph on the local bus: a line of JSON each way, on loopback.

A file that only the user can read has the port and two secrets. The caller's shuts out other users
and web pages. The graph's shuts out whoever took the port of a graph that was killed.
"""

import hashlib
import secrets
import socket
import threading
import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from difflib import get_close_matches
from io import BufferedRWPair
from queue import SimpleQueue
from socketserver import ThreadingTCPServer
from typing import TYPE_CHECKING, Any, Literal

import msgspec

from hand_puppet_nodes.errors import PuppetError, listing
from hand_puppet_nodes.files import MEGABYTE, write_atomically
from hand_puppet_nodes.runtime.claims import running_folder

if TYPE_CHECKING:
    from hand_puppet_nodes.runtime.bus import Bus

_HOST = "127.0.0.1"
_SUGGESTED = 5
_GREETING_SECONDS = 2.0
_LONGEST_LINE = 16 * MEGABYTE


class Address(msgspec.Struct, frozen=True):
    port: int
    callers_secret: str
    graphs_secret: str
    namespaces: tuple[str, ...]
    version: Literal[1] = 1


def open_channel(bus: "Bus", namespaces: Iterable[str], held: ExitStack) -> None:
    """Serves calls for the namespaces that this process has claimed, until `held` closes."""

    def serve(link: socket.socket, *_: object) -> Any:
        with suppress(OSError, ValueError), link.makefile("rwb") as lines:
            link.settimeout(_GREETING_SECONDS)
            if not _hears(lines, address.callers_secret):
                return
            _say(lines, address.graphs_secret)
            _say(lines, [name for name, found in bus.services.copy().items() if found])
            link.settimeout(None)
            request = _hear(lines, tuple[str, dict[str, Any]])
            replies: SimpleQueue[object] = SimpleQueue()
            bus.defer(lambda: bus.answer(request[0], request[1], replies.put))
            bus.wake()
            _say(lines, replies.get())

    server = held.enter_context(ThreadingTCPServer((_HOST, 0), serve))
    server.daemon_threads = True
    port = server.server_address[1]
    address = Address(port, secrets.token_hex(), secrets.token_hex(), tuple(sorted(namespaces)))
    threading.Thread(target=server.serve_forever, args=[0.1], daemon=True).start()
    held.callback(server.shutdown)
    for namespace in address.namespaces:  # each in place of any that a killed graph left
        path = running_folder() / f"{hashlib.sha256(namespace.encode()).hexdigest()}.json"
        write_atomically(path, msgspec.json.encode(address))
        held.callback(path.unlink, missing_ok=True)


def running_namespaces() -> list[str]:
    with _graphs() as graphs:
        return sorted(name for address, _, _ in graphs for name in address.namespaces)


def call_service(service: str, arguments: Mapping[str, object], patience: float) -> str:
    """Calls a service of a running graph, and returns its answer. A refusal is raised."""
    deadline = time.monotonic() + patience
    while True:
        with _graphs(max(patience, _GREETING_SECONDS)) as graphs:
            offering = [lines for _, lines, services in graphs if service in services]
            if len(offering) > 1:
                raise PuppetError(f"{len(offering)} graphs offer {service}, so it was not called")
            if offering:
                return _ask(offering[0], service, arguments)
        if time.monotonic() > deadline:
            known = [name for _, _, services in graphs for name in services]
            raise PuppetError(f"no service {service}; {nearest_services(service, known)}")
        time.sleep(0.1)


def nearest_services(wanted: str, known: list[str]) -> str:
    """Suggests services for an unknown name.

    Those with the same last part come first, since people most often leave out the node.
    """
    ending = "/" + wanted.rpartition("/")[2]
    alike = sorted(name for name in known if name.endswith(ending))
    alike += get_close_matches(wanted, set(known) - set(alike), _SUGGESTED, cutoff=0)
    return f"the nearest are {listing(alike[:_SUGGESTED])}" if known else "is the graph running?"


def _ask(lines: BufferedRWPair, service: str, arguments: Mapping[str, object]) -> str:
    try:
        _say(lines, (service, arguments))
        done, words = _hear(lines, tuple[bool, str])
    except UnicodeError as error:
        raise PuppetError(f"{service}: an argument is not UTF-8 text") from error
    except (OSError, ValueError) as error:
        raise PuppetError(f"{service} did not answer") from error
    if not done:
        raise PuppetError(f"{service}: {words}")
    return str(words)


@contextmanager
def _graphs(
    patience: float = _GREETING_SECONDS,
) -> Iterator[list[tuple[Address, BufferedRWPair, list[str]]]]:
    """Connects to this user's running graphs. Each comes with its services, ready for one call."""
    addresses, graphs = set(), []
    for path in running_folder().glob("*.json"):
        with suppress(OSError, ValueError):
            addresses.add(msgspec.json.decode(path.read_bytes(), type=Address))
    with ExitStack() as stack:
        for address in addresses:
            with suppress(OSError, ValueError):
                link = socket.create_connection((_HOST, address.port), _GREETING_SECONDS)
                lines = stack.enter_context(stack.enter_context(link).makefile("rwb"))
                _say(lines, address.callers_secret)
                if _hears(lines, address.graphs_secret):
                    link.settimeout(patience)
                    graphs.append((address, lines, _hear(lines, list[str])))
        yield graphs


def _say(lines: BufferedRWPair, value: object) -> None:
    lines.write(msgspec.json.encode(value) + b"\n")
    lines.flush()


def _hear(lines: BufferedRWPair, kind: Any, longest: int = _LONGEST_LINE) -> Any:
    return msgspec.json.decode(lines.readline(longest), type=kind)


def _hears(lines: BufferedRWPair, secret: str) -> bool:
    return secrets.compare_digest(_hear(lines, str, 2 * len(secret)).encode(), secret.encode())
