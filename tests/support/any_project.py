"""A project with the general profile, whose `conf.py` is read and not run."""

RST, MARKDOWN = "docs/page.rst", "docs/page.md"
PLAIN = "extensions = ['myst_parser', 'sphinx_copybutton', 'sphinx.ext.viewcode']\n"


def severities(found):
    return {each.severity for each in found}
