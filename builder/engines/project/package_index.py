"""How this machine reaches packages, for a confined uv, which reads none of pip's settings."""

import ast
import netrc
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import unquote, urljoin, urlsplit

from builder.engines.project.confinement import certificate_paths, network_variables

_UV_INDEXES = ("UV_DEFAULT_INDEX", "UV_INDEX", "UV_INDEX_URL", "UV_EXTRA_INDEX_URL")
_UV_SOURCES = (*_UV_INDEXES, "UV_FIND_LINKS", "UV_CONSTRAINT")
_UV_PASSED_ON = (
    *_UV_SOURCES,
    *("UV_EXCLUDE_NEWER", "UV_HTTP_", "UV_INSECURE_HOST", "UV_OFFLINE", "SSL_CLIENT_CERT"),
)
_FROM_PIP = {
    "index-url": "UV_INDEX_URL",
    "extra-index-url": "UV_EXTRA_INDEX_URL",
    "find-links": "UV_FIND_LINKS",
    "constraint": "UV_CONSTRAINT",
    "trusted-host": "UV_INSECURE_HOST",
    "client-cert": "SSL_CLIENT_CERT",
}
_UV_SYSTEM_FILES = (Path("/etc/uv/uv.toml"), Path("/etc/xdg/uv/uv.toml"))


@dataclass(frozen=True)
class PackageIndex:
    variables: dict[str, str]
    options: tuple[str, ...]  # of `uv pip install`
    readable: tuple[Path, ...]


def _pip_settings() -> dict[str, str]:
    command = [sys.executable, "-m", "pip", "config", "list"]
    listed = subprocess.run(command, cwd="/", stdin=subprocess.DEVNULL, capture_output=True, text=True)
    entries = re.findall(r"^(global|install|:env:)\.([a-z-]+)=(.+)$", listed.stdout, re.MULTILINE)
    entries.sort(key=lambda entry: ("global", "install", ":env:").index(entry[0]))
    return {name: " ".join(ast.literal_eval(value).split()) for _, name, value in entries}


def _local_path(source: str) -> Path | None:
    if source.startswith("file:"):
        return Path(unquote(urlsplit(source).path))
    return Path(source).expanduser() if source.startswith(("/", "~")) else None


def _with_linked_files(path: Path) -> Iterator[Path]:
    """A local index or folder of wheels may keep the files themselves elsewhere."""
    yield path
    yield from (each for each in path.glob("*") if each.is_symlink())
    for page in path.glob("*/index.html"):
        links = re.findall(r"""href=["']([^"']+)""", page.read_text(errors="replace"))
        yield from filter(None, (_local_path(urljoin(page.as_uri(), link)) for link in links))


def _from_pip(pip: dict[str, str]) -> dict[str, str]:
    variables = {}
    for name, variable in _FROM_PIP.items():
        # pip passes over a folder that is missing, where uv stops.
        paths = {each: _local_path(each) for each in pip.get(name, "").split()}
        if usable := [str(path or each) for each, path in paths.items() if not path or path.exists()]:
            variables[variable] = ("," if name == "find-links" else " ").join(usable)
    if "UV_EXTRA_INDEX_URL" in variables:
        variables["UV_INDEX_STRATEGY"] = "unsafe-best-match"  # as pip chooses
    with suppress(ValueError):
        variables["UV_HTTP_TIMEOUT"] = str(round(float(pip.get("timeout") or pip.get("default-timeout", ""))))
    if pip.get("cert"):
        variables["SSL_CERT_FILE"] = str(Path(pip["cert"]).expanduser())
    if pip.get("proxy"):
        variables |= dict.fromkeys(("http_proxy", "https_proxy", "HTTP_PROXY", "HTTPS_PROXY"), pip["proxy"])
    return variables


def _copy_logins(sources: list[str], home: Path) -> None:
    """Only those for the indexes: the rest of .netrc may open the repository's host."""
    hosts = {urlsplit(each).hostname for each in sources if "://" in each}
    with suppress(OSError, netrc.NetrcParseError):
        logins = netrc.netrc(os.environ.get("NETRC") or Path.home() / ".netrc").hosts
        lines = (
            f"machine {host} login {each[0]} password {each[2]}\n"
            for host, each in logins.items()
            if host in hosts
        )
        (home / ".netrc").write_text("".join(lines))


def package_index(home: Path) -> PackageIndex:
    """Writes what uv reads from a home folder into `home`. uv's own settings come before pip's."""
    own = {name: value for name, value in os.environ.items() if name.startswith(_UV_PASSED_ON) and value}
    user_file = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config") / "uv/uv.toml"
    user_file = Path(os.environ.get("UV_CONFIG_FILE") or user_file)
    configured = "\n".join(each.read_text() for each in (user_file, *_UV_SYSTEM_FILES) if each.is_file())
    if user_file.is_file():
        (home / ".config/uv").mkdir(parents=True)
        shutil.copyfile(user_file, home / ".config/uv/uv.toml")
    pip = _pip_settings()
    if own.keys() & _UV_INDEXES or re.search(r"^(\[\[index\]\]|index-url)", configured, re.MULTILINE):
        pip = {name: value for name, value in pip.items() if "index" not in name}
    variables = network_variables() | _from_pip(pip) | own | {"UV_SYSTEM_CERTS": "1"}
    named = " ".join(variables.get(name, "") for name in (*_UV_SOURCES, "SSL_CLIENT_CERT"))
    sources = [re.sub(r"^[\w-]+=", "", each) for each in re.split(r"[\s,]+", named)]
    sources += re.findall(r"""["']((?:/|file:|https?:)[^"'\s]+)""", configured)
    _copy_logins(sources, home)
    local = (each for path in filter(None, map(_local_path, sources)) for each in _with_linked_files(path))
    no_index = pip.get("no-index", "").lower() in ("1", "true", "yes", "on")
    readable = (*_UV_SYSTEM_FILES, *certificate_paths(variables), *local)
    return PackageIndex(variables, ("--no-index",) if no_index else (), readable)
