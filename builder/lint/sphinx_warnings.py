"""Sphinx's warnings that no rule explains, reworded and given a span."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from urllib.parse import unquote

from builder.core.findings import Severity, SphinxWarning
from builder.core.messages import Message
from builder.lint.page import Page
from builder.lint.rule import Problem, Rule, shown
from builder.markup.document import Kind, Span
from builder.markup.scan import normalise_label

SPHINX = "sphinx"
_LONGEST_WARNING = 400
_QUOTED = re.compile(r"""['"“]([^'"”\n]{1,200})['"”]""")
_SOURCE_SUFFIX = re.compile(r"\.(?:rst|md|ipynb)$")
_CATEGORY = re.compile(r" \[[a-z_.]+\]$")
# The code is shown all the same.
_HIGHLIGHTING = re.compile("Pygments lexer name|Lexing literal_block")
_UNRESOLVED = re.compile(r"cross-reference target not found: '([^']+)")
_HTML_ANCHOR = re.compile(r"""\s(?:id|name) ?= ?["']?([^\s"'<>]{1,200})""")
_LEFT_TO_BROWSER = Message(
    "MyST does not resolve a link to a built page or an HTML anchor, and leaves it to the browser.",
    "MyST 不解析指向 HTML 页面或 HTML 锚点的链接，这类链接由浏览器处理。",
)

# Each is a pattern and its rewording, in which {0} and {1} are its groups.
_REWORDINGS = [
    (re.compile(pattern, re.DOTALL), Message(en, zh))
    for pattern, en, zh in [
        (
            r'Unknown directive type:? ["\']([^"\']+)',
            "There is no directive “{0}”, so this block is left out.",
            "没有名为“{0}”的指令，整块内容不会显示。",
        ),
        (r'Unknown interpreted text role "([^"]+)', "There is no role “{0}”.", "没有名为“{0}”的角色。"),
        (
            r'Error in "([^"]+)" directive:\s+unknown option: "([^"]+)',
            "The directive “{0}” has no option “{1}”, so this block is left out.",
            "指令“{0}”没有“{1}”选项，整块内容不会显示。",
        ),
        (
            r'Error in "([^"]+)" directive:\s+no content permitted',
            "The directive “{0}” takes no content. Unindent the text below it.",
            "指令“{0}”不能带内容，请取消下方文字的缩进。",
        ),
        (
            r'Error in "([^"]+)" directive:\s+(.*)',
            "The directive “{0}” is written wrongly, so it is left out: {1}",
            "指令“{0}”写法有误，不会显示：{1}",
        ),
        (
            r'Unknown target name: "([^"]+)',
            "“{0}_” reads as a link, but no target has that name.",
            "“{0}_”会被当作链接，但没有这个链接目标。",
        ),
        (
            r'Duplicate explicit target name: "([^"]+)',
            "Two links or labels are named “{0}”. End such a link with two underscores.",
            "有两个链接或标签都叫“{0}”，这类链接请以两个下划线结尾。",
        ),
        (
            r'Undefined substitution referenced: "([^"]+)',
            "“|{0}|” reads as a substitution, but none is defined. Escape the bars or use :math:.",
            "“|{0}|”会被当作替换引用，但没有定义，请转义竖线或改用 :math:。",
        ),
        (
            r"Inline (.+?) start-string without end-string",
            "Inline markup ({0}) opens in this paragraph and never closes.",
            "本段的行内标记（{0}）只有开始，没有结束。",
        ),
        (
            r"duplicate object description of ([\w.]+), other instance in ([^,]+)",
            "{0} is also described in {1}.",
            "{0} 在 {1} 中已有说明。",
        ),
        (
            r"could not parse arglist \(.*\): (.*)",
            "The signature's parameters are not valid Python: {0}",
            "API 声明的参数不符合 Python 语法：{0}",
        ),
        (r"undefined label: '([^']+)", "No page defines the label “{0}”.", "没有页面定义标签“{0}”。"),
        (
            r"A title or caption not found: '([^']+)",
            "The label “{0}” stands before no title, so this reference needs a text of its own.",
            "标签“{0}”后面没有标题，引用时需要自己给出文字。",
        ),
        (r"term not in glossary: '([^']+)", "No glossary has the term “{0}”.", "术语表中没有“{0}”。"),
        (r"citation not found: (.+)", "No page defines the citation [{0}].", "没有页面定义文献 [{0}]。"),
        (r"equation not found: (.+)", "No equation has the label “{0}”.", "没有公式使用标签“{0}”。"),
        (
            r"numfig is disabled",
            "This site does not number figures (numfig is off), so :numref: is shown as text. Use :ref:.",
            "网站没有为图表编号（未开启 numfig），:numref: 会显示成普通文字，请改用 :ref:。",
        ),
        (
            r"(?:unknown document|nonexisting document|Unknown source document):? '([^']+)",
            "There is no page “{0}”.",
            "页面“{0}”不存在。",
        ),
        (
            r"cross-reference target not found: '([^']+)",
            "The link “{0}” leads to no page or heading.",
            "链接“{0}”没有指向任何页面或标题。",
        ),
        (
            r"local id not found in doc '([^']*)': '([^']+)",
            "The page {0} has no heading “{1}”.",
            "页面 {0} 中没有标题“{1}”。",
        ),
        (
            r"image file not readable: (.*%[0-9A-F]{2}.*)",
            "Sphinx cannot find the picture “{0}”, since Markdown percent-encodes the spaces and non-ASCII "
            "characters in its path. Use ASCII names with no spaces, or the image directive.",
            "Markdown 会把路径中的空格和中文等非 ASCII 字符转成百分号编码，因此 Sphinx 找不到图片“{0}”。"
            "请改用不含空格的英文名称，或使用 image 指令。",
        ),
        (r"image file not readable: (.+)", "The picture {0} is missing.", "找不到图片 {0}。"),
        (
            r"Pygments lexer name '([^']+)' is not known",
            "“{0}” is not a language that can be highlighted.",
            "“{0}”不是可以高亮的语言。",
        ),
        (
            r'as "([^"]+)" resulted in an error at token: (.{1,12}?)\. Retrying',
            "This code is not valid {0} (at {1}), so it may be highlighted wrongly.",
            "这段代码不是有效的 {0}（{1} 处），高亮可能出错。",
        ),
        (
            r"Malformed table",
            "This table's borders do not line up, so it is left out.",
            "表格的边框没有对齐，整个表格不会显示。",
        ),
        (
            r"Title overline|Title underline|Missing matching underline|Incomplete section title",
            "This title's lines do not match its text or each other.",
            "标题的上下划线与文字或彼此不匹配。",
        ),
        (
            r"Unexpected section title",
            "A title cannot stand inside an indented block.",
            "标题不能出现在缩进的内容里。",
        ),
        (
            r"Unexpected indentation",
            "This line is indented without a blank line before it.",
            "这一行有缩进，但前面没有空行。",
        ),
        (
            r"ends without a blank line",
            "A blank line must come between this line and the block above.",
            "这一行与上面的内容之间需要空行。",
        ),
        (
            r"Non-consecutive header level increase; (H\d) to (H\d)",
            "This heading jumps from {0} to {1}.",
            "标题级别从 {0} 直接跳到了 {1}。",
        ),
        (
            r"may not (?:begin|end) with a transition|adjacent transitions|Transition must",
            "A horizontal rule must have text both above and below it.",
            "分隔线的上方和下方都必须有正文。",
        ),
        (
            r"doesn't have a title: no link will be generated",
            "A page in this toctree has no title, so it gets no link.",
            "目录中的某个页面没有标题，因此不会生成链接。",
        ),
        (
            r"Footnote \[(.+?)\] is not referenced",
            "Nothing refers to the footnote [{0}].",
            "脚注 [{0}] 没有被引用。",
        ),
        (
            r"Citation \[(.+?)\] is not referenced",
            "Nothing refers to the citation [{0}].",
            "文献 [{0}] 没有被引用。",
        ),
    ]
]


def _reworded(text: str) -> tuple[Message, list[str]]:
    """The message, and the words of the page that it may be about."""
    text = _CATEGORY.sub("", text.strip())
    for pattern, message in _REWORDINGS:
        if found := pattern.search(text):
            parts = [shown(unquote(part).partition("\n\n")[0]) for part in found.groups()]
            return Message(message.en.format(*parts), message.zh.format(*parts)), parts[::-1]
    brief = " ".join(text.partition("\n\n")[0].split())[:_LONGEST_WARNING]
    return Message(f"Sphinx says: {brief}", f"Sphinx 报告：{brief}"), _QUOTED.findall(brief)


class _Blocks:
    """Sphinx names a line of the paragraph, table or directive at fault, seldom the very one."""

    def __init__(self, page: Page) -> None:
        self.document = page.document
        wholes = (Kind.TABLE, Kind.CODE, Kind.MATH)
        self.blocks = sorted(
            (block.start, block.end)
            for block in self.document.blocks
            if block.kind in wholes or not block.children or block.name == "csv-table"
            if not any(each.kind is Kind.TABLE or each.name == "csv-table" for each in block.ancestors())
        )

    def around(self, line: Span) -> Span:
        index = bisect_right(self.blocks, (line.end, line.end))
        start, end = self.blocks[index - 1] if index else line
        return Span(min(start, line.start), max(end, line.end)) if end >= line.start else line


def _is_about(page: Page, said: re.Match[str], problem: Problem, near: Span) -> bool:
    start, end = problem.reach or problem.span
    names = [name for group, name in said.groupdict().items() if name and group.startswith("name")]
    if not names:
        return start <= near.end and near.start <= end
    # Sphinx may place a warning about a name or a file on no line at all.
    return _bare(names[0]) == _bare(page.text[start:end])


def _bare(name: str) -> str:
    """A name or path as both Sphinx and the author would give it."""
    name = normalise_label(unquote(name).replace("\\", "")).partition("#")[0].rstrip("/")
    return _SOURCE_SUFFIX.sub("", name.rpartition("/")[2]).strip("`_|")


def _span(page: Page, line: Span, block: Span, words: list[str], taken: set[Span]) -> Span:
    for word in filter(None, words):
        for found in re.finditer(
            rf"{re.escape(word)}(?![.-]?[A-Za-z0-9])", page.text[line.start : block.end], re.IGNORECASE
        ):
            span = Span(line.start + found.start(), line.start + found.end())
            if span not in taken:
                taken.add(span)
                return span
    written = page.document.read(line)
    start = line.end - len(written.lstrip())
    return Span(start, start + len(written.strip()))


def _is_for_the_browser(target: str, anchors: set[str]) -> bool:
    """If such a link is dead, `dead-link` has said so already."""
    return unquote(target) in anchors or ".html" in target or "://" in target


def unexplained(
    page: Page, warnings: Sequence[SphinxWarning], found: Sequence[tuple[Rule, Problem]]
) -> Iterator[Problem]:
    explainers: dict[re.Pattern[str], list[Problem]] = {}
    for rule, problem in found:
        if rule.explains:
            explainers.setdefault(rule.explains, []).append(problem)
    blocks = _Blocks(page)
    taken: set[Span] = set()
    anchors = set(_HTML_ANCHOR.findall(page.text))
    for warning in dict.fromkeys(warnings):
        line = page.positions.file_line(warning.line)
        block = blocks.around(line)
        # docutils often counts one line too many or too few.
        near = Span(
            page.positions.file_line(warning.line - 1).start, page.positions.file_line(warning.line + 1).end
        )
        near = Span(min(near.start, block.start), max(near.end, block.end))
        if not any(
            _is_about(page, said, problem, near)
            for pattern, problems in explainers.items()
            if (said := pattern.search(warning.text))
            for problem in problems
        ):
            message, words = _reworded(warning.text)
            if not page.document.read(line).strip() and warning.line > 1:
                line = page.positions.file_line(warning.line - 1)
            severity = Severity.HINT if _HIGHLIGHTING.search(warning.text) else warning.severity
            if (link := _UNRESOLVED.search(warning.text)) and _is_for_the_browser(link[1], anchors):
                message, severity = _LEFT_TO_BROWSER, Severity.HINT
            yield Problem(_span(page, line, block, words, taken), message, severity=severity)
