"""Drafts opened as pull requests, and authors' commits to their own."""

import pytest

from tests.support.github.galley import CLEAN, PAGE, UNSPACED
from tests.support.github.server import FAULTS
from tests.support.repos import PIXEL
from webapp.drafts import versions
from webapp.drafts.models import Action, Draft, File, keep


@pytest.fixture
def mei(galley):
    return galley.person("mei").authorize()


def save(person, draft, source, path=PAGE):
    version = Draft.objects.get(pk=draft).version
    person.call("PUT", f"/drafts/{draft}/files", path=path, source=source, version=version)


def new_draft(person, **fields):
    draft = person.call("POST", "/drafts", **fields)["id"]
    save(person, draft, CLEAN.replace("第一段", "草稿"))
    return draft


def ask_to_push(person, draft, **more):
    version = Draft.objects.get(pk=draft).version
    return person.call("POST", f"/drafts/{draft}/github", version=version, title="新增页面", **more)


def outcome(person, push):
    person.galley.settle()
    return person.call("GET", f"/github/pushes/{push['id']}")


def log(github, number):
    return github.repo.git("log", "--format=%an %s", f"develop..refs/pull/{number}/head").splitlines()


def test_a_draft_becomes_a_pull_request_from_a_slow_fork_and_later_saves_follow_it(galley, github, mei):
    github.fork_seconds = 40
    draft = new_draft(mei)
    row, gone = Draft.objects.get(pk=draft), "docs/guides/start_cn.md"
    more = {"docs/guides/图.png": File(keep(PIXEL), None), gone: File(None, keep(b"was"))}
    versions.commit(row, row.files | more, Action.UPLOAD)
    push = ask_to_push(mei, draft, body="说明")
    assert ask_to_push(mei, draft)["id"] == push["id"]
    save(mei, draft, CLEAN)  # while it is on its way
    number = outcome(mei, push)["pr"]
    pull = github.pulls[number]
    assert (pull["author"], pull["head_repo"], pull["base"], pull["body"]) == (
        "mei",
        "mei/docs",
        "develop",
        "说明",
    )
    assert draft[:8] not in pull["branch"]
    assert "草稿" in github.file(number, PAGE).decode() and github.file(number, "docs/guides/图.png") == PIXEL
    assert not github.repo.git("ls-tree", pull["head"], gone)
    assert "Ready" in github.timeline(number)[0]["body"]
    assert list(Draft.objects.get(pk=draft).files) == [PAGE]
    assert outcome(mei, ask_to_push(mei, draft))["pr"] == number
    assert (github.file(number, PAGE).decode(), log(github, number)) == (CLEAN, ["mei 新增页面"] * 2)


def test_with_every_step_failing_once_there_is_one_pull_request_and_one_commit_for_each_push(
    galley, github, mei
):
    steps = (
        "repos/create-fork",
        "git/create-tree",
        "git/create-commit",
        "git/create-ref",
        "pulls/create",
        "git/update-ref",
    )
    for step, fault in zip(steps, FAULTS, strict=True):
        github.fail_once(step, "502-stored")
        github.fail_once(step, fault)
    draft = new_draft(mei)
    number = outcome(mei, ask_to_push(mei, draft))["pr"]
    save(mei, draft, CLEAN)
    assert outcome(mei, ask_to_push(mei, draft))["status"] == "done"
    assert (list(github.pulls), len(log(github, number))) == ([number], 2)


@pytest.mark.parametrize("moves_before", ["git/get-ref", "git/update-ref"])
def test_a_branch_that_has_moved_is_not_overwritten_and_the_draft_is_kept(galley, github, mei, moves_before):
    number = galley.built_pull()
    draft, moved = new_draft(mei, pr=number), []

    def push_meanwhile(operation):
        if operation == moves_before and not moved:
            moved.append(github.push(number, {PAGE: CLEAN.replace("第三段", "别处的修改")}))

    github.fault = push_meanwhile
    assert outcome(mei, ask_to_push(mei, draft))["error"]["code"] == "branch-moved"
    assert github.repo.head(number) == moved[0]
    mei.call("POST", f"/drafts/{draft}/update", version=Draft.objects.get(pk=draft).version)
    assert outcome(mei, ask_to_push(mei, draft))["status"] == "done"
    assert github.file(number, PAGE).decode() == CLEAN.replace("第三段", "别处的修改").replace(
        "第一段", "草稿"
    )
    assert not any(each.body["force"] for each in github.called("git/update-ref"))


def test_write_access_is_asked_for_only_when_it_is_needed(galley, github):
    person = galley.person("mei")
    draft = new_draft(person)
    assert ask_to_push(person, draft, status=409)["code"] == "github-authorization"
    assert (github.scopes_asked, github.requests) == ([], [])
    person.authorize()
    assert github.scopes_asked == [("public_repo",)]


def test_an_app_that_cannot_fork_says_what_to_do(galley, github):
    galley.use_the_app_alone()
    person = galley.person("mei").authorize()
    draft = new_draft(person)
    assert outcome(person, ask_to_push(person, draft))["error"]["code"] == "cannot-fork"
    assert list(Draft.objects.get(pk=draft).files) == [PAGE]


def test_nobody_commits_to_the_pull_request_of_another(galley, github):
    github.access["lin"] = "admin"
    number, lin = (
        galley.built_pull({PAGE: UNSPACED}, from_fork=False),
        galley.person("lin", "admin").authorize(),
    )
    lin.on(number, "POST", "/github/commit", status=403, message="Fix", fixes=True)
    assert outcome(lin, ask_to_push(lin, new_draft(lin, pr=number)))["error"]["code"] == "forbidden"
    assert len(log(github, number)) == 1


def test_an_author_commits_fixes_and_suggestions_and_the_file_keeps_how_it_was_saved(galley, github, mei):
    def as_saved(text):
        return ("\ufeff" + text.replace("\n", "\r\n")).encode()

    number, lin = (
        galley.built_pull({PAGE: as_saved(UNSPACED + "多余的一行。\n")}),
        galley.person("lin", "reviewer"),
    )
    wanted = ((6, "开头\n两行。"), (11, ""), (6, "另一个开头。"))
    ids = [lin.comment(number, line, suggestion=text)["comments"][0]["id"] for line, text in wanted]
    assert [each["id"] for each in mei.on(number, "GET", "/github")["suggestions_to_commit"]] == ids
    refusal = mei.on(number, "POST", "/github/commit", status=400, message="Both", suggestions=ids)
    assert refusal["code"] == "overlapping-suggestions"
    push = mei.on(number, "POST", "/github/commit", message="采纳", fixes=True, suggestions=ids[:2])
    assert outcome(mei, push)["commit"] == galley.preview(number).current.head
    assert github.file(number, PAGE) == as_saved(
        UNSPACED.replace("Tensor", " Tensor ").replace("第一段", "开头\n两行")
    )
    assert log(github, number)[0] == "mei 采纳"
    assert [each["resolved"] for each in mei.threads(number)] == [True, True, False]
    refusal = mei.on(number, "POST", "/github/commit", status=409, message="Late", suggestions=ids[2:])
    assert refusal["code"] == "stale-suggestion"


def test_suggestions_on_neighbouring_lines_are_all_committed(galley, github, mei):
    number, lin = galley.built_pull({PAGE: CLEAN + "甲。\n乙。\n丙。\n"}), galley.person("lin", "reviewer")
    wanted = ((11, ""), (12, ""), (13, "丁。"))
    ids = [lin.comment(number, line, suggestion=text)["comments"][0]["id"] for line, text in wanted]
    outcome(mei, mei.on(number, "POST", "/github/commit", message="采纳", suggestions=ids))
    assert github.file(number, PAGE).decode() == CLEAN + "丁。\n"


def test_a_fork_that_is_behind_on_workflows_says_to_sync_it(galley, github, mei):
    fork = github.repos[github.fork("mei")]
    newest = github.repo.commit("refs/heads/develop", {".github/workflows/ci.yml": "on: push\n"})
    draft = new_draft(mei)
    assert "Sync fork" in outcome(mei, ask_to_push(mei, draft))["error"]["message"]
    fork.git("update-ref", "refs/heads/develop", newest)
    assert outcome(mei, ask_to_push(mei, draft))["status"] == "done"


def test_an_uncertain_fix_is_committed_only_when_it_is_chosen(galley, github, mei):
    number = galley.built_pull({PAGE: UNSPACED + "\n.. note: 提示。\n"})
    outcome(mei, mei.on(number, "POST", "/github/commit", message="修复", fixes=True))
    assert ".. note: " in github.file(number, PAGE).decode()
    [offered] = mei.on(number, "GET", "/github")["findings_to_commit"]
    outcome(mei, mei.on(number, "POST", "/github/commit", message="采纳", findings=[offered["key"]]))
    assert ".. note:: " in github.file(number, PAGE).decode()
