"""The substitutions, links and roles that `conf.py` gives every page, and who uses them."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import cached_property
from itertools import pairwise

from builder.core.text import Source
from builder.markup.mentions import find_mentions
from builder.markup.scan import PageScan, normalise_label, scan_page, scan_part
from builder.site.conf_settings import site_settings
from builder.site.plain_settings import SUBSTITUTIONS
from builder.site.site import Site

_DEFINITION = re.compile(
    r"\.\.[ \t]++(?:\|([^|\n]{1,200})\||_`([^`\n]{1,200})`:|_([^:\n]{1,200}):|role::[ \t]*+([\w-]{1,60}))"
)
_USES = (
    re.compile(r"\|(?=([^|\s][^|]{0,200}+)\|)"),
    re.compile(r"`([^`]{1,200}+)`_"),
    re.compile(r"<([^<>]{1,200})_>`"),
    re.compile(r"(?<![\w.+-])([\w.+-]{1,100}?)_(?!\w)"),
    re.compile(r":([\w-]{1,60}+):`"),
)
_MYST_USE = re.compile(r"\{\{([^{}]{1,200}+)\}\}")
_MYST = "{{"  # before a name, which keeps it apart from those of RST
_MOST_FILES = 50


def _used_in(text: str, is_markdown: bool) -> set[str]:
    if is_markdown:
        return {_MYST + name.strip() for name in _MYST_USE.findall(text)}
    return {normalise_label(name) for pattern in _USES for name in pattern.findall(text)}


class SharedDefinitions:
    def __init__(self, site: Site, language: str) -> None:
        self._site, self._language = site, language
        self.home = f"{site.layout.folder(language)}index.rst"  # stands for any page, where a path starts
        self.files: set[str] = set()  # that they include, at any depth
        settings = site_settings(site, language)
        values = settings.get(SUBSTITUTIONS, {})
        self.texts = {_MYST + name: str(value) for name, value in values.items()}  # by name
        waiting = [settings.get(name) or "" for name in ("rst_prolog", "rst_epilog")]
        while waiting:
            text = waiting.pop()
            for one, following in pairwise([*_DEFINITION.finditer(text), None]):
                assert one
                name = normalise_label(one[one.lastindex or 0])
                written = text[one.start() : following.start() if following else None].rstrip()
                self.texts[name] = f"{self.texts.get(name, '')}{written}\n"
            for target in find_mentions(text, markdown=False).includes if "include::" in text else ():
                path = site.layout.resolve(self.home, target)
                if path not in self.files and len(self.files) < _MOST_FILES:
                    self.files.add(path)
                    waiting.append(self._site.text(path))

    @cached_property
    def _scans(self) -> dict[str, PageScan]:
        scans = {}
        for name, text in self.texts.items():
            if name.startswith(_MYST):
                scans[name] = scan_page(Source(f"{name}.md", text))
            elif "::" in text:
                scans[name] = scan_part(text)
        return scans

    @cached_property
    def _pages_by_name(self) -> dict[str, set[str]]:
        """Scans do not note these names, so this reads every page. Few changes need it."""
        pages = defaultdict(set)
        for page in self._site.index(self._language).documents.values():
            for path in (page, *self._site.inclusions.parts.get(page, ())):
                for name in _used_in(self._site.text(path), is_markdown=not page.endswith(".rst")):
                    pages[name].add(page)
        return pages

    def pages_using(self, names: Iterable[str]) -> set[str]:
        """Also through another definition."""
        if not (waiting := list(names)):
            return set()
        holders = defaultdict(list)
        for holder, text in self.texts.items():
            for name in _used_in(text, holder.startswith(_MYST)):
                holders[name].append(holder)
        pages: set[str] = set()
        while waiting:
            name = waiting.pop()
            pages |= self._pages_by_name.get(name, set())
            waiting += holders.pop(name, ())
        return pages

    def pages_using_any(self, test: Callable[[PageScan], bool]) -> set[str]:
        """Of the definitions whose scans pass a test."""
        return self.pages_using(name for name, scan in self._scans.items() if test(scan))


def shared_definitions(site: Site, language: str) -> SharedDefinitions:
    return site.kept((SharedDefinitions, language), lambda: SharedDefinitions(site, language))


def pages_using_redefined(site: Site, base: Site, language: str) -> set[str]:
    if language not in base.layout.written_codes:
        return set()
    after, before = (shared_definitions(each, language) for each in (site, base))
    return after.pages_using({name for name, _ in after.texts.items() ^ before.texts.items()})
