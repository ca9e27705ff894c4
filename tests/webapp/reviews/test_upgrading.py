"""Rows as the first release stored them keep their meaning."""

from importlib import import_module

from django.apps import apps

from webapp.reviews.models import Comment, Dismissal, Viewed


def migrate(name):
    for operation in import_module(f"webapp.reviews.migrations.{name}").Migration.operations[-1:]:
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
