import pkgutil
from importlib import import_module
from urllib.parse import urlsplit

import pytest
from django.db import transaction
from django.test import Client
from django.urls import URLResolver, get_resolver, resolve

from tests.webapp import access
from webapp.accounts.tokens import issue_token
from webapp.drafts.models import Draft
from webapp.previews.models import Preview, Project

TABLES = [
    import_module(f"{access.__name__}.{module.name}")
    for module in pkgutil.iter_modules(access.__path__)
    if module.name not in ("conftest", "test_access")
]
ROUTES = [route for table in TABLES for route in table.ROUTES]
MAIN, PREVIEW_HOST = "webapp.urls", "webapp.site.host_urls"


@pytest.fixture
def world(world):
    for table in TABLES:
        if hasattr(table, "prepare"):
            table.prepare(world)
    return world


def given(value, world):
    return value(world) if callable(value) else value


def urlconf_of(route, world):
    return PREVIEW_HOST if "host" in (given(route.headers, world) or {}) else MAIN


def answer_to(route, world, actor, by_token):
    with transaction.atomic():
        client, headers = Client(raise_request_exception=False), dict(given(route.headers, world) or {})
        if user := world.users.get(actor):
            user.refresh_from_db()
            if by_token:
                headers["Authorization"] = f"Bearer {issue_token(user)}"
            else:
                client.force_login(user)
        body = {"data": given(route.form, world)} if route.form is not None else {}
        if route.json is not None:
            body = {"data": given(route.json, world), "content_type": "application/json"}
        response = getattr(client, route.method.lower())(route.path.format(w=world), headers=headers, **body)
        transaction.set_rollback(True)
    return response


def outcome(route, response):
    status, target = response.status_code, urlsplit(response.get("Location", ""))
    sent_to_sign_in = target.path == "/accounts/login/" and "next=" in target.query
    sent_to_the_main_host = target.netloc == "localhost"
    if sent_to_sign_in or sent_to_the_main_host:
        return "refused"
    if status == route.status or (route.status is None and status < 400):
        return "allowed"
    return "refused" if status in (401, 403, 404) else f"status {status}"


@pytest.mark.parametrize("private", [False, True], ids=["public", "private"])
def test_every_route_lets_in_those_whom_the_table_names_and_nobody_else(world, private):
    world.settings.PRIVATE = private
    wrong = []
    for route in ROUTES:
        allowed = route.allowed
        if private and not route.open_when_private:
            allowed = allowed - {"anonymous"} if urlconf_of(route, world) == MAIN else access.NOBODY
        # The API is tried with tokens on one instance and with sessions on the other.
        by_token = private and route.path.startswith("/api/")
        for actor in access.ACTORS:
            found = outcome(route, answer_to(route, world, actor, by_token))
            if found != ("allowed" if actor in allowed else "refused"):
                wrong.append(f"{route.method} {route.path} as {actor}: {found}")
    assert not wrong, "\n".join(wrong)


def test_no_route_shows_a_private_project_to_those_who_may_not_read_it(world):
    """Not even to the author of a draft or a comment in it."""
    secret = "Unannounced"
    Project.objects.filter(pk=world.project.pk).update(private=True, name=secret)
    for titled in (Preview.with_choices, Draft.objects):
        titled.update(title=secret)
    readers, wrong = access.REVIEWERS, []
    for route in ROUTES:
        is_general = route.of_no_project or route.open_when_private or route.path.startswith("/accounts/")
        allowed = route.allowed if is_general else route.allowed & readers
        allowed = allowed if urlconf_of(route, world) == MAIN else access.NOBODY
        for actor in ("anonymous", "author", "reviewer"):
            response = answer_to(
                route, world, actor, by_token=actor == "author" and route.path.startswith("/api/")
            )
            found = (
                "leak"
                if actor not in readers and secret.encode() in response.content
                else outcome(route, response)
            )
            if found != ("allowed" if actor in allowed else "refused"):
                wrong.append(f"{route.method} {route.path} as {actor}: {found}")
    assert not wrong, "\n".join(wrong)
    for path in (f"/example/drafts/{world.draft.pk}/", f"/api/v1/previews/00{world.preview.pk}/threads"):
        assert answer_to(access.Route("GET", path, readers), world, "author", False).status_code == 404
    for path in ("/api/v1/previews/" + "9" * 30, "/api/v1/github/pushes/" + "9" * 30, "/api/v1/drafts/%00"):
        assert answer_to(access.Route("GET", path, readers), world, "author", False).status_code == 404


def patterns(resolver, prefix=""):
    for each in resolver.url_patterns:
        route = prefix + str(each.pattern).removeprefix("^")
        yield from patterns(each, route) if isinstance(each, URLResolver) else [route]


def test_no_route_is_missing_from_the_table(world, client):
    listed, needed = (
        set(),
        {(conf, each) for conf in (MAIN, PREVIEW_HOST) for each in patterns(get_resolver(conf))},
    )
    for route in ROUTES:
        path, conf = urlsplit(route.path.format(w=world)).path, urlconf_of(route, world)
        pattern = resolve(path, conf).route.removeprefix("^")
        listed |= {(conf, pattern), (route.method, pattern)}
        if pattern.startswith("api/"):  # one address of the API can stand for several operations
            methods = client.trace(path).get("Allow", "").replace(",", " ").split()
            needed |= {(method, pattern) for method in methods}
    assert sorted(needed - listed) == []
