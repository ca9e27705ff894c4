"""Hand Sphinx's own `Locale` transform the translations of one page, in place of compiled catalogs."""

from gettext import NullTranslations
from typing import Any

import sphinx.locale
from sphinx.application import Sphinx
from sphinx.config import Config
from sphinx.transforms import SphinxSmartQuotes, SphinxTransform

from builder.core.pages import PageInput
from builder.engines.seam import Passage
from builder.profiles import Profile
from builder.site.questions import Ask
from builder.site.translations import find_translations, translation_settings
from galley_agent.passages import BEFORE_TRANSLATION, keep_markdown_lines, note_passages

_DOMAIN = "galley-page"
# A profile's own values only tell the layout where the catalogs are.
SETTINGS = {"locale_dirs": [], "gettext_compact": _DOMAIN}


class _Translations(NullTranslations):
    def __init__(self, catalog: dict[str, str]) -> None:
        super().__init__()
        self._catalog = catalog


class _SupplyTranslations(SphinxTransform):
    """Only the page's passages are asked for, so its result is reused when other entries change."""

    default_priority = BEFORE_TRANSLATION

    def apply(self, **kwargs: Any) -> None:
        build = self.env.galley_build  # type: ignore[attr-defined]
        sphinx.locale.translators.pop(("general", _DOMAIN), None)
        if build.page.is_translated:
            found = note_passages(self.document)
            build.passages = [Passage(msgid, node.line or 0) for msgid, node in found]
            msgids = sorted({msgid for msgid, _node in found})
            catalog = build.ask(find_translations, build.page.language, build.page.docname, msgids)
            sphinx.locale.translators["general", _DOMAIN] = _Translations(catalog)


class _SmartQuotes(SphinxSmartQuotes):
    """docutils has quotation marks for more languages than it can be told to read a page in."""

    def apply(self, **kwargs: Any) -> None:
        told = self.env.settings["language_code"]
        self.env.settings["language_code"] = self.document.settings.language_code = self.config.language
        try:
            super().apply(**kwargs)
        finally:
            self.env.settings["language_code"] = self.document.settings.language_code = told


def install(app: Sphinx) -> None:
    transforms = app.registry.transforms
    transforms[transforms.index(SphinxSmartQuotes)] = _SmartQuotes
    app.add_transform(_SupplyTranslations)
    keep_markdown_lines(app)


def configure(config: Config, profile: Profile, page: PageInput, ask: Ask) -> None:
    """A translator checks quotation marks too, so a translated page has those of the project's build."""
    settings = ask(translation_settings, page.language) if page.is_translated else None
    config.gettext_additional_targets = frozenset(settings.additional_targets if settings else ())
    config.smartquotes = settings.smart_quotes if settings else profile.sphinx.get("smartquotes", False)
