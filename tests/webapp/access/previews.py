from dataclasses import replace

from builder.sources import parse_refs
from builder.sources.snapshot import blob_id
from tests.support.repos import PIXEL
from tests.webapp.access import ANYONE, Route
from webapp.previews.models import Blob, Paste
from webapp.previews.sharing import new_shared_preview, publish
from webapp.previews.submitting import submit_refs
from webapp.storage import FILES

TEXT = {"source": "标题\n====\n"}


def prepare(world):
    world.picture = blob_id(PIXEL)
    FILES.put(world.picture, PIXEL)
    world.choice = world.look(1, world.docs.head(1))
    world.docs.git("branch", "topic", world.docs.head(1))
    for refs in ("develop", "develop...topic"):
        submit_refs(world.project, parse_refs(refs))
    world.paste = Paste.objects.create(project=world.project, **TEXT)
    world.shared_preview = new_shared_preview(world.project, "草稿", "author")
    files = ((world.path, Blob.keep(TEXT["source"].encode())),)
    publish(world.shared_preview, replace(world.project.site_ref, files=files), {})


ROUTES = [
    Route("GET", "/", ANYONE, of_no_project=True),
    Route("GET", "/?project=paddle", ANYONE),
    Route("POST", "/open", ANYONE, form={"pr": "1"}),
    Route("GET", "/rules/", ANYONE, of_no_project=True),
    Route("GET", "/rules/?project=paddle", ANYONE),
    Route("GET", "/rules/api-label/", ANYONE, of_no_project=True),
    Route("GET", "/_files/{w.picture}/dot.png", ANYONE),
    Route("GET", "/paddle/paste/{w.paste.pk}/", ANYONE),
    Route("GET", "/paddle/pull/1/", ANYONE),
    Route("POST", "/paddle/pull/1/submit", ANYONE),
    Route("GET", "/paddle/pull/1/state", ANYONE),
    Route("GET", "/paddle/pull/1/fixes.patch", ANYONE),
    Route("GET", "/paddle/pull/1/{w.choice.asked_commit}/", ANYONE),
    Route("POST", "/paddle/pull/1/{w.choice.asked_commit}/submit", ANYONE),
    Route("GET", "/paddle/pull/1/{w.choice.asked_commit}/state", ANYONE),
    Route("GET", "/paddle/pull/1/{w.choice.asked_commit}/fixes.patch", ANYONE),
    Route("GET", "/paddle/shared/{w.shared_preview.token}/", ANYONE),
    Route("GET", "/paddle/shared/{w.shared_preview.token}/state", ANYONE),
    Route("GET", "/paddle/code/1/", ANYONE),
    Route("GET", "/paddle/branch/develop/", ANYONE),
    Route("POST", "/paddle/branch/develop/submit", ANYONE),
    Route("GET", "/paddle/branch/develop/state", ANYONE),
    Route("GET", "/paddle/branch/develop...topic/fixes.patch", ANYONE),
    Route("GET", "/paddle/drift/", ANYONE),
    Route("GET", "/paddle/pair/?path=docs/guides/shapes_cn.rst", ANYONE),
    Route(
        "GET", "/paddle/stale?path=docs/index_cn.rst&beside=docs/index_en.rst&preview={w.preview.pk}", ANYONE
    ),
    Route("GET", "/api/v1/", ANYONE, status=404, of_no_project=True),
    Route("GET", "/api/v1/docs", ANYONE, of_no_project=True),
    Route("GET", "/api/v1/openapi.json", ANYONE, of_no_project=True),
    Route("POST", "/api/v1/previews", ANYONE, json={"pr": 1}),
    Route("GET", "/api/v1/previews/{w.preview.pk}", ANYONE),
    Route("POST", "/api/v1/render", ANYONE, json=TEXT),
    Route("POST", "/api/v1/fix", ANYONE, json=TEXT),
    Route("POST", "/api/v1/pastes", ANYONE, json=TEXT),
]
