"""Hand Sphinx's own `Locale` transform the translations of one page, in place of compiled catalogs."""

from gettext import NullTranslations
from typing import Any

import sphinx.locale
from sphinx.transforms import SphinxTransform

from builder.engines.seam import Passage
from builder.site.translations import find_translations
from galley_agent.passages import BEFORE_TRANSLATION, note_passages

_DOMAIN = "galley-page"
# A profile's own values only tell the layout where the catalogs are.
SETTINGS = {"locale_dirs": [], "gettext_compact": _DOMAIN}


class _Translations(NullTranslations):
    def __init__(self, catalog: dict[str, str]) -> None:
        super().__init__()
        self._catalog = catalog


class SupplyTranslations(SphinxTransform):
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
