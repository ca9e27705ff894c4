import pytest

from builder.pipeline.notices import change_notices
from builder.sources.changes import Change, ChangeKind
from tests.support.other_projects import ENGLISH_ONLY, in_folders
from tests.support.sites import encoded, site_with


def notices(files, base=ENGLISH_ONLY, pages=()):
    before = site_with(profile="sphinx", base=base)
    changes = [Change(path, ChangeKind.ADDED, None) for path in files]
    found = change_notices(before.overlaid(encoded(files)), before, changes, pages)
    return {each.code: each.message.en for each in found}


@pytest.mark.parametrize(
    ("base", "path", "code", "words"),
    [
        (ENGLISH_ONLY, "guide/start.md", "outside-source-root", "only from docs/"),
        (ENGLISH_ONLY, "docs/start.txt", "unread-suffix", ".rst"),
        (ENGLISH_ONLY, "docs/START.MD", "unread-suffix", ".md"),
        (ENGLISH_ONLY, "docs/locale/ja/index.po", "catalog", "locale_dirs"),
        (ENGLISH_ONLY, "docs/conf.py", "configuration", "not run"),
        (ENGLISH_ONLY, "docs/_static/logo.png", "unused-file", "shows"),
        (in_folders("en", "ja"), "docs/shared.rst", "outside-languages", "docs/en/, docs/ja/"),
        ({"kettle.py": ""}, "notes/start.md", "no-documentation", "no Sphinx documentation"),
    ],
)
def test_a_file_that_gives_no_page_is_named_with_the_reason(base, path, code, words):
    [(found, message)] = notices({path: "text\n"}, base).items()
    assert found == code
    assert path in message
    assert words in message


def test_nothing_is_said_of_code_or_of_what_pages_use():
    assert notices({"kettle.py": "", "requirements.txt": "", "kettle/locale/ja.po": ""}) == {}
    files = {"docs/a.rst": ".. include:: part.txt\n", "docs/part.txt": "", "README.md": "", "docs/a.css": ""}
    assert notices(files, pages=["docs/a.rst"]) == {}


def test_an_unread_file_is_named_beside_pages_too_and_a_long_list_is_cut():
    files = {f"docs/{number}.adoc": "" for number in range(5)} | {"docs/a.rst": ""}
    assert "docs/2.adoc and 2 more" in notices(files, pages=["docs/a.rst"])["unread-suffix"]
