"""What each look at a pull request keeps, stops and refuses."""

import shutil
from dataclasses import replace
from itertools import product

from django.db.models import QuerySet

from builder.engines.builtin.renderer import Batch
from builder.pipeline.checking import Checker
from builder.pipeline.pipeline import Pipeline
from builder.sources.pull_requests import TargetBranch
from tests.support.repos import SMALL_PACKAGE, SMALL_SITE, Repo
from webapp.jobs.models import failure_to_json
from webapp.previews import building, submitting
from webapp.previews.descriptions import Description
from webapp.previews.models import Preview, Project, Revision
from webapp.previews.shelving import SUPERSEDED


def paths(preview):
    return sorted(preview.current.pages.values_list("path", flat=True))


def test_a_fast_forwarded_pull_request_keeps_all_its_commits(world):
    preview = world.push(world.preview, {"docs/second.rst": "二\n==\n"})
    world.docs.git("update-ref", "refs/heads/develop", preview.current.head)
    assert paths(world.look(preview.pr)) == [world.path, "docs/second.rst"]


def test_what_github_said_stands_while_it_and_the_code_repository_are_away(world, monkeypatch, tmp_path):
    code = Repo(tmp_path / "code.git", {"python/paddle/__init__.py": SMALL_PACKAGE})
    code.pull({"python/paddle/more.py": ""})
    Project.objects.filter(pk=world.project.pk).update(code_repo=str(code.path))
    world.docs.commit("refs/heads/release", {"docs/old.rst": "旧\n==\n"}, parents=["develop"])
    number = world.docs.pull({"docs/new.rst": "新\n==\n"}, onto="release")
    answers = [Description("标题", "writer", "PADDLEPADDLE_PR=1", TargetBranch("develop"), closed=False)]
    monkeypatch.setattr(submitting, "describe", lambda project, number: answers.pop() if answers else None)

    def known(preview):
        revision = preview.current
        return preview.title, preview.author, preview.branch, revision.code_pr, revision.code_commit

    first = world.look(number)
    assert known(first) == ("标题", "writer", "develop", 1, code.head(1))
    shutil.rmtree(code.path)
    again = world.look(number)
    assert (known(again), again.current.build) == (known(first), first.current.build)
    assert known(world.push(again, {"docs/new.rst": "更新\n====\n"})) == known(first)


def test_a_superseded_push_stops_between_pages_and_is_finished_when_opened(world, client, monkeypatch):
    number = world.docs.pull({f"docs/p{each}.rst": "页\n==\n\n:ref:`gone`\n" for each in range(3)})
    old_head, in_batches = world.docs.head(number), Pipeline.map

    def pushed_to_after_a_page(*arguments):
        monkeypatch.setattr(Pipeline, "map", in_batches)
        results = in_batches(*arguments)
        yield next(results)
        world.docs.push(number, {"docs/other.rst": "另\n==\n"}, parents=["develop"])
        submitting.submit(world.project, number)
        yield from results

    monkeypatch.setattr(Pipeline, "map", pushed_to_after_a_page)
    preview = world.look(number)
    old = preview.revisions.get(head=old_head)
    assert (old.failure.code, old.pages.filter(built=True).count()) == ("superseded", 1)
    assert paths(preview) == ["docs/other.rst"]

    client.get(f"{preview.get_absolute_url()}?revision={old_head}")
    old.refresh_from_db()
    assert old.status == "ready"
    assert sum(each.rule == "unknown-label" for each in old.all_findings()) == 3


def test_the_search_for_affected_pages_stops_with_a_superseded_push(world, monkeypatch):
    shapes, rendered = "docs/guides/shapes_cn.rst", []
    number = world.docs.pull({shapes: SMALL_SITE[shapes].replace("形状规则", "形状约定")})
    affected_pages, run = Checker.affected_pages, Batch._build

    def pushed_to_first(*arguments):
        monkeypatch.setattr(Checker, "affected_pages", affected_pages)
        world.docs.push(number, {"docs/other.rst": "另\n==\n"}, parents=["develop"])
        submitting.submit(world.project, number)
        monkeypatch.setattr(Batch, "_build", lambda *arguments: rendered.append(arguments) or run(*arguments))
        return affected_pages(*arguments)

    monkeypatch.setattr(Checker, "affected_pages", pushed_to_first)
    assert world.look(number).revisions.first().failure.code == "superseded"
    assert not rendered


def test_too_many_bytes_are_refused_before_anything_is_built_but_a_move_weighs_nothing(world, settings):
    settings.LIMITS = replace(settings.LIMITS, change_bytes=2500)
    pictures = {f"docs/{each}.png": b"x" * 1000 for each in "abc"}
    heavy = submitting.submit(world.project, world.docs.pull(pictures))
    heavy.refresh_from_db()
    assert (heavy.failure.code, heavy.revisions.count()) == ("too-many-bytes", 0)
    world.docs.commit("refs/heads/develop", pictures)
    moved = dict.fromkeys(pictures) | {path.replace("/", "/img/"): data for path, data in pictures.items()}
    assert world.pull(moved).status == "ready"


def test_a_build_is_not_ready_if_its_survey_adds_a_page_between_two_looks_at_it(world, monkeypatch):
    revision = world.preview.revisions.create(head="a" * 40, base="b" * 40, build="this")
    exists = QuerySet.exists

    def and_then_the_survey_ends(rows):
        monkeypatch.setattr(QuerySet, "exists", exists)
        answer = exists(rows)
        Revision.objects.filter(pk=revision.pk).update(surveyed=True)
        revision.pages.create(path="docs/affected.rst", kind="affected")
        return answer

    monkeypatch.setattr(QuerySet, "exists", and_then_the_survey_ends)
    building._end_if_complete(building.Step(revision.pk, "this"))
    assert Revision.objects.get(pk=revision.pk).status == "building"


def test_those_under_way_are_those_whose_status_says_so(world):
    preview = world.preview
    failure = failure_to_json(SUPERSEDED)
    states = product((0, 1), (None, failure), (None, "building", "ready", "failed"))
    revision = preview.revisions.create(head="a" * 40, base="b" * 40)
    for answered, stored_failure, status in states:
        Revision.objects.filter(pk=revision.pk).update(status=status or "ready")
        row = Preview.objects.filter(pk=preview.pk)
        row.update(asked=1, answered=answered, stored_failure=stored_failure, current=status and revision)
        assert (preview in Preview.objects.under_way()) == (row.get().status in ("queued", "building"))
