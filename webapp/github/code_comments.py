"""Where a comment on a line of code belongs in a code PR's preview."""

from dataclasses import replace

from builder.pipeline import generated_for
from builder.site import GeneratedText, Site, generated_text
from webapp.previews.models import Revision
from webapp.reviews.threads import Target


def _lines_made_from(text: GeneratedText, file: str, first: int, last: int) -> tuple[int, int] | None:
    """A line of a docstring that shows nothing, such as `Args:`, goes with the next that does."""
    rst = (text.rst or "").split("\n")
    for code in (each for each in text.described if each.file == file):
        signature, end = code.lines
        filled = [at for at in range(signature + 1, end + 1) if rst[at - 1].strip()]
        lines = [signature] if first <= code.signature_lines[1] and last >= code.signature_lines[0] else []
        lines += [at for at in filled if first <= text.place(at)[1] <= last]
        if not lines and code.doc_lines and first <= code.doc_lines[1] and last >= code.doc_lines[0]:
            lines = [next((at for at in filled if text.place(at)[1] > last), max(filled, default=signature))]
        if not lines and first <= text.place(signature)[1] <= last:  # `class`, far above its constructor
            lines = [signature]
        if lines:
            return lines[0], lines[-1]
    return None


def on_a_page(revision: Revision, site: Site, target: Target) -> Target | None:
    """The lines of a changed page that these lines of code make. Other code is no concern of the docs."""
    for path in revision.pages.values_list("path", flat=True):
        if (page := generated_for(site, path)) is None:
            continue
        text = generated_text(site, page.api_name)
        if lines := _lines_made_from(text, target.path, target.line, target.end_line or target.line):
            return replace(target, path=page.path, line=lines[0], end_line=lines[1])
    return None
