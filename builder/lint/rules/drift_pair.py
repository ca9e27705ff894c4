"""A page beside its English side: a committed twin, or else what a plug-in generates.

A translation with no English is set beside its page in the project's source language. The drift rules'
`english` is then that page, and `Pair.language` tells its language.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from itertools import islice

from builder.core.errors import InputError
from builder.core.messages import Message, clauses, comma_list, per_language
from builder.core.plugins import parts
from builder.core.text import Format, Source, shown
from builder.languages import ENGLISH, Language
from builder.lint.page import Page
from builder.lint.rules.drift_facts import PageFacts, page_facts
from builder.markup.api_page import ApiPage, read_api_page
from builder.markup.document import Document, Span
from builder.markup.parse import parse
from builder.markup.positions import positions_in
from builder.markup.signature import Signature
from builder.profiles import Profile
from builder.site.expanders import macro_pattern
from builder.site.site import Site

MOST_MEMBERS = 500  # compared on one page
_MOST_NAMED = 12


def listed(names: Sequence[str]) -> Message:
    named = [shown(name) for name in names[:_MOST_NAMED]]
    if len(names) > _MOST_NAMED:
        named[-1] += "…"
    return comma_list(named)


@dataclass(frozen=True)
class Twin:
    source: Source | None = None
    reason: Message | None = None  # why a twin that exists cannot be read
    language: Language = ENGLISH


def original_twin(site: Site, path: str) -> Twin:
    """The one that a page is compared with: in English, or else in the source language."""
    layout = site.layout
    english = [each for each in layout.languages if each.base == "en"]
    for language in (*english[:1], layout.source):
        if layout.language(path) == language.code:
            break
        if twin := layout.twin(path, language.code):
            try:
                return Twin(site.source(twin), language=language)
            except InputError as error:
                return Twin(reason=error.failure.message, language=language)
    return Twin()


@dataclass(frozen=True)
class Described:
    """One function, class or method, as each language has it."""

    signature: Signature  # on the Chinese page
    chinese: PageFacts
    english: PageFacts
    is_member: bool = False
    is_class: bool = False

    @property
    def anchor(self) -> Span:
        return self.signature.name_span

    @property
    def is_brief(self) -> bool:
        """The Chinese is a summary by design: a pointer to another page, or a line or two on a member."""
        facts = self.chinese
        refers = any(role in facts.text for role in (":ref:`", ":func:`", ":doc:`"))
        has_example = facts.examples or facts.copied_examples
        return not facts.described and (
            self.is_member and refers if has_example else self.is_member or refers
        )


def _name_of(language: Language) -> Message:
    if language.base == "en":
        return Message("English", context="the text that a translation is compared with")
    return per_language(language.name_in)


def origin_note(origin: str, language: Language = ENGLISH) -> Message:
    return Message(" The {language} is from {origin}.", language=_name_of(language), origin=origin)


@dataclass(frozen=True)
class Pair:
    origin: str = ""  # the twin's path, or the release or commit of the docstrings
    unchecked: Message | None = None
    guide: Document | None = None  # the twin, where the two do not describe an API
    described: list[Described] = field(default_factory=list)
    chinese_only: list[Signature] = field(default_factory=list)  # methods
    english_only: tuple[str, ...] = ()
    is_chinese: bool = True  # and beside English
    language: Language = ENGLISH  # of the other side

    @property
    def language_name(self) -> Message:
        return _name_of(self.language)

    def says(self, message: Message) -> Message:
        note = origin_note(self.origin, self.language)
        return per_language(lambda language: message.say(language) + note.say(language))

    def differs(self, difference: Message, ours: Sequence[str], theirs: Sequence[str]) -> Message | None:
        """Names what only this page has and what only the English has, unless that is nothing."""
        sides = []
        if theirs:
            sides.append(
                Message("only the {language} has {names}", language=self.language_name, names=listed(theirs))
            )
        if ours and self.is_chinese:
            sides.append(Message("only the Chinese has {names}", names=listed(ours)))
        elif ours:
            sides.append(Message("only this page has {names}", names=listed(ours)))
        said = Message("{difference}: {details}.", difference=difference, details=clauses(sides))
        return self.says(said) if sides else None


@dataclass(frozen=True)
class GeneratedSide:
    """A plug-in's part: pairs an API page with text that no file holds, or gives None for another's page."""

    pair: Callable[[Page, ApiPage], Pair | None]


Side = dict[str, tuple[Signature, PageFacts]]  # by member, with the page's own object under ""


def _short(signature: Signature) -> str:
    return signature.name.rpartition(".")[2]


def side_of(document: Document, api: ApiPage, profile: Profile) -> Side:
    main, *members = islice(page_facts(document, api, profile), MOST_MEMBERS)
    return {"": main} | {_short(signature): (signature, facts) for signature, facts in members}


def paired(
    api: ApiPage, chinese: Side, english: dict[str, PageFacts], origin: str, more: Iterable[str]
) -> Pair:
    pair = Pair(origin, english_only=tuple(more))
    for name, (signature, facts) in chinese.items():
        if name in english:
            is_class = api.is_class and not name
            pair.described.append(Described(signature, facts, english[name], bool(name), is_class))
        elif signature.parameters is not None and (api.is_class or len(english) > 1):
            pair.chinese_only.append(signature)
    return pair


def _with_twin(page: Page, api: ApiPage, twin: Document, twin_api: ApiPage, origin: str) -> Pair:
    chinese = side_of(page.document, api, page.profile)
    english = {name: facts for name, (_, facts) in side_of(twin, twin_api, page.profile).items()}
    own, twins_own = _short(api.signature), _short(twin_api.signature)
    # Pages that describe several objects need not start with the same one.
    if own != twins_own and (own in english or twins_own in chinese):
        english[twins_own] = english.pop("")
        if own in english:
            english[""] = english.pop(own)
    more = (name for name, facts in english.items() if name not in chinese and facts.parameters is not None)
    return paired(api, chinese, english, origin, more)


def _pair(page: Page) -> Pair:
    language = page.profile.language(page.input.language).base
    if language == "en":
        return Pair()
    twin = page.ask(original_twin, page.path) if page.input.placed else Twin()
    if twin.reason:
        return Pair(unchecked=twin.reason, language=twin.language)
    # The parts of an API page can be read only in Chinese and English. In any other language it is a guide.
    is_chinese = language == "zh" and twin.language.base == "en"
    api, guide = page.api if language == "zh" else None, Pair()
    if source := twin.source:
        document = parse(positions_in(source).text, source.format is Format.RST, macro_pattern(page.profile))
        if api and is_chinese and (twin_api := read_api_page(document)):
            return _with_twin(page, api, document, twin_api, source.path)
        guide = Pair(source.path, guide=document, is_chinese=is_chinese, language=twin.language)
    generated = (each.pair(page, api) for each in parts(page.profile.plugins, GeneratedSide) if api)
    return next(filter(None, generated), guide)


def pair_of(page: Page) -> Pair:
    """Worked out once for all the rules. It is empty for a page with nothing to be compared with."""
    return page.derived(_pair)
