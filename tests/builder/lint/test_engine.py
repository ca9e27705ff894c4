import json
from dataclasses import replace

import pytest
from sphinxlint.checkers import all_checkers

from builder.core.errors import OperatorError
from builder.core.findings import Severity, SphinxWarning
from builder.lint import lint_page, mark_new, needs_sphinx
from builder.lint.engine import MOST_FINDINGS
from builder.site.pages import page_at
from tests.support.profiles import SITE_PROFILE

MARKDOWN = "docs/guides/page_cn.md"
NOTEBOOK = "docs/guides/page_cn.ipynb"
FAULTY = "您有3个,好"


def rules(findings):
    return [each.rule for each in findings]


def marked(text, finding):
    return text.split("\n")[finding.line - 1][finding.column - 1 : finding.end_column - 1]


def notebook(*cells, **dumping):
    cells = [{"cell_type": kind, "metadata": {}, "source": text.splitlines(True)} for kind, text in cells]
    return json.dumps({"cells": cells, "nbformat": 4}, indent=1, **dumping) + "\n"


@pytest.mark.parametrize(
    "template",
    [
        "``{}``",
        ":math:`{}`",
        ":code:`{}`",
        ".. _{}:",
        "https://example.org/{}",
        "`说明 <https://example.org/{}>`_",
        ".. code-block:: text\n\n    {}",
        ".. math::\n\n    {}",
        "如下::\n\n    {}",
        ">>> {}",
        ".. {}",
        "- 一项\n\n  .. note::\n\n      .. code:: text\n\n          {}",
        ".. raw:: html\n\n    {}",
    ],
)
def test_no_prose_rule_fires_in_rst_code_math_targets_or_comments(lint, template):
    assert lint(template.format(FAULTY) + "\n") == []


@pytest.mark.parametrize(
    "template",
    [
        "`{}`",
        "${}$",
        "$$\n{}\n$$",
        "```\n{}\n```",
        "    {}",
        "> - ~~~\n>   {}\n>   ~~~",
        "[说明](https://example.org/{})",
        '<img alt="{}" src="https://example.org/a.png">',
        "<!-- {} -->",
        "[说明][{0}]、[{0}]\n\n[{0}]: https://example.org",
        "说明[^{0}]\n\n[^{0}]: 脚注。",
        "<pre>\n{}\n</pre>",
        "---\ntitle: {}\n---",
        "| 名称 |\n| --- |\n| `{}` |",
    ],
)
def test_no_prose_rule_fires_in_markdown_code_math_targets_or_comments(lint, template):
    assert lint(template.format(FAULTY) + "\n", MARKDOWN) == []


@pytest.mark.parametrize(
    ("path", "text"),
    [
        (None, "第一行，\n𠮷第二行有您。\n"),
        (None, "- 一项\n\n  .. note:: 请\n     **您** 留意。\n"),
        (None, '.. csv-table::\n\n    "甲", "乙，\n    还有您"\n'),
        (None, "+----+------+\n| 甲 | 乙， |\n|    | 和您 |\n+----+------+\n"),
        (None, "====  ====\n甲    和您\n====  ====\n"),
        (None, "见 `给您的说明 <https://example.org>`_。\n"),
        (MARKDOWN, "> 1. 第一行，\n>    [给您](https://example.org)\n"),
        (MARKDOWN, "| 甲 | 乙 |\n| --- | --- |\n| a\\|b | 和您 |\n"),
        (MARKDOWN, "<table>\n<tr><td>和您</td></tr>\n</table>\n"),
        (NOTEBOOK, notebook(("code", "# 您"), ("markdown", '第一行 "\\"，\n和您'), ensure_ascii=False)),
    ],
)
def test_a_finding_marks_the_exact_characters_at_any_depth(lint, path, text):
    [finding] = lint(text, path) if path else lint(text)
    assert (finding.rule, marked(text, finding)) == ("term-nin", "您")


@pytest.mark.parametrize("ensure_ascii", [True, False])
def test_a_notebook_is_fixed_as_json_and_its_code_is_left_alone(fix, ensure_ascii):
    before = notebook(
        ("markdown", '##标题\n\n说"好"的您有3个'), ("code", "# 您有3个"), ensure_ascii=ensure_ascii
    )
    after = notebook(
        ("markdown", '## 标题\n\n说"好"的你有 3 个'), ("code", "# 您有3个"), ensure_ascii=ensure_ascii
    )
    assert fix(before, NOTEBOOK) == after


def test_a_broken_notebook_is_one_finding_that_names_the_cause(check):
    assert rules(check("{", NOTEBOOK).findings) == ["bad-notebook"]


@pytest.mark.parametrize("save", [lambda text: "\ufeff" + text, lambda text: text.replace("\n", "\r\n")])
def test_a_byte_order_mark_or_crlf_changes_no_finding_and_survives_a_fix(lint, fix, save):
    text = "标题API\n====\n\n.. note::\n请您留意。\n\n如下：\n- 一项\n"
    assert lint(save(text)) == lint(text) != []
    assert fix(save(text)) == save(fix(text)) != save(text)


def test_a_warning_that_no_rule_explains_is_reworded_and_moved_to_its_words(check):
    text = "第一行，\n第二行有 :nonesuch:`x` 角色。\n"
    [finding] = check(text).findings
    assert (finding.line, marked(text, finding)) == (2, "nonesuch")
    assert finding.message.say("zh") == "没有名为“nonesuch”的角色。"
    assert needs_sphinx(finding)


def test_a_warning_of_an_unknown_kind_is_passed_on_with_its_severity(lint):
    [finding] = lint("正文。\n", warnings=[SphinxWarning(99, Severity.WARNING, "", "strange weather")])
    assert (finding.severity, finding.message.en) == (Severity.WARNING, "Sphinx says: strange weather")


def test_a_finding_explains_only_the_warnings_about_its_own_block(lint):
    text = "先 ``a。\n\n甲。\n\n乙。\n\n丙。\n"
    said = "Inline literal start-string without end-string."
    found = lint(text, warnings=[SphinxWarning(line, Severity.WARNING, "", said) for line in (1, 7)])
    assert [(each.line, each.rule) for each in found] == [(1, "unclosed-markup"), (7, "sphinx")]


def test_findings_of_rules_are_the_same_with_and_without_sphinx(lint, check):
    text = "标题\n====\n\n.. nonesuch::\n\n见 :ref:`none` 和``a``。\n\n- 一项\n正文\n"
    with_sphinx = check(text).findings
    assert [each for each in with_sphinx if not needs_sphinx(each)] == lint(text)
    assert rules(with_sphinx) == ["sphinx", "unknown-label", "glued-markup", "missing-blank-line"]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("missing-backtick-after-role", "See :func:`run for more.\n"),
        ("missing-space-after-literal", "Two ``item``s here.\n"),
        ("unbalanced-inline-literals-delimiters", "Say ``hello`` world`` now.\n"),
        ("directive-with-three-dots", "... versionadded:: 2.0\n"),
        ("directive-missing-colons", ".. note: Read this.\n"),
        ("missing-space-after-role", "Two :class:`Layer`s here.\n"),
        ("role-without-backticks", "See :func:pkg.run here.\n"),
        ("backtick-before-role", "See `:func:`run` here.\n"),
        ("missing-space-in-hyperlink", "See `news<https://example.org>`_ here.\n"),
        ("missing-underscore-after-hyperlink", "See `news <https://example.org>` here.\n"),
        ("missing-underscore-after-hyperlink", "See :download:`news <https://example.org>`_ here.\n"),
        ("role-with-double-backticks", "See :func:``run`` here.\n"),
        ("role-with-extra-backtick", "See :func:`run`` here.\n"),
        ("missing-space-before-role", "See the:func:`run` here.\n"),
        ("missing-space-before-role", "See func:`run` here.\n"),
        ("missing-space-before-default-role", "See the`run` here.\n"),
        ("hyperlink-reference-missing-backtick", "See news <https://example.org>`_ here.\n"),
        ("missing-colon-in-role", "See :func`run` here.\n"),
        ("horizontal-tab", "One\ttwo.\n"),
        ("trailing-whitespace", "One. \n"),
        ("missing-final-newline", "One."),
        ("bad-dedent", "First::\n\n    code\n\n Second::\n\n    code\n"),
        ("dangling-hyphen", "It is thread-\nsafe.\n"),
        ("unnecessary-parentheses", "See :func:`run()` here.\n"),
        ("exclamation-and-tilde", "See :meth:`!~list.pop` here.\n"),
    ],
)
def test_what_sphinx_lint_reports_is_one_finding(lint, name, text):
    assert list(all_checkers[name]("page.rst", tuple(text.splitlines(keepends=True)), None))
    assert len(lint(text, "docs/page_en.rst")) == 1


@pytest.mark.parametrize(
    ("path", "text", "lines"),
    [
        (None, ".. galley-disable-next-line term-nin\n\n您，\n您。\n", [4]),
        (None, ".. galley-disable-next-block term-nin\n\n您，\n您。\n\n您。\n", [6]),
        (None, "您。\n\n.. galley-disable-file\n", []),
        (None, ".. galley-disable-file stray-space, term-nin\n\n您。\n", []),
        (None, ".. galley-disable-file stray-space\n\n您。\n", [3]),
        (None, "您::\n\n    .. galley-disable-file\n", [1]),
        (MARKDOWN, "您，<!-- galley-disable-line term-nin -->\n您。\n", [2]),
        (MARKDOWN, "<!--galley-disable-next-line-->\n您，\n您。\n", [3]),
        (MARKDOWN, "您 `<!-- galley-disable-file -->`\n", [1]),
    ],
)
def test_a_comment_silences_the_rules_it_names_and_only_where_it_says(lint, path, text, lines):
    assert [each.line for each in (lint(text, path) if path else lint(text))] == lines


def test_silencing_a_rule_silences_the_sphinx_warning_that_it_explains(check):
    outcome = check(".. galley-disable-file short-underline\n\n很长的标题\n====\n")
    assert outcome.warnings
    assert outcome.findings == ()


def profile(tmp_path, settings):
    (tmp_path / "own.toml").write_text(f'extends = ["{SITE_PROFILE}"]\n{settings}')
    return str(tmp_path / "own.toml")


def test_a_profile_sets_severities_turns_rules_off_and_adds_terms(lint, tmp_path):
    own = profile(
        tmp_path,
        '[lint.rules]\nterm-nin = "off"\nstray-space = "error"\n'
        '[lint.terms.log-in]\npattern = "登陆"\nreplacement = "登录"\n'
        'en = "Write 登录."\nzh = "应写“登录”。"\n',
    )
    found = lint("请您， 先登陆。\n", profile=own)
    assert [(each.rule, each.severity) for each in found] == [
        ("stray-space", "error"),
        ("term-log-in", "warning"),
    ]


@pytest.mark.parametrize(
    ("settings", "named"),
    [
        ('[lint.rules]\nnonesuch = "off"', "rules.nonesuch"),
        ('[lint.rules]\nterm-nin = "fatal"', "rules.term-nin"),
        ('[lint.terms.nin]\npattern = "("', "terms.nin.pattern"),
        ("[lint]\ncolour = 1", "colour"),
    ],
)
def test_a_bad_lint_setting_is_named(lint, tmp_path, settings, named):
    with pytest.raises(OperatorError, match=named):
        lint("正文。\n", profile=profile(tmp_path, settings))


def test_the_sphinx_profile_has_no_house_style(lint):
    text = ".. py:function:: paddle.add(x)\n\n参数：您有3个。\n"
    found = lint(text, "docs/zh/api/add.rst", profile="sphinx")
    assert rules(found) == ["cjk-latin-spacing"]


def test_a_paste_is_not_judged_by_its_path_and_with_no_repository_its_references_are_not_checked(site_of):
    text = ".. _cn_api_paddle_add:\n\nadd\n---\n\n.. py:function:: paddle.add()\n\n"
    text += ":ref:`a`、:ref:`b`、`c <c.html>`_\n"
    site = site_of({"docs/api/paste_cn.rst": text})
    page = replace(page_at(site, "docs/api/paste_cn.rst"), placed=False, has_repository=False)
    found = lint_page(page, site.profile, site.ask)
    assert {each.severity for each in found} == {Severity.HINT}
    assert rules(found).count("unknown-label") == 1


def test_a_flood_of_one_mistake_is_cut_short_and_says_so(lint):
    found = lint("您。\n\n" * (MOST_FINDINGS + 5))
    assert len(found) == MOST_FINDINGS
    assert found[-1].message.en.endswith("There are more on this page.")


@pytest.mark.parametrize(
    ("base", "head", "new"),
    [
        ("请您坐。\n", "新的一段。\n\n请您坐。\n", [False]),
        ("请您坐。\n", "那就请您快坐下。\n", [False]),
        ("请您坐。\n", "给您茶。\n\n请您坐。\n", [True, False]),
        ("请您坐。\n", "请您坐。\n\n请您坐。\n", [False, True]),
        ("读取PNG。\n", "读取 PNG，再写入JPG。\n", [True]),
        ("保存模型\n====\n", "保存整个模型\n====\n", [False]),
        ("见 :ref:`a`。\n", "见 :ref:`b`。\n", [True]),
        ("正文。\n", "请您坐。\n", [True]),
    ],
)
def test_a_finding_is_new_unless_the_base_has_it_wherever_it_moved(lint, base, head, new):
    assert [each.new for each in mark_new(lint(head), head, lint(base), base)] == new
