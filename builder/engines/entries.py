"""Make a translated page point into its catalog, where an engine has it point into the source page."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace
from html import escape
from urllib.parse import quote, unquote

import lxml.html

from builder.core.findings import SphinxWarning
from builder.core.pages import PageInput
from builder.core.text import Format
from builder.engines.seam import Rendered
from builder.markup.catalog import Catalog, Entry
from builder.markup.parse import parse
from builder.site.site import Site
from builder.site.translations import find_translations, reading_of

_LONGEST_PARSED = 2000  # characters of a table's cell
_WORD = re.compile(r"\w+")
_UNSEEN = re.compile(r"[\s`*\\]")
_TITLES = (
    "(.//p[@class='caption' or contains(@class, 'rubric')] | .//li[contains(@class, 'toctree-l')]/a"
    " | .//label | .//summary | .//div[contains(@class, 'sd-card-title')])"
    "[not(descendant-or-self::*[@data-msgid])]"
)
_MSGID_ATTRIBUTE = re.compile(rb' data-msgid="([\w%.~/-]*)"')
_MARKS_IN_A_THEME = (
    b"<style>[data-translation] { padding-inline-start: 8px; border-inline-start: 3px dashed #888 }"
    b" [data-translation=fuzzy] { border-inline-start: 3px solid #d99a1c }</style>"
)


def _note_titles(body: lxml.html.HtmlElement, shown: Mapping[str, str]) -> None:
    """Sphinx builds a toctree, card or tab anew from its titles, so only their words tell where they are.

    `shown` has the text of each passage by its msgid.
    """
    placed = {unquote(each.get("data-msgid", "")) for each in body.iterfind(".//*[@data-msgid]")}
    msgids = defaultdict(list)
    for msgid in shown.keys() - placed:
        msgids[_UNSEEN.sub("", shown[msgid])].append(msgid)
    for title in body.xpath(_TITLES) if msgids else ():
        if len(found := msgids.get(_UNSEEN.sub("", title.text_content()), [])) == 1:
            title.set("data-msgid", quote(found[0], errors="replace"))


def _marked(
    html: str, original: str, catalog: Catalog | None, msgids: list[str], translated: Mapping[str, str]
) -> str:
    parser = lxml.html.HTMLParser(huge_tree=True, encoding="utf-8")
    body = lxml.html.document_fromstring(f"<body>{html}".encode(errors="replace"), parser=parser)[0]
    _note_titles(body, {each: translated.get(each, each) for each in msgids})
    for block in body.iterfind(".//*[@data-line]"):
        block.set("data-source-line", block.attrib.pop("data-line"))
        block.set("data-source-path", original)
    for block in body.iterfind(".//*[@data-msgid]"):
        msgid = unquote(block.get("data-msgid", ""))
        try:
            block.set("data-msgid", msgid)
        except ValueError:  # it has a control character, which HTML cannot carry
            del block.attrib["data-msgid"]
        entry = catalog.find(msgid) if catalog else None
        if entry:
            block.set("data-line", str(entry.msgstr_line))
            block.set("data-entry", f"{entry.first_line}-{entry.last_line}")
        # Sphinx itself may have called it untranslated, with `translation_progress_classes`.
        classes = [each for each in block.get("class", "").split() if each != "untranslated"]
        if entry and entry.fuzzy and entry.msgstr:
            classes.append("fuzzy")
        elif msgid not in translated:
            classes.append("untranslated")
        if classes or "class" in block.attrib:
            block.set("class", " ".join(classes))
    return escape(body.text or "") + "".join(lxml.html.tostring(each, encoding=str) for each in body)


def _likeliest(entries: list[Entry], warning: SphinxWarning, is_rst: bool) -> Entry:
    """Of several passages on one line, as in a table's row: one that is quoted, or has faulty markup."""
    words = set(_WORD.findall(warning.text))

    def suspicion(entry: Entry) -> tuple[int, bool, int]:
        is_flawed = bool(parse(entry.msgstr[:_LONGEST_PARSED], is_rst).flaws)
        signs = sum(map(entry.msgstr.count, "`*|"))
        return len(words.intersection(_WORD.findall(entry.msgstr))), is_flawed, signs

    return entries[0] if len(entries) == 1 else max(entries, key=suspicion)


def _placed(
    rendered: Rendered,
    catalog: Catalog,
    translated: Mapping[str, str],
    inherited: Collection[str],
    is_rst: bool,
) -> Iterator[SphinxWarning]:
    by_line = defaultdict(list)
    for msgid, line in rendered.passages:
        # Another of the language's catalogs may have the translation that is shown.
        if (entry := catalog.find(msgid)) and entry.msgstr == translated.get(msgid):
            by_line[line].append(entry)
    for warning in rendered.warnings:
        if warning.text not in inherited and (entries := by_line.get(warning.line)):
            yield replace(warning, line=_likeliest(entries, warning, is_rst).msgstr_line, path="")


def in_catalog(rendered: Rendered, site: Site, page: PageInput, inherited: Collection[str]) -> Rendered:
    """`inherited` are the texts of the source page's warnings, which are not the translator's doing."""
    assert page.original
    read = reading_of(site, page.source.path).catalog
    catalog = read if isinstance(read, Catalog) else None
    msgids = [each.msgid for each in rendered.passages]
    translated = find_translations(site, page.language, page.docname, msgids)
    html = rendered.html and _marked(rendered.html, page.original.path, catalog, msgids, translated)
    is_rst = page.original.format is Format.RST
    warnings = (
        tuple(dict.fromkeys(_placed(rendered, catalog, translated, inherited, is_rst))) if catalog else ()
    )
    return replace(rendered, html=html, warnings=warnings)


def with_passages_marked(themed: bytes, site: Site, language: str, docname: str) -> bytes:
    """A page in the project's own theme, with a bar beside what is untranslated or fuzzy."""
    known: dict[str, tuple[str, bool]] = {}
    for path in reversed(site.layout.catalog_paths(docname, language)):
        known |= reading_of(site, path).translations

    def mark(attribute: re.Match[bytes]) -> bytes:
        text, is_fuzzy = known.get(unquote(attribute[1]), ("", False))
        if text and not is_fuzzy:
            return b""
        return b' data-translation="fuzzy"' if is_fuzzy else b' data-translation="untranslated"'

    marked, count = _MSGID_ATTRIBUTE.subn(mark, themed)
    return marked.replace(b"</head>", _MARKS_IN_A_THEME + b"</head>", 1) if count else themed
