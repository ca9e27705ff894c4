"""What a site's pages say, and which of them say the same as in another snapshot."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from hashlib import sha256
from unicodedata import normalize
from urllib.parse import quote

from docutils.nodes import make_id

from builder.core.errors import InputError
from builder.core.text import Format, Source
from builder.markup.notebook import as_markdown
from builder.markup.plain_text import plain_text, substitutions_in
from builder.markup.scan import scan_page
from builder.search.link_titles import Titles, generated_titles, link_titles, with_titles
from builder.site.dependants import scans_of
from builder.site.expanders import expand_macros
from builder.site.pairing import generated_text
from builder.site.site import Site
from builder.site.translations import entries_of_page, find_translations, translated_title

_MEMBER_TITLE = re.compile(
    r"\n(([A-Za-z_]\w*+)(?:\(.*)?)\n([!-/:-@\[-`{-~])\3{3,}+$", re.ASCII | re.MULTILINE
)


@dataclass(frozen=True)
class PageText:
    body: str
    names: dict[str, str]  # of the APIs that it describes, with their anchors
    translated_title: str = ""  # where a catalog translates the page


def _paths(site: Site, language: str, docname: str) -> list[str]:
    """A page's own file, and then those that it includes."""
    path = site.index(language).documents[docname]
    return [path, *site.inclusions.parts.get(path, ())]


def _titles(site: Site, language: str, docname: str) -> Titles:
    """A generated page has no scan, but mostly refers to what its counterpart does."""
    index = site.index(language)
    path = index.generated[docname].described_in if docname in index.generated else index.documents[docname]
    scans = scans_of(site, path)
    return {link: title for scan in scans for link, title in link_titles(site, language, path, scan).items()}


def text_key(site: Site, language: str, docname: str) -> str:
    """Equal for pages that have the same text. It is worked out without reading the page."""
    if generated := site.index(language).generated.get(docname):
        made_of = [generated.api_name, site.api.identity]
    else:
        paths = _paths(site, language, docname)
        made_of = [site.snapshot.files[path] + path[-2:] for path in paths]
        made_of += [site.api.identity] if site.layout.is_api_page(paths[0]) else []  # for its macros
        catalogs = site.layout.catalog_paths(docname, language)
        made_of += [docname + site.snapshot.files[path] for path in catalogs if path in site.snapshot.files]
    made_of += [ascii(sorted(_titles(site, language, docname).items()))]
    return sha256(" ".join(made_of).encode()).hexdigest()[:32]


def _markup(site: Site, source: Source, is_rst: bool) -> str:
    if source.format is Format.NOTEBOOK:
        return as_markdown(source).text
    return expand_macros(site.profile, source.text, site.ask).text if is_rst else source.text


def _names(source: Source) -> dict[str, str]:
    """A class's members are objects too, or else titles on the class's page."""
    objects = [each for each in scan_page(source).objects if each.kind != "module"]
    names = {each.name: each.name for each in objects}
    if source.format is Format.RST and objects and objects[0].kind == "class":
        after_class = source.text.split("\n", objects[0].line)[-1]
        taken: set[str] = set()
        for title, member, _rule in _MEMBER_TITLE.findall(after_class):
            anchor = make_id(title)
            # As by `add` for `add_`. Only a build knows its own id, so the browser looks for its text.
            if anchor in taken:
                anchor += ":~:text=" + quote(title, safe="").replace("-", "%2D")
            taken.add(anchor)
            names.setdefault(f"{objects[0].name}.{member}", anchor)
    return names


def _translations(site: Site, language: str, docname: str) -> list[str]:
    if not site.layout.has_catalogs(language):
        return []
    try:
        msgids = [
            each.msgid for each in entries_of_page(site, site.layout.catalog(docname, language), docname)
        ]
    except InputError:
        return []
    found = find_translations(site, language, docname, msgids)
    return [found[msgid] for msgid in msgids if msgid in found]


def _page_text(site: Site, language: str, docname: str, sources: list[Source]) -> PageText:
    """A page that a catalog translates is found by its original words too."""
    is_rst = sources[0].format is Format.RST
    markup = _translations(site, language, docname) + [_markup(site, source, is_rst) for source in sources]
    titles = _titles(site, language, docname)
    if docname in site.index(language).generated:
        titles |= generated_titles(site, language, scan_page(sources[0]))
    substitutions = substitutions_in("\n".join(markup))
    texts = (plain_text(with_titles(each, titles, is_rst), is_rst, substitutions) for each in markup)
    body = normalize("NFC", " ".join(texts))
    title = translated_title(site, language, docname) if site.layout.has_catalogs(language) else ""
    return PageText(body, _names(sources[0]), title)


def page_texts(
    site: Site, language: str, docnames: Mapping[str, str], with_includes: bool = True
) -> Iterator[tuple[str, PageText]]:
    """`docnames` is by key, and so is the result. A page that cannot be read has no text."""
    generated = site.index(language).generated
    files = {key: _paths(site, language, name) for key, name in docnames.items() if name not in generated}
    paths = list(dict.fromkeys(path for each in files.values() for path in each))
    blobs = site.snapshot.read_blobs([site.snapshot.files[path] for path in paths], site.limits.page_bytes)
    contents = dict(zip(paths, blobs, strict=True))
    for key, docname in docnames.items():
        try:
            if page := generated.get(docname):
                sources = [Source(page.path, generated_text(site, page.api_name).rst or "")]
            else:
                own, *included = files[key]
                sources = [Source.decode(own, contents[own] or b"")]
                for path in included if with_includes else ():
                    with suppress(InputError):  # the rest of the page is still shown
                        sources.append(Source.decode(path, contents[path] or b""))
            yield key, _page_text(site, language, docname, sources)
        except InputError:
            yield key, PageText("", {})
