import pytest

from builder.pipeline.pipeline import Pipeline
from builder.site.pages import page_at
from tests.support.sites import parsed, site_with

PAGE = "Title\n=====\n\n.. note:: Text\n"
NOTES = {"en": "Note", "ja": "注釈", "zh_TW": "備註", "pt_BR": "Nota", "ar": "ملاحظة", "hi_IN": "टिप्पणी"}


@pytest.mark.slow
def test_each_page_gets_its_own_sphinx_locale():
    site = site_with(
        {f"docs/{folder}/index.rst": PAGE for folder in ("en", *NOTES) if folder != "ar"}, "sphinx", {}
    )
    site = site.overlaid({"docs/ar/index.rst": PAGE.encode(), "docs/ar/conf.py": b"language = 'ar'"})
    with Pipeline(site.profile) as pipeline, pipeline.batch("locales") as checker:
        for folder, note in NOTES.items():
            outcome = checker.check_page(site, page_at(site, f"docs/{folder}/index.rst"))
            assert outcome.findings == ()
            assert parsed(outcome.html).find_class("admonition-title")[0].text.strip() == note
