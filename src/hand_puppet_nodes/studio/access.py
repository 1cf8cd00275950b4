"""Who may reach the studio: this machine alone, or whoever has its token, over HTTPS."""

import hashlib
import ipaddress
import re
import secrets
import socket
import ssl
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

from aiohttp import web

from hand_puppet_nodes.errors import PuppetError, concerning
from hand_puppet_nodes.files import MEGABYTE, make_folder, move, read_text, user_folder, user_path

_LOCAL_HOST = re.compile(r"(localhost|127\.0\.0\.1|\[::1\])(:\d+)?", re.IGNORECASE)
_LETTERS = "abcdefghjkmnpqrstuvwxyz23456789"  # none looks like another: it is typed in a headset
_TOKEN = re.compile(r"[a-z0-9-]{19,200}")
_COOKIE, _COOKIE_SECONDS = "__Host-hand-puppet", 30 * 24 * 3600
_CERTIFICATE = re.compile(r"-----BEGIN CERTIFICATE-----.+?-----END CERTIFICATE-----", re.DOTALL)
_DOOR = """<!doctype html><html lang="en"><meta name="viewport" content="width=device-width">
<meta name="color-scheme" content="dark"><title>Hand Puppet</title>
<form action="/"><h1>Hand Puppet</h1><p>Type the token that was printed when the studio started.</p>
<input name="token" aria-label="Token" autocapitalize="none" autocomplete="off" size="24" autofocus>
<button>Enter</button></form></html>"""


class LocalAccess:
    address = name = "127.0.0.1"
    scheme, query = "http", ""
    tls: ssl.SSLContext | None = None

    def check(self, request: web.Request) -> None:
        """Refuses another site's requests, whether from its own origin or by DNS rebinding."""
        host = request.headers.get("Host", "")
        if not _LOCAL_HOST.fullmatch(host) or _foreign(request, f"http://{host}"):
            raise web.HTTPForbidden(text="The studio answers only its own page, on localhost")


class NetworkAccess:
    """HTTPS with a token. The token and our certificate are kept, so a headset can reconnect."""

    scheme = "https"

    def __init__(self, address: str, certificate: str) -> None:
        try:
            everywhere = ipaddress.IPv4Address(address).is_unspecified
        except ValueError as error:
            raise PuppetError(
                f"parameter 'network' must be an IPv4 address of this machine, not '{address}'"
            ) from error
        self.address, self.name = address, socket.gethostname() if everywhere else address
        with concerning(path := _kept("token", _new_token)):
            self._token = read_text(path, MEGABYTE).strip()
            if not _TOKEN.fullmatch(self._token):
                raise PuppetError("is not a token; delete it, and another will be made")
        self.query = f"/?token={self._token}"
        pem = user_path(certificate, "") if certificate else _kept("studio.pem", _new_certificate)
        with concerning(pem):
            self.tls, self.fingerprint = _load(pem)

    def check(self, request: web.Request) -> None:
        if _foreign(request, f"https://{request.headers.get('Host', '')}"):
            raise web.HTTPForbidden(text="The studio answers only its own page")
        if request.path == "/" and self._matches(request.query.get("token", "").strip().lower()):
            # Redirect to an address without the token, which a screenshot could give away.
            onward = web.HTTPSeeOther(request.rel_url.without_query_params("token"))
            onward.set_cookie(
                _COOKIE,
                self._token,
                max_age=_COOKIE_SECONDS,
                secure=True,
                httponly=True,
                samesite="Lax",
            )
            raise onward
        if not self._matches(request.cookies.get(_COOKIE, "")):
            raise web.HTTPForbidden(text=_DOOR, content_type="text/html")

    def _matches(self, given: str) -> bool:
        return given.isascii() and secrets.compare_digest(given, self._token)


Access = LocalAccess | NetworkAccess


def _foreign(request: web.Request, own_origin: str) -> bool:
    return request.headers.get("Origin", own_origin) != own_origin


def _kept(name: str, make: Callable[[], bytes]) -> Path:
    """The path of a secret that is made once, and that only this user can read."""
    path = user_folder("config") / "network" / name
    if not path.exists():
        make_folder(path.parent)
        with concerning(path.parent), TemporaryDirectory(dir=path.parent) as private:
            (draft := Path(private, name)).write_bytes(make())
            draft.chmod(0o600)
            move(draft, path)
    return path


def _new_token() -> bytes:
    groups = ("".join(secrets.choice(_LETTERS) for _ in range(4)) for _ in range(4))
    return "-".join(groups).encode()  # 79 bits


def _new_certificate() -> bytes:
    from cryptography import x509  # slow to import, and needed once
    from cryptography.hazmat.primitives import hashes, serialization
    from cryptography.hazmat.primitives.asymmetric import rsa

    key, now = rsa.generate_private_key(65537, 2048), datetime.now(UTC)
    name, pem = x509.Name.from_rfc4514_string("CN=Hand Puppet"), serialization.Encoding.PEM
    certificate = (
        x509.CertificateBuilder(name, name, key.public_key(), x509.random_serial_number())
        .not_valid_before(now - timedelta(days=1))  # a headset's clock may be behind
        .not_valid_after(now + timedelta(days=3650))
        .sign(key, hashes.SHA256())
    )
    form = serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    return key.private_bytes(pem, *form) + certificate.public_bytes(pem)


def _load(pem: Path) -> tuple[ssl.SSLContext, str]:
    """A TLS context for a PEM file, and the certificate's SHA-256, which a browser shows too."""
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    found = _CERTIFICATE.search(read_text(pem, MEGABYTE))
    try:
        tls.load_cert_chain(pem, password="")  # or it would wait for one at the terminal
        return tls, hashlib.sha256(ssl.PEM_cert_to_DER_cert(found[0] if found else "")).hexdigest()
    except (ssl.SSLError, ValueError) as error:
        raise PuppetError(
            "must hold a certificate and its private key, as PEM with no password"
        ) from error
