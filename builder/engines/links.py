"""Fit a rendered body to the place it is shown in. It passes the allow-list again on the way out."""

import posixpath
import re
from collections.abc import Callable
from dataclasses import dataclass
from html import escape
from urllib.parse import quote, unquote

import lxml.html
from lxml.html import HtmlElement

from builder.core.pages import PageInput
from builder.core.text import can_name_a_file, format_of
from builder.engines.sanitise import SOURCE_MAP, sanitise
from builder.site.lookups import find_document
from builder.site.site import Site
from builder.sources.stored_files import flaw_of

_EXTERNAL = re.compile(r"[a-zA-Z][a-zA-Z0-9+.-]*:|[/\\]{2}")
_PLACE = re.compile(r"([^?#]*)[^#]*(#.*)?", re.DOTALL)
_WIDE = "\u2e80-\u9fff\uf900-\ufaff\uff00-\uffef"
_SOFT_BREAK = re.compile(f"(?<=[{_WIDE}])\n(?=[{_WIDE}])")


@dataclass(frozen=True)
class Addresses:
    page: Callable[[str], str]  # from an address such as `en/guides/start.html`, already quoted
    file: Callable[[str], str | None]  # from a path in the snapshot; None if it cannot be served
    remote_pictures: bool = False


@dataclass(frozen=True)
class _Placer:
    site: Site
    page: PageInput
    addresses: Addresses

    def _page_url(self, language: str, name: str) -> str | None:
        docname = posixpath.splitext(name)[0] if name.endswith(".html") or format_of(name) else name
        docname = self.site.layout.stored_docname(docname, language)
        exists = find_document(self.site, language, docname)
        return self.addresses.page(quote(f"{language}/{docname}.html")) if exists else None

    def _path(self, target: str) -> str:
        start = self.page.folder if target.startswith("/") else posixpath.dirname(self.page.source.path)
        return posixpath.normpath(posixpath.join(start, target.lstrip("/")))

    def _file_url(self, path: str) -> str | None:
        return self.addresses.file(path) if path in self.site.snapshot.files else None

    def link(self, href: str) -> str:
        place = _PLACE.fullmatch(href)
        assert place
        target, fragment = unquote(place[1]), place[2] or ""
        if _EXTERNAL.match(href):
            live = self.site.profile.live_site and re.match(self.site.profile.live_site, target)
            url = live and self._page_url(live["language"], live["page"])
            return url + fragment if url else href
        if not target:
            return href
        path = self._path(target)
        name = posixpath.relpath(path, self.page.folder or ".")
        url = self._page_url(self.page.language, name)
        if url is None:
            address = self.site.layout.address(path)  # a page of the other language
            url = self.addresses.page(quote(address)) if address else self._file_url(path)
        # A dead link stays as dead as it would be on the site, and the page there says so.
        dead = posixpath.normpath(f"/{self.page.language}/{name}").lstrip("/")
        return (url or self.addresses.page(quote(dead))) + fragment

    def picture(self, image: HtmlElement) -> None:
        source = image.get("src", "")
        if source.startswith("data:image/"):
            return
        target = unquote(re.split("[?#]", source)[0])
        remote = bool(_EXTERNAL.match(source))
        pattern = self.site.profile.repository_files
        own = re.match(pattern, target) if remote and pattern else None
        path = own["path"] if own else "" if remote else self._path(target)
        if flaw_of(self.site.snapshot, path, self.site.limits.picture_bytes):
            # With its version, so that replacing it is a change.
            _stand_in(image, "unshown-picture", f"{target} ({self.site.snapshot.files[path][:7]})")
        elif url := self._file_url(path):
            image.set("src", url)
        elif not remote:
            _stand_in(image, "missing-picture", target)
        elif not self.addresses.remote_pictures:
            _stand_in(image, "remote-picture", target, source)


def _stand_in(image: HtmlElement, kind: str, name: str, url: str = "") -> None:
    kept = {key: value for key, value in image.items() if key == "id" or key in SOURCE_MAP}
    inside_link = next(image.iterancestors("a"), None) is not None
    image.tag = "a" if url and not inside_link else "span"
    image.attrib.clear()
    image.attrib.update(kept | {"class": kind})
    # Drawn by the stylesheet, so that the page's text stays Sphinx's own.
    image.set("title", "".join(filter(can_name_a_file, name)))
    if image.tag == "a":
        image.set("href", url)


def _hide_soft_breaks(element: HtmlElement) -> None:
    """Browsers draw a source line break between two Chinese characters as a gap."""

    def split(text: str | None) -> tuple[str | None, list[HtmlElement]]:
        first, *rest = _SOFT_BREAK.split(text or "")
        breaks = [lxml.html.Element("span", {"class": "soft-break"}) for _ in rest]
        for each, tail in zip(breaks, rest, strict=True):
            each.text, each.tail = "\n", tail
        return first or None, breaks

    element.text, children = split(element.text)
    for child in list(element):
        child.tail, breaks = split(child.tail)
        children += [child, *breaks]
    element[:] = children


def place(html: str, site: Site, page: PageInput, addresses: Addresses) -> str:
    parser = lxml.html.HTMLParser(huge_tree=True)
    body = lxml.html.document_fromstring(f"<body>{html}", parser=parser)[0]
    placer = _Placer(site, page.as_sphinx_reads_it, addresses)  # a catalog does not lie where its page does
    for link in body.iterfind(".//a[@href]"):
        link.set("href", placer.link(link.get("href", "")))
    for image in body.findall(".//img"):
        placer.picture(image)
    if _SOFT_BREAK.search(html):
        for paragraph in body.findall(".//p"):
            _hide_soft_breaks(paragraph)
    return sanitise(
        escape(body.text or "") + "".join(lxml.html.tostring(each, encoding=str) for each in body)
    )
