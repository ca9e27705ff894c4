"""Catalogs of a few entries, linted with no site around them."""

from functools import cache

from babel.messages.pofile import escape

from builder.core.findings import Severity
from builder.core.pages import PageInput
from builder.core.text import Source
from builder.lint import lint_page
from tests.support.sites import site_with

HEADER = 'msgid ""\nmsgstr ""\n"Content-Type: text/plain; charset=UTF-8\\n"\n'
ERROR, WARNING, HINT = Severity


def entry(msgid, msgstr, suffix="rst", above=""):
    return f"\n{above}#: ../../page.{suffix}:1\nmsgid {escape(msgid)}\nmsgstr {escape(msgstr)}\n"


def lone(text, language):
    return PageInput(Source(f"{language}/LC_MESSAGES/page.po", text), "en", "", False, has_repository=False)


@cache
def empty_site():
    return site_with(profile="sphinx", base={})


def found(body, language="zh_CN", warnings=()):
    site = empty_site()
    return lint_page(lone(HEADER + body, language), site.profile, site.ask, warnings)
