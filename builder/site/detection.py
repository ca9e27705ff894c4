"""Works out a commit's source root, languages and home pages, as far as its profile leaves them open."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from builder.languages import ENGLISH, Language, language_named
from builder.profiles import LanguageSettings, Profile
from builder.site.conf_files import split_language
from builder.site.locale_dirs import Catalogs, find_catalogs
from builder.site.source_tree import CONF, HOMES, SourceTree, as_prefix
from builder.sources.snapshot import Snapshot

_INNER_FOLDERS = ("source", "src", "docs", "doc")  # as in `docs/en/source`
# Any other code may as well be a topic: `it`, `id`, `os`, `es`, `pt`, `ml`.
_UNMISTAKABLE = ("en", "zh", "ja", "ko", "fr", "ru")
_ABOUT_THE_REPOSITORY = re.compile(
    "readme|change|history|news|contribut|licen[cs]e|copying|notice|code.of.conduct|security|authors", re.I
)


@dataclass(frozen=True)
class Edition:
    """Where one language's pages are."""

    language: Language
    folder: str  # Sphinx's source folder, in the repository; it ends in a slash unless it is empty
    suffix: str = ""  # ends the file names of this language alone
    home: str = "index"  # the root document
    prefix: str = ""  # starts this language's docnames, where its folder is inside a site of several
    catalogs: Catalogs | None = None  # if its pages are the source language's, translated by these
    excluded: tuple[str, ...] = ()  # the `exclude_patterns` of its `conf.py`


@dataclass(frozen=True)
class Arrangement:
    root: str
    editions: tuple[Edition, ...]  # the source language's first
    is_one_site: bool = False  # Sphinx builds all the languages together, so any page may refer to any


def _source_folder(tree: SourceTree, folder: str) -> str:
    inner = (f"{folder}{name}/" for name in _INNER_FOLDERS)
    return next((each for each in (folder, *inner) if tree.home(each)), folder)


def _is_unmistakable(name: str, language: Language) -> bool:
    return (language.base in _UNMISTAKABLE and name not in ("tw", "kr")) or bool(re.search("[-_]", name))


def _language_folders(tree: SourceTree, root: str) -> list[Edition]:
    """A name that could be a topic's needs more evidence than one that only a language has."""
    candidates = [
        (_is_unmistakable(name, language), Edition(language, _source_folder(tree, f"{root}{name}/")))
        for name in tree.subfolders(root)
        if (language := language_named(name))
    ]
    is_site = bool(candidates and tree.home(root))
    sure = [edition for unmistakable, edition in candidates if unmistakable]
    originals = {name for folder in (root, *(each.folder for each in sure)) for name in tree.pages(folder)}

    def is_language(edition: Edition) -> bool:
        language, pages = edition.language, tree.pages(edition.folder)
        if edition in sure:
            return not is_site or len(sure) > 1 or not tree.pages(root).keys().isdisjoint(pages)
        declared = language_named(tree.conf(edition.folder).get("language", ""))
        written = declared or tree.language_of_text(edition.folder)
        shared = pages.keys() & originals
        if written and (written.base == language.base or written.script == language.script != "Latn"):
            return bool(shared) or not is_site
        mirrors = 2 * len(shared) >= len(pages)
        if is_site:  # any topic's folder has an index
            return mirrors and bool(shared - set(HOMES)) and written != ENGLISH
        return bool(sure) and mirrors and (written != ENGLISH or bool(shared - set(HOMES)))

    editions: dict[str, Edition] = {}
    for _, edition in sorted(candidates, key=lambda each: -len(tree.pages(each[1].folder))):
        if is_language(edition):
            editions.setdefault(edition.language.code, edition)
    return [replace(each, home=tree.home(each.folder, root) or "index") for each in editions.values()]


def _language_suffixes(tree: SourceTree, root: str) -> list[Edition]:
    """By the home pages: `index_ja.rst` or `index.ja.md`, beside `index.rst` or `index_en.rst`."""
    found: dict[str, list[tuple[bool, Edition]]] = defaultdict(list)
    for name in tree.pages(root):
        for home in HOMES:
            ending = name.removeprefix(home)
            if ending != name and ending[:1] in ("_", ".", "-") and (language := language_named(ending[1:])):
                found[home].append(
                    (_is_unmistakable(ending[1:], language), Edition(language, root, ending, name))
                )
    for home, candidates in found.items():
        if any(unmistakable for unmistakable, _ in candidates):
            editions = {edition.language.code: edition for _, edition in candidates}
            if home in tree.pages(root):
                suffixes = tuple(each.suffix for each in editions.values())
                others = tuple(path for name, path in tree.pages(root).items() if name.endswith(suffixes))
                plain = Edition(tree.language(root, others), root, "", home)
                editions = {plain.language.code: plain} | editions
            return list(editions.values())
    return []


def _editions_at(tree: SourceTree, root: str) -> list[Edition]:
    """Empty unless the folder has a home page or holds languages."""
    editions = _language_folders(tree, root)
    if not editions and (suffixed := _language_suffixes(tree, root)):
        return suffixed
    translated = (name for each in editions for name in tree.pages(each.folder))
    has_originals = any(
        name in tree.pages(root) and not _ABOUT_THE_REPOSITORY.match(name) for name in translated
    )
    if not (home := tree.home(root) or ("index" if has_originals else None)):
        return editions
    folders = tuple(each.folder for each in editions)
    own = Edition(tree.language(root, folders), root, "", home)
    only_leads_to_them = any(each.language.code == own.language.code for each in editions)
    if only_leads_to_them:
        return editions
    return [own, *editions]


def _siblings(tree: SourceTree, folder: str) -> tuple[str, list[Edition]]:
    """Beside `docs/source`, such as `docs/source_en` or `docs_ja/source`. There may be no editions."""
    parts = folder.split("/")[:-1]
    for depth in reversed(range(len(parts))):
        root, stem = as_prefix(*parts[:depth]), split_language(parts[depth])[0]
        editions: dict[str, Edition] = {}
        for name in tree.subfolders(root):
            own_stem, ending = split_language(name)
            source = as_prefix(root, name, *parts[depth + 1 :])
            if own_stem == stem and (home := tree.home(source)):
                named = language_named(ending)
                language = named if named and _is_unmistakable(ending, named) else tree.language(source)
                editions.setdefault(language.code, Edition(language, source, "", home))
        if len(editions) > 1 and any(each.folder == folder for each in editions.values()):
            return root, list(editions.values())
    return folder, []


def _roots_above_language(folder: str) -> list[str]:
    """`manual/en/conf.py` and `manual/en/source/conf.py` are of one language under `manual`."""
    parts = folder.split("/")
    return [as_prefix(*parts[:at]) for at, name in list(enumerate(parts))[-3:] if language_named(name)]


def _around_conf(tree: SourceTree, folder: str) -> tuple[str, list[Edition]]:
    """The site of the `conf.py` in a folder. It has no editions if the pages are somewhere else."""
    has_root_document = tree.has_root_document(folder)
    source = folder if has_root_document else _source_folder(tree, folder)
    for root in _roots_above_language(folder):
        editions = _editions_at(tree, root)
        if not tree.has_conf(root):  # a page above the languages' folders is then in none of their sites
            editions = [each for each in editions if each.folder != root]
        if any(each.folder == source for each in editions):
            return root, editions
    if not has_root_document and (not folder or (source == folder and tree.home(folder))):
        return folder, []
    editions = _editions_at(tree, source)
    if has_root_document and len(editions) == 1 and editions[0].folder != folder:
        return folder, [Edition(editions[0].language, folder, "", tree.home(folder) or "index")]
    return source, editions


def _roots(tree: SourceTree, profile: Profile) -> Iterator[str]:
    """The profile's, and then wherever else a `conf.py` is."""
    yield from map(as_prefix, profile.roots)
    for folder in tree.configured_folders() if "" in profile.roots else ():
        yield from _roots_above_language(folder)
        yield folder


def _found(tree: SourceTree, profile: Profile) -> tuple[str, list[Edition]]:
    root, editions = _first_site(tree, profile)
    wider = _siblings(tree, editions[0].folder) if len(editions) == 1 else (root, [])
    return wider if wider[1] and not tree.has_catalogs(root) else (root, editions)


def _first_site(tree: SourceTree, profile: Profile) -> tuple[str, list[Edition]]:
    if conf := tree.leading_conf(profile):
        root, editions = _around_conf(tree, conf.removesuffix(CONF))
        if editions:
            return root, editions
    for root in _roots(tree, profile):
        if editions := _editions_at(tree, root):
            return root, editions
    for root in map(as_prefix, profile.roots):  # pages with no home page
        names = map(posixpath.basename, tree.pages(root))
        is_for_docs = root or tree.has_conf(root) or len(profile.roots) == 1
        if is_for_docs and not all(map(_ABOUT_THE_REPOSITORY.match, names)):
            return root, [Edition(tree.language(root), root)]
    folders = (root for root in profile.roots if root and not root.endswith(CONF))
    usual = min(folders, key=lambda root: root.count("/"), default="")
    return as_prefix(usual), []


def _named(code: str, profile: Profile, root: str, found: Edition | None, tree: SourceTree) -> Edition:
    given: LanguageSettings = profile.languages[code]
    folder = found.folder if found and given.folder is None else as_prefix(root, given.folder or "")
    suffix = found.suffix if found and given.suffix is None and found.folder == folder else given.suffix or ""
    home = given.home or (f"index{suffix}" if suffix else tree.home(folder, root) or "index")
    return Edition(profile.language(code), folder, suffix, home)


def _with_named(tree: SourceTree, profile: Profile) -> tuple[str, list[Edition]]:
    """What the profile names, with whatever it leaves to be found."""
    placed = [each for each in profile.languages.values() if each.folder is not None or each.suffix]
    roots = [as_prefix(root) for root in profile.roots]
    holding = (
        root for root in roots if tree.has_pages(tuple(as_prefix(root, each.folder or "") for each in placed))
    )
    is_open = profile.detect_languages or len(placed) < len(profile.languages) or not placed
    if placed and (root := next(holding, None if is_open else roots[0])) is not None:
        found = _editions_at(tree, root) if is_open else []
    else:
        root, found = _found(tree, profile)
    by_locale = {each.language.locale: each for each in found}
    # One of several that this commit lacks would have a folder. A lone one names the root's language.
    is_lone = len(profile.languages) == 1 and all(each.folder == root for each in found)
    named = []
    for code, given in profile.languages.items():
        edition = by_locale.pop((language_named(code) or profile.language(code)).locale, None)
        if not edition and profile.detect_languages and not is_lone and not given.suffix:
            edition = Edition(profile.language(code), as_prefix(root, code))
        named.append(_named(code, profile, root, edition, tree))
    taken = {(each.folder, each.suffix) for each in named}
    others = [each for each in by_locale.values() if (each.folder, each.suffix) not in taken]
    return root, named + (others if profile.detect_languages or not named else [])


def _as_one_site(tree: SourceTree, root: str, editions: Sequence[Edition]) -> tuple[Edition, ...] | None:
    """If the root's home page leads to another language's, which has no `conf.py` of its own."""
    if not (home := tree.home(root)) or any(
        each.folder != root and tree.has_conf(each.folder) for each in editions
    ):
        return None
    joined = tuple(
        replace(each, folder=root, prefix=prefix, home=prefix + each.home)
        for each in editions
        for prefix in [each.folder.removeprefix(root)]
    )
    is_led_to = (tree.names(tree.pages(root)[home], each.home) for each in joined if each.home != home)
    return joined if any(is_led_to) else None


def _with_catalogs(
    snapshot: Snapshot, tree: SourceTree, profile: Profile, root: str, editions: Sequence[Edition]
) -> tuple[Edition, ...]:
    """With the languages that have gettext catalogs, and no pages of their own."""
    source, *translations = editions
    may_have = profile.finds_languages or "locale_dirs" in profile.sphinx
    if not may_have or not tree.has_catalogs(""):
        return tuple(editions)
    conf, docnames = tree.nearest_conf(source.folder), set(tree.pages(source.folder))
    found = find_catalogs(snapshot, profile.sphinx, conf, root, source.folder, docnames)

    def plainly(language: Language) -> Language:
        return language_named(language.locale) or language

    # `language` in a conf.py is often the translation's, while the pages are in another.
    if plainly(source.language) in map(plainly, found) and not profile.source_language:
        written = tree.language_of_text(source.folder) or ENGLISH
        source = replace(source, language=written) if written.base != source.language.base else source
    empty = {
        plainly(each.language): each for each in translations if not tree.has_pages((each.folder,))
    }  # a profile may name a language that turns out to have catalogs
    taken = {plainly(each.language) for each in (source, *translations)} - empty.keys()
    for language, catalogs in found.items():
        if named := empty.pop(plainly(language), None):
            translated = replace(language, code=named.language.code)
            translations[translations.index(named)] = replace(source, language=translated, catalogs=catalogs)
        elif plainly(language) not in taken:
            translations.append(replace(source, language=language, catalogs=catalogs))
    return source, *translations


def _with_exclusions(tree: SourceTree, edition: Edition) -> Edition:
    return replace(edition, excluded=tree.nearest_conf(edition.folder).patterns("exclude_patterns"))


def arrangement_of(snapshot: Snapshot, profile: Profile) -> Arrangement:
    """A commit with no pages gets one language, in the usual place."""
    tree = SourceTree(snapshot)
    root, editions = _with_named(tree, profile)
    editions = editions or [Edition(ENGLISH, root)]
    chosen = profile.source_language
    if not chosen and profile.languages and not profile.detect_languages:
        chosen = next(iter(profile.languages))
    wanted = language_named(chosen)

    def precedence(each: Edition) -> tuple[bool, bool, bool]:
        is_chosen = each.language.code == chosen or each.language == wanted
        return not is_chosen, (each.folder, each.suffix) != (root, ""), each.language.base != ENGLISH.base

    source = min(editions, key=precedence)  # or else the one with the most pages
    order = {code: place for place, code in enumerate(profile.languages)}
    translations = sorted(
        (each for each in editions if each is not source),
        key=lambda each: (order.get(each.language.code, len(order)), each.language.code),
    )
    ordered = (source, *translations)
    joined = _as_one_site(tree, root, ordered) if translations and not profile.languages else None
    written = [each if profile.complete else _with_exclusions(tree, each) for each in joined or ordered]
    every = _with_catalogs(snapshot, tree, profile, root, written)
    return Arrangement(root.rstrip("/"), every, bool(joined))
