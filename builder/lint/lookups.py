"""What lint asks about the site. Each answer holds only faults, so most are empty and stay valid."""

import posixpath
import re
from bisect import bisect_left
from collections.abc import Collection
from dataclasses import dataclass
from urllib.parse import unquote
from weakref import WeakKeyDictionary

from rapidfuzz import fuzz, process
from sphinx.util import docname_join

from builder.core.text import Format, format_of
from builder.markup.mentions import label_keys, word_keys
from builder.site.generated import page_generator
from builder.site.lookups import find_definers, find_objects, names_other_project
from builder.site.site import Site
from builder.site.unrun_conf import unrun_conf
from builder.sources.snapshot import Snapshot

_BUILT_IN_LABELS = {"genindex", "modindex", "py-modindex", "search"}
_BUILT_IN_PAGES = {"", "index", "genindex", "search"}
_VERSIONED = re.compile(r"v?\d[\w.-]*/")
_ESCAPE = re.compile(r"\\(.)")
_LEAST_LIKENESS = 80
_LONGEST_NAME = 200
# Suggestions cost a pass over every name, so one answer holds only so many.
_MOST_SUGGESTED = 40
_SORTED_PATHS: WeakKeyDictionary[Snapshot, list[str]] = WeakKeyDictionary()


@dataclass(frozen=True)
class LabelFault:
    defined: bool  # if so, it has no title to show
    near: tuple[str, ...] = ()


def _likest(name: str, choices: Collection[str], least: int) -> list[str]:
    """Ties go by name, since the order of `choices` differs from one process to the next."""
    scored = process.extract(name, list(choices), scorer=fuzz.ratio, limit=None, score_cutoff=least)
    return [choice for choice, _, _ in sorted(scored, key=lambda each: (-each[1], each[0]))]


def _near_labels(site: Site, language: str, name: str) -> tuple[str, ...]:
    labels = site.index(language).labels
    ending = "_" + name.rpartition("_")[2]
    # A page that moved keeps the end of its label.
    moved = [each for each in labels if each.endswith(ending)] if len(ending) > 3 else []
    best = _likest(name, moved, 60)[:2] + _likest(name, labels, _LEAST_LIKENESS)[:3]
    return tuple(dict.fromkeys(best))[:3]


def may_be_label(site: Site, language: str, name: str) -> bool:
    """Whether a page may define it in a way that only Sphinx can judge. Its warning then decides."""
    return bool(find_definers(site, language, label_keys(name)))


def label_faults(site: Site, language: str, names: list[str]) -> dict[str, LabelFault]:
    labels = site.index(language).labels
    faults: dict[str, LabelFault] = {}
    for name in names:
        if names_other_project(site.profile, name) or may_be_label(site, language, name):
            continue
        if name in labels:
            if all(label.title is None for label in labels[name]):
                faults[name] = LabelFault(defined=True)
        elif name not in _BUILT_IN_LABELS:
            suggest = len(faults) < _MOST_SUGGESTED and len(name) < _LONGEST_NAME
            faults[name] = LabelFault(False, _near_labels(site, language, name) if suggest else ())
    return faults


def labels_defined_elsewhere(site: Site, language: str, path: str, names: list[str]) -> dict[str, str]:
    """For each label that another page defines too, that page."""
    labels = site.index(language).labels
    others = (label for name in names for label in labels.get(name, ()) if label.path != path)
    built = (label for label in others if not unrun_conf(site, language).leaves_out(label.path))
    return {label.name: label.path for label in built if site.layout.language(label.path) == language}


def _has_page(site: Site, language: str, docname: str) -> bool:
    index = site.index(language)
    docname = site.layout.stored_docname(docname, language)
    if path := index.documents.get(docname):
        return not site.index(language).excludes(path)
    return docname in index.generated


def _near_file(site: Site, wanted: str) -> str:
    if wanted in site.snapshot.files:
        return wanted  # a page that the site excludes
    stem = "/" + posixpath.splitext(posixpath.basename(wanted))[0] + "."
    same_name = [path for path in site.snapshot.files if stem in path]
    return next(iter(_likest(wanted[:_LONGEST_NAME], same_name, 0)), "")


def _any_path_starts(snapshot: Snapshot, prefix: str) -> bool:
    """A page may hold any number of links, so they do not each cost a pass over the files."""
    if snapshot not in _SORTED_PATHS:
        _SORTED_PATHS[snapshot] = sorted(snapshot.files)
    paths = _SORTED_PATHS[snapshot]
    index = bisect_left(paths, prefix)
    return index < len(paths) and paths[index].startswith(prefix)


def _missing_on_live_site(site: Site, url: str) -> str | None:
    live = re.match(site.profile.live_site, url)
    if not live or _VERSIONED.match(live["page"]):
        return None
    language, docname = live["language"], unquote(live["page"]).removesuffix(".html").strip("/")
    if (generator := page_generator(site.profile, language)) and generator.may_be_published(
        site.profile, docname
    ):
        return None
    if docname in _BUILT_IN_PAGES or _has_page(site, language, docname):
        return None
    if _has_page(site, language, f"{docname}/{site.layout.home(language)}"):
        return None
    return site.layout.folder(language) + docname


def _may_be_named(site: Site, language: str, target: str) -> bool:
    """In MyST, a link may name a label or an object."""
    name = " ".join(target.lower().split())
    if name in _BUILT_IN_LABELS or name in site.index(language).labels or may_be_label(site, language, name):
        return True
    if "/" in target or format_of(target) or target.endswith(".html"):
        return False
    objects = find_objects(site, language, target.rpartition(".")[2])
    return any(f".{each.name}".endswith(f".{target}") for each in objects) or bool(
        find_definers(site, language, word_keys(target)[-1:])
    )


def _excluded_page(site: Site, language: str, path: str, wanted: str) -> str | None:
    """The page that a link means, if the built site has the link but not that page."""
    stem = wanted.rpartition(".")[0] if format_of(wanted) else wanted.removesuffix(".html")
    page = site.index(language).documents.get(stem.removeprefix(site.layout.folder(language)))
    lacking = page and site.index(language).excludes(page)
    return page if lacking and not site.index(language).excludes(path) else None


def _climbs_to_page(site: Site, language: str, path: str, target: str) -> bool:
    """Sphinx stops at the source folder, however many `../` a docname has."""
    own = None if site.profile.complete else site.layout.docname(path, language)
    return (
        target.startswith("../") and own is not None and _has_page(site, language, docname_join(own, target))
    )


def missing_file(site: Site, language: str, path: str, kind: str, target: str) -> str | None:
    """The file that a link in the page at `path` asks for, if there is none."""
    if kind == "live":
        return _missing_on_live_site(site, target)
    wanted = site.layout.resolve(path, target if kind == "doc" else unquote(target))
    files = site.snapshot.files
    if kind in ("link", "doc") and (excluded := _excluded_page(site, language, path, wanted)):
        return excluded
    spellings = (target, _ESCAPE.sub(r"\1", target))
    if wanted in files or any(site.layout.resolve(path, each) in files for each in spellings):
        return None
    if kind in ("picture", "file"):
        any_format = wanted.endswith(".*") and _any_path_starts(site.snapshot, wanted[:-1])
        return None if any_format else wanted
    # A toctree may give a page any source suffix, whichever its file has.
    stem = wanted.rpartition(".")[0] if kind == "doc" and format_of(wanted) else wanted.removesuffix(".html")
    if any(stem + suffix in files for suffix in Format):
        return None
    docname = stem.removeprefix(site.layout.folder(language))
    made_by_sphinx = {*_BUILT_IN_LABELS, *site.profile.sphinx.get("html_additional_pages", ())}
    if docname in made_by_sphinx or _has_page(site, language, docname):
        return None
    if kind == "doc" and (
        names_other_project(site.profile, target) or _climbs_to_page(site, language, path, target)
    ):
        return None
    if (
        kind == "link"
        and format_of(path) is not Format.RST
        and _may_be_named(site, language, unquote(target))
    ):
        return None
    is_folder = "." not in posixpath.basename(wanted) and _any_path_starts(site.snapshot, f"{wanted}/")
    return None if is_folder and kind == "link" else wanted


def dead_targets(site: Site, language: str, path: str, links: list[tuple[str, str]]) -> dict[int, str]:
    """For each (kind, target) that leads nowhere, by its index, a file with the same name or ""."""
    dead: dict[int, str] = {}
    for index, (kind, target) in enumerate(links):
        if (wanted := missing_file(site, language, path, kind, target)) is not None:
            dead[index] = _near_file(site, wanted) if len(dead) < _MOST_SUGGESTED else ""
    return dead


def is_linked_from_markdown(site: Site, language: str, path: str) -> bool:
    """Such a link may name one of the page's headings."""
    pages = site.index(language).pages_referring_to(set(), {path})
    return any(not page.endswith(Format.RST) for page in pages)


def is_excluded(site: Site, language: str, path: str) -> bool:
    return site.index(language).excludes(path)
