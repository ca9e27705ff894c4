"""Lint that depends on more than one entry: on its page, the rest of the catalog, or how it is saved."""

import subprocess

import pytest

from builder.core.findings import SphinxWarning
from builder.core.pages import PageInput
from builder.core.text import Source
from builder.lint import excerpted, fix_page, lint_page
from builder.pipeline import mark_new
from tests.support.entries import ERROR, HEADER, HINT, WARNING, empty_site, entry, found, lone


@pytest.fixture
def site():
    return empty_site()


@pytest.fixture
def found_with_page(site):
    def findings(name, text, msgid, msgstr):
        catalog = Source("zh_CN/LC_MESSAGES/page.po", HEADER + entry(msgid, msgstr))
        page = PageInput(catalog, "zh_CN", "", original=Source(name, text), msgids=(msgid,))
        return lint_page(excerpted(page), site.profile, site.ask)

    return findings


@pytest.mark.parametrize(
    ("msgid", "msgstr", "expected"),
    [
        ("See [the docs][docs].", "参见[文档][docs]。", [(ERROR, "[文档](https://a.org)")]),
        ("See [the docs][docs].", "参见[文档] [Docs]。#noqa", [(ERROR, "[文档](https://a.org)")]),
        ("See [docs] again.", "再参见[文档]。", [(ERROR, "[文档](https://a.org)")]),
        ("See [docs] again.", "再参见 [docs]。", [(ERROR, "[docs](https://a.org)")]),
        ("See ![it][docs].", "参见![图][docs]。", [(ERROR, "[图](https://a.org)")]),
        ("See [docs] again.", "再参见文档。", [(WARNING, None)]),
        ("See [docs] again.", "再参见[文档](https://a.org/b)。", [(WARNING, "https://a.org")]),
        ("See [docs] [sic].", "参见[文档](https://a.org)[原文如此]。", []),
        ("See [it][undefined] or `[docs]`.", "参见[它][undefined] 或 `[docs]`。", []),
        ("See [docs].", "See [docs].", []),
    ],
)
def test_a_translation_needs_the_address_of_a_labelled_link(found_with_page, msgid, msgstr, expected):
    findings = found_with_page("page.md", f"{msgid}\n\n[docs]: https://a.org\n", msgid, msgstr)
    assert [(each.severity, each.suggestion and each.suggestion[0].text) for each in findings] == expected


@pytest.mark.parametrize(
    ("name", "text", "is_code"),
    [
        ("page.rst", "So::\n\n   echo name,age\n", True),
        ("page.rst", ".. code-block:: sh\n   :linenos:\n\n   echo name,age\n", True),
        ("page.md", "```{code-block} sh\n:linenos:\necho name,age\n```\n", True),
        ("page.rst", ".. note::\n\n   echo name,age\n", False),
    ],
)
def test_the_page_tells_which_entries_are_code(found_with_page, name, text, is_code):
    assert bool(found_with_page(name, text, "echo name,age", "echo 名字,年龄")) != is_code


@pytest.mark.parametrize(
    ("text", "severity"),
    [("First step\n\nMore.\n", ERROR), ("- First step\n- More\n", ERROR), ("First step\n==========\n", HINT)],
)
def test_the_page_tells_whether_a_numbered_translation_is_a_title(found_with_page, text, severity):
    findings = found_with_page("page.rst", text, "First step", "1. 第一步")
    assert [(each.rule, each.severity) for each in findings] == [("entry-not-shown", severity)]


def test_a_catalog_may_hold_both_formats_or_name_neither():
    glued = [entry("Use ``a``.", "使用``a``。"), entry("Use `b`.", "使用`b`。", "md")]
    assert [(each.rule, each.line) for each in found("".join(glued))] == [("glued-markup", 7)]
    assert found('\nmsgid "Use `b` as [told](a.md)."\nmsgstr "按[说明](a.md)使用`b`。"\n') == []


@pytest.mark.parametrize(
    "above", ["#, fuzzy\n", "# galley-disable-next-block entry-reference\n", "#, ignore-rst-references\n"]
)
def test_an_entry_may_be_left_unchecked(above):
    findings = found(entry("See :ref:`a`.", "请看。", above=above) + entry("See :ref:`b`.", "请看。"))
    assert [each.line for each in findings] == [12]


@pytest.mark.parametrize("save", [str, lambda text: "\ufeff" + text.replace("\n", "\r\n")])
def test_fixes_go_through_escapes_and_wrapping_and_touch_nothing_else(site, save):
    def catalog(*lines):
        source = '#: a.rst:1\nmsgid "Say \\"hi\\" to *x* with ``a\\\\b``, in PNG."\nmsgstr ""\n'
        return save(
            f"{HEADER}\n{source}"
            + "".join(f'"{line}"\n' for line in lines)
            + '\n#~ msgid "a"\n#~ msgstr "读取PNG"\n'
        )

    bad = catalog('说 \\"hi\\"，对*x*用``a\\\\b``,', " 格式为PNG。")
    fixed = fix_page(lone(bad, "zh_CN"), site.profile, site.ask)
    assert fixed == catalog('说 \\"hi\\"，对\\\\ *x*\\\\ 用 ``a\\\\b``，格式为 PNG。')
    subprocess.run(
        ["msgfmt", "-o", "-", "-"],
        input=fixed.removeprefix("\ufeff").encode(),
        check=True,
        capture_output=True,
    )


def test_a_term_that_references_may_name_is_only_suggested_a_fix():
    [finding] = found(entry("Python Path", "Python路径").replace("page.rst", "glossary.rst"))
    assert (finding.rule, finding.fix, bool(finding.suggestion)) == ("cjk-latin-spacing", None, True)


def test_the_source_pages_tell_of_terms_and_of_alt_texts(lint):
    path = "docs/locales/zh_CN/LC_MESSAGES/index.po"
    page = ".. glossary::\n\n   API key\n      Secret.\n\n.. image:: a.png\n   :alt: Step one.\n"
    text = HEADER + entry("API key", "API密钥") + entry("Step one.", "1. 第一步。")
    [finding] = lint(text, path, {"docs/index.rst": page}, profile="sphinx")
    assert (finding.rule, finding.fix, bool(finding.suggestion)) == ("cjk-latin-spacing", None, True)
    as_prose = lint(
        text,
        path,
        {"docs/index.rst": "API key\n\n" + page[page.index(".. image") :] + "\nStep one.\n"},
        profile="sphinx",
    )
    assert [each.rule for each in as_prose if each.fix] == ["cjk-latin-spacing", "entry-not-shown"]


def test_a_warning_of_sphinx_is_reported_unless_a_rule_explains_it():
    body = entry("See :ref:`a`.", "请看。") + entry("A :term:`b`.", "一个 :term:`乙`。")
    body += entry("See :ref:`c`.", "请看:ref:`c`。")
    warnings = [
        SphinxWarning(7, WARNING, "i18n", "inconsistent term references in translated message."),
        SphinxWarning(15, WARNING, "i18n", "inconsistent term references in translated message."),
        SphinxWarning(11, WARNING, "ref.term", "term not in glossary: '乙'"),
    ]
    findings = found(body, warnings=warnings)
    assert [(each.rule, each.line) for each in findings] == [
        ("entry-reference", 7),
        ("sphinx", 11),
        ("glued-markup", 15),
    ]


def test_a_finding_stays_old_when_its_entry_is_moved_and_wrapped_anew():
    first, second = entry("Read PNG.", "读取PNG。"), entry("See :ref:`a`.", "请看。")
    before = first + second
    after = second + entry("Read GIF.", "读取GIF。") + first.replace('"读取P', '""\n"读取P"\n"')
    sources = [lone(HEADER + each, "zh_CN").source for each in (after, before)]
    marked = mark_new(found(after), sources[0], found(before), sources[1])
    assert [(each.line, each.new) for each in marked] == [(7, False), (11, True), (16, False)]


def test_a_space_between_sentences_is_a_slip_only_in_a_catalog_that_seldom_has_one():
    spaced = [
        entry(f"Stop. {word}.", f"停。 {own}。") for word, own in (("Go", "走"), ("Run", "跑"), ("Sit", "坐"))
    ]
    assert [each.rule for each in found(spaced[0])] == ["stray-space"]
    assert found("".join(spaced)) == []
    others = entry("Stop, go.", "停， 走。") + entry("Wait. Eat.", "等 。吃。")
    assert [each.rule for each in found("".join(spaced) + others)] == ["stray-space"] * 2


@pytest.mark.parametrize("saved", [str, lambda text: "\ufeff" + text.replace("\n", "\r\n")])
def test_a_pages_excerpt_of_a_shared_catalog_has_the_findings_of_the_whole(site, saved):
    own = {"It gives ``True``.": "它返回``True``。", "One. Two.": "一。 二。", "Call :func:`open`.": "调用。"}
    parts = [
        HEADER,
        entry("Elsewhere ``x``.", "别处的``x``。"),
        entry("It gives ``True``.", own["It gives ``True``."]),
        *(entry(f"Habit {number}.", "甲。 乙。") for number in range(3)),
        entry("Refused.\n", "拒绝。"),
        entry("One. Two.", own["One. Two."]),
        entry("Repeated.", "重复。"),
        entry("Call :func:`open`.", "调用。", above="# galley-disable-next-block\n"),
        '\n#~ msgid "Repeated."\n#~ msgstr "旧的。"\n\n#~ msgid "Gone."\n#~ msgstr "没了。"\n',
    ]
    catalog = Source("zh_CN/LC_MESSAGES/all.po", saved("".join(parts)))
    page = PageInput(catalog, "zh_CN", "", original=Source("page.rst", "Text."), msgids=tuple(own))

    whole, excerpt = (lint_page(each, site.profile, site.ask) for each in (page, excerpted(page)))

    assert [each.rule for each in whole] == ["glued-markup", "catalog-syntax", "catalog-syntax"]
    assert excerpt == whole
    assert not any(each in excerpted(page).source.raw for each in ("Elsewhere", "Gone"))


@pytest.mark.parametrize(
    ("formula", "rules"), [("(n != 1)", []), ("(n != 1", ["catalog-syntax"]), ("n+!n", ["catalog-syntax"])]
)
def test_a_plural_formula_that_gettext_cannot_compile_breaks_the_catalog(formula, rules):
    findings = found(f'"Plural-Forms: nplurals=2; plural={formula};\\n"\n' + entry("Yes.", "Ja."), "de")
    assert [each.rule for each in findings] == rules


def test_html_is_let_be_in_a_catalog_that_may_not_be_for_rst():
    assert found('\nmsgid "Save and close."\nmsgstr "Speichern &amp; schließen."\n', "de") == []
