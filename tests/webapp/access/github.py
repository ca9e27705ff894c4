"""The world is not connected to GitHub, so whoever is let into a route that needs it is told so, with 409."""

from django.utils import timezone

from tests.support.github.server import signed
from tests.webapp.access import ADMINS, ANYONE, AUTHOR, NOBODY, REVIEWERS, SIGNED_IN, Route
from webapp.github.models import Push

PREVIEW = "/api/v1/previews/{w.preview.pk}/github"
SECRET = "for the access table"


def prepare(world):
    world.settings.GITHUB_WEBHOOK_SECRET = SECRET
    world.settings.GITHUB_CLIENT_ID = world.settings.GITHUB_CLIENT_SECRET = "unused"
    author = world.users["author"]
    world.github_push = Push.objects.create(project=world.project, user=author, created_at=timezone.now())


ROUTES = [
    Route("POST", "/webhooks/github", NOBODY, json={}),
    Route(
        "POST",
        "/webhooks/github",
        ANYONE,
        json={},
        headers=signed(SECRET, "ping", "1", {})[1],
        open_when_private=True,
    ),
    Route("GET", "/admin/github/", ADMINS),
    *(
        Route("POST", f"/admin/github/{part}", ADMINS, form={})
        for part in (
            "app",
            "app/forget",
            "oauth-app",
            "oauth-app/forget",
            "projects/paddle",
            "projects/paddle/code",
            "retry",
            "clear",
        )
    ),
    Route("GET", "/admin/github/app/created", ADMINS, status=400),
    Route("GET", "/accounts/github/write/", SIGNED_IN),
    Route("POST", "/accounts/github/write/withdraw", SIGNED_IN, form={}),
    Route("GET", "/accounts/github/login/callback/?state=write.guessed", SIGNED_IN, status=400),
    Route("GET", PREVIEW, SIGNED_IN, status=409),
    Route("GET", f"{PREVIEW}/conversation", ANYONE),
    Route("POST", f"{PREVIEW}/suggest-fixes", REVIEWERS, json={}, status=409),
    Route("POST", f"{PREVIEW}/retry", SIGNED_IN, json={}, status=409),
    Route("POST", f"{PREVIEW}/reviews/1/through-bot", REVIEWERS, json={}, status=409),
    Route("DELETE", f"{PREVIEW}/left/1", SIGNED_IN, status=409),
    Route("POST", f"{PREVIEW}/commit", SIGNED_IN, json={"message": "Fix"}, status=409),
    Route(
        "POST", "/api/v1/drafts/{w.draft.pk}/github", AUTHOR, json={"version": 1, "title": "Add"}, status=409
    ),
    Route("GET", "/api/v1/github/pushes/{w.github_push.pk}", AUTHOR),
]
