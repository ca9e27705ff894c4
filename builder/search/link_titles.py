"""A reference with no text of its own shows its target's title, so a phrase may run through that."""

import re

from builder.markup.scan import PageScan, normalise_label
from builder.site.navigation import plain_title
from builder.site.site import Site
from builder.site.translations import find_translations, translated_title

_UNTITLED = re.compile(r"[:{](ref|doc)[:}]`([^`<>]{1,500})`")

Titles = dict[tuple[str, str], str]  # by role and target


def link_titles(site: Site, language: str, path: str, scan: PageScan) -> Titles:
    """Of what a file of the page at `path` refers to."""
    labels, pages = site.index(language).labels, site.navigation(language).titles
    has_catalogs = site.layout.has_catalogs(language)

    def shown(title: str, docname: str) -> str:
        return (
            find_translations(site, language, docname, [title]).get(title, title) if has_catalogs else title
        )

    titles = {
        ("ref", name): plain_title(shown(label.title, label.docname), label.path)
        for name in scan.references
        if name in labels and (label := labels[name][-1]).title
    }
    for link in scan.links:
        if (docname := site.layout.resolve(path, link).removeprefix(site.layout.folder(language))) in pages:
            titles["doc", link] = (
                translated_title(site, language, docname) if has_catalogs else pages[docname]
            )
    return titles


def generated_titles(site: Site, language: str, scan: PageScan) -> Titles:
    """Of the generated pages that a text refers to. These follow from their names, whatever the snapshot."""
    index = site.index(language)
    labels = (index.labels[name][-1] for name in scan.references if name in index.labels)
    return {
        ("ref", each.name): plain_title(each.title or "")
        for each in labels
        if each.docname in index.generated
    }


def with_titles(markup: str, titles: Titles, is_rst: bool) -> str:
    """Each title is written as code, which keeps it as it is."""
    quote = "``" if is_rst else "`"

    def titled(found: re.Match[str]) -> str:
        role, target = found.groups()
        title = titles.get((role, normalise_label(target) if role == "ref" else target))
        return quote + title + quote if title else found[0]

    return _UNTITLED.sub(titled, markup)
