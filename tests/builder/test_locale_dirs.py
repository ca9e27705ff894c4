"""Which catalogs are found, which pages they translate, and which of those a change lists."""

import pytest

from builder.pipeline import change_notices, changed_pages
from builder.site import Place, counterpart, place_of, summarise
from builder.sources.changes import overlay_changes
from tests.support.catalogs import (
    FILL,
    GUIDE_JA,
    JA_GUIDE,
    SOURCES,
    TRANSLATED_SITE,
    ZH_GUIDE,
    catalog,
)
from tests.support.sites import encoded, site_with

EVERY_PAGE = ["faq", "guide/brew", "guide/care", "index"]


def site_of(files):
    return site_with(profile="sphinx", base=files)


@pytest.mark.parametrize(
    ("conf", "path", "docnames"),
    [
        ("", "docs/locales/fr/LC_MESSAGES/guide.po", ["guide/brew", "guide/care"]),
        ("gettext_compact = False", "docs/locales/fr/LC_MESSAGES/guide/care.po", ["guide/care"]),
        ("gettext_compact = False", "docs/locales/fr/LC_MESSAGES/guide.po", []),
        ("gettext_compact = True", "docs/locales/fr/LC_MESSAGES/guide/care.po", []),
        ("gettext_compact = 'all'", "docs/locales/fr/LC_MESSAGES/all.po", EVERY_PAGE),
        (
            "gettext_compact = False\nif pot:\n    gettext_compact = 'all'",
            "docs/locales/fr/LC_MESSAGES/guide/care.po",
            ["guide/care"],
        ),
        ("locale_dirs = ['../po']", "po/fr/LC_MESSAGES/index.po", ["index"]),
        ("locale_dirs = ['../po']", "docs/locales/fr/LC_MESSAGES/index.po", []),
        ("locale_dirs = [where()]", "translations/fr/LC_MESSAGES/guide/care.po", ["guide/care"]),
        ("", "docs/locale/fr/LC_MESSAGES/manual.po", EVERY_PAGE),
        ("", "kettle/locale/fr/LC_MESSAGES/kettle.po", []),
        ("", "docs/locales/fr/LC_MESSAGES/sphinx.po", []),
        ("", "docs/locales/en/LC_MESSAGES/index.po", []),
    ],
)
def test_a_catalog_translates_the_pages_that_sphinx_would_give_it(conf, path, docnames):
    layout = site_of(SOURCES | {"docs/conf.py": conf, path: catalog("fr", {})}).layout
    assert layout.catalog_docnames(path) == docnames
    assert layout.codes == (("en", "fr") if docnames else ("en",))


def test_the_language_in_conf_py_may_be_the_translations():
    layout = site_of(TRANSLATED_SITE | {"docs/conf.py": "language = 'ja'\nlocale_dirs = ['i18n']"}).layout
    assert layout.codes == ("en", "ja", "zh_CN") and layout.language("docs/index.rst") == "en"


def test_a_translation_stands_beside_its_source():
    site = site_of(TRANSLATED_SITE)
    place = place_of(site, ZH_GUIDE, "guide/care")
    assert place.address == "zh_CN/guide/care.html"
    assert counterpart(site, place) == Place("en", "guide/care")
    assert counterpart(site, Place("en", "guide/care")) == counterpart(site, place, "ja")
    assert "catalogs for 4 pages in docs/i18n/ja/LC_MESSAGES/" in summarise(site).describe().en


def listed(files, in_base=None):
    base = site_of(TRANSLATED_SITE | (in_base or {}))
    site = base.overlaid(encoded(files))
    changes = overlay_changes(
        base.snapshot.files, {path: site.snapshot.files.get(path) for path in files}, {}
    )
    pages = changed_pages(site, base, changes)
    notices = change_notices(site, base, changes, [each.path for each in pages])
    return [(each.path, each.docname, each.kind) for each in pages], [each.code for each in notices]


def test_a_change_lists_the_pages_whose_entries_differ_in_each_language():
    french = "docs/i18n/fr/LC_MESSAGES/index.po"
    files = {
        JA_GUIDE: catalog("ja", GUIDE_JA),  # one entry is no longer fuzzy
        ZH_GUIDE: catalog("zh_CN", {"Brewing": "烧水", "Care": "维护"}),
        french: catalog("fr", {"Kettle": "Bouilloire"}),
    }
    assert listed(files)[0] == [
        (french, "index", "added"),
        (JA_GUIDE, "guide/brew", "modified"),
        (ZH_GUIDE, "guide/care", "modified"),
    ]
    assert [kind for *_, kind in listed({ZH_GUIDE: None})[0]] == ["deleted", "deleted"]


def test_wrapping_order_comments_and_line_endings_are_no_change():
    text = catalog("ja", dict(reversed(GUIDE_JA.items())), fuzzy=["Wait for the click."])
    text = text.replace(f'msgid "{FILL[:9]}', f'#: ../guide/brew.rst:99\nmsgid ""\n"{FILL[:9]}"\n"')
    assert listed({JA_GUIDE: text.replace("\n", "\r\n")}) == ([], ["same-translations"])


def test_an_entry_that_no_page_has_is_explained():
    text = TRANSLATED_SITE[ZH_GUIDE] + '\nmsgid "Long gone."\nmsgstr "早已删除。"\n'
    assert listed({ZH_GUIDE: text}, {"docs/guide/brew.rst": "Brewing\n=======\n"}) == ([], ["catalog"])


def test_templates_and_compiled_catalogs_need_no_notice_beside_a_page():
    files = {ZH_GUIDE: catalog("zh_CN", {"Brewing": "烧水", "Care": "维护"})}
    made = {ZH_GUIDE.replace(".po", ".mo"): "x", "docs/i18n/guide.pot": "x"}
    assert listed(files | made) == ([(ZH_GUIDE, "guide/care", "modified")], [])
    assert listed(made) == ([], ["catalog"])
