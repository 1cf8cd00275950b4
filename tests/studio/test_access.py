"""Network access, on servers of our own that listen on loopback."""

import asyncio
import hashlib
import os
import socket
import ssl
import stat

import aiohttp
import pytest

from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.files import user_folder
from hand_puppet_nodes.studio.access import NetworkAccess
from hand_puppet_nodes.studio.server import STATIC, StudioServer
from hand_puppet_nodes.studio.tabs import PuppetView

COOKIE = "__Host-hand-puppet"
POSTED = ["/character", "/clip", "/drop"]
UPGRADE = {
    "Connection": "Upgrade",
    "Upgrade": "websocket",
    "Sec-WebSocket-Version": "13",
    "Sec-WebSocket-Key": "dGVzdCB0ZXN0IHRlc3QhIQ==",
}


def kept(name):
    return user_folder("config") / "network" / name


@pytest.fixture
def studio():
    commands, access = [], NetworkAccess("127.0.0.1", "")
    server = StudioServer(0, "/puppet", PuppetView(commands.append), access)
    server.commands, server.access, server.token = commands, access, kept("token").read_text()
    server.start()
    yield server
    server.stop()


def with_client(studio, act, **options):
    async def run():
        pinned = aiohttp.Fingerprint(bytes.fromhex(studio.access.fingerprint))
        connector = aiohttp.TCPConnector(ssl=pinned)
        async with aiohttp.ClientSession(studio.url, connector=connector, **options) as client:
            return await act(client)

    return asyncio.run(run())


def test_without_the_token_nothing_is_read_or_changed(studio):
    files = [f"/static/{path.relative_to(STATIC)}" for path in STATIC.rglob("*")]
    read = ["/", "/socket", "/character.glb", "/export", "/infrared.jpg", "/nowhere", *files]
    wrong = ["", studio.token[:-1], studio.token + "a", "%C3%A9"]
    attempts = [
        ("", {}),
        ("", {"Host": "localhost"}),
        *((f"?token={guess}", {"Cookie": f"{COOKIE}={guess}"}) for guess in wrong),
    ]

    async def act(client):
        answers = set()
        for path in read + POSTED:
            for query, headers in attempts:
                method = "POST" if path in POSTED else "GET"
                headers = headers | (UPGRADE if path == "/socket" else {})
                async with client.request(method, path + query, headers=headers) as response:
                    answers.add((response.status, await response.text(), *response.cookies))
        return answers

    ((status, text),) = with_client(studio, act)
    assert "/static/main.js" in files
    assert (status, studio.commands) == (403, [])
    assert "Type the token" in text
    assert studio.token not in text


def test_the_token_becomes_a_cookie_that_opens_everything(studio):
    async def knock(client):
        typed = f"/?puppet=/puppet&token=+{studio.token.upper()}"
        async with client.get(typed, allow_redirects=False) as response:
            return response.headers["Location"], response.cookies[COOKIE]

    async def act(client):
        statuses = [(await client.get(path)).status for path in ("/", "/static/icon.svg")]
        elsewhere = await client.get("/", headers={"Origin": "https://127.0.0.1:1"})
        async with client.ws_connect("/socket", origin=studio.url) as tab:
            await tab.send_json({"type": "call", "id": 1, "service": "ik_solver/use_mannequin"})
            await tab.send_json({"type": "next"})
            return statuses, elsewhere.status, [*await tab.receive_json()]

    onward, cookie = with_client(studio, knock)
    assert (onward, cookie["secure"], cookie["httponly"]) == ("/?puppet=/puppet", True, True)
    headers = {"Cookie": f"{COOKIE}={cookie.value}"}
    assert with_client(studio, act, headers=headers) == ([200, 200], 403, ["puppets"])
    assert len(studio.commands) == 1


def test_plain_http_gets_no_answer(studio):
    with socket.create_connection(("127.0.0.1", int(studio.url.rpartition(":")[2])), 30) as plain:
        plain.sendall(f"GET /?token={studio.token} HTTP/1.1\r\nHost: localhost\r\n\r\n".encode())
        assert b"HTTP" not in plain.recv(4096)


def test_its_secrets_are_private_and_kept_until_deleted(tmp_path):
    first, again = NetworkAccess("127.0.0.1", ""), NetworkAccess("127.0.0.1", "")
    assert (first.query, first.fingerprint) == (again.query, again.fingerprint)
    if os.name == "posix":  # on Windows, the user's own folders are private as they are
        assert [stat.S_IMODE(path.stat().st_mode) for path in kept("").iterdir()] == [0o600] * 2
    kept("token").unlink()
    own = kept("studio.pem").rename(tmp_path / "own.pem")
    another = NetworkAccess("127.0.0.1", str(own))
    assert (another.query != first.query, kept("studio.pem").exists()) == (True, False)
    certificate = own.read_text()[own.read_text().index("-----BEGIN CERTIFICATE") :]
    assert another.fingerprint == hashlib.sha256(ssl.PEM_cert_to_DER_cert(certificate)).hexdigest()

    own.write_text(certificate)
    with pytest.raises(PuppetError, match=r"own\.pem: must hold a certificate and its private key"):
        NetworkAccess("127.0.0.1", str(own))
    kept("token").write_text("")
    with pytest.raises(PuppetError, match="token: is not a token; delete it"):
        NetworkAccess("127.0.0.1", "")


@pytest.mark.parametrize(
    ("address", "certificate", "message"),
    [
        ("true", "", "must be an IPv4 address of this machine, not 'true'"),
        ("127.0.0.1", "absent.pem", "absent.pem: no such file"),
    ],
)
def test_what_cannot_be_served_says_why(address, certificate, message):
    with pytest.raises(PuppetError, match=message):
        NetworkAccess(address, certificate)
