import subprocess

import pytest

from builder.core.text import Source
from builder.markup.catalog import read_catalog
from builder.markup.catalog_editing import with_translation
from builder.markup.catalog_syntax import BrokenCatalog
from builder.site.translations import reading_of_source

HEADER = 'msgid ""\nmsgstr ""\n"Language: fr\\n"\n"Content-Type: text/plain; charset=UTF-8\\n"\n\n'
CATALOG = (
    HEADER
    + r"""#: ../../a.rst:3
msgid "Say \"hi\""
msgstr ""
"說\"嗨\"，"
"再見"

# A translator's note
#, fuzzy, python-format
#| msgid "Old %s"
msgctxt "menu"
msgid "New %s"
msgstr "舊 %s"

msgid "file"
msgid_plural "files"
msgstr[0] "檔"
msgstr[1] ""

#, fuzzy
#~| msgid "Older"
#~ msgid "Gone"
#~ msgstr "沒了"
"""
)
SAVED = {
    "plain": lambda text: text,
    "windows": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    "unended": lambda text: text.rstrip("\n"),
}


def read(text):
    return read_catalog(Source("a.po", text))


@pytest.mark.parametrize("save", SAVED.values(), ids=SAVED)
def test_entries_have_their_text_and_lines(save):
    catalog = read(save(CATALOG))
    said, new, files = catalog.entries
    assert (said.msgid, said.msgstr, said.locations) == ('Say "hi"', '說"嗨"，再見', (("../../a.rst", 3),))
    assert (said.first_line, said.msgid_line, said.msgstr_line, said.last_line) == (6, 7, 8, 10)
    assert [said.position(offset) for offset in (0, 1, 2, 5, 7)] == [(9, 2), (9, 3), (9, 5), (10, 2), (10, 4)]
    assert (new.context, new.fuzzy, new.translated, new.first_line) == ("menu", True, False, 12)
    assert (files.plural, files.msgstrs) == ("files", ("檔", ""))
    assert [(each.msgid, each.msgstr) for each in catalog.obsolete] == [("Gone", "沒了")]
    assert catalog.headers["language"] == "fr"
    assert catalog.find("New %s", "menu") is catalog.entry_at(14) is new


@pytest.mark.parametrize(
    ("body", "line", "cause"),
    [
        ('msgid "a"\nmsgstr "b\n', 7, "no closing quote"),
        ('msgid "a"\nmsgstr "b "c" d"\n', 7, "follows the closing quote"),
        ('msgid "a"\nmsgstr "b\\ c"\n', 7, "no escape"),
        ('msgid "a"\nmsgstr “b”\n', 7, "straight quotes"),
        ('msgid "a"\nmsgstr ""\nb\n', 8, "straight quotes"),
        ('msgid "a"\n\nmsgid "b"\nmsgstr ""\n', 6, "no `msgstr`"),
        ('msgid "a"\nmsgstr\n', 7, "straight quotes"),
        ('msgid "a"\n', 6, "no `msgstr`"),
        ('msgid "a"\nmsgstr "b"\nmsgstr "c"\n', 8, "must come here"),
        ('msgid "a"\nmsgstr[0] "b"\n', 7, "must come here"),
        ('msgid "a"\nmsgstr "b"\n# c\n"d"\n', 9, "follows no"),
        ('msgid "a"\n#~ msgstr "b"\n', 7, "every line"),
        ('msgid "a"\nmsgstr "b"\n\nmsgid "a"\nmsgstr "c"\n', 9, "on line 6"),
        ('msgid "a"\n<<<<<<< HEAD\nmsgstr "b"\n', 7, "merge conflict"),
    ],
)
def test_what_msgfmt_refuses_is_an_error_on_its_line(body, line, cause):
    with pytest.raises(BrokenCatalog) as raised:
        read(HEADER + body)
    assert raised.value.finding.line == line
    assert cause in raised.value.finding.message.en
    refusal = subprocess.run(["msgfmt", "-o", "-", "-"], input=(HEADER + body).encode(), capture_output=True)
    assert refusal.returncode


@pytest.mark.parametrize(
    "fault",
    [
        'msgid "file"\nmsgid_plural "files"\nmsgstr[0] "一"\nmsgstr[1] "二"\n',
        '#: \u2068a b.rst:1\nmsgid "c"\nmsgstr ""\n',
        "stray words\n",
    ],
)
def test_what_sphinx_only_warns_of_loses_no_other_translation(fault, capsys):
    text = f'{HEADER.replace("fr", "ja")}{fault}\nmsgid "a"\nmsgstr "b"\n'
    assert reading_of_source(Source("a.po", text)).translations["a"] == ("b", False)
    assert not capsys.readouterr().out


@pytest.mark.parametrize("save", SAVED.values(), ids=SAVED)
def test_a_translation_changes_only_its_entry(save):
    catalog = read(save(CATALOG))
    expected = CATALOG.replace('fuzzy, python-format\n#| msgid "Old %s"', "python-format")
    expected = expected.replace('"舊 %s"', '""\n"新\\\\ \\"%s\\"\\n"\n"行"')
    assert with_translation(catalog, catalog.entries[1], '新\\ "%s"\n行') == save(expected)
    assert with_translation(catalog, catalog.entries[0], catalog.entries[0].msgstr) == save(CATALOG)


def test_a_translation_is_wrapped_as_its_catalog_is():
    text = "這是很長的一句話，" * 10
    catalog = read(CATALOG)
    wrapped = with_translation(catalog, catalog.entries[0], text)
    by_gettext = subprocess.run(["msgcat", "-"], input=wrapped, capture_output=True, text=True, check=True)
    assert wrapped.split("\n\n")[1] == by_gettext.stdout.split("\n\n")[1]
    unwrapped = read(f'{HEADER}msgid "{"word " * 30}"\nmsgstr ""\n')
    assert with_translation(unwrapped, unwrapped.entries[0], text).endswith(f'msgstr "{text}"\n')


def test_a_string_may_start_below_its_keyword():
    catalog = read(HEADER + 'msgid\n"a"\nmsgstr\n"b"\n')
    [entry] = catalog.entries
    assert (entry.msgid, entry.msgstr, entry.msgstr_line) == ("a", "b", 8)
    assert with_translation(catalog, entry, "c") == HEADER + 'msgid\n"a"\nmsgstr\n"c"\n'


def test_a_charset_that_lacks_a_character_loses_every_translation_as_in_sphinx():
    text = HEADER.replace("UTF-8", "ISO-8859-1") + 'msgid "a"\nmsgstr "été"\n'
    assert reading_of_source(Source("a.po", text)).translations == {"a": ("été", False)}
    reading = reading_of_source(Source("a.po", text + '\nmsgid "b"\nmsgstr "l’eau"\n'))
    assert (reading.translations, reading.catalog.finding.line) == ({}, 1)
    assert "has no “’”" in reading.catalog.finding.message.en
