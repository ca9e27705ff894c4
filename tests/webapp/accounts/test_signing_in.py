import json
from datetime import timedelta
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread
from urllib.parse import parse_qs, urlsplit

import lxml.html
import pytest
from allauth.socialaccount.models import SocialApp, SocialToken
from django.test import Client
from django.utils import timezone

from webapp.accounts.models import Invitation, User
from webapp.accounts.people import invite, owner_link

pytestmark = pytest.mark.django_db
PASSWORD = "一段很长的口令 42"
TWICE = {"password1": PASSWORD, "password2": PASSWORD}


@pytest.fixture(autouse=True)
def quick_hashes(settings):
    settings.PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]


@pytest.fixture
def admin():
    return User.objects.create_user("admin", role="admin")


def who(client):
    user = client.get("/rules/").wsgi_request.user
    return (user.username, user.role) if user.is_authenticated else None


def secret_on(response):
    return lxml.html.fromstring(response.text).xpath("//*[@data-secret]/@value")[0]


def test_the_owners_link_works_once_and_is_made_until_an_admin_has_a_password(client):
    replaced, link = owner_link(), owner_link()
    assert client.get(replaced).status_code == 410
    client.post(link)
    assert who(client) == ("owner", "admin")
    assert Client().get(link).status_code == 410
    unused = owner_link()
    client.post("/accounts/password/set/", TWICE)
    assert owner_link() is None
    assert Client().get(unused).status_code == 410


def test_someone_who_calls_themselves_owner_is_not_the_owner(client):
    User.objects.create_user("Owner")
    client.post(owner_link())
    assert who(client)[0] != "Owner"
    assert User.objects.get(username="Owner").role == "contributor"


def test_an_invitation_makes_one_account_with_its_role(client, admin):
    client.force_login(admin)
    link = secret_on(client.post("/accounts/invitations", {"role": "reviewer"}, follow=True))
    first, second, uninvited = Client(), Client(), Client()
    for browser, name in ((first, " 林　梅１ "), (second, "second")):
        assert browser.get(link).url == "/accounts/signup/", name
    for browser, name in ((uninvited, "third"), (first, " 林　梅１ "), (second, "second")):
        browser.post("/accounts/signup/", {"username": name, **TWICE})
    assert [who(each) for each in (first, second, uninvited)] == [("林 梅1", "reviewer"), None, None]
    second.post("/accounts/login/", {"login": "林　梅１", "password": PASSWORD})
    assert who(second) == who(first)


@pytest.mark.parametrize(("had", "has", "left"), [("contributor", "reviewer", 0), ("admin", "admin", 1)])
def test_an_invitation_opened_before_signing_in_raises_the_role(client, admin, had, has, left):
    User.objects.create_user("person", password=PASSWORD, role=had)
    client.get(invite(admin, "reviewer"))
    client.post("/accounts/login/", {"login": "person", "password": PASSWORD})
    assert (who(client), Invitation.objects.count()) == (("person", has), left)


def test_a_short_password_is_refused_in_the_readers_language(client, admin):
    client.get(invite(admin))
    form = {"username": "新人", "password1": "k7#q", "password2": "k7#q"}
    assert "太短" in client.post("/accounts/signup/", form, headers={"Accept-Language": "zh-CN"}).text


def test_an_expired_invitation_says_so(client, admin):
    link = invite(admin)
    Invitation.objects.update(expires_at=timezone.now() - timedelta(seconds=1))
    assert "expired" in client.get(link).text


def test_a_sign_in_link_is_not_spent_by_being_fetched_and_lets_a_new_password_be_set(client, admin):
    link = invite(admin, user=User.objects.create_user("forgetful", password="lost"))
    assert Client().get(link).status_code == 200
    client.post(link)
    client.post("/accounts/password/set/", TWICE)
    assert User.objects.get(username="forgetful").check_password(PASSWORD)


@pytest.mark.parametrize("by_admin", [True, False])
def test_fetching_a_sign_in_link_changes_nothing(admin, by_admin):
    person, preview = User.objects.create_user("person", password=PASSWORD), Client()
    link = invite(admin if by_admin else None, user=person)
    assert [preview.head(link).status_code, preview.get(link).status_code] == [200, 200]
    person.refresh_from_db()
    assert (who(preview), person.check_password(PASSWORD), Invitation.objects.count()) == (None, True, 1)


@pytest.mark.parametrize("role", ["reviewer", "admin"])
def test_an_admin_who_opens_an_invitation_leaves_it_unused(client, admin, role):
    link = invite(admin, role)
    client.force_login(admin)
    assert all("still unused" in each.text for each in (client.get(link), client.post(link)))
    client.force_login(User.objects.create_user("person"))
    client.post(link)
    assert (who(client), Invitation.objects.count()) == (("person", role), 0)


@pytest.mark.parametrize(
    ("page", "action", "more"),
    [
        ("/accounts/people/", "/accounts/invitations", {}),
        ("/accounts/people/", "/accounts/people/{}", {"action": "link"}),
        ("/accounts/", "/accounts/tokens", {}),
    ],
)
def test_a_reload_or_a_form_sent_twice_makes_one_secret_and_a_new_form_another(
    client, admin, page, action, more
):
    def fill_in():
        [form] = lxml.html.fromstring(client.get(page).text).xpath("//form[@action=$action]", action=action)
        return dict(form.form_values()) | more

    action = action.format(User.objects.create_user("person").pk)
    client.force_login(admin)
    fields = fill_in()
    first, again = (client.post(action, fields, follow=True) for _ in range(2))
    assert (first.redirect_chain, secret_on(first)) == ([(page, 302)], secret_on(again))
    assert secret_on(first) not in client.get(page).text
    assert Invitation.objects.count() + admin.api_tokens.count() == 1
    assert secret_on(client.post(action, fill_in(), follow=True)) != secret_on(first)


def test_a_suspended_account_loses_its_session_and_an_admin_cannot_change_their_own(client, admin):
    person, browser = User.objects.create_user("person"), Client()
    browser.force_login(person)
    client.force_login(admin)
    client.post(f"/accounts/people/{person.pk}", {"action": "suspend"})
    assert who(browser) is None
    assert client.post(f"/accounts/people/{admin.pk}", {"role": "contributor"}).status_code == 403


def test_signing_in_never_leads_to_another_site(client, settings):
    settings.ALLOWED_HOSTS = ["*"]
    User.objects.create_user("person", password=PASSWORD)
    form = {"login": "person", "password": PASSWORD, "next": "https://galley.invalid/"}
    assert client.post("/accounts/login/", form).url == "/"


def test_a_name_that_is_taken_is_refused_and_markup_in_a_name_stays_text(client, admin):
    client.force_login(admin)
    User.objects.create_user("Taken")
    for name in ("taken", "a\0b", ""):
        assert "notice bad" in client.post("/accounts/name", {"name": name}, follow=True).text
    client.post("/accounts/name", {"name": '"><i>名</i>'})
    for address in ("/accounts/", "/accounts/people/"):
        page = lxml.html.fromstring(client.get(address).text)
        assert '"><i>名</i>' in page.text_content()
        assert not page.xpath("//i")


def test_changing_the_case_of_ones_name_cannot_take_the_name_of_another(client):
    User.objects.create_user("Élan")  # SQLite folds only ASCII, so both can sign up
    client.force_login(User.objects.create_user("élan"))
    assert "notice bad" in client.post("/accounts/name", {"name": "Élan"}, follow=True).text


class GitHub(BaseHTTPRequestHandler):
    """The two calls of signing in."""

    def answer(self):
        self.rfile.read(int(self.headers.get("Content-Length", 0)))
        answers = {
            "/login/oauth/access_token": {"access_token": "gho_secret"},
            "/api/user": {"id": 7, "login": "octo", "email": "octo@galley.invalid"},
        }
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(answers[self.path]).encode())

    do_GET = do_POST = answer


@pytest.fixture
def github(settings, monkeypatch):
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), GitHub) as server:
        Thread(target=server.serve_forever, args=[0.01]).start()
        settings.GITHUB_URL = f"http://127.0.0.1:{server.server_port}"
        settings.GITHUB_API = f"{settings.GITHUB_URL}/api"
        settings.GITHUB_CLIENT_ID, settings.GITHUB_CLIENT_SECRET = "from-settings", "secret"
        yield settings
        server.shutdown()


def through_github(client):
    asked = parse_qs(urlsplit(client.post("/accounts/github/login/").url).query)
    client.get("/accounts/github/login/callback/", {"code": "code", "state": asked["state"][0]})
    return asked["client_id"][0]


def test_github_is_offered_only_when_it_is_configured(client):
    assert "GitHub" not in client.get("/accounts/login/").text
    assert client.post("/accounts/github/login/").status_code == 404
    SocialApp.objects.create(provider="github", client_id="stored")
    assert "Continue with GitHub" in client.get("/accounts/login/").text


@pytest.mark.parametrize("client_id", ["from-settings", ""])
def test_github_signs_a_stranger_in_as_a_contributor_and_no_token_is_stored(client, github, client_id):
    github.GITHUB_CLIENT_ID = client_id
    SocialApp.objects.create(provider="github", client_id="stored")
    assert through_github(client) == (client_id or "stored")
    assert who(client) == ("octo", "contributor")
    assert not SocialToken.objects.exists()


def test_a_github_name_does_not_lead_into_the_local_account_of_that_name(client, github):
    User.objects.create_user("octo", role="admin")
    through_github(client)
    name, role = who(client)
    assert (name.startswith("octo"), name == "octo", role) == (True, False, "contributor")


def test_on_a_private_instance_github_needs_an_invitation_too(client, github, admin):
    github.PRIVATE = True
    through_github(client)
    assert who(client) is None
    client.get(invite(admin, "reviewer"))
    through_github(client)
    assert who(client) == ("octo", "reviewer")
    assert not Invitation.objects.exists()
