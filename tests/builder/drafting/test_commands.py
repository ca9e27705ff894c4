import pytest
from docutils import nodes
from docutils.core import publish_doctree

from builder.core.errors import InputError
from builder.core.text import Format
from builder.drafting.commands import fit_underline, realign_table


def edited(text, edit):
    lines = text.split("\n")
    lines[edit.line - 1 : edit.end_line] = [edit.text + lines[edit.end_line - 1][edit.end_column - 1 :]]
    return "\n".join(lines)


@pytest.mark.parametrize(
    ("text", "line", "fitted"),
    [
        ("中文标题\n====\n\n正文", 1, "中文标题\n========\n\n正文"),
        ("𠮷 abc\n--------------\n", 2, "𠮷 abc\n------\n"),
        ("==\n上下都有\n==\n", 1, "========\n上下都有\n========\n"),
        ("参数\n::::\n\n返回结果\n", 4, "参数\n::::\n\n返回结果\n::::::::\n"),
        ("第一\n====\n第二个\n==\n", 3, "第一\n====\n第二个\n======\n"),
    ],
)
def test_an_underline_is_fitted_by_display_width(text, line, fitted):
    assert edited(text, fit_underline(text, line)) == fitted


@pytest.mark.parametrize(
    "table",
    [
        "+---+---+\n| 名称 | 𠮷 |\n+===+===+\n| x | 很长的说明 |\n+---+---+",
        "===  ===\n名称  𠮷\n===  ===\nx   很长的说明\n===  ===",
    ],
)
def test_docutils_reads_every_cell_of_a_realigned_table(table):
    text = ".. note::\n\n    " + table.replace("\n", "\n    ") + "\n\n后文\n"
    aligned = edited(text, realign_table(text, 4, Format.RST))
    cells = [cell.astext() for cell in publish_doctree(aligned).findall(nodes.entry)]
    assert cells == ["名称", "𠮷", "x", "很长的说明"]
    assert edited(aligned, realign_table(aligned, 4, Format.RST)) == aligned


def test_a_markdown_table_keeps_its_alignment_marks_and_escaped_bars():
    text = "前文\n\n|名称|b|\n|:-|-:|\n|a\\|b|说明|\n|短|\n"
    aligned = "前文\n\n| 名称 | b    |\n| :--- | ---: |\n| a\\|b | 说明 |\n| 短   |      |\n"
    assert edited(text, realign_table(text, 5, Format.MARKDOWN)) == aligned


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        ("正文\n", 1, "in a table"),
        ("正文\n", 99, "in a table"),
        ("+---+---+\n| 跨列   |\n+---+---+\n", 2, "none may span"),
        ("|" * 30_000, 1, "too large"),
    ],
    ids=["prose", "no-line", "span", "huge"],
)
def test_what_cannot_be_aligned_is_refused_with_the_cause(text, line, cause):
    with pytest.raises(InputError, match=cause):
        realign_table(text, line, Format.RST)


@pytest.mark.parametrize("line", [2, 3, 4])
def test_a_conflicts_divider_is_not_fitted_as_an_underline(line):
    with pytest.raises(InputError, match="conflict"):
        fit_underline("<<<<<<< draft\n我的一段文字。\n=======\n他们的。\n>>>>>>> base\n", line)
