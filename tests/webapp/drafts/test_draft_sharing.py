from datetime import timedelta

import pytest
from django.utils import timezone

from tests.support.accounts import bearer
from tests.support.drafts import DraftClient
from tests.support.server import eventually
from webapp.drafts import editing, sharing, versions
from webapp.drafts.models import Action, BlobUse, Draft, File, keep
from webapp.drafts.sweeping import sweep_blobs
from webapp.previews.models import Blob, Project

PAGE = "docs/guides/start_cn.md"
TEXT = "# 起步\n\n第一段。\n\n第二段写得不好。\n"


def shared_and_built(server, draft):
    url = draft.do("PUT", "/share")["shared_url"]
    eventually(lambda: server.http.get(f"{url}state").json()["status"] == "ready")
    return url


def suggest(server, url, line, suggestion):
    thread = {"path": PAGE, "line": line, "quote": "", "body": "", "suggestion": suggestion}
    address = f"/api/v1/previews/{url.split('/')[-2]}/threads"
    made = server.http.post(address, json=thread, headers=bearer(server, "draft-reviewer", "reviewer"))
    return made.raise_for_status().json()["comments"][0]["id"]


def test_a_draft_is_its_owners_alone_until_shared_and_again_afterwards(server):
    draft, outsider = (
        DraftClient(server, bearer(server, "draft-author")),
        bearer(server, "draft-reviewer", "reviewer"),
    )
    draft.save(PAGE, TEXT)
    assert [draft.send("GET", "/patch", headers=who).status_code for who in (outsider, {})] == [404, 401]

    url = shared_and_built(server, draft)
    workspace = server.http.get(url).text
    assert "第二段写得不好" in workspace
    assert draft.id not in workspace
    assert draft.send("GET", "/patch", headers=outsider).content == draft.patch()
    save = {"path": PAGE, "source": "", "version": draft.version}
    assert draft.send("PUT", "/files", json=save, headers=outsider).status_code == 404
    copy = DraftClient(server, outsider, copy_of=url.split("/")[-2])
    assert copy.read(PAGE) == TEXT

    draft.do("DELETE", "/share")
    assert (server.http.get(url).status_code, draft.send("GET", "/patch", headers=outsider).status_code) == (
        404,
        404,
    )


def test_a_suggestion_lands_on_its_lines_after_later_edits_and_never_on_changed_ones(server):
    draft = DraftClient(server)
    draft.save(PAGE, TEXT)
    url = shared_and_built(server, draft)
    first, second = suggest(server, url, 3, "首段。"), suggest(server, url, 5, "第二段。\n\n第三段。")
    draft.save(PAGE, TEXT.replace("第一段。", "前言。\n\n第一段改过了。"))

    assert draft.send("POST", f"/suggestions/{first}").json()["code"] == "outdated-suggestion"
    assert DraftClient(server).send("POST", f"/suggestions/{second}").status_code == 404
    draft.do("POST", f"/suggestions/{second}")
    assert draft.read(PAGE) == "# 起步\n\n前言。\n\n第一段改过了。\n\n第二段。\n\n第三段。\n"
    assert draft.send("POST", f"/suggestions/{second}").json()["code"] == "resolved"
    eventually(lambda: "第三段" in server.http.get(url).text)

    draft.do("DELETE")
    assert (server.http.get(url).status_code, draft.send("GET").status_code) == (404, 404)


@pytest.fixture
def row(db):
    return Draft.objects.create(project=Project.objects.create(slug="drafted"), base="0" * 40)


def write(draft, text):
    blob = keep(text)
    versions.commit(draft, {PAGE: File(blob, None, len(text))}, Action.EDIT, PAGE, typing=True)
    return blob


def test_a_shared_draft_is_published_again_once_its_author_rests(row):
    preview = sharing.share(row)
    write(row, b"later")
    for idle, publications in ((0, 1), (60, 2), (60, 2)):
        Draft.objects.update(updated_at=timezone.now() - timedelta(seconds=idle))
        sharing.publish_rested_drafts("interactive")
        preview.refresh_from_db()
        assert preview.asked == publications


def test_a_new_title_reaches_the_shared_preview_and_outlives_a_save_that_was_under_way(row, client):
    write(row, b"text")
    row.folders, preview = ["docs/"], sharing.share(row)
    client.patch(f"/api/v1/drafts/{row.pk}", {"title": "我的标题"}, "application/json")
    editing.save_texts(row, {PAGE: TEXT}, Action.TEMPLATE, PAGE, "paddle.twice")
    for each in (row, preview):
        each.refresh_from_db()
        assert each.title == "我的标题"


def test_the_sweep_removes_only_old_contents_that_nothing_mentions(row):
    _, published, kept = (write(row, text) for text in (b"a", b"ab", b"abc"))
    sharing.share(row).revisions.create(head="1", base=row.base, overlay={"files": {PAGE: published}})
    BlobUse.objects.update(at=timezone.now() - timedelta(days=1))
    recent, foreign = keep(b"just stored"), Blob.keep(b"of another app")
    sweep_blobs.function(0)
    assert set(Blob.objects.values_list("pk", flat=True)) == {published, kept, recent, foreign}


def test_the_history_keeps_its_newest_versions(row, monkeypatch):
    monkeypatch.setattr(versions, "MOST_VERSIONS", 3)
    for _ in range(5):
        versions.commit(row, {}, Action.REVERT)
    assert [each.number for each in row.versions.all()] == [6, 5, 4]
