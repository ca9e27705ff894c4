import os
import sqlite3
import subprocess
import sys
from contextlib import closing

from django.core.files.storage import default_storage

from tests.support.accounts import bearer
from tests.support.server import eventually
from webapp.operations.expiry import ExpiryRequest, expire
from webapp.storage import COMMITS, OUTCOMES

CLOSE_AND_EXPIRE = """
import sys
from datetime import timedelta
from webapp.cli.options import start_django
start_django()
from django.utils import timezone
from webapp.operations.expiry import ExpiryRequest, expire
from webapp.previews.models import Page, Preview
Preview.objects.filter(pk=sys.argv[1]).update(closed=True, asked_at=timezone.now() - timedelta(days=2))
expire.function(ExpiryRequest(0))
print(list(Page.objects.filter(revision__preview=sys.argv[1]).values_list("stored_findings", flat=True)))
"""


def expire_now(server):
    program = CLOSE_AND_EXPIRE.replace("sys.argv[1]", "0")
    subprocess.run([sys.executable, "-c", program], env=server.env, check=True)


def test_the_least_recently_used_entries_go_until_the_budget_is_met(db, settings, tmp_path):
    settings.STORAGES = {"default": settings.STORAGES["default"] | {"OPTIONS": {"location": tmp_path}}}
    settings.DISK_BUDGET_BYTES = 250
    for store, key in ((COMMITS, "cc"), (OUTCOMES, "a1"), (OUTCOMES, "a2"), (OUTCOMES, "a3")):
        store.put(key, bytes(100))
    for age, item in enumerate([*COMMITS.items(), *sorted(OUTCOMES.items(), key=lambda item: item.key)]):
        os.utime(default_storage.path(item.name), (age, age))
    OUTCOMES.get("a1")
    expire.function(ExpiryRequest(0))
    assert {item.key for item in [*OUTCOMES.items(), *COMMITS.items()]} == {"a1", "a3", "cc"}


def test_a_closed_pull_requests_build_expires_and_comes_back_with_its_comments(server, docs):
    before = server.preview(docs.pull({"docs/closed.rst": "关闭\n====\n\n:ref:`gone`\n"}))
    threads = f"/api/v1/previews/{before['id']}/threads"
    thread = {"path": "docs/closed.rst", "line": 1, "quote": "关闭", "body": "Kept."}
    server.http.post(threads, json=thread, headers=bearer(server, "keeper", "reviewer")).raise_for_status()
    command = [sys.executable, "-c", CLOSE_AND_EXPIRE, str(before["id"])]
    assert subprocess.check_output(command, env=server.env, text=True).strip() == "[[]]"
    assert server.settled(before["id"]) == before
    expire_now(server)
    assert server.http.get(f"/api/v1/previews/{before['id']}").json()["status"] == "ready"
    assert [(each["line"], each["outdated"]) for each in server.http.get(threads).json()] == [(1, False)]


def test_the_base_that_a_draft_moves_to_is_archived_and_archived_again_if_that_failed(server, docs):
    def archived():
        return list((server.data_dir / "storage" / "commits").rglob(head))

    number = docs.pull({"docs/moved.rst": "一\n==\n"})
    headers = bearer(server, "keeper", "reviewer")
    draft = server.http.post("/api/v1/drafts", json={"pr": number}, headers=headers).json()
    head = docs.push(number, {"docs/moved.rst": "二\n==\n"})
    update = f"/api/v1/drafts/{draft['id']}/update"
    server.http.post(update, json={"version": draft["version"]}, headers=headers).raise_for_status()
    [pack] = eventually(archived, seconds=30)
    pack.unlink()
    with closing(sqlite3.connect(server.data_dir / "galley.sqlite3", timeout=30, isolation_level=None)) as db:
        db.execute("DELETE FROM jobs_job WHERE kind = 'operations.shelve_commit'")  # as after ten minutes
    expire_now(server)
    assert eventually(archived, seconds=30)


def test_an_admin_sees_a_failed_build_and_retries_it(server, docs):
    headers, failed = bearer(server, "keeper-admin", "admin"), server.preview(777_777)
    assert "no pull request #777777" in server.http.get("/admin/", headers=headers).text
    docs.push(777_777, {"docs/late.rst": "迟到\n====\n"}, parents=["develop"])
    token = {"X-CSRFToken": server.http.cookies["csrftoken"]}
    server.http.post(f"/admin/previews/{failed['id']}/retry", headers=headers | token).raise_for_status()
    assert server.settled(failed["id"])["status"] == "ready"
    assert "#777777" not in server.http.get("/admin/", headers=headers).text
