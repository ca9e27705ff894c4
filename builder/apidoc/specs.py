"""From what the operator names (a pip requirement, a wheel, a folder or `none`) to an API source."""

import os
import shutil
import subprocess
import sys
import zipfile
from functools import lru_cache
from pathlib import Path

from packaging.requirements import InvalidRequirement, Requirement

from builder.apidoc.files import PackageFiles, digest, folder_files, is_metadata, unusable, wheel_files
from builder.apidoc.resolver import Package
from builder.apidoc.source import NO_API_SOURCE, ApiSource
from builder.apidoc.store import SummaryStore
from builder.errors import OperatorError
from builder.locking import locked

_DOWNLOAD_SECONDS = 3600
_MODULES_A_BATCH = 100


def _requirement(spec: str) -> str | None:
    """The requirement in its normal form, which starts with a letter or digit, or None for a path."""
    try:
        requirement = Requirement(spec)
    except InvalidRequirement:
        return None
    if requirement.url:
        raise unusable(spec, "give a name and version, not a URL.", "请给出包名和版本，而不是 URL。")
    # pip takes a name such as x.tar.gz for a local archive, and would run its build script.
    is_file_name = requirement.name.lower().endswith((".whl", ".zip", ".tar", ".gz", ".tgz", ".bz2", ".xz"))
    return None if is_file_name or os.path.exists(spec) else str(requirement)  # noqa: PTH110 (never raises)


def _kept_wheel(requirement: str, package: str, cache_dir: Path) -> Path:
    return cache_dir / "wheels" / f"{digest([requirement, package])}.whl"


def _download_failed(requirement: str, detail: str) -> OperatorError:
    return OperatorError(
        "api-download-failed",
        f"pip could not download {requirement}: {detail}",
        f"pip 无法下载 {requirement}：{detail}",
    )


def _download(requirement: str, folder: Path) -> Path:
    options = ["--no-deps", "--only-binary", ":all:", "--no-cache-dir", "--no-input", "--quiet"]
    try:
        finished = subprocess.run(
            [sys.executable, "-m", "pip", "download", *options, "--dest", ".", "--", requirement],
            cwd=folder,
            env=os.environ | {"TMPDIR": str(folder), "PIP_DISABLE_PIP_VERSION_CHECK": "1"},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=_DOWNLOAD_SECONDS,
        )
    except subprocess.TimeoutExpired:
        raise _download_failed(requirement, f"not finished within {_DOWNLOAD_SECONDS} s") from None
    wheel = next(folder.glob("*.whl"), None)
    if finished.returncode or wheel is None:
        complaint = finished.stderr.decode(errors="replace").strip()
        raise _download_failed(requirement, complaint[-600:] or "it chose no wheel for this machine")
    return wheel


def _keep_python_of(requirement: str, package: str, kept: Path) -> None:
    work = kept.with_suffix(".part").absolute()
    shutil.rmtree(work, ignore_errors=True)  # left by a process that was killed
    work.mkdir()
    try:
        wheel = _download(requirement, work)
        wanted = wheel_files(wheel, package).paths
        with (
            zipfile.ZipFile(wheel) as whole,
            zipfile.ZipFile(work / "slim", "w", zipfile.ZIP_DEFLATED) as slim,
        ):
            for name in whole.namelist():
                if name in wanted or is_metadata(name):
                    slim.writestr(name, whole.read(name))
        (work / "slim").replace(kept)
    finally:
        shutil.rmtree(work, ignore_errors=True)


@lru_cache(maxsize=4)
def _open_wheel(path: Path, _stamp: tuple[int, ...], package: str, cache_dir: Path) -> ApiSource:
    return _source(wheel_files(path, package), cache_dir)


def _source(files: PackageFiles, cache_dir: Path) -> ApiSource:
    return ApiSource([Package(files, SummaryStore(cache_dir))])


def open_api_source(spec: str, package: str, cache_dir: Path) -> ApiSource | None:
    """Quick, with no network. None for a requirement that `prepare_api_source` has yet to download.

    A folder is taken as it is now: open it again to see edits.
    """
    spec = spec.strip()
    if spec.lower() in ("", "none") or not package:
        return NO_API_SOURCE
    if requirement := _requirement(spec):
        path = _kept_wheel(requirement, package, cache_dir)
        if not path.exists():
            return None
    else:
        path = Path(os.path.expanduser(spec)).resolve()  # noqa: PTH111 (never raises)
    try:
        status = path.stat()
    except OSError as error:
        raise unusable(
            spec,
            f"it is not a pip requirement, a wheel, a folder or none ({error.strerror}).",
            f"它不是 pip 依赖项、wheel、文件夹或 none（{error.strerror}）。",
        ) from error
    if path.is_dir():
        return _source(folder_files(path, package), cache_dir)
    return _open_wheel(path, (status.st_size, status.st_mtime_ns, status.st_ino), package, cache_dir)


def _summarise_all(files: PackageFiles, store: SummaryStore) -> None:
    missing = [path for path in sorted(files.paths) if files.blob(path) not in store]
    for start in range(0, len(missing), _MODULES_A_BATCH):
        batch = missing[start : start + _MODULES_A_BATCH]
        store.precompute({files.blob(path): code for path in batch if (code := files.read(path)) is not None})


def prepare_api_source(spec: str, package: str, cache_dir: Path, summarise: bool = True) -> None:
    """Download a requirement unless it is here. Summarising all its modules ahead only pays in a server."""
    try:
        if open_api_source(spec, package, cache_dir) is None and (requirement := _requirement(spec.strip())):
            kept = _kept_wheel(requirement, package, cache_dir)
            with locked(kept.with_suffix(".lock")):
                if not kept.exists():
                    _keep_python_of(requirement, package, kept)
        for each in (
            (open_api_source(spec, package, cache_dir) or NO_API_SOURCE).packages if summarise else ()
        ):
            with locked(cache_dir / "summaries.lock"):
                _summarise_all(each.files, SummaryStore(cache_dir))
    except (OSError, zipfile.BadZipFile) as error:
        raise unusable(spec, str(error), str(error)) from error
