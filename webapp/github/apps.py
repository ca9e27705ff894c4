"""Receivers are connected by `tasks` and `urls`, so that a command which needs neither starts no slower."""

import logging
from typing import Any

from django.apps import AppConfig
from django.core import checks

from webapp.signals import serving

logger = logging.getLogger(__name__)


def note_address(url: str, **_: Any) -> None:
    from webapp.github.diagnosis import problems
    from webapp.github.models import Instance

    Instance.write(served_at=url)
    for problem in problems():
        logger.warning("%s", problem.message.en)


def check_set_up(**options: Any) -> list[checks.CheckMessage]:
    from webapp.github.diagnosis import system_check

    return system_check(options.get("databases"))


class GitHubConfig(AppConfig):
    name = "webapp.github"

    def ready(self) -> None:
        checks.register(check_set_up, "github")
        serving.connect(note_address)
