"""A pull request's changed pages as files that need no server."""

import base64
import posixpath
import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote, unquote

from django.conf import settings
from django.contrib.staticfiles import finders
from django.template.loader import render_to_string
from django.utils import translation

from builder.core.catalogs import closest_language, interface_languages
from builder.core.errors import InputError
from builder.core.messages import Message
from builder.core.notices import Notice
from builder.core.plugins import page_styles
from builder.engines import Addresses
from builder.languages import ENGLISH, Language
from builder.markup import PICTURE_SUFFIXES
from builder.pipeline import Checker
from builder.site import Site, counterpart, has_text, place_of
from builder.sources import Change, ChangeKind
from webapp.middleware import content_policy
from webapp.site.pages import SitePage, frame_language, site_page

_PAGES = "documentation/docs/"
_ASSETS = ("galley/base.css", "galley/doc.css", "galley/code.css", "site/site.css", "vendor/math.min.js")


@dataclass
class StaticSite:
    site: Site
    changes: list[Change]
    pr: int
    head: str
    out: Path
    notices: Sequence[Notice] = ()

    def __post_init__(self) -> None:
        kept = [each for each in self.changes if each.kind is not ChangeKind.DELETED]
        self._changed = {each: place_of(self.site, each.path, each.docname) for each in kept}
        others = (counterpart(self.site, place) for place in self._changed.values())
        places = [*self._changed.values(), *(each for each in others if each and has_text(self.site, each))]
        self._places = {place.address: place for place in places}

    def _write(self, name: str, data: bytes) -> None:
        file = (self.out / name).resolve()
        if not file.is_relative_to(self.out.resolve()):  # git can be made to hold a folder named ".."
            raise InputError("bad-path", Message("{name} is outside the site.", name=name))
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(data)

    def _addresses(self, root: str) -> Addresses:
        def page(address: str) -> str:
            elsewhere = unquote(address) not in self._places and self.site.profile.live_url
            return (elsewhere or root + _PAGES) + address

        def file(path: str) -> str | None:
            try:
                data = self.site.snapshot.read(path, self.site.limits.picture_bytes)
            except InputError:
                return None
            name = _inert_file(self.site.snapshot.files[path], posixpath.basename(path), data)
            if not name.startswith("data:"):
                self._write(name, data)
                return root + quote(name)
            return name

        return Addresses(page, file)

    def _frame(self, name: str, language: Language, **context: object) -> None:
        shared = {
            "root": "../" * name.count("/"),
            "pr": self.pr,
            "plugin_styles": page_styles(self.site.profile.plugins),
            "head": self.head,
            "changes": [(each, self._changed.get(each)) for each in self.changes],
            "policy": content_policy().replace("'self'", "'self' file:").partition("; frame-ancestors")[0],
        }
        with translation.override(frame_language(language, settings.LANGUAGE_CODE)):
            self._write(name, render_to_string("site/static_page.html", shared | context).encode())

    def _heading(self) -> str:
        """In each of the site's languages that the interface speaks."""
        tags = (each.tag for each in (ENGLISH, *self.site.layout.languages))
        spoken = (closest_language(tag, interface_languages()) for tag in tags)
        return " · ".join(dict.fromkeys(map(Message("Changed pages").say, spoken)))

    def write(self, checker: Checker) -> list[SitePage]:
        pages = []
        for address, place in self._places.items():
            name = _PAGES + address
            pages.append(
                page := site_page(checker, self.site, place, self._addresses("../" * name.count("/")))
            )
            written = [(language, other) for language, other in page.other_languages if other in self._places]
            self._frame(name, page.language, page=page, other_languages=written)
        self._frame("index.html", ENGLISH, heading=self._heading(), notices=self.notices)
        for asset in _ASSETS:
            (self.out / "static" / asset).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(str(finders.find(asset)), self.out / "static" / asset)
        return pages


def _inert_file(blob: str, name: str, data: bytes) -> str:
    """No header can disarm a file here, so none is written that a browser would run."""
    if name.lower().endswith(".svg"):
        return "data:image/svg+xml;base64," + base64.b64encode(data).decode()
    return f"_files/{blob}/{name}" + ("" if name.lower().endswith(PICTURE_SUFFIXES) else ".txt")
