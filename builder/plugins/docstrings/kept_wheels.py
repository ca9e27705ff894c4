"""The Python files of a downloaded wheel, kept in the cache for as long as they are its newest release."""

import io
import shutil
import time
import zipfile
import zlib
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from packaging.version import Version

from builder.core.errors import OperatorError
from builder.core.locking import locked
from builder.plugins.docstrings.download import download, newest_release
from builder.plugins.docstrings.files import PackageFiles, digest, is_metadata, wheel_files


def _checksum(data: bytes) -> str:
    return f"{zlib.crc32(data):08x}"


def _unpacks(data: bytes) -> bool:
    try:
        return zipfile.ZipFile(io.BytesIO(data)).testzip() is None
    except Exception:  # zipfile raises many kinds, depending on which byte is wrong
        return False


@lru_cache(maxsize=4)
def _read(path: Path, _stamp: tuple[int, ...], package: str) -> PackageFiles | None:
    """Checked and then held in memory, so that nothing that happens to the file later matters."""
    data, checked = path.read_bytes(), path.with_suffix(".crc")
    if not (checked.exists() and checked.read_bytes() == _checksum(data).encode()):
        if not _unpacks(data):
            return None
        with suppress(OSError):
            checked.write_text(_checksum(data))  # unpacking it all is too slow for every start
    return wheel_files(path, package, data)


def _intact(path: Path, package: str) -> PackageFiles | None:
    try:
        status = path.stat()
        return _read(path, (status.st_size, status.st_mtime_ns, status.st_ino), package)
    except (OSError, OperatorError):
        return None


def _version(files: PackageFiles) -> Version:
    try:
        return Version(files.origin.rpartition(" ")[2])
    except ValueError:
        return Version("0")


class KeptWheel:
    def __init__(self, requirement: Requirement, package: str, cache_dir: Path) -> None:
        self._requirement, self._package = requirement, package
        self._path = cache_dir.absolute() / "wheels" / f"{digest([str(requirement), package])}.whl"
        self._newest = self._path.with_suffix(".newest")  # the version that the index offered when last asked

    @property
    def _pinned(self) -> bool:
        return any(
            each.operator in ("==", "===") and "*" not in each.version for each in self._requirement.specifier
        )

    def _satisfies(self, files: PackageFiles) -> bool:
        same = canonicalize_name(files.origin.rpartition(" ")[0]) == canonicalize_name(self._requirement.name)
        return same and _version(files) in self._requirement.specifier

    def open(self) -> PackageFiles | None:
        """Until it has been downloaded, a wheel kept for another requirement stands in if it fits."""
        if own := _intact(self._path, self._package):
            return own
        others = filter(None, (_intact(path, self._package) for path in self._path.parent.glob("*.whl")))
        return max(filter(self._satisfies, others), key=_version, default=None)

    def _is_settled(self, fresh_seconds: float) -> bool:
        if self.open() is None:
            return False
        with suppress(FileNotFoundError):
            return self._pinned or time.time() - self._newest.stat().st_mtime < fresh_seconds
        return False

    def update(self, fresh_seconds: float) -> None:
        """Download it, or a newer release if the index has not been asked in the last `fresh_seconds`."""
        if self._is_settled(fresh_seconds):
            return
        with locked(self._path.with_suffix(".lock")):
            if self._is_settled(fresh_seconds):
                return
            work = self._path.with_suffix(".part")
            shutil.rmtree(work, ignore_errors=True)  # left by a process that was killed
            work.mkdir()
            try:
                self._update(work)
            finally:
                shutil.rmtree(work, ignore_errors=True)

    def _update(self, work: Path) -> None:
        kept, release = self.open(), newest_release(self._requirement, work)
        self._newest.touch()
        # A yanked release is offered but never downloaded, so each one is tried only once.
        offered = f"{release and release.version} {kept and _version(kept)}".encode()
        if kept and not (
            release and release.version > _version(kept) and self._newest.read_bytes() != offered
        ):
            return
        wheel = download(self._requirement, release, work)
        wanted = wheel_files(wheel, self._package).paths
        with (
            zipfile.ZipFile(wheel) as whole,
            zipfile.ZipFile(work / "slim", "w", zipfile.ZIP_DEFLATED) as slim,
        ):
            for name in whole.namelist():
                if name in wanted or is_metadata(name):
                    slim.writestr(name, whole.read(name))
        (work / "slim").replace(self._path)
        self._newest.write_bytes(offered)
