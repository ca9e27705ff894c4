"""Which files of a commit are pages, in which language, and at which address."""

import posixpath
import re
from functools import cached_property
from unicodedata import normalize

from builder.core.text import FORMATS, Source, format_of
from builder.languages import ENGLISH, Language, guess_language
from builder.profiles import Profile
from builder.site.detection import Edition, arrangement_of
from builder.site.locale_dirs import Catalogs
from builder.site.source_tree import as_prefix
from builder.sources.snapshot import Snapshot

_SUFFIXES = sorted(FORMATS)
_LATIN = re.compile("[\0-\x7f]+")


class Layout:
    """Paths are relative to the repository; docnames, as in Sphinx, to a language's folder.

    A language is given by its code. One that this commit lacks has no pages, since a pull request may add it.
    One that gettext catalogs translate has no files that are pages: its docnames are the source language's.
    """

    def __init__(self, profile: Profile, snapshot: Snapshot) -> None:
        self.profile = profile
        self._paths = snapshot.files
        self.arrangement = arrangement_of(snapshot, profile)
        self.root, self.is_one_site = self.arrangement.root, self.arrangement.is_one_site
        self._editions = {each.language.code: each for each in self.arrangement.editions}
        self.codes = tuple(self._editions)
        self.catalog_editions = tuple(each for each in self._editions.values() if each.catalogs)
        self.written_codes = tuple(code for code, each in self._editions.items() if not each.catalogs)
        # The source language comes first, and so does its pane.
        self.languages = tuple(each.language for each in self._editions.values())
        self.source, self.translations = self.languages[0], self.languages[1:]
        self._foreign = {code: self._foreign_to(each) for code, each in self._editions.items()}

    def _foreign_to(self, own: Edition) -> tuple[tuple[str, ...], tuple[str, ...]]:
        """The folders and suffixes that mark other languages' pages within a language's folder."""
        own = self._editions[self.source.code] if own.catalogs else own
        written = map(self._edition, self.written_codes)
        others = [each for each in written if each is not own and not self.is_one_site]
        inside = (each for each in others if each.folder.startswith(own.folder) and each.folder != own.folder)
        return tuple(each.folder for each in inside), tuple(each.suffix for each in others if each.suffix)

    def _edition(self, language: str) -> Edition:
        return self._editions.get(language) or Edition(Language.of(language), as_prefix(self.root, language))

    def named(self, language: str) -> Language:
        return self._edition(language).language

    def folder(self, language: str) -> str:
        """Sphinx's source folder for a language, ending in a slash unless it is empty."""
        return self._edition(language).folder

    def excluded(self, language: str) -> tuple[str, ...]:
        """The patterns of the pages that its site leaves out."""
        return *self.profile.sphinx.get("exclude_patterns", ()), *self._edition(language).excluded

    def suffix(self, language: str) -> str:
        return self._edition(language).suffix

    def home(self, language: str) -> str:
        return self._edition(language).home

    @cached_property
    def has_pages(self) -> bool:
        return any(map(self.is_page, self._paths))

    def other(self, language: str) -> str | None:
        """The language that is shown beside this one unless the reader picks another."""
        return next((code for code in self.codes if code != language), None)

    def pair(self, one: str, other: str) -> tuple[str, str]:
        """Two languages in the order of their panes."""
        first = next((code for code in self.codes if code in (one, other)), one)
        return (one, other) if first == one else (other, one)

    def docname(self, path: str, language: str) -> str | None:
        """None unless `path` is a page of that language's site.

        Where languages share a folder, a page with no suffix is in the sites of them all.
        """
        edition = self._editions.get(language)
        if not edition or not path.startswith(edition.folder) or not format_of(path):
            return None
        docname = path[len(edition.folder) :].rpartition(".")[0]
        folders, suffixes = self._foreign[language]
        return None if docname.endswith(suffixes) or path.startswith(folders) else docname

    def is_page(self, path: str) -> bool:
        return any(self.docname(path, language) is not None for language in self.written_codes)

    def catalogs(self, language: str) -> Catalogs | None:
        return self._edition(language).catalogs

    def has_catalogs(self, language: str) -> bool:
        return self.catalogs(language) is not None

    def catalog_paths(self, docname: str, language: str) -> list[str]:
        """Where Sphinx looks for a page's translations, in the order of precedence."""
        catalogs = self.catalogs(language)
        return [f"{each}{catalogs.domain(docname)}.po" for each in catalogs.folders] if catalogs else []

    def catalog(self, docname: str, language: str) -> str:
        """The catalog of a page in a language that has them. The file may be yet to come."""
        paths = self.catalog_paths(docname, language)
        return next((path for path in paths if path in self._paths), paths[0])

    @cached_property
    def _docnames_by_domain(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        # All languages are built with one `conf.py`, and so group their pages alike.
        if catalogs := next(filter(None, map(self.catalogs, self.codes)), None):
            docnames = (self.docname(path, self.source.code) for path in self._paths)
            for docname in sorted(set(filter(None, docnames))):
                found.setdefault(catalogs.domain(docname), []).append(docname)
        return found

    def _language_and_domain(self, path: str) -> tuple[str, str] | None:
        for code, edition in self._editions.items() if path.endswith(".po") else ():
            for folder in edition.catalogs.folders if edition.catalogs else ():
                if path.startswith(folder):
                    return code, path.removeprefix(folder).removesuffix(".po")
        return None

    def catalog_docnames(self, path: str) -> list[str]:
        """The pages that a catalog at this path translates. Empty for any other path."""
        found = self._language_and_domain(path)
        return self._docnames_by_domain.get(found[1], []) if found else []

    def is_among_catalogs(self, path: str) -> bool:
        """Wider than `is_catalog`: it may translate pages that only a build generates."""
        return self._language_and_domain(path) is not None

    def is_catalog(self, path: str) -> bool:
        return bool(self.catalog_docnames(path))

    def paths(self, docname: str, language: str) -> list[str]:
        """The files with this docname. Sphinx reads only the first, by name."""
        stem = self.folder(language) + docname
        found = [stem + suffix for suffix in _SUFFIXES if stem + suffix in self._paths]
        return found if found and self.docname(found[0], language) is not None else []

    def path(self, docname: str, language: str) -> str | None:
        """The file behind a docname."""
        return next(iter(self.paths(docname, language)), None)

    @cached_property
    def _by_composed_name(self) -> dict[str, str]:
        return {normalize("NFC", path): path for path in self._paths if not path.isascii()}

    def stored_path(self, path: str) -> str:
        """As the repository spells it. An accent is one character when typed, and often two from macOS."""
        if path.isascii() or path in self._paths:
            return path
        return self._by_composed_name.get(normalize("NFC", path), path)

    def stored_docname(self, docname: str, language: str) -> str:
        folder = self.folder(language)
        named = (self.stored_path(folder + docname + suffix) for suffix in _SUFFIXES)
        found = (self.docname(path, language) for path in named if path in self._paths)
        return docname if docname.isascii() else next(filter(None, found), docname)

    def language(self, path: str) -> str:
        """The language a page is written in. One with no suffix is the first's that has no suffixed twin."""
        if of_catalog := self._language_and_domain(path):
            return of_catalog[0]
        written = self.written_codes
        docnames = {code: name for code in written if (name := self.docname(path, code)) is not None}
        if len(docnames) < 2:
            return next(iter(docnames), self.source.code)
        if self.is_one_site:
            marked = (
                code
                for code, each in self._editions.items()
                if code in docnames
                and each.prefix + each.suffix
                and docnames[code].startswith(each.prefix)
                and docnames[code].endswith(each.suffix)
            )
            return next(marked, self.source.code)
        *others, last = sorted(docnames, key=lambda code: bool(self.suffix(code)))
        for code in others:
            if not self.suffix(code) or not self.path(docnames[code] + self.suffix(code), code):
                return code
        return last

    def language_of_paste(self, text: str) -> str:
        """For a text with no path. Where languages differ by suffix, it is a page with none."""
        if not self.has_pages and not self.profile.languages:
            return (guess_language(text) or self.source).code
        written = list(map(self.named, self.written_codes))
        plain = [each for each in written if not self.suffix(each.code)]
        return ((plain and guess_language(text, written)) or self.source).code

    def language_of_stray(self, source: Source) -> str:
        """For a file that is none of the site's pages, such as a README. It may be in any language."""
        stem = posixpath.splitext(source.path)[0]
        if marked := [code for code in self.codes if self.suffix(code) and stem.endswith(self.suffix(code))]:
            return marked[0]
        # A profile's own languages are expected, so a little of their script outweighs a page of code.
        letters = _LATIN.sub("", source.text) if self.profile.languages else ""
        guesses = (
            guess_language(letters, self.languages),
            guess_language(source.text, self.languages),
            guess_language(source.text),
        )
        return next(filter(None, guesses), ENGLISH).code

    def twin_docname(self, path: str, language: str | None = None) -> str | None:
        """The docname that a page would normally have in another language."""
        own = self.language(path)
        docname, language = self.docname(path, own), language or self.other(own)
        if docname is None or language is None:
            return None
        if docname == self.home(own) and not self.suffix(own) + self.suffix(language):
            return self.home(language)
        ours, theirs = self._edition(own), self._edition(language)
        if not docname.startswith(ours.prefix):
            return None  # it stands above the languages' folders
        return theirs.prefix + docname.removeprefix(ours.prefix).removesuffix(ours.suffix) + theirs.suffix

    def twin_languages(self, language: str) -> tuple[str, ...]:
        """A translation is compared with its source, and the source with each that has files."""
        return self.written_codes[1:] if language == self.source.code else self.codes[:1]

    def twin(self, path: str, language: str | None = None) -> str | None:
        """The committed file that holds a page in another language: by default, the first that has one."""
        for other in [language] if language else self.twin_languages(self.language(path)):
            if (docname := self.twin_docname(path, other)) is not None:
                twin = self.path(docname, other) or self.path(docname.removesuffix(self.suffix(other)), other)
                if twin and twin != path and self.language(twin) == other:
                    return twin
        return None

    def twins(self, path: str) -> list[str]:
        """A translation's source page, or all the translations of a source page."""
        found = (self.twin(path, other) for other in self.twin_languages(self.language(path)))
        return list(filter(None, found))

    def address(self, path: str) -> str | None:
        """A page's place under `/documentation/docs/`, such as `en/guides/start.html`."""
        language = self.language(path)
        docname = self.docname(path, language)
        return None if docname is None else f"{language}/{docname}.html"

    def is_api_page(self, path: str) -> bool:
        folder = self.profile.api.folder
        docname = self.docname(path, self.language(path))
        return bool(folder and docname and docname.startswith(f"{folder}/"))

    def resolve(self, path: str, target: str) -> str:
        """The file that a page means by `target`; as in Sphinx, `/` starts at the source folder."""
        start = self.folder(self.language(path)) if target.startswith("/") else posixpath.dirname(path)
        return posixpath.normpath(posixpath.join(start, target.lstrip("/")))
