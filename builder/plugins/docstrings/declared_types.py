"""Finds where a text gives a name its type: in a field, a signature, or an entry such as "size (int)"."""

import re
from collections.abc import Iterator
from enum import Enum, auto
from typing import NamedTuple

RESULT = ""  # stands for the name of what is returned
_FORMS = (
    r"(?:\.\. |[`:]{3,9}\{)(?:\w++:)?(?:function|class|\w{0,8}method|attribute|property|data)(?:::|\}) *+"
    r"(?P<owner>[\w.]++)(?P<signature>.*)"
    r"|:(?:param|parameter|arg|argument|key|keyword|[ic]?var) "
    r"(?P<inline>[^:\n]{1,200}) [\\*]*+(?P<name>\w++):"
    r"|:(?:(?P<result>rtype)|(?:var)?type(?: [\\*]*+(?P<typed>\w++))?):[ \t]*+(?P<field>\S.{0,200})"
    r"|(?:(?:[-*+]|\d{1,2}\.) ++)?[*`\\]*+(?P<entry>[-A-Za-z_][-\w.]*+)[*`]*+ ?"
    r"(?:[(（](?P<bracketed>(?:[^()（）\n]|\([^()\n]{0,80}\)){1,200})[)）]|(?<= ): (?P<term>.{1,200}))"
)
_LINE = re.compile(rf"^[ \t]*+(?:{_FORMS})", re.MULTILINE | re.ASCII)
_MARKED_LINE = re.compile(rf"^[ \t]*+(?=[.:]|```)(?:{_FORMS})", re.MULTILINE | re.ASCII)
_ANNOTATION = re.compile(r"(?:\b(\w++):|->) *+((?:[\w.| ]|\[[^\[\]]{0,80}\]){1,200})", re.ASCII)


class Form(Enum):
    FIELD = auto()
    ANNOTATION = auto()
    ENTRY = auto()  # whose brackets may as well hold a remark


class Declaration(NamedTuple):
    owner: str  # the function or class that it stands under
    name: str | None  # None under a bare `:type:`
    form: Form
    written: str
    start: int  # of `written`
    line: str


def declarations(text: str, with_entries: bool = True) -> Iterator[Declaration]:
    owner = ""
    for found in (_LINE if with_entries else _MARKED_LINE).finditer(text):
        line = text[found.start() : found.end() + 1000].partition("\n")[0]
        if found["owner"]:
            owner = found["owner"]
            for each in _ANNOTATION.finditer(text, *found.span("signature")):
                written = each[2].rstrip()
                yield Declaration(owner, each[1] or RESULT, Form.ANNOTATION, written, each.start(2), written)
        else:
            part = next(each for each in ("inline", "field", "bracketed", "term") if found[each])
            name = found["name"] or found["typed"] or found["entry"] or (RESULT if found["result"] else None)
            form = Form.ENTRY if found["entry"] else Form.FIELD
            yield Declaration(owner, name, form, found[part].rstrip(), found.start(part), line)
