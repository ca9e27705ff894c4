"""The layout of a Chinese API page, as Paddle's guide to API documentation asks for it."""

import re
from collections.abc import Iterator

from builder.core.findings import Severity
from builder.core.messages import Message
from builder.core.text import shown
from builder.lint.page import Page
from builder.lint.rule import Problem, rule
from builder.markup.api_page import SECTION_TITLES, ApiPage, Section
from builder.markup.document import Kind, Span
from builder.markup.replacements import Replacement
from builder.plugins.paddle.labels import labels_have_full_names
from builder.plugins.paddle.page_kinds import (
    API_PAGES,
    stem_of,
)
from builder.plugins.paddle.settings import house_style

_BANNED = ("return-type", "raises")
_UNDERLINE = 12
_ADRIFT_UNDERLINE = re.compile(r"\s*\n([:=~-]{4})")
_AFTER_SIGNATURE = re.compile(r" *+[:：;；,，.。]++(?= *+$)", re.MULTILINE)
_NOTE = re.compile(
    r"(\*\*)?(注意事项|注意|注解|注释|备注|注|警告|Notes?|Warning)(\*\*)? ?[:：](?(3)|(?(1)(?:\*\*)?)) *"
    r"|\*\*(注意事项|注意|警告)\*\*$"
)


def api_of(page: Page) -> ApiPage:
    assert page.api
    return page.api


def name_from_path(page: Page) -> str | None:
    """`docs/api/paddle/nn/Linear_cn.rst` describes `paddle.nn.Linear`."""
    folder = f"{page.profile.api.folder}/"
    if not page.input.placed or not page.input.docname.startswith(folder):
        return None
    *packages, _ = page.input.docname.removeprefix(folder).split("/")
    return ".".join([*packages, stem_of(page)])


@rule(Severity.WARNING, on=API_PAGES)
def api_label(page: Page) -> Iterator[Problem]:
    """An API page opens with its label: cn_api_ and the API's full name, with underscores for its dots.
    Where most of the site's pages shorten the name, as on older branches, doing so is only a hint.
    """
    api = api_of(page)
    names = filter(None, (name_from_path(page), api.signature.name))
    right = [house_style(page.profile).api_label_prefix + name.replace(".", "_") for name in names]
    right += [f"{name}__upper" for name in right if "__upper" in page.path]
    labels = [label for label in page.document.labels if label.span.start < api.directive.start]
    if not labels:
        first = page.document.blocks[0]
        if not page.text.startswith("..", first.start) or first is api.directive:  # else it is mistyped
            yield Problem(
                first.head,
                Message("This page has no label. Open it with “.. _{right}:”.", right=right[0]),
            )
    elif not any(label.target == name.lower() for label in labels for name in right):
        own = api.signature.name.rpartition(".")[2].lower()
        is_shortened = re.fullmatch(
            rf"{re.escape(house_style(page.profile).api_label_prefix)}(?:\w+_)?{re.escape(own)}",
            labels[0].target,
        )
        is_customary = is_shortened and not page.ask(labels_have_full_names, page.input.language)
        said = Message("This page's label should be {right}.", right=right[0])
        yield Problem(labels[0].span, said, severity=Severity.HINT if is_customary else None)


@rule(Severity.WARNING, on=API_PAGES)
def api_title(page: Page) -> Iterator[Problem]:
    """An API page's title is the API's own name, without its module."""
    api = api_of(page)
    name = api.signature.name.rpartition(".")[2]
    said = Message("This page's title should be {name}.", name=shown(name))
    if not api.title or not api.title.argument:
        yield Problem(
            api.directive.head,
            Message("This page has no title above its signature."),
        )
        return
    title = page.document.read(api.title.argument).replace("\\", "")
    if title != name and not (page.input.placed and title == stem_of(page)):
        certain = title == api.signature.name or (page.input.placed and name == stem_of(page))
        escaped = name.removesuffix("_") + "\\_" * name.endswith("_")
        yield Problem(api.title.argument, said, escaped if certain else None)


@rule(Severity.WARNING, on=API_PAGES, explains="duplicate object description")
def api_signature(page: Page) -> Iterator[Problem]:
    """The signature gives the API's full name, which matches the file's path, and its parameters
    as in Python.
    """
    api = api_of(page)
    signature, placed_as = api.signature, name_from_path(page)
    assert api.directive.argument
    keyword = Span(api.directive.argument.start, signature.name_span.start)
    if page.document.read(keyword).strip() in ("class", "def"):
        yield Problem(
            keyword,
            Message("The signature starts with the API's name, not a keyword."),
            "",
        )
    elif placed_as and placed_as != signature.name:
        said = Message(
            "The signature names {name}, but the file's path means {placed_as}.",
            name=shown(signature.name),
            placed_as=placed_as,
        )
        yield Problem(signature.name_span, said)
    if signature.unreadable:
        said = Message("This part of the signature is not valid Python.")
        yield Problem(signature.unreadable, said)
    elif signature.parameters and signature.parameters[0].name == "self":
        yield Problem(signature.parameters[0].span, Message("Drop this: a signature does not list “self”."))
    elif signature.parameters is not None and (tail := _AFTER_SIGNATURE.match(page.text, signature.span.end)):
        said = Message("Drop this: with it, Sphinx cannot read the signature, and the API gets no anchor.")
        yield Problem(Span(*tail.span()), said, "", certain=False)


def _as_title(page: Page, section: Section, title: str) -> list[Replacement] | None:
    """Turns a line that stands in for a heading into one."""
    document, block, (start, end) = page.document, section.block, section.heading
    line = document.whole_line(start)
    if line.start != start or (block.parent and block.parent.kind is not Kind.DEFINITION):
        return None
    if start != block.start or document.read(section.heading).count("**") == 1:
        return None
    second_level = (each.name for each in document.of_kind(Kind.TITLE) if each.level == 2)
    if next(second_level, ":") != ":":
        return None
    if adrift := _ADRIFT_UNDERLINE.match(page.text, line.end):
        return [Replacement(Span(start, adrift.start(1)), f"{title}\n")] if end == line.end else None
    heading = f"{title}\n{':' * _UNDERLINE}"
    if section.body.start < line.end and page.text[section.body.start : line.end].strip():
        return None if block.parent else [Replacement(Span(start, section.body.start), f"{heading}\n")]
    return [Replacement(Span(start, end), heading)]


@rule(
    Severity.WARNING,
    on=API_PAGES,
    explains="Title overline|Missing matching underline",
    covers=("prose", "malformed-title"),
)
def section_heading(page: Page) -> Iterator[Problem]:
    """参数, 返回 and 代码示例 are section titles underlined with colons, with no colon after the words.
    Under a method they are bold lines.
    """
    api = api_of(page)
    under_methods = False
    for section in api.main.sections:
        if section.name in (*_BANNED, "other"):
            continue
        right = SECTION_TITLES[section.name][0]
        written = page.document.read(section.heading)
        number = written.partition(section.title)[2].strip("*:： ")
        title = f"{right} {number}".strip()
        if section.block.kind is Kind.TITLE:
            if section.title in SECTION_TITLES[section.name] and written.replace(" ", "") != title.replace(
                " ", ""
            ):
                yield Problem(
                    section.heading,
                    Message("This heading should read “{title}”.", title=title),
                    title,
                )
        elif not under_methods and not _is_caption(api, section, number):
            said = Message("Make “{title}” a section title, underlined with colons.", title=title)
            adrift = _ADRIFT_UNDERLINE.match(page.text, section.heading.end)
            reach = Span(section.heading.start, adrift.end()) if adrift else None
            yield Problem(section.heading, said, _as_title(page, section, title), reach=reach)
        under_methods = under_methods or section.name in ("methods", "attributes")


def _is_caption(api: ApiPage, section: Section, number: str) -> bool:
    """A line such as `**代码示例 2**` under the section's real title."""
    first = api.main.section(section.name)
    return first is not section and first is not None and (bool(number) or first.block.kind is Kind.TITLE)


@rule(Severity.WARNING, on=API_PAGES, covers=("prose", "terms"))
def banned_section(page: Page) -> Iterator[Problem]:
    """An API page has no 返回类型 or 抛出异常 section. The type opens the 返回 section, and exceptions
    are not listed.
    """
    for part in api_of(page).parts:
        for section in part.sections:
            if section.name == "return-type":
                said = Message("Drop this section, and open the 返回 section with the type.")
                yield Problem(section.heading, said)
            elif section.name == "raises":
                yield Problem(
                    section.heading,
                    Message("Drop this section: exceptions are not listed."),
                )


@rule(Severity.WARNING, on=API_PAGES)
def section_order(page: Page) -> Iterator[Problem]:
    """The sections come in the order 参数, 返回, 代码示例, and 形状 comes after 参数."""
    main = api_of(page).main
    titled = {each.name: each for each in reversed(main.sections) if each.block.kind is Kind.TITLE}
    for name, earlier in (
        ("returns", "parameters"),
        ("shape", "parameters"),
        ("examples", "returns"),
        ("examples", "parameters"),
    ):
        if name in titled and earlier in titled and titled[name].heading < titled[earlier].heading:
            one, other = SECTION_TITLES[name][0], SECTION_TITLES[earlier][0]
            yield Problem(
                titled.pop(name).heading,
                Message("{one} should come after {other}.", one=one, other=other),
            )


@rule(Severity.HINT, on=API_PAGES)
def missing_section(page: Page) -> Iterator[Problem]:
    """A function's page says what it returns, and every API page has an example. The short page of an
    in-place variant needs neither.
    """
    api = api_of(page)
    if api.signature.name.endswith("_"):
        return
    present = {section.name for part in api.parts for section in part.sections}
    for name in ("examples",) if api.is_class else ("returns", "examples"):
        if name not in present:
            title = SECTION_TITLES[name][0]
            yield Problem(
                api.signature.name_span,
                Message("This page has no {title} section.", title=title),
            )


@rule(Severity.WARNING, on=API_PAGES, covers=("mixed-punctuation",))
def note_directive(page: Page) -> Iterator[Problem]:
    """Write a note or warning as a directive, so that it is drawn in a box."""
    text = page.text
    for block in page.document.of_kind(Kind.PARAGRAPH):
        if any(each.kind not in (Kind.QUOTE, Kind.DEFINITION) for each in block.ancestors()):
            continue
        for line in block.lines:
            note = _NOTE.match(text, line.start, line.end)
            if not note:
                continue
            name = "warning" if (note[2] or note[4]) in ("警告", "Warning") else "note"
            all_bold = note[1] and note[0].count("**") == 1
            closes = text.count("**", note.end(), line.end) == 1 and text.endswith("**", 0, line.end)
            fix = None
            if (
                not block.parent
                and line is block.lines[-1]
                and note.end() < line.end
                and (closes or not all_bold)
            ):
                gap = "" if line is block.lines[0] else "\n"
                fix = [Replacement(Span(*note.span()), f"{gap}.. {name}::\n    ")]
                fix += [Replacement(Span(line.end - 2, line.end), "")] if all_bold else []
            said = Message("Write this as a “.. {name}::” directive.", name=name)
            # A sentence may wrap just before 注意.
            opens = (
                line is block.lines[0]
                or text[max(line.start - 80, 0) : line.start].rstrip()[-1:] in "。！？."
            )
            yield Problem(Span(line.start, line.start + len(note[0].rstrip())), said, fix, certain=opens)


@rule(Severity.WARNING, on=API_PAGES)
def stray_field(page: Page) -> Iterator[Problem]:
    """Fields such as :api_attr: and :alias: belong to an older layout and are shown as a raw table."""
    for block in page.document.of_kind(Kind.FIELD):
        if block.name in ("api_attr", "alias", "alias_main", "old_api", "update_api"):
            yield Problem(block.head)


RULES = [
    api_label,
    api_title,
    api_signature,
    section_heading,
    banned_section,
    section_order,
    missing_section,
    note_directive,
    stray_field,
]
