"""Which files of a commit are pages, in which language, and at which address."""

import posixpath
from collections.abc import Collection
from functools import cached_property
from unicodedata import normalize

from builder.core.text import FORMATS, format_of
from builder.profiles import LANGUAGES, Profile, other_language

_SUFFIXES = sorted(FORMATS)


def _as_prefix(*parts: str) -> str:
    return "".join(f"{part}/" for part in parts if part)


class Layout:
    """Paths are relative to the repository; docnames, as in Sphinx, to a language's folder."""

    def __init__(self, profile: Profile, paths: Collection[str]) -> None:
        self.profile = profile
        self._paths = paths
        self.root = next((root for root in profile.roots if self._has_pages(root)), profile.roots[0])
        self._folders = {
            name: _as_prefix(self.root, language.folder) for name, language in profile.languages.items()
        }

    def _has_pages(self, root: str) -> bool:
        prefixes = tuple(_as_prefix(root, language.folder) for language in self.profile.languages.values())
        return any(path.startswith(prefixes) and format_of(path) for path in self._paths)

    def folder(self, language: str) -> str:
        """Sphinx's source folder for a language, ending in a slash unless it is empty."""
        return self._folders[language]

    def docname(self, path: str, language: str) -> str | None:
        """None unless `path` is a page of that language's site. A page with no suffix is in both."""
        folder = self._folders[language]
        if not path.startswith(folder) or not format_of(path):
            return None
        docname = path[len(folder) :].rpartition(".")[0]
        foreign = self.profile.languages[other_language(language)].suffix
        return None if foreign and docname.endswith(foreign) else docname

    def is_page(self, path: str) -> bool:
        return any(self.docname(path, language) is not None for language in LANGUAGES)

    def paths(self, docname: str, language: str) -> list[str]:
        """The files with this docname. Sphinx reads only the first, by name."""
        named = (self._folders[language] + docname + suffix for suffix in _SUFFIXES)
        return [path for path in named if path in self._paths and self.docname(path, language) is not None]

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
        folder = self._folders[language]
        named = (self.stored_path(folder + docname + suffix) for suffix in _SUFFIXES)
        found = (self.docname(path, language) for path in named if path in self._paths)
        return docname if docname.isascii() else next(filter(None, found), docname)

    def language(self, path: str) -> str:
        """The language a page is written in. One with no suffix is English only beside a Chinese twin."""
        chinese, english = self.docname(path, "zh"), self.docname(path, "en")
        if english is None:
            return "zh"
        if chinese is None:
            return "en"
        suffix = self.profile.languages["zh"].suffix
        return "en" if suffix and self.path(chinese + suffix, "zh") else "zh"

    def twin_docname(self, path: str) -> str | None:
        """The docname that the other language's version of a page would normally have."""
        language = self.language(path)
        docname = self.docname(path, language)
        if docname is None:
            return None
        stem = docname.removesuffix(self.profile.languages[language].suffix)
        return stem + self.profile.languages[other_language(language)].suffix

    def twin(self, path: str) -> str | None:
        """The committed file that holds a page in the other language."""
        docname = self.twin_docname(path)
        if docname is None:
            return None
        other = other_language(self.language(path))
        bare = docname.removesuffix(self.profile.languages[other].suffix)
        twin = self.path(docname, other) or self.path(bare, other)
        return twin if twin != path else None

    def address(self, path: str) -> str | None:
        """A page's place under `/documentation/docs/`, such as `zh/api/paddle/abs_cn.html`."""
        language = self.language(path)
        docname = self.docname(path, language)
        return None if docname is None else f"{language}/{docname}.html"

    def is_api_page(self, path: str) -> bool:
        folder = self.profile.api.folder
        docname = self.docname(path, self.language(path))
        return bool(folder and docname and docname.startswith(f"{folder}/"))

    def resolve(self, path: str, target: str) -> str:
        """The file that a page means by `target`; as in Sphinx, `/` starts at the source folder."""
        start = self._folders[self.language(path)] if target.startswith("/") else posixpath.dirname(path)
        return posixpath.normpath(posixpath.join(start, target.lstrip("/")))
