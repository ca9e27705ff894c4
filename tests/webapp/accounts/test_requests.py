import re
import subprocess
from types import SimpleNamespace

import lxml.html
import pytest
from django.test import Client

from tests.support.server import GALLEY
from webapp.accounts import limits
from webapp.accounts.models import ApiToken
from webapp.accounts.people import ensure_user


@pytest.fixture
def clock(monkeypatch):
    now = SimpleNamespace(seconds=6000, time=lambda: now.seconds)
    monkeypatch.setattr(limits, "time", now)
    return now


def post(client, path, body, **options):
    return client.post(f"/api/v1{path}", body, content_type="application/json", **options)


def test_a_token_is_shown_once_stored_hashed_and_can_be_revoked(world, client):
    client.force_login(world.users["author"])
    [secret] = lxml.html.fromstring(client.post("/accounts/tokens", follow=True).text).xpath(
        "//*[@data-secret]/@value"
    )
    assert secret not in client.get("/accounts/").text + str(list(ApiToken.objects.values()))
    script = Client(headers={"Authorization": f"Bearer {secret}"})
    address, thread = f"/previews/{world.preview.pk}/threads", {"path": world.path, "line": 1, "body": "好"}
    assert post(script, address, thread).status_code == 201
    client.post(f"/accounts/tokens/{ApiToken.objects.get().pk}/revoke")
    refused = post(script, address, thread)
    assert (refused.status_code, refused.json()["code"]) == (401, "bad-token")


def test_only_a_call_made_with_a_session_needs_the_csrf_token(world):
    browser = Client(enforce_csrf_checks=True)
    assert post(browser, "/previews", {"pr": 1}).status_code == 202
    assert post(browser, "/render", {"source": "文本"}).status_code == 200
    browser.force_login(world.users["reviewer"])
    address, approval = f"/previews/{world.preview.pk}/reviews", {"verdict": "approve"}
    assert post(browser, address, approval).json()["code"] == "csrf"
    token = lxml.html.fromstring(browser.get("/rules/").text).xpath(
        "//*[@name='csrfmiddlewaretoken']/@value"
    )[0]
    assert post(browser, address, approval, headers={"X-CSRFToken": token}).status_code == 201


def test_a_private_instance_sends_a_preview_hosts_visitor_to_the_same_page_by_path(world, client):
    world.settings.PRIVATE = True
    page = "/documentation/docs/zh/guides/options_cn.html"
    moved = client.get(page, headers={"host": "preview-pr-1.localhost:8000"})
    assert moved.url == f"http://localhost:8000/paddle/preview-pr-1{page}"


def test_only_requests_that_start_work_count_and_the_count_ends_with_the_minute(world, client, clock):
    world.settings.RATE_LIMITS = world.settings.RATE_LIMITS | {"build": 2}
    assert [post(client, "/previews", {"pr": 1}).status_code for _ in range(3)] == [202, 202, 429]
    refused = client.get("/paddle/pull/77/")  # opening a link builds too
    assert (refused.status_code, refused["Retry-After"]) == (429, "60")
    assert client.get(f"/api/v1/previews/{world.preview.pk}").json()["status"] == "ready"
    assert client.get("/paddle/pull/1/").status_code == 200
    assert post(client, "/render", {"source": "文本"}).status_code == 200
    clock.seconds += 60
    assert post(client, "/previews", {"pr": 1}).status_code == 202


def test_comments_are_limited_for_each_account(world, clock):
    world.settings.RATE_LIMITS = world.settings.RATE_LIMITS | {"comment": 1}
    statuses = []
    for actor in ("author", "author", "outsider"):
        (browser := Client()).force_login(world.users[actor])
        thread = {"path": world.path, "line": 1, "body": "好"}
        statuses.append(post(browser, f"/previews/{world.preview.pk}/threads", thread).status_code)
    assert statuses == [201, 429, 201]


@pytest.mark.parametrize(
    ("proxies", "forwarded", "second"),
    [
        (0, ["192.0.2.1", "192.0.2.2"], 429),
        (1, ["192.0.2.1", "192.0.2.2"], 200),
        (1, ["192.0.2.8, 192.0.2.1", "192.0.2.9, 192.0.2.1"], 429),
        (2, ["192.0.2.8, 192.0.2.1", "192.0.2.9, 192.0.2.1"], 200),
        (1, ["2001:db8::1", "2001:db8::2"], 429),
    ],
)
def test_signing_in_is_limited_by_the_address_that_the_proxy_saw(
    db, settings, clock, proxies, forwarded, second
):
    settings.PROXY_COUNT, settings.RATE_LIMITS = proxies, settings.RATE_LIMITS | {"sign-in": 1}
    tries = [Client().post("/accounts/login/", headers={"X-Forwarded-For": each}) for each in forwarded]
    assert [each.status_code for each in tries] == [200, second]


def test_the_token_command_works_in_a_folder_where_nothing_has_run(tmp_path):
    command = [*GALLEY, "token", "林梅", "--role", "reviewer", "--data-dir", tmp_path / "数据"]
    about, token = subprocess.run(command, capture_output=True, text=True, check=True).stdout.splitlines()
    assert "林梅 (reviewer)" in about
    assert re.fullmatch("galley_[0-9a-f]{48}", token)


def test_an_account_that_exists_keeps_its_role_unless_one_is_given(db):
    made = ensure_user("Mei", "reviewer")
    assert (ensure_user(" ｍei"), ensure_user("mei").role) == (made, "reviewer")
    assert ensure_user("Mei", "admin").is_admin
