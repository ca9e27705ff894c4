"""Answer a query. Pages are indexed when their site is first searched, so no build waits for it."""

import re
import sqlite3
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from builder.core.locking import locked
from builder.search.built_pages import BuiltPage, built_text
from builder.search.text_index import TextIndex
from builder.search.texts import PageText, page_texts, text_key
from builder.search.words import folded, folded_in_place, phrase_pattern, terms_of, words_of
from builder.site.site import Site

LONGEST_QUERY = 200
_FORMAT = 5  # raise it when the index would hold something else for the same page
_MOST_HITS = 20
_BEFORE_MATCH, _AFTER_MATCH = 40, 100  # characters of an excerpt
# An index that holds this many texts that the searched site lacks is started again.
_MOST_OTHER_TEXTS = 20_000
_PAGES_AT_ONCE = 500
_SIGNED = re.compile(r"\w[+#]")
_CUT_WORD = re.compile(r"^[!-~]{1,20}+(?: |(?=[^!-~]))")


@dataclass(frozen=True)
class Hit:
    docname: str
    title: str
    anchor: str  # if the query names an API
    excerpt: tuple[str, str, str]  # the text before the match, the match, and the text after it


def _docnames_by_key(site: Site, language: str, but: Iterable[str]) -> dict[str, list[str]]:
    docnames = defaultdict(list)
    for docname in sorted(site.navigation(language).titles.keys() - but):
        docnames[text_key(site, language, docname)].append(docname)
    return dict(docnames)


def _excerpt(body: str, patterns: list[re.Pattern[str]]) -> tuple[str, str, str]:
    searched = folded_in_place(body)
    found = next(filter(None, (pattern.search(searched) for pattern in patterns)), None)
    start, end = found.span() if found else (0, 0)
    first, last = max(start - _BEFORE_MATCH, 0), end + _AFTER_MATCH
    before = f"…{_CUT_WORD.sub('', body[first:start])}" if first else body[:start]
    return before, body[start:end], body[end:last] + "…" * (last < len(body))


def _as_typed(query: str) -> re.Pattern[str] | None:
    """For a query such as `C++`, whose signs the index has left out."""
    typed = " ".join(folded(query).split())
    return re.compile(f"(?<![a-z0-9]){re.escape(typed)}") if _SIGNED.search(typed) else None


def _candidates(
    index: TextIndex, query: str, titles: Mapping[str, list[str]]
) -> Iterator[tuple[str, str, str]]:
    """Each a key, an API's name and its anchor. Names come first, then titles, the phrase, and its parts."""
    words, terms = words_of(query), terms_of(query)
    yield from index.describing(folded(query).replace("。", ".").partition("(")[0].strip())
    with_phrase = list(index.holding([words], unfinished=False))
    in_title = phrase_pattern(words).search
    with_phrase.sort(key=lambda key: not any(in_title(folded_in_place(each)) for each in titles.get(key, ())))
    if signed := _as_typed(query):
        with_phrase.sort(key=lambda key: not any(signed.search(folded(each)) for each in titles.get(key, ())))
        with_phrase.sort(key=lambda key: not signed.search(folded(index.body(key))))
    yield from ((key, "", "") for key in with_phrase)
    for phrases in ([words], terms):
        yield from ((key, "", "") for key in index.holding(phrases, unfinished=True))


def _with_member(patterns: list[re.Pattern[str]], member: str) -> list[re.Pattern[str]]:
    """A class's page may lack a member's full name, and has `add_(` as well as `add(`."""
    if member.endswith("_"):
        patterns = [re.compile(rf"(?<!\w){re.escape(folded(member))}(?=\()"), *patterns]
    return [*patterns, phrase_pattern(words)] if (words := words_of(member)) else patterns


def _hits(
    index: TextIndex, query: str, docnames: Mapping[str, list[str]], titles: Mapping[str, str]
) -> list[Hit]:
    patterns = [phrase_pattern(each) for each in (words_of(query), *terms_of(query))]
    patterns = list(filter(None, [_as_typed(query), *patterns]))
    translated = index.translated_titles()
    titles = {name: translated.get(key, titles[name]) for key, names in docnames.items() for name in names}
    titles_by_key = {key: [titles[name] for name in names] for key, names in docnames.items()}
    hits: dict[str, Hit] = {}
    for key, name, anchor in _candidates(index, query, titles_by_key):
        for docname in docnames.get(key, ()):
            if docname not in hits:
                before, *rest = _excerpt(index.body(key), _with_member(patterns, name.rpartition(".")[2]))
                excerpt = ("" if name else before, rest[0], rest[1])  # what precedes an API is another's
                hits[docname] = Hit(docname, name or titles[docname], anchor, excerpt)
            if len(hits) == _MOST_HITS:
                return list(hits.values())
    return list(hits.values())


def _built_and_written(site: Site, language: str, docname: str, page: BuiltPage) -> PageText:
    """Its own file adds a translated page's original words, and is all that is left if its build fails."""
    built = built_text(page)
    if docname not in site.index(language).documents:
        return built
    [(_, written)] = page_texts(site, language, {page.key: docname}, with_includes=False)
    return PageText(f"{built.body} {written.body}".strip(), written.names | built.names)


def _search(file: Path, site: Site, language: str, query: str, built: Mapping[str, BuiltPage]) -> list[Hit]:
    written = site.kept(
        ("search keys", language, frozenset(built)), lambda: _docnames_by_key(site, language, built)
    )
    docnames = written | {page.key: [docname] for docname, page in built.items()}
    titles = site.navigation(language).titles | {docname: page.title for docname, page in built.items()}
    with closing(TextIndex(file)) as index:
        known = index.keys()
        if len(known - docnames.keys()) <= _MOST_OTHER_TEXTS:
            missing = [(key, names[0]) for key, names in written.items() if key not in known]
            for start in range(0, len(missing), _PAGES_AT_ONCE):
                index.add(page_texts(site, language, dict(missing[start : start + _PAGES_AT_ONCE])))
            index.add(
                (page.key, _built_and_written(site, language, docname, page))
                for docname, page in built.items()
                if page.key not in known
            )
            return _hits(index, query, docnames, titles) if words_of(query) else []
    file.unlink()
    return _search(file, site, language, query, built)


def search(
    folder: Path, site: Site, language: str, query: str, built: Mapping[str, BuiltPage] | None = None
) -> list[Hit]:
    """The best pages first. `folder` is a cache, which all the sites of one project share."""
    file = folder / f"{language}-{_FORMAT}.sqlite3"
    with locked(file.with_suffix(".lock")):
        try:
            return _search(file, site, language, query, built or {})
        except sqlite3.DatabaseError:
            file.unlink(missing_ok=True)
            return _search(file, site, language, query, built or {})
