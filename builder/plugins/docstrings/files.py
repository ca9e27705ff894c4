"""The Python files of one package, from a wheel or a folder."""

import hashlib
import io
import os
import zipfile
import zlib
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, field
from email.parser import BytesHeaderParser
from pathlib import Path

from builder.core.errors import OperatorError
from builder.core.messages import Message
from builder.plugins.docstrings.store import MODULE_BYTES
from builder.sources.snapshot import blob_id

SUFFIXES = (".py", ".pyi")
_CHECKOUT_FOLDERS = ("", "python", "src")


@dataclass(frozen=True, eq=False)
class PackageFiles:
    origin: str
    identity: str
    paths: Collection[str]  # such as "paddle/tensor/math.py"
    read: Callable[[str], bytes | None]  # None for a file over the limit
    trusted: bool = True  # chosen by the operator, not sent by a stranger
    folder: str = ""  # holds the package in its repository; ends in a slash unless empty
    blobs: dict[str, str] = field(default_factory=dict)  # git blob ids, as far as they are known

    def blob(self, path: str) -> str:
        if path not in self.blobs:
            code = self.read(path)
            self.blobs[path] = "too-large" if code is None else blob_id(code)
        return self.blobs[path]


def unusable(spec: object, reason: Message) -> OperatorError:
    return OperatorError(
        "bad-api-source", Message("The API source {spec} cannot be used: {reason}", spec=spec, reason=reason)
    )


def _lacks_package(spec: Path, package: str) -> OperatorError:
    return unusable(spec.name or spec, Message("it holds no package named {package}.", package=package))


def digest(facts: Iterable[object]) -> str:
    return hashlib.sha256(repr(list(facts)).encode()).hexdigest()[:24]


def is_module(path: str, package: str) -> bool:
    return path.startswith(f"{package}/") and path.endswith(SUFFIXES)


def is_metadata(path: str) -> bool:
    return path.endswith(".dist-info/METADATA") and path.count("/") == 1


def wheel_files(path: Path, package: str, content: bytes | None = None) -> PackageFiles:
    try:
        # It stays open for as long as the source is used.
        wheel = zipfile.ZipFile(path if content is None else io.BytesIO(content))
        metadata = next((wheel.read(name) for name in wheel.namelist() if is_metadata(name)), b"")
    except (OSError, zipfile.BadZipFile, zlib.error) as error:
        raise unusable(path, Message("it is not a readable wheel ({error}).", error=error)) from error
    entries = {each.filename: each for each in wheel.infolist() if is_module(each.filename, package)}
    if not entries:
        raise _lacks_package(path, package)
    headers = BytesHeaderParser().parsebytes(metadata)
    origin = f"{headers['Name']} {headers['Version']}" if headers["Version"] else path.name

    def read(name: str) -> bytes | None:
        try:
            return wheel.read(name) if entries[name].file_size <= MODULE_BYTES else None
        except (OSError, zipfile.BadZipFile, zlib.error) as error:
            raise unusable(path, Message("it is damaged ({error}).", error=error)) from error

    facts = sorted((name, each.CRC, each.file_size) for name, each in entries.items())
    return PackageFiles(origin, digest([origin, *facts]), entries.keys(), read)


def _package_folder(folder: Path, package: str) -> Path:
    candidates = [*(folder / inner / package for inner in _CHECKOUT_FOLDERS), folder]
    if folder.name == package:  # which may itself hold a subpackage of that name
        candidates.insert(0, folder)
    for candidate in candidates:
        if any((candidate / f"__init__{suffix}").is_file() for suffix in SUFFIXES):
            return candidate
    for candidate in candidates[:-1]:  # a namespace package
        if any(candidate.glob("*.py")):
            return candidate
    raise _lacks_package(folder, package)


def _stamps(root: Path) -> Mapping[str, tuple[int, int, int]]:
    stamps = {}
    for parent, _folders, names in os.walk(root):
        for path in (f"{parent}/{name}" for name in names if name.endswith(SUFFIXES)):
            try:
                status = os.stat(path)  # noqa: PTH116 (thousands of Path objects would triple the time)
            except OSError:
                continue
            stamps[path.removeprefix(str(root))] = (status.st_size, status.st_mtime_ns, status.st_ctime_ns)
    return stamps


def folder_files(folder: Path, package: str) -> PackageFiles:
    root = _package_folder(folder, package)
    stamps = {package + path: stamp for path, stamp in _stamps(root).items()}

    def read(name: str) -> bytes | None:
        try:
            return (root / name.partition("/")[2]).read_bytes() if stamps[name][0] <= MODULE_BYTES else None
        except FileNotFoundError:
            return b""

    return PackageFiles(
        f"{package} ({folder.name}/)", digest([root, *sorted(stamps.items())]), stamps.keys(), read
    )
