"""`galley lint` on a repository passes over the catalogs of its program."""

import pytest

from builder.pipeline.whole_catalogs import translates_pages
from tests.support.sites import site_with


@pytest.mark.parametrize(
    ("locations", "is_of_pages"),
    [
        (["../../guide.rst:4"], True),
        (["guide.md:4", "guide.md:9", "_templates/layout.html:2"], True),
        (["api.rst:2", "../kiln/fire.py:docstring of kiln.fire:1", "kiln.cool:1 of"], True),
        (["views.py:10"], False),
        (["views.py:10", "templates/base.html:3", "templates/mail/welcome.md:1"], False),
    ],
)
def test_a_catalog_is_told_by_where_most_of_its_texts_come_from(locations, is_of_pages):
    path = "kiln/locale/fr/LC_MESSAGES/kiln.po"
    entries = "".join(f'#: {each}\nmsgid "Text {n}"\nmsgstr ""\n\n' for n, each in enumerate(locations))
    site = site_with(profile="sphinx", base={"docs/index.rst": "Home\n====\n", path: entries})
    assert translates_pages(site, path) == is_of_pages
