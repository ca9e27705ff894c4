"""From what the operator names (a pip requirement, a wheel, a folder or `none`) to an API source."""

import os
import zipfile
from functools import lru_cache
from pathlib import Path

from packaging.requirements import InvalidRequirement, Requirement

from builder.core.locking import locked
from builder.core.messages import Message, verbatim
from builder.plugins.docstrings.conventions import PLAIN, Conventions
from builder.plugins.docstrings.files import PackageFiles, folder_files, unusable, wheel_files
from builder.plugins.docstrings.kept_wheels import KeptWheel
from builder.plugins.docstrings.resolver import Package
from builder.plugins.docstrings.source import PackageSource, docstrings_in
from builder.plugins.docstrings.store import SummaryStore
from builder.site.api_source import NO_API_SOURCE, ApiSource

_A_DAY = 24 * 3600
_MODULES_A_BATCH = 100


def _requirement(spec: str) -> Requirement | None:
    """None for a path."""
    try:
        requirement = Requirement(spec)
    except InvalidRequirement:
        return None
    if requirement.url:
        raise unusable(spec, Message("give a name and version, not a URL."))
    # pip takes a name such as x.tar.gz for a local archive, and would run its build script.
    is_file_name = requirement.name.lower().endswith((".whl", ".zip", ".tar", ".gz", ".tgz", ".bz2", ".xz"))
    return None if is_file_name or os.path.exists(spec) else requirement  # noqa: PTH110 (never raises)


@lru_cache(maxsize=4)
def _open_wheel(
    path: Path, _stamp: tuple[int, ...], package: str, cache_dir: Path, conventions: Conventions
) -> ApiSource:
    return _source(wheel_files(path, package), cache_dir, conventions)


@lru_cache(maxsize=4)
def _open_kept(files: PackageFiles, cache_dir: Path, conventions: Conventions) -> ApiSource:
    return _source(files, cache_dir, conventions)


def _source(files: PackageFiles, cache_dir: Path, conventions: Conventions) -> ApiSource:
    return PackageSource([Package(files, SummaryStore(cache_dir))], conventions)


def open_package(
    spec: str, package: str, cache_dir: Path, conventions: Conventions = PLAIN
) -> ApiSource | None:
    """Quick, with no network. None for a requirement that `prepare_package` has yet to download.

    A folder is taken as it is now: open it again to see edits.
    """
    spec = spec.strip()
    if spec.lower() in ("", "none") or not package:
        return NO_API_SOURCE
    if requirement := _requirement(spec):
        files = KeptWheel(requirement, package, cache_dir).open()
        return _open_kept(files, cache_dir, conventions) if files else None
    path = Path(os.path.expanduser(spec)).resolve()  # noqa: PTH111 (never raises)
    try:
        status = path.stat()
    except OSError as error:
        raise unusable(
            spec,
            Message(
                "it is not a pip requirement, a wheel, a folder or none ({strerror}).",
                strerror=error.strerror,
            ),
        ) from error
    if path.is_dir():
        return _source(folder_files(path, package), cache_dir, conventions)
    return _open_wheel(
        path, (status.st_size, status.st_mtime_ns, status.st_ino), package, cache_dir, conventions
    )


def _summarise_all(files: PackageFiles, store: SummaryStore) -> None:
    missing = [path for path in sorted(files.paths) if files.blob(path) not in store]
    for start in range(0, len(missing), _MODULES_A_BATCH):
        batch = missing[start : start + _MODULES_A_BATCH]
        store.precompute({files.blob(path): code for path in batch if (code := files.read(path)) is not None})


def prepare_package(
    spec: str,
    package: str,
    cache_dir: Path,
    summarise: bool = True,
    fresh_seconds: float = _A_DAY,
    conventions: Conventions = PLAIN,
) -> None:
    """Download a requirement, or its newer release if none was looked for in the last `fresh_seconds`.

    Summarising all its modules ahead only pays in a server.
    """
    try:
        wanted = open_package(spec, package, cache_dir, conventions) is not NO_API_SOURCE
        if wanted and (requirement := _requirement(spec.strip())):
            KeptWheel(requirement, package, cache_dir).update(fresh_seconds)
        for each in (
            docstrings_in(open_package(spec, package, cache_dir, conventions) or NO_API_SOURCE).packages
            if summarise
            else ()
        ):
            with locked(cache_dir / "summaries.lock"):
                _summarise_all(each.files, SummaryStore(cache_dir))
    except (OSError, zipfile.BadZipFile) as error:
        raise unusable(spec, verbatim(str(error))) from error
