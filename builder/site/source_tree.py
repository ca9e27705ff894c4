"""What a snapshot's folders hold, for working out its layout: pages, home pages, settings and languages."""

import posixpath
import re
from collections.abc import Sequence
from functools import cached_property

from builder.core.text import FORMATS, Source, format_of
from builder.languages import ENGLISH, Language, guess_language, language_named
from builder.profiles import Profile
from builder.site.conf_files import folders_above, own_conf_file, path_in_yaml
from builder.site.conf_py import Conf, read_conf
from builder.site.conf_values import conf_values
from builder.sources.snapshot import Snapshot

CONF = "conf.py"
_TOC = "_toc.yml"  # of Jupyter Book, which has no `conf.py`, and of sphinx-external-toc
HOMES = ("index", "contents")
_NOT_THE_DOCS = re.compile(
    r"(?:^|/)(?:[._][^/]*|tests?|testing|fixtures|examples?|templates?|node_modules|third_party|vendor)/"
)
_PAGES_SAMPLED = 5
_LARGEST_READ = 1_000_000
_READS_KEPT = 200
_texts: dict[str, str] = {}  # by blob id, since most commits have the same `conf.py` and home page


def as_prefix(*parts: str) -> str:
    return "".join(f"{part.strip('/')}/" for part in parts if part.strip("/") not in ("", "."))


class SourceTree:
    """A snapshot's pages and `conf.py` files. Folders end in a slash, or are empty."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        self._pages: dict[str, dict[str, str]] = {}

    @cached_property
    def _paths(self) -> list[str]:
        endings = (*FORMATS, CONF, _TOC)
        return sorted(path for path in self._snapshot.files if path.endswith(endings))

    def has_pages(self, folders: tuple[str, ...]) -> bool:
        return any(path.startswith(folders) and format_of(path) for path in self._snapshot.files)

    def has_catalogs(self, folder: str) -> bool:
        return any(path.startswith(folder) and path.endswith(".po") for path in self._snapshot.files)

    def pages(self, folder: str) -> dict[str, str]:
        """Paths by docname."""
        if folder not in self._pages:
            inside = (path for path in self._paths if path.startswith(folder) and format_of(path))
            self._pages[folder] = {path[len(folder) :].rpartition(".")[0]: path for path in inside}
        return self._pages[folder]

    def subfolders(self, folder: str) -> list[str]:
        return sorted({name.partition("/")[0] for name in self.pages(folder) if "/" in name})

    def configured_folders(self) -> list[str]:
        """Those with a `conf.py` or a `_toc.yml`, the shallowest first."""
        files = (path for path in self._paths if posixpath.basename(path) in (CONF, _TOC))
        folders = (as_prefix(posixpath.dirname(path)) for path in files if not _NOT_THE_DOCS.search(path))
        return sorted(folders, key=lambda folder: folder.count("/"))

    def leading_conf(self, profile: Profile) -> str | None:
        """The one that the site is built with, unless the profile has its own idea of where the pages are."""
        named = [root for root in profile.roots if posixpath.basename(root) == CONF]
        if named and named[0] in self._snapshot.files:
            return named[0]
        return own_conf_file(self._snapshot) if named or profile.roots == Profile.roots else None

    def _read(self, paths: Sequence[str]) -> list[str]:
        blobs = [self._snapshot.files[path] for path in paths]
        texts = {blob: text for blob in blobs if (text := _texts.get(blob)) is not None}
        if missing := [blob for blob in blobs if blob not in texts]:
            for blob, data in zip(missing, self._snapshot.read_blobs(missing, _LARGEST_READ), strict=True):
                texts[blob] = Source("", (data or b"").decode(errors="replace")).text
            if len(_texts) > _READS_KEPT:
                _texts.clear()
            _texts.update(texts)
        return [texts[blob] for blob in blobs]

    def names(self, page: str, docname: str) -> bool:
        """Whether a page has a docname as a toctree's entry or a link's target. A URL does not count."""
        named = rf"(?:^[ \t]*+|[<(`])\.?/?{re.escape(docname)}(?:\.rst|\.md)?(?:[>)`]|[ \t]*+$)"
        return bool(re.search(named, self._read([page])[0], re.MULTILINE))

    def has_conf(self, folder: str) -> bool:
        return folder + CONF in self._snapshot.files

    def conf(self, folder: str) -> dict[str, str]:
        return conf_values(self._read([folder + CONF])[0]).texts if self.has_conf(folder) else {}

    def nearest_conf(self, folder: str) -> Conf:
        """The folder's own, or else that of the nearest folder above it."""
        found = next(filter(self.has_conf, folders_above(folder)), None)
        return Conf() if found is None else read_conf(self._read([found + CONF])[0])

    def home(self, folder: str, root: str | None = None) -> str | None:
        """Languages may share the `conf.py` of their `root`."""
        conf = self.conf(folder if root is None or self.has_conf(folder) else root)
        toc = self._read([folder + _TOC])[0] if folder + _TOC in self._snapshot.files else ""
        named = (toc and path_in_yaml(toc, "root")) or ""
        names = named, named.rpartition(".")[0], conf.get("root_doc"), conf.get("master_doc"), *HOMES
        return next((name for name in names if name in self.pages(folder)), None)

    def has_root_document(self, folder: str) -> bool:
        """Of the folder's own `conf.py`. Unlike `home`, it takes no other page for the one that is named."""
        conf = self.conf(folder)
        named = conf.get("root_doc") or conf.get("master_doc")
        return named in self.pages(folder) if named else bool(self.home(folder))

    def language_of_text(self, folder: str, without: tuple[str, ...] = ()) -> Language | None:
        """By the pages nearest the top. `without` are folders to pass over."""
        pages = {name: path for name, path in self.pages(folder).items() if not path.startswith(without)}
        first = sorted(pages, key=lambda name: (name not in HOMES, name.count("/"), name))[:_PAGES_SAMPLED]
        return guess_language("\n".join(text[:4000] for text in self._read([pages[name] for name in first])))

    def language(self, folder: str, without: tuple[str, ...] = ()) -> Language:
        declared = language_named(self.conf(folder).get("language", ""))
        if declared and declared != ENGLISH:
            return declared
        written = self.language_of_text(folder, without) or ENGLISH
        # sphinx-quickstart writes `en`, and many projects in other scripts never change it.
        return ENGLISH if declared and written.script == ENGLISH.script else written
