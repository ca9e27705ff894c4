"""The world's project is not trusted, so those who may approve its code are told that there is none."""

from tests.webapp.access import ADMINS, REVIEWERS, Route


def head(world):
    return {"head": world.docs.head(1)}


APPROVAL = "/api/v1/previews/{w.preview.pk}/code-approval"
ROUTES = [
    Route("GET", "/admin/projects/{w.project.pk}/trust", ADMINS),
    Route("POST", "/admin/projects/{w.project.pk}/trust", ADMINS, form={"withdraw": ""}),
    Route("POST", "/admin/projects/{w.project.pk}/rebuild", ADMINS),
    Route("POST", "/paddle/pull/1/code-approval", REVIEWERS, form=head, status=409),
    Route("POST", APPROVAL, REVIEWERS, json=head, status=409),
    Route("DELETE", APPROVAL + "/{w.preview.newest_head}", REVIEWERS, status=409),
]
