"""A light scan of one page. It runs unconfined, so every pattern here takes linear time."""

import json
import re
from collections import Counter
from dataclasses import dataclass, field, replace
from typing import NamedTuple
from unicodedata import east_asian_width

from builder.core.text import Format, Source
from builder.markup.mentions import Mentions, find_mentions, name_key, title_and_target
from builder.markup.notebook import MALFORMED, as_text


class LabelDefinition(NamedTuple):
    name: str  # as Sphinx normalises it: lower case, single spaces
    line: int
    title: str | None  # of the section or captioned block that follows, still in markup


class ObjectDefinition(NamedTuple):
    name: str
    kind: str  # "function", "class", ...
    line: int


class Toctree(NamedTuple):
    entries: tuple[tuple[str, str], ...]  # explicit title or "", and target
    caption: str
    glob: bool
    depth: int = 0  # how many levels it shows; 0 if it is hidden
    titles_only: bool = False
    shows_hidden: bool = False


@dataclass(frozen=True, slots=True, weakref_slot=True)
class PageScan:
    title: str | None = None  # still in markup
    labels: tuple[LabelDefinition, ...] = ()
    objects: tuple[ObjectDefinition, ...] = ()
    toctrees: tuple[Toctree, ...] = ()
    references: tuple[str, ...] = ()  # labels asked for
    links: tuple[str, ...] = ()  # pages, pictures and included files asked for, as written
    embeds: tuple[str, ...] = ()  # those of the links whose content shows in the page
    length: int = 0
    # Its `names` and `words` leave out the labels and objects above that are certain.
    mentions: Mentions = field(default_factory=Mentions)


_ADORNMENT = re.compile(r"([!-/:-@\[-`{-~])\1*")
_TITLE_RULE = re.compile(r"\n([!-/:-@\[-`{-~])\1*+[ \t]*+$", re.MULTILINE)
_EXPLICIT = re.compile(r"\n([ \t]*+)\.\.[ \t]++(\S.*)")
_LABEL = re.compile(r"_(?:`([^`]+)`|([^`_\s].*?|_.+?)) ?:")
_DIRECTIVE = re.compile(r"([\w:+.-]+?) ?::(?:\s+|$)(.*)")
_OPTION = re.compile(r":([\w-]+):\s*(.*)")
# Patterns that open with fixed text are searched several times faster, hence one for each.
_RST_ROLE = re.compile(r":(ref|doc|download):`([^`]{1,500})`")
_MARKDOWN_ROLE = re.compile(r"\{(ref|doc|download)\}`([^`]{1,500})`")
_OBJECT_NAME = re.compile(r"[\w.]+")
_OBJECT_KINDS = {"function", "class", "method", "decorator", "data", "attribute", "exception", "property"}
_VERBATIM_DIRECTIVES = {"code", "code-block", "sourcecode", "math", "raw", "parsed-literal"}
_CAPTIONED_DIRECTIVES = {"table", "csv-table", "list-table", "rubric"}
_LONGEST_MARKUP_LINE = 2000
_LONGEST_NAME = 300
_ANY_DEPTH = 1000

_MARKDOWN_LINE = re.compile(
    r"\n(?:[ \t]*+(?P<fence>```+|~~~+|:::+(?=\{toctree|[ \t]*+$))(?P<info>[^`\n]*+)$"
    r"| {0,3}#{1,6}[ \t]++(?P<heading>.*)"
    r"| {0,3}(?P<underline>=++|-++)[ \t]*+$"
    r"|\((?P<label>[^()\n]{1,200})\)=[ \t]*+$)",
    re.MULTILINE,
)
_MARKDOWN_LINK = re.compile(r"\]\(\s{0,3}<?([^()\s<>]{1,500})")
_LINK_DEFINITION = re.compile(r"\]:[ \t]++<?([^\s<>]{1,500})")
_FILE_OPTION = re.compile(r":(?:file|diff):[ \t]++(\S.{0,500})")
PICTURE_SUFFIXES = (".png", ".jpg", ".jpeg", ".gif", ".svg", ".webp")
_HTML_LINK = re.compile(r"""<(?:img|a)\s[^<>]{0,500}?(?:src|href) ?= ?["']([^"'\n]{1,500})["']""")


def normalise_label(name: str) -> str:
    return " ".join(name.lower().split())


def _local(links: list[str]) -> tuple[str, ...]:
    files = (link.partition("#")[0].partition("?")[0] for link in links if ":" not in link)
    return tuple(dict.fromkeys(filter(None, files)))


def _toctree(body: list[str]) -> Toctree:
    options = {match[1]: match[2] for line in body if (match := _OPTION.match(line))}
    entries = tuple(title_and_target(line) for line in body if line and not _OPTION.match(line))
    limit = options.get("maxdepth", "")[:3]
    depth = 0 if "hidden" in options else (limit.isdecimal() and int(limit)) or _ANY_DEPTH
    glob, titles_only, shows_hidden = (each in options for each in ("glob", "titlesonly", "includehidden"))
    return Toctree(entries, options.get("caption", ""), glob, depth, titles_only, shows_hidden)


class _Scanner:
    markdown = False

    def __init__(self, text: str) -> None:
        self.text = f"\n{text}"  # so that every line, the first too, follows a newline
        self.lines = self.text.split("\n")  # and is numbered from 1
        self.title: str | None = None
        self.labels: list[LabelDefinition] = []
        self.objects: list[ObjectDefinition] = []
        self.toctrees: list[Toctree] = []
        self.links: list[str] = []
        self.certain: set[str] = set()  # labels whose title, or lack of one, needs no parser
        self.plain_objects = True
        self._counted = (0, 0)

    def line_after(self, newline: int) -> int:
        """The number of the line that follows a newline. Offsets must not decrease."""
        offset, line = self._counted
        self._counted = (newline + 1, line + self.text.count("\n", offset, newline + 1))
        return self._counted[1]

    def line(self, number: int) -> str:
        return self.lines[number].rstrip() if 0 < number < len(self.lines) else ""

    def next_filled(self, number: int) -> int:
        number += 1
        while number < len(self.lines) and not self.lines[number].strip():
            number += 1
        return number

    def mentions(self) -> Mentions:
        found = find_mentions(self.text, self.markdown)
        # Of two names that make the same id, the later gets a serial one.
        ids = Counter(name_key(label.name).replace("_", "-") for label in self.labels)
        for name, _line, title in self.labels:
            key = name_key(name)
            taken = ids[key.replace("_", "-")] > 1 or (
                not found.sections.isdisjoint((key, key.replace("-", " "))) and name_key(title or "") != key
            )
            (found.names.discard if name in self.certain and not taken else found.names.add)(key)
        names = {each.name for each in self.objects if each.name.isascii()}
        plain = self.plain_objects and not (self.markdown or found.scoped or found.includes)
        if plain and len(names) == found.signatures and "productionlist" not in self.text:
            found.words.clear()
        return found

    def result(self, roles: re.Pattern[str]) -> PageScan:
        references = []
        for role, text in roles.findall(self.text):
            target = title_and_target(text)[1]
            if role == "ref":
                references.append(normalise_label(target))
            else:
                self.links.append(target)
        self.links += [target for toctree in self.toctrees for _, target in toctree.entries]
        mentions = self.mentions()
        files = [*mentions.files, *map(str.rstrip, _FILE_OPTION.findall(self.text))]
        embeds = [file.replace("\\ ", " ") for file in files]
        links = _local([*self.links, *embeds])
        pictures = [link for link in links if link.lower().endswith(PICTURE_SUFFIXES)]
        return PageScan(
            self.title,
            tuple(self.labels),
            tuple(self.objects),
            tuple(self.toctrees),
            tuple(dict.fromkeys(references)),
            links,
            _local([*embeds, *pictures]),
            len(self.text),
            mentions,
        )


class _RstScanner(_Scanner):
    def title_at(self, number: int) -> str | None:
        first, second = self.line(number), self.line(number + 1)
        if _ADORNMENT.fullmatch(first) and second and self.line(number + 2) == first:
            return second.strip()
        if not first or first[0].isspace() or not _ADORNMENT.fullmatch(second):
            return None
        if first.startswith((".. ", "- ", "* ", "+ ", "| ", ">>>")) or _ADORNMENT.fullmatch(first):
            return None
        # docutils only warns of a short underline, unless it is under four characters.
        long_enough = len(second) >= 4 or len(second) >= sum(
            2 if east_asian_width(character) in "WF" else 1 for character in first
        )
        return first if long_enough else None

    def first_title(self) -> str | None:
        for match in _TITLE_RULE.finditer(self.text):
            number = self.line_after(match.start())
            before = self.line(number - 2)
            opens_block = not before or before[0].isspace() or before.startswith("..")
            if title := (opens_block and self.title_at(number - 1)) or self.title_at(number):
                return title
        return None

    def block_end(self, number: int, indent: int) -> int:
        """The first line after `number` that is indented no deeper than `indent`."""
        while (number := self.next_filled(number)) < len(self.lines):
            line = self.lines[number]
            if len(line) - len(line.lstrip()) <= indent:
                break
        return number

    def caption_at(self, number: int) -> str | None:
        line = self.line(number)[:_LONGEST_MARKUP_LINE]
        directive = line.startswith(".. ") and _DIRECTIVE.fullmatch(line[3:].strip())
        if directive and directive[1] in _CAPTIONED_DIRECTIVES:
            return directive[2] or None
        if directive and directive[1] == "figure":
            body = (self.line(each).strip() for each in range(number + 1, self.block_end(number, 0)))
            return next((each for each in body if each and not _OPTION.match(each)), None)
        return None

    def is_paragraph(self, number: int) -> bool:
        return self.line(number)[:1].isalnum() and not self.line(number + 1)[:1].isspace()

    def literal_lines(self) -> set[int]:
        """Those in the block after a paragraph that ends in `::`."""
        lines: set[int] = set()
        for number, line in enumerate(self.lines):
            if number not in lines and line.rstrip().endswith("::") and not line.lstrip().startswith(".. "):
                indent = len(line) - len(line.lstrip(" \t-*"))
                lines.update(range(number + 1, self.block_end(number, indent)))
        return lines

    def scan(self) -> PageScan:
        self.title = self.first_title()
        literal: set[int] | None = None
        self._counted = (0, 0)
        skip_until = 0
        waiting: list[tuple[str, int]] = []
        module = ""
        owner: tuple[str, int] | None = None  # the enclosing class and its indent
        for match in _EXPLICIT.finditer(self.text):
            number = self.line_after(match.start())
            if number < skip_until:
                continue
            indent, markup = len(match[1]), match[2][:_LONGEST_MARKUP_LINE].rstrip()
            if label := _LABEL.fullmatch(markup):
                if indent and number in (literal := self.literal_lines() if literal is None else literal):
                    continue
                following = self.next_filled(number)
                if following == number + 1 and self.block_end(number, indent) > following:
                    continue  # its URL is on the next line
                waiting.append((normalise_label((label[1] or label[2]).replace("\\", "")), number))
                ahead = self.line(following)[:_LONGEST_MARKUP_LINE].strip()
                if not (ahead.startswith("..") and _LABEL.fullmatch(ahead[2:].strip())):
                    title = self.title_at(following)
                    if not indent and (title or self.is_paragraph(following)):
                        self.certain.update(name for name, _ in waiting)
                    title = title or self.caption_at(following)
                    self.labels += [LabelDefinition(name, line, title) for name, line in waiting]
                    waiting = []
                continue
            directive = _DIRECTIVE.fullmatch(markup)
            name, argument = (directive[1].lower(), directive[2]) if directive else ("", "")
            kind = name.removeprefix("py:")
            if name == "toctree":
                skip_until = self.block_end(number, indent)
                self.toctrees.append(_toctree([line.strip() for line in self.lines[number + 1 : skip_until]]))
            elif kind in ("module", "currentmodule"):
                module = "" if argument == "None" else f"{argument}."
                if kind == "module":
                    self.objects.append(ObjectDefinition(argument, kind, number))
            elif kind in _OBJECT_KINDS and (named := _OBJECT_NAME.match(argument)):
                owner = owner if owner and indent > owner[1] else None
                self.plain_objects &= not indent or bool(owner and kind != "class" and "." not in named[0])
                full_name = f"{owner[0]}.{named[0]}" if owner else module + named[0]
                if len(full_name) <= _LONGEST_NAME:
                    self.objects.append(ObjectDefinition(full_name, kind, number))
                    owner = (full_name, indent) if kind == "class" else owner
            elif name in _VERBATIM_DIRECTIVES or not (directive or markup.startswith(("[", "|", "_"))):
                skip_until = self.block_end(number, indent)
        return self.result(_RST_ROLE)


class _MarkdownScanner(_Scanner):
    markdown = True

    def heading(self, title: str, number: int, waiting: list[tuple[str, int]]) -> None:
        self.title = self.title or title
        for name, line in reversed(waiting):
            adjacent = self.next_filled(line) == number
            self.labels.append(LabelDefinition(name, line, title if adjacent else None))
            self.certain.update([name] if adjacent else [])
            number = line if adjacent else 0
        waiting.clear()

    def scan(self) -> PageScan:
        fence, info, opened = "", "", 0
        waiting: list[tuple[str, int]] = []
        front_matter_end = self.text.find("\n---", 4) if self.text.startswith("\n---\n") else -1
        only_a_title = not any(sign in self.text for sign in (")=", "`{", "~{", ":{"))
        for match in _MARKDOWN_LINE.finditer(self.text, front_matter_end + 1):
            if self.title and only_a_title:
                break
            number = self.line_after(match.start())
            if fence:
                if (match["fence"] or "").startswith(fence) and not match["info"].strip():
                    fence = ""
                    self.fenced(info, opened, number)
            elif match["fence"]:
                if match["fence"].startswith(":") and not match["info"].strip():
                    continue  # it closes a directive whose content is read as any other text
                fence, info, opened = match["fence"], match["info"].strip(), number
            elif match["label"]:
                waiting.append((normalise_label(match["label"]), number))
            elif match["heading"]:
                self.heading(match["heading"].strip().rstrip("#").rstrip(), number, waiting)
            elif match["underline"] and self.line(number - 1) and not self.line(number - 2):
                self.heading(self.line(number - 1).strip(), number - 1, waiting)
        self.labels += [LabelDefinition(name, line, None) for name, line in waiting]
        for pattern in (_MARKDOWN_LINK, _LINK_DEFINITION, _HTML_LINK):
            self.links += pattern.findall(self.text)
        return self.result(_MARKDOWN_ROLE)

    def fenced(self, info: str, opened: int, closed: int) -> None:
        name, _, argument = info.removeprefix("{").partition("}")
        if not info.startswith("{"):
            return
        if name == "toctree":
            self.toctrees.append(_toctree([line.strip() for line in self.lines[opened + 1 : closed]]))
        elif name == "eval-rst":
            inner = _RstScanner("\n".join(self.lines[opened + 1 : closed])).scan()
            self.toctrees += inner.toctrees
            self.links += inner.links
            self.labels += [label._replace(line=label.line + opened) for label in inner.labels]
        elif name.startswith("py:") and (named := _OBJECT_NAME.match(argument.strip())):
            self.objects.append(ObjectDefinition(named[0], name[3:], opened))


def scan_part(text: str) -> PageScan:
    """An included file is read in its page's format, so as either. Nothing in it is certain."""
    rst, markdown = _RstScanner(text).scan(), _MarkdownScanner(text).scan()
    mentions = find_mentions(text, markdown=True)
    mentions.sections |= rst.mentions.sections
    mentions.bare_asks = rst.mentions.bare_asks
    return replace(
        rst,
        labels=rst.labels + markdown.labels,
        toctrees=rst.toctrees + markdown.toctrees,
        links=rst.links + markdown.links,
        embeds=rst.embeds + markdown.embeds,
        mentions=mentions,
    )


def scan_page(source: Source) -> PageScan:
    if source.format is Format.RST:
        return _RstScanner(source.text).scan()
    if source.format is Format.MARKDOWN:
        return _MarkdownScanner(source.text).scan()
    try:
        cells = json.loads(source.text)["cells"]
        texts = ("".join(cell["source"]) for cell in cells if cell["cell_type"] == "markdown")
        return _MarkdownScanner(as_text("\n\n".join(texts))).scan()
    except MALFORMED:
        return PageScan()  # the render says what is wrong
