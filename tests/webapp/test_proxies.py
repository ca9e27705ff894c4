"""Proxy variables as people write them. The proxy and the site are both on loopback."""

import os
import socket
import socketserver
import threading

import httpx
import pytest

from builder.core.proxies import proxy_for, proxy_variables
from webapp import outbound
from webapp.previews.descriptions import anonymously
from webapp.previews.models import Project

PULL = b'{"title": "Through the proxy", "base": {"ref": "develop"}}'


@pytest.fixture(autouse=True)
def no_proxies(monkeypatch):
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)


class Socks(socketserver.StreamRequestHandler):
    """Accepts any destination, and answers for it."""

    def handle(self):
        self.rfile.read(self.rfile.read(2)[1])
        self.wfile.write(b"\5\0")
        kind = self.rfile.read(4)[3]
        self.rfile.read((self.rfile.read(1)[0] if kind == 3 else 4) + 2)
        self.wfile.write(b"\5\0\0\1" + bytes(6))
        while self.rfile.readline().strip():
            pass
        self.wfile.write(b"HTTP/1.1 200 OK\r\nContent-Length: %d\r\n\r\n%s" % (len(PULL), PULL))


@pytest.fixture(scope="module")
def socks_port():
    with socketserver.TCPServer(("127.0.0.1", 0), Socks) as server:
        threading.Thread(target=server.serve_forever, args=[0.02]).start()
        yield server.server_address[1]
        server.shutdown()


@pytest.fixture
def mute():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        yield f"127.0.0.1:{listener.getsockname()[1]}"


@pytest.mark.parametrize("scheme", ["socks5", "socks5h", "socks"])
def test_github_is_reached_through_a_socks_proxy(scheme, socks_port, mute, monkeypatch, settings, db):
    monkeypatch.setenv("all_proxy", f"{scheme}://127.0.0.1:{socks_port}/")
    monkeypatch.setenv("no_proxy", "localhost,[::1],::1,fd00::/8,*.example.org")
    settings.GITHUB_API = f"http://{mute}"
    assert anonymously(Project(repo="docs.git", github_repo="a/b"), 1).title == "Through the proxy"
    assert outbound.requests_session().get(f"http://{mute}").content == PULL


@pytest.mark.parametrize(
    "proxy", ["socks5://me:hunter2@{}", "socks4://me:hunter2@{}", "http://me:hunter2@[{}"]
)
def test_a_proxy_that_is_mute_or_unusable_is_an_ordinary_error(proxy, mute, monkeypatch):
    monkeypatch.setenv("all_proxy", proxy.format(mute))
    with pytest.raises(httpx.HTTPError) as raised:
        outbound.request("GET", f"http://{mute}", timeout=0.05)
    assert "hunter2" not in str(raised.value)


@pytest.mark.parametrize(
    ("no_proxy", "url", "exempt"),
    [
        ("[::1]", "http://[::1]:8000/", True),
        ("[::1]:8000", "http://[::1]:8000/", True),
        ("[::1]:8000", "http://[::1]:9000/", False),
        ("localhost, 10.0.0.0/8", "https://10.1.2.3/", True),
        ("fd00::/8", "https://[fd00::7]/", True),
        ("*.Example.org", "https://git.example.org/", True),
        (".example.org", "https://example.org/", True),
        ("example.org:443", "https://example.org/", True),
        ("example.org", "https://badexample.org/", False),
        ("<local>,,.", "https://example.org/", False),
        ("*", "https://example.org/", True),
    ],
)
def test_no_proxy(no_proxy, url, exempt, monkeypatch):
    monkeypatch.setenv("ALL_PROXY", "127.0.0.1:7890")
    monkeypatch.setenv("NO_PROXY", no_proxy)
    assert proxy_for(url) == (None if exempt else "http://127.0.0.1:7890")
    assert proxy_variables() == {"ALL_PROXY": "http://127.0.0.1:7890"}
