"""RST's block structure, read as docutils reads it."""

import re

from builder.markup import rst_names as names
from builder.markup import rst_tables as tables
from builder.markup.document import (
    MACRO,
    Block,
    Document,
    Flaw,
    Formula,
    Kind,
    Line,
    Link,
    Run,
    Span,
    own_text,
)
from builder.markup.rst_inline import scan_rst
from builder.markup.rst_lines import Lines, blank_after, indented_end, margin_of, split_lines, trimmed
from builder.markup.scan import normalise_label

BULLET = re.compile(r"[-+*•‣⁃](?:[ \t]+|$)")
ENUMERATOR = re.compile(r"(\()?(\d{1,9}|[a-zA-Z#]|[ivx]{2,5}|[IVX]{2,5})(?(1)\)|[.)])(?:[ \t]+|$)")
ADORNMENT = re.compile(r"([!-/:-@\[-`{-~])\1*+")
DIRECTIVE = re.compile(r"\.\.[ \t]+([^\W_]++(?>(?:[-._+:][^\W_]++)*)) ?::(?:[ \t]+|$)")
_FIELD = re.compile(r":(?![: ])((?>(?:[^:\\]|\\.|:(?![ `]|$))*))(?<! ):(?:[ \t]+|$)")
_EXPLICIT = re.compile(r"(?:\.\.|__)(?:[ \t]+|$)")
_TARGET = re.compile(r"\.\.[ \t]+_(?:`([^`]+)`|((?>(?:[^:\\]|\\.|:(?![ \t]|$))+))):(?:[ \t]+|$)")
_FOOTNOTE = re.compile(r"\.\.[ \t]+\[[^\]\s]+\](?:[ \t]+|$)")
_SUBSTITUTION = re.compile(r"\.\.[ \t]+\|([^|]+)\|")
_LINE_BLOCK = re.compile(r"\|(?:[ \t]+|$)")
_DOCTEST = re.compile(r">>>(?: |$)")
_OPTION = re.compile(r"(?:--?|/)[A-Za-z][\w-]*+(?:[ =][\w<>-]++)?(?>(?:, -\S++(?: [\w<>-]++)?)*)  +")
# Deeper blocks are left unread, so that the work stays linear.
_DEEPEST = 24
# docutils takes a shorter line of punctuation for text, unless it spans the title.
_SHORTEST_RULE = 4


def _counts_on(one: re.Match[str], other: re.Match[str]) -> bool:
    if one[2].isdigit() and other[2].isdigit():
        return other[0].strip() == one[0].strip().replace(one[2], str(int(one[2]) + 1))
    if len(one[2] + other[2]) == 2 and (one[2] + other[2]).isalpha():  # else they may be initials
        return ord(other[2]) == ord(one[2]) + 1
    return other[2] == "#" or one[2].isdigit() == other[2].isdigit()


class _Parser:
    def __init__(self, text: str, macros: re.Pattern[str]) -> None:
        self.text = text
        self.document = Document(text, is_rst=True, macros=macros)
        self.styles: list[str] = []
        self.level = 0
        self.depth = 0

    def match(self, pattern: re.Pattern[str], line: Line) -> re.Match[str] | None:
        return pattern.match(self.text, line.start, line.end)

    def is_adornment(self, line: Line) -> bool:
        return bool(ADORNMENT.fullmatch(self.text, line.start, line.end))

    def flaw(self, kind: str, line: Line, subject: Block | None = None) -> None:
        self.document.flaws.append(Flaw(kind, Span(line.start, line.end), subject))

    def run(self, lines: Lines, block: Block) -> None:
        text = own_text(self.text, lines)
        self.document.add_run(Run(lines, block, text, *scan_rst(text, lines[0].start)))

    def body(self, lines: Lines, parent: Block | None, column: int | None = None) -> None:
        if self.depth > _DEEPEST:
            if filled := trimmed(lines):
                self.flaw("unread", filled[0])
            return
        self.depth += 1
        column = margin_of(lines) if column is None else column
        index = 0
        while index < len(lines):
            line = lines[index]
            if line.start == line.end:
                index += 1
            elif line.column > column:
                end = indented_end(lines, index, column + 1)
                quote = self.document.add(Kind.QUOTE, lines[index:end], parent)
                self.body(quote.lines, quote)
                index = self.finish(quote, lines, end)
            else:
                index = self.block(lines, index, parent)
        self.depth -= 1

    def finish(self, block: Block, lines: Lines, end: int, sibling: re.Pattern[str] | None = None) -> int:
        """A blank line must follow a block, unless another of its kind does."""
        if end < len(lines) and (line := lines[end]).start != line.end:
            is_sibling = sibling and line.column == block.lines[0].column and self.match(sibling, line)
            if not is_sibling and not self.match(self.document.macros, line):
                self.flaw("unindent", line, block)
        return end

    def hanging(self, block: Block, start: int) -> Lines:
        """A block's content, which opens at `start` on its first line and goes on indented."""
        first, rest = block.lines[0], block.lines[1:]
        return [Line(start, first.end, margin_of(rest)), *rest]

    def block(self, lines: Lines, index: int, parent: Block | None) -> int:
        line = lines[index]
        if not self.text[line.start].isascii() and not self.match(BULLET, line):
            return self.text_block(lines, index, parent)
        if marker := self.match(BULLET, line) or self.enumerator(lines, index):
            return self.item(lines, index, parent, marker)
        if self.match(_EXPLICIT, line):
            return self.explicit(lines, index, parent)
        if marker := self.match(_FIELD, line) or self.match(_OPTION, line):
            end = indented_end(lines, index + 1, line.column + 1)
            field = self.document.add(Kind.FIELD, lines[index:end], parent, marker[0].strip(": \t"))
            self.body(self.hanging(field, marker.end()), field)
            return self.finish(field, lines, end, marker.re)
        if self.match(self.document.macros, line):  # it is expanded with a blank line on each side
            self.document.add(Kind.OTHER, [line], parent, MACRO)
            return index + 1
        if self.match(_DOCTEST, line):
            end = blank_after(lines, index)
            self.document.add(Kind.CODE, lines[index:end], parent, "pycon").verbatim = lines[index:end]
            return end
        if marker := self.match(_LINE_BLOCK, line):
            end = index + 1
            while end < len(lines) and lines[end].start != lines[end].end and lines[end].column > line.column:
                end += 1
            verse = self.document.add(Kind.OTHER, lines[index:end], parent, "|")
            if content := trimmed(self.hanging(verse, marker.end())):
                self.run(content, verse)
            return self.finish(verse, lines, end, _LINE_BLOCK)
        source = self.text[line.start : line.end]
        if source.startswith("+-") and tables.GRID_BORDER.fullmatch(source):
            return self.grid_table(lines, index, parent)
        if source[0] == "=" and " " in source and tables.SIMPLE_BORDER.fullmatch(source):
            return self.simple_table(lines, index, parent)
        if self.is_adornment(line) and (end := self.overlined(lines, index, parent)):
            return end
        return self.text_block(lines, index, parent)

    def enumerator(self, lines: Lines, index: int) -> re.Match[str] | None:
        marker = self.match(ENUMERATOR, lines[index])
        if not marker or index + 1 == len(lines):
            return marker
        following = lines[index + 1]
        if following.start == following.end or following.column > lines[index].column:
            return marker
        second = self.match(ENUMERATOR, following)
        return marker if second and _counts_on(marker, second) else None

    def item(self, lines: Lines, index: int, parent: Block | None, marker: re.Match[str]) -> int:
        line = lines[index]
        column = len((" " * line.column + marker[0]).expandtabs())
        empty = marker.end() == line.end
        end = indented_end(lines, index + 1, line.column + 1 if empty else column)
        item = self.document.add(Kind.ITEM, lines[index:end], parent, marker[0].strip())
        item.argument = Span(marker.end(), line.end)
        self.body([Line(marker.end(), line.end, column), *item.lines[1:]], item)
        if end == len(lines) or marker.re is BULLET:
            same = end < len(lines) and self.text.startswith(item.name, lines[end].start)
        else:
            following = self.enumerator(lines, end)
            same = following is not None and _counts_on(marker, following)
        return self.finish(item, lines, end, marker.re if same else None)

    def overlined(self, lines: Lines, index: int, parent: Block | None) -> int:
        """A transition or a title with an overline; 0 if the line is only text."""
        line, following = lines[index], lines[index + 1 : index + 3]
        long = line.end - line.start >= _SHORTEST_RULE
        if len(following) == 2 and following[0].start != following[0].end:
            over, under = self.document.read(line), self.document.read(following[1])
            if over == under and (long or len(over) >= tables.width(self.document.read(following[0]))):
                self.title(lines[index : index + 3], parent)
                return index + 3
        if not long:
            return 0
        rule = self.document.add(Kind.OTHER, [line], parent, "transition")
        if following and following[0].start != following[0].end:
            self.flaw("overline", line, rule)
        return index + 1

    def title(self, lines: Lines, parent: Block | None) -> None:
        words, underline = lines[-2], lines[-1]
        style = self.text[underline.start] * (len(lines) - 1)
        title = self.document.add(Kind.TITLE, lines, parent, style)
        title.argument = Span(words.start, words.end)
        self.run([words], title)
        if parent and parent.name not in names.OBJECT_DIRECTIVES and parent.name != "only":
            self.flaw("nested-title", words, title)
            return
        needed = tables.width(self.document.read(words)) + words.column - underline.column
        if underline.end - underline.start < needed:
            self.flaw("short-underline", underline, title)
        title.level = self.styles.index(style) + 1 if style in self.styles else len(self.styles) + 1
        if parent:
            return
        if title.level > self.level + 1:
            self.flaw("title-level", underline, title)
            return
        if style not in self.styles:
            self.styles.append(style)
        self.level = title.level

    def goes_on(self, lines: Lines, index: int) -> bool:
        return (
            index < len(lines)
            and (line := lines[index]).start != line.end
            and not self.match(self.document.macros, line)
        )

    def text_block(self, lines: Lines, index: int, parent: Block | None) -> int:
        line, end = lines[index], index + 1
        if self.goes_on(lines, end):
            second = lines[end]
            if second.column > line.column:
                return self.definition(lines, index, parent)
            if self.is_adornment(second):
                length = second.end - second.start
                if length >= _SHORTEST_RULE or length >= tables.width(self.document.read(line)):
                    self.title([line, second], parent)
                    return index + 2
                if self.text[second.start] in "=-~^:'\"*+#" and self.document.read(second) != "::":
                    self.flaw("short-underline", second, Block(Kind.TITLE, [line, second], parent))
        while self.goes_on(lines, end) and lines[end].column == line.column:
            end += 1
        paragraph = self.document.add(Kind.PARAGRAPH, lines[index:end], parent)
        self.run(paragraph.lines, paragraph)
        if self.goes_on(lines, end) and not (
            parent and parent.name == "glossary"
        ):  # terms may share an entry
            self.flaw("indent", lines[end], paragraph)
        if not self.text.endswith("::", line.start, paragraph.end):
            return end
        return self.literal_block(lines, end, paragraph)

    def literal_block(self, lines: Lines, index: int, paragraph: Block) -> int:
        end = indented_end(lines, index, paragraph.lines[0].column + 1)
        while end == index < len(lines) and lines[index].start == lines[index].end:
            end = index = index + 1
        if end == index < len(lines) and self.match(ADORNMENT, lines[index]):
            quote = self.text[lines[index].start]  # the same punctuation opens each line
            while end < len(lines) and self.text.startswith(quote, lines[end].start, lines[end].end):
                end += 1
        if not (content := trimmed(lines[index:end])):
            self.flaw("no-literal", Line(paragraph.end - 2, paragraph.end, 0), paragraph)
            return end
        code = self.document.add(Kind.CODE, content, paragraph.parent)
        code.verbatim = content
        return self.finish(code, lines, end)

    def definition(self, lines: Lines, index: int, parent: Block | None) -> int:
        line = lines[index]
        end = indented_end(lines, index + 1, line.column + 1)
        definition = self.document.add(Kind.DEFINITION, lines[index:end], parent)
        self.run([line], self.document.add(Kind.PARAGRAPH, [line], definition, "term"))
        self.body(definition.lines[1:], definition)
        if end + 1 < len(lines):
            term, below = lines[end], lines[end + 1]
            opens_block = any(self.match(each, term) for each in (BULLET, ENUMERATOR, _EXPLICIT, _FIELD))
            if below.start != below.end and below.column > line.column and not opens_block:
                return end
        return self.finish(definition, lines, end)

    def explicit(self, lines: Lines, index: int, parent: Block | None) -> int:
        line = lines[index]
        end = indented_end(lines, index + 1, line.column + 1)
        unbroken = blank_after(lines[index:end], 0) + index
        if marker := self.match(DIRECTIVE, line):
            block = self.document.add(Kind.DIRECTIVE, lines[index:end], parent, marker[1].lower())
            block.argument = Span(marker.end(), line.end)
            if not self.directive(block, marker.end()):
                self.flaw("empty-directive", line, block)
                return end
        elif marker := self.match(_TARGET, line):
            end = unbroken
            block = self.document.add(Kind.TARGET, lines[index:end], parent)
            self.target(block, marker)
        elif marker := self.match(_FOOTNOTE, line):
            block = self.document.add(Kind.OTHER, lines[index:end], parent, "footnote")
            self.body(self.hanging(block, marker.end()), block)
        elif marker := self.match(_SUBSTITUTION, line):
            block = self.document.add(Kind.OTHER, lines[index:end], parent, "substitution")
            block.argument = Span(*marker.span(1))
        elif self.text[line.start] == "_":
            block = self.document.add(Kind.TARGET, lines[index:end], parent)
        else:
            if line.end - line.start == 2 and unbroken == index + 1:
                end = unbroken  # an empty comment takes nothing with it
            block = self.document.add(Kind.COMMENT, lines[index:end], parent)
        return self.finish(block, lines, end, _EXPLICIT)

    def target(self, block: Block, marker: re.Match[str]) -> None:
        block.argument = Span(*marker.span(1 if marker[1] else 2))
        block.name = normalise_label(self.document.read(block.argument).replace("\\", ""))
        address = self.text[marker.end() : block.end]
        if not address:
            self.document.labels.append(Link("ref", block.name, block.argument))
        elif not address.endswith("_"):
            span = Span(block.end - len(address.lstrip()), block.end)
            self.document.links.append(Link("link", "".join(address.split()), span))

    def directive(self, block: Block, start: int) -> bool:
        """False if it lacks the content that it needs."""
        name, document = block.name, self.document
        lines = self.hanging(block, start)
        head_end = blank_after(lines, 1)
        options = next((each for each in range(1, head_end) if self.match(_FIELD, lines[each])), head_end)
        arguments, content = trimmed(lines[:options]), trimmed(lines[head_end:])
        option_names = {field[1] for line in lines[options:head_end] if (field := self.match(_FIELD, line))}
        if name in names.BODY_ONLY_DIRECTIVES or name in ("math", "parsed-literal"):
            content = trimmed([*lines[:options], *lines[head_end:]])
        elif options > 1 and name in names.CODE_DIRECTIVES and (start < lines[0].end or len(arguments) > 1):
            self.flaw("no-gap", lines[1], block)
            content = trimmed(lines[1:])
        elif options > 1 and name in names.OBJECT_DIRECTIVES and not self.text[lines[1].start].isascii():
            self.flaw("no-gap", lines[1], block)
        elif (stray := self.after_options(lines, options, head_end)) and name in names.DIRECTIVES:
            self.flaw("no-gap", lines[stray], block)
            content = trimmed(lines[stray:])
        if name in names.PICTURE_DIRECTIVES | names.FILE_DIRECTIVES and arguments:
            kind = "picture" if name in names.PICTURE_DIRECTIVES else "file"
            target = "".join(document.read(line) for line in arguments)
            document.links.append(Link(kind, target, Span(arguments[0].start, arguments[-1].end)))
        if not content:
            return name not in names.NEED_CONTENT
        if name in names.CODE_DIRECTIVES:
            block.verbatim = content
        elif name == "math":
            block.verbatim = content
            bare = bool(option_names & {"nowrap", "no-wrap"})
            document.formulas.append(Formula(own_text(self.text, content), content[0].start, True, bare))
        elif name == "toctree" and "glob" not in option_names:
            self.toctree(content)
        elif name == "csv-table" and not option_names & {"delim", "quote", "escape"}:
            self.cells(block, tables.csv_cells(self.text, content))
        elif name in names.BODY_ONLY_DIRECTIVES | names.BODY_DIRECTIVES:
            self.body(content, block, margin_of(lines))
        return True

    def after_options(self, lines: Lines, options: int, end: int) -> int:
        """The index of the first line among a directive's options that is not one, or 0."""
        for index in range(options, end):
            if lines[index].column <= lines[options].column and not self.match(_FIELD, lines[index]):
                return index
        return 0

    def toctree(self, lines: Lines) -> None:
        for line in lines:
            entry = self.document.read(line)
            span = Span(line.start, line.end)
            if entry.endswith(">") and "<" in entry:
                span = Span(line.start + entry.rindex("<") + 1, line.end - 1)
            if entry and entry != "self":
                self.document.links.append(Link("doc", self.document.read(span), span))

    def cells(self, table: Block, found: tables.Cells) -> None:
        cells, flaws = found
        self.document.flaws += [flaw._replace(subject=table) for flaw in flaws]
        for cell in cells:
            self.body(cell, table)

    def grid_table(self, lines: Lines, index: int, parent: Block | None) -> int:
        end, column = index, lines[index].column
        while end < len(lines) and lines[end].start != lines[end].end and lines[end].column == column:
            if self.text[lines[end].start] not in "+|":
                break
            end += 1
        table = self.document.add(Kind.TABLE, lines[index:end], parent, "grid")
        self.cells(table, tables.grid_cells(self.text, table.lines))
        return self.finish(table, lines, end)

    def simple_table(self, lines: Lines, index: int, parent: Block | None) -> int:
        borders = 0
        for end in range(index + 1, len(lines)):
            line = lines[end]
            if line.column == lines[index].column and tables.SIMPLE_BORDER.fullmatch(
                self.document.read(line)
            ):
                borders += 1
                if borders == 2 or end + 1 == len(lines) or lines[end + 1].start == lines[end + 1].end:
                    table = self.document.add(Kind.TABLE, lines[index : end + 1], parent, "simple")
                    self.cells(table, tables.simple_cells(self.text, table.lines))
                    return self.finish(table, lines, end + 1)
        table = self.document.add(Kind.TABLE, trimmed(lines[index:]), parent, "simple")
        self.flaw("table-end", lines[index], table)
        return len(lines)


def parse_rst(text: str, macros: re.Pattern[str]) -> Document:
    parser = _Parser(text, macros)
    parser.body(split_lines(text), None, 0)
    return parser.document
