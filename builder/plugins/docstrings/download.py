"""Getting a requirement's wheel with pip. It is only read, so one for any Python or machine will do."""

import os
import re
import subprocess
import sys
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import unquote

from packaging.requirements import Requirement
from packaging.tags import Tag, sys_tags
from packaging.utils import InvalidWheelFilename, canonicalize_name, parse_wheel_filename
from packaging.version import Version

from builder.core.errors import OperatorError
from builder.core.messages import Message
from builder.core.proxies import proxy_variables
from builder.sources.remote import without_credentials

_LIST_SECONDS, _DOWNLOAD_SECONDS = 60, 3600
_ANY_WHEEL = ("--only-binary", ":all:", "--ignore-requires-python", "--no-cache-dir", "--no-input")


@dataclass(frozen=True)
class Release:
    version: Version
    tag: Tag  # of one of its wheels


def _pip(arguments: Sequence[str], folder: Path, seconds: float) -> subprocess.CompletedProcess[str]:
    return subprocess.run(
        [sys.executable, "-m", "pip", *arguments],
        cwd=folder,
        env=os.environ | proxy_variables() | {"TMPDIR": str(folder), "PIP_DISABLE_PIP_VERSION_CHECK": "1"},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        errors="replace",
        timeout=seconds,
    )


def newest_release(requirement: Requirement, folder: Path) -> Release | None:
    """None if the index cannot be reached or has none."""
    # pip chooses among the wheels for one Python, but its debugging output names them all.
    command = ["index", "versions", "-vv", "--retries", "1", *_ANY_WHEEL, "--", requirement.name]
    try:
        listed = _pip(command, folder, _LIST_SECONDS).stdout
    except subprocess.TimeoutExpired:
        return None
    releases: list[Release] = []
    for file in {word for word in re.split(r"[\s/#?,]", listed) if word.endswith(".whl")}:
        with suppress(InvalidWheelFilename):
            name, version, _, tags = parse_wheel_filename(unquote(file))
            if name == canonicalize_name(requirement.name):
                releases += (Release(version, tag) for tag in tags)
    allowed, native = set(requirement.specifier.filter(each.version for each in releases)), set(sys_tags())
    # Wheels for Linux come next, because those for Windows may have other line endings.
    return max(
        (each for each in releases if each.version in allowed),
        key=lambda each: (each.version, each.tag in native, "linux" in each.tag.platform, str(each.tag)),
        default=None,
    )


def _options_for(tag: Tag) -> list[str]:
    interpreter = re.fullmatch(r"([a-z]+)([0-9]+)", tag.interpreter)
    if not interpreter or tag in set(sys_tags()):
        return []
    python = ["--implementation", interpreter[1], "--python-version", interpreter[2]]
    return [*python, "--abi", tag.abi, "--platform", tag.platform]


def _failed(requirement: Requirement, detail: str) -> OperatorError:
    return OperatorError(
        "api-download-failed",
        Message("pip could not download {requirement}: {detail}", requirement=requirement, detail=detail),
    )


def download(requirement: Requirement, release: Release | None, folder: Path) -> Path:
    """pip still chooses the version, so that it passes over one that was yanked."""
    options = [
        *_ANY_WHEEL,
        "--no-deps",
        "--quiet",
        "--dest",
        ".",
        *(_options_for(release.tag) if release else ()),
    ]
    try:
        finished = _pip(["download", *options, "--", str(requirement)], folder, _DOWNLOAD_SECONDS)
    except subprocess.TimeoutExpired:
        raise _failed(requirement, f"not finished within {_DOWNLOAD_SECONDS} s") from None
    wheel = next(folder.glob("*.whl"), None)
    if finished.returncode or wheel is None:
        raise _failed(requirement, without_credentials(finished.stderr).strip()[-600:] or "it chose no wheel")
    return wheel
