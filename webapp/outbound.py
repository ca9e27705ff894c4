"""Every HTTP request that Galley makes, through the proxy that the environment names.

httpx's own reading of the environment raises on common values, such as `[::1]` in `no_proxy`.
"""

import socket
import ssl
import threading
from contextlib import suppress
from functools import cache
from typing import Any

import httpx
import requests

from builder.core.proxies import proxy_for

_SECONDS = 10


@cache
def _trust() -> ssl.SSLContext:
    """Loading the certificates takes longer than a request."""
    return httpx.create_ssl_context()


class _HandshakeLimit:
    """A trace callback that ends a SOCKS handshake, which httpcore would wait for without limit."""

    def __init__(self, seconds: float) -> None:
        self._seconds = seconds
        self._timer: threading.Timer | None = None

    def __call__(self, event: str, facts: dict[str, Any]) -> None:
        if event == "socks.setup_socks5_connection.started":
            connection = facts["stream"].get_extra_info("socket")
            self._timer = threading.Timer(self._seconds, self._hang_up, [connection])
            self._timer.daemon = True
            self._timer.start()
        elif self._timer:
            self._timer.cancel()

    @staticmethod
    def _hang_up(connection: socket.socket) -> None:
        with suppress(OSError):
            connection.shutdown(socket.SHUT_RDWR)


class _Transport(httpx.BaseTransport):
    """Chooses the proxy for each request, since a redirect may lead to a host that is exempt."""

    def __init__(self) -> None:
        self._routes: dict[str | None, httpx.HTTPTransport] = {}

    def handle_request(self, request: httpx.Request) -> httpx.Response:
        limit = _HandshakeLimit(request.extensions["timeout"]["connect"] or _SECONDS)
        request.extensions = {**request.extensions, "trace": limit}
        try:
            proxy = proxy_for(str(request.url))
            if proxy not in self._routes:
                self._routes[proxy] = httpx.HTTPTransport(verify=_trust(), proxy=proxy)
            return self._routes[proxy].handle_request(request)
        except httpx.HTTPError:
            raise
        except Exception as error:  # its text may quote the proxy's password
            cause = f"the proxy or certificate settings cannot be used ({type(error).__name__})"
            raise httpx.ProxyError(cause) from None

    def close(self) -> None:
        for route in self._routes.values():
            route.close()


def request(method: str, url: str, **options: Any) -> httpx.Response:
    """Like `httpx.request`. Trouble with a proxy or with certificates is an `httpx.HTTPError` too."""
    with httpx.Client(transport=_Transport(), trust_env=False, timeout=_SECONDS) as client:
        return client.request(method, url, **options)


class _Adapter(requests.adapters.HTTPAdapter):
    def send(self, request: requests.PreparedRequest, *arguments: Any, **options: Any) -> requests.Response:
        proxy = proxy_for(request.url or "")
        options |= {"proxies": {"all": proxy} if proxy else {}, "timeout": options.get("timeout") or _SECONDS}
        return super().send(request, *arguments, **options)


def requests_session() -> requests.Session:
    """For allauth, which signs people in with the requests library."""
    session = requests.Session()
    for scheme in ("http://", "https://"):
        session.mount(scheme, _Adapter())
    return session
