"""Getting one web page, from an address that someone else may have chosen."""

import http.client
import ipaddress
import socket
import ssl
import threading
import time
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from functools import cache
from urllib.parse import quote, urljoin, urlsplit

import certifi

MAX_BYTES = 5 * 2**20
MAX_REDIRECTS = 8
TIMEOUT = 20.0  # seconds to connect, and as many again for the whole answer
PAUSE = 1.0  # seconds between two requests to one host
TRIES = 3
_LONGEST_WAIT = 30
_PORTS = {"http": 80, "https": 443}
_TYPES = ("text/html", "application/xhtml+xml", "text/plain")
_HEADERS = {"User-Agent": "mimlviz (reads its user's bookmarks)", "Accept": ", ".join(_TYPES)}
_NAT64 = ipaddress.ip_network("64:ff9b::/96")


class Unreachable(Exception):
    """There is no page to be had, for the reason given."""


class _Passing(Unreachable):
    """A failure that another try may not meet."""


@dataclass(frozen=True)
class Answer:
    content: bytes
    charset: str | None
    plain: bool  # text, not HTML


@dataclass(frozen=True)
class _Target:
    scheme: str
    host: str
    port: int
    path: str

    @classmethod
    def of(cls, url: str) -> "_Target":
        try:
            parts = urlsplit(url.strip())
            if parts.scheme not in _PORTS:
                raise Unreachable("only http and https addresses are fetched")
            host, port = (parts.hostname or "").encode("idna").decode(), parts.port or _PORTS[parts.scheme]
        except ValueError as error:
            raise Unreachable("the address is malformed") from error
        if not host or " " in host or not host.isprintable():
            raise Unreachable("the address is malformed")
        path = (parts.path or "/") + ("?" + parts.query if parts.query else "")
        return cls(parts.scheme, host, port, quote(path, "%/:=&?~+!$,;'@()*[]", errors="surrogateescape"))


def is_public(address: str) -> bool:
    """Whether an IP address is on the open internet. An IPv4 address inside an IPv6 one is judged itself.

    >>> is_public("192.168.0.1"), is_public("::ffff:127.0.0.1")
    (False, False)
    """
    ip = ipaddress.ip_address(address)
    if isinstance(ip, ipaddress.IPv6Address):
        translated = ipaddress.IPv4Address(ip.packed[-4:]) if ip in _NAT64 else None
        if inner := ip.ipv4_mapped or ip.sixtofour or translated:
            return is_public(str(inner))
        if ip.is_site_local:
            return False
    return ip.is_global and not (ip.is_multicast or ip.is_reserved)


class Client:
    """Threads may share one. Each host gets one request at a time, with a pause between them."""

    def __init__(self, *, allow_private: bool) -> None:
        self._allow_private = allow_private
        self._stopped = threading.Event()
        self._turns: dict[str, threading.Lock] = {}
        self._not_before: dict[str, float] = {}
        self._sockets: set[socket.socket] = set()

    def stop(self) -> None:
        """Make every request, running or waiting, fail soon."""
        self._stopped.set()
        for each in self._sockets.copy():
            _hang_up(each)

    def get(self, url: str) -> Answer:
        for _ in range(MAX_REDIRECTS + 1):
            answer = self._insist(_Target.of(url))
            if isinstance(answer, Answer):
                return answer
            try:
                url = urljoin(url, answer)
            except ValueError as error:
                raise Unreachable("it redirects to a malformed address") from error
        raise Unreachable(f"it redirects more than {MAX_REDIRECTS} times")

    def _insist(self, target: _Target) -> Answer | str:
        for failures in range(1, TRIES):
            with suppress(_Passing):
                return self._ask(target)
            self._stopped.wait(PAUSE * 2**failures)
        return self._ask(target)

    def _ask(self, target: _Target) -> Answer | str:
        """The page, or the address that it has moved to."""
        addresses = self._resolve(target)
        try:
            with self._turn(target.host), self._connection(target, addresses) as connection:
                connection.request("GET", target.path, headers=_HEADERS)
                with connection.getresponse() as response:
                    return self._read(target.host, response)
        except ssl.SSLCertVerificationError as error:
            raise Unreachable("the site's certificate is not valid") from error
        except TimeoutError as error:
            raise _Passing("the server took too long") from error
        except (OSError, http.client.HTTPException, zlib.error) as error:
            raise _Passing("the connection failed") from error

    def _resolve(self, target: _Target) -> list[str]:
        self._check_running()
        try:
            found = socket.getaddrinfo(target.host, target.port, type=socket.SOCK_STREAM)
        except OSError as error:
            raise Unreachable(f"{target.host} was not found") from error
        addresses = list(dict.fromkeys(str(entry[4][0]) for entry in found))
        if not (self._allow_private or all(map(is_public, addresses))):
            raise Unreachable(f"{target.host} is a private address, which needs --allow-private")
        return addresses

    def _check_running(self) -> None:
        if self._stopped.is_set():
            raise Unreachable("fetching was stopped")

    @contextmanager
    def _turn(self, host: str) -> Iterator[None]:
        with self._turns.setdefault(host, threading.Lock()):
            self._stopped.wait(max(self._not_before.get(host, 0) - time.monotonic(), 0))
            self._check_running()
            try:
                yield
            finally:
                self._hold_off(host, PAUSE)

    def _hold_off(self, host: str, seconds: float) -> None:
        self._not_before[host] = max(self._not_before.get(host, 0), time.monotonic() + seconds)

    @contextmanager
    def _connection(self, target: _Target, addresses: list[str]) -> Iterator[http.client.HTTPConnection]:
        """To an address that was checked: looking the name up again might give another."""
        connection = http.client.HTTPConnection(target.host, target.port)
        connection.default_port = _PORTS[target.scheme]  # which the Host header leaves out
        with closing(connection):
            connection.sock = wire = _connect(addresses, target.port)
            if target.scheme == "https":
                connection.sock = wire = _tls().wrap_socket(wire, server_hostname=target.host)
            # The socket's own time-out starts anew with each byte, so a trickle would never end.
            timer = threading.Timer(TIMEOUT, _hang_up, [wire])
            deadline = time.monotonic() + TIMEOUT
            timer.start()
            self._sockets.add(wire)
            try:
                yield connection
            finally:
                timer.cancel()
                self._sockets.discard(wire)
                # After hanging up, half a page may look like a whole one.
                self._check_running()
                if time.monotonic() >= deadline:
                    raise TimeoutError

    def _read(self, host: str, response: http.client.HTTPResponse) -> Answer | str:
        status, headers = response.status, response.headers
        if status in (301, 302, 303, 307, 308) and (moved := headers["Location"]):
            return moved.encode("latin-1").decode(errors="surrogateescape")
        if status in (408, 429) or status >= 500:
            with suppress(ValueError):
                self._hold_off(host, min(int(headers["Retry-After"] or 0), _LONGEST_WAIT))
            raise _Passing(f"the server answered {status}")
        if status not in (200, 203):
            raise Unreachable(f"the server answered {status}")
        kind = headers.get_content_type() if headers["Content-Type"] else "text/html"
        if kind not in _TYPES:
            raise Unreachable(f"it is {kind[:60]}, not a web page")
        content = response.read(MAX_BYTES + 1)
        if len(content) <= MAX_BYTES and response.length:
            raise _Passing("the page was cut off")
        if len(content) <= MAX_BYTES and content.startswith(b"\x1f\x8b"):  # some servers pack it unasked
            content = zlib.decompressobj(wbits=31).decompress(content, MAX_BYTES + 1)
        if len(content) > MAX_BYTES:
            raise Unreachable(f"it is larger than {MAX_BYTES // 2**20} MiB")
        return Answer(content, headers.get_content_charset(), kind == "text/plain")


def _connect(addresses: list[str], port: int) -> socket.socket:
    *others, last = addresses
    for address in others[:3]:
        with suppress(OSError):
            return socket.create_connection((address, port), TIMEOUT)
    return socket.create_connection((last, port), TIMEOUT)


def _hang_up(wire: socket.socket) -> None:
    with suppress(OSError):
        socket.socket.shutdown(wire, socket.SHUT_RDWR)  # beneath TLS, which another thread is reading


@cache
def _tls() -> ssl.SSLContext:
    context = ssl.create_default_context()
    context.load_verify_locations(certifi.where())  # Python on macOS may know no authority
    return context
