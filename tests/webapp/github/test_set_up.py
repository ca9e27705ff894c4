"""Creating the App, the system check, signing in, and the reviewer role."""

import pytest
from django.core import checks
from lxml import html

from webapp.accounts.models import User
from webapp.github.models import Identity, Instance, Options
from webapp.github.people import has_token


@pytest.fixture
def admin(galley):
    return galley.person("root", "admin")


def warnings():
    return [
        each.id.removeprefix("github.") for each in checks.run_checks(tags=["github"], databases=["default"])
    ]


def create_app(galley, admin):
    galley.disconnect()
    galley.configure(GITHUB_API=galley.github.api)
    page = admin.client.post("/admin/github/app", {"organization": " ＰaddlePaddle ", "contents": "on"})
    [form] = html.fromstring(page.text).xpath("//main//form")
    assert form.action.startswith(f"{galley.github.url}/organizations/PaddlePaddle/settings/apps/new?state=")
    assert admin.through_github(form.action, dict(form.fields)).status_code == 302


def test_an_app_made_from_the_manifest_comments_signs_people_in_and_is_stored_encrypted(
    galley, github, admin
):
    create_app(galley, admin)
    assert "Partly set up" in admin.client.get("/admin/github/").text and warnings() == ["W008"]
    assert len(github.timeline(galley.built_pull())) == 1
    stored = Instance.read().sealed_app
    assert not [
        each for each in ("PRIVATE KEY", github.webhook_secret, github.app_client[1]) if each in stored
    ]

    visitor = galley.person("mei", role=None)
    visitor.through_github(visitor.client.post("/accounts/github/login/"))
    identity = Identity.objects.get(user__username="mei")
    assert identity.login == "mei" and has_token(identity) and "public_repo" not in github.scopes_asked[0]
    visitor.client.post("/accounts/github/write/withdraw")
    assert not has_token(Identity.objects.get())

    galley.configure(SECRET_KEY="another")
    assert warnings() == ["W006"]


@pytest.mark.parametrize("path", ["/admin/github/app/created", "/accounts/github/login/callback/"])
def test_an_answer_to_a_request_that_this_browser_never_made_is_refused(github, admin, path):
    admin.client.post("/admin/github/app")
    admin.client.get("/accounts/github/write/")
    assert admin.client.get(path, {"code": "x", "state": "write.guessed"}).status_code == 400
    assert not github.requests


@pytest.mark.parametrize(("wanted", "reached"), [("/paddle/pull/1/#commit",) * 2, ("//other.invalid/", "/")])
def test_authorizing_leads_back_to_galley_alone(admin, wanted, reached):
    assert (
        admin.through_github(admin.client.get("/accounts/github/write/", {"next": wanted}))["Location"]
        == reached
    )


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        ({}, []),
        ({"GITHUB_PRIVATE_KEY": ""}, ["W001"]),
        ({"GITHUB_PRIVATE_KEY": "/etc/galley/app.pem"}, ["W002"]),
        ({"PUBLIC_URL": ""}, ["W003"]),
        ({"GITHUB_WEBHOOK_SECRET": ""}, ["W004"]),
        ({"GITHUB_CLIENT_ID": "", "GITHUB_CLIENT_SECRET": ""}, ["W005"]),
        ({"GITHUB_API": ""}, ["W007"]),
    ],
)
def test_the_system_check_says_what_is_missing(galley, change, expected):
    galley.configure(**change)
    assert warnings() == expected


def test_the_admin_page_says_what_github_withholds(github, admin):
    github.permissions["checks"] = "read"
    assert "lacks write permission for: checks" in admin.client.get("/admin/github/").text
    github.installed = False
    assert "not installed on PaddlePaddle/docs" in admin.client.get("/admin/github/").text


def test_the_reviewer_role_follows_write_access_but_one_that_an_admin_gave_stays(galley, github, clock):
    def roles():
        galley.poll()
        return dict(User.objects.values_list("username", "role"))

    github.access["lin"] = "write"
    for name, role in (("lin", "contributor"), ("mei", "contributor"), ("wu", "reviewer")):
        galley.person(name, role).authorize()
    assert roles()["lin"] == "contributor"
    Options.of(galley.project).change(reviewers_follow_access=True)
    assert roles() == {"lin": "reviewer", "mei": "contributor", "wu": "reviewer"}
    del github.access["lin"]
    clock.advance(7 * 3600)
    assert roles() == {"lin": "contributor", "mei": "contributor", "wu": "reviewer"}


def test_an_admin_can_make_a_role_that_came_with_write_access_stay(galley, github, clock, admin):
    github.access = dict.fromkeys(("lin", "mei", "wu"), "write")
    Options.of(galley.project).change(reviewers_follow_access=True)
    for name in github.access:
        galley.person(name).authorize()
    galley.settle()
    users = User.objects.in_bulk(field_name="username")
    admin.client.post(f"/accounts/people/{users['lin'].pk}", {"role": "reviewer"})
    for action in ("suspend", "restore"):
        admin.client.post(f"/accounts/people/{users['wu'].pk}", {"action": action})
    github.access.clear()
    clock.advance(7 * 3600)
    galley.poll()
    assert {each.username for each in User.objects.filter(role="reviewer")} == {"lin"}
