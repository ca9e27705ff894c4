import subprocess

import pytest

from builder.core.text import Source
from builder.drafting import translating_edits
from builder.languages import Language
from builder.markup import read_catalog, with_edits

HEADER = 'msgid ""\nmsgstr "Content-Type: text/plain; charset=UTF-8\\n"\n'
ONE = '\nmsgid "One"\nmsgstr ""\n"い"\n"ち"\n'
OBSOLETE = '\n#~ msgid "Two"\n#~ msgstr "旧"\n'


def translated(text, msgid, typed, before=None):
    source, before = Source("a.po", text), before and read_catalog(Source("a.po", before))
    result = with_edits(
        source, translating_edits(read_catalog(source), msgid, typed, Language.of("ja"), before)
    )
    subprocess.run(["msgfmt", "-c", "-o", "-", "-"], input=result.encode(), check=True, capture_output=True)
    return result


def test_a_passage_with_no_entry_gets_one_in_place_of_its_obsolete_one():
    assert (
        translated(HEADER + ONE + OBSOLETE, "Two", "に") == HEADER + ONE + '\nmsgid "Two"\nmsgstr "に"\n\n\n'
    )


def test_a_page_with_no_catalog_gets_one():
    catalog = read_catalog(Source("a.po", translated("", 'Say "two"', "に")))
    assert (catalog.headers["language"], catalog.find('Say "two"').msgstr) == ("ja", "に")


def test_text_that_is_typed_back_gets_its_old_lines_back():
    edited = translated(HEADER + ONE, "One", "いちご")
    assert edited == HEADER + '\nmsgid "One"\nmsgstr "いちご"\n'
    assert translated(edited, "One", "いち", before=HEADER + ONE) == HEADER + ONE


@pytest.mark.parametrize(("typed", "kept"), [(" 壱\n", "壱"), ("\r\n壱\r\n弐", "壱\n弐"), (" \n", "")])
def test_spaces_and_line_breaks_at_the_ends_follow_the_source(typed, kept):
    assert read_catalog(Source("a.po", translated(HEADER + ONE, "One", typed))).find("One").msgstr == kept
