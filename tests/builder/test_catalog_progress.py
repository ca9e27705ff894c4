"""Passages that Sphinx extracts in parts are not taken for ones that a catalog lacks."""

import pytest

from builder.pipeline.catalog_progress import CatalogProgress
from builder.site import summarise
from tests.support.catalogs import catalog
from tests.support.sites import site_with

PARTS = ["Cold water", "Hot tea, with milk"]


def progress(suffix, text):
    files = {
        f"docs/index.{suffix}": text,
        "docs/locales/de/LC_MESSAGES/index.po": catalog("de", dict.fromkeys(PARTS, "Tee")),
    }
    [page] = CatalogProgress(site_with(profile="sphinx", base=files)).of("de")
    return page.translated, page.absent


@pytest.mark.parametrize(
    ("suffix", "text"),
    [
        ("md", "```{note}\n{0}\n\n{1}\n```\n"),
        ("md", "```{note}\n{0}\n1. {1}\n```\n"),
        ("md", "{0}\n\n[^the-note]: {1}\n"),
        ("md", "{0}\n: {1}\n"),
        ("md", "Cold\\\nwater\n\n```{note}\n- {1}\n```\n"),
        ("rst", "| {0}\n\n{1}::\n\n   boil()\n"),
        ("md", '{0}\n\n{1}\n\n{emphasize-lines="1-2"}\n```python\nboil()\n```\n'),
        ("md", "{.lead}\n{0}\n\n- [x] {1}\n"),
        ("md", "```{seealso} Cold\nwater\n```\n\n{1}\n\n:Made by: some potter\n"),
        ("rst", ".. py:function:: f(x)\n\n   :param x: {0}\n   :type x: int or str\n   :returns: {1}\n"),
        ("rst", '.. csv-table::\n\n   {0},"{1}"\n'),
        ("rst", "{0} : {1}\n   Drink.\n"),
    ],
)
def test_a_passage_is_absent_only_once_it_is_reworded(suffix, text):
    text = text.replace("{0}", PARTS[0]).replace("{1}", PARTS[1])
    assert progress(suffix, text) == (2, 0)
    for reworded in ("milk too", "milk, lemon"):
        assert progress(suffix, text.replace("milk", reworded)) == (2, 1)


def test_a_page_is_counted_across_all_its_folders_of_catalogs():
    files = {
        "docs/conf.py": "locale_dirs = ['over', 'locales']",
        "docs/index.rst": "\n\n".join(PARTS),
        "docs/over/de/LC_MESSAGES/index.po": catalog("de", {PARTS[0]: ""}),
        "docs/locales/de/LC_MESSAGES/index.po": catalog("de", dict.fromkeys(PARTS, "Tee")),
    }
    site = site_with(profile="sphinx", base=files)
    [page] = CatalogProgress(site).of("de")
    assert (page.translated, page.untranslated, page.absent) == (2, 0, 0)
    assert summarise(site).pages == {"en": 1, "de": 1}


@pytest.mark.parametrize("suffix", ["rst", "md"])
@pytest.mark.parametrize("edited", ["Hot tea with milk", "Hot tea, with milk.", "Hot *tea*, with milk"])
def test_a_passage_whose_punctuation_changes_loses_its_translation(suffix, edited):
    assert progress(suffix, "Cold water\n\nHot tea,\nwith milk\n")[1] == 0
    assert progress(suffix, f"Cold water\n\n{edited}\n")[1] == 1


def test_a_tables_cell_is_a_passage():
    table = "| Cold water | 12 |\n|---|---|\n| {} | `a | b` |\n| Hot tea, with milk | {} |\n"
    assert progress("md", table.format("", "")) == (2, 0)
    assert progress("md", table.format("", "Never boil it")) == (2, 1)
