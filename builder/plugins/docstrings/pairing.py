"""An API page beside the docstrings of what it describes, for the drift rules."""

from builder.lint.page import Page, has_han
from builder.lint.rules.drift_pair import Pair, paired, side_of
from builder.markup.api_page import ApiPage
from builder.plugins.docstrings.facts import docstring_facts
from builder.plugins.docstrings.lookups import english_api


def _is_api_page(page: Page, api: ApiPage) -> bool:
    settings = page.profile.api
    if not settings.package:
        return False
    if page.input.placed:
        return page.input.docname.startswith(f"{settings.folder}/".lstrip("/"))
    return api.signature.name.startswith(f"{settings.package}.") and bool(has_han(page.text))


def pair_with_docstrings(page: Page, api: ApiPage) -> Pair | None:
    if not _is_api_page(page, api):
        return None
    written = side_of(page.document, api, page.profile)
    answer = page.ask(english_api, api.signature.name, list(written)[1:])
    if answer.main is None:
        return Pair(unchecked=answer.reason)
    english = {name: docstring_facts(text) for name, text in ({"": answer.main} | answer.members).items()}
    return paired(api, written, english, answer.origin, answer.other_methods)
