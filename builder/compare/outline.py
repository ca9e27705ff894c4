"""What each block of a page is and where it belongs, in terms that both languages share."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from enum import Enum, auto

from builder.compare.blocks import HEADINGS, Element, classes, is_formula, text_of


class PartKind(Enum):
    HEADING = auto()
    SIGNATURE = auto()
    PROSE = auto()
    BOX_TITLE = auto()
    CODE = auto()
    FORMULA = auto()
    PICTURE = auto()
    ROW = auto()
    RULE = auto()


_LABEL = re.compile(r"([^\d:：]{2,40})\d{0,2} ?(?:$|[:：] ?(.?))")
_MEMBER = re.compile(r"(?:property |class )?(?:[A-Za-z_]\w{0,60}\.){0,8}([A-Za-z_]\w{0,80}) ?([(（]|$)", re.A)
_NAMED_ITEM = re.compile(r"[*\\]{0,4}([A-Za-z_]\w{0,80}) ?(?:[(（:：–—,，-]|$)", re.A)
_READ = 1500  # characters of a block: its opening tells enough


@dataclass(slots=True)
class Part:
    element: Element
    kind: PartKind
    text: str
    level: int = 0  # of a heading; 0 for a rubric or a bold line
    list_depth: int = 0
    opens_item: bool = False
    boxed: bool = False  # in a note or a warning
    leads: bool = False  # the first sentence of its section on an API page: a summary, say
    member: str = ""  # the method or property that it describes
    role: str = ""  # of its section on an API page, such as "returns"
    label: str = ""  # the role that it announces
    name: str = ""  # of the parameter or member that it introduces


def outline(blocks: list[Element], roles: Mapping[str, str]) -> list[Part]:
    """`roles` gives the role of an API page's section by its heading in lower case."""
    parts = [_part(block) for block in blocks]
    if has_signature(parts):
        _place_in_members(parts, roles)
    _place_in_roles(parts, roles)
    if has_signature(parts):
        _find_leads(parts)
    return parts


def has_signature(parts: list[Part]) -> bool:
    return any(part.kind is PartKind.SIGNATURE for part in parts)


def _kind(block: Element, text: str) -> PartKind:
    names = classes(block)
    if "sig" in names:
        return PartKind.SIGNATURE
    if "admonition-title" in names:
        return PartKind.BOX_TITLE
    if block.tag in HEADINGS or "rubric" in names:
        return PartKind.HEADING
    if kind := {"pre": PartKind.CODE, "tr": PartKind.ROW, "hr": PartKind.RULE}.get(block.tag):
        return kind
    if not text:
        return PartKind.PICTURE
    only = block[0] if len(block) == 1 and not (block.text or "").strip() else None
    if only is not None and (only.tail or "").strip(" \n:：.。"):
        only = None
    if "math" in names or (only is not None and is_formula(only)):
        return PartKind.FORMULA
    is_bold_line = only is not None and only.tag in ("strong", "b")
    return PartKind.HEADING if is_bold_line or (block.tag == "dt" and len(text) < 30) else PartKind.PROSE


def _part(block: Element) -> Part:
    text = " ".join(text_of(block)[:_READ].split())
    part = Part(block, _kind(block, text), text, level=int(block.tag[1]) if block.tag in HEADINGS else 0)
    inner, is_first = block, True
    part.list_depth = int(block.tag == "li")
    part.opens_item = block.tag == "li"
    for ancestor in block.iterancestors():
        is_first = is_first and inner.getprevious() is None
        if ancestor.tag == "li":
            part.list_depth += 1
            part.opens_item |= is_first
        elif ancestor.tag == "div" and "admonition" in classes(ancestor):
            part.boxed = True
        inner = ancestor
    return part


def _scope(part: Part) -> Element | None:
    """The element that holds everything under a heading, a signature or a field's name."""
    if part.element.tag == "dt" and part.kind is not PartKind.SIGNATURE:
        return part.element.getnext()
    return part.element.getparent()


def _is_within(part: Part, scope: Element | None) -> bool:
    return any(ancestor is scope for ancestor in part.element.iterancestors())


def _member_name(part: Part, roles: Mapping[str, str]) -> str:
    """A written page may give a method a heading, where a generated one gives it a signature."""
    if part.kind is PartKind.SIGNATURE:
        spans = (span for span in part.element.iter("span") if "descname" in classes(span))
        return next((text_of(span).strip() for span in spans), "")
    if part.level > 1 and part.text.lower() not in roles.keys() - {"shape", "parameters"}:
        match = _MEMBER.match(part.text)
        if match and (match[2] or not match[1][0].isupper()):
            return match[1]
    return ""


def _place_in_members(parts: list[Part], roles: Mapping[str, str]) -> None:
    subject = next(part for part in parts if part.kind is PartKind.SIGNATURE)
    open_members: list[Part] = []
    for part in parts:
        while open_members and not _is_within(part, _scope(open_members[-1])):
            open_members.pop()
        if part is not subject and (name := _member_name(part, roles)):
            part.name = name
            open_members.append(part)
        part.member = open_members[-1].name if open_members else ""


def _place_in_roles(parts: list[Part], roles: Mapping[str, str]) -> None:
    labels: list[Part] = []
    for part in parts:
        while labels and (labels[-1].member != part.member or not _is_within(part, _scope(labels[-1]))):
            labels.pop()
        if part.name:
            continue
        may_label = part.kind in (PartKind.HEADING, PartKind.PROSE) and not part.list_depth
        match = _LABEL.match(part.text) if may_label else None
        if match and (role := roles.get(match[1].strip().lower())):
            part.role = role
            # "Returns: Tensor" is a label and its content in one.
            if not match[2] or part.kind is PartKind.HEADING:
                part.kind, part.label = PartKind.HEADING, role
                labels.append(part)
        elif labels:
            part.role = labels[-1].role
            match = _NAMED_ITEM.match(part.text)
            if (
                match
                and part.role in ("parameters", "keywords")
                and part.kind in (PartKind.PROSE, PartKind.HEADING)
            ):
                part.kind, part.name = PartKind.PROSE, match[1]


def _find_leads(parts: list[Part]) -> None:
    seen = set()
    for part in parts:
        # Sphinx gives the type of a long "Returns" a paragraph of its own, ending in a dash.
        is_sentence = part.kind is PartKind.PROSE and not part.text.endswith(("--", "–"))
        if is_sentence and not (part.boxed or part.name) and (part.member, part.role) not in seen:
            part.leads = True
            seen.add((part.member, part.role))
