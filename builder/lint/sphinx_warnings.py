"""Sphinx's warnings that no rule explains, reworded and given a span."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from urllib.parse import unquote

from builder.core.findings import Severity, SphinxWarning
from builder.core.messages import Message, sentences
from builder.core.text import shown
from builder.lint.page import Page
from builder.lint.rule import Problem, Rule
from builder.lint.unchecked import depends_on_versions, lacked_name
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
_NO_DOMAIN = re.compile(r"unknown (?:role|directive) name: (\S+)")
_FROM_AN_INCLUDE = re.compile(r"([^\n:]+):(\d+): (.+)", re.DOTALL)  # as the built-in engine words it
_HTML_ANCHOR = re.compile(r"""\s(?:id|name) ?= ?["']?([^\s"'<>]{1,200})""")
_LEFT_TO_BROWSER = Message(
    "MyST does not resolve a link to a built page or an HTML anchor, and leaves it to the browser."
)
_NEEDS_AN_ANCHOR = Message("If it has, myst_heading_anchors in conf.py must reach that heading's level.")

# Each is a pattern and its rewording, in which {subject} and {detail} are its groups.
_REWORDINGS = [
    (re.compile(pattern, re.DOTALL), message)
    for pattern, message in [
        (
            r'Unknown directive type:? ["\']([^"\']+)',
            Message("There is no directive “{subject}”, so this block is left out."),
        ),
        (r'Unknown interpreted text role "([^"]+)', Message("There is no role “{subject}”.")),
        (
            r'Error in "([^"]+)" directive:\s+unknown option: "([^"]+)',
            Message("The directive “{subject}” has no option “{detail}”, so this block is left out."),
        ),
        (
            r'Error in "([^"]+)" directive:\s+no content permitted',
            Message("The directive “{subject}” takes no content. Unindent the text below it."),
        ),
        (
            r'Error in "([^"]+)" directive:\s+(.*)',
            Message("The directive “{subject}” is written wrongly, so it is left out: {detail}"),
        ),
        (
            r'The "([^"]+)" directive raised (.*)',
            Message("The directive “{subject}” crashes as it is written, which stops Sphinx: {detail}"),
        ),
        (
            r'Unknown target name: "([^"]+)',
            Message("“{subject}_” reads as a link, but no target has that name."),
        ),
        (
            r'Duplicate explicit target name: "([^"]+)',
            Message("Two links or labels are named “{subject}”. End such a link with two underscores."),
        ),
        (
            r'Undefined substitution referenced: "([^"]+)',
            Message(
                "“|{subject}|” reads as a substitution, but none is defined. Escape the bars or use :math:."
            ),
        ),
        (
            r"Inline (.+?) start-string without end-string",
            Message("Inline markup ({subject}) opens in this paragraph and never closes."),
        ),
        (
            r"duplicate object description of ([\w.]+), other instance in ([^,]+)",
            Message("{subject} is also described in {detail}."),
        ),
        (
            r"could not parse arglist \(.*\): (.*)",
            Message("The signature's parameters are not valid Python: {subject}"),
        ),
        (r"undefined label: '([^']+)", Message("No page defines the label “{subject}”.")),
        (
            r"A title or caption not found: '([^']+)",
            Message(
                "The label “{subject}” stands before no title, so this reference needs a text of its own."
            ),
        ),
        (r"term not in glossary: '([^']+)", Message("No glossary has the term “{subject}”.")),
        (r"citation not found: (.+)", Message("No page defines the citation [{subject}].")),
        (r"equation not found: (.+)", Message("No equation has the label “{subject}”.")),
        (
            r"numfig is disabled",
            Message(
                "This site does not number figures (numfig is off), so :numref: is shown as text. Use :ref:."
            ),
        ),
        (
            r"(?:unknown document|nonexisting document|Unknown source document):? '([^']+)",
            Message("There is no page “{subject}”."),
        ),
        (
            r"cross-reference target not found: '([^']+)",
            Message("The link “{subject}” leads to no page or heading."),
        ),
        (
            r"local id not found in doc '([^']*)': '([^']+)",
            Message("The page {subject} has no heading “{detail}”."),
        ),
        (
            r"image file not readable: (.*%[0-9A-F]{2}.*)",
            Message(
                "Sphinx cannot find the picture “{subject}”, since Markdown percent-encodes the spaces "
                "and non-ASCII characters in its path. Use ASCII names with no spaces, or the image "
                "directive."
            ),
        ),
        (r"image file not readable: (.+)", Message("The picture {subject} is missing.")),
        (
            r"Pygments lexer name '([^']+)' is not known",
            Message("“{subject}” is not a language that can be highlighted."),
        ),
        (
            r'as "([^"]+)" resulted in an error at token: (.{1,12}?)\. Retrying',
            Message("This code is not valid {subject} (at {detail}), so it may be highlighted wrongly."),
        ),
        (r"Malformed table", Message("This table's borders do not line up, so it is left out.")),
        (
            r"Title overline|Title underline|Missing matching underline|Incomplete section title",
            Message("This title's lines do not match its text or each other."),
        ),
        (r"Unexpected section title", Message("A title cannot stand inside an indented block.")),
        (r"Unexpected indentation", Message("This line is indented without a blank line before it.")),
        (
            r"ends without a blank line",
            Message(
                "A blank line must come between this line and the block above.", context="a warning of Sphinx"
            ),
        ),
        (
            r"Non-consecutive header level increase; (H\d) to (H\d)",
            Message("This heading jumps from {subject} to {detail}."),
        ),
        (
            r"may not (?:begin|end) with a transition|adjacent transitions|Transition must",
            Message("A horizontal rule must have text both above and below it."),
        ),
        (
            r"doesn't have a title: no link will be generated",
            Message("A page in this toctree has no title, so it gets no link."),
        ),
        (r"Footnote \[(.+?)\] is not referenced", Message("Nothing refers to the footnote [{subject}].")),
        (r"Citation \[(.+?)\] is not referenced", Message("Nothing refers to the citation [{subject}].")),
    ]
]


def reworded(text: str) -> tuple[Message, list[str]]:
    """The message, and the words of the page that it may be about."""
    text = _CATEGORY.sub("", text.strip())
    for pattern, message in _REWORDINGS:
        if found := pattern.search(text):
            parts = [shown(unquote(part).partition("\n\n")[0]) for part in found.groups()]
            return message.with_values(**dict(zip(("subject", "detail"), parts, strict=False))), parts[::-1]
    brief = " ".join(text.partition("\n\n")[0].split())[:_LONGEST_WARNING]
    return Message("Sphinx says: {brief}", brief=brief), _QUOTED.findall(brief)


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


def severity_of(warning: SphinxWarning) -> Severity:
    return Severity.HINT if _HIGHLIGHTING.search(warning.text) else warning.severity


def _near(page: Page, warning: SphinxWarning, block: Span) -> Span:
    """docutils often counts one line too many or too few."""
    above, below = (page.positions.file_line(warning.line + step) for step in (-1, 1))
    return Span(min(above.start, block.start), max(below.end, block.end))


def without_wrong_guesses(
    page: Page, warnings: Sequence[SphinxWarning], found: Sequence[tuple[Rule, Problem]]
) -> list[tuple[Rule, Problem]]:
    """An extension can define any name, so a rule that guesses needs a warning that says the same."""
    blocks = _Blocks(page)
    confirming = {
        rule.name: [
            (said, _near(page, warning, blocks.around(page.positions.file_line(warning.line))))
            for warning in warnings
            if rule.explains and (said := rule.explains.search(warning.text))
        ]
        for rule in {rule.name: rule for rule, _ in found if rule.guesses}.values()
    }
    return [
        (rule, problem)
        for rule, problem in found
        if not rule.guesses
        or any(_is_about(page, said, problem, near) for said, near in confirming[rule.name])
    ]


def _each_once(warnings: Sequence[SphinxWarning]) -> list[SphinxWarning]:
    """Sphinx warns twice of markup from an unknown domain, and first with no line."""
    named = {name.lower() for each in warnings for name in _QUOTED.findall(each.text.partition("\n")[0])}
    return [
        each
        for each in dict.fromkeys(warnings)
        if not ((said := _NO_DOMAIN.match(each.text)) and said[1] in named)
    ]


def _reworded_with_its_file(text: str) -> tuple[Message, list[str]]:
    if not (included := _FROM_AN_INCLUDE.fullmatch(text)):
        return reworded(text)
    path, line, said = included.groups()
    message = Message("In {path}, line {line}: {problem}", path=path, line=line, problem=reworded(said)[0])
    return message, [path.rpartition("/")[2]]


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
    for warning in _each_once(warnings):
        line = page.positions.file_line(warning.line)
        block = blocks.around(line)
        near = _near(page, warning, block)
        if not any(
            _is_about(page, said, problem, near)
            for pattern, problems in explainers.items()
            if (said := pattern.search(warning.text))
            for problem in problems
        ):
            message, words = _reworded_with_its_file(warning.text)
            if not page.document.read(line).strip() and warning.line > 1:
                line = page.positions.file_line(warning.line - 1)
            severity = severity_of(warning)
            if (link := _UNRESOLVED.search(warning.text)) and _is_for_the_browser(link[1], anchors):
                message, severity = _LEFT_TO_BROWSER, Severity.HINT
            if page.input.vocabulary and "local id not found" in warning.text:
                message = sentences(message, _NEEDS_AN_ANCHOR)
            if depends_on_versions(page, warning):
                caveat = Message(
                    "Not checked: the project's versions of Sphinx and its extensions may accept this."
                )
                message, severity = sentences(caveat, message), Severity.HINT
            lacks = None if message is _LEFT_TO_BROWSER else lacked_name(page, warning)
            yield Problem(_span(page, line, block, words, taken), message, severity=severity, lacks=lacks)
