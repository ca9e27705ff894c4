"""Writing as a person: the callback, which token is used, and what an organization allows."""

from urllib.parse import parse_qs, urlsplit

from lxml import html

from tests.support.github.galley import ADDRESS, PAGE, UNSPACED
from tests.support.github.world import BOT
from tests.webapp.github.test_commits import ask_to_push, new_draft, outcome
from tests.webapp.github.test_set_up import create_app
from webapp.drafts.models import Draft


def offers_a_pull_request(person, draft):
    return "data-open-push" in person.client.get(f"/paddle/drafts/{draft}/finish/").text


def test_one_exact_callback_serves_signing_in_and_writing_and_sign_ins_revoke_nothing(galley, github):
    number, mei = galley.built_pull(author="zhou"), galley.person("mei", role=None).sign_in().authorize()
    for _ in range(11):
        galley.clock.advance(3600)
        mei.sign_in()
    mei.review(number, body="好。")
    galley.settle()
    assert [each["user"]["login"] for each in github.reviews] == ["mei"]


def test_a_callback_that_is_not_registered_is_named(galley, github):
    github.callback_paths, mei = ["/elsewhere/"], galley.person("mei")
    state = parse_qs(urlsplit(mei.client.get("/accounts/github/write/")["Location"]).query)["state"]
    back = mei.client.get(
        "/accounts/github/login/callback/", {"error": "redirect_uri_mismatch", "state": state}
    )
    assert back.status_code == 400 and f"{ADDRESS}/accounts/github/login/callback/" in back.text


def test_the_set_up_page_leads_from_the_app_alone_to_everything_working(galley, github):
    admin = galley.person("root", "admin")
    create_app(galley, admin)
    from_fork, from_branch = (galley.built_pull({PAGE: UNSPACED}, from_fork=each) for each in (True, False))
    mei = galley.person("mei").authorize()
    draft = new_draft(mei)
    offered = [bool(mei.on(each, "GET", "/github")["fixes_to_commit"]) for each in (from_fork, from_branch)]
    assert offered == [False, True] and not offers_a_pull_request(mei, draft)
    refused = outcome(mei, mei.on(from_fork, "POST", "/github/commit", message="Fix", fixes=True))
    assert refused["error"]["code"] == "cannot-fork"

    page = admin.client.get("/admin/github/").text
    link, _ = html.fromstring(page).xpath("//a[contains(@href, 'applications/new')]/@href")
    assert "Everything works" not in page and "/organizations/PaddlePaddle/" in link
    registered = parse_qs(urlsplit(link).query)["oauth_application[callback_url]"]
    assert registered == [f"{ADDRESS}/accounts/github/login/callback/"]

    def give(client_id, secret):
        fields = {"client_id": client_id, "client_secret": secret}
        return admin.client.post("/admin/github/oauth-app", fields, follow=True).text

    assert "does not accept" in give(github.oauth_client[0], "mistyped")
    assert "is a GitHub App" in give(*github.app_client)
    assert "Everything works" in give(f" {github.oauth_client[0]}\u3000", github.oauth_client[1])
    assert offers_a_pull_request(mei, draft)
    assert ask_to_push(mei, draft, status=409)["code"] == "github-authorization"  # not the App's old token
    assert outcome(mei.authorize(), ask_to_push(mei, draft))["status"] == "done"


def test_an_organizations_restrictions_are_explained_and_words_go_through_the_bot(galley, github):
    github.restricts_oauth_apps = True
    number, lin = galley.built_pull(), galley.person("lin", "reviewer").authorize()
    thread = lin.comment(number, 8)
    lin.review(number)
    galley.settle()
    lin.on(number, "PATCH", f"/threads/{thread['id']}", resolved=True)
    approval = lin.review(number, "approve")
    galley.settle()
    words, verdict = lin.verdicts(number)
    assert [each["user"]["login"] for each in github.reviews] == [BOT] and github.resolved
    assert (words["state"], verdict["state"]) == ("as-comment", "failed")
    assert "has not approved" in verdict["error"] and verdict["can_send_through_bot"]
    assert "oauth_application_policy" in galley.person("root", "admin").client.get("/admin/github/").text
    lin.on(number, "POST", f"/github/reviews/{approval['id']}/through-bot")
    galley.settle()
    assert "Approved" in github.reviews[1]["body"] and lin.verdicts(number)[1]["state"] == "as-comment"


def test_under_restrictions_the_branch_is_pushed_and_its_author_opens_the_pull_request(galley, github):
    github.restricts_oauth_apps = True
    mei = galley.person("mei").authorize()
    draft = new_draft(mei)
    assert outcome(mei, ask_to_push(mei, draft))["error"]["code"] == "fork-on-github"
    github.fork("mei")
    push = outcome(mei, ask_to_push(mei, draft))
    base, _, branch = urlsplit(push["next_url"]).path.partition("/compare/")[2].partition("...mei:")
    number = github.add_pull("mei", "mei/docs", branch, base, "By hand", None)
    assert (outcome(mei, push)["status"], Draft.objects.get(pk=draft).pr) == ("done", number)
