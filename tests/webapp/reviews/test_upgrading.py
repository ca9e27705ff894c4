"""Rows as the first release stored them keep their meaning."""

from importlib import import_module

from django.apps import apps

from webapp.previews.models import Preview, Revision
from webapp.reviews.dismissals import findings_in
from webapp.reviews.models import Comment, Dismissal, Viewed


def migrate(name, app="reviews"):
    for operation in import_module(f"webapp.{app}.migrations.{name}").Migration.operations[-1:]:
        operation.code(apps, None)


def test_stored_suggestions_keep_their_lines(world):
    stored = ["", "甲", "甲\n", "\n"]
    for text in stored:
        Comment.objects.filter(thread=world.thread()["id"]).update(suggestion=text)
    migrate("0002_blank_lines_and_retries")
    assert [each.suggested_lines for each in Comment.objects.all()] == [[], ["甲"], ["甲", ""], ["", ""]]


def test_stored_viewed_marks_hold_and_dismissals_gain_their_place_in_the_line(world):
    revision = world.preview.current
    for name, blob in (("reviewer", revision.pages.get().blob), ("author", "0" * 40)):
        Viewed.objects.create(
            user=world.users[name], preview=world.preview, path=world.path, code_commit=f"{blob} "
        )
    finding = next(each for each in revision.all_findings() if each.rule == "cjk-latin-spacing")
    world.api("reviewer", "POST", "/dismissals", finding.as_json() | {"reason": "有意如此"})
    prefix = Dismissal.objects.get().prefix
    Dismissal.objects.update(prefix="")
    migrate("0004_find_viewed_revisions")
    migrate("0005_dismissal_prefixes")
    assert (world.state()["viewed"], world.state("author")["viewed"]) == ([world.path], [])
    assert Dismissal.objects.get().prefix == prefix != ""


def test_a_dismissal_of_a_reworded_finding_holds_on_its_revision_and_the_next(world):
    path, text = "docs/api/paddle/half_cn.rst", "half\n----\n\n.. py:function:: paddle.half(self)\n"
    revision = world.push(world.preview, {path: text}).current
    [finding] = (each for each in revision.all_findings() if "“self”" in each.message.en)
    world.api("reviewer", "POST", "/dismissals", finding.as_json() | {"reason": "有意如此"})
    page, old = revision.pages.get(path=path), "A signature leaves out “self”."
    for each in page.stored_findings:
        if each["message"]["en"] == finding.message.en:
            each["message"]["en"] = old
    page.save()
    Dismissal.objects.update(message=old)
    migrate("0006_reworded_findings")
    assert finding in findings_in(revision, {path})
    assert [each["line"] for each in world.state()["dismissed"]] == [4]
    world.push(world.preview, {path: f"\n{text}"})
    assert [each["line"] for each in world.state()["dismissed"]] == [5]


def test_only_a_comparison_of_branches_takes_its_date_for_a_move_of_its_base(world):
    def dates():
        migrate("0012_moved_bases", "previews")
        return Revision.objects.values_list("base_moved_at", "created_at").get()

    assert dates()[0] is None
    Preview.objects.update(pr=None, refs="develop..topic")
    moved_at, created_at = dates()
    assert moved_at == created_at
