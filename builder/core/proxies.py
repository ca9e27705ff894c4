"""The proxy variables of the environment, read as people really write them."""

import ipaddress
import os
import re
from urllib.parse import urlsplit
from urllib.request import getproxies

_USUAL_PORTS = {"http": 80, "https": 443}
_VARIABLES = ("http_proxy", "https_proxy", "all_proxy")


def _as_url(proxy: str) -> str:
    """Desktops write `socks://` for SOCKS5, and people leave out `http://`."""
    scheme, separator, rest = proxy.strip().partition("://")
    if not separator:
        return f"http://{scheme}"
    return f"{'socks5h' if scheme.lower() == 'socks' else scheme.lower()}://{rest}"


def _exempts(entry: str, host: str, port: int | None) -> bool:
    """Whether an entry of `no_proxy` covers a host: `*`, a domain, an address or a network."""
    name = entry.rpartition("://")[2].rstrip("/")
    if with_port := re.fullmatch(r"(\[[^]]+\]|[^:]+):([0-9]{1,5})", name):
        if int(with_port[2]) != port:
            return False
        name = with_port[1]
    name = name.replace("[", "").replace("]", "")
    try:
        return ipaddress.ip_address(host) in ipaddress.ip_network(name, strict=False)
    except ValueError:
        domain = name.lstrip("*").strip(".")
        return name == "*" or f".{host.rstrip('.')}".endswith(f".{domain}")


def proxy_for(url: str) -> str | None:
    proxies, parts = getproxies(), urlsplit(url)
    proxy = proxies.get(parts.scheme, "").strip() or proxies.get("all", "").strip()
    host, port = parts.hostname or "", parts.port or _USUAL_PORTS.get(parts.scheme)
    entries = re.findall(r"[^\s,;]+", proxies.get("no", "").lower())
    return _as_url(proxy) if proxy and not any(_exempts(each, host, port) for each in entries) else None


def proxy_variables() -> dict[str, str]:
    """Those that are set, in the spelling that git and pip understand."""
    given = {name: value for name, value in os.environ.items() if value.strip()}
    return {name: _as_url(value) for name, value in given.items() if name.lower() in _VARIABLES}
