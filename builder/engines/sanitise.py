"""The allow-list that all HTML from a page passes."""

import re
from functools import partial

import nh3
from lxml import etree

from builder.core.errors import InputError
from builder.core.messages import Message
from builder.markup.placeholders import with_html_placeholders

DEEPEST = 500  # browsers flatten what lies below 512
MOST_ESCAPES = 20_000
_ESCAPE = re.compile("[&\x80-\xbf]")  # at each of these, nh3's writer reads the rest of the text again
_NOT_XML = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")  # lxml reads these, and refuses to write them
_AT_THE_DEEPEST = etree.XPath("/".join("*" * DEEPEST))
_DATA_URL = re.compile(":(?<=data:)image/", re.IGNORECASE)
_CONTROL_PICTURES = 0x2400

_TAGS = """
    a abbr aside b bdi blockquote br caption center cite code col colgroup dd del details dfn div dl dt
    em figcaption figure font h1 h2 h3 h4 h5 h6 hr i img ins kbd label li mark nav ol p pre q rp rt ruby s
    samp section small span strike strong sub summary sup table tbody td tfoot th thead tr tt u ul var wbr
"""
SOURCE_MAP = ("data-line", "data-source-path", "data-source-line", "data-msgid", "data-entry")
_CELL = {"colspan", "rowspan", "valign", "width", "scope"}
_ATTRIBUTES = {
    "*": {"id", "class", "title", "lang", "dir", "align", "style", "data-macros", *SOURCE_MAP},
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


_SCHEMES = {"http", "https", "mailto", "ftp", "irc", "ircs", "matrix", "xmpp", "tel"}
_cleaner = partial(
    nh3.Cleaner,
    tags=set(_TAGS.split()),
    clean_content_tags={"script", "style"},
    attributes=_ATTRIBUTES,
    filter_style_properties=set(_STYLES.split()),
    link_rel="noopener noreferrer",
)
_with_data_urls = _cleaner(url_schemes={*_SCHEMES, "data"}, attribute_filter=_keep_data_urls_to_pictures)
_without_data_urls = _cleaner(url_schemes=_SCHEMES)


def sanitise(html: str) -> str:
    """The filter calls Python for every attribute, so it is spared where no picture seems to need it."""
    return (_with_data_urls if _DATA_URL.search(html) else _without_data_urls).clean(html)


def _refuse_what_is_slow(html: str) -> None:
    # The parser adds `html` and `body` to the elements that the text opens.
    if html.count("<") - html.count("</") < DEEPEST - 2 and len(html) <= MOST_ESCAPES:
        return
    parser = etree.HTMLParser(huge_tree=True, encoding="utf-8")
    root = etree.fromstring(f"<body>{html}".encode(errors="replace"), parser)
    if _AT_THE_DEEPEST(root):
        raise InputError(
            "too-deep",
            Message(
                "The page's HTML is nested more than {deepest} deep. Is a tag left open?", deepest=DEEPEST
            ),
        )
    if len(html) <= MOST_ESCAPES or _ESCAPE.subn("", html)[1] <= MOST_ESCAPES:
        return  # each such sign is written as itself or begins with &
    texts = (text for each in root.iter() for text in (each.text, each.tail, *each.values()) if text)
    if any(len(text) > MOST_ESCAPES and _ESCAPE.subn("", text)[1] > MOST_ESCAPES for text in texts):
        raise InputError(
            "too-large",
            Message(
                "One block of text has more than {most_escapes} signs such as & or °. Split it.",
                most_escapes=f"{MOST_ESCAPES:,}",
            ),
        )


def _visible(match: re.Match[str]) -> str:
    return chr(_CONTROL_PICTURES + ord(match[0])) if match[0] < " " else "\ufffd"


def sanitise_page(html: str) -> str:
    """Cleaning costs length times depth or escapes. Parsers mend HTML differently: check both ends."""
    html = with_html_placeholders(html)
    _refuse_what_is_slow(html)
    _refuse_what_is_slow(clean := sanitise(html))
    return _NOT_XML.sub(_visible, clean)
