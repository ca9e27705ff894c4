"""The allow-list that all HTML from a page passes."""

import nh3

_TAGS = """
    a abbr aside b bdi blockquote br caption center cite code col colgroup dd del details dfn div dl dt
    em figcaption figure font h1 h2 h3 h4 h5 h6 hr i img ins kbd li mark nav ol p pre q rp rt ruby s samp
    section small span strike strong sub summary sup table tbody td tfoot th thead tr tt u ul var wbr
"""
_CELL = {"colspan", "rowspan", "valign", "width", "scope"}
_ATTRIBUTES = {
    "*": {"id", "class", "title", "lang", "dir", "align", "style", "data-line"},
    "a": {"href", "name"},
    "img": {"src", "alt", "width", "height", "loading"},
    "ol": {"start", "type"},
    "td": _CELL,
    "th": _CELL,
    "col": {"span", "width"},
    "table": {"border", "width"},
    "font": {"color", "size"},
    "details": {"open"},
}
# Nothing that can place a box over Galley's own interface, or name a URL.
_STYLES = """
    color background-color font-size font-style font-weight height max-width text-align text-decoration
    vertical-align white-space width zoom
"""


def _keep_data_urls_to_pictures(tag: str, attribute: str, value: str) -> str | None:
    if attribute == "href" and "".join(filter(str.isprintable, value)).strip().lower().startswith("data:"):
        return None
    return value


sanitise = nh3.Cleaner(
    tags=set(_TAGS.split()),
    clean_content_tags={"script", "style"},
    attributes=_ATTRIBUTES,
    attribute_filter=_keep_data_urls_to_pictures,
    url_schemes={"http", "https", "mailto", "ftp", "data"},
    filter_style_properties=set(_STYLES.split()),
    link_rel="noopener noreferrer",
).clean
