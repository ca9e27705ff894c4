"""Which names a text may define or ask for, in RST or MyST however they are nested.

These are guesses that err on the side of too many: they choose the pages that Sphinx then reads.
This runs unconfined, so every pattern here takes linear time.
"""

import posixpath
import re
import sys
from dataclasses import dataclass, field
from functools import lru_cache

from builder.core.text import format_of

# Labels, terms, citations and equations are keyed by their whole name. An object's full name depends
# on the module, class or program around it, so it is keyed by a word of its signature.
_WORD_MARK = "\0"
ANY_NUMBER = "\1"  # asked for by a page that shows the number of a section or figure
_FRAGMENT_MARK = "\2"
SECTION_MARK = "\3"
_FULL_NAME_MARK = "\4"
_PAGE_MARK = "\5"
_LONGEST_LINE = 2000

_DIRECTIVES = (
    re.compile(r"\.\.[ \t]++(?:\|[^|\n]{1,200}\| ++)?([\w:+.-]{1,60}?) ?::(?!\S)([^|\n]*+)"),
    re.compile(r"\{(?<=[`~:]{3}\{)([\w:+.-]{1,60})\}(.*)"),
)
_CONTINUATION = re.compile(r".*+(?>(?:\n[ \t]++\S.*+)*)")
# Patterns that open with fixed text are searched several times faster, hence one for each.
_NAMES = (
    re.compile(r"\.\.[ \t]++\[([^\]\s]{1,200})\]"),
    re.compile(r"_`(?<![\w`]_`)([^`]{1,300})`"),
    re.compile(r"""name:(?<!\wname:)[ \t]++["']?([^\n"'|]{1,300})"""),
    re.compile(r"""label:(?<!\wlabel:)[ \t]++["']?([^\n"'|]{1,300})"""),
    re.compile(r"\$\$[ \t]*+\(([^()\n]{1,200})\)"),
    re.compile(r"\{(?:\.[\w-]{1,50} ){0,5}#([^\s{}]{1,200})"),
)
_RST_TARGET = re.compile(r"\.\.[ \t]++_([^|\n]*+)")
_MARKDOWN_TARGET = re.compile(r"\(([^()\n]{1,200})\)=[ \t]*+$", re.MULTILINE)
_ALIAS = re.compile(r":canonical:[ \t]++(\S{1,300})")
_UNDERLINE = re.compile(r"\n[ \t]*+([!-/:-@\[-`{-~])\1*+[ \t]*+$", re.MULTILINE)
_HASH_HEADING = re.compile(r"\n[ \t]*+(#{1,6})(?!\S)[ \t]*+(.*)")  # an empty one has a label too
_INLINE_MARKUP = re.compile(r"[`*\[<{$!\\&]")
_ROLE_NAME = re.compile(r"[:{][\w:-]{1,30}[:}](?=`)")
_ROLES = (re.compile(r":`([^`]{1,500})`"), re.compile(r"\}`([^`]{1,500})`"))
_CARD_LINK = re.compile(r"link:(?<![\w-]link:)[ \t]++(\S[^\n]{0,300})")  # an option of sphinx-design
_BARE_ROLE = re.compile(r"`(?<![`:\w]`)([^`\s][^`]{0,200})`(?![`_])")
_CITATION = re.compile(r"\[([\w.-]{1,200})\]_")
_MARKDOWN_LINKS = (
    re.compile(r"\]\(\s{0,3}<?([^()\s<>]{1,500})"),
    re.compile(r"\]:[ \t]++<?([^\s<>]{1,500})"),
    re.compile(r"<(project:[^\s<>]{1,500})"),
)
_GLOSSARY_LIST = re.compile(r"\{([^{}\n]{0,100}?\.glossary)\b(.*)")  # an attribute of a definition list
_TYPE_FIELD = re.compile(r":(?:r?type|vartype|raises?)\b(.*)")
_WORD = re.compile(r"\w+")
# Not a type before a name, nor the module or class that holds it.
_DECLARED = re.compile(r"(?<!\w)\w++(?![ \t*&]++\w|\.\w|::)")
_PARAMETERS = re.compile(r"\((?!\*\w)")

_CODE_OBJECTS = {
    *("function", "class", "method", "classmethod", "staticmethod", "attribute", "property", "data"),
    *("decorator", "decoratormethod", "exception", "module", "type", "member", "var", "macro"),
    *("struct", "union", "enum", "enum-class", "enum-struct", "enumerator", "concept"),
}
_OTHER_OBJECTS = {"option", "cmdoption", "envvar", "confval", "directive", "role"}
_SCOPES = {"module", "currentmodule", "namespace", "namespace-push", "default-domain"}
FILE_DIRECTIVES = {"image", "figure", "figure-md", "include", "literalinclude", "graphviz"}
_COUNTED = {"figure", "figure-md", "table", "csv-table", "list-table", "math", "toctree", "include"}
_NAME_ROLES = {"ref", "numref", "term", "eq", "keyword", "any"}
_PYTHON_ROLES = {"func", "meth", "class", "attr", "mod", "data", "obj", "exc", "const", "deco", "type"}
_TEXT_ROLES = {"math", "code", "doc", "download", "file", "samp", "literal", "sub", "sup", "guilabel", "kbd"}


@lru_cache(maxsize=4096)  # most pages share their headings
def name_key(name: str) -> str:
    return " ".join(name.lower().replace("\\", "").replace("`", "").replace("*", "").split())


def term_key(line: str) -> str:
    """Of a glossary's term, which may have classifiers after it."""
    return name_key(_ROLE_NAME.sub("", line.partition(" : ")[0]))


def label_keys(name: str) -> list[str]:
    return [name_key(name), SECTION_MARK + name_key(name)]


def full_name_key(name: str) -> str:
    """Asked for by a reference to Python that has no module to look in."""
    return _FULL_NAME_MARK + name_key(name)


def word_keys(text: str) -> list[str]:
    return [_WORD_MARK + word for word in _WORD.findall(text[:_LONGEST_LINE].lower()) or [""]]


def declared_keys(signature: str) -> list[str]:
    """Of the names that a signature declares, or that a reference to C or C++ asks for."""
    return [_WORD_MARK + word for word in _DECLARED.findall(signature[:_LONGEST_LINE].lower())]


def fragment_key(path: str) -> str:
    """Asked for by a Markdown link to a heading of that page."""
    return _FRAGMENT_MARK + posixpath.splitext(posixpath.basename(path))[0]


def page_key(path: str) -> str:
    """Asked for by the role `any`, which may name a page."""
    name = posixpath.basename(path)
    return _PAGE_MARK + (name.rpartition(".")[0] if format_of(name) else name)


def title_and_target(text: str) -> tuple[str, str]:
    """Split `title <target>`."""
    title, bracket, target = text.rpartition("<")
    return (title.strip(), target[:-1]) if bracket and target.endswith(">") else ("", text)


@dataclass(slots=True)
class Mentions:
    names: set[str] = field(default_factory=set)  # keys of what it may define
    words: set[str] = field(default_factory=set)  # and of the objects that it may describe
    sections: set[str] = field(default_factory=set)  # and of the labels that autosectionlabel may make
    asks: set[str] = field(default_factory=set)
    bare_asks: set[str] = field(default_factory=set)  # if the default role makes references
    terms: list[str] = field(default_factory=list)  # those of the names that are in a glossary
    headings: list[str] = field(default_factory=list)  # as written, after the sign of their level
    includes: list[str] = field(default_factory=list)
    files: list[str] = field(default_factory=list)  # that its directives show
    signatures: int = 0  # lines of them, with their options
    scoped: bool = False  # names are relative to a module or namespace
    countable: bool = False  # it may hold, or lead to, something that numfig counts
    numbered: bool = False  # it may hold a numbered toctree

    @property
    def top_headings(self) -> list[str]:
        levels = [each.partition(" ")[0] for each in self.headings]
        return [each for each, level in zip(self.headings, levels, strict=True) if level == levels[0]]


class _Reader:
    def __init__(self, text: str, markdown: bool) -> None:
        self.text = text
        self.markdown = markdown
        self.found = Mentions(
            countable="caption:" in text or (markdown and "$$" in text), numbered="numbered:" in text
        )
        self._classes: list[str] = []

    def read(self) -> Mentions:
        text, found = self.text, self.found
        for pattern in (*_NAMES, _MARKDOWN_TARGET) if ")=" in text else _NAMES:
            found.names.update(map(name_key, pattern.findall(text)))
        for target in _RST_TARGET.findall(text):
            name, _, address = f"{target[:_LONGEST_LINE]} ".rpartition(": ")
            if not address.strip() or address.rstrip().endswith("_"):
                found.names.add(name_key(name))
        found.words.update(word_keys(alias)[-1] for alias in _ALIAS.findall(text))
        self._headings()
        for pattern in _DIRECTIVES:
            self._directives(pattern)
        for pattern in _ROLES:
            for role in pattern.finditer(text):
                before = _WORD.findall(text[max(role.start() - 20, 0) : role.start()].rpartition(" ")[2])
                self._role(before[-2:], role[1])
        for target in _CARD_LINK.findall(text) if "link-type:" in text else ():
            self._role(["any"], target.rstrip())
        for _, target in () if self.markdown else set(map(title_and_target, _BARE_ROLE.findall(text))):
            found.bare_asks.update((name_key(target), word_keys(target)[-1], page_key(target)))
        if self.markdown and (glossary := _GLOSSARY_LIST.search(text)):
            self._entries(glossary, "glossary")
        if "]_" in text:
            found.asks.update(map(name_key, _CITATION.findall(text)))
        for field_body in _TYPE_FIELD.findall(text):
            found.asks.update(word_keys(field_body))
        for pattern in _MARKDOWN_LINKS if self.markdown else ():
            for target in pattern.findall(text):
                self._link(target.removeprefix("project:"))
        found.asks.discard("")
        return found

    def _headings(self) -> None:
        text, found = self.text, self.found
        headings = _HASH_HEADING.findall(text) if self.markdown else []
        for rule in _UNDERLINE.finditer(text):
            title = text[text.rfind("\n", 0, rule.start()) + 1 : rule.start()].strip()
            if title and not (self.markdown and rule[1] == "`"):
                headings.append((rule[1], title))
        for level, title in headings:
            title = title[:_LONGEST_LINE]
            found.headings.append(sys.intern(f"{level} {title}"))
            found.sections.add(name_key(title.rstrip("# ") if self.markdown else title))
            if self.markdown and (markup := _INLINE_MARKUP.search(title)):
                found.sections.add(name_key(title[: markup.start()]))  # MyST's label stops there

    def _directives(self, pattern: re.Pattern[str]) -> None:
        found = self.found
        signatures_end = entries_end = 0
        for directive in pattern.finditer(self.text):
            domain, _, kind = directive[1].lower().rpartition(":")
            found.scoped |= kind in _SCOPES
            found.countable |= kind in _COUNTED
            if kind in FILE_DIRECTIVES:
                found.files.append(directive[2].strip()[:_LONGEST_LINE])
                found.includes += found.files[-1:] if kind == "include" else []
            elif kind in ("glossary", "productionlist") and directive.end() > entries_end:
                entries_end = self._entries(directive, kind)
            elif kind == "math":
                found.names.update(
                    map(name_key, directive[2][:_LONGEST_LINE].split()[:1] if self.markdown else ())
                )
            elif (domain or kind in _CODE_OBJECTS or kind in _OTHER_OBJECTS) and (
                directive.end() > signatures_end
            ):
                continuation = _CONTINUATION.match(self.text, directive.end())
                assert continuation
                signatures_end = continuation.end()
                for line in (directive[2] + continuation[0]).split("\n"):
                    self._signature(domain, kind, line.strip()[:_LONGEST_LINE])

    def _signature(self, domain: str, kind: str, line: str) -> None:
        found = self.found
        found.signatures += 1 if domain == "py" else 2  # only `py:` is surely Python
        if domain in ("c", "cpp") and not line.startswith(":"):
            found.words.update(declared_keys(line))
            found.asks.update(word_keys(line))
        elif line.startswith(":"):
            found.asks.update(word_keys(line) if line.startswith(":type:") else ())
        elif kind in _CODE_OBJECTS:
            name = _PARAMETERS.split(line, maxsplit=1)[0]
            found.words.update(declared_keys(name))
            if kind == "class" and len(self._classes) < 10:
                self._classes.append(name)
            if ":" in line or "->" in line:
                found.asks.update(word_keys(line[len(name) :]))
        elif kind not in _SCOPES:
            found.words.update(word_keys(line), word_keys(""))

    def _entries(self, directive: re.Match[str], kind: str) -> int:
        """Note every line of a glossary or grammar, and return where it ends."""
        text, end = self.text, directive.end()
        start = max(directive.start() - 200, 0)
        indent = len(text[start : directive.start()].rpartition("\n")[2])
        fenced = directive[0].startswith("{")  # then its end is not looked for
        lines = [directive[2]]
        while 0 <= end < len(text):
            following = text.find("\n", end + 1)
            line = text[end + 1 : following if following >= 0 else None]
            if not fenced and line.strip() and len(line) - len(line.lstrip()) <= indent:
                break
            lines.append(line[:_LONGEST_LINE])
            end = following
        for line in lines:
            if kind == "glossary":
                self.found.names.add(term := term_key(line))
                self.found.terms.append(term)
            else:
                self.found.words.update(word_keys(line.partition(":")[0]))
                self.found.asks.update(word_keys(line))
        return end if end >= 0 else len(text)

    def _role(self, name: list[str], content: str) -> None:
        role, asks = name[-1] if name else "", self.found.asks
        if role in _TEXT_ROLES:
            return
        target = (content if "cpp" in name else title_and_target(content)[1]).lstrip("~!").removesuffix("()")
        if role in ("numref", "eq"):
            asks.add(ANY_NUMBER)
        if role in _NAME_ROLES:
            asks.add(name_key(target))
            if role != "any":
                return
            asks.add(page_key(target))
        in_python = role in _PYTHON_ROLES and name[0] not in ("c", "cpp", "js")
        if in_python and not self.found.scoped and "." not in target:
            asks.update(map(full_name_key, (target, *(f"{owner}.{target}" for owner in self._classes))))
        else:
            asks.update(word_keys(target)[-1:] if in_python else word_keys(target))

    def _link(self, target: str) -> None:
        file, _, fragment = target.partition("#")
        if ":" in file and "/" in file:
            return
        if file and fragment:
            self.found.asks.update([fragment_key(file)] if format_of(file) else ())
        elif "/" not in target and (key := name_key(file or fragment)) not in self.found.sections:
            self.found.asks.update((key, *(word_keys(key)[-1:] if "." in key else ())))


def find_mentions(text: str, markdown: bool) -> Mentions:
    return _Reader(f"\n{text}", markdown).read()
