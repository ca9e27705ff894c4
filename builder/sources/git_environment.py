"""The environments that git runs in, so that Galley's answers do not depend on how a user has set git up."""

import os
from collections.abc import Iterable

OLDEST_GIT = (2, 32)  # the first to know GIT_CONFIG_GLOBAL

Setting = tuple[str, str]

# Everything else that starts with GIT_ names another repository, or changes what git prints or makes.
_INSTALLATION = ("GIT_EXEC_PATH",)
_CONNECTION = ("GIT_ASKPASS", "GIT_HTTP_", "GIT_PROXY_", "GIT_SSH", "GIT_SSL_")
_CONFIGURATION = ("GIT_CONFIG_",)

_NO_CONFIGURATION = {
    "GIT_CONFIG_GLOBAL": os.devnull,
    "GIT_CONFIG_NOSYSTEM": "1",
    "GIT_ATTR_NOSYSTEM": "1",
    "GIT_TEMPLATE_DIR": "",
    # Later versions of git change both defaults.
    "GIT_DEFAULT_HASH": "sha1",
    "GIT_DEFAULT_REF_FORMAT": "files",
}
_OWN_SETTINGS = (
    # git reads the first two from the home folder even when no configuration names them.
    ("core.attributesFile", os.devnull),
    ("core.excludesFile", os.devnull),
    ("core.hooksPath", os.devnull),
    ("safe.bareRepository", "all"),
)


def _inherited(*kept: str) -> dict[str, str]:
    variables = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith("GIT_") or name.startswith(_INSTALLATION + _CONNECTION + kept)
    }
    return variables | {"LC_ALL": "C", "GIT_TERMINAL_PROMPT": "0"}


def with_settings(environment: dict[str, str], settings: Iterable[Setting]) -> dict[str, str]:
    """Like `git -c`, but out of sight of the machine's other users."""
    result, count = dict(environment), int(environment.get("GIT_CONFIG_COUNT") or 0)
    for name, value in settings:
        result |= {f"GIT_CONFIG_KEY_{count}": name, f"GIT_CONFIG_VALUE_{count}": value}
        count += 1
    return result | {"GIT_CONFIG_COUNT": str(count)}


def isolated_environment() -> dict[str, str]:
    """With none of the user's or the system's configuration."""
    return with_settings(_inherited() | _NO_CONFIGURATION, _OWN_SETTINGS)


def configured_environment() -> dict[str, str]:
    """With the user's and the system's configuration."""
    return _inherited(*_CONFIGURATION)
