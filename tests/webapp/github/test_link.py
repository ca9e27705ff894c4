"""The comment and the check on a pull request."""

import re

import pytest
from markdown_it import MarkdownIt

from tests.support.github import operations
from tests.support.github.galley import ADDRESS, BROKEN, CLEAN, PAGE, UNSPACED, run_jobs
from tests.support.github.world import BOT
from tests.support.repos import SMALL_PACKAGE, SMALL_SITE, Repo
from webapp.github.check_runs import MOST_ANNOTATIONS
from webapp.github.link_comment import comment_body
from webapp.github.models import Options, Pull
from webapp.github.reports import Report
from webapp.previews.models import Page
from webapp.previews.shelving import expire_build

SHAPES = "docs/guides/shapes_cn.rst"
LOOK, BATCH = "previews.look", "previews.build_batch"


def links(comment):
    return re.findall(r"\]\((http[^)]+)\)", comment["body"])


def conclusions(github, commit):
    return [each["conclusion"] for each in github.runs(commit)]


def test_an_opened_pull_request_gets_one_comment_whose_links_work_and_a_green_check(galley, github, client):
    number = galley.built_pull({SHAPES: SMALL_SITE[SHAPES].replace("列表", "元组")})
    [comment], head = github.timeline(number), github.pulls[number]["head"]
    site = f"{ADDRESS}/paddle/preview-pr-{number}/documentation/docs/"
    assert comment["user"]["login"] == BOT
    for words in ("已就绪", "Ready", head[:7], "新问题"):
        assert words in comment["body"]
    pages = [f"{site}zh/guides/shapes_cn.html", f"{site}en/guides/shapes_en.html"]
    assert links(comment) == [site, f"{ADDRESS}/paddle/pull/{number}/", *pages]
    for link in links(comment):
        assert client.get(link.removeprefix(ADDRESS), follow=True).status_code == 200
    assert conclusions(github, head) == ["success"]


def test_the_link_is_by_host_name_where_there_is_a_preview_domain(galley, github):
    galley.configure(PREVIEW_DOMAIN="previews.test")
    number = galley.built_pull()
    assert (
        links(github.timeline(number)[0])[0]
        == f"http://preview-pr-{number}.previews.test/documentation/docs/"
    )


def test_new_findings_are_annotations_and_errors_fail_the_check_unless_the_project_says_not(galley, github):
    number = galley.built_pull({PAGE: BROKEN})
    head = github.pulls[number]["head"]
    [annotation] = github.runs(head)[0]["annotations"]
    assert (annotation["path"], annotation["start_line"], annotation["annotation_level"]) == (
        PAGE,
        10,
        "failure",
    )
    assert "New findings: 1 error" in github.timeline(number)[0]["body"]
    galley.person("root", "admin").client.post("/admin/github/projects/paddle")
    galley.settle()
    assert not Options.of(galley.project).errors_fail_check
    assert conclusions(github, head) == ["failure", "neutral"]


def test_dismissing_the_only_error_turns_the_check_green(galley, github):
    number = galley.built_pull({PAGE: BROKEN})
    reviewer = galley.person("lin", "reviewer")
    [finding] = reviewer.on(number, "GET", "")["findings"]
    place = {name: finding[name] for name in ("path", "line", "column", "rule")}
    reviewer.on(number, "POST", "/dismissals", reason="It comes with the next PR.", **place)
    galley.settle()
    assert conclusions(github, github.pulls[number]["head"]) == ["failure", "success"]


def test_annotations_go_fifty_at_a_time_and_none_twice_when_answers_are_lost(galley, github):
    number = github.open_pull(
        {PAGE: CLEAN + "".join(f"\n用A{n}算。\n" for n in range(MOST_ANNOTATIONS + 10))}
    )
    github.fail_once("checks/update", "502-stored")
    github.fail_once("checks/create", "hang-up-stored")
    galley.settle()
    [run] = github.runs(github.pulls[number]["head"])
    places = {(each["start_line"], each["start_column"]) for each in run["annotations"]}
    assert len(places) == len(run["annotations"]) == MOST_ANNOTATIONS
    assert run["status"] == "completed"
    assert "more are in the workspace" in run["output"]["summary"]


def test_the_check_ends_even_if_github_refuses_its_annotations(galley, github, monkeypatch):
    monkeypatch.setattr(operations, "LONGEST_BODY", 10)
    number = galley.built_pull({PAGE: BROKEN})
    [run] = github.runs(github.pulls[number]["head"])
    assert (run["conclusion"], run["annotations"]) == ("failure", [])


def test_with_a_token_the_check_is_a_commit_status(galley, github):
    galley.use_token()
    github.fail_once("issues/create-comment", "502-stored")
    number = galley.built_pull({PAGE: BROKEN})
    assert [each["state"] for each in github.statuses] == ["pending", "failure"]
    assert [each["user"]["login"] for each in github.timeline(number)] == ["robot"]


def test_a_copied_marker_is_not_taken_for_the_comment_and_a_deleted_comment_comes_back(galley, github):
    number = github.open_pull({PAGE: CLEAN})
    copied = github.say(number, "mei", "<!-- galley:preview paddle -->")
    galley.settle()
    github.issue_comments.pop()
    github.push(number, {PAGE: UNSPACED})
    galley.settle()
    assert [each["user"]["login"] for each in github.timeline(number)] == ["mei", BOT]
    assert copied["body"] == "<!-- galley:preview paddle -->"


def test_the_comment_stays_within_the_limit_at_a_thousand_files(galley):
    revision = galley.preview(galley.built_pull()).current
    names = [f"guides/{'很长的目录' * 8}/页面{n}_cn" for n in range(999)]
    Page.objects.bulk_create(
        Page(revision=revision, path=f"docs/{name}.rst", kind="added", address=f"zh/{name}.html")
        for name in names
    )
    body = comment_body(Pull.objects.get(), Report("ready", revision))
    assert 60_000 < len(body) <= 65_536
    assert body.count("- 新增 added") + int(re.search(r"and (\d+) more", body)[1]) == 1000


def test_a_title_or_file_name_mentions_nobody_and_adds_no_markup(galley, github):
    title = "@mei #12 \\<img src=x\\> \\[x](y) &#64;lin"
    number = galley.built_pull({"docs/guides/a`b](c) @mei_cn.md": f"# {title}\n"})
    tokens = MarkdownIt().parse(github.timeline(number)[0]["body"])
    item = [each for each in tokens if each.type == "inline"][-1].children
    assert [each.type for each in item] == ["text", "link_open", "code_inline", "link_close", "text"]
    assert item[2].content == "docs/guides/a`b](c) @mei_cn.md"
    assert item[4].content.replace("\u200b", "") == " @mei #12 <img src=x> [x](y) @lin"
    assert not re.search(r"[@#]\w", item[4].content)


def test_a_new_target_branch_or_code_pr_builds_again_but_a_new_title_does_not(galley, github, tmp_path):
    code = Repo(tmp_path / "code.git", {"python/paddle/__init__.py": SMALL_PACKAGE})
    code_pr = code.pull({"python/paddle/more.py": ""})
    github.repo.git("branch", "release", "develop")
    number = galley.built_pull()
    asked = galley.preview(number).asked
    github.edit_pull(number, title="Better")
    galley.settle()
    assert (galley.preview(number).title, galley.preview(number).asked) == ("Better", asked)
    github.edit_pull(number, base="release")
    galley.settle()
    assert galley.preview(number).branch == "release"
    github.edit_pull(number, body=f"PADDLEPADDLE_PR={code_pr}")
    galley.settle()
    assert galley.preview(number).current.code_commit == code.head(code_pr)
    pushed = code.push(code_pr, {"python/paddle/more.py": "x = 1\n"})
    galley.poll()
    assert galley.preview(number).current.code_commit == pushed
    assert len(github.timeline(number)) == 1


def test_a_newer_push_stops_the_running_build_and_ends_its_check(galley, github):
    number = github.open_pull({PAGE: UNSPACED})
    first = github.pulls[number]["head"]
    galley.hear()
    run_jobs(but=[BATCH])
    assert galley.preview(number).status == "building"
    second = github.push(number, {PAGE: CLEAN})
    galley.hear()
    run_jobs(but=[BATCH])
    galley.settle()
    old = galley.preview(number).revisions.get(head=first)
    assert (old.failure.code, old.pages.filter(built=True).count()) == ("superseded", 0)
    assert (conclusions(github, first), conclusions(github, second)) == (["cancelled"], ["success"])


@pytest.mark.parametrize("how", ["too many files", "a head that git never gets"])
def test_a_failure_ends_the_check_and_is_named_in_the_comment(galley, github, how):
    number = github.open_pull({PAGE: CLEAN, "docs/guides/other_cn.rst": CLEAN})
    if how == "too many files":
        galley.configure(LIMITS=type(galley.settings.LIMITS)(files_per_change=1))
    else:
        github.pulls[number]["head"] = "f" * 40
    galley.settle()
    assert "Failed" in github.timeline(number)[0]["body"]
    assert conclusions(github, github.pulls[number]["head"]) == ["failure"]


def test_an_expired_build_does_not_turn_the_check_green(galley, github):
    number = galley.built_pull({PAGE: BROKEN})
    expire_build(galley.preview(number).current)
    github.edit_pull(number, title="Months later")
    galley.settle()
    assert conclusions(github, github.pulls[number]["head"]) == ["failure"]
    assert "1 error" in github.timeline(number)[0]["body"]


def test_running_the_check_again_builds_again(galley, github):
    number = galley.built_pull()
    head = github.pulls[number]["head"]
    galley.deliver("check_run", "again", {"action": "rerequested", "check_run": {"head_sha": head}})
    galley.settle()
    assert conclusions(github, head) == ["success", "success"]


def test_case_25_a_force_push_is_built_and_shown_and_the_old_preview_is_outdated(
    galley, github, faults, client
):
    number = galley.built_pull({PAGE: (faults / "25-force-push.rst").read_bytes()})
    old = github.pulls[number]["head"]
    new = github.push(number, {PAGE: (faults / "companions/25-next.rst").read_bytes()}, force=True)
    galley.settle()
    [comment] = github.timeline(number)
    assert new[:7] in comment["body"] and old[:7] not in comment["body"]
    assert "改写历史之后" in client.get(links(comment)[2].removeprefix(ADDRESS)).text
    earlier = client.get(f"/paddle/pull/{number}/?revision={old[:12]}").text
    assert re.search(r"data-newer\s*>A newer commit exists", earlier)
    assert [each["status"] for each in github.check_runs] == ["completed", "completed"]


def test_case_33_the_link_answers_before_the_build_and_then_lands_on_the_page(galley, github, faults, client):
    number = github.open_pull({PAGE: (faults / "33-link-before-build.rst").read_bytes()})
    galley.hear()
    run_jobs(but=[LOOK])
    [comment] = github.timeline(number)
    assert "Building" in comment["body"]
    paths = [link.removeprefix(ADDRESS) for link in links(comment)]
    for path in paths:
        early = client.get(path)
        assert early.status_code == 200 and 'data-status="queued"' in early.text
    galley.settle()
    landed = client.get(paths[0], follow=True)
    assert landed.redirect_chain[-1][0].endswith("/zh/guides/new_cn.html")
    assert "构建结束之前就打开了这个页面" in landed.text


def test_case_34_a_pull_request_from_a_fork_gives_the_same_as_one_from_a_branch(
    galley, github, faults, client
):
    files, results = {PAGE: (faults / "34-fork-pull-request.rst").read_bytes()}, []
    for from_fork in (True, False):
        number = github.open_pull(files, from_fork=from_fork)
        if from_fork:  # only the base repository's ref is left to build from
            github.repos["mei/docs"].path.rename(github.repo.path.with_name("gone"))
        galley.settle()
        page = client.get(links(github.timeline(number)[0])[2].removeprefix(ADDRESS)).text
        body = re.search(r"<main.*</main>", page, re.DOTALL)[0].replace(f"-pr-{number}", "")
        run = github.runs(github.pulls[number]["head"])[-1]
        results.append((body, run["conclusion"], run["annotations"]))
    assert results[0] == results[1]
    assert "仓库之外的贡献者" in results[0][0]
