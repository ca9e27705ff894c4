"""The Python that builds a project: where its files are, and which of the machine's to choose."""

import hashlib
import json
import os
import re
import subprocess
import sys
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from urllib.parse import unquote, urlsplit

from packaging.specifiers import SpecifierSet
from uv import find_uv_bin

from builder.core.errors import Failure, OperatorError
from builder.core.messages import Message

OLDEST_PYTHON = (3, 9)
_ASKING_SECONDS = 60
# Asked with -S, so that no .pth file of the environment runs outside confinement.
_DESCRIBE = """
import json, site, sys
print(json.dumps([sys.executable, sys.version_info[:3], sys.base_prefix, site.getsitepackages()]))
"""
# Not a whole prefix, which may be /usr, ~/.local or a checkout.
_OF_AN_INSTALLATION = ("bin", "include", "lib", "lib64")
_OF_AN_ENVIRONMENT = (*_OF_AN_INSTALLATION, "etc", "fonts", "libexec", "pyvenv.cfg", "share", "ssl")


@dataclass(frozen=True)
class Environment:
    python: Path
    identity: str  # changes with what is installed
    readable: tuple[Path, ...] = ()
    listable: tuple[Path, ...] = ()
    # Why this is an earlier environment, and not the one that the project now asks for.
    failure: Failure | None = None


@dataclass(frozen=True)
class Interpreter:
    executable: Path
    version: tuple[int, ...]
    prefix: Path  # of the installation, also for a virtual environment
    site_packages: tuple[Path, ...]

    @property
    def folders(self) -> tuple[Path, ...]:
        names = _OF_AN_ENVIRONMENT if (self.prefix / "conda-meta").is_dir() else _OF_AN_INSTALLATION
        return (self.executable.resolve(), *(self.prefix / name for name in names))


def library_variables() -> dict[str, str]:
    """A Python that was built with a shared library may not start without them."""
    return {name: os.environ[name] for name in ("LD_LIBRARY_PATH",) if name in os.environ}


def _output(*command: str | Path) -> bytes:
    return subprocess.run(
        command, cwd="/", stdin=subprocess.DEVNULL, capture_output=True, check=True, timeout=_ASKING_SECONDS
    ).stdout


def describe_interpreter(python: Path) -> Interpreter:
    try:
        executable, version, prefix, packages = json.loads(_output(python, "-I", "-S", "-c", _DESCRIBE))
    except (OSError, ValueError, subprocess.SubprocessError):
        version = ()
    if tuple(version) < OLDEST_PYTHON:
        raise OperatorError(
            "bad-python",
            Message(
                "{python} is not Python 3.9 or later. Give --python the interpreter of an environment that "
                "builds the documentation, such as .venv/bin/python.",
                python=str(python),
            ),
        )
    return Interpreter(Path(executable), tuple(version), Path(prefix), tuple(map(Path, packages)))


@cache
def own_interpreter() -> Interpreter:
    """The installation that Galley runs on, without Galley's virtual environment."""
    return describe_interpreter(Path(sys._base_executable))  # type: ignore[attr-defined]


def _linked_folders(site_packages: Path) -> Iterator[Path]:
    """Those that .pth files and editable installs add to an environment."""
    for file in site_packages.glob("*.pth"):
        for line in os.fsdecode(file.read_bytes()).splitlines():
            if line.strip() and not line.startswith(("#", "import ", "import\t")):
                yield site_packages / line.rstrip()
    for file in site_packages.glob("*.dist-info/direct_url.json"):
        with suppress(ValueError, KeyError):
            origin = json.loads(file.read_bytes())
            if origin["dir_info"]["editable"]:
                yield Path(unquote(urlsplit(origin["url"]).path))


def _importable_parts(folder: Path) -> Iterator[Path]:
    """An editable install names a checkout, which may have secrets beside its packages."""
    if folder.name in ("site-packages", "dist-packages"):
        yield folder
        return
    for entry in folder.iterdir():
        is_package = entry.name.isidentifier() and any(any(entry.glob("*/" * n + "*.py")) for n in range(3))
        if is_package or entry.suffix in (".py", ".so", ".dist-info", ".egg-info"):
            yield entry


def given_environment(python: Path) -> Environment:
    """The environment of `--python`, which the operator made and keeps."""
    interpreter = describe_interpreter(python.expanduser().absolute())
    readable, site_packages = list(interpreter.folders), list(interpreter.site_packages)
    root = interpreter.executable.parent.parent
    if (root / "pyvenv.cfg").is_file():
        readable += (root / name for name in _OF_AN_ENVIRONMENT)
        site_packages = list(root.glob("lib/*/site-packages"))
    linked = sorted({each for folder in site_packages for each in _linked_folders(folder) if each.is_dir()})
    readable += [*site_packages, *(part for folder in linked for part in _importable_parts(folder))]
    installed = sorted(each.name for folder in site_packages + linked for each in folder.glob("*-info"))
    identity = hashlib.sha256(repr((interpreter.executable, interpreter.version, installed)).encode())
    return Environment(interpreter.executable, identity.hexdigest()[:16], tuple(readable), tuple(linked))


def _installed_pythons() -> dict[Path, str]:
    """With their versions. uv does not see those of pyenv that are not selected."""
    pyenv = Path(os.environ.get("PYENV_ROOT") or Path.home() / ".pyenv")
    found = {each: each.parts[-3] for each in pyenv.glob("versions/*/bin/python")}
    listing = ["python", "list", "--only-installed", "--no-config", "--no-cache", "--output-format=json"]
    with suppress(subprocess.SubprocessError):
        for each in json.loads(_output(find_uv_bin(), *listing)):
            if each["implementation"] == "cpython" and each["variant"] == "default":
                found["/" / Path(each["path"])] = each["version"]
    return {path: version for path, version in found.items() if re.fullmatch(r"3\.[0-9]+\.[0-9]+", version)}


def choose_interpreter(*preferences: SpecifierSet) -> Interpreter:
    """One that meets the first of `preferences` that any on this machine meets, or else Galley's own."""
    own, installed = own_interpreter(), cache(_installed_pythons)
    for versions in preferences:
        if ".".join(map(str, own.version)) in versions:
            break
        suitable = [path for path, version in installed().items() if version in versions]
        for path in sorted(suitable, key=lambda path: [-int(n) for n in installed()[path].split(".")]):
            with suppress(OperatorError):  # too old, or broken
                return describe_interpreter(path)
    return own
