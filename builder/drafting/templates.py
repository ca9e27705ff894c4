"""New pages from templates. Each place left to the author is marked, and lint reports it."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from itertools import count

from builder.core.errors import InputError
from builder.core.messages import Message, comma_list
from builder.core.plugins import parts
from builder.core.text import Format, Source, format_of
from builder.drafting.checks import checked_draft_path
from builder.drafting.listing import toctree_entry
from builder.drafting.translations import translation_of
from builder.markup.guessing import described_api, guess_format
from builder.markup.rst_tables import width
from builder.markup.unfinished import unfilled
from builder.profiles import Profile
from builder.site.expanders import macro_keywords
from builder.site.site import Site

_SHORTEST_UNDERLINE = 12
# Only the drift page offers this kind. `name` is a path, and `counterpart` a language.
_TRANSLATION = "translation"


@dataclass(frozen=True)
class Template:
    """What an author typed into the form of a `PageTemplate`. Each field's meaning is that template's."""

    kind: str
    name: str
    counterpart: str = ""
    title: str = ""


@dataclass(frozen=True)
class Started:
    path: str  # the page to open
    texts: dict[str, str] = field(default_factory=dict)  # by path; empty if the page is there already
    notice: Message | None = None
    title: str = ""


@dataclass(frozen=True)
class Field:
    name: str  # of a field of `Template`
    label: Message
    # Of a name or a path, with the source language's {folder}, {suffix} and {format}. Free text has none.
    example: str = ""
    required: bool = True


@dataclass(frozen=True)
class PageTemplate:
    """A plug-in's part: a kind of page that an author can start."""

    kind: str
    title: Message
    fields: Callable[[Profile], Sequence[Field]]  # none for a profile that it is not offered to
    start: Callable[[Site, Template], Started]


@dataclass(frozen=True)
class ApiNaming:
    """A plug-in's part: where the page of an API belongs, and how authors spell its label."""

    path: Callable[[Site, str], str | None]  # None for an API that is not the project's
    label: Callable[[Site, str], str]


def heading(title: str, mark: str) -> str:
    return f"{title}\n{mark * max(width(title), _SHORTEST_UNDERLINE)}"


def source_folders(site: Site) -> list[str]:
    return sorted({site.layout.folder(language) for language in site.layout.codes})


def existing_page(path: str) -> Started:
    return Started(path, notice=Message("This page exists already, so here it is."))


def _guide(site: Site, template: Template) -> Started:
    path = checked_draft_path(template.name, source_folders(site))
    if format_of(path) not in (Format.RST, Format.MARKDOWN):
        raise InputError("bad-path", Message("A guide's path ends in .md or .rst."))
    if path in site.snapshot.files:
        return existing_page(path)
    language, title = site.layout.language(path), " ".join(template.title[:200].split())

    def place(message: Message) -> str:
        return unfilled(message.say(language), language)

    def titled(words: str, level: int) -> str:
        return heading(words, "=-"[level - 1]) if path.endswith(Format.RST) else f"{'#' * level} {words}"

    blocks = [
        titled(title or place(Message("the title")), 1),
        place(Message("what the reader will learn")),
        titled(Message("Steps").say(language), 2),
        place(Message("the steps, each with an example")),
    ]
    return Started(path, {path: "\n\n".join(blocks) + "\n"} | toctree_entry(site, path), title=title)


def place_for_paste(site: Site, text: str, kind: Format | None) -> str:
    """The page of the API that the text describes, or else a free name at the root."""
    kind = kind or guess_format(text, macro_keywords(site.profile))
    name = described_api(Source(f"paste{kind}", text))
    for naming in parts(site.profile.plugins, ApiNaming):
        if name and (path := naming.path(site, name)):
            return path
    language = site.layout.language_of_paste(text)
    folder, suffix = site.layout.folder(language), site.layout.suffix(language)
    names = (f"{folder}untitled{number or ''}{suffix}{kind}" for number in count())
    return next(path for path in names if path not in site.snapshot.files)


def spelt_labels(site: Site, api_names: Collection[str]) -> dict[str, str]:
    """By lower-case label, which is how Sphinx keeps them, the spelling that authors give an API's."""
    labels = (each.label(site, name) for each in parts(site.profile.plugins, ApiNaming) for name in api_names)
    return {label.lower(): label for label in labels}


def _guide_fields(profile: Profile) -> list[Field]:
    return [
        Field("name", Message("Path of the new page"), "{folder}guides/my_guide{suffix}{format}"),
        Field("title", Message("Title"), required=False),
    ]


def templates_of(profile: Profile) -> list[PageTemplate]:
    guide = PageTemplate("guide", Message("Guide"), _guide_fields, _guide)
    return [each for each in (*parts(profile.plugins, PageTemplate), guide) if each.fields(profile)]


def start_page(site: Site, template: Template) -> Started:
    if template.kind == _TRANSLATION:
        path, texts = translation_of(site, template.name, template.counterpart)
        notice = Message("This is a copy of {path}, for you to translate.", path=template.name)
        return Started(path, texts, notice) if texts else existing_page(path)
    offered = {each.kind: each for each in templates_of(site.profile)}
    if template.kind not in offered:
        said = Message("This project has no such template. It has {kinds}.", kinds=comma_list(offered))
        raise InputError("no-such-template", said)
    return offered[template.kind].start(site, template)
