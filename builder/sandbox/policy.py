"""What a process that runs a project's code may read and write. `galley_agent.lockdown` applies it."""

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from glob import glob
from pathlib import Path
from typing import Any

from builder.sandbox.system_calls import GOVERNS_UNIX_SOCKETS, ProcessRole, seccomp_program

# Not all of /usr or /etc: applications and their secrets are kept there too.
_SYSTEM = """
    /bin /sbin /lib /lib32 /lib64 /nix/store /usr/bin /usr/sbin /usr/lib /usr/lib32 /usr/lib64 /usr/libexec
    /usr/include /usr/share /usr/local/bin /usr/local/lib /usr/local/lib64 /usr/local/libexec
    /usr/local/include /usr/local/share /usr/local/texlive /var/cache/fontconfig /var/lib/texmf
    /etc/ImageMagick-* /etc/alternatives /etc/fonts /etc/group /etc/java* /etc/ld.so.cache /etc/ld-musl-*
    /etc/locale.alias /etc/localtime /etc/matplotlibrc /etc/mime.types /etc/nsswitch.conf /etc/os-release
    /etc/papersize /etc/passwd /etc/python3* /etc/ssl/openssl.cnf /etc/texmf /etc/timezone
    /dev/random /dev/urandom /dev/zero /proc/cpuinfo /proc/meminfo /sys/devices/system/cpu
"""
_FOR_NETWORK = """
    /etc/ca-certificates /etc/crypto-policies /etc/gai.conf /etc/host.conf /etc/hosts /etc/pki/ca-trust
    /etc/pki/tls/certs /etc/pki/tls/openssl.cnf /etc/protocols /etc/resolv.conf /etc/services
    /etc/ssl/ca-bundle.pem /etc/ssl/cert.pem /etc/ssl/certs /var/lib/ca-certificates
"""


@dataclass(frozen=True)
class Secrets:
    """Galley's own, which stay out of reach even where they lie inside something that is allowed."""

    paths: tuple[Path, ...] = ()  # the data folder, stored files
    ports: tuple[int, ...] = ()  # of Redis and the database, which may ask for no password


@cache
def landlock_abi() -> int:
    import landlock

    return landlock.landlock_abi_version()


@cache
def _system_paths(role: ProcessRole) -> list[Path]:
    patterns = _SYSTEM.split() + (_FOR_NETWORK.split() if role is not ProcessRole.CHILD else [])
    return [Path(found) for pattern in patterns for found in glob(pattern)]  # noqa: PTH207


def _around(path: Path, hidden: Sequence[Path]) -> Iterator[Path]:
    """The path, or else the parts of it that are not hidden. Landlock has no rule that takes away."""
    if not any(each.is_relative_to(path) for each in hidden):
        yield path
    elif path not in hidden:
        with suppress(OSError):
            for entry in path.iterdir():
                if not entry.is_symlink():
                    yield from _around(entry, hidden)


def without_secrets(paths: Iterable[Path], secrets: Secrets) -> list[str]:
    """A path inside a secret one is kept: a project's checkout and environment lie in the data folder."""
    hidden = [each.resolve() for each in secrets.paths]
    return sorted({str(part) for path in paths for part in _around(path.resolve(), hidden)})


@dataclass(frozen=True)
class Policy:
    role: ProcessRole
    readable: Sequence[Path] = ()  # besides the system's programs and libraries
    writable: Sequence[Path] = ()
    listable: Sequence[Path] = ()  # only the names in them can be read
    secrets: Secrets = Secrets()

    def as_json(self) -> dict[str, Any]:
        trusted = self.role is not ProcessRole.CHILD
        return {
            "landlock_abi": landlock_abi(),
            "seccomp": seccomp_program(self.role, landlock_abi()).hex(),
            "readable": without_secrets([*_system_paths(self.role), *self.readable], self.secrets),
            "writable": [os.devnull, *without_secrets(self.writable, self.secrets)],
            "listable": without_secrets(self.listable, self.secrets),
            "unix_sockets": landlock_abi() >= GOVERNS_UNIX_SOCKETS,
            "special_files": trusted,
            "closed_ports": self.secrets.ports if trusted else (),
        }
