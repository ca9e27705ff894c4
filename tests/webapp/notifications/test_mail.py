"""Mail, through a real SMTP server on loopback."""

import ssl
import subprocess
from urllib.parse import urlsplit

import pytest
from aiosmtpd.smtp import AuthResult
from django.test import Client

from builder.core.errors import InputError, OperatorError
from tests.support.mail import mail_server
from tests.support.services import free_port, program
from webapp.accounts.models import User
from webapp.notifications import addresses, mailing
from webapp.notifications.mail_server import connection
from webapp.notifications.models import Mail, Notification, Preferences
from webapp.notifications.tasks import expire
from webapp.operations.doctor.mail import mail as check_mail
from webapp.previews.models import Preview, Project

SETTINGS, ADDRESS = "/api/v1/notifications/settings", "tester@galley.invalid"


@pytest.fixture
def mailbox(settings):
    with mail_server() as running:
        settings.MAIL_URL, settings.PUBLIC_URL = running.url, "http://galley.test"
        yield running


@pytest.fixture
def author(world, clock, mailbox):
    """The pull request's author, signed in, with a confirmed address."""
    User.objects.filter(username="author").update(username="Tester")
    Preferences.objects.create(user=world.users["author"], address=ADDRESS)
    client = Client()
    client.force_login(world.users["author"])
    return client


@pytest.fixture
def after(clock, mailbox):
    def newly_sent(seconds):
        before = len(mailbox.mails)
        clock.advance(seconds)
        mailing.send_what_is_due()
        return mailbox.mails[before:]

    return newly_sent


def test_a_review_is_one_mail_in_the_readers_language_and_its_link_stops_more(world, author, after):
    author.patch(SETTINGS, {}, "application/json", headers={"Accept-Language": "zh"})
    Preview.objects.update(title="标题\r\nBcc: someone@galley.invalid")
    threads = [world.thread(actor="reviewer", body=body) for body in ("第一条\n.\n<b>第二行</b>", "第二条")]
    assert after(30) == []
    world.api("reviewer", "POST", "/reviews", {"verdict": "request_changes", "body": "总结"})
    [mail] = after(0)
    assert (mail.recipients, mail.get_content_type()) == ([ADDRESS], "text/plain")
    assert mail["Subject"].endswith("] 标题 Bcc: someone@galley.invalid (#1)")
    assert (
        mail.text.startswith("reviewer 要求修改\n> 总结\n")
        and "> 第一条\n> .\n> <b>第二行</b>\n" in mail.text
    )
    assert mail.links[1:3] == [each["url"] for each in threads]
    assert after(3600) == []

    stop, stranger = urlsplit(mail["List-Unsubscribe"].strip(" <>")).path, Client(enforce_csrf_checks=True)
    stranger.get(stop)
    world.thread(actor="reviewer")
    assert len(after(60)) == 1
    world.thread(actor="reviewer")
    assert stranger.post(stop, {"List-Unsubscribe": "One-Click"}).status_code == 200
    assert after(60) == [] and author.get("/api/v1/notifications").json()["unread"] == 5
    after(91 * 24 * 3600)
    expire.function("")
    assert not (Notification.objects.exists() or Mail.objects.exists())


def test_nothing_is_mailed_that_was_read_deleted_turned_off_or_hidden_meanwhile(world, author, after):
    def switch(**ways):
        author.patch(SETTINGS, ways, "application/json")

    world.thread(actor="reviewer")
    author.post("/api/v1/notifications/read", {}, "application/json")
    world.api("reviewer", "DELETE", f"/comments/{world.thread(actor='reviewer')['comments'][0]['id']}")
    assert after(60) == []
    switch(by_mail={"comment": False}, in_galley={"mention": False, "comment": False})
    world.thread(actor="reviewer", body="Nobody")
    world.thread(actor="reviewer", body="@Tester")
    [mail] = after(60)
    assert "> @Tester" in mail.text and "Nobody" not in mail.text
    assert author.get("/api/v1/notifications").json()["unread"] == 0
    world.thread(actor="reviewer", body="@Tester")
    User.objects.filter(username="Tester").update(is_active=False)
    assert after(60) == []
    User.objects.update(is_active=True)
    world.thread(actor="reviewer", body="@Tester")
    Project.objects.update(private=True)
    assert after(60) == []


def test_a_kind_that_is_off_in_galley_is_not_listed_because_it_is_mailed(world, author, after):
    author.patch(SETTINGS, {"in_galley": {"mention": False}}, "application/json")
    world.thread(actor="reviewer", body="@Tester")
    assert [each["kind"] for each in author.get("/api/v1/notifications").json()["notifications"]] == [
        "comment"
    ]
    assert len(after(60)) == 1


def test_marking_all_as_read_keeps_what_is_wanted_by_mail_alone(world, author, after):
    author.patch(SETTINGS, {"in_galley": {"comment": False}}, "application/json")
    for body in ("By mail alone", "@Tester"):
        world.thread(actor="reviewer", body=body)
    [newest] = author.get("/api/v1/notifications").json()["notifications"]
    author.post("/api/v1/notifications/read", {"through": newest["id"]}, "application/json")
    author.post("/accounts/notifications/", {"through": newest["id"]})
    [mail] = after(60)
    assert "By mail alone" in mail.text and "@Tester" not in mail.text


def test_a_mail_is_tried_again_only_if_the_server_surely_did_not_take_it(
    world, author, after, mailbox, settings
):
    world.thread(actor="reviewer")
    settings.MAIL_URL = f"smtp://127.0.0.1:{free_port()}"
    assert after(60) == []
    settings.MAIL_URL, mailbox.answers = mailbox.url, ["451 Try later"]
    assert after(30) == [] and "451" in list(check_mail(5))[-1].found.en
    assert len(after(60)) == 1 and [each.status for each in check_mail(5)] == ["ok"]
    for answer, kept in (("hang up", 1), ("554 No", 0)):
        mailbox.answers = [answer]
        world.thread(actor="reviewer")
        assert (len(after(60)), after(7200)) == (kept, [])
    assert "could not be sent" in author.get("/accounts/notifications/settings/").text


def test_an_address_is_used_only_once_its_own_account_has_confirmed_it(world, author, after):
    def ask(address):
        return author.patch(SETTINGS, {"address": address}, "application/json").status_code

    ask("first@galley.invalid")
    [superseded] = after(0)
    ask("new@galley.invalid")
    world.thread(actor="reviewer")
    confirmation, notification = after(60)
    assert (confirmation.recipients, notification.recipients) == (["new@galley.invalid"], [ADDRESS])
    link, other = urlsplit(confirmation.links[0]).path, Client()
    other.force_login(world.users["outsider"])
    assert other.post(link).status_code == author.post(urlsplit(superseded.links[0]).path).status_code == 404
    assert author.get(link).status_code == 200 and author.get(SETTINGS).json()["address"] == ADDRESS
    author.post(link)
    world.thread(actor="reviewer")
    assert [each.recipients for each in after(60)] == [["new@galley.invalid"]]
    assert [ask("stranger@galley.invalid") for _ in range(4)] == [200, 200, 200, 429]
    ask("")
    world.thread(actor="reviewer")
    assert after(60) == []


def test_an_address_is_taken_as_people_type_it():
    for typed in (
        " lin@example.org\r\n",
        "林 <lin@example.org>",
        "ｌｉｎ＠example。org",
        "mailto:lin@example.org",
    ):
        assert addresses.checked_address(typed) == "lin@example.org"
    for typed in (
        "lin",
        "a@example.org, b@example.org",
        "a@example.org\nBcc: b@example.org",
        "a" * 300 + "@b.org",
    ):
        with pytest.raises(InputError):
            addresses.checked_address(typed)


def test_signing_in_takes_the_address_that_github_has_verified(galley, github, mailbox):
    def address_after_signing_in(**facts):
        github.emails["mei"] = [{"email": "mei@galley.invalid", "primary": True, "verified": True} | facts]
        return mei.sign_in().call("GET", "/notifications/settings")["address"]

    mei = galley.person("mei", role=None)
    assert address_after_signing_in(verified=False) is None
    assert address_after_signing_in(email="1+mei@users.noreply.github.invalid") is None
    assert address_after_signing_in() == "mei@galley.invalid"
    mei.call("PATCH", "/notifications/settings", address="")
    assert address_after_signing_in() is None


def test_the_connection_is_encrypted_unless_it_stays_here_or_the_operator_says_so(settings):
    def reached(url):
        settings.MAIL_URL = url
        server = connection(1)  # never opened
        return server.port, server.use_tls, server.use_ssl, server.password

    assert reached("smtp://me%40galley.invalid:p%2Fw@mail.invalid") == (587, True, False, "p/w")
    assert reached("smtps://mail.invalid") == (465, False, True, "")
    assert reached("smtp+plain://relay.invalid") == (25, False, False, "")
    for wrong in ("mail.invalid:25", "smtp://me:p/w@mail.invalid", "http://mail.invalid:80", "smtp://"):
        with pytest.raises(OperatorError):
            reached(wrong)


@pytest.mark.filterwarnings("ignore:Requiring AUTH", "ignore:Session.login_data")
@pytest.mark.parametrize(
    ("scheme", "is_local", "is_certified", "is_sent"),
    [
        ("smtp", True, False, True),
        ("smtp", False, True, True),
        ("smtp", False, False, False),
        ("smtps", False, True, True),
        ("smtps", False, False, False),
    ],
)
def test_a_password_goes_over_tls_to_a_server_that_is_certified_or_on_this_machine(
    db, settings, tmp_path, monkeypatch, scheme, is_local, is_certified, is_sent
):
    def authenticator(server, session, envelope, mechanism, given):
        return AuthResult(success=(given.login, given.password) == (b"me@galley.invalid", b"p/w"))

    key, certificate = tmp_path / "key", tmp_path / "certificate"
    request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=localhost"
    files = ["-addext", "subjectAltName=IP:127.0.0.1", "-keyout", key, "-out", certificate]
    subprocess.run([program("openssl"), *request.split(), *files], check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)
    tls = (
        {"tls_context": context} if scheme == "smtp" else {"ssl_context": context, "auth_require_tls": False}
    )
    monkeypatch.setattr("webapp.notifications.mail_server._is_this_machine", lambda host: is_local)
    monkeypatch.setenv("SSL_CERT_FILE", str(certificate if is_certified else tmp_path / "none"))
    with mail_server(authenticator=authenticator, auth_required=True, **tls) as mailbox:
        settings.MAIL_URL = f"{scheme}://me%40galley.invalid:p%2Fw@127.0.0.1:{mailbox.port}"
        addresses.change_address(User.objects.create_user("lin"), ADDRESS)
        mailing.send_mail.function("")
    assert (len(mailbox.mails), "CERTIFICATE_VERIFY_FAILED" in Mail.objects.get().error) == (
        is_sent,
        not is_sent,
    )


@pytest.mark.filterwarnings("ignore:Requiring AUTH")
def test_the_doctor_finds_a_server_that_wants_a_password(db, settings):
    with mail_server(auth_required=True, auth_require_tls=False) as mailbox:
        settings.MAIL_URL = mailbox.url
        refused, without_public_url = check_mail(5)
    assert (refused.status, without_public_url.status) == ("failed", "warning")
    assert "Authentication required" in refused.found.en and not mailbox.mails


def test_what_was_waiting_at_a_backup_is_not_mailed_again_after_the_restore(world, author, after, clock):
    world.thread(actor="reviewer")
    clock.advance(60)
    mailing.gather()
    world.thread(actor="reviewer")

    mailing.drop_unsent()

    assert after(3600) == [] and author.get("/api/v1/notifications").json()["unread"] == 2
    world.thread(actor="reviewer")
    assert len(after(60)) == 1
