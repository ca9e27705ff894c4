"""Plural forms and format strings in a catalog, held against `msgfmt -c`."""

import subprocess

import pytest
from babel.messages.pofile import escape

from tests.support.entries import ERROR, HEADER, WARNING, entry, found


def plural(msgid, *forms, above=""):
    written = "".join(f"msgstr[{index}] {escape(each)}\n" for index, each in enumerate(forms))
    return f'\n{above}#: page.html:1\nmsgid "A file"\nmsgid_plural {escape(msgid)}\n{written}'


@pytest.mark.parametrize(
    ("header", "forms", "lines"),
    [
        ("", ("一", "二"), [9]),
        ("", ("", ""), []),
        ('"Plural-Forms: nplurals=1; plural=0;\\n"\n', ("一", "二"), [11]),
        ('"Plural-Forms: nplurals=1; plural=0;\\n"\n', ("一",), []),
    ],
)
def test_plural_forms_that_the_header_does_not_declare_are_a_warning(header, forms, lines):
    findings = found('"Language: ja\\n"\n' + header + plural("Files", *forms), "ja")
    assert [(each.rule, each.severity, each.line) for each in findings] == [
        ("catalog-syntax", WARNING, line) for line in lines
    ]


RUSSIAN = (
    "nplurals=3; plural=n%10==1 && n%100!=11 ? 0 : n%10>=2 && n%10<=4 && (n%100<10 || n%100>=20) ? 1 : 2"
)
GERMAN = "nplurals=2; plural=n!=1"


@pytest.mark.parametrize(
    ("flag", "msgid", "msgstr", "severities"),
    [
        ("python", "Page %d of %d", "第 %d 页", [ERROR]),
        ("python", "%s of %d files", "%d 个文件中的 %s", [ERROR]),
        ("python", "%s is done", "%s 完成 100%", [ERROR]),
        ("python", "%s is 50%% done", "%s %50'sini", [ERROR]),
        ("python", "%(a)s of %(b)d", "%(b)d 中的 %(a)s", []),
        ("python", "%(a)s of %d", "%d 中的 %(a)s", []),
        ("python", "%d files", "%i 个文件", [WARNING]),
        ("python", "%s files", (RUSSIAN, "%s файл", "файла", "файлов"), [ERROR, ERROR]),
        ("python", "%(n)s files", (RUSSIAN, "файл", "%(n)s файла", "%(n)s файлов"), [ERROR]),
        ("python", "%(n)s files", (GERMAN, "Eine Datei", "%(n)s Dateien"), []),
        ("python", "%s files", (GERMAN, "Eine Datei", "%s Dateien"), [ERROR]),
        ("python-brace", "Hello {name}", "你好 {name} {", [ERROR]),
        ("python-brace", "Hello {name}", "你好 {name} {{", []),
        ("python-brace", "{n} files", (GERMAN, "Eine Datei", "Dateien"), [ERROR]),
    ],
)
def test_a_format_string_has_an_error_where_msgfmt_refuses_it(flag, msgid, msgstr, severities):
    above = f"#, {flag}-format\n"
    if isinstance(msgstr, str):
        body = entry(msgid, msgstr, "html", above)
    else:
        body = f'"Plural-Forms: {msgstr[0]};\\n"\n' + plural(msgid, *msgstr[1:], above=above)
    assert [each.severity for each in found(body) if each.rule == "entry-placeholder"] == severities
    run = subprocess.run(
        ["msgfmt", "-c", "-o", "-", "-"], input=(HEADER + body).encode(), capture_output=True
    )
    assert bool(run.returncode) == (ERROR in severities)


def test_prose_that_was_flagged_for_its_percent_sign_has_only_a_warning():
    [finding] = found(
        entry("It uses 50% of it.", "Onun %50'sini kullanır.", above="#, python-format\n"), "tr"
    )
    assert finding.severity == WARNING and "no-python-format" in finding.message.en
