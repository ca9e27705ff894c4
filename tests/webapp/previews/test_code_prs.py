import pytest
from django.test import Client

from tests.support.code_repos import EDITED, MODULE, SMALL_CODE, THRICE, TWICE_PAGE
from tests.support.projects import install_built_in_projects
from tests.support.repos import SMALL_PACKAGE, Repo
from webapp.previews import readers
from webapp.previews.models import Preview
from webapp.previews.privacy import note_privacy
from webapp.previews.projects import find_project
from webapp.previews.shelving import expire_build
from webapp.reviews import groups
from webapp.reviews.updates import updated_pages

pytestmark = pytest.mark.paddle


@pytest.fixture
def code(world, tmp_path):
    repo = Repo(tmp_path / "code.git", SMALL_CODE)
    world.settings.PADDLE_CODE_REPO = str(repo.path)
    install_built_in_projects()
    return repo


def ask(**body):
    posted = Client().post("/api/v1/previews", body, content_type="application/json")
    assert posted.status_code == 202, posted.json()
    return Client().get(f"/api/v1/previews/{posted.json()['id']}").json()


def pages(preview):
    assert preview["status"] == "ready", preview["error"]
    return {each["url"].partition("/documentation/docs/")[2]: each["change"] for each in preview["pages"]}


def new_findings(preview):
    return {(each["path"], each["line"], each["rule"]) for each in preview["findings"] if each["new"]}


def test_it_lists_the_pages_that_it_changes_with_findings_on_the_lines_of_code(world, code, client):
    number = code.pull({MODULE: EDITED + THRICE})
    code.commit("refs/heads/develop", {MODULE: SMALL_PACKAGE + "\n\ndef later():\n    'Not in it.'\n"})

    preview = ask(pr=f"https://github.com/PaddlePaddle/Paddle/pull/{number}/files")

    assert (preview["project"], preview["pr"], preview["code_pr"]) == ("paddle", None, number)
    assert ask(code_pr=number)["id"] == preview["id"] != world.preview.pk
    assert pages(preview) == {
        "en/api/paddle/thrice_en.html": "added",
        "en/api/paddle/twice_en.html": "modified",
    }
    assert new_findings(preview) == {
        (MODULE, 2, "translation-left-stale"),
        (MODULE, 3, "unknown-label"),
        (MODULE, 19, "api-untranslated"),
        (TWICE_PAGE, 6, "drift-signature"),
    }
    host = {"host": f"preview-paddle-pr-{number}.localhost"}
    assert (
        "Triples its input"
        in client.get("/documentation/docs/en/api/paddle/thrice_en.html", headers=host).text
    )
    assert client.get("/paddle/latest/documentation/docs/en/api/paddle/thrice_en.html").status_code == 404
    assert client.get(f"/paddle/preview-other-pr-{number}/").status_code == 404
    versions = client.get(f"/paddle/code/{number}/", {"path": TWICE_PAGE, "view": "versions"}, follow=True)
    before, after = versions.context["sheet"]["comparison"].panes
    assert ("its input" in before.html, "its input" in after.html) == (True, False)

    expire_build(Preview.objects.get(pk=preview["id"]).current)
    assert new_findings(client.get(f"/api/v1/previews/{preview['id']}").json()) == new_findings(preview)


@pytest.mark.parametrize(
    ("module", "changed", "rules"),
    [
        ("import os\n" + SMALL_PACKAGE + "    return 2 * x\n", {}, set()),
        (SMALL_PACKAGE.replace("(21)", "(20 + 1)"), {"en/api/paddle/twice_en.html": "modified"}, set()),
        (SMALL_PACKAGE + "def (:\n", {}, {"unreadable-code"}),
        # The release still has it, and must not stand in for it.
        (
            "",
            {"en/api/paddle/twice_en.html": "deleted"},
            {"api-removed", "copy-from-unresolved", "drift-unchecked"},
        ),
    ],
    ids=["code alone", "an example alone", "a syntax error", "a removal"],
)
def test_only_what_a_reader_would_see_counts(code, module, changed, rules):
    preview = ask(code_pr=code.pull({MODULE: module}))
    assert (pages(preview), {rule for _, _, rule in new_findings(preview)}) == (changed, rules)


def test_one_that_removes_an_api_is_not_asked_to_name_a_code_pr(code):
    preview = ask(code_pr=code.pull({MODULE: THRICE}))
    [said] = (each["message"] for each in preview["findings"] if each["rule"] == "copy-from-unresolved")
    assert "paddle.twice is not in" in said and "PADDLEPADDLE_PR" not in said


def test_comments_and_dismissals_follow_the_code_through_a_push(world, code):
    number = code.pull({MODULE: EDITED})
    preview = Preview.objects.get(pk=(first := ask(code_pr=number))["id"])
    world.thread(path="docs/api/paddle/twice_en.rst", line=8, preview=preview)
    world.thread(path=MODULE, line=6, preview=preview)
    finding = next(each for each in first["findings"] if each["rule"] == "unknown-label")
    named = {name: finding[name] for name in ("path", "line", "column", "rule", "message")}
    assert (
        world.api("reviewer", "POST", "/dismissals", named | {"reason": "Soon"}, preview).status_code == 201
    )

    code.push(number, {MODULE: "import os\n" + EDITED})
    ask(code_pr=number)

    on_the_page, on_the_file = world.threads(preview)
    assert (on_the_page["docstring"]["line"], on_the_file["line"]) == (4, 7)
    assert [each["line"] for each in world.state(preview=preview)["dismissed"]] == [4]


def test_it_is_as_private_as_its_docs(world, code, client):
    preview = ask(code_pr=code.pull({MODULE: EDITED}))
    addresses = [preview["url"], preview["pages"][0]["url"], f"/api/v1/previews/{preview['id']}"]
    world.project.refresh_from_db()

    note_privacy(world.project, True)
    assert [client.get(each).status_code for each in addresses] == [302, 302, 401]
    note_privacy(world.project, False)
    assert [client.get(each).status_code for each in addresses] == [200, 200, 200]


def test_a_private_code_repository_is_kept_from_those_who_may_only_read_its_docs(world, code, monkeypatch):
    preview = ask(code_pr=code.pull({MODULE: EDITED}))
    monkeypatch.setattr(readers, "is_entitled", lambda user, project: project.code_of is None)
    reader = Client()
    reader.force_login(world.users["author"])

    def sees_the_file():
        return "def twice" in reader.get(preview["url"], {"path": MODULE}).text

    note_privacy(find_project("paddle"), True)
    assert sees_the_file()
    note_privacy(find_project("paddle-code"), True)
    assert not sees_the_file()
    note_privacy(find_project("paddle"), False)
    assert not sees_the_file()
    note_privacy(find_project("paddle-code"), False)
    assert sees_the_file()


def test_a_push_takes_the_viewed_mark_only_from_the_pages_that_it_changes(world, code):
    number = code.pull({MODULE: EDITED + THRICE})
    preview = Preview.objects.get(pk=ask(code_pr=number)["id"])
    both = list(preview.current.pages.values_list("path", flat=True))
    world.api("reviewer", "PUT", "/viewed", {"paths": both, "viewed": True}, preview)
    first = preview.current

    code.push(number, {MODULE: "import os\n" + EDITED + THRICE.replace("its input", "a tensor")})
    ask(code_pr=number)

    preview.refresh_from_db()
    assert world.state(preview=preview)["viewed"] == [TWICE_PAGE]
    assert updated_pages(first, preview.current) == ["docs/api/paddle/thrice_cn.rst"]


def test_the_example_has_one_on_a_host_of_its_own_project(world, client):
    assert pages(ask(project="example", code_pr=7)) == {"en/api/tessera/blend_en.html": "added"}
    host = {"host": "example-preview-tessera-pr-7.localhost"}
    assert client.get("/documentation/docs/en/api/tessera/blend_en.html", headers=host).status_code == 200


def test_its_pages_are_grouped_by_the_edits_to_their_english(code, monkeypatch):
    monkeypatch.setattr(groups, "FEWEST_GROUPED", 1)
    module = "".join(f'def {name}(x):\n    """Takes a tensor."""\n' for name in ("a", "b", "c", "odd"))
    code.commit("refs/heads/develop", {MODULE: '__all__ = ["a", "b", "c", "odd"]\n' + module})
    edited = '__all__ = ["a", "b", "c", "odd"]\n' + module.replace("tensor", "Tensor", 3).replace(
        "tensor", "list"
    )
    grouping = groups.groups_of(
        Preview.objects.get(pk=ask(code_pr=code.pull({MODULE: edited}))["id"]).current
    )
    assert [each.path for each in grouping.exceptions] == ["docs/api/paddle/odd_cn.rst"]
    assert [len(each.paths) for each in grouping.groups] == [3]
