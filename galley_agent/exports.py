"""What a page shows on other pages, and which pages may show it."""

from __future__ import annotations

import hashlib
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import Any

from galley_agent.bibliographies import citations_listed_in
from galley_agent.loaded_site import C_DECLARATIONS, LoadedSite, words_of

# By docname, entries that each hold the words that a reference to a name must have, and a digest of
# what the name stands for.
Exports = dict[str, set[str]]
_TABLE_OF_CONTENTS = "<toc>"


def _entry(words: str, *facts: object) -> str:
    return f"{words} {hashlib.sha256(repr(facts).encode(errors='replace')).hexdigest()[:16]}"


def _definitions(env: Any) -> Iterator[tuple[str, str, tuple[Any, ...]]]:
    """A reference has the whole of a label or term, and of other names at least the end."""
    for domain in env.domains.values():
        for name, shown, kind, docname, anchor, _priority in domain.get_objects():
            words = words_of(name) if kind in ("label", "term") else words_of(name)[-1:]
            yield docname, " ".join(words), (name, domain.name, kind, str(shown), anchor)
            if domain.name in ("c", "cpp"):
                yield docname, C_DECLARATIONS, (name, anchor)
    for name, (docname, anchor, _line) in env.domaindata["citation"].get("citations", {}).items():
        yield docname, " ".join(words_of(name)), (name, anchor)
    for name, (docname, number) in env.domaindata["math"].get("objects", {}).items():
        yield docname, " ".join(words_of(name)), (name, number)


def _numbers_of(env: Any, docname: str) -> str:
    sections, figures = env.toc_secnumbers.get(docname), env.toc_fignumbers.get(docname)
    citations = citations_listed_in(env, docname)  # what other pages cite decides their labels
    return repr((sections or None, figures or None, citations)) if sections or figures or citations else ""


def exports_of(site: LoadedSite, docnames: Collection[str]) -> Exports:
    env = site.env
    exports: Exports = {docname: set() for docname in docnames}
    numbers = {docname: _entry("", _numbers_of(env, docname)) for docname in docnames}
    for docname, words, facts in _definitions(env):
        if docname in exports:
            exports[docname].add(_entry(words, facts, numbers[docname]))
    for docname in exports.keys() & env.all_docs.keys():
        cited = citations_listed_in(env, docname)
        exports[docname].update(_entry(" ".join(words_of(key)), facts) for key, facts in cited.items())
        slugs = {slug: to[1:] for slug, to in env.metadata.get(docname, {}).get("myst_slugs", {}).items()}
        exports[docname].add(_entry(words_of(docname)[-1], slugs, env.titles[docname].astext()))
        exports[docname].add(_entry(_TABLE_OF_CONTENTS, env.tocs[docname].pformat(), numbers[docname]))
    return exports


@dataclass(frozen=True)
class Baseline:
    """The parent's site, for children to compare theirs with."""

    exports: Exports
    numbers: dict[str, str]

    @classmethod
    def of(cls, site: LoadedSite) -> Baseline:
        docnames = site.env.all_docs
        return cls(exports_of(site, docnames), {each: _numbers_of(site.env, each) for each in docnames})

    def renumbered(self, site: LoadedSite) -> set[str]:
        return {docname for docname, old in self.numbers.items() if _numbers_of(site.env, docname) != old}


def pages_showing(site: LoadedSite, before: Exports, after: Exports) -> set[str]:
    """Every page whose body may differ because of what other pages export. Some of them will not."""
    names: set[str] = set()
    listed = []
    for docname in before:
        differing = {entry.rpartition(" ")[0] for entry in before[docname] ^ after[docname]}
        names |= differing
        if _TABLE_OF_CONTENTS in differing:
            listed.append(docname)
    pages = set(listed)
    for docname in listed:  # it grows, up to the root of the toctrees
        parents = site.env.files_to_rebuild.get(docname, set()) - pages
        pages |= parents
        listed += parents
    wanted = [set(name.split()) for name in names]
    return pages | {
        docname
        for docname, notes in site.notes.items()
        if notes.collects or any(words <= notes.referred_words for words in wanted)
    }
