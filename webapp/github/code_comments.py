"""Where a comment on a line of code belongs in a code PR's preview."""

from dataclasses import replace

from builder.pipeline import generated_for
from builder.site import Site, generated_text
from webapp.previews.models import Revision
from webapp.reviews.threads import Target


def on_a_page(revision: Revision, site: Site, target: Target) -> Target | None:
    """The lines of a changed page that these lines of code make. Other code is no concern of the docs."""
    wanted = range(target.line, (target.end_line or target.line) + 1)
    for path in revision.pages.values_list("path", flat=True):
        if (page := generated_for(site, path)) is None:
            continue
        text = generated_text(site, page.api_name)
        places = (
            (at, *text.place(at)) for at, words in enumerate((text.rst or "").split("\n"), 1) if words.strip()
        )
        if lines := [at for at, file, line in places if file == target.path and line in wanted]:
            # The label and the title count as the definition's line too, and come before its signature.
            first = lines[-1] if len({text.place(at) for at in lines}) == 1 and lines[0] == 1 else lines[0]
            return replace(target, path=page.path, line=first, end_line=lines[-1])
    return None
