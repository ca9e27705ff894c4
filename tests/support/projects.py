"""The project that in-process tests work on."""

from django.conf import settings

from tests.support.profiles import HAS_PADDLE, SITE_PROFILE
from webapp.previews import projects
from webapp.previews.models import Project


def install_built_in_projects():
    """Without the `paddle` plug-in, an ordinary project stands in for its built-in one."""
    projects.install_built_in_projects()
    if not HAS_PADDLE:
        fields = {
            "name": "PaddlePaddle/docs",
            "repo": settings.PADDLE_REPO,
            "profile": SITE_PROFILE,
            "api_source": settings.PADDLE_API_SOURCE,
            "code_repo": settings.PADDLE_CODE_REPO,
            "github_repo": projects.github_name(settings.PADDLE_REPO) or "PaddlePaddle/docs",
        }
        Project.objects.update_or_create(slug="paddle", defaults=fields)
