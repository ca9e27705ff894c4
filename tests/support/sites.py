"""Sites made in memory, for tests of the builder."""

import lxml.html

from builder.profiles import load_profile
from builder.site.site import Site
from builder.sources.snapshot import Snapshot
from tests.support.profiles import SITE_PROFILE
from tests.support.repos import SMALL_SITE


def encoded(files):
    return {path: text.encode() if isinstance(text, str) else text for path, text in files.items()}


def site_with(files=None, profile=SITE_PROFILE, base=SMALL_SITE):
    return Site(Snapshot().overlaid(encoded(base | (files or {}))), load_profile(profile))


def parsed(html):
    return lxml.html.fragment_fromstring(html, create_parent="div")


def links(html):
    return [(link.text_content(), link.get("href")) for link in parsed(html).iterfind(".//a[@href]")]
