import logging
from importlib import import_module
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


class GitHubConfig(AppConfig):
    name = "webapp.github"

    def ready(self) -> None:
        from webapp.github import diagnosis, pulls
        from webapp.previews import descriptions

        for receivers in ("tasks", "sign_in"):
            import_module(f"{self.name}.{receivers}")
        descriptions.describer = pulls.describe
        checks.register(diagnosis.system_check, "github")
        serving.connect(note_address)
