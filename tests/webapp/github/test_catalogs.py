"""Comments and suggestions on a gettext catalog, to GitHub and back."""

import pytest

from tests.support.catalogs import GUIDE_JA, JA_GUIDE, TRANSLATED_SITE, catalog, line_of
from tests.support.repos import SMALL_SITE
from webapp.previews.models import Project

EDITED = catalog("ja", GUIDE_JA | {"Pour": "そそぐ", "Care": "保守"}, fuzzy=["Wait for the click."])
POUR = line_of(EDITED, "そそぐ")


@pytest.fixture
def number(galley, github):
    galley.github.repo.commit("refs/heads/develop", dict.fromkeys(SMALL_SITE) | TRANSLATED_SITE)
    Project.objects.filter(slug="paddle").update(profile="sphinx")
    return galley.built_pull({JA_GUIDE: EDITED})


@pytest.fixture
def lin(galley, github):
    github.access["lin"] = "write"
    return galley.person("lin", "reviewer").authorize()


def test_a_suggestion_reaches_the_entrys_lines_and_a_comment_there_comes_back(galley, github, lin, number):
    place = lin.on(number, "POST", "/locate", path=JA_GUIDE, line=POUR, next_line=POUR + 3, quote="そそ")
    assert (place["line"], place["end_line"], place["translation"]) == (POUR, POUR, "そそぐ")
    lin.comment(number, POUR, "漢字で。", JA_GUIDE, suggestion='"注"ぐ')
    lin.review(number)
    galley.settle()
    [sent] = github.line_comments(number)
    assert (sent["path"], sent["line"]) == (JA_GUIDE, POUR)
    assert '```suggestion\nmsgstr "\\"注\\"ぐ"\n```' in sent["body"]

    github.comment_on_line(number, "zhou", "保守？", JA_GUIDE, line_of(EDITED, "保守"))
    galley.poll()
    assert [each["source"] for each in lin.threads(number)] == ['msgstr "そそぐ"', 'msgstr "保守"']


def test_lines_of_a_catalog_are_taken_as_typed_unless_they_break_it(lin, number):
    thread = lin.comment(number, POUR, "", JA_GUIDE, suggestion='msgstr ""\n"注ぐ"')
    assert thread["comments"][0]["suggestion"] == 'msgstr ""\n"注ぐ"'
    reply = f"/threads/{thread['id']}/comments"
    refusal = lin.on(number, "POST", reply, status=400, suggestion='msgstr "注ぐ')
    assert "closing quote" in refusal["message"]
    refusal = lin.on(number, "POST", reply, status=400, suggestion='msgstr "注ぐ\\n"')
    assert "start or end" in refusal["message"]


def test_a_suggestion_must_keep_the_placeholders_of_a_format_string(galley, lin, number):
    text = EDITED + '\n#, python-format\nmsgid "Pour %s"\nmsgstr "%s をそそぐ"\n'
    number, line = galley.built_pull({JA_GUIDE: text}), line_of(text, "%s をそそぐ")
    thread = lin.comment(number, line, "", JA_GUIDE, suggestion="%s を注ぐ")
    refusal = lin.on(number, "POST", f"/threads/{thread['id']}/comments", status=400, suggestion="注ぐ")
    assert "lacks the source's “%s”" in refusal["message"]
